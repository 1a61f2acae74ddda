#include "sort_levels.h"

#include "relay.h"
#include "tuning.h"

/* A group of 64 finds both ends of this many parts, and the least piece holds four of each. */
enum { FEWEST_WAYS = 9 };

static uint32_t most_ways(uint32_t capacity) {
    const uint32_t parts = TOPSEL_MIN(capacity / TOPSEL_SORT_PART, (uint32_t)TOPSEL_MAX_WAYS);
    return parts > FEWEST_WAYS ? (parts - 1) | 1 : FEWEST_WAYS;
}

static uint32_t merge_bytes(const topsel_rank_params *params) {
    return 12 + 12 * (most_ways(params->piece) + 1);
}

const topsel_hands topsel_sort_hands = {TOPSEL_NARROW_HAND, merge_bytes};

static uint32_t most_in_group(const topsel_rank_job *job, const topsel_limits *limits) {
    return topsel_most_in_hands(job, limits, 1, &topsel_sort_hands);
}

static bool goes_abreast(const topsel_rank_job *job, const topsel_limits *limits) {
    return topsel_is_solo(limits) && job->params.by_columns;
}

static const topsel_kernel *short_kernel(const topsel_rank_job *job, const topsel_limits *limits) {
    return goes_abreast(job, limits) ? &topsel_kernel_sort_abreast : &topsel_kernel_sort_short;
}

static uint32_t least_step(uint32_t capacity) {
    return TOPSEL_MIN((uint32_t)TOPSEL_SORT_MIN_STEP, most_ways(capacity));
}

/* An idle device gets shorter tiles, while their samples stay few. An odd number of ways staggers
 * the runs' samples. */
topsel_sort_levels topsel_levels_for(const topsel_rank_job *job, const topsel_limits *limits,
                                     uint32_t chunk) {
    const uint32_t length = job->params.length;
    const uint32_t longest = topsel_most_in_hands(job, limits, chunk, &topsel_sort_hands);
    if (length <= longest)
        return (topsel_sort_levels){length, 0, 0, true};
    const uint32_t capacity = most_in_group(job, limits), widest = most_ways(capacity);
    topsel_sort_levels levels = {longest, 1, 0, true};
    double reach = widest;
    for (; reach * longest < length; reach *= widest)
        ++levels.merges;
    const double share = (double)job->params.rows * length / limits->compute_units / chunk;
    const double wanted =
        TOPSEL_MAX(TOPSEL_MAX(share, TOPSEL_SORT_TILE_ROOTS * sqrt(length)), length / reach);
    if (!job->params.counted && wanted < longest)
        levels.tile = TOPSEL_MIN(topsel_ceil_pow2((uint32_t)ceil(wanted)), longest);
    const double runs = topsel_ceil_div(length, levels.tile);
    if (levels.merges > 1) {
        const double even = pow(runs, 1.0 / levels.merges) * (TOPSEL_SORT_INNER_PERCENT / 100.0);
        const double needed = ceil(pow(runs / widest, 1.0 / (levels.merges - 1)));
        levels.ways = TOPSEL_MIN(
            TOPSEL_MAX((uint32_t)TOPSEL_MAX(even, needed), least_step(capacity)) | 1, widest);
    }
    return levels;
}

uint32_t topsel_sort_workers(const topsel_rank_job *job, const topsel_limits *limits,
                             uint32_t tiles) {
    const uint64_t speculative = topsel_ceil_div64(
        (uint64_t)limits->compute_units * TOPSEL_SPECULATIVE_GROUPS, job->params.rows);
    return job->params.counted ? (uint32_t)TOPSEL_MIN(tiles, speculative) : tiles;
}

topsel_status topsel_reserve_tiles(topsel_schedule *schedule, const topsel_rank_job *job) {
    topsel_launch launch = {.kernel = &topsel_kernel_sort_tiles, .item_words = job->item_words};
    TOPSEL_TRY(topsel_schedule_reserve(schedule, &launch));
    launch.kernel = short_kernel(job, schedule->limits);
    return topsel_schedule_reserve(schedule, &launch);
}

/* Tiles of whole segments leave room for the longest, and share an idle device out. */
static uint32_t tile_pitch(const topsel_rank_job *job, const topsel_limits *limits, uint32_t tile) {
    const uint64_t share =
        topsel_ceil_div64(job->params.rows * job->params.length, limits->compute_units);
    const uint32_t usual = tile - tile / TOPSEL_SEGMENTS_SPARE;
    return topsel_snaps(&job->params)
               ? (uint32_t)TOPSEL_MIN(TOPSEL_MAX(share, (uint64_t)TOPSEL_SORT_MIN_TILE), usual)
               : tile;
}

