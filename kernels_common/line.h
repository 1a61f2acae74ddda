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
    uint32_t depth, length; /* the most that any work-item has, and the line's */
} topsel_words;

/* Four at a time, so it may visit places past the work-item's count. */
#define TOPSEL_EACH_OF_WORDS(words, i)                                                             \
    TOPSEL_UNROLL                                                                                  \
    for (uint32_t four = 0; four < TOPSEL_LINE_DEPTH; four += 4)                                   \
        if (four < (words)->count)                                                                 \
            TOPSEL_UNROLL                                                                          \
    for (uint32_t i = four; (i) < four + 4; ++(i))

#define TOPSEL_EACH_SLOT(slot, count)                                                              \
    for (uint32_t slot = TOPSEL_LOCAL_ID; (slot) < (count); (slot) += TOPSEL_GROUP_SIZE)

TOPSEL_FUNC TOPSEL_LOCAL uint32_t *topsel_local_words(TOPSEL_LOCAL uint8_t *local_memory,
                                                      uint32_t offset) {
    return TOPSEL_AS_LOCAL(uint32_t, local_memory + offset);
}

TOPSEL_FUNC void topsel_share_line(uint32_t length, topsel_words *words) {
    words->length = length;
    words->depth =
        (length + 4 * TOPSEL_GROUP_SIZE - 1) >> topsel_ceil_log2(TOPSEL_GROUP_SIZE) & ~3U;
    words->first = (TOPSEL_LOCAL_ID & ~31U) * words->depth + TOPSEL_LOCAL_ID % 32;
    words->count = TOPSEL_MIN((length - TOPSEL_MIN(words->first, length) + 31) / 32, words->depth);
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_LINE_DEPTH; ++i)
        words->word[i] = 0;
}

TOPSEL_FUNC void topsel_read_line(TOPSEL_LOCAL const uint32_t *line, topsel_words *words) {
    TOPSEL_EACH_OF_WORDS (words, i)
        if (i < words->count)
            words->word[i] = line[words->first + 32 * i];
}

/* Turns each wave's count of each bin into where its words go. The first wave's is then where the
 * bin starts. Needs a barrier before it, and ends in one. */
TOPSEL_FUNC void topsel_start_bins(uint32_t bins, TOPSEL_LOCAL uint32_t *counters,
                                   TOPSEL_LOCAL uint32_t *scratch) {
    const uint32_t share = (bins + TOPSEL_GROUP_SIZE - 1) >> topsel_ceil_log2(TOPSEL_GROUP_SIZE);
    const uint32_t first = TOPSEL_LOCAL_ID * share, end = TOPSEL_MIN(first + share, bins);
    const uint32_t pairs = TOPSEL_GROUP_SIZE / 64;
    uint32_t sums = 0;
    TOPSEL_NO_UNROLL
    for (uint32_t bin = first; bin < end; ++bin) {
        TOPSEL_UNROLL_BY_EIGHT
        for (uint32_t pair = 0; pair < pairs; ++pair)
            sums += counters[pair * bins + bin];
    }
    const uint32_t members = TOPSEL_MIN((bins + 31) & ~31U, TOPSEL_GROUP_SIZE);
    uint32_t start =
        topsel_scan_among(members, TOPSEL_SCAN_SUM, sums * 0x10001U >> 16, scratch).before;
    TOPSEL_NO_UNROLL
    for (uint32_t bin = first; bin < end; ++bin) {
        TOPSEL_UNROLL_BY_EIGHT
        for (uint32_t pair = 0; pair < pairs; ++pair) {
            const uint32_t counts = counters[pair * bins + bin];
            counters[pair * bins + bin] = start * 0x10001U + (counts << 16);
            start += counts * 0x10001U >> 16;
        }
    }
    topsel_barrier();
}

/* Exchanges the digits in the wave's stretch of the line for tickets. */
TOPSEL_FUNC void topsel_take_tickets_in_turn(const topsel_words *words, TOPSEL_LOCAL uint32_t *line,
                                             TOPSEL_LOCAL uint32_t *counters, uint32_t half_shift) {
    const uint32_t end = TOPSEL_MIN(words->first + 32 * words->depth, words->length);
    TOPSEL_LOCAL uint16_t *halves = TOPSEL_AS_LOCAL(uint16_t, counters) + half_shift / 16;
    TOPSEL_NO_UNROLL
    for (uint32_t slot = words->first; slot < (TOPSEL_LOCAL_ID % 32 ? 0 : end); ++slot)
        line[slot] = (uint32_t)halves[2 * line[slot]]++ << half_shift;
}

/* Writes the words to the line, by the digit `word >> shift & mask`, which is below `bins`. The
 * counters must be free. Ends in a barrier. */
TOPSEL_FUNC void topsel_deal_line(const topsel_line_arena *arena, const topsel_words *words,
                                  uint32_t shift, uint32_t mask, uint32_t bins, bool in_turn,
                                  TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL uint32_t *line = topsel_local_words(local_memory, arena->line);
    TOPSEL_LOCAL uint32_t *counters = topsel_local_words(local_memory, arena->counters);
    TOPSEL_LOCAL uint32_t *own = counters + TOPSEL_LOCAL_ID / 64 * bins;
    const uint32_t half_shift = TOPSEL_LOCAL_ID / 32 % 2 * 16;
    const topsel_wide zeros = {{0}};
    TOPSEL_NO_UNROLL
    TOPSEL_EACH_SLOT (quad, (topsel_counter_bytes(TOPSEL_GROUP_SIZE, bins) + 15) / 16)
        TOPSEL_AS_LOCAL(topsel_wide, counters)[quad] = zeros;
    if (in_turn) {
        TOPSEL_EACH_OF_WORDS (words, i)
            if (i < words->count)
                line[words->first + 32 * i] = words->word[i] >> shift & mask;
    }
    topsel_barrier();
    topsel_words tickets = *words;
    if (in_turn) {
        topsel_take_tickets_in_turn(words, line, own, half_shift);
    } else {
        TOPSEL_EACH_OF_WORDS (words, i)
            tickets.word[i] = topsel_atomic_add(&own[words->word[i] >> shift & mask],
                                                i < words->count ? 1U << half_shift : 0);
    }
    topsel_barrier();
    if (in_turn)
        topsel_read_line(line, &tickets);
    topsel_start_bins(bins, counters, topsel_local_words(local_memory, arena->scan));
    TOPSEL_EACH_OF_WORDS (words, i)
        tickets.word[i] += own[words->word[i] >> shift & mask];
    TOPSEL_EACH_OF_WORDS (words, i)
        if (i < words->count)
            line[tickets.word[i] >> half_shift & 0xFFFFU] = words->word[i];
    topsel_barrier();
}

#endif
