/* A bucket is one bin of every tile of a part. Its elements are numbered tile by tile, which is
 * their first order. */
#ifndef TOPSEL_BUCKET_H
#define TOPSEL_BUCKET_H

#include "splitters.h"
#include "stage_in.h"

typedef struct {
    TOPSEL_LOCAL uint32_t *starts; /* the number of each share's first element, and the size */
    TOPSEL_LOCAL uint32_t *places; /* where each share is */
    topsel_range sorted;           /* the places that it is to fill */
} topsel_bucket;

/* A row that was not split is one bucket. So is a part that outgrew the table. Each work-item looks
 * up two shares. Ends in a barrier. */
TOPSEL_FUNC topsel_bucket topsel_open_bucket(const topsel_rank_params *params,
                                             const topsel_rank_buffers *buffers,
                                             const topsel_duty *duty,
                                             TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_split_params *split = &params->how.split;
    const uint32_t length = duty->places.end - duty->places.begin, first = 2 * TOPSEL_LOCAL_ID;
    const bool whole = split->bins == 1 || length > split->tiles * split->tile;
    TOPSEL_LOCAL uint32_t *before = topsel_local_words(local_memory, split->arena.own);
    topsel_bucket bucket = {before + 1, before + 2 + split->tiles, {0, 0}};
    TOPSEL_GLOBAL const uint16_t *table = TOPSEL_AS(uint16_t, buffers->at[TOPSEL_RANK_TALLIES]) +
                                          (duty->table + duty->number * split->tiles);
    uint32_t begins[2] = {0}, sizes[2] = {whole && first == 0 && duty->number == 0 ? length : 0};
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < 2; ++i) {
        if (!whole && (first + i) * split->tile < length) {
            begins[i] = table[first + i];
            sizes[i] = table[first + i + split->tiles] - begins[i];
        }
    }
    if (first == 0)
        *before = 0;
    const uint32_t members = (split->tiles + 63) / 64 * 32;
    const topsel_prefix prefix =
        topsel_scan_among(members, TOPSEL_SCAN_SUM, sizes[0] + sizes[1],
                          topsel_local_words(local_memory, split->arena.scan));
    if (TOPSEL_LOCAL_ID < members)
        topsel_atomic_add(before, begins[0] + begins[1]);
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < 2; ++i) {
        if (first + i < split->tiles) {
            bucket.starts[first + i] = prefix.before + i * sizes[0];
            bucket.places[first + i] = duty->places.begin + (first + i) * split->tile + begins[i];
        }
    }
    if (first == 0)
        bucket.starts[split->tiles] = prefix.total;
    topsel_barrier();
    bucket.sorted.begin = duty->places.begin + *before;
    bucket.sorted.end = bucket.sorted.begin + bucket.starts[split->tiles];
    return bucket;
}

TOPSEL_FUNC uint32_t topsel_share_of(const topsel_bucket *bucket, uint32_t shares,
                                     uint32_t number) {
    uint32_t share = 0;
    TOPSEL_NO_UNROLL
    for (; shares > 1; shares -= shares / 2)
        share += bucket->starts[share + shares / 2] <= number ? shares / 2 : 0;
    return share;
}

/* Marks the stretches that the elements with these numbers come from, as topsel_sources has them.
 * The heads must be clear. Needs a barrier after it. */
TOPSEL_FUNC void topsel_mark_stretches(const topsel_split_params *split,
                                       const topsel_bucket *bucket, topsel_range numbers,
                                       TOPSEL_LOCAL uint32_t *heads,
                                       TOPSEL_LOCAL uint32_t *shifts) {
    TOPSEL_EACH_SLOT (share, split->tiles) {
        const uint32_t start = bucket->starts[share], slot = start - numbers.begin;
        if (slot < numbers.end - numbers.begin && slot % 32 && start < bucket->starts[share + 1]) {
            topsel_atomic_or(&heads[slot / 32], 1U << slot % 32);
            shifts[slot] = bucket->places[share] - slot;
        }
    }
    const uint32_t slot = 32 * (TOPSEL_GROUP_SIZE - 1 - TOPSEL_LOCAL_ID),
                   number = numbers.begin + slot;
    if (number < numbers.end) {
        const uint32_t share = topsel_share_of(bucket, split->tiles, number);
        shifts[slot] = bucket->places[share] + (number - bucket->starts[share]) - slot;
    }
}

/* Asks for what lies `ahead` of each share, which a later group will collect. */
TOPSEL_FUNC void topsel_prefetch_shares(const topsel_rank_params *params,
                                        const topsel_rank_buffers *buffers, uint32_t row,
                                        const topsel_bucket *bucket,
                                        TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_column keys =
        topsel_staged_column(params, buffers, row, TOPSEL_RANK_KEYS, local_memory);
    const topsel_column values =
        topsel_staged_column(params, buffers, row, TOPSEL_RANK_PAYLOAD, local_memory);
    TOPSEL_EACH_SLOT (share, params->how.split.ahead ? params->how.split.tiles : 0) {
        const uint32_t place =
            TOPSEL_MIN(bucket->places[share] + params->how.split.ahead, params->length - 1);
        topsel_prefetch(keys.at + place * keys.step);
        if (topsel_are_joined(&keys, &values))
            topsel_prefetch(keys.at + TOPSEL_MIN(place + 8, params->length - 1) * keys.step);
        else if (values.bytes)
            topsel_prefetch(values.at + place * values.step);
    }
}

#endif
