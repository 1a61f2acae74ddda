/* Merge sort: pieces as long as local memory allows, then passes that merge them in pairs. */
#include "rank_job.h"
#include "tuning.h"

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)limits;
    const topsel_rank_job *job = problem->job;
    return topsel_sort_layout(chunk * piece, job->item_words).bytes;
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

/* A group takes several chunks of short rows, as long as that leaves no compute unit idle. */
static uint32_t group_rows(const topsel_rank_job *job, const topsel_limits *limits, uint32_t tile) {
    const topsel_rank_params *params = &job->params;
    if (params->counted)
        return 1;
    const uint64_t spare = params->rows / params->chunk / limits->compute_units;
    const uint64_t stack = TOPSEL_MIN(tile / (params->chunk * params->piece), spare);
    return params->chunk * (uint32_t)TOPSEL_MAX(stack, 1U);
}

static topsel_status launch(topsel_schedule *schedule, const topsel_rank_job *job,
                            const topsel_kernel *kernel) {
    const topsel_rank_params *params = &job->params;
    const uint32_t shares = params->group_rows * topsel_ceil_div(params->piece, TOPSEL_MERGE_ITEMS);
    /* With the device to itself, a group also wants a work-item for each load and store. */
    const bool alone = params->rows * params->workers <=
                       (uint64_t)params->group_rows * schedule->limits->compute_units;
    return topsel_rank_launch(
        schedule, job, kernel,
        topsel_group_size(schedule->limits, alone ? params->group_rows * params->piece : shares),
        topsel_sort_layout(params->group_rows * params->piece, job->item_words).bytes);
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    const topsel_limits *limits = schedule->limits;
    topsel_rank_job step = *(const topsel_rank_job *)job;
    topsel_rank_params *params = &step.params;
    const topsel_tiling_problem sizes = problem(job, limits);
    const uint32_t tile = topsel_longest_piece(&sizes, limits, 1, TOPSEL_SORT_TILE);
    const uint32_t passes = topsel_merge_passes(params->length, tiling->piece);
    if (passes > 1 && !params->from_items)
        TOPSEL_TRY(
            topsel_rank_slice(schedule, &step, params->length, &step.buffers[TOPSEL_RANK_ITEMS]));
    TOPSEL_TRY(topsel_rank_slice(schedule, &step, passes ? params->length : 0,
                                 &step.buffers[TOPSEL_RANK_SPARE]));

    params->chunk = (uint32_t)TOPSEL_MIN(tiling->chunk, step.inner);
    params->piece = params->run = TOPSEL_MIN(tiling->piece, params->length);
    params->group_rows = group_rows(&step, limits, tile);
    params->workers = workers(&step, limits, topsel_ceil_div(params->length, params->piece));
    TOPSEL_TRY(launch(schedule, &step, &topsel_kernel_sort_pieces));

    params->piece = tile;
    params->group_rows = 1;
    for (params->pass = 0; params->pass < passes; ++params->pass) {
        const uint32_t merged = 2 * (params->run << params->pass);
        const uint32_t useful = TOPSEL_MIN(TOPSEL_MIN(merged, params->keep), params->length);
        params->workers = workers(
            &step, limits, topsel_ceil_div(params->length, merged) * topsel_ceil_div(useful, tile));
        TOPSEL_TRY(launch(schedule, &step, &topsel_kernel_sort_merge));
    }
    return TOPSEL_OK;
}

const topsel_strategy topsel_sort_merge = {
    .name = "sort_merge", .task = TOPSEL_TASK_SORT, .problem = problem, .schedule = run};
