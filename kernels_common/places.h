/* Finds the place of every item that a group has in its hands, for any number of rows at once.
 *
 * An item has a bin, which is a range of slots, and a fraction that says where in the bin it lies.
 * Each round deals every bin into as many bins as it has slots, and counts them, so that the bins
 * follow the keys' distribution. Once none is crowded, counting within each finishes the job. Ties
 * and clusters cost a round or two more, and bins past the wanted places drop out. */
#ifndef TOPSEL_PLACES_H
#define TOPSEL_PLACES_H

#include "collectives.h"
#include "hand.h"

/* The sizes above which another round costs less than counting. */
enum { TOPSEL_CROWDED_AT_FIRST = 12, TOPSEL_CROWDED = 24 };

/* The least and the complement of the greatest, of each half of the items' first words. */
enum { TOPSEL_LEAST_TOP, TOPSEL_MOST_TOP, TOPSEL_LEAST_LOW, TOPSEL_MOST_LOW, TOPSEL_CROWDED_ROUND };

typedef struct {
    uint32_t bin[TOPSEL_HAND];
    /* To save registers, the low bits of a fraction hold a ticket: a number within the bin. */
    uint32_t fraction[TOPSEL_HAND];
} topsel_dealing;

#define TOPSEL_TICKET_BITS 0x1FFFU

TOPSEL_FUNC uint32_t topsel_bin(uint32_t start, uint32_t size) {
    return start * 0x10000U + size;
}

#define TOPSEL_BIN_START(bin) ((bin) >> 16)
#define TOPSEL_BIN_SIZE(bin) ((bin)&0xFFFFU)

/* For an item that is absent or has dropped out. It is counted past the slots, which costs less
 * than a branch. */
TOPSEL_FUNC uint32_t topsel_no_bin(const topsel_rank_params *params) {
    return topsel_bin(params->slots + TOPSEL_LOCAL_ID % TOPSEL_SPARE_SLOTS, 0);
}

/* The slots of this work-item's row. */
TOPSEL_FUNC uint32_t topsel_row_bin(const topsel_seat *seat, const topsel_hand *hand) {
    const uint32_t size = TOPSEL_MIN(seat->team, hand->members) * hand->depth;
    return topsel_bin(seat->column * size, size);
}

/* Puts the whole hand into that. */
TOPSEL_FUNC void topsel_start_in_row(const topsel_rank_params *params, const topsel_seat *seat,
                                     const topsel_hand *hand, topsel_dealing *dealing) {
    TOPSEL_ALL_OF_HAND (hand, i)
        dealing->bin[i] = i < hand->count ? topsel_row_bin(seat, hand) : topsel_no_bin(params);
}

/* Even and odd rounds have a counter for each slot. */
TOPSEL_FUNC TOPSEL_LOCAL uint32_t *topsel_counters(const topsel_rank_params *params,
                                                   TOPSEL_LOCAL uint8_t *local_memory,
                                                   uint32_t round) {
    return TOPSEL_AS_LOCAL(uint32_t, local_memory + params->how.places.shared) +
           round * (params->slots + TOPSEL_SPARE_SLOTS);
}

TOPSEL_FUNC void topsel_zero_counters(const topsel_hand *hand, TOPSEL_LOCAL uint32_t *counters) {
    const topsel_wide zeros = {{0}};
    TOPSEL_EACH_QUAD (TOPSEL_MAX(hand->depth, 4U), q)
        if (TOPSEL_LOCAL_ID < hand->members)
            TOPSEL_AS_LOCAL(topsel_wide, counters)[q * hand->members + TOPSEL_LOCAL_ID] = zeros;
}

