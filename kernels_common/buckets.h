/* A short cut to the top-k of one-word items, for a group with one row. Buckets of equal range
 * close in on the best k until none is full, and then select and sort them at once. */
#ifndef TOPSEL_BUCKETS_H
#define TOPSEL_BUCKETS_H

#include "collectives.h"
#include "held.h"

/* Above this, narrowing the buckets once more costs less than counting within the fullest. */
enum { TOPSEL_EASY_BUCKET = 40 };

/* Of the buckets that hold wanted items. */
enum { TOPSEL_FIRST, TOPSEL_LAST, TOPSEL_FULLEST, TOPSEL_FACTS };

/* Each work-item looks after four. The one after the last takes whatever is past their range. */
typedef struct {
    uint32_t least, shift;
} topsel_buckets;

TOPSEL_FUNC uint32_t topsel_bucket_of(topsel_buckets buckets, topsel_item item) {
    const uint32_t bucket = ((uint32_t)(item.word[0] >> 32) - buckets.least) >> buckets.shift;
    const bool absent = !TOPSEL_HOLDS_RANKS && topsel_item_position(item) == ~0U;
    return TOPSEL_MIN(absent ? ~0U : bucket, 4 * TOPSEL_GROUP_SIZE);
}

/* The narrowest that span the ranks from `least` to `least + range`. */
TOPSEL_FUNC topsel_buckets topsel_fit_buckets(uint32_t least, uint32_t range) {
    const uint32_t spare = topsel_leading_zeros(4 * TOPSEL_GROUP_SIZE - 1);
    const topsel_buckets buckets = {least,
                                    spare - TOPSEL_MIN(topsel_leading_zeros(range | 1), spare)};
    return buckets;
}

/* Turns the counts of the buckets that hold the best k into their starts, and gathers the facts.
 * Unless they are to be in order, only a bucket that is partly wanted counts as full. Ends in a
 * barrier. */
TOPSEL_FUNC void topsel_start_buckets(const topsel_rank_params *params,
                                      TOPSEL_LOCAL uint32_t *counters, TOPSEL_LOCAL uint32_t *facts,
                                      TOPSEL_LOCAL uint32_t *scratch) {
    TOPSEL_LOCAL topsel_wide *own = TOPSEL_AS_LOCAL(topsel_wide, counters) + TOPSEL_LOCAL_ID;
    topsel_wide quad = *own;
    const uint32_t sum = quad.word[0] + quad.word[1] + quad.word[2] + quad.word[3];
    uint32_t start = topsel_scan_among(TOPSEL_GROUP_SIZE, TOPSEL_SCAN_SUM, sum, scratch).before;
    if (start < params->keep) {
        uint32_t first = ~0U, last = 0, fullest = 0;
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < 4; ++i) {
            const uint32_t inside = start < params->keep ? quad.word[i] : 0;
            quad.word[i] = start;
            start += inside;
            first = inside ? TOPSEL_MIN(first, 4 * TOPSEL_LOCAL_ID + i) : first;
            last = inside ? 4 * TOPSEL_LOCAL_ID + i : last;
            fullest =
                params->in_order || start > params->keep ? TOPSEL_MAX(fullest, inside) : fullest;
        }
        *own = quad;
        topsel_atomic_min(&facts[TOPSEL_FIRST], first);
        topsel_atomic_max(&facts[TOPSEL_LAST], last);
        topsel_atomic_max(&facts[TOPSEL_FULLEST], fullest);
    }
    topsel_barrier();
}

/* Counts the held items into their buckets; or else deals those up to the `last`. */
TOPSEL_FUNC void topsel_pass_held(const topsel_rank_params *params, const topsel_slice *slice,
                                  const topsel_held *held, topsel_buckets buckets, uint32_t last,
                                  TOPSEL_LOCAL uint32_t *counters, TOPSEL_LOCAL topsel_item *dealt,
                                  bool deals) {
    if (!deals) {
        TOPSEL_EACH_HELD (params, i)
            topsel_atomic_add(
                &counters[topsel_bucket_of(buckets, topsel_held_item(slice, held, i))], 1U);
        return;
    }
    TOPSEL_EACH_HELD (params, i) {
        const topsel_item item = topsel_held_item(slice, held, i);
        if (topsel_bucket_of(buckets, item) <= last)
            dealt[topsel_atomic_add(&counters[topsel_bucket_of(buckets, item)], 1U)] = item;
    }
}

