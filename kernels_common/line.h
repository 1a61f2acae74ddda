/* The line is a word for each element that a group has: digits, above the element's slot. A deal
 * orders it stably by one digit.
 *
 * Each wave of 32 work-items has a stretch of the line, and counters of its own. A word's ticket,
 * its number among the wave's words with that digit, comes from an atomic. GPUs serve a wave's
 * atomics in lane order, which makes that stable, but none promises to. So callers check the
 * result, and if it is wrong deal again `in_turn`: with one work-item taking its wave's tickets. */
#ifndef TOPSEL_LINE_H
#define TOPSEL_LINE_H

#include "collectives.h"
#include "memory.h"
#include "rank_params.h"

#define TOPSEL_SLOT_OF(word) ((word) & ((1U << TOPSEL_SLOT_BITS) - 1))
#define TOPSEL_DIGITS_OF(word) ((word) >> TOPSEL_SLOT_BITS)

/* A work-item's words, which are 32 apart in the line. */
typedef struct {
    uint32_t word[TOPSEL_LINE_DEPTH];
    uint32_t first, count;
    uint32_t end; /* of its wave's stretch */
} topsel_words;

/* Four at a time, and in step with the rest of the wave, so it may pass the work-item's count. */
#define TOPSEL_EACH_FOUR_WORDS(words, four)                                                        \
    TOPSEL_UNROLL                                                                                  \
    for (uint32_t four = 0; (four) < TOPSEL_LINE_DEPTH; (four) += 4)                               \
        if (((words)->first & ~31U) + 32 * (four) < (words)->end)

#define TOPSEL_EACH_FROM(four, i)                                                                  \
    TOPSEL_UNROLL                                                                                  \
    for (uint32_t i = (four); (i) < (four) + 4; ++(i))

#define TOPSEL_EACH_OF_WORDS(words, i)                                                             \
    TOPSEL_EACH_FOUR_WORDS (words, four)                                                           \
        TOPSEL_EACH_FROM (four, i)

/* Each wave takes 128 slots at a time. */
#define TOPSEL_FIRST_FOUR ((TOPSEL_LOCAL_ID & ~31U) * 3 + TOPSEL_LOCAL_ID)
#define TOPSEL_EACH_FOUR(four, count)                                                              \
    TOPSEL_NO_UNROLL                                                                               \
    for (uint32_t four = TOPSEL_FIRST_FOUR; (four) < (count); (four) += 4 * TOPSEL_GROUP_SIZE)

/* The work-item's slots, in the order that that loop visits them. */
TOPSEL_FUNC uint32_t topsel_nth_slot(uint32_t number) {
    return TOPSEL_FIRST_FOUR + (number & ~3U) * TOPSEL_GROUP_SIZE + number % 4 * 32;
}

