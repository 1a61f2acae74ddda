/* The sort task, told to keep k. It wins on short rows, and where k is most of the row. */
#include "select.h"
#include "sort_count.h"

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    (void)limits;
    return topsel_rank_problem(job);
}

static double cost(const void *job, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)tiling;
    const uint32_t length = ((const topsel_rank_job *)job)->params.length;
    const bool counts = !topsel_is_solo(limits) && length <= topsel_longest_count(job, limits);
    return fmin(topsel_sort_cost(job, limits, length),
                counts ? topsel_count_cost(job, limits) : INFINITY) +
           topsel_workspace_cost(job, topsel_sort_items(job, limits, length));
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    (void)tiling;
    return topsel_schedule_task(schedule, TOPSEL_TASK_SORT, job);
}

const topsel_strategy topsel_topk_sort = {.name = "topk_sort",
                                          .task = TOPSEL_TASK_TOPK,
                                          .runs_solo = true,
                                          .problem = problem,
                                          .cost = cost,
                                          .schedule = run};
