/* The estimates by which a top-k strategy is chosen. */
#include "select.h"
#include "sort_levels.h"

/* Rows that lie apart fetch whole memory lines for a part of each, which the cache halves. */
double topsel_read_cost(const topsel_rank_job *job, uint32_t chunk) {
    const topsel_rank_params *params = &job->params;
    const double bytes =
        params->from_items ? job->item_words * 8 : params->key_bytes + params->tie_bytes;
    const double line = TOPSEL_MIN(bytes * (double)job->inner, (double)TOPSEL_GPU_LINE_BYTES);
    const double scattered =
        job->inner > 1 ? TOPSEL_SCATTER_COST / (double)TOPSEL_MIN(chunk, job->inner) : 0;
    return TOPSEL_MAX(TOPSEL_BYTE_COST * TOPSEL_MAX(bytes, line / chunk / 2), scattered);
}

double topsel_store_cost(const topsel_rank_job *job) {
    return job->inner > 1 ? TOPSEL_STORE_COST : 0;
}

double topsel_scan_cost(const topsel_rank_job *job, const topsel_limits *limits) {
    const bool narrow = topsel_held(job) == TOPSEL_HELD_RANKS;
    if (!topsel_is_solo(limits))
        return narrow ? TOPSEL_SCAN_COST : TOPSEL_WIDE_SCAN_COST;
    if (job->inner > 1)
        return TOPSEL_SOLO_STRIDED_SCAN_COST;
    return narrow ? TOPSEL_SOLO_SCAN_COST : TOPSEL_SOLO_WIDE_SCAN_COST;
}

/* Few groups each read faster than their share of the device. The lesser of computing and reading
 * is partly hidden. */
double topsel_launch_cost(const topsel_limits *limits, double tiles, double work, double reading) {
    const double turns = tiles / limits->compute_units;
    work *= turns > 1 ? (turns + ceil(turns)) / 2 : 1;
    reading *= topsel_is_solo(limits) ? 0 : TOPSEL_MAX(turns, TOPSEL_LONE_READ_PERCENT / 100.0);
    return TOPSEL_LAUNCH_COST + TOPSEL_MAX(work, reading) +
           TOPSEL_MIN(work, reading) * (TOPSEL_UNHIDDEN_PERCENT / 100.0);
}

double topsel_stream_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                          uint32_t length, double key_cost) {
    const double work = key_cost * topsel_scan_cost(job, limits) / TOPSEL_SCAN_COST;
    const double per_row = topsel_is_solo(limits)
                               ? length * work + TOPSEL_SOLO_ROW_COST
                               : length * TOPSEL_MAX(work, topsel_read_cost(job, chunk)) +
                                     (double)TOPSEL_STREAM_ROW_COST / chunk;
    return TOPSEL_LAUNCH_COST + TOPSEL_STREAM_WAIT_COST +
           (double)job->params.rows * per_row / limits->compute_units;
}

static topsel_sort_levels levels_of(const topsel_rank_job *job, const topsel_limits *limits,
                                    uint32_t length) {
    topsel_rank_job sorting = *job;
    sorting.params.length = length;
    return topsel_levels_for(&sorting, limits, 1);
}

double topsel_sort_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t length) {
    const topsel_sort_levels levels = levels_of(job, limits, length);
    const double tiles = (double)job->params.rows * topsel_ceil_div(length, levels.tile);
    const double kept = levels.merges ? levels.tile : TOPSEL_MIN(job->params.keep, length);
    const uint32_t chunk = topsel_chunk_rows(
        job, topsel_ceil_div(topsel_most_in_hands(job, limits, 1, &topsel_sort_hands), length));
    const bool counts = length <= topsel_counted_row(job->item_words) && !job->params.offset_count;
    const double work =
        topsel_hands_cost(job, levels.tile, kept) * (counts ? TOPSEL_SHORT_ROW_PERCENT / 100.0 : 1);
    const double level =
        topsel_launch_cost(limits, tiles, work, levels.tile * topsel_read_cost(job, chunk)) +
        TOPSEL_HANDS_WAIT_COST;
    return level +
           levels.merges * (level * (TOPSEL_MERGE_PERCENT / 100.0) + TOPSEL_MERGE_WAIT_COST);
}

double topsel_sort_items(const topsel_rank_job *job, const topsel_limits *limits, uint32_t length) {
    const uint32_t merges = levels_of(job, limits, length).merges;
    const uint32_t lists = length < job->params.length ? merges > 1 : TOPSEL_MIN(merges, 2U);
    return length * (lists + (merges ? 0.15 : 0));
}

double topsel_selection_items(const topsel_rank_job *job, const topsel_limits *limits) {
    const uint32_t keep = job->params.keep;
    return job->sorted ? keep + topsel_sort_items(job, limits, keep) : 0;
}

double topsel_workspace_cost(const topsel_rank_job *job, double items) {
    const topsel_rank_params *params = &job->params;
    const double excess = items * job->item_words * 8 - params->length * (params->key_bytes / 4.0);
    return params->keep <= params->length / 64 && excess * (double)params->rows > 1e6
               ? 1e15 * excess
               : 0;
}