TOPSEL_FUNC void topsel_report_extremes(const topsel_hand *hand, TOPSEL_LOCAL uint32_t *facts) {
    uint32_t least_top = ~0U, most_top = 0, least_low = ~0U, most_low = 0;
    TOPSEL_EACH_IN_HAND (hand, i) {
        const uint32_t top = (uint32_t)(hand->item[i].word[0] >> 32),
                       low = (uint32_t)hand->item[i].word[0];
        least_top = TOPSEL_MIN(least_top, top);
        most_top = TOPSEL_MAX(most_top, top);
        least_low = TOPSEL_MIN(least_low, low);
        most_low = TOPSEL_MAX(most_low, low);
    }
    topsel_atomic_min(&facts[TOPSEL_LEAST_TOP], least_top);
    topsel_atomic_min(&facts[TOPSEL_MOST_TOP], ~most_top);
    topsel_atomic_min(&facts[TOPSEL_LEAST_LOW], least_low);
    topsel_atomic_min(&facts[TOPSEL_MOST_LOW], ~most_low);
}

TOPSEL_FUNC uint32_t topsel_top_range(TOPSEL_LOCAL const uint32_t *facts) {
    return ~facts[TOPSEL_MOST_TOP] - facts[TOPSEL_LEAST_TOP];
}

/* Spreads the fractions over the range of the group's items. */
TOPSEL_FUNC void topsel_spread(const topsel_hand *hand, topsel_dealing *dealing,
                               TOPSEL_LOCAL const uint32_t *facts) {
    const uint32_t top_range = topsel_top_range(facts);
    const uint32_t least_low = top_range ? 0 : facts[TOPSEL_LEAST_LOW];
    const uint32_t most_low = top_range ? ~0U : ~facts[TOPSEL_MOST_LOW];
    const uint64_t least = (uint64_t)facts[TOPSEL_LEAST_TOP] << 32 | least_low;
    const uint64_t range = (uint64_t)top_range << 32 | (most_low - least_low) | 1;
    const uint32_t shift = topsel_leading_zeros64(range), high = (uint32_t)(range << shift >> 48);
    const uint32_t stretch = ((0xFFFFU - high) << 16) / (high + 1) << 16;
    TOPSEL_EACH_IN_HAND (hand, i) {
        const uint32_t offset = (uint32_t)((hand->item[i].word[0] - least) << shift >> 32);
        dealing->fraction[i] = offset + topsel_multiply_high(offset, stretch);
    }
}

TOPSEL_FUNC uint32_t topsel_shared_bits(topsel_item a, topsel_item b) {
    uint32_t bits = 0;
    TOPSEL_EACH_WORD (w)
        bits += bits == 64U * w ? topsel_leading_zeros64(a.word[w] ^ b.word[w]) : 0;
    return bits;
}

/* Gives the items of each large bin new fractions: their bits from the first in which they differ.
 * With an even number of slots, that bit splits the bin. It has two barriers. */
TOPSEL_FUNC void topsel_refocus(const topsel_rank_params *params, const topsel_hand *hand,
                                topsel_dealing *dealing, TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL topsel_item *pivots =
        TOPSEL_AS_LOCAL(topsel_item, local_memory + params->how.places.pivots);
    TOPSEL_LOCAL uint32_t *prefixes =
        TOPSEL_AS_LOCAL(uint32_t, local_memory + params->how.places.prefixes);
#define TOPSEL_EACH_IN_LARGE_BIN(i)                                                                \
    TOPSEL_EACH_IN_HAND (hand, i)                                                                  \
        if (TOPSEL_BIN_SIZE(dealing->bin[i]) >= TOPSEL_LARGE_BIN)
#define TOPSEL_PIVOT(i) (TOPSEL_BIN_START(dealing->bin[i]) / TOPSEL_LARGE_BIN)
    TOPSEL_EACH_IN_LARGE_BIN (i)
        if ((dealing->fraction[i] & TOPSEL_TICKET_BITS) == 0) {
            pivots[TOPSEL_PIVOT(i)] = hand->item[i];
            prefixes[TOPSEL_PIVOT(i)] = 64 * TOPSEL_ITEM_WORDS - 1;
        }
    topsel_barrier();
    TOPSEL_EACH_IN_LARGE_BIN (i) {
        topsel_atomic_min(&prefixes[TOPSEL_PIVOT(i)],
                          topsel_shared_bits(hand->item[i], pivots[TOPSEL_PIVOT(i)]));
    }
    topsel_barrier();
    TOPSEL_EACH_IN_LARGE_BIN (i) {
        const uint32_t prefix = prefixes[TOPSEL_PIVOT(i)];
        uint64_t word = 0;
        TOPSEL_EACH_WORD (w)
            word |= hand->item[i].word[w] &
                    (0 - (uint64_t)(TOPSEL_ITEM_WORDS == 1 || prefix / 64 == (uint32_t)w));
        dealing->fraction[i] = (uint32_t)(word << prefix % 64 >> 32);
        dealing->bin[i] &= ~1U;
    }
}

