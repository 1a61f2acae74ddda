/* Sorts pieces of narrow keys by dealing them into buckets of equal range, and counting within
 * each. Where keys crowd into one bucket, the piece is merged instead. */
#include "collectives.h"
#include "local_sort.h"
#include "pieces.h"

enum { TOPSEL_CROWDED_BUCKET = 96 };
enum { TOPSEL_LEAST_RANK, TOPSEL_MOST_RANK, TOPSEL_CROWDED };

typedef struct {
    TOPSEL_LOCAL uint32_t *facts, *counters, *scan;
    uint32_t bins, least, shift;
} topsel_buckets;

/* Items that stand for no element have a bucket of their own, after the others. */
TOPSEL_FUNC uint32_t topsel_bucket_of(const topsel_buckets *buckets, topsel_item item) {
    const uint32_t bucket = ((uint32_t)(item.word[0] >> 32) - buckets->least) >> buckets->shift;
    return topsel_item_position(item) == ~0U ? buckets->bins : bucket;
}

/* Each work-item reads only the items that it loaded. Ends in a barrier. */
TOPSEL_FUNC void topsel_fit_buckets(topsel_buckets *buckets, TOPSEL_LOCAL const topsel_item *items,
                                    uint32_t count) {
    uint32_t least = ~0U, most = 0;
    for (uint32_t i = TOPSEL_LOCAL_ID; i < count; i += TOPSEL_GROUP_SIZE) {
        const uint32_t rank = (uint32_t)(items[i].word[0] >> 32);
        least = TOPSEL_MIN(least, rank);
        most = topsel_item_position(items[i]) == ~0U ? most : TOPSEL_MAX(most, rank);
    }
    topsel_atomic_min(&buckets->facts[TOPSEL_LEAST_RANK], least);
    topsel_atomic_max(&buckets->facts[TOPSEL_MOST_RANK], most);
    topsel_barrier_global();
    buckets->least = buckets->facts[TOPSEL_LEAST_RANK];
    const uint32_t range = buckets->facts[TOPSEL_MOST_RANK] - buckets->least;
    const uint32_t spare = topsel_leading_zeros(buckets->bins - 1);
    buckets->shift = spare - TOPSEL_MIN(topsel_leading_zeros(range | 1), spare);
}

/* Turns the counts into each bucket's start. Ends in a barrier. */
TOPSEL_FUNC void topsel_start_buckets(const topsel_buckets *buckets) {
    const uint32_t share = buckets->bins / 4 >> topsel_ceil_log2(TOPSEL_GROUP_SIZE);
    TOPSEL_LOCAL topsel_wide *quads =
        TOPSEL_AS_LOCAL(topsel_wide, buckets->counters) + TOPSEL_LOCAL_ID * share;
    uint32_t sum = 0, fullest = 0;
    TOPSEL_NO_UNROLL
    for (uint32_t q = 0; q < share; ++q) {
        const topsel_wide quad = quads[q];
        TOPSEL_UNROLL
        for (int i = 0; i < 4; ++i) {
            sum += quad.word[i];
            fullest = TOPSEL_MAX(fullest, quad.word[i]);
        }
    }
    if (fullest > TOPSEL_CROWDED_BUCKET)
        topsel_atomic_or(&buckets->facts[TOPSEL_CROWDED], 1U);
    uint32_t start = topsel_group_scan(TOPSEL_SCAN_SUM, sum, buckets->scan).before;
    TOPSEL_NO_UNROLL
    for (uint32_t q = 0; q < share; ++q) {
        topsel_wide quad = quads[q];
        TOPSEL_UNROLL
        for (int i = 0; i < 4; ++i) {
            const uint32_t inside = quad.word[i];
            quad.word[i] = start;
            start += inside;
        }
        quads[q] = quad;
    }
    if (TOPSEL_LOCAL_ID == TOPSEL_GROUP_SIZE - 1)
        buckets->counters[buckets->bins] = start;
    topsel_barrier();
}