/* It takes its body as an argument, so that whole fours can do without tests. */
#define TOPSEL_FOR_SLOTS(slot, count, body)                                                        \
    do {                                                                                           \
        TOPSEL_EACH_FOUR (four, count) {                                                           \
            if (four + 96 < (count)) {                                                             \
                TOPSEL_UNROLL                                                                      \
                for (uint32_t slot = four, turn = 0; turn < 4; ++turn, (slot) += 32) {             \
                    body;                                                                          \
                }                                                                                  \
            } else {                                                                               \
                TOPSEL_NO_UNROLL                                                                   \
                for (uint32_t slot = four; (slot) < (count); (slot) += 32) {                       \
                    body;                                                                          \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    } while (0)

#define TOPSEL_EACH_SLOT(slot, count)                                                              \
    TOPSEL_NO_UNROLL                                                                               \
    for (uint32_t slot = TOPSEL_LOCAL_ID; (slot) < (count); (slot) += TOPSEL_GROUP_SIZE)

TOPSEL_FUNC TOPSEL_LOCAL uint32_t *topsel_local_words(TOPSEL_LOCAL uint8_t *local_memory,
                                                      uint32_t offset) {
    return TOPSEL_AS_LOCAL(uint32_t, local_memory + offset);
}

TOPSEL_FUNC uint32_t topsel_group_shift(void) {
    return 31 - topsel_leading_zeros(TOPSEL_GROUP_SIZE);
}

TOPSEL_FUNC void topsel_share_line(uint32_t length, topsel_words *words) {
    const uint32_t depth = (length + 4 * TOPSEL_GROUP_SIZE - 1) >> topsel_group_shift() & ~3U;
    const uint32_t begin = (TOPSEL_LOCAL_ID & ~31U) * depth;
    words->first = begin + TOPSEL_LOCAL_ID % 32;
    words->end = TOPSEL_MIN(begin + 32 * depth, length);
    words->count = (words->end - TOPSEL_MIN(words->first, words->end) + 31) / 32;
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_LINE_DEPTH; ++i)
        words->word[i] = 0;
}

TOPSEL_FUNC void topsel_read_line(TOPSEL_LOCAL const uint32_t *line, topsel_words *words) {
    TOPSEL_EACH_OF_WORDS (words, i)
        if (i < words->count)
            words->word[i] = line[words->first + 32 * i];
}

/* Turns each wave's count of each bin into where its words go. Needs a barrier before it, and ends
 * in one. */
TOPSEL_FUNC void topsel_start_bins(TOPSEL_LOCAL topsel_wide *counters, uint32_t quads,
                                   TOPSEL_LOCAL uint32_t *scratch) {
    const uint32_t share = (quads + TOPSEL_GROUP_SIZE - 1) >> topsel_group_shift() | 1;
    const uint32_t first = TOPSEL_LOCAL_ID * share, end = TOPSEL_MIN(first + share, quads);
    uint32_t sums = 0;
    TOPSEL_NO_UNROLL
    for (uint32_t q = first; q < end; ++q) {
        const topsel_wide quad = counters[q];
        sums += quad.word[0] + quad.word[1] + quad.word[2] + quad.word[3];
    }
    uint32_t start =
        topsel_scan_among(TOPSEL_GROUP_SIZE, TOPSEL_SCAN_SUM, sums * 0x10001U >> 16, scratch)
            .before;
    TOPSEL_NO_UNROLL
    for (uint32_t q = first; q < end; ++q) {
        topsel_wide quad = counters[q];
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < 4; ++i) {
            const uint32_t counts = quad.word[i];
            quad.word[i] = start * 0x10001U + counts * 0x10000U;
            start += counts * 0x10001U >> 16;
        }
        counters[q] = quad;
    }
    topsel_barrier();
}

/* After a deal, until the counters' memory is used again. */
TOPSEL_FUNC uint32_t topsel_bin_start(const topsel_line_arena *arena, uint32_t bin,
                                      TOPSEL_LOCAL uint8_t *local_memory) {
    return *TOPSEL_AS_LOCAL(uint16_t, local_memory + arena->counters +
                                          topsel_counter_bytes(TOPSEL_GROUP_SIZE, bin));
}

/* Exchanges the counters' offsets in the wave's stretch of the line for tickets. */
TOPSEL_FUNC void topsel_take_tickets_in_turn(const topsel_words *words, TOPSEL_LOCAL uint32_t *line,
                                             TOPSEL_LOCAL uint8_t *own) {
    TOPSEL_NO_UNROLL
    for (uint32_t slot = words->first; slot < (TOPSEL_LOCAL_ID % 32 ? 0 : words->end); ++slot)
        line[slot] = (*TOPSEL_AS_LOCAL(uint16_t, own + line[slot]))++;
}

/* Two share a register. */
TOPSEL_FUNC void topsel_keep_ticket(uint32_t *tickets, uint32_t i, uint32_t ticket) {
    tickets[i / 2] = i % 2 ? ticket * 0x10000U + tickets[i / 2] : ticket & 0xFFFFU;
}

/* Writes the words to the line, by the digit `word >> shift & mask`, which is below `bins`. The
 * counters must be free. Ends in a barrier. */
TOPSEL_FUNC void topsel_deal_line(const topsel_line_arena *arena, topsel_words *words,
                                  uint32_t shift, uint32_t mask, uint32_t bins, bool in_turn,
                                  TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL uint32_t *line = topsel_local_words(local_memory, arena->line);
    TOPSEL_LOCAL topsel_wide *counters =
        TOPSEL_AS_LOCAL(topsel_wide, local_memory + arena->counters);
    const uint32_t quads = (topsel_counter_bytes(TOPSEL_GROUP_SIZE, bins) + 15) / 16;
    const uint32_t wave = TOPSEL_LOCAL_ID / 32, half_shift = wave % 2 * 16;
    TOPSEL_LOCAL uint8_t *pair = local_memory + arena->counters + wave / 2 * 4;
    TOPSEL_LOCAL uint8_t *own = local_memory + arena->counters + wave * 2;
    topsel_pin_local(pair);
    topsel_pin_local(own);
    topsel_afresh(shift);
    topsel_afresh(words->count);
    topsel_afresh(words->first);
#define TOPSEL_COUNTER(i) topsel_counter_bytes(TOPSEL_GROUP_SIZE, words->word[i] >> shift & mask)
    const topsel_wide zeros = {{0}};
    TOPSEL_EACH_SLOT (quad, quads)
        counters[quad] = zeros;
    if (in_turn) {
        TOPSEL_EACH_OF_WORDS (words, i)
            if (i < words->count)
                line[words->first + 32 * i] = TOPSEL_COUNTER(i);
    }
    topsel_barrier();
    uint32_t tickets[TOPSEL_LINE_DEPTH / 2] = {0};
    if (in_turn) {
        topsel_take_tickets_in_turn(words, line, own);
    } else {
        TOPSEL_EACH_OF_WORDS (words, i) {
            const uint32_t counts =
                topsel_atomic_add(TOPSEL_AS_LOCAL(uint32_t, pair + TOPSEL_COUNTER(i)),
                                  i < words->count ? 1U << half_shift : 0);
            topsel_keep_ticket(tickets, i, counts >> half_shift);
        }
    }
    topsel_barrier();
    if (in_turn) {
        TOPSEL_EACH_OF_WORDS (words, i)
            topsel_keep_ticket(tickets, i, i < words->count ? line[words->first + 32 * i] : 0);
    }
    topsel_start_bins(counters, quads, topsel_local_words(local_memory, arena->scan));
    topsel_afresh(shift);
    TOPSEL_EACH_FOUR_WORDS (words, four) {
        uint32_t slots[4];
        TOPSEL_EACH_FROM (four, i)
            slots[i % 4] = (tickets[i / 2] >> i % 2 * 16 & 0xFFFFU) +
                           *TOPSEL_AS_LOCAL(uint16_t, own + TOPSEL_COUNTER(i));
        TOPSEL_EACH_FROM (four, i)
            if (i < words->count)
                line[slots[i % 4]] = words->word[i];
    }
    topsel_barrier();
}

#endif
