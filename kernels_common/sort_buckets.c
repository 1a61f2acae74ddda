/* The last step of a splitting sort: a group collects a bucket, sorts it and writes it out.
 *
 * By rare chance a bucket is too large for that. Its group then takes it a slice at a time: it
 * reads the whole bucket for the elements between two bounds, and lowers the upper one until they
 * fit. */
#define TOPSEL_PACKS_KEYS false
#include "bucket.h"
#include "line_sort.h"
#include "stage_out.h"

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
            TOPSEL_SLOT_OF(topsel_local_words(local_memory, params->how.split.arena.line)[at]);
        upper.rank = topsel_staged_rank(params, local_memory, slot);
        upper.place = topsel_local_words(local_memory, params->how.split.arena.values)[slot];
        upper.segment.begin = 0;
        if (params->offset_count)
            upper.segment = topsel_segment_of(params, buffers, upper.place);
    }
    bounds[1] = upper;
}

/* Counts the staged window's elements between the bounds, after `found` others. Lists the places
 * of as many as fit among the values. Has a barrier, and needs one after it. */
TOPSEL_FUNC uint32_t topsel_pick_slice(const topsel_rank_params *params,
                                       TOPSEL_LOCAL const topsel_bound *bounds,
                                       const topsel_sources *window, uint32_t count, uint32_t found,
                                       TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_line_arena *arena = &params->how.split.arena;
    const uint32_t share = ((count >> topsel_group_shift()) + 1) | 1;
    const uint32_t first = TOPSEL_LOCAL_ID * share, end = TOPSEL_MIN(first + share, count);
    uint32_t hits = 0;
    TOPSEL_NO_UNROLL
    for (uint32_t slot = first; slot < end; ++slot) {
        const topsel_rank rank = topsel_staged_rank(params, local_memory, slot);
        if (!topsel_is_below(&bounds[0], rank, topsel_source_of(window, slot, 0)) &&
            topsel_is_below(&bounds[1], rank, topsel_source_of(window, slot, 0)))
            hits |= 1U << (slot - first);
    }
    const topsel_prefix prefix =
        topsel_scan_among(count ? TOPSEL_GROUP_SIZE : 0, TOPSEL_SCAN_SUM, topsel_popcount(hits),
                          topsel_local_words(local_memory, arena->scan));
    TOPSEL_NO_UNROLL
    for (uint32_t slot = first, at = found + prefix.before; hits && at < params->piece;
         ++slot, hits >>= 1)
        if (hits & 1)
            topsel_local_words(local_memory, arena->values)[at++] =
                topsel_source_of(window, slot, 0);
    return found + prefix.total;
}

/* They are in the counters' memory, and there are fewer than work-items. */
TOPSEL_FUNC void topsel_fill_heads(const topsel_rank_params *params, TOPSEL_LOCAL uint32_t *heads,
                                   uint32_t bits) {
    if (TOPSEL_LOCAL_ID < params->piece / 32 + 4)
        heads[TOPSEL_LOCAL_ID] = bits;
}

/* Each turn of its loop stages some elements: a window of the bucket to pick from, or what has been
 * picked, or as a rule the whole bucket. */
TOPSEL_FUNC void topsel_sort_bucket(const topsel_rank_params *params,
                                    const topsel_rank_buffers *buffers, uint32_t row,
                                    const topsel_bucket *bucket, bool sliced,
                                    TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL uint32_t *line = topsel_local_words(local_memory, params->how.split.arena.line);
    TOPSEL_LOCAL uint32_t *heads =
        topsel_local_words(local_memory, params->how.split.arena.counters);
    TOPSEL_LOCAL topsel_bound *bounds =
        TOPSEL_AS_LOCAL(topsel_bound, local_memory + TOPSEL_SPLIT_FACTS_BYTES);
    if (sliced && TOPSEL_LOCAL_ID < 2)
        bounds[TOPSEL_LOCAL_ID] = topsel_bound_at(TOPSEL_LOCAL_ID ? ~0U : 0);
    const uint32_t size = bucket->sorted.end - bucket->sorted.begin;
    uint32_t begin = bucket->sorted.begin, read = 0, found = sliced ? 0 : size;
    do {
        const bool picks = sliced && read < size,
                   fits = !sliced || (!picks && found <= params->piece);
        const topsel_range window = {read, TOPSEL_MIN(read + params->piece, size)};
        const uint32_t count = picks ? 0 : TOPSEL_MIN(found, params->piece);
        topsel_mark_stretches(&params->how.split, bucket, window, heads, line);
        if (sliced && !picks) {
            topsel_fill_heads(params, heads, ~0U);
            TOPSEL_EACH_SLOT (slot, count)
                line[slot] =
                    topsel_local_words(local_memory, params->how.split.arena.values)[slot] - slot;
        }
        topsel_clear_line_facts(local_memory);
        topsel_barrier();
        const topsel_sources sources = {heads, line, 0, picks ? window.end - read : count, true};
        topsel_stage_both(params, buffers, row, &sources, fits, local_memory);
        topsel_await_copies();
        topsel_barrier();
        topsel_prefetch_shares(params, buffers, row, bucket, local_memory);
        if (TOPSEL_ONE_PATH || sliced)
            found = topsel_pick_slice(params, bounds, &sources, picks ? sources.count : 0, found,
                                      local_memory);
        const topsel_range stretch = {begin, begin + count};
        topsel_sort_line(params, buffers, stretch, local_memory);
        const topsel_targets targets = {line, 0, begin, fits ? count : 0, false};
        topsel_write_line(params, buffers, row, targets, false, local_memory);
        if (sliced)
            topsel_fill_heads(params, heads, 0);
        if (sliced && !picks && TOPSEL_LOCAL_ID == 0)
            topsel_move_bounds(params, buffers, bounds, found, local_memory);
        if (TOPSEL_ONE_PATH || sliced)
            topsel_barrier();
        begin += targets.count;
        read = picks ? window.end : 0;
        found = picks ? found : 0;
    } while (sliced && begin < bucket->sorted.end);
}

TOPSEL_KERNEL void topsel_sort_buckets(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    topsel_fill_heads(&params, topsel_local_words(TOPSEL_ARENA, params.how.split.arena.counters),
                      0);
    topsel_await_last_launch();
    const topsel_duty duty = topsel_take_duty(&params, &buffers, params.how.split.bins);
    if (duty.number > duty.splitters.end - duty.splitters.begin || !duty.places.end)
        return;
    const topsel_bucket bucket = topsel_open_bucket(&params, &buffers, &duty, TOPSEL_ARENA);
    const bool sliced = bucket.sorted.end - bucket.sorted.begin > params.piece;
    if (TOPSEL_ONE_PATH || sliced)
        topsel_sort_bucket(&params, &buffers, duty.row, &bucket, sliced, TOPSEL_ARENA);
    else
        topsel_sort_bucket(&params, &buffers, duty.row, &bucket, false, TOPSEL_ARENA);
}