/* Sorts `items` and says so, or leaves them as they were. Ends in a barrier. */
TOPSEL_FUNC bool topsel_sort_by_buckets(topsel_buckets *buckets, TOPSEL_LOCAL topsel_item *items,
                                        TOPSEL_LOCAL topsel_item *dealt, uint32_t count) {
    topsel_fit_buckets(buckets, items, count);
    for (uint32_t i = TOPSEL_LOCAL_ID; i < count; i += TOPSEL_GROUP_SIZE)
        topsel_atomic_add(&buckets->counters[topsel_bucket_of(buckets, items[i])], 1U);
    topsel_barrier();
    topsel_start_buckets(buckets);
    const uint32_t sortable = buckets->facts[TOPSEL_CROWDED] ? 0 : count;
    for (uint32_t i = TOPSEL_LOCAL_ID; i < sortable; i += TOPSEL_GROUP_SIZE)
        dealt[topsel_atomic_add(&buckets->counters[topsel_bucket_of(buckets, items[i])], 1U)] =
            items[i];
    topsel_barrier();
    /* Now each counter is its bucket's end, and the one before it the start. */
    for (uint32_t i = TOPSEL_LOCAL_ID; i < sortable; i += TOPSEL_GROUP_SIZE) {
        const topsel_item item = dealt[i];
        const uint32_t bucket = topsel_bucket_of(buckets, item);
        TOPSEL_LOCAL const uint32_t *end = buckets->counters + bucket;
        items[bucket == buckets->bins
                  ? i
                  : end[-1] + topsel_count_better(dealt + end[-1], *end - end[-1], item)] = item;
    }
    topsel_barrier();
    return sortable;
}

/* One row for each group. */
TOPSEL_KERNEL void topsel_sort_buckets(TOPSEL_RANK_ARGUMENTS) {
    TOPSEL_BEGIN;
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_seat seat = topsel_take_seat(&params);
    const topsel_row row = topsel_find_row(&params, seat.index);
    const topsel_sort_arena arena = topsel_sort_layout(1, params.piece, 1);
    const topsel_bucket_arena more =
        topsel_bucket_layout(params.piece, params.bins, TOPSEL_GROUP_SIZE);
    TOPSEL_LOCAL topsel_item *front = TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + arena.front);
    TOPSEL_LOCAL topsel_item *back = TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + arena.back);
    topsel_buckets buckets = {TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA + arena.counters),
                              TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA + more.counters),
                              TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA + more.scan),
                              params.bins,
                              0,
                              0};
    const uint32_t length = topsel_sorted_length(&params, &buffers, &row);

    TOPSEL_EACH_PIECE (params, seat, begin, length) {
        const uint32_t count = TOPSEL_MIN(length - begin, params.piece);
        const topsel_wide zeros = {{0}};
        TOPSEL_NO_UNROLL
        for (uint32_t q = TOPSEL_LOCAL_ID; q < params.bins / 4 + 2; q += TOPSEL_GROUP_SIZE)
            TOPSEL_AS_LOCAL(topsel_wide, buckets.counters - 4)[q] = zeros;
        if (TOPSEL_LOCAL_ID <= TOPSEL_CROWDED)
            buckets.facts[TOPSEL_LOCAL_ID] = TOPSEL_LOCAL_ID == TOPSEL_LEAST_RANK ? ~0U : 0;
        topsel_barrier();
        topsel_load_piece(&params, &buffers, &seat, &row, begin, count, front);
        const uint32_t unsorted = topsel_sort_by_buckets(&buckets, front, back, count) ? 0 : count;
        TOPSEL_LOCAL const topsel_item *sorted =
            topsel_local_sort(front, back, unsorted, seat.member, seat.team);
        topsel_store_piece(&params, &buffers, &seat, &row, begin, TOPSEL_MIN(count, params.keep),
                           sorted, topsel_passes_after(&params, length));
    }
}
