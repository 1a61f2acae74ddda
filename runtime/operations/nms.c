#include "boxes.h"
#include "tuning.h"

#include <stdlib.h>

typedef struct {
    topsel_nms_options options; /* with a resolved max_out; its pointers are not used */
    topsel_form boxes;
    topsel_selection selection;
    int32_t label_count;
} nms_state;

enum { BOXES, SCORES, LABELS, LENGTHS, COUNTERS, RECORDS, ITEMS, COLLECT_BUFFERS };

typedef struct {
    topsel_collect_params params;
    topsel_buffer buffers[COLLECT_BUFFERS];
} collect_job;

static topsel_status bind_outputs(topsel_access *access, const topsel_nms_args *args, bool batched,
                                  topsel_result_job *job) {
    TOPSEL_TRY(topsel_bind_result(access, job, TOPSEL_RESULT_INDICES, batched, args->indices, 0));
    TOPSEL_TRY(topsel_bind_result(access, job, TOPSEL_RESULT_COUNT, batched, args->count,
                                  TOPSEL_OPTIONAL));
    TOPSEL_TRY(topsel_bind_result(access, job, TOPSEL_RESULT_PASSED, batched, args->passed,
                                  TOPSEL_OPTIONAL));
    /* By its own name, since "scores" is an input here. */
    const int64_t shape[] = {job->batch, job->params.max_out};
    const topsel_form scores = topsel_dense_form(sizeof(float), 1 + batched, shape + !batched);
    return topsel_bind_cells(access, "kept_scores", &scores, batched, args->kept_scores,
                             TOPSEL_WRITE | TOPSEL_OPTIONAL, &job->buffers[TOPSEL_RESULT_SCORES],
                             &job->params.strides[TOPSEL_RESULT_SCORES]);
}

static topsel_status bind_inputs(topsel_access *access, const topsel_nms_options *options,
                                 const topsel_nms_args *args, const topsel_form *boxes,
                                 collect_job *job) {
    topsel_collect_params *params = &job->params;
    const bool batched = boxes->rank == 3;
    const topsel_form scores = topsel_dense_form(params->score_format & TOPSEL_FORMAT_BYTES,
                                                 boxes->rank - 1, boxes->shape);
    const topsel_form labels =
        topsel_dense_form(params->label_bytes, boxes->rank - 1, boxes->shape);
    const topsel_form lengths = topsel_dense_form(params->length_bytes, batched, boxes->shape);
    TOPSEL_TRY(topsel_bind_cells(access, "boxes", boxes, batched, args->boxes, TOPSEL_READ,
                                 &job->buffers[BOXES], &params->boxes.strides));
    TOPSEL_TRY(topsel_bind_cells(access, "scores", &scores, batched, args->scores, TOPSEL_READ,
                                 &job->buffers[SCORES], &params->scores));
    TOPSEL_TRY(topsel_bind_cells(access, "lengths", &lengths, batched, args->lengths,
                                 TOPSEL_OPTIONAL, &job->buffers[LENGTHS], &params->lengths));
    if (options->stage.scope != TOPSEL_SCOPE_ALL)
        return topsel_bind_cells(access, "labels", &labels, batched, args->labels, TOPSEL_READ,
                                 &job->buffers[LABELS], &params->labels);
    TOPSEL_REQUIRE(!args->labels.buffer.handle,
                   "labels is given, but the plan's scope is TOPSEL_SCOPE_ALL");
    return TOPSEL_OK;
}

/* One group for each image needs no launch to clear its counter. A wide one is slow, and is worth
 * it only where that launch could not overlap the next. */
static bool collects_alone(const topsel_limits *limits, uint32_t capacity) {
    const bool overlaps = limits->capabilities & TOPSEL_CAPABILITY_EARLY_START;
    return capacity <=
           topsel_group_size(limits, overlaps ? TOPSEL_USUAL_GROUP : TOPSEL_WIDEST_GROUP);
}

static topsel_status collect(topsel_schedule *schedule, topsel_candidates *candidates,
                             collect_job *job) {
    const bool lone = collects_alone(schedule->limits, candidates->capacity);
    const topsel_limits *callers = schedule->limits, own = topsel_kernel_limits(*callers, true);
    const uint32_t group_size =
        topsel_group_size(&own, lone ? candidates->capacity : TOPSEL_USUAL_GROUP);
    const uint32_t share = topsel_is_solo(&own) ? TOPSEL_SOLO_COLLECTED : group_size;
    TOPSEL_TRY(topsel_start_candidates(schedule, candidates, !lone));
    job->params.capacity = candidates->capacity;
    job->params.workers = lone ? 1 : topsel_ceil_div(candidates->capacity, share);
    job->buffers[COUNTERS] = candidates->counters;
    job->buffers[RECORDS] = candidates->records;
    job->buffers[ITEMS] = candidates->items;
    const topsel_launch launch = {.kernel = &topsel_kernel_collect,
                                  .item_words = candidates->item_words,
                                  .groups = (uint64_t)candidates->batch * job->params.workers,
                                  .group_size = group_size,
                                  .starts_early = topsel_starts_early(schedule),
                                  TOPSEL_LAUNCH_ARGUMENTS(job->params, job->buffers)};
    schedule->limits = &own;
    const topsel_status status = topsel_schedule_launch(schedule, &launch);
    schedule->limits = callers;
    return status;
}

