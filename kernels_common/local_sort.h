/* Merge sort in local memory. */
#ifndef TOPSEL_LOCAL_SORT_H
#define TOPSEL_LOCAL_SORT_H

#include "item.h"
#include "rank_params.h"

/* Writes places [first, first + TOPSEL_MERGE_ITEMS) of the merge of from[0, middle) and
 * from[middle, end) to the same places of `to`. */
TOPSEL_FUNC void topsel_merge_share(TOPSEL_LOCAL const topsel_item *from, uint32_t middle,
                                    uint32_t end, uint32_t first, TOPSEL_LOCAL topsel_item *to) {
    uint32_t left = first > end - middle ? first - (end - middle) : 0;
    uint32_t bound = TOPSEL_MIN(first, middle);
    while (left < bound) {
        const uint32_t probe = (left + bound) / 2;
        const bool beyond = topsel_item_less(from[middle + first - 1 - probe], from[probe]);
        left = beyond ? left : probe + 1;
        bound = beyond ? probe : bound;
    }
    uint32_t right = middle + first - left;
    topsel_item a = from[TOPSEL_MIN(left, end - 1)], b = from[TOPSEL_MIN(right, end - 1)];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_MERGE_ITEMS; ++i) {
        const bool take_right = (left >= middle) | ((right < end) & topsel_item_less(b, a));
        if (first + i < end)
            to[first + i] = topsel_item_pick(take_right, b, a);
        right += take_right;
        left += !take_right;
        const topsel_item next = from[TOPSEL_MIN(take_right ? right : left, end - 1)];
        a = topsel_item_pick(take_right, a, next);
        b = topsel_item_pick(take_right, next, b);
    }
}

/* Sorts up to TOPSEL_MERGE_ITEMS items in registers, by odd-even transposition. */
TOPSEL_FUNC void topsel_sort_share(TOPSEL_LOCAL topsel_item *items, uint32_t count) {
    topsel_item own[TOPSEL_MERGE_ITEMS];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_MERGE_ITEMS; ++i)
        own[i] = topsel_item_pick(i < count, items[TOPSEL_MIN(i, count - 1)], topsel_no_item());
    TOPSEL_UNROLL
    for (uint32_t sweep = 0; sweep < TOPSEL_MERGE_ITEMS; ++sweep) {
        TOPSEL_UNROLL
        for (uint32_t i = 0; i + 1 < TOPSEL_MERGE_ITEMS; ++i) {
            const bool swap = i % 2 == sweep % 2 && topsel_item_less(own[i + 1], own[i]);
            const topsel_item first = topsel_item_pick(swap, own[i + 1], own[i]);
            own[i + 1] = topsel_item_pick(swap, own[i], own[i + 1]);
            own[i] = first;
        }
    }
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_MERGE_ITEMS; ++i)
        if (i < count)
            items[i] = own[i];
}

/* Each team sorts the `length` items of its own `front`, and gets back where the result is: there,
 * or in `back`. The whole group has one length. Needs a barrier before it, and ends in one. */
TOPSEL_FUNC TOPSEL_LOCAL topsel_item *topsel_local_sort(TOPSEL_LOCAL topsel_item *front,
                                                        TOPSEL_LOCAL topsel_item *back,
                                                        uint32_t length, uint32_t member,
                                                        uint32_t team) {
    const uint32_t shares = (length + TOPSEL_MERGE_ITEMS - 1) / TOPSEL_MERGE_ITEMS;
    for (uint32_t first = member * TOPSEL_MERGE_ITEMS; first < length;
         first += team * TOPSEL_MERGE_ITEMS)
        topsel_sort_share(front + first, TOPSEL_MIN(length - first, (uint32_t)TOPSEL_MERGE_ITEMS));
    topsel_barrier();
    for (uint32_t run = 1; run < shares; run *= 2) {
        for (uint32_t share = member; share < shares; share += team) {
            const uint32_t pair = (share & ~(2 * run - 1)) * TOPSEL_MERGE_ITEMS;
            topsel_merge_share(front + pair, TOPSEL_MIN(run * TOPSEL_MERGE_ITEMS, length - pair),
                               TOPSEL_MIN(2 * run * TOPSEL_MERGE_ITEMS, length - pair),
                               share * TOPSEL_MERGE_ITEMS - pair, back + pair);
        }
        topsel_barrier();
        TOPSEL_LOCAL topsel_item *merged = back;
        back = front;
        front = merged;
    }
    return front;
}

#endif