/* Turns each slot's count into its bin. Needs a barrier before it, and ends in one. */
TOPSEL_FUNC void topsel_lay_bins(const topsel_hand *hand, TOPSEL_LOCAL uint32_t *counters,
                                 TOPSEL_LOCAL uint32_t *scratch) {
    TOPSEL_LOCAL topsel_wide *own =
        TOPSEL_AS_LOCAL(topsel_wide, counters + TOPSEL_LOCAL_ID * hand->depth);
    const uint32_t depth = TOPSEL_LOCAL_ID < hand->members ? hand->depth : 0;
    TOPSEL_HAND_ARRAY(uint32_t, sizes);
    uint32_t sum = 0;
    TOPSEL_EACH_QUAD (depth, q) {
        const topsel_wide quad = own[q];
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < 4; ++i)
            sum += sizes[4 * q + i] = quad.word[i];
    }
    uint32_t start =
        topsel_bin(topsel_scan_among(hand->members, TOPSEL_SCAN_SUM, sum, scratch).before, 0);
    TOPSEL_EACH_QUAD (depth, q) {
        topsel_wide quad;
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < 4; ++i) {
            quad.word[i] = start + sizes[4 * q + i];
            start += topsel_bin(sizes[4 * q + i], 0);
        }
        own[q] = quad;
    }
    topsel_barrier();
}

/* Where a row's bins start, and where its wanted places end. A bin that reaches `ordered` is put in
 * order, so the last wanted place is always exact. */
typedef struct {
    uint32_t start, ordered, end;
} topsel_wanted;

/* 0 if its order is of no account. */
TOPSEL_FUNC uint32_t topsel_size_to_order(uint32_t bin, const topsel_wanted *wanted) {
    return TOPSEL_BIN_START(bin) + TOPSEL_BIN_SIZE(bin) >= wanted->ordered ? TOPSEL_BIN_SIZE(bin)
                                                                           : 0;
}

/* Leaves each item's slot in its `bin`, and its ticket in its fraction. */
TOPSEL_FUNC void topsel_take_tickets(const topsel_hand *hand, topsel_dealing *dealing,
                                     TOPSEL_LOCAL uint32_t *counters) {
    TOPSEL_EACH_IN_HAND (hand, i) {
        const uint32_t bin = dealing->bin[i];
        const uint64_t product =
            (uint64_t)(dealing->fraction[i] & ~TOPSEL_TICKET_BITS) * TOPSEL_BIN_SIZE(bin);
        dealing->bin[i] = TOPSEL_BIN_START(bin) + (uint32_t)(product >> 32);
        dealing->fraction[i] =
            (uint32_t)product + topsel_atomic_add(&counters[dealing->bin[i]], 1U);
    }
}

/* Exchanges slots for bins, and returns the size of the fullest that matters. */
TOPSEL_FUNC uint32_t topsel_enter_bins(const topsel_rank_params *params, const topsel_hand *hand,
                                       topsel_dealing *dealing, const topsel_wanted *wanted,
                                       TOPSEL_LOCAL const uint32_t *counters) {
    uint32_t fullest = 0;
    TOPSEL_EACH_IN_HAND (hand, i) {
        const uint32_t slot = dealing->bin[i], bin = counters[slot];
        const bool stays = (slot < params->slots) & (bin < topsel_bin(wanted->end, 0));
        dealing->bin[i] = stays ? bin : topsel_no_bin(params);
        fullest = TOPSEL_MAX(fullest, topsel_size_to_order(dealing->bin[i], wanted));
    }
    return fullest;
}

