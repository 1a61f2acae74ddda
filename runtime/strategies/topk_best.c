/* One pass that keeps the best so far: k is 1, or on a serial device a few. */
#include "select.h"

static const char *rejects(const void *any, const topsel_limits *limits) {
    const topsel_rank_job *job = any;
    if (topsel_is_solo(limits))
        return job->params.keep > 64 ? "k is above 64" : NULL;
    return job->params.keep > 1 ? "k is above 1" : NULL;
}

static uint32_t group_bytes(const topsel_rank_job *job, uint32_t group_size) {
    return group_size == 1 ? job->params.keep * job->item_words * 8
                           : topsel_reduce_bytes(group_size, job->item_words);
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)chunk, (void)piece;
    return group_bytes(problem->job, topsel_group_size(limits, TOPSEL_STREAM_GROUP));
}

/* The planner fills each compute unit once, and on a GPU it takes several of these groups. */
static uint32_t resident_groups(const topsel_limits *limits) {
    return topsel_is_solo(limits) ? 1 : TOPSEL_RESIDENT_GROUPS;
}

static topsel_tiling_problem problem(const void *any, const topsel_limits *limits) {
    const topsel_rank_job *job = any;
    topsel_tiling_problem result = topsel_rank_problem(job);
    result.outer = topsel_ceil_div64(result.outer, resident_groups(limits));
    result.min_piece = topsel_is_solo(limits) ? TOPSEL_SOLO_STRETCH
                                              : topsel_group_size(limits, TOPSEL_STREAM_GROUP) *
                                                    topsel_held(job) / topsel_chunk_rows(job, 8);
    result.local_bytes = local_bytes;
    return result;
}

/* The whole first tile is tried. After it, in a random order, an element is inserted with odds of k
 * over its place. */
static double insertion_cost(const topsel_rank_job *job, uint32_t length) {
    const double keep = TOPSEL_MIN(job->params.keep, length);
    return TOPSEL_HELD_RANKS * TOPSEL_INSERTION_COST +
           keep * (1 + log(length / keep)) * (TOPSEL_INSERTION_COST + keep * TOPSEL_SHIFT_COST);
}

static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    const topsel_rank_job *job = any;
    const double inserting = topsel_is_solo(limits) ? insertion_cost(job, tiling->piece) : 0;
    return topsel_stream_cost(job, limits, tiling->chunk, job->params.length, TOPSEL_SCAN_COST) +
           inserting * (double)tiling->tiles / limits->compute_units +
           (tiling->splits > 1) * TOPSEL_LAUNCH_COST;
}

static topsel_status reduce(topsel_schedule *schedule, topsel_rank_job *job, uint32_t chunk,
                            uint32_t most_workers) {
    topsel_rank_params *params = &job->params;
    topsel_seat_stream(job, schedule->limits, chunk, topsel_source_length(job));
    params->workers = TOPSEL_MIN(params->workers, most_workers);
    if (most_workers > 1) {
        TOPSEL_TRY(topsel_write_list(schedule, job, most_workers * params->keep));
        params->room = params->workers * params->keep;
    }
    return topsel_rank_launch(schedule, job, &topsel_kernel_topk_best, topsel_held(job),
                              group_bytes(job, params->group_rows << params->team_shift));
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    topsel_rank_job step = *(const topsel_rank_job *)job;
    const uint32_t splits = topsel_ceil_div(step.params.length, tiling->piece);
    const uint32_t resident = resident_groups(schedule->limits);
    TOPSEL_TRY(reduce(schedule, &step, tiling->chunk, splits > 1 ? splits * resident : 1));
    if (splits == 1)
        return TOPSEL_OK;
    topsel_read_list(&step);
    return reduce(schedule, &step, 1, 1);
}

const topsel_strategy topsel_topk_best = {.name = "topk_best",
                                          .task = TOPSEL_TASK_TOPK,
                                          .runs_solo = true,
                                          .rejects = rejects,
                                          .problem = problem,
                                          .cost = cost,
                                          .schedule = run};
