#include "checks.h"

#include <stdlib.h>

static topsel_tensor loosened(const rig_array *array, int64_t slack, int dims) {
    topsel_tensor tensor = rig_tensor(array);
    for (int d = 0; d < dims; ++d)
        tensor.shape[d] += slack;
    return tensor;
}

static bool finish(test_rig *rig) {
    return rig_download(rig) && rig_compare(rig);
}

typedef struct {
    uint64_t index, value;
} slot;

static int compare_slots(const void *a, const void *b) {
    return memcmp(a, b, sizeof(slot));
}

/* Puts each row of an unsorted result into one fixed order. */
static void settle_order(int axis, const host_array *indices, const host_array *values) {
    const int64_t k = indices->shape[axis];
    slot *slots = must_allocate((size_t)k, sizeof *slots);
    for (int64_t row = 0; row * k < array_count(indices); ++row) {
        for (int64_t j = 0; j < k; ++j) {
            memcpy(&slots[j].index, array_in_row(indices, axis, row, j), indices->element_bytes);
            if (values)
                memcpy(&slots[j].value, array_in_row(values, axis, row, j), values->element_bytes);
        }
        qsort(slots, (size_t)k, sizeof *slots, compare_slots);
        for (int64_t j = 0; j < k; ++j) {
            memcpy(array_in_row(indices, axis, row, j), &slots[j].index, indices->element_bytes);
            if (values)
                memcpy(array_in_row(values, axis, row, j), &slots[j].value, values->element_bytes);
        }
    }
    free(slots);
}

bool check_topk(test_rig *rig, topk_case *c) {
    topsel_topk_options options = c->options;
    topsel_tensor output = rig_tensor(c->input);
    const int axis = (options.axis + output.rank) % output.rank;
    output.shape[axis] = options.k;
    c->indices = rig_new(rig, "indices", options.index_type, output.rank, output.shape);
    c->values =
        c->no_values ? NULL : rig_new(rig, "values", output.type, output.rank, output.shape);
    options.input = loosened(c->input, c->slack > 0 && output.rank < 4, output.rank);
    options.input.shape[axis] += c->slack;
    options.k += c->k_slack;
    options.input_index_type = rig_tensor(c->input_indices).type;
    options.length_type = c->lengths ? c->lengths->expected.type : TOPSEL_I32;
    options.switches = rig->switches;
    topsel_topk_args args;
    topsel_topk_args_init(&args);
    args.input = c->input->data;
    args.lengths = rig_data(c->lengths);
    args.input_indices = rig_data(c->input_indices);
    args.values = rig_data(c->values);
    args.indices = c->indices->data;
    args.shape = c->slack ? c->input->expected.shape : NULL;
    args.k = c->slack ? &c->options.k : NULL;
    if (!rig_ok(rig, topsel_topk_plan(rig->context, &options, &rig->plan)) ||
        !rig_run(rig, (rig_call){.topk = &args}))
        return false;
    options.axis = axis;
    oracle_topk(&options, &(oracle_topk_arrays){rig_host(c->input), rig_host(c->lengths),
                                                rig_host(c->input_indices), rig_host(c->values),
                                                rig_host(c->indices)});
    if (rig_download(rig) && !options.sorted) {
        settle_order(axis, &c->indices->expected, rig_host(c->values));
        settle_order(axis, &c->indices->found, c->values ? &c->values->found : NULL);
    }
    return rig_compare(rig);
}

static void make_sort_outputs(test_rig *rig, sort_case *c) {
    const host_array *keys = &c->keys->expected;
    if (c->options.in_place) {
        c->sorted_keys = c->keys;
        c->sorted_payload = c->payload;
    } else {
        c->sorted_keys = rig_new(rig, "sorted_keys", keys->type, keys->rank, keys->shape);
        c->sorted_payload =
            c->payload ? rig_new_bytes(rig, "sorted_payload", c->payload->expected.element_bytes,
                                       keys->rank, keys->shape)
                       : NULL;
    }
    c->indices = c->no_indices || c->payload
                     ? NULL
                     : rig_new(rig, "indices", c->options.index_type, keys->rank, keys->shape);
}