/* Once all are dealt, each counter is its bucket's end, and the one before it the start. Unless
 * they are to be in order, an item whose whole bucket is kept stays where it was dealt. */
TOPSEL_FUNC void topsel_deliver_dealt(const topsel_rank_params *params,
                                      const topsel_rank_buffers *buffers, topsel_slice slice,
                                      topsel_buckets buckets, TOPSEL_LOCAL const uint32_t *counters,
                                      TOPSEL_LOCAL const topsel_item *dealt, uint32_t count) {
    topsel_find_outputs(params, &slice);
    TOPSEL_NO_UNROLL
    for (uint32_t i = TOPSEL_LOCAL_ID; i < TOPSEL_MAX(count, params->keep);
         i += TOPSEL_GROUP_SIZE) {
        topsel_item item = topsel_no_item();
        uint32_t slot = i;
        if (i < count) {
            item = dealt[i];
            TOPSEL_LOCAL const uint32_t *end = counters + topsel_bucket_of(buckets, item);
            if (params->in_order || *end > params->keep)
                slot = end[-1] + topsel_count_better(dealt + end[-1], *end - end[-1], item);
        }
        const bool real = !TOPSEL_HOLDS_RANKS || topsel_item_position(item) < slice.end;
        if (slot < params->keep)
            topsel_deliver(params, buffers, &slice, slice.seat.worker * params->keep + slot,
                           topsel_item_pick(real, item, topsel_no_item()));
    }
}

/* Delivers the best k from `begin` on, and says so; or does nothing, where ties crowd a bucket.
 * Ends in a barrier, but for the delivery. */
TOPSEL_FUNC bool topsel_select_by_buckets(const topsel_rank_params *params,
                                          const topsel_rank_buffers *buffers,
                                          const topsel_slice *slice, uint32_t begin,
                                          TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL uint32_t *facts = TOPSEL_AS_LOCAL(uint32_t, local_memory);
    TOPSEL_LOCAL uint32_t *counters =
        TOPSEL_AS_LOCAL(uint32_t, local_memory + TOPSEL_BUCKET_COUNTERS);
    const topsel_bucket_arena arena = topsel_bucket_layout(params->keep, TOPSEL_GROUP_SIZE);
    const uint32_t tile = params->vectors * slice->stride;
    TOPSEL_LOCAL topsel_item *dealt = TOPSEL_AS_LOCAL(topsel_item, local_memory + arena.dealt);
    const topsel_wide zeros = {{0}};
    topsel_held held;
    topsel_buckets buckets = topsel_fit_buckets(0, ~0U);
    uint32_t last = 0, fullest_before = 0;
    bool loads = true, deals = false, works = true;
    for (;;) {
        if (!deals)
            TOPSEL_AS_LOCAL(topsel_wide, counters)[TOPSEL_LOCAL_ID] = zeros;
        topsel_barrier();
        /* The last of these is the counter before the first bucket's. */
        if (TOPSEL_LOCAL_ID <= TOPSEL_FACTS)
            facts[TOPSEL_LOCAL_ID] = TOPSEL_LOCAL_ID == TOPSEL_FIRST ? ~0U : 0;
        for (held.first = begin + TOPSEL_LOCAL_ID * TOPSEL_VECTOR; works && held.first < slice->end;
             held.first += tile) {
            if (loads)
                topsel_hold(params, buffers, slice, &held);
            topsel_pass_held(params, slice, &held, buckets, last, counters, dealt, deals);
        }
        loads = slice->end - begin > tile;
        topsel_barrier();
        if (deals)
            break;
        topsel_start_buckets(params, counters, facts,
                             TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.scan));
        const uint32_t first = facts[TOPSEL_FIRST], fullest = facts[TOPSEL_FULLEST];
        last = facts[TOPSEL_LAST];
        const topsel_buckets narrower = topsel_fit_buckets(
            buckets.least + (first << buckets.shift), ((last - first + 1) << buckets.shift) - 1);
        /* A bucket that narrowing did not thin is likely all ties. */
        deals = fullest <= TOPSEL_EASY_BUCKET || narrower.shift >= buckets.shift ||
                fullest == fullest_before;
        fullest_before = fullest;
        works = !deals || fullest <= TOPSEL_CROWDED_BUCKET;
        if (!deals)
            buckets = narrower;
    }
    if (works)
        topsel_deliver_dealt(params, buffers, *slice, buckets, counters, dealt, counters[last]);
    return works;
}

#endif
