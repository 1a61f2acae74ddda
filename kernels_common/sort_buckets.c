/* Sorts pieces by buckets, one row for each group. A piece with a crowded bucket is merged instead.
 */
#include "buckets.h"
#include "local_sort.h"
#include "pieces.h"

/* Each work-item reads only the items that it loaded. Ends in a barrier. */
TOPSEL_FUNC void topsel_span_items(topsel_buckets *buckets, TOPSEL_LOCAL const topsel_item *items,
                                   uint32_t count, TOPSEL_LOCAL uint32_t *ranks) {
    uint32_t least = ~0U, most = 0;
    for (uint32_t i = TOPSEL_LOCAL_ID; i < count; i += TOPSEL_GROUP_SIZE) {
        const uint32_t rank = (uint32_t)(items[i].word[0] >> 32);
        least = TOPSEL_MIN(least, rank);
        most = topsel_item_position(items[i]) == ~0U ? most : TOPSEL_MAX(most, rank);
    }
    topsel_atomic_min(&ranks[0], least);
    topsel_atomic_max(&ranks[1], most);
    topsel_barrier_global();
    topsel_fit_buckets(buckets, ranks[0], ranks[1] - ranks[0]);
}

/* Sorts `items` and says so, or leaves them as they were. Ends in a barrier. */
TOPSEL_FUNC bool topsel_sort_by_buckets(const topsel_buckets *buckets,
                                        TOPSEL_LOCAL topsel_item *items,
                                        TOPSEL_LOCAL topsel_item *dealt, uint32_t count) {
    for (uint32_t i = TOPSEL_LOCAL_ID; i < count; i += TOPSEL_GROUP_SIZE)
        topsel_atomic_add(&buckets->counters[topsel_bucket_of(buckets, items[i])], 1U);
    topsel_barrier();
    topsel_start_buckets(buckets, count, true);
    const uint32_t sortable = buckets->facts[TOPSEL_FULLEST] > TOPSEL_CROWDED_BUCKET ? 0 : count;
    const uint32_t last = buckets->facts[TOPSEL_LAST];
    for (uint32_t i = TOPSEL_LOCAL_ID; i < sortable; i += TOPSEL_GROUP_SIZE)
        topsel_deal(buckets, last, items[i], dealt);
    topsel_barrier();
    const uint32_t real = buckets->counters[last];
    for (uint32_t i = TOPSEL_LOCAL_ID; i < sortable; i += TOPSEL_GROUP_SIZE) {
        if (i < real)
            items[topsel_place_dealt(buckets, dealt, i, count, true)] = dealt[i];
        else
            items[i] = topsel_no_item();
    }
    topsel_barrier();
    return sortable;
}

TOPSEL_KERNEL void topsel_sort_buckets(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_seat seat = topsel_take_seat(&params);
    const topsel_row row = topsel_find_row(&params, seat.index);
    TOPSEL_LOCAL topsel_item *front =
        TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + params.buckets.front);
    TOPSEL_LOCAL topsel_item *back =
        TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + params.buckets.back);
    topsel_buckets buckets = topsel_open_buckets(&params, TOPSEL_ARENA);
    TOPSEL_LOCAL uint32_t *ranks = buckets.facts + TOPSEL_FACTS;
    const uint32_t length = topsel_sorted_length(&params, &buffers, &row);

    TOPSEL_EACH_PIECE (params, seat, begin, length) {
        const uint32_t count = TOPSEL_MIN(length - begin, params.piece);
        topsel_empty_buckets(&buckets);
        topsel_forget_facts(&buckets);
        if (TOPSEL_LOCAL_ID < 2)
            ranks[TOPSEL_LOCAL_ID] = TOPSEL_LOCAL_ID - 1;
        topsel_barrier();
        topsel_load_piece(&params, &buffers, &seat, &row, begin, count, front);
        topsel_span_items(&buckets, front, count, ranks);
        const uint32_t unsorted = topsel_sort_by_buckets(&buckets, front, back, count) ? 0 : count;
        TOPSEL_LOCAL const topsel_item *sorted =
            topsel_local_sort(front, back, unsorted, seat.member, seat.team);
        topsel_store_piece(&params, &buffers, &seat, &row, begin, TOPSEL_MIN(count, params.keep),
                           sorted, topsel_passes_after(&params, length));
    }
}
