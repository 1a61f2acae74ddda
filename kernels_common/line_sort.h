/* Sorts a group's staged keys: deals of the line by each digit in which their ranks differ, least
 * significant first, and last by segment. */
#ifndef TOPSEL_LINE_SORT_H
#define TOPSEL_LINE_SORT_H

#include "segments.h"
#include "stage.h"

/* For each half of the ranks: the least, the complement of the greatest, and the bits that vary. */
enum { TOPSEL_LEAST, TOPSEL_NOT_MOST, TOPSEL_VARYING, TOPSEL_HALF_FACTS };
enum { TOPSEL_MISDEALT = 2 * TOPSEL_HALF_FACTS, TOPSEL_LINE_FACTS };

/* Needs a barrier after it. */
TOPSEL_FUNC void topsel_clear_line_facts(TOPSEL_LOCAL uint8_t *local_memory) {
    const uint32_t id = TOPSEL_LOCAL_ID;
    if (id < TOPSEL_LINE_FACTS)
        topsel_local_words(local_memory, 0)[id] =
            id == TOPSEL_MISDEALT || id % TOPSEL_HALF_FACTS == TOPSEL_VARYING ? 0 : ~0U;
}

/* `deals` digits of `digit_bits` cover (rank - least) >> shift. */
typedef struct {
    topsel_rank least;
    uint32_t shift, digit_bits, deals;
} topsel_digits;

typedef struct {
    uint32_t least[TOPSEL_ITEM_WORDS], most[TOPSEL_ITEM_WORDS], varying[TOPSEL_ITEM_WORDS];
} topsel_span;

TOPSEL_FUNC void topsel_widen_span(topsel_span *span, topsel_rank first, topsel_rank rank) {
    TOPSEL_EACH_WORD (w) {
        span->least[w] = TOPSEL_MIN(span->least[w], (uint32_t)(rank >> 32 * w));
        span->most[w] = TOPSEL_MAX(span->most[w], (uint32_t)(rank >> 32 * w));
        span->varying[w] |= (uint32_t)((rank ^ first) >> 32 * w);
    }
}

/* Has a barrier. */
TOPSEL_FUNC topsel_digits topsel_find_digits(const topsel_rank_params *params, uint32_t count,
                                             TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL uint32_t *facts = topsel_local_words(local_memory, 0);
    const topsel_rank first = topsel_staged_rank(params, local_memory, 0);
    topsel_span span;
    TOPSEL_EACH_WORD (w) {
        span.least[w] = span.most[w] = (uint32_t)(first >> 32 * w);
        span.varying[w] = 0;
    }
    TOPSEL_FOR_SLOTS(
        slot, count,
        topsel_widen_span(&span, first, topsel_staged_rank(params, local_memory, slot)));
    TOPSEL_EACH_WORD (w) {
        topsel_atomic_min(&facts[w * TOPSEL_HALF_FACTS + TOPSEL_LEAST], span.least[w]);
        topsel_atomic_min(&facts[w * TOPSEL_HALF_FACTS + TOPSEL_NOT_MOST], ~span.most[w]);
        topsel_atomic_or(&facts[w * TOPSEL_HALF_FACTS + TOPSEL_VARYING], span.varying[w]);
    }
    topsel_barrier();
    topsel_rank lowest = 0, highest = 0, varies = 0;
    TOPSEL_EACH_WORD (w) {
        lowest |= (topsel_rank)facts[w * TOPSEL_HALF_FACTS + TOPSEL_LEAST] << 32 * w;
        highest |= (topsel_rank)~facts[w * TOPSEL_HALF_FACTS + TOPSEL_NOT_MOST] << 32 * w;
        varies |= (topsel_rank)facts[w * TOPSEL_HALF_FACTS + TOPSEL_VARYING] << 32 * w;
    }
    topsel_digits digits = {lowest, 0, 0, 0};
    if (varies) {
        digits.shift = 63 - topsel_leading_zeros64(varies & (0 - varies));
        const uint32_t bits = 64 - topsel_leading_zeros64((highest - lowest) >> digits.shift);
        digits.deals = topsel_ceil_div(bits, params->digit_bits);
        digits.digit_bits = topsel_ceil_div(bits, digits.deals);
    }
    return digits;
}

/* The word of a slot, with its element's next two digits. */
TOPSEL_FUNC uint32_t topsel_word_of(const topsel_rank_params *params, const topsel_digits *digits,
                                    uint32_t slot, TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_rank rank = topsel_staged_rank(params, local_memory, slot);
    return (uint32_t)((rank - digits->least) >> digits->shift) * (1U << TOPSEL_SLOT_BITS) + slot;
}

