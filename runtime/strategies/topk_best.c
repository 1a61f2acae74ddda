/* k = 1: one pass, and a reduction of (key, index). */
#include "select.h"

static const char *rejects(const void *job) {
    return ((const topsel_rank_job *)job)->params.keep > 1 ? "k is above 1" : NULL;
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)chunk, (void)piece;
    const topsel_rank_job *job = problem->job;
    return topsel_reduce_bytes(limits->max_group, job->item_words);
}

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    (void)limits;
    topsel_tiling_problem result = topsel_select_problem(job);
    result.local_bytes = local_bytes;
    return result;
}

static double cost(const void *job, const topsel_tiling *tiling, const topsel_limits *limits) {
    return topsel_select_cost(job, tiling, limits, 2.0 * limits->min_group, 1);
}

static topsel_status launch(topsel_schedule *schedule, topsel_rank_job *job, uint32_t group_size) {
    return topsel_rank_launch(schedule, job, &topsel_kernel_topk_best, group_size,
                              topsel_reduce_bytes(group_size, job->item_words));
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    return topsel_select_schedule(schedule, job, tiling, launch);
}

const topsel_strategy topsel_topk_best = {.name = "topk_best",
                                          .task = TOPSEL_TASK_TOPK,
                                          .rejects = rejects,
                                          .problem = problem,
                                          .cost = cost,
                                          .schedule = run};
