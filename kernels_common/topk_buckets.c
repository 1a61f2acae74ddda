/* Top-k of narrow keys by one group, in as few steps as may be. Buckets close in on the range of
 * the best k until none is full, and then select and sort them at once. Where ties keep one
 * crowded, radix select and a merge do the job instead. */
#include "buckets.h"
#include "local_sort.h"
#include "radix.h"

/* Above this, narrowing the buckets once more costs less than counting within the fullest. */
enum { TOPSEL_EASY_BUCKET = 40 };

TOPSEL_FUNC void topsel_load_keys(const topsel_rank_params *params, topsel_pointer keys,
                                  uint32_t first, uint32_t end, uint32_t bytes, uint32_t *bits) {
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_VECTOR; ++i) {
        const uint32_t place = TOPSEL_MIN(first + i * TOPSEL_GROUP_SIZE, end - 1);
        bits[i] = topsel_load_narrow(keys + place * params->walk[TOPSEL_RANK_KEYS].step, bytes)
                  << (32 - 8 * bytes);
    }
}

/* The items from `first` on, a group's size apart. The cache has them after the first pass. */
TOPSEL_FUNC void topsel_load_items(const topsel_rank_params *params, const topsel_slice *slice,
                                   topsel_pointer keys, uint32_t first, uint32_t end,
                                   topsel_item *items) {
    if (slice->listed) {
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_VECTOR; ++i) {
            const uint32_t place = first + i * TOPSEL_GROUP_SIZE;
            items[i] = topsel_no_item();
            if (place < end)
                items[i] = slice->list[place];
        }
        return;
    }
    uint32_t bits[TOPSEL_VECTOR];
    if (params->key_bytes == 4)
        topsel_load_keys(params, keys, first, end, 4, bits);
    else if (params->key_bytes == 2)
        topsel_load_keys(params, keys, first, end, 2, bits);
    else
        topsel_load_keys(params, keys, first, end, 1, bits);
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_VECTOR; ++i) {
        const uint32_t place = first + i * TOPSEL_GROUP_SIZE;
        items[i] =
            topsel_make_item(0, topsel_rank32(bits[i], params->order), place < end ? place : ~0U);
    }
}

/* Counts the items of a slice into their buckets, or with `dealt`, deals those up to `last`. A row
 * with several workers has one tile for each. */
TOPSEL_FUNC void topsel_pass_over(const topsel_rank_params *params,
                                  const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                  const topsel_buckets *buckets, bool deal, uint32_t last,
                                  TOPSEL_LOCAL topsel_item *dealt) {
    const topsel_pointer keys = topsel_element(params, buffers, &slice->row, TOPSEL_RANK_KEYS, 0);
    const uint32_t tile = params->vectors * slice->stride, begin = slice->seat.worker * tile;
    const uint32_t end = params->workers > 1 ? TOPSEL_MIN(slice->end, begin + tile) : slice->end;
    TOPSEL_NO_UNROLL
    for (uint32_t first = begin + TOPSEL_LOCAL_ID; first < end; first += slice->stride) {
        topsel_item items[TOPSEL_VECTOR];
        topsel_load_items(params, slice, keys, first, end, items);
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_VECTOR; ++i) {
            if (deal)
                topsel_deal(buckets, last, items[i], dealt);
            else
                topsel_atomic_add(&buckets->counters[topsel_bucket_of(buckets, items[i])], 1U);
        }
    }
}

/* Leaves the buckets started, and returns the count of the fullest that matters. */
TOPSEL_FUNC uint32_t topsel_close_in(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                     topsel_buckets *buckets) {
    topsel_buckets narrower = *buckets;
    uint32_t fullest;
    do {
        *buckets = narrower;
        topsel_empty_buckets(buckets);
        topsel_barrier();
        topsel_forget_facts(buckets);
        topsel_pass_over(params, buffers, slice, buckets, false, 0, 0);
        topsel_barrier();
        topsel_start_buckets(buckets, params->keep, params->sorts);
        const uint32_t first = buckets->facts[TOPSEL_FIRST],
                       count = buckets->facts[TOPSEL_LAST] - first + 1;
        fullest = buckets->facts[TOPSEL_FULLEST];
        topsel_fit_buckets(&narrower, buckets->least + (first << buckets->shift),
                           (count << buckets->shift) - 1);
    } while (fullest > TOPSEL_EASY_BUCKET && narrower.shift < buckets->shift);
    return fullest;
}

/* Unless radix select sorts by itself, a sorted result passes through the list in ITEMS. */
TOPSEL_FUNC void topsel_select_crowded(const topsel_rank_params *params,
                                       const topsel_rank_buffers *buffers,
                                       TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_slice slice = topsel_open_slice(params, buffers);
    const uint32_t unsorted = params->sorts && !params->in_order ? params->keep : 0;
    slice.to_items |= unsorted != 0;
    topsel_barrier();
    topsel_select_by_radix(params, buffers, slice, local_memory);
    topsel_barrier_global();
    TOPSEL_LOCAL topsel_item *front =
        TOPSEL_AS_LOCAL(topsel_item, local_memory + params->buckets.front);
    for (uint32_t i = TOPSEL_LOCAL_ID; i < unsorted; i += TOPSEL_GROUP_SIZE)
        front[i] = TOPSEL_AS(topsel_item,
                             buffers->at[TOPSEL_RANK_ITEMS])[slice.seat.index * params->room + i];
    topsel_barrier();
    TOPSEL_LOCAL const topsel_item *sorted =
        topsel_local_sort(front, TOPSEL_AS_LOCAL(topsel_item, local_memory + params->buckets.back),
                          unsorted, TOPSEL_LOCAL_ID, TOPSEL_GROUP_SIZE);
    topsel_find_outputs(params, &slice);
    for (uint32_t i = TOPSEL_LOCAL_ID; i < unsorted; i += TOPSEL_GROUP_SIZE)
        topsel_store_result(params, buffers, &slice.row, i, sorted[i]);
}

TOPSEL_KERNEL void topsel_topk_buckets(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    topsel_slice slice = topsel_open_slice(&params, &buffers);
    topsel_buckets buckets = topsel_open_buckets(&params, TOPSEL_ARENA);
    if (topsel_close_in(&params, &buffers, &slice, &buckets) > TOPSEL_CROWDED_BUCKET) {
        topsel_select_crowded(&params, &buffers, TOPSEL_ARENA);
        return;
    }
    TOPSEL_LOCAL topsel_item *dealt =
        TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + params.buckets.front);
    const uint32_t last = buckets.facts[TOPSEL_LAST];
    topsel_pass_over(&params, &buffers, &slice, &buckets, true, last, dealt);
    topsel_barrier();
    topsel_find_outputs(&params, &slice);
    const uint32_t count = buckets.counters[last], slots = TOPSEL_MAX(count, params.keep);
    for (uint32_t i = TOPSEL_LOCAL_ID; i < slots; i += TOPSEL_GROUP_SIZE) {
        const uint32_t slot =
            i < count ? topsel_place_dealt(&buckets, dealt, i, params.keep, params.sorts) : i;
        if (slot < params.keep)
            topsel_deliver(&params, &buffers, &slice, slice.seat.worker * params.keep + slot,
                           i < count ? dealt[i] : topsel_no_item());
    }
}
