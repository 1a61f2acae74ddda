/* Radix select with a team for each row. A row that fits stays in registers, and a longer one is
 * read once for each digit. Only histograms are in local memory, so neither n nor k is bounded. */
#include "select.h"

/* The kernel sorts a few items by itself, if they have room. */
static bool sorts_itself(const topsel_rank_job *job, const topsel_limits *limits, uint32_t rows) {
    const uint32_t keep = job->params.keep;
    return job->sorted && keep <= TOPSEL_RADIX_MAX_SORTED &&
           (keep + keep / 4 + TOPSEL_RADIX_DOUBTFUL / 2) * rows * (job->item_words * 8 + 4) <=
               limits->local_bytes / 4;
}

/* The notes take what local memory is left, since a chosen item that they miss is only slower. */
static uint32_t lay_out(topsel_rank_job *job, const topsel_limits *limits, uint32_t rows,
                        uint32_t length, uint32_t group_size) {
    topsel_rank_params *params = &job->params;
    topsel_seat_teams(job, group_size, group_size / rows);
    params->in_order = sorts_itself(job, limits, rows);
    params->staged = params->in_order ? params->keep + params->keep / 4 + TOPSEL_RADIX_DOUBTFUL / 2
                                      : TOPSEL_RADIX_DOUBTFUL;
    params->noted =
        params->in_order
            ? 0
            : TOPSEL_MIN(params->keep, TOPSEL_MAX_NOTED * group_size / TOPSEL_USUAL_GROUP / rows);
    params->digit_bits = topsel_digit_bits(limits, rows, length);
    while (params->noted && !topsel_fits(limits, topsel_lay_out_selection(job)))
        params->noted /= 2;
    return topsel_lay_out_selection(job);
}

static uint32_t group_size_for(const topsel_rank_job *job, const topsel_limits *limits,
                               uint32_t rows, uint32_t length) {
    const bool idle = job->params.rows <= (uint64_t)rows * limits->compute_units;
    const uint32_t thinly =
        topsel_held(job) == TOPSEL_HELD_RANKS ? TOPSEL_RADIX_IDLE_KEYS : TOPSEL_RADIX_IDLE_ITEMS;
    return topsel_group_size(limits, (uint64_t)rows *
                                         topsel_ceil_div(length, idle ? thinly : topsel_held(job)));
}

topsel_status topsel_finish_in_teams(topsel_schedule *schedule, topsel_rank_job *job,
                                     uint32_t chunk, uint32_t length) {
    topsel_rank_params *params = &job->params;
    const uint32_t rows = topsel_chunk_rows(job, chunk);
    const uint32_t group_size = group_size_for(job, schedule->limits, rows, length);
    const uint32_t bytes = lay_out(job, schedule->limits, rows, length, group_size);
    params->workers = 1;
    params->vectors =
        TOPSEL_MIN(topsel_ceil_div(topsel_source_length(job), group_size / rows * TOPSEL_VECTOR),
                   topsel_held(job) / TOPSEL_VECTOR);
    TOPSEL_TRY(topsel_before_selection(schedule, job));
    TOPSEL_TRY(
        topsel_rank_launch(schedule, job, &topsel_kernel_topk_radix, topsel_held(job), bytes));
    return topsel_after_selection(schedule, job);
}

double topsel_teams_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                         uint32_t length) {
    const uint32_t rows = topsel_chunk_rows(job, chunk), keep = job->params.keep;
    const uint32_t team = group_size_for(job, limits, rows, length) / rows;
    const bool solo = topsel_is_solo(limits);
    const double reads = length > team * topsel_held(job) ? 3 : 1;
    const double rereading = solo ? topsel_scan_cost(job, limits) : TOPSEL_RADIX_READ_COST;
    const double per_key = (TOPSEL_RADIX_COST + (reads - 1) * rereading) *
                           (1 + (job->item_words - 1) * (TOPSEL_RADIX_WIDE_PERCENT / 100.0));
    double per_row = length * per_key + (double)team * (TOPSEL_SEAT_COST + TOPSEL_BINS_COST) +
                     keep * (TOPSEL_RADIX_KEPT_COST + topsel_store_cost(job)) +
                     (solo ? TOPSEL_SOLO_RADIX_ROW_COST : TOPSEL_RADIX_ROW_COST);
    double sorting = 0;
    if (sorts_itself(job, limits, rows))
        per_row += 1.3 * keep * keep * (solo ? TOPSEL_SOLO_COMPARE_COST : TOPSEL_COMPARE_COST);
    else if (job->sorted && keep > 1)
        sorting = topsel_sort_cost(job, limits, keep);
    return topsel_launch_cost(limits, (double)topsel_ceil_div64(job->params.rows, rows),
                              rows * per_row, rows * reads * length * topsel_read_cost(job, rows)) +
           TOPSEL_RADIX_WAIT_COST + sorting;
}

/* The most that any run needs: a lower k may be sorted in the kernel when the plan's is not. */
static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    topsel_rank_job job = *(const topsel_rank_job *)problem->job;
    const uint32_t rows = topsel_ceil_pow2(chunk);
    const bool spare = job.sorted && !sorts_itself(&job, limits, rows);
    const uint32_t bytes = lay_out(&job, limits, rows, piece, limits->max_group);
    job.params.noted = 0;
    return spare ? topsel_lay_out_selection(&job) + limits->local_bytes / 4 : bytes;
}

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    (void)limits;
    topsel_tiling_problem result = topsel_rank_problem(job);
    result.local_bytes = local_bytes;
    return result;
}

static double cost(const void *job, const topsel_tiling *tiling, const topsel_limits *limits) {
    return topsel_teams_cost(job, limits, tiling->chunk, tiling->piece) +
           topsel_workspace_cost(job, topsel_selection_items(job, limits));
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    topsel_rank_job step = *(const topsel_rank_job *)job;
    return topsel_finish_in_teams(schedule, &step, tiling->chunk, step.params.length);
}

const topsel_strategy topsel_topk_radix = {.name = "topk_radix",
                                           .task = TOPSEL_TASK_TOPK,
                                           .runs_solo = true,
                                           .problem = problem,
                                           .cost = cost,
                                           .schedule = run};