/* Those of a bin that an item is compared with before any loop. A CPU compares even a lone item,
 * since a wrongly guessed branch costs it more. */
enum { TOPSEL_FIRST_RIVALS = TOPSEL_SOLO ? TOPSEL_SOLO_RIVALS : 2 };

/* An item's slot, once the bins are final and their items dealt. */
TOPSEL_FUNC uint32_t topsel_final_slot(topsel_item item, uint32_t bin, uint32_t ticket,
                                       const topsel_wanted *wanted,
                                       TOPSEL_LOCAL const topsel_item *dealt) {
    const uint32_t start = TOPSEL_BIN_START(bin), size = topsel_size_to_order(bin, wanted);
    if (!TOPSEL_SOLO && size < 2)
        return start + ticket;
    uint32_t slot = size < 2 ? start + ticket : start;
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_FIRST_RIVALS; ++i)
        slot += topsel_item_less(dealt[start + i], item) & (size > TOPSEL_MAX(i, 1U));
    TOPSEL_NO_UNROLL
    for (uint32_t other = start + TOPSEL_FIRST_RIVALS; other < start + size; ++other)
        slot += topsel_item_less(dealt[other], item);
    return slot;
}

TOPSEL_FUNC TOPSEL_LOCAL topsel_item *topsel_line_of(const topsel_rank_params *params,
                                                     const topsel_seat *seat,
                                                     TOPSEL_LOCAL uint8_t *local_memory) {
    return TOPSEL_AS_LOCAL(topsel_item, local_memory + params->how.places.shared) +
           seat->column * (params->piece | 1);
}

/* For rows that are too short to be worth their bins. It has three barriers. */
TOPSEL_FUNC void topsel_count_hand(const topsel_rank_params *params, const topsel_seat *seat,
                                   topsel_hand *hand, uint32_t keep,
                                   TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL topsel_item *line = topsel_line_of(params, seat, local_memory);
    topsel_barrier();
    TOPSEL_EACH_IN_HAND (hand, i)
        if (i < hand->count)
            line[topsel_hand_index(hand, i)] = hand->item[i];
    topsel_barrier();
    /* In a group, each load serves a whole hand. A CPU makes vectors of the other order. */
    TOPSEL_ALL_OF_HAND (hand, i) {
        uint32_t place = 0;
        for (uint32_t other = 0; TOPSEL_SOLO && other < hand->count; ++other)
            place += topsel_item_less(hand->item[other], hand->item[i]);
        hand->place[i] = place;
    }
#if !TOPSEL_SOLO
    topsel_wins wins[TOPSEL_HAND] = {0};
    for (uint32_t other = 0; hand->count && other <= hand->last; ++other) {
        const topsel_item item = line[other];
        TOPSEL_EACH_IN_HAND (hand, i)
            topsel_count_if_less(&wins[i], item, hand->item[i]);
    }
    TOPSEL_ALL_OF_HAND (hand, i)
        hand->place[i] = (uint32_t)wins[i];
#endif
    TOPSEL_ALL_OF_HAND (hand, i)
        hand->place[i] = i < hand->count && hand->place[i] < keep ? hand->place[i] : params->piece;
    topsel_barrier();
}

/* Stores each item's place in its row if that is below `keep`, else the piece. The items must be
 * distinct, and be in bins already. It uses all of the arena but the kernel's own part; the odd
 * rounds' counters are free until its first barrier, and it ends in one. */
