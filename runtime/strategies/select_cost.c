/* The estimates by which a top-k strategy is chosen. */
#include "select.h"

/* Rows that lie apart fetch whole memory lines for a part of each, which the cache halves. */
double topsel_read_cost(const topsel_rank_job *job, uint32_t chunk) {
    const topsel_rank_params *params = &job->params;
    const double bytes =
        params->from_items ? job->item_words * 8 : params->key_bytes + params->tie_bytes;
    const double line = TOPSEL_MIN(bytes * (double)job->inner, (double)TOPSEL_GPU_LINE_BYTES);
    return TOPSEL_BYTE_COST * TOPSEL_MAX(bytes, line / chunk / 2);
}

double topsel_launch_cost(const topsel_limits *limits, double tiles, double tile_cost) {
    const double turns = tiles / limits->compute_units;
    return TOPSEL_LAUNCH_COST + tile_cost * (turns < TOPSEL_RESIDENT_GROUPS ? ceil(turns) : turns);
}

double topsel_stream_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                          uint32_t length, double key_cost) {
    const double work = key_cost * (topsel_held(job) == TOPSEL_HELD_RANKS ? 1 : 2);
    const double per_key = TOPSEL_MAX(work, topsel_read_cost(job, chunk));
    const double per_row =
        length * per_key + 2.0 * TOPSEL_LEAST_GROUP_SIZE * TOPSEL_SEAT_COST / chunk;
    return TOPSEL_LAUNCH_COST + (double)job->params.rows * per_row / limits->compute_units;
}

double topsel_sort_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t length) {
    const uint32_t fitting = limits->local_bytes / (16 * job->item_words);
    const uint32_t piece = TOPSEL_MIN(length, TOPSEL_MIN(fitting, (uint32_t)TOPSEL_SORT_PIECE));
    const double passes = topsel_merge_passes(length, piece);
    const double steps = TOPSEL_MAX(topsel_ceil_log2(length), 2U) - 1 + 2 * passes;
    const double per_item = steps * TOPSEL_MERGE_COST * job->item_words + TOPSEL_RESULT_COST;
    const double shared = (double)job->params.rows * length / limits->compute_units;
    return (1 + 2 * passes) * TOPSEL_LAUNCH_COST + per_item * TOPSEL_MAX(shared, piece);
}

double topsel_workspace_cost(const topsel_rank_job *job, double items) {
    const topsel_rank_params *params = &job->params;
    const double sorting = job->sorted && params->keep > TOPSEL_RADIX_MAX_SORTED
                               ? params->keep * (1.0 + (params->keep > TOPSEL_SORT_PIECE))
                               : 0;
    const double excess =
        (items + sorting) * job->item_words * 8 - params->length * (params->key_bytes / 4.0);
    return params->keep <= params->length / 64 && excess * (double)params->rows > 1e6
               ? 1e15 * excess
               : 0;
}
