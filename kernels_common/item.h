/* An item is what gets ranked: the tuple (major, minor, position) packed into TOPSEL_ITEM_WORDS
 * words, most significant first. Lower is better. The position makes the items of a row distinct,
 * so every correct algorithm gives the same, stable order.
 *
 *   words   major     minor
 *   1       none      32 bits
 *   2       32 bits   64 bits
 *   3       64 bits   64 bits */
#ifndef TOPSEL_ITEM_H
#define TOPSEL_ITEM_H

#include "wins.h"

typedef struct {
    uint64_t word[TOPSEL_ITEM_WORDS];
} topsel_item;

#define TOPSEL_EACH_WORD(w)                                                                        \
    TOPSEL_UNROLL                                                                                  \
    for (int w = 0; (w) < TOPSEL_ITEM_WORDS; ++(w))

TOPSEL_FUNC topsel_item topsel_make_item(uint64_t major, uint64_t minor, uint32_t position) {
#if TOPSEL_ITEM_WORDS == 1
    (void)major;
    const topsel_item item = {{minor << 32 | position}};
#elif TOPSEL_ITEM_WORDS == 2
    const topsel_item item = {{major << 32 | minor >> 32, minor << 32 | position}};
#else
    const topsel_item item = {{major, minor, position}};
#endif
    return item;
}

/* Stands for no element, and ranks after them all: no position has its top bit set. */
TOPSEL_FUNC topsel_item topsel_no_item(void) {
    return topsel_make_item(~(uint64_t)0, ~(uint64_t)0, ~0U);
}

TOPSEL_FUNC uint32_t topsel_item_position(topsel_item item) {
    return (uint32_t)item.word[TOPSEL_ITEM_WORDS - 1];
}

TOPSEL_FUNC bool topsel_item_less(topsel_item a, topsel_item b) {
    bool less = false, equal = true;
    TOPSEL_EACH_WORD (w) {
        less |= equal & (a.word[w] < b.word[w]);
        equal &= a.word[w] == b.word[w];
    }
    return less;
}

/* Word by word, which keeps both items in registers. */
TOPSEL_FUNC topsel_item topsel_item_pick(bool first, topsel_item a, topsel_item b) {
    TOPSEL_EACH_WORD (w) {
        a.word[w] = first ? a.word[w] : b.word[w];
    }
    return a;
}

TOPSEL_FUNC topsel_item topsel_item_min(topsel_item a, topsel_item b) {
    return topsel_item_pick(topsel_item_less(b, a), b, a);
}

TOPSEL_FUNC void topsel_count_if_less(topsel_wins *wins, topsel_item a, topsel_item b) {
    if (topsel_item_less(a, b))
        *wins += 1;
}

/* The place that `item` would take among a few others. */
TOPSEL_FUNC uint32_t topsel_count_better(TOPSEL_LOCAL const topsel_item *others, uint32_t count,
                                         topsel_item item) {
    topsel_wins better = 0;
    TOPSEL_UNROLL_BY_EIGHT
    for (uint32_t i = 0; i < count; ++i)
        topsel_count_if_less(&better, others[i], item);
    return (uint32_t)better;
}

#endif
