/* A bucket is one bin of every tile of a part. Its elements are numbered tile by tile, which is
 * their first order. */
#ifndef TOPSEL_BUCKET_H
#define TOPSEL_BUCKET_H

#include "line.h"
#include "splitters.h"

typedef struct {
    TOPSEL_LOCAL uint32_t *starts; /* the number of each share's first element, and the size */
    TOPSEL_LOCAL uint32_t *places; /* where each share is */
    uint32_t shares;
    topsel_range sorted; /* the places that it is to fill */
} topsel_bucket;

/* A row that was not split is one bucket. So is a part that outgrew the table. Ends in a barrier.
 */
TOPSEL_FUNC topsel_bucket topsel_open_bucket(const topsel_rank_params *params,
                                             const topsel_rank_buffers *buffers,
                                             const topsel_part *part, uint32_t bin,
                                             TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_split_params *split = &params->split;
    const uint32_t length = part->places.end - part->places.begin;
    const bool whole = split->bins == 1 || topsel_ceil_div(length, split->tile) > split->tiles;
    TOPSEL_LOCAL uint32_t *before = topsel_local_words(local_memory, split->arena.own);
    topsel_bucket bucket = {before + 1,
                            before + 2 + split->tiles,
                            whole ? 1 : topsel_ceil_div(length, split->tile),
                            {0, 0}};
    if (TOPSEL_LOCAL_ID == 0)
        *before = 0;
    uint32_t size = 0, skipped = 0, share = TOPSEL_LOCAL_ID;
    do {
        topsel_range range = {0, whole && share == 0 && bin == 0 ? length : 0};
        if (!whole && share < bucket.shares) {
            TOPSEL_GLOBAL const uint16_t *entry =
                TOPSEL_AS(uint16_t, buffers->at[TOPSEL_RANK_TALLIES]) +
                (part->table + (uint64_t)share * (split->bins + 1) + bin);
            range.begin = entry[0];
            range.end = entry[1];
        }
        const topsel_prefix prefix =
            topsel_group_scan(TOPSEL_SCAN_SUM, range.end - range.begin,
                              topsel_local_words(local_memory, split->arena.scan));
        if (share < bucket.shares) {
            bucket.starts[share] = size + prefix.before;
            bucket.places[share] = part->places.begin + share * split->tile + range.begin;
        }
        size += prefix.total;
        skipped += range.begin;
        share += TOPSEL_GROUP_SIZE;
    } while (share - TOPSEL_LOCAL_ID < bucket.shares);
    topsel_atomic_add(before, skipped);
    if (TOPSEL_LOCAL_ID == 0)
        bucket.starts[bucket.shares] = size;
    topsel_barrier();
    bucket.sorted.begin = part->places.begin + *before;
    bucket.sorted.end = bucket.sorted.begin + size;
    return bucket;
}

/* Lists the places of the elements with these numbers. Needs a barrier after it. */
TOPSEL_FUNC void topsel_list_bucket(const topsel_bucket *bucket, uint32_t lane_shift,
                                    topsel_range numbers, TOPSEL_LOCAL uint32_t *list) {
    const uint32_t lanes = 1U << lane_shift;
    TOPSEL_NO_UNROLL
    for (uint32_t share = TOPSEL_LOCAL_ID >> lane_shift; share < bucket->shares;
         share += TOPSEL_GROUP_SIZE >> lane_shift) {
        const uint32_t start = bucket->starts[share], shift = bucket->places[share] - start;
        const uint32_t end = TOPSEL_MIN(bucket->starts[share + 1], numbers.end);
        TOPSEL_NO_UNROLL
        for (uint32_t number = TOPSEL_MAX(start, numbers.begin) + (TOPSEL_LOCAL_ID & (lanes - 1));
             number < end; number += lanes)
            list[number - numbers.begin] = number + shift;
    }
}

#endif
