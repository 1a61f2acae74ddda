/* The last step of a splitting sort: a group collects a bucket, sorts it and writes it out.
 *
 * By rare chance a bucket is too large for that. Its group then takes it a slice at a time: it
 * reads the whole bucket for the elements between two bounds, and lowers the upper one until they
 * fit. */
#include "bucket.h"
#include "line_sort.h"

/* Elements before `segment` are below it, and those after it are not. */
typedef struct {
    topsel_rank rank;
    uint32_t place;
    topsel_range segment;
} topsel_bound;

TOPSEL_FUNC topsel_bound topsel_bound_at(uint32_t place) {
    const topsel_bound bound = {0, place, {place, place}};
    return bound;
}

TOPSEL_FUNC bool topsel_is_below(TOPSEL_LOCAL const topsel_bound *bound, topsel_rank rank,
                                 uint32_t place) {
    return place < bound->segment.begin ||
           (place < bound->segment.end &&
            (rank < bound->rank || (rank == bound->rank && place < bound->place)));
}

/* After a slice that was written, on to the next. After one that was too large, the upper bound
 * becomes one of its sorted elements, which stand for all that were found. */
TOPSEL_FUNC void topsel_move_bounds(const topsel_rank_params *params,
                                    const topsel_rank_buffers *buffers,
                                    TOPSEL_LOCAL topsel_bound *bounds, uint32_t found,
                                    TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_bound upper = topsel_bound_at(~0U);
    if (found <= params->piece) {
        bounds[0] = bounds[1];
    } else {
        const uint32_t at = TOPSEL_MAX(params->piece * (params->piece * 7 / 8) / found, 1U);
        const uint32_t slot =
            TOPSEL_SLOT_OF(topsel_local_words(local_memory, params->split.arena.line)[at]);
        upper.rank = topsel_staged_rank(params, local_memory, slot);
        upper.place = topsel_local_words(local_memory, params->split.arena.values)[slot];
        upper.segment.begin = 0;
        if (params->offset_count)
            upper.segment =
                topsel_segment_of(params, buffers, upper.place, topsel_all_segments(params));
    }
    bounds[1] = upper;
}

/* Counts the staged window's elements between the bounds, after `found` others. Lists the places
 * of as many as fit among the values. Has a barrier, and needs one after it. */
TOPSEL_FUNC uint32_t topsel_pick_slice(const topsel_rank_params *params,
                                       TOPSEL_LOCAL const topsel_bound *bounds, uint32_t count,
                                       uint32_t found, TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_line_arena *arena = &params->split.arena;
    TOPSEL_LOCAL const uint32_t *places = topsel_local_words(local_memory, arena->line);
    const uint32_t share = topsel_ceil_div(count, TOPSEL_GROUP_SIZE) | 1;
    const uint32_t first = TOPSEL_LOCAL_ID * share, end = TOPSEL_MIN(first + share, count);
    uint32_t hits = 0;
    TOPSEL_NO_UNROLL
    for (uint32_t slot = first; slot < end; ++slot) {
        const topsel_rank rank = topsel_staged_rank(params, local_memory, slot);
        if (!topsel_is_below(&bounds[0], rank, places[slot]) &&
            topsel_is_below(&bounds[1], rank, places[slot]))
            hits |= 1U << (slot - first);
    }
    const topsel_prefix prefix =
        topsel_scan_among(count ? TOPSEL_GROUP_SIZE : 0, TOPSEL_SCAN_SUM, topsel_popcount(hits),
                          topsel_local_words(local_memory, arena->scan));
    TOPSEL_NO_UNROLL
    for (uint32_t slot = first, at = found + prefix.before; hits && at < params->piece;
         ++slot, hits >>= 1)
        if (hits & 1)
            topsel_local_words(local_memory, arena->values)[at++] = places[slot];
    return found + prefix.total;
}

/* Each turn of its loop stages some elements: a window of the bucket to pick from, or what has been
 * picked, or as a rule the whole bucket. */
TOPSEL_KERNEL void topsel_sort_buckets(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_seat seat = topsel_take_seat(&params);
    const uint32_t bin = seat.worker % params.split.bins;
    TOPSEL_LOCAL uint32_t *line = topsel_local_words(TOPSEL_ARENA, params.split.arena.line);
    TOPSEL_LOCAL topsel_bound *bounds =
        TOPSEL_AS_LOCAL(topsel_bound, TOPSEL_ARENA + TOPSEL_SPLIT_FACTS_BYTES);
    topsel_follow_last_launch();
    const topsel_part part =
        topsel_open_part(&params, &buffers, seat.index, seat.worker / params.split.bins);
    if (bin > part.splitters.end - part.splitters.begin)
        return;
    const topsel_bucket bucket = topsel_open_bucket(&params, &buffers, &part, bin, TOPSEL_ARENA);
    const uint32_t size = bucket.sorted.end - bucket.sorted.begin;
    if (TOPSEL_LOCAL_ID < 2)
        bounds[TOPSEL_LOCAL_ID] = topsel_bound_at(TOPSEL_LOCAL_ID ? ~0U : 0);
    const bool sliced = size > params.piece;
    uint32_t begin = bucket.sorted.begin, read = 0, found = sliced ? 0 : size;
    do {
        const bool picks = sliced && read < size, fits = !picks && found <= params.piece;
        const topsel_range window = {read, TOPSEL_MIN(read + params.piece, size)};
        const uint32_t count = picks ? 0 : TOPSEL_MIN(found, params.piece);
        topsel_list_bucket(&bucket, params.split.lane_shift, window, line);
        TOPSEL_EACH_SLOT (slot, sliced ? count : 0)
            line[slot] = topsel_local_words(TOPSEL_ARENA, params.split.arena.values)[slot];
        topsel_clear_line_facts(TOPSEL_ARENA);
        topsel_barrier();
        const topsel_sources sources = {line, 0, picks ? window.end - read : count, true};
        topsel_stage_keys(&params, &buffers, &sources, TOPSEL_ARENA);
        if (fits)
            topsel_stage_values(&params, &buffers, &sources, TOPSEL_ARENA);
        topsel_await_copies();
        topsel_barrier();
        found = topsel_pick_slice(&params, bounds, picks ? sources.count : 0, found, TOPSEL_ARENA);
        const topsel_range stretch = {begin, begin + count};
        topsel_sort_line(&params, &buffers, stretch, TOPSEL_ARENA);
        const topsel_targets targets = {line, 0, begin, fits ? count : 0, false};
        topsel_copy_out(&params, &buffers, TOPSEL_RANK_KEYS_OUT, &targets, TOPSEL_ARENA);
        topsel_copy_out(&params, &buffers, TOPSEL_RANK_PAYLOAD_OUT, &targets, TOPSEL_ARENA);
        if (sliced && !picks && TOPSEL_LOCAL_ID == 0)
            topsel_move_bounds(&params, &buffers, bounds, found, TOPSEL_ARENA);
        topsel_barrier();
        begin += targets.count;
        read = picks ? window.end : 0;
        found = picks ? found : 0;
    } while (begin < bucket.sorted.end);
}