/* Makes the digits of the work-item's words in the line the slot at which their segment starts. */
TOPSEL_FUNC void topsel_load_segments(const topsel_rank_params *params,
                                      const topsel_rank_buffers *buffers, topsel_range stretch,
                                      topsel_range numbers, const topsel_words *words,
                                      TOPSEL_LOCAL uint32_t *line) {
    TOPSEL_NO_UNROLL
    for (uint32_t i = 0, at = words->first; i < words->count; ++i, at += 32) {
        const uint32_t slot = TOPSEL_SLOT_OF(line[at]);
        const uint32_t start =
            topsel_segment_of(params, buffers, stretch.begin + slot, numbers).begin;
        line[at] = (topsel_clamp_to(stretch, start) - stretch.begin) << TOPSEL_SLOT_BITS | slot;
    }
}

/* Whether a word of the line belongs after the next. It has the last deals' digits; where those
 * tie, and there were deals before them, the ranks tell. */
TOPSEL_FUNC bool topsel_falls(const topsel_rank_params *params, uint32_t at, bool words_tell_all,
                              TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL const uint32_t *line = topsel_local_words(local_memory, params->split.arena.line);
    const uint32_t word = line[at], next = line[at + 1];
    if (words_tell_all || TOPSEL_DIGITS_OF(word ^ next))
        return word > next;
    const topsel_rank rank = topsel_staged_rank(params, local_memory, TOPSEL_SLOT_OF(word));
    const topsel_rank other = topsel_staged_rank(params, local_memory, TOPSEL_SLOT_OF(next));
    return rank == other ? word > next : rank > other;
}

TOPSEL_FUNC bool topsel_is_misdealt(const topsel_rank_params *params, uint32_t count,
                                    uint32_t deals, TOPSEL_LOCAL uint8_t *local_memory) {
    bool misdealt = false;
    if (deals <= 2)
        TOPSEL_FOR_SLOTS(slot, count - 1,
                         misdealt |= topsel_falls(params, slot, true, local_memory));
    else
        TOPSEL_FOR_SLOTS(slot, count - 1,
                         misdealt |= topsel_falls(params, slot, false, local_memory));
    return misdealt;
}

/* Leaves the line in the order of the staged keys, whose segments are those of `stretch`. Needs
 * clear facts, and ends in a barrier. */
TOPSEL_FUNC void topsel_sort_line(const topsel_rank_params *params,
                                  const topsel_rank_buffers *buffers, topsel_range stretch,
                                  TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL uint32_t *facts = topsel_local_words(local_memory, 0);
    TOPSEL_LOCAL uint32_t *line = topsel_local_words(local_memory, params->split.arena.line);
    const uint32_t count = stretch.end - stretch.begin;
    const topsel_digits all = topsel_find_digits(params, count, local_memory);
    topsel_range numbers = {0, 0};
    uint32_t segment_deals = 0;
    if (params->offset_count && count) {
        numbers = topsel_segments_in(params, buffers, stretch);
        segment_deals =
            topsel_segment_of(params, buffers, stretch.begin, numbers).end < stretch.end ? 2 : 0;
    }
    const uint32_t deals = all.deals ? all.deals + segment_deals : 0;
    topsel_words words;
    topsel_share_line(deals ? count : 0, &words);
    TOPSEL_EACH_SLOT (slot, deals ? 0 : count)
        line[slot] = slot;
    topsel_digits digits = all;
    bool in_turn = params->split.serial;
    uint32_t left = deals;
    do {
        const bool reloads = left == deals || left % 2 == 0;
        if (left == deals) {
            digits = all;
            TOPSEL_EACH_OF_WORDS (&words, i)
                words.word[i] = topsel_word_of(params, &digits, words.first + 32 * i, local_memory);
        } else {
            if (left == segment_deals) {
                topsel_load_segments(params, buffers, stretch, numbers, &words, line);
                digits.digit_bits = (topsel_ceil_log2(count) + 1) / 2;
            }
            topsel_read_line(line, &words);
            if (reloads && left > segment_deals) {
                TOPSEL_EACH_OF_WORDS (&words, i)
                    words.word[i] = topsel_word_of(params, &digits, TOPSEL_SLOT_OF(words.word[i]),
                                                   local_memory);
            }
        }
        topsel_deal_line(
            &params->split.arena, &words, TOPSEL_SLOT_BITS + (reloads ? 0 : digits.digit_bits),
            (1U << digits.digit_bits) - 1, 1U << digits.digit_bits, in_turn, local_memory);
        digits.shift += digits.digit_bits;
        if (left == 1 && !in_turn && topsel_is_misdealt(params, count, deals, local_memory))
            topsel_atomic_or(&facts[TOPSEL_MISDEALT], 1U);
        topsel_barrier();
        const bool again = left == 1 && !in_turn && facts[TOPSEL_MISDEALT];
        left = again ? deals : left - (left > 0);
        in_turn |= again;
    } while (left);
}

#endif
