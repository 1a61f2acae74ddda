/* Pieces are sorted by buckets, a group for each. It wins where keys spread evenly over their
 * range, as the results of a selection do. */
#include "merge.h"
#include "tuning.h"

static const char *rejects(const void *job) {
    return ((const topsel_rank_job *)job)->item_words > 1 ? "its items are wider than a word"
                                                          : NULL;
}

static uint32_t bins_for(uint32_t piece, uint32_t group_size) {
    return TOPSEL_MAX(topsel_ceil_pow2(piece), 4 * group_size);
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)problem;
    const uint32_t group_size = topsel_group_size(limits, piece);
    return chunk > 1
               ? TOPSEL_NEVER_FITS
               : topsel_bucket_layout(piece, piece, bins_for(piece, group_size), group_size).bytes;
}

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    (void)limits;
    topsel_tiling_problem result = topsel_rank_problem(job);
    result.min_piece = result.max_piece = TOPSEL_BUCKETS_PIECE;
    result.local_bytes = local_bytes;
    return result;
}

/* Floats of both signs and every size crowd a few buckets, and then are merged after all. */
static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)limits;
    const topsel_rank_job *job = any;
    const bool crowded = !job->params.from_items && job->params.order.negation &&
                         tiling->piece > TOPSEL_BUCKETS_MAX_FLOATS;
    const double steps =
        4 + 4.0 * TOPSEL_BUCKETS_MIN_LENGTH / tiling->piece + (job->inner > 1 ? 4 : 0);
    return topsel_merge_cost(job, tiling, steps + (crowded ? topsel_ceil_log2(tiling->piece) : 0));
}

static topsel_status deal_pieces(topsel_schedule *schedule, topsel_rank_job *job, uint32_t chunk) {
    topsel_rank_params *params = &job->params;
    const bool idle = params->counted || topsel_leaves_idle(job, schedule->limits, chunk);
    const uint32_t group_size =
        topsel_group_size(schedule->limits, params->piece / (idle ? 1 : TOPSEL_BUCKETS_BUSY_ITEMS));
    topsel_seat_teams(job, group_size, group_size);
    params->bins = bins_for(params->piece, group_size);
    params->buckets = topsel_bucket_layout(params->piece, params->piece, params->bins, group_size);
    return topsel_rank_launch(schedule, job, &topsel_kernel_sort_buckets, 0, params->buckets.bytes);
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    return topsel_sort_and_merge(schedule, job, tiling, deal_pieces);
}

const topsel_strategy topsel_sort_buckets = {.name = "sort_buckets",
                                             .task = TOPSEL_TASK_SORT,
                                             .rejects = rejects,
                                             .problem = problem,
                                             .cost = cost,
                                             .schedule = run};