bool check_sort(test_rig *rig, sort_case *c) {
    topsel_sort_options options = c->options;
    const int rank = c->keys->expected.rank, axis = (options.axis + rank) % rank;
    const int64_t segments = c->offsets ? c->offsets->expected.shape[0] - 1 : 0;
    make_sort_outputs(rig, c);
    options.keys = loosened(c->keys, c->slack > 0 && rank < 4, rank);
    options.keys.shape[axis] += c->slack;
    options.payload_size = c->payload ? c->payload->expected.element_bytes : 0;
    options.segmented = c->offsets;
    options.segments = c->offsets ? segments + c->slack : 0;
    options.offset_type = c->offsets ? c->offsets->expected.type : TOPSEL_I32;
    options.switches = rig->switches;
    topsel_sort_args args;
    topsel_sort_args_init(&args);
    args.keys = c->keys->data;
    args.payload = rig_data(c->payload);
    args.offsets = rig_data(c->offsets);
    args.sorted_keys = rig_data(c->sorted_keys);
    args.sorted_payload = rig_data(c->sorted_payload);
    args.indices = rig_data(c->indices);
    args.shape = c->slack ? c->keys->expected.shape : NULL;
    args.segments = c->slack ? &segments : NULL;
    if (!rig_ok(rig, topsel_sort_plan(rig->context, &options, &rig->plan)) ||
        !rig_run(rig, (rig_call){.sort = &args}))
        return false;
    options.axis = axis;
    oracle_sort(&options, &(oracle_sort_arrays){rig_host(c->keys), rig_host(c->payload),
                                                rig_host(c->offsets), rig_host(c->sorted_keys),
                                                rig_host(c->sorted_payload), rig_host(c->indices)});
    return finish(rig);
}

bool check_gather(test_rig *rig, rig_array *indices, rig_array *const *tables, int table_count,
                  int64_t slack) {
    topsel_tensor tensors[TOPSEL_MAX_TABLES];
    topsel_data inputs[TOPSEL_MAX_TABLES], outputs[TOPSEL_MAX_TABLES];
    const rig_array *results[TOPSEL_MAX_TABLES];
    int64_t rows[TOPSEL_MAX_TABLES];
    const int64_t *picked = indices->expected.shape;
    for (int i = 0; i < table_count; ++i) {
        topsel_tensor output = tensors[i] = rig_tensor(tables[i]);
        tensors[i].shape[0] += tensors[i].shape[0] == picked[0] ? slack : 0;
        tensors[i].shape[1] += slack;
        rows[i] = output.shape[1];
        memcpy(output.shape, picked, 2 * sizeof *picked);
        results[i] = rig_new(rig, "output", output.type, output.rank, output.shape);
        inputs[i] = tables[i]->data;
        outputs[i] = results[i]->data;
    }
    topsel_gather_options options;
    topsel_gather_options_init(&options);
    options.indices = loosened(indices, slack, 2);
    options.tables = tensors;
    options.table_count = table_count;
    options.switches = rig->switches;
    topsel_gather_args args = {sizeof args, indices->data, inputs, outputs, NULL, NULL, NULL};
    if (slack) {
        args.batch = &picked[0];
        args.picks = &picked[1];
        args.rows = rows;
    }
    if (!rig_ok(rig, topsel_gather_plan(rig->context, &options, &rig->plan)) ||
        !rig_run(rig, (rig_call){.gather = &args}))
        return false;
    for (int i = 0; i < table_count; ++i)
        oracle_gather(rig_host(tables[i]), rig_host(indices), rig_host(results[i]));
    return finish(rig);
}

