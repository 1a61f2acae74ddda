#include "select.h"

#include "tuning.h"

static bool needs_sort(const topsel_rank_job *job) {
    return job->sorted && job->params.keep > 1;
}

topsel_tiling_problem topsel_select_problem(const topsel_rank_job *job) {
    topsel_tiling_problem problem = topsel_rank_problem(job);
    const uint64_t lanes = TOPSEL_MIN(job->inner, TOPSEL_GPU_LINE_BYTES / problem.element_bytes);
    /* At this length a slice is as much work as the round that merges all the slices. */
    const double balanced = sqrt((double)problem.axis * job->params.keep / (double)lanes);
    const double least =
        TOPSEL_MAX(4.0 * job->params.keep, TOPSEL_SELECT_MIN_SLICE / (double)lanes);
    problem.min_piece = (uint32_t)TOPSEL_MIN(TOPSEL_MAX(balanced, least), (double)INT32_MAX);
    return problem;
}

double topsel_select_cost(const topsel_rank_job *job, const topsel_tiling *tiling,
                          const topsel_limits *limits, double group_cost, double item_cost) {
    const double tile_turns = (double)topsel_ceil_div64(tiling->tiles, limits->compute_units);
    const double row_turns = (double)topsel_ceil_div64(job->params.rows, limits->compute_units);
    double cost =
        TOPSEL_LAUNCH_COST + tile_turns * (group_cost + item_cost * tiling->chunk * tiling->piece);
    if (tiling->splits > 1)
        cost += TOPSEL_LAUNCH_COST +
                row_turns * (group_cost + item_cost * tiling->splits * job->params.keep);
    return cost +
           (needs_sort(job) ? topsel_sort_cost(job->params.rows, job->params.keep, limits) : 0);
}

static topsel_status select_round(topsel_schedule *schedule, topsel_rank_job *job, uint32_t chunk,
                                  uint32_t piece, topsel_select_round round) {
    topsel_rank_params *params = &job->params;
    params->group_rows = topsel_ceil_pow2((uint32_t)TOPSEL_MIN(chunk, job->inner));
    params->piece = TOPSEL_MIN(piece, params->length);
    params->workers = topsel_ceil_div(params->length, params->piece);
    params->to_items = params->workers > 1 || needs_sort(job);
    const uint64_t chosen = (uint64_t)params->workers * params->keep;
    job->buffers[TOPSEL_RANK_SPARE] = job->buffers[TOPSEL_RANK_ITEMS];
    TOPSEL_TRY(topsel_rank_slice(schedule, job, params->to_items ? chosen : 0,
                                 &job->buffers[TOPSEL_RANK_ITEMS]));

    const topsel_limits *limits = schedule->limits;
    const uint64_t groups = topsel_ceil_div64(params->rows, params->group_rows) * params->workers;
    uint64_t wanted = (uint64_t)params->piece * params->group_rows / TOPSEL_SELECT_KEYS_PER_ITEM;
    /* With plenty of groups, narrower ones hide each other's barriers. */
    if (groups >= (uint64_t)limits->compute_units * TOPSEL_WIDEST_GROUP / TOPSEL_USUAL_GROUP)
        wanted = TOPSEL_MIN(wanted / TOPSEL_SELECT_KEYS_PER_ITEM, (uint64_t)TOPSEL_USUAL_GROUP);
    TOPSEL_TRY(round(schedule, job, topsel_group_size(limits, wanted)));

    params->from_items = true;
    params->to_items = false;
    params->length = (uint32_t)chosen;
    job->inner = 1;
    return TOPSEL_OK;
}

topsel_status topsel_select_schedule(topsel_schedule *schedule, const topsel_rank_job *job,
                                     const topsel_tiling *tiling, topsel_select_round round) {
    topsel_rank_job step = *job;
    TOPSEL_TRY(select_round(schedule, &step, tiling->chunk, tiling->piece, round));
    if (step.params.workers > 1)
        TOPSEL_TRY(select_round(schedule, &step, 1, step.params.length, round));
    return needs_sort(job) ? topsel_schedule_task(schedule, TOPSEL_TASK_SORT, &step) : TOPSEL_OK;
}
