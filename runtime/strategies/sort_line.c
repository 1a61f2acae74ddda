/* A group for each row, which it sorts digit by digit in local memory. */
#include "lines.h"

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    return topsel_rows_up_to(job, topsel_longest_line(job, limits));
}

static double cost(const void *job, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)tiling;
    return topsel_line_cost(job, limits);
}

static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    (void)tiling;
    const topsel_rank_job last = topsel_begin_sort(any);
    topsel_rank_job job = last, spare = last;
    if (job.tangled) {
        TOPSEL_TRY(topsel_spare_columns(schedule, NULL, &spare));
        TOPSEL_TRY(topsel_copy_rows(schedule, &job, &spare));
    }
    topsel_aim(&job, &last, true);
    return topsel_sort_lines(schedule, &job);
}

const topsel_strategy topsel_sort_line = {.name = "sort_line",
                                          .task = TOPSEL_TASK_SORT,
                                          .rejects = topsel_lines_reject,
                                          .problem = problem,
                                          .cost = cost,
                                          .schedule = run};