topsel_status topsel_sort_tiles(topsel_schedule *schedule, topsel_rank_job *job, uint32_t chunk,
                                uint32_t tile) {
    job->params.run = tile_pitch(job, schedule->limits, tile);
    job->params.workers = topsel_sort_workers(job, schedule->limits,
                                              topsel_ceil_div(job->params.length, job->params.run));
    const uint32_t bytes = topsel_seat_hands(job, schedule->limits, job->params.counted ? 0 : chunk,
                                             tile, 1, &topsel_sort_hands);
    job->starts_early = false;
    const topsel_rank_params *params = &job->params;
    const bool abreast = goes_abreast(job, schedule->limits);
    const uint32_t longest = abreast ? TOPSEL_LANE_PLACES : topsel_counted_row(job->item_words);
    const bool is_short =
        params->length <= TOPSEL_MIN(tile, longest) && !params->counted && !params->offset_count;
    if (is_short && abreast)
        topsel_seat_abreast(job, params->length);
    TOPSEL_TRY(topsel_reserve_tiles(schedule, job));
    TOPSEL_TRY(topsel_rank_launch(
        schedule, job, is_short ? short_kernel(job, schedule->limits) : &topsel_kernel_sort_tiles,
        0, bytes));
    topsel_read_back(job);
    job->params.done_by_tile = job->params.thinning > 1 ? job->params.done_by_tile : tile;
    return TOPSEL_OK;
}

/* A cut strays by up to a step in each run, so a bucket's size has this deviation for each step. */
static double deviation(uint32_t ways) {
    return sqrt(ways / 3.0);
}

/* A merge that is one of several has as many samples as a run has elements, so the levels before it
 * also sort those. The last takes as few as keep its buckets even, or as one group can sort. */
uint32_t topsel_size_merge(topsel_rank_job *job, const topsel_limits *limits, uint32_t ways) {
    topsel_rank_params *params = &job->params;
    const uint32_t most = most_in_group(job, limits);
    const bool last = (uint64_t)params->run * ways >= params->length;
    params->ways = last ? topsel_ceil_div(params->length, params->run) : ways;
    params->span = params->ways * params->run;
    const double share = 2.0 * (double)params->rows * params->length / limits->compute_units;
    const double wanted = TOPSEL_MIN(TOPSEL_MAX(share, TOPSEL_SORT_MIN_BUCKET), TOPSEL_SORT_BUCKET);
    uint32_t capacity =
        topsel_ceil_pow2(TOPSEL_MAX((uint32_t)wanted, TOPSEL_SORT_PART * params->ways));
    capacity = TOPSEL_MIN(capacity, most);
    const double margin = TOPSEL_SORT_MARGIN_TENTHS / 10.0 * deviation(params->ways);
    uint32_t step = ways;
    if (last) {
        step = TOPSEL_MAX((uint32_t)(capacity / (margin * TOPSEL_SORT_MARGINS)), least_step(most));
        const uint32_t at_once = topsel_ceil_div(params->length, most);
        step = (at_once <= 3 * step ? TOPSEL_MAX(at_once, step) : step) | 1;
    }
    if (margin * step > capacity * (TOPSEL_SORT_DOUBLING_PERCENT / 100.0))
        capacity = TOPSEL_MIN(2 * capacity, most);
    params->sample_step = step;
    params->sample_pitch = topsel_ceil_div(params->length, step);
    params->samples = last ? params->sample_pitch : params->run;
    params->bucket_samples =
        (uint32_t)ceil(TOPSEL_MAX(capacity - margin * step, capacity / 2.0) / step);
    params->merge_buckets = topsel_ceil_div(params->samples, params->bucket_samples);
    params->buckets = topsel_buckets_in(params, params->length);
    return capacity;
}

/* Samples, and samples of those, each take two lists. A bucket is at least half full, and has a cut
 * for each part. */
uint64_t topsel_merge_scratch(const topsel_rank_job *job, const topsel_limits *limits) {
    const uint32_t most = most_in_group(job, limits), item_bytes = 8 * job->item_words;
    const double cuts = 4.0 * TOPSEL_MAX(2.0 / TOPSEL_SORT_PART, 2.0 * most_ways(most) / most);
    const double per_element = 2.0 * item_bytes / (least_step(most) - 1) + cuts * 17 / 16;
    return ((uint64_t)(per_element * job->params.length) / 8 + 64) * 8;
}