static topsel_status schedule_nms(topsel_schedule *schedule, const void *any, const void *given) {
    const nms_state *state = any;
    const topsel_nms_options *options = &state->options;
    const topsel_nms_args *args = given ? given : &(const topsel_nms_args){0};
    topsel_access *access = &schedule->access;
    topsel_form boxes = state->boxes;
    const bool batched = boxes.rank == 3;
    int64_t max_out = options->max_out;
    TOPSEL_REQUIRE(batched || !args->batch, "batch is given, but the boxes have no batch axis");
    TOPSEL_TRY(topsel_override("batch", args->batch, &boxes.shape[0]));
    TOPSEL_TRY(topsel_override("n", args->n, &boxes.shape[batched]));
    TOPSEL_TRY(topsel_override("max_out", args->max_out, &max_out));
    const uint32_t width = (uint32_t)boxes.shape[batched + 1];

    topsel_result_job result = {
        .selection = state->selection,
        .params = {.box_width = width,
                   .max_out = (uint32_t)max_out,
                   .index_bytes = (uint32_t)topsel_type_size(options->index_type)},
        .batch = batched ? (uint32_t)boxes.shape[0] : 1,
        .most_pass = true};
    TOPSEL_TRY(topsel_override_overlap(args->overlap, &result.selection.stages[0]));
    TOPSEL_TRY(bind_outputs(access, args, batched, &result));
    collect_job job = {
        .params = {.boxes = {.format = topsel_type_format(options->boxes.type), .width = width},
                   .order = topsel_type_order(options->score_type, true),
                   .score_format = topsel_type_format(options->score_type),
                   .label_count = (uint32_t)state->label_count,
                   .label_bytes = (uint32_t)topsel_type_size(options->label_type),
                   .length_bytes = (uint32_t)topsel_type_size(options->length_type)}};
    TOPSEL_TRY(bind_inputs(access, options, args, &boxes, &job));
    if (!result.batch)
        return TOPSEL_OK;

    topsel_candidates candidates = {.batch = result.batch,
                                    .capacity = (uint32_t)boxes.shape[batched],
                                    .item_words =
                                        topsel_type_size(options->score_type) > 4 ? 2 : 1};
    TOPSEL_TRY(collect(schedule, &candidates, &job));
    return topsel_finish_candidates(schedule, &candidates, &result);
}

static const topsel_operation nms = {"nms", schedule_nms};

/* Any label will do, unless the stage keeps something for each one. */
static topsel_status count_labels(const topsel_stage *stage, int32_t *count) {
    *count = stage->scope == TOPSEL_SCOPE_MAP ? stage->class_count : 0;
    if (stage->scope != TOPSEL_SCOPE_CLASS ||
        (!stage->group_overlaps && stage->max_kept == TOPSEL_UNLIMITED))
        return TOPSEL_OK;
    *count = stage->group_count;
    return topsel_check_range("group_count, which bounds the labels,", *count, 1,
                              TOPSEL_MAX_CLASSES);
}

topsel_status topsel_nms_plan(topsel_context *context, const topsel_nms_options *options,
                              topsel_plan **plan) {
    TOPSEL_BEGIN_PLAN(context, options, plan);
    nms_state state = {.options = *options,
                       .selection.first_cap = {options->pre_nms_max, {TOPSEL_ONE_GROUP, 0, 1}}};
    TOPSEL_TRY(topsel_form_of("boxes", &options->boxes, 2, 3, &state.boxes));
    TOPSEL_TRY(topsel_check_type("scores (score_type)", options->score_type));
    TOPSEL_TRY(count_labels(&options->stage, &state.label_count));
    const topsel_population population = {state.boxes.shape[state.boxes.rank - 1],
                                          state.label_count, 0};
    TOPSEL_TRY(topsel_check_stage(&options->stage, population));
    TOPSEL_TRY(topsel_check_cap("max_kept", options->stage.max_kept));
    if (options->max_out == TOPSEL_UNLIMITED)
        state.options.max_out = state.boxes.shape[state.boxes.rank - 2];
    TOPSEL_TRY(topsel_check_size("max_out", state.options.max_out));
    TOPSEL_TRY(topsel_check_cap("pre_nms_max", options->pre_nms_max));
    TOPSEL_TRY(topsel_check_index_type("label_type", options->label_type));
    TOPSEL_TRY(topsel_check_index_type("length_type", options->length_type));
    TOPSEL_TRY(topsel_check_index_type("index_type", options->index_type));
    topsel_table table = {0};
    topsel_status status =
        topsel_compile_stage(&options->stage, population, &table, &state.selection);
    const topsel_plan_request request = {&nms,         options->switches, &state,
                                         sizeof state, table.bytes,       table.size};
    if (status == TOPSEL_OK)
        status = topsel_plan_create(context, &request, plan);
    free(table.bytes);
    return status;
}

topsel_status topsel_nms_run(const topsel_plan *plan, const topsel_nms_args *args,
                             topsel_buffer workspace, const topsel_stream *stream) {
    TOPSEL_REQUIRE_STRUCT(args);
    return topsel_plan_run(plan, &nms, args, workspace, stream);
}