TOPSEL_FUNC void topsel_find_places(const topsel_rank_params *params, const topsel_seat *seat,
                                    topsel_hand *hand, topsel_dealing *dealing, uint32_t keep,
                                    bool in_order, TOPSEL_LOCAL uint8_t *local_memory) {
    if (TOPSEL_SOLO && hand->count <= 2 * topsel_counted_row(TOPSEL_ITEM_WORDS) &&
        !params->offset_count) {
        topsel_count_hand(params, seat, hand, keep, local_memory);
        return;
    }
    TOPSEL_LOCAL uint32_t *facts = TOPSEL_AS_LOCAL(uint32_t, local_memory);
    TOPSEL_LOCAL uint32_t *counters = topsel_counters(params, local_memory, 1),
                          *next = topsel_counters(params, local_memory, 0);
    const uint32_t slots = hand->members * hand->depth;
    topsel_zero_counters(hand, next);
    TOPSEL_EACH_ID (fact, TOPSEL_CROWDED_ROUND + 1)
        facts[fact] = fact == TOPSEL_CROWDED_ROUND ? 0 : ~0U;
    topsel_barrier();
    if (hand->count)
        topsel_report_extremes(hand, facts);
    topsel_barrier();
    TOPSEL_ALL_OF_HAND (hand, i)
        dealing->fraction[i] = 0;
    if (hand->count)
        topsel_spread(hand, dealing, facts);
    /* After these, the fractions tell no more keys apart. */
    const uint32_t plain_rounds =
        params->key_bytes - 1 < 2 || topsel_top_range(facts) < slots ? 1 : 2;
    topsel_wanted wanted = {TOPSEL_BIN_START(topsel_row_bin(seat, hand)), 0, 0};
    uint32_t round = 0;
    do {
        TOPSEL_LOCAL uint32_t *spent = counters;
        counters = next;
        next = spent;
        if (round >= plain_rounds)
            topsel_refocus(params, hand, dealing, local_memory);
        topsel_zero_counters(hand, next);
        topsel_take_tickets(hand, dealing, counters);
        topsel_barrier();
        topsel_lay_bins(hand, counters,
                        TOPSEL_AS_LOCAL(uint32_t, local_memory + params->how.places.scan));
        const uint32_t crowded = round++ ? TOPSEL_CROWDED : TOPSEL_CROWDED_AT_FIRST;
        if (hand->count) {
            wanted.start = TOPSEL_BIN_START(counters[TOPSEL_MIN(wanted.start, slots - 1)]);
            wanted.end = TOPSEL_MIN(wanted.start + TOPSEL_MIN(keep, slots), slots);
            wanted.ordered = in_order ? 0 : wanted.end;
            if (topsel_enter_bins(params, hand, dealing, &wanted, counters) > crowded)
                topsel_atomic_max(&facts[TOPSEL_CROWDED_ROUND], round);
        }
        topsel_barrier();
    } while (facts[TOPSEL_CROWDED_ROUND] == round && round < 64 * TOPSEL_ITEM_WORDS);

    TOPSEL_LOCAL topsel_item *dealt =
        TOPSEL_AS_LOCAL(topsel_item, local_memory + params->how.places.shared);
    TOPSEL_EACH_IN_HAND (hand, i)
        if (TOPSEL_SOLO || TOPSEL_BIN_SIZE(dealing->bin[i]) > 1)
            dealt[TOPSEL_MIN(TOPSEL_BIN_START(dealing->bin[i]) +
                                 (dealing->fraction[i] & TOPSEL_TICKET_BITS),
                             TOPSEL_SOLO ? params->slots : ~0U)] = hand->item[i];
    topsel_barrier();
    TOPSEL_ALL_OF_HAND (hand, i)
        hand->place[i] = params->piece;
    TOPSEL_EACH_IN_HAND (hand, i) {
        const uint32_t slot =
            topsel_final_slot(hand->item[i], dealing->bin[i],
                              dealing->fraction[i] & TOPSEL_TICKET_BITS, &wanted, dealt);
        hand->place[i] = slot < wanted.end ? slot - wanted.start : params->piece;
    }
    topsel_barrier();
}

/* Lays the placed items of a row out in local memory. Needs a barrier after it. */
TOPSEL_FUNC TOPSEL_LOCAL const topsel_item *topsel_line_up(const topsel_rank_params *params,
                                                           const topsel_seat *seat,
                                                           const topsel_hand *hand,
                                                           TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL topsel_item *line = topsel_line_of(params, seat, local_memory);
    TOPSEL_EACH_IN_HAND (hand, i)
        if (TOPSEL_SOLO || hand->place[i] < params->piece)
            line[hand->place[i]] = hand->item[i];
    return line;
}

#endif
