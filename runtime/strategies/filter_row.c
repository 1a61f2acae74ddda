/* A classifier's head in one launch: a group scores an image's one row, and writes its best few. */
#include "head.h"
#include "tuning.h"

static const char *rejects(const void *any, const topsel_limits *limits) {
    const topsel_filter_job *job = any;
    const topsel_compiled_head *head = job->head;
    const topsel_filter_params *params = &head->params;
    if (params->box_width || params->image_rows != 1 || head->segment_count != 1)
        return "the head has boxes, or several rows";
    if ((params->flags & (TOPSEL_HEAD_EVERY_CLASS | TOPSEL_HEAD_PEAK)) != TOPSEL_HEAD_EVERY_CLASS ||
        params->present != 1U << TOPSEL_VALUE_SCORE || params->worst_ranks ||
        topsel_cap_is_a_step(&head->selection.first_cap))
        return "more than a threshold thins the classes";
    if (head->image_scores > limits->max_group * TOPSEL_LOGIT_BATCH)
        return "a group cannot hold the row";
    if (job->result->buffers[TOPSEL_RESULT_SIZES_OUT].size)
        return "the head has extras or triples";
    return topsel_most_results(head, head->max_out) > TOPSEL_CLASS_CELLS
               ? "more than 32 results are wanted"
               : NULL;
}

static uint32_t group_size_for(const topsel_limits *limits, uint32_t classes) {
    return topsel_group_size(limits, topsel_ceil_div(classes, TOPSEL_LOGIT_BATCH));
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)problem, (void)chunk;
    return topsel_classify_bytes(group_size_for(limits, piece), piece);
}

static topsel_tiling_problem problem(const void *any, const topsel_limits *limits) {
    (void)limits;
    const topsel_filter_job *job = any;
    return (topsel_tiling_problem){.outer = job->result->batch,
                                   .axis = job->head->image_scores,
                                   .element_bytes = sizeof(float),
                                   .local_bytes = local_bytes};
}

/* Wherever it applies, it does less than the other filter, and in fewer launches. */
static double cost(const void *job, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)job, (void)tiling, (void)limits;
    return TOPSEL_LAUNCH_COST;
}

static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    const topsel_filter_job *job = any;
    const topsel_compiled_head *head = job->head;
    topsel_result_job *result = job->result;
    topsel_classify_params params = {.results = result->params,
                                     .view = head->table.views[0][TOPSEL_VALUE_SCORE],
                                     .classes = head->image_scores,
                                     .first_label = head->table.segments[0].first_label,
                                     .flags = head->params.flags,
                                     .worst_rank =
                                         topsel_worst_rank(job->threshold, head->inclusive),
                                     .ignore = head->params.ignore};
    params.results.most_kept = topsel_most_results(head, result->params.max_out);
    const topsel_buffer buffers[] = {
        job->tensors ? job->tensors[head->packs[0].slot_tensors[params.view.slot]]
                     : (topsel_buffer){0},
        result->buffers[TOPSEL_RESULT_SCORES],
        result->buffers[TOPSEL_RESULT_LABELS],
        result->buffers[TOPSEL_RESULT_INDICES],
        result->buffers[TOPSEL_RESULT_COUNT],
        result->buffers[TOPSEL_RESULT_PASSED]};
    const topsel_launch launch = {.kernel = &topsel_kernel_classify,
                                  .groups = result->batch,
                                  .group_size = group_size_for(schedule->limits, tiling->piece),
                                  .local_bytes = tiling->local_bytes,
                                  TOPSEL_LAUNCH_ARGUMENTS(params, buffers)};
    result->written = true;
    return topsel_schedule_launch(schedule, &launch);
}

const topsel_strategy topsel_filter_row = {.name = "filter_row",
                                           .task = TOPSEL_TASK_FILTER,
                                           .rejects = rejects,
                                           .problem = problem,
                                           .cost = cost,
                                           .schedule = run};
