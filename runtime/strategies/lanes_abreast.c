#include "lanes_abreast.h"

#include "select.h"

static uint32_t best_bytes(const topsel_rank_job *job) {
    return job->params.keep * TOPSEL_LANES * job->item_words * 8;
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)limits, (void)chunk, (void)piece;
    return best_bytes(problem->job);
}

topsel_tiling_problem topsel_abreast_problem(const topsel_rank_job *job) {
    topsel_tiling_problem problem = topsel_rank_problem(job);
    problem.outer = topsel_ceil_div64(job->params.rows, TOPSEL_LANES);
    problem.inner = 1;
    problem.min_piece =
        TOPSEL_SOLO_STRETCH / TOPSEL_LANES + TOPSEL_FUNNEL_MIN_SHARE * job->params.keep;
    problem.local_bytes = local_bytes;
    return problem;
}

/* Whole insertions. The first places each take one, but pass only the slots that are filled. After
 * them, in a random order, an element is a hit with odds of k over its place. */
static double turns(const topsel_rank_job *job, uint32_t length) {
    const double keep = job->params.keep;
    const double early = TOPSEL_MIN(TOPSEL_MAX(2 * keep, TOPSEL_LANE_PLACES), length);
    return early - TOPSEL_MIN(keep, early) / 2 +
           keep * log(length / early) * (TOPSEL_ABREAST_TURNS_PERCENT / 100.0);
}

double topsel_abreast_cost(const topsel_rank_job *job, const topsel_tiling *tiling,
                           const topsel_limits *limits) {
    const double keep = job->params.keep, wide = job->item_words - 1;
    const double rows = (double)TOPSEL_MIN(job->params.rows, (uint64_t)TOPSEL_LANES);
    const double work =
        tiling->piece * (TOPSEL_ABREAST_PLACE_COST + wide * TOPSEL_ABREAST_WIDE_PLACE_COST) +
        turns(job, tiling->piece) *
            (TOPSEL_ABREAST_TURN_COST +
             keep * (TOPSEL_ABREAST_SLOT_COST + wide * TOPSEL_ABREAST_WIDE_SLOT_COST)) +
        rows * (keep + 1) * TOPSEL_ABREAST_KEPT_COST;
    const double first = topsel_launch_cost(limits, (double)tiling->tiles, work, 0);
    if (tiling->splits == 1)
        return first;
    topsel_rank_job list = *job;
    const uint32_t listed = tiling->splits * job->params.keep;
    topsel_read_list(&list);
    return first + topsel_list_cost(&list, limits, listed) + topsel_workspace_cost(job, listed);
}

topsel_status topsel_select_abreast(topsel_schedule *schedule, topsel_rank_job *job,
                                    const topsel_tiling *tiling) {
    topsel_rank_params *params = &job->params;
    params->run = tiling->piece;
    params->workers = topsel_ceil_div(params->length, tiling->piece);
    topsel_seat_abreast(job, TOPSEL_MIN(params->length, tiling->piece));
    if (params->workers > 1)
        TOPSEL_TRY(topsel_write_list(schedule, job, params->workers * params->keep));
    TOPSEL_TRY(topsel_rank_launch(schedule, job, &topsel_kernel_topk_abreast, 0, best_bytes(job)));
    if (params->workers == 1)
        return TOPSEL_OK;
    topsel_read_list(job);
    return topsel_finish_list(schedule, job, params->listed);
}