bool check_nms(test_rig *rig, nms_case *c) {
    if (c->labels && c->options.stage.scope == TOPSEL_SCOPE_ALL)
        c->options.stage.scope = TOPSEL_SCOPE_CLASS;
    topsel_nms_options options = c->options;
    const int64_t *shape = c->boxes->expected.shape;
    const int batched = c->boxes->expected.rank == 3;
    const int64_t max_out = options.max_out == TOPSEL_UNLIMITED ? shape[batched] : options.max_out;
    c->indices = rig_new(rig, "indices", options.index_type, 1 + batched,
                         (int64_t[]){shape[0], max_out} + !batched);
    c->kept_scores =
        rig_new(rig, "kept_scores", TOPSEL_F32, 1 + batched, c->indices->expected.shape);
    c->count = rig_new(rig, "count", TOPSEL_I32, batched, shape);
    c->passed = rig_new(rig, "passed", TOPSEL_I32, batched, shape);
    options.boxes = rig_tensor(c->boxes);
    options.score_type = c->scores->expected.type;
    options.label_type = c->labels ? c->labels->expected.type : TOPSEL_I32;
    options.length_type = c->lengths ? c->lengths->expected.type : TOPSEL_I32;
    options.switches = rig->switches;
    topsel_nms_args args;
    topsel_nms_args_init(&args);
    args.boxes = c->boxes->data;
    args.scores = c->scores->data;
    args.labels = rig_data(c->labels);
    args.lengths = rig_data(c->lengths);
    args.indices = c->indices->data;
    args.kept_scores = c->kept_scores->data;
    args.count = c->count->data;
    args.passed = c->passed->data;
    if (c->slack) {
        options.boxes.shape[0] += batched;
        options.boxes.shape[batched] += c->slack;
        options.max_out = max_out + c->slack;
        options.stage.overlap = 1;
        args.batch = batched ? &shape[0] : NULL;
        args.n = &shape[batched];
        args.max_out = &max_out;
        args.overlap = options.stage.group_overlaps ? NULL : &c->options.stage.overlap;
    }
    if (!rig_ok(rig, topsel_nms_plan(rig->context, &options, &rig->plan)) ||
        !rig_run(rig, (rig_call){.nms = &args}))
        return false;
    if (c->no_oracle)
        return rig_download(rig);
    oracle_nms(&c->options,
               &(oracle_nms_inputs){rig_host(c->boxes), rig_host(c->scores), rig_host(c->labels),
                                    rig_host(c->lengths)},
               &(oracle_results){.scores = rig_host(c->kept_scores),
                                 .indices = rig_host(c->indices),
                                 .count = rig_host(c->count),
                                 .passed = rig_host(c->passed)});
    return finish(rig);
}

bool check_iou(test_rig *rig, rig_array *a, rig_array *b, int64_t slack, rig_array **iou) {
    const int64_t *n = a->expected.shape, *m = b->expected.shape;
    *iou = rig_new(rig, "iou", TOPSEL_F32, RIG_SHAPE(*n, *m));
    const topsel_iou_options options = {sizeof options, loosened(a, slack, 1),
                                        loosened(b, slack, 1), rig->switches};
    const topsel_iou_args args = {sizeof args,  a->data,          b->data,
                                  (*iou)->data, slack ? n : NULL, slack ? m : NULL};
    if (!rig_ok(rig, topsel_iou_plan(rig->context, &options, &rig->plan)) ||
        !rig_run(rig, (rig_call){.iou = &args}))
        return false;
    oracle_iou(rig_host(a), rig_host(b), rig_host(*iou));
    return finish(rig);
}

topsel_head_tensor *head_case_add(head_case *c, rig_array *array) {
    c->arrays[c->tensor_count] = array;
    c->tensors[c->tensor_count] = (topsel_head_tensor){array->name, rig_tensor(array), 0, 0};
    return &c->tensors[c->tensor_count++];
}

bool head_case_preset(test_rig *rig, head_case *c, const char *preset) {
    topsel_head_init(&c->head);
    return rig_ok(rig, topsel_head_preset(&c->head, preset, c->tensors, c->tensor_count));
}

