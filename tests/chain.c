#include "chain.h"

enum { BOXES, SCORES, LABELS, SOURCES, FIELDS };

static void next_plan(void) {
    assert_ok(topsel_wait(rig->context, NULL));
    topsel_plan_destroy(rig->plan);
    rig->plan = NULL;
}

static topsel_buffer new_workspace(void) {
    const int64_t size = (int64_t)topsel_plan_workspace_size(rig->plan);
    return rig_new_bytes(rig, "workspace", 1, RIG_SHAPE(size))->data.buffer;
}

static void new_fields(const head_case *c, int64_t slots, rig_array **fields) {
    const int64_t shape[] = {c->head.batch, slots, c->boxes->expected.shape[2]};
    for (int f = 0; f < FIELDS; ++f)
        fields[f] = rig_new(rig, "chained", f < LABELS ? TOPSEL_F32 : TOPSEL_I32,
                            f == BOXES ? 3 : 2, shape);
}

static void decode(head_case *c, rig_array **decoded, const rig_array *lengths) {
    const int64_t max_out = c->head.max_out;
    topsel_buffer buffers[RIG_MAX_ARRAYS];
    for (int i = 0; i < c->tensor_count; ++i)
        buffers[i] = c->arrays[i]->data.buffer;
    const topsel_detect_args args = {sizeof args,           buffers,
                                     decoded[BOXES]->data,  decoded[SCORES]->data,
                                     decoded[LABELS]->data, decoded[SOURCES]->data,
                                     .count = lengths->data};
    next_plan();
    c->head.max_out = decoded[BOXES]->expected.shape[1];
    assert_ok(topsel_decode_plan(rig->context, &c->head, &rig->plan));
    c->head.max_out = max_out;
    assert_ok(topsel_decode_run(rig->plan, &args, new_workspace(), NULL));
}

static void suppress(const topsel_head *head, rig_array **decoded, const rig_array *lengths,
                     const rig_array *kept, const rig_array *count) {
    topsel_nms_options options;
    topsel_nms_options_init(&options);
    options.boxes = rig_tensor(decoded[BOXES]);
    options.stage = head->stages[0];
    options.max_out = head->max_out;
    options.switches = rig->switches;
    const topsel_nms_args args = {
        sizeof args,
        decoded[BOXES]->data,
        decoded[SCORES]->data,
        rig_data(options.stage.scope == TOPSEL_SCOPE_CLASS ? decoded[LABELS] : NULL),
        lengths->data,
        kept->data,
        .count = count->data};
    next_plan();
    assert_ok(topsel_nms_plan(rig->context, &options, &rig->plan));
    assert_ok(topsel_nms_run(rig->plan, &args, new_workspace(), NULL));
}

static void gather(rig_array **decoded, const rig_array *kept, rig_array **results) {
    topsel_tensor tensors[FIELDS];
    topsel_data tables[FIELDS], outputs[FIELDS];
    for (int f = 0; f < FIELDS; ++f) {
        tensors[f] = rig_tensor(decoded[f]);
        tables[f] = decoded[f]->data;
        outputs[f] = results[f]->data;
    }
    const topsel_gather_options options = {sizeof options, rig_tensor(kept), tensors, FIELDS,
                                           rig->switches};
    const topsel_gather_args args = {sizeof args, kept->data, tables, .outputs = outputs};
    next_plan();
    assert_ok(topsel_gather_plan(rig->context, &options, &rig->plan));
    assert_ok(topsel_gather_run(rig->plan, &args, new_workspace(), NULL));
}

void assert_chain_agrees(head_case *c) {
    const topsel_head *head = &c->head;
    int64_t candidates = 1;
    for (int64_t image = 0; image < head->batch; ++image)
        candidates += (int64_t)rig_found(c->passed, image);
    rig->scramble = false;
    rig_array *decoded[FIELDS], *results[FIELDS];
    new_fields(c, candidates, decoded);
    new_fields(c, head->max_out, results);
    const rig_array *lengths = rig_new(rig, "lengths", TOPSEL_I32, RIG_SHAPE(head->batch));
    const rig_array *count = rig_new(rig, "count", TOPSEL_I32, RIG_SHAPE(head->batch));
    const rig_array *kept = rig_new(rig, "kept", TOPSEL_I32, RIG_SHAPE(head->batch, head->max_out));
    decode(c, decoded, lengths);
    suppress(head, decoded, lengths, kept, count);
    gather(decoded, kept, results);
    assert_check(rig_download(rig));

    const rig_array *fused[] = {c->boxes, c->scores, c->labels};
    for (int f = 0; f < COUNT(fused); ++f)
        for (int64_t i = 0; i < array_count(&fused[f]->found); ++i)
            assert_memory_equal(array_at(&results[f]->found, i), array_at(&fused[f]->found, i), 4);
    /* Gather pads with 0 where the plan pads with -1. */
    for (int64_t i = 0; i < array_count(&kept->found); ++i)
        assert_near(rig_found(kept, i) < 0 ? -1 : rig_found(results[SOURCES], i),
                    rig_found(c->indices, i), 0);
    for (int64_t image = 0; image < head->batch; ++image)
        assert_int_equal(rig_found(count, image), rig_found(c->count, image));
}
