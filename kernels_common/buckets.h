/* Ranking narrow items in one group by dealing them into buckets of equal range, and counting
 * within each. It takes few steps, as long as no bucket is crowded. */
#ifndef TOPSEL_BUCKETS_H
#define TOPSEL_BUCKETS_H

#include "collectives.h"
#include "memory.h"
#include "rank_params.h"

/* Of the buckets that hold wanted items. */
enum { TOPSEL_FIRST, TOPSEL_LAST, TOPSEL_FULLEST, TOPSEL_FACTS };

typedef struct {
    TOPSEL_LOCAL uint32_t *facts, *counters, *scan;
    uint32_t bins, least, shift;
} topsel_buckets;

/* The buckets span every rank. */
TOPSEL_FUNC topsel_buckets topsel_open_buckets(const topsel_rank_params *params,
                                               TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_buckets buckets = {
        TOPSEL_AS_LOCAL(uint32_t, local_memory + params->buckets.facts),
        TOPSEL_AS_LOCAL(uint32_t, local_memory + params->buckets.counters),
        TOPSEL_AS_LOCAL(uint32_t, local_memory + params->buckets.scan),
        params->bins,
        0,
        topsel_leading_zeros(params->bins - 1)};
    return buckets;
}

TOPSEL_FUNC void topsel_forget_facts(const topsel_buckets *buckets) {
    if (TOPSEL_LOCAL_ID < TOPSEL_FACTS)
        buckets->facts[TOPSEL_LOCAL_ID] = TOPSEL_LOCAL_ID == TOPSEL_FIRST ? ~0U : 0;
}

/* Needs a barrier after it. */
TOPSEL_FUNC void topsel_empty_buckets(const topsel_buckets *buckets) {
    const topsel_wide zeros = {{0}};
    TOPSEL_NO_UNROLL
    for (uint32_t q = TOPSEL_LOCAL_ID; q <= buckets->bins / 4; q += TOPSEL_GROUP_SIZE)
        TOPSEL_AS_LOCAL(topsel_wide, buckets->counters - 4)[q] = zeros;
}

/* The narrowest buckets that span the ranks from `least` to `least + range`. */
TOPSEL_FUNC void topsel_fit_buckets(topsel_buckets *buckets, uint32_t least, uint32_t range) {
    const uint32_t spare = topsel_leading_zeros(buckets->bins - 1);
    buckets->least = least;
    buckets->shift = spare - TOPSEL_MIN(topsel_leading_zeros(range | 1), spare);
}

/* An item past their span, or one that stands for no element, gets the number after the last. */
TOPSEL_FUNC uint32_t topsel_bucket_of(const topsel_buckets *buckets, topsel_item item) {
    const uint32_t bucket = ((uint32_t)(item.word[0] >> 32) - buckets->least) >> buckets->shift;
    return topsel_item_position(item) == ~0U ? buckets->bins : TOPSEL_MIN(bucket, buckets->bins);
}

/* Turns the counts of the buckets that hold the best `keep` into their starts, and gathers the
 * facts. Unless `in_order`, only a bucket that is partly wanted counts as full. Ends in a barrier.
 */
TOPSEL_FUNC void topsel_start_buckets(const topsel_buckets *buckets, uint32_t keep, bool in_order) {
    const uint32_t share = buckets->bins / 4 >> topsel_ceil_log2(TOPSEL_GROUP_SIZE);
    const uint32_t begin = TOPSEL_LOCAL_ID * share;
    TOPSEL_LOCAL topsel_wide *quads = TOPSEL_AS_LOCAL(topsel_wide, buckets->counters);
    uint32_t sum = 0;
    TOPSEL_NO_UNROLL
    for (uint32_t q = begin; q < begin + share; ++q) {
        const topsel_wide quad = quads[q];
        sum += quad.word[0] + quad.word[1] + quad.word[2] + quad.word[3];
    }
    uint32_t start = topsel_group_scan(TOPSEL_SCAN_SUM, sum, buckets->scan).before;
    if (start < keep) {
        uint32_t first = ~0U, last = 0, fullest = 0;
        TOPSEL_NO_UNROLL
        for (uint32_t q = begin; q < begin + share; ++q) {
            topsel_wide quad = quads[q];
            TOPSEL_UNROLL
            for (uint32_t i = 0; i < 4; ++i) {
                const uint32_t inside = start < keep ? quad.word[i] : 0;
                quad.word[i] = start;
                start += inside;
                first = inside ? TOPSEL_MIN(first, 4 * q + i) : first;
                last = inside ? 4 * q + i : last;
                fullest = in_order || start > keep ? TOPSEL_MAX(fullest, inside) : fullest;
            }
            quads[q] = quad;
        }
        topsel_atomic_min(&buckets->facts[TOPSEL_FIRST], first);
        topsel_atomic_max(&buckets->facts[TOPSEL_LAST], last);
        topsel_atomic_max(&buckets->facts[TOPSEL_FULLEST], fullest);
    }
    topsel_barrier();
}

/* Once all are dealt, each counter is its bucket's end, and the one before it the start. */
TOPSEL_FUNC void topsel_deal(const topsel_buckets *buckets, uint32_t last, topsel_item item,
                             TOPSEL_LOCAL topsel_item *dealt) {
    const uint32_t bucket = topsel_bucket_of(buckets, item);
    if (bucket <= last)
        dealt[topsel_atomic_add(&buckets->counters[bucket], 1U)] = item;
}

/* The place of dealt item `index`. Unless `in_order`, one whose whole bucket is kept stays put. */
TOPSEL_FUNC uint32_t topsel_place_dealt(const topsel_buckets *buckets,
                                        TOPSEL_LOCAL const topsel_item *dealt, uint32_t index,
                                        uint32_t keep, bool in_order) {
    TOPSEL_LOCAL const uint32_t *end = buckets->counters + topsel_bucket_of(buckets, dealt[index]);
    if (!in_order && *end <= keep)
        return index;
    return end[-1] + topsel_count_better(dealt + end[-1], *end - end[-1], dealt[index]);
}

#endif
