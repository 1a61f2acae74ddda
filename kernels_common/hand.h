/* A hand is the few items that one work-item has while its group ranks them. */
#ifndef TOPSEL_HAND_H
#define TOPSEL_HAND_H

#include "slice.h"

/* Kernels that also hold tiles have no registers for more than a vector. */
#define TOPSEL_HAND                                                                                \
    ((TOPSEL_ITEM_WORDS == 1 && TOPSEL_ITEMS == 0 ? TOPSEL_NARROW_HAND : TOPSEL_VECTOR) *          \
     (TOPSEL_SOLO ? TOPSEL_SOLO_HANDS : 1))

typedef struct {
    topsel_item item[TOPSEL_HAND];
    uint32_t place[TOPSEL_HAND];  /* where each is fetched from; once ranked, where it belongs */
    uint32_t first, stride, last; /* which of its team's items these are, and the team's last */
    uint32_t count;
    uint32_t members, depth; /* the work-items that take part in ranking, and the slots for each */
} topsel_hand;

#if TOPSEL_SOLO

/* A solo hand is in memory, and no loop goes past the part that is in use. */
#define TOPSEL_EACH_IN_HAND(hand, i) for (uint32_t i = 0; (i) < (hand)->count; ++(i))
#define TOPSEL_ALL_OF_HAND TOPSEL_EACH_IN_HAND
#define TOPSEL_EACH_QUAD(depth, q) for (uint32_t q = 0; 4 * (q) < (depth); ++(q))
#define TOPSEL_HAND_ARRAY(type, name) type name[TOPSEL_HAND]

TOPSEL_FUNC void topsel_deal(const topsel_rank_params *params, const topsel_seat *seat,
                             uint32_t count, topsel_hand *hand) {
    (void)params, (void)seat;
    hand->first = 0;
    hand->stride = hand->members = 1;
    hand->last = count - 1;
    hand->count = count;
    hand->depth = topsel_solo_slots(count);
}

#else

/* What only some of a hand sets must first be set for all of it. Otherwise a compiler keeps its
 * registers from the start of the kernel. */
#define TOPSEL_ALL_OF_HAND(hand, i)                                                                \
    TOPSEL_UNROLL                                                                                  \
    for (uint32_t i = 0; (i) < TOPSEL_HAND; ++(i))
#define TOPSEL_HAND_ARRAY(type, name) type name[TOPSEL_HAND] = {0}

/* A vector at a time, so it also visits up to three past the count. Those repeat the team's last.
 */
#define TOPSEL_EACH_IN_HAND(hand, i)                                                               \
    TOPSEL_UNROLL                                                                                  \
    for (uint32_t vector = 0; vector < TOPSEL_HAND; vector += TOPSEL_VECTOR)                       \
        if (vector < (hand)->count)                                                                \
            TOPSEL_UNROLL                                                                          \
    for (uint32_t i = vector; (i) < vector + TOPSEL_VECTOR; ++(i))

/* Each four of a work-item's slots. */
#define TOPSEL_EACH_QUAD(depth, q)                                                                 \
    TOPSEL_UNROLL                                                                                  \
    for (uint32_t q = 0; (q) < TOPSEL_HAND / 4; ++(q))                                             \
        if (4 * (q) < (depth))

/* Shares `count` items among a team. Each 32 members take a stretch, so that the waves which a
 * short row leaves empty have nothing to do. */
TOPSEL_FUNC void topsel_deal(const topsel_rank_params *params, const topsel_seat *seat,
                             uint32_t count, topsel_hand *hand) {
    const uint32_t shift = TOPSEL_MIN(params->team_shift, 5U);
    const uint32_t depth = count <= seat->team * TOPSEL_VECTOR ? TOPSEL_VECTOR : TOPSEL_HAND;
    hand->stride = 1U << shift;
    hand->first = (seat->member & ~31U) * depth + seat->member % 32;
    hand->last = count - 1;
    hand->count =
        hand->first < count ? TOPSEL_MIN(((hand->last - hand->first) >> shift) + 1, depth) : 0;
    const uint32_t waves = (count + 32 * depth - 1) >> (depth == TOPSEL_VECTOR ? 7 : 8);
    hand->members = params->group_rows > 1 ? TOPSEL_GROUP_SIZE : 32 * TOPSEL_MAX(waves, 1U);
    hand->depth = params->group_rows > 1 ? params->depth : depth;
    TOPSEL_ALL_OF_HAND (hand, i)
        hand->place[i] = 0;
}

#endif

TOPSEL_FUNC uint32_t topsel_hand_index(const topsel_hand *hand, uint32_t i) {
    return TOPSEL_MIN(hand->first + i * hand->stride, hand->last);
}

/* A place past the end reads the last key instead, which costs less than a test. */
#define TOPSEL_LOAD_HAND(type)                                                                     \
    do {                                                                                           \
        TOPSEL_EACH_IN_HAND (hand, i)                                                              \
            bits[i] = *TOPSEL_AS(type, keys + TOPSEL_MIN(hand->place[i], slice->end - 1) * step);  \
    } while (0)

TOPSEL_FUNC void topsel_fetch_keys(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                   topsel_hand *hand) {
    const topsel_pointer keys = topsel_row_start(buffers, &slice->row, TOPSEL_RANK_KEYS);
    const int64_t step = params->walk[TOPSEL_RANK_KEYS].step;
#if TOPSEL_ITEM_WORDS == 1
    TOPSEL_HAND_ARRAY(uint32_t, bits);
#else
    TOPSEL_HAND_ARRAY(uint64_t, bits);
    if (params->key_bytes == 8)
        TOPSEL_LOAD_HAND(uint64_t);
    else
#endif
    if (params->key_bytes == 4)
        TOPSEL_LOAD_HAND(uint32_t);
    else if (params->key_bytes == 2)
        TOPSEL_LOAD_HAND(uint16_t);
    else
        TOPSEL_LOAD_HAND(uint8_t);
    TOPSEL_EACH_IN_HAND (hand, i)
        if (TOPSEL_ITEM_WORDS == 1 || hand->place[i] < slice->end)
            hand->item[i] = topsel_key_item(params, buffers, &slice->row, hand->place[i], bits[i]);
}

/* Fetches the items at the hand's places, starting all the loads before it uses any. */
TOPSEL_FUNC void topsel_fetch_hand(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                   topsel_hand *hand) {
    TOPSEL_ALL_OF_HAND (hand, i)
        hand->item[i] = topsel_make_item(0, 0, 0);
    if (slice->listed) {
        TOPSEL_GLOBAL const topsel_item *list = slice->list;
        topsel_pin(list);
        TOPSEL_EACH_IN_HAND (hand, i)
            hand->item[i] = list[hand->place[i]];
    } else if (slice->end) {
        topsel_fetch_keys(params, buffers, slice, hand);
    }
    if (params->may_pad) {
        TOPSEL_EACH_IN_HAND (hand, i)
            hand->item[i] = topsel_settle(slice, hand->place[i], hand->item[i]);
    }
}

#endif