static void make_head_outputs(test_rig *rig, head_case *c, const topsel_head *head,
                              topsel_detect_args *args) {
    const int64_t shape[] = {head->batch, head->max_out, topsel_head_box_width(head)};
    c->count = rig_new(rig, "count", TOPSEL_I32, 1, shape);
    c->passed = rig_new(rig, "passed", TOPSEL_I32, 1, shape);
    c->indices = rig_new(rig, "indices", head->index_type, 2, shape);
    c->labels = rig_new(rig, "labels", TOPSEL_I32, 2, shape);
    c->scores = rig_new(rig, "scores", TOPSEL_F32, 2, shape);
    c->boxes =
        head->coding == TOPSEL_CODING_NONE ? NULL : rig_new(rig, "boxes", TOPSEL_F32, 3, shape);
    topsel_detect_args_init(args);
    args->boxes = rig_data(c->boxes);
    args->scores = c->scores->data;
    args->labels = c->labels->data;
    args->indices = c->indices->data;
    args->count = c->count->data;
    args->passed = c->passed->data;
    for (int e = 0; e < TOPSEL_MAX_EXTRAS; ++e) {
        c->extras[e] = NULL;
        for (int i = 0; head->extra_channels[e] && i < c->tensor_count; ++i)
            if (strcmp(c->tensors[i].name, head->segments[0].extras[e].tensor) == 0)
                c->extras[e] = rig_new(rig, "extras", c->tensors[i].tensor.type,
                                       RIG_SHAPE(shape[0], shape[1], head->extra_channels[e]));
        args->extras[e] = rig_data(c->extras[e]);
    }
    const bool triples = head->layout == TOPSEL_LAYOUT_TRIPLES;
    c->triples =
        triples ? rig_new(rig, "triples", TOPSEL_I64, RIG_SHAPE(shape[0] * shape[1], 3)) : NULL;
    c->total = triples ? rig_new(rig, "total", TOPSEL_I64, RIG_SHAPE(1)) : NULL;
    args->triples = rig_data(c->triples);
    args->total = rig_data(c->total);
}

bool check_head(test_rig *rig, head_case *c) {
    c->head.tensors = c->tensors;
    c->head.tensor_count = c->tensor_count;
    c->head.switches = rig->switches;
    topsel_head run = c->head;
    if (!rig_ok(rig, topsel_head_max_out(&c->head, &run.max_out)))
        return false;
    run.stage_count *= !c->decode_only;
    if (c->overrides) {
        run.batch = (run.batch + 1) / 2;
        c->head.max_out = run.max_out + 5;
        c->head.threshold = 0.9F;
        c->head.stages[0].overlap = c->head.stages[1].overlap = 1;
    }
    topsel_buffer buffers[RIG_MAX_ARRAYS];
    const uint8_t *memory[RIG_MAX_ARRAYS];
    for (int i = 0; i < c->tensor_count; ++i) {
        buffers[i] = c->arrays[i]->data.buffer;
        memory[i] = c->arrays[i]->expected_block + buffers[i].offset;
    }
    topsel_detect_args args;
    make_head_outputs(rig, c, &run, &args);
    args.tensors = buffers;
    if (c->overrides) {
        args.batch = &run.batch;
        args.max_out = &run.max_out;
        args.threshold = run.threshold_table ? NULL : &run.threshold;
        for (int i = 0; i < run.stage_count; ++i)
            args.overlap[i] = run.stages[i].group_overlaps ? NULL : &run.stages[i].overlap;
    }
    if (!rig_ok(rig, (c->decode_only ? topsel_decode_plan
                                     : topsel_detect_plan)(rig->context, &c->head, &rig->plan)) ||
        !rig_run(rig, c->decode_only ? (rig_call){.decode = &args} : (rig_call){.detect = &args}))
        return false;
    oracle_results results = {rig_host(c->boxes),
                              rig_host(c->scores),
                              rig_host(c->labels),
                              rig_host(c->indices),
                              rig_host(c->count),
                              rig_host(c->passed),
                              .triples = rig_host(c->triples),
                              rig_host(c->total)};
    for (int e = 0; e < TOPSEL_MAX_EXTRAS; ++e)
        results.extras[e] = rig_host(c->extras[e]);
    oracle_detect(&run, memory, &results);
    return finish(rig);
}
