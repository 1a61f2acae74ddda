/* k = 1: one pass, and a reduction of (key, index). */
#include "select.h"

static const char *rejects(const void *job) {
    return ((const topsel_rank_job *)job)->params.keep > 1 ? "k is above 1" : NULL;
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)chunk, (void)piece;
    const topsel_rank_job *job = problem->job;
    return topsel_reduce_bytes(topsel_group_size(limits, TOPSEL_STREAM_GROUP), job->item_words);
}

static topsel_tiling_problem problem(const void *any, const topsel_limits *limits) {
    const topsel_rank_job *job = any;
    topsel_tiling_problem result = topsel_rank_problem(job);
    /* The planner fills each compute unit once, and it takes several of these groups. */
    result.outer = topsel_ceil_div64(result.outer, TOPSEL_RESIDENT_GROUPS);
    result.min_piece = topsel_group_size(limits, TOPSEL_STREAM_GROUP) * topsel_held(job) /
                       topsel_chunk_rows(job, 8);
    result.local_bytes = local_bytes;
    return result;
}

static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    const topsel_rank_job *job = any;
    return topsel_stream_cost(job, limits, tiling->chunk, job->params.length, TOPSEL_SCAN_COST) +
           (tiling->splits > 1) * TOPSEL_LAUNCH_COST;
}

static topsel_status reduce(topsel_schedule *schedule, topsel_rank_job *job, uint32_t chunk,
                            uint32_t most_workers) {
    topsel_rank_params *params = &job->params;
    topsel_seat_stream(job, schedule->limits, chunk, topsel_source_length(job));
    params->workers = TOPSEL_MIN(params->workers, most_workers);
    if (most_workers > 1) {
        TOPSEL_TRY(topsel_write_list(schedule, job, most_workers));
        params->room = params->workers;
    }
    return topsel_rank_launch(
        schedule, job, &topsel_kernel_topk_best, topsel_held(job),
        topsel_reduce_bytes(params->group_rows << params->team_shift, job->item_words));
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    topsel_rank_job step = *(const topsel_rank_job *)job;
    const uint32_t splits = topsel_ceil_div(step.params.length, tiling->piece);
    TOPSEL_TRY(
        reduce(schedule, &step, tiling->chunk, splits > 1 ? splits * TOPSEL_RESIDENT_GROUPS : 1));
    if (splits == 1)
        return TOPSEL_OK;
    topsel_read_list(&step);
    return reduce(schedule, &step, 1, 1);
}

const topsel_strategy topsel_topk_best = {.name = "topk_best",
                                          .task = TOPSEL_TASK_TOPK,
                                          .rejects = rejects,
                                          .problem = problem,
                                          .cost = cost,
                                          .schedule = run};
