/* Merge sort: pieces as long as local memory allows, then passes that merge them in pairs. */
#include "merge.h"
#include "tuning.h"

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)limits;
    const topsel_rank_job *job = problem->job;
    return topsel_sort_layout(topsel_ceil_pow2(chunk), piece, job->item_words).bytes;
}

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    (void)limits;
    topsel_tiling_problem result = topsel_rank_problem(job);
    result.min_piece = result.max_piece = TOPSEL_SORT_PIECE;
    result.local_bytes = local_bytes;
    return result;
}

/* Groups for each row, out of `tiles` that could be busy. */
static uint32_t workers(const topsel_rank_job *job, const topsel_limits *limits, uint32_t tiles) {
    const uint64_t speculative = topsel_ceil_div64(
        (uint64_t)limits->compute_units * TOPSEL_SPECULATIVE_GROUPS, job->params.rows);
    return job->params.counted ? (uint32_t)TOPSEL_MIN(tiles, speculative) : tiles;
}

bool topsel_leaves_idle(const topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk) {
    return job->params.rows * job->params.workers <= (uint64_t)chunk * limits->compute_units;
}

/* A team has a work-item for each share of a merge, or more if the device would be idle. Short rows
 * share a group while local memory allows. */
static topsel_status launch(topsel_schedule *schedule, topsel_rank_job *job,
                            const topsel_kernel *kernel, uint32_t chunk, bool stack) {
    const topsel_limits *limits = schedule->limits;
    const topsel_rank_params *params = &job->params;
    const bool idle = topsel_leaves_idle(job, limits, chunk);
    const uint32_t shares = topsel_ceil_pow2(
        topsel_ceil_div(params->piece, idle ? TOPSEL_SORT_IDLE_ITEMS : TOPSEL_MERGE_ITEMS));
    const uint32_t group_size = topsel_group_size(
        limits, TOPSEL_MAX(chunk * shares, stack && !idle ? TOPSEL_SORT_GROUP : 0U));
    uint32_t rows = stack ? TOPSEL_MAX(group_size / shares, chunk) : chunk;
    while (rows > chunk &&
           !topsel_fits(limits, topsel_sort_layout(rows, params->piece, job->item_words).bytes))
        rows /= 2;
    topsel_seat_teams(job, group_size, group_size / rows);
    return topsel_rank_launch(schedule, job, kernel, 0,
                              topsel_sort_layout(rows, params->piece, job->item_words).bytes);
}

topsel_status topsel_sort_and_merge(topsel_schedule *schedule, const topsel_rank_job *job,
                                    const topsel_tiling *tiling, topsel_piece_sorter sort_pieces) {
    const topsel_limits *limits = schedule->limits;
    topsel_rank_job step = *job;
    topsel_rank_params *params = &step.params;
    const topsel_tiling_problem sizes = problem(job, limits);
    const uint32_t tile = topsel_longest_piece(&sizes, limits, 1, TOPSEL_SORT_TILE);
    const uint32_t passes = topsel_merge_passes(params->length, tiling->piece);
    if (passes > 1 && !params->from_items)
        TOPSEL_TRY(
            topsel_rank_slice(schedule, &step, params->length, &step.buffers[TOPSEL_RANK_ITEMS]));
    TOPSEL_TRY(topsel_rank_slice(schedule, &step, passes ? params->length : 0,
                                 &step.buffers[TOPSEL_RANK_SPARE]));

    params->piece = params->run = TOPSEL_MIN(tiling->piece, params->length);

    params->workers = workers(&step, limits, topsel_ceil_div(params->length, params->piece));
    TOPSEL_TRY(sort_pieces(schedule, &step, topsel_chunk_rows(&step, tiling->chunk)));

    params->piece = tile;
    for (params->pass = 0; params->pass < passes; ++params->pass) {
        const uint32_t merged = 2 * (params->run << params->pass);
        const uint32_t useful = TOPSEL_MIN(TOPSEL_MIN(merged, params->keep), params->length);
        params->workers = workers(
            &step, limits, topsel_ceil_div(params->length, merged) * topsel_ceil_div(useful, tile));
        TOPSEL_TRY(launch(schedule, &step, &topsel_kernel_sort_merge, 1, false));
    }
    return TOPSEL_OK;
}

static topsel_status merge_pieces(topsel_schedule *schedule, topsel_rank_job *job, uint32_t chunk) {
    return launch(schedule, job, &topsel_kernel_sort_pieces, chunk, !job->params.counted);
}

double topsel_merge_cost(const topsel_rank_job *job, const topsel_tiling *tiling,
                         double piece_steps) {
    return (double)job->params.length * TOPSEL_MERGE_COST *
           (piece_steps + 4 * topsel_ceil_log2(tiling->splits));
}

static double cost(const void *job, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)limits;
    return topsel_merge_cost(job, tiling, topsel_ceil_log2(tiling->piece));
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    return topsel_sort_and_merge(schedule, job, tiling, merge_pieces);
}

const topsel_strategy topsel_sort_merge = {.name = "sort_merge",
                                           .task = TOPSEL_TASK_SORT,
                                           .problem = problem,
                                           .cost = cost,
                                           .schedule = run};
