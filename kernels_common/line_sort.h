/* Sorts a group's staged keys: deals of the line by each digit in which their ranks differ, least
 * significant first, and last by segment. */
#ifndef TOPSEL_LINE_SORT_H
#define TOPSEL_LINE_SORT_H

#include "segments.h"
#include "stage.h"

/* For each half of the ranks: the least, the complement of the greatest, and the bits that vary. */
enum { TOPSEL_LEAST, TOPSEL_NOT_MOST, TOPSEL_VARYING, TOPSEL_HALF_FACTS };
enum { TOPSEL_FAILURES = 2 * TOPSEL_HALF_FACTS, TOPSEL_LINE_FACTS };

/* Needs a barrier after it. */
TOPSEL_FUNC void topsel_clear_line_facts(TOPSEL_LOCAL uint8_t *local_memory) {
    const uint32_t id = TOPSEL_LOCAL_ID;
    if (id < TOPSEL_LINE_FACTS)
        topsel_local_words(local_memory, 0)[id] =
            id == TOPSEL_FAILURES || id % TOPSEL_HALF_FACTS == TOPSEL_VARYING ? 0 : ~0U;
}

/* `deals` digits of `digit_bits` cover the `bits` of (rank - least) >> shift. */
typedef struct {
    topsel_rank least;
    uint32_t shift, bits, digit_bits, deals;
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
    topsel_digits digits = {lowest, 0, 0, 0, 0};
    if (varies) {
        digits.shift = 63 - topsel_leading_zeros64(varies & (0 - varies));
        digits.bits = 64 - topsel_leading_zeros64((highest - lowest) >> digits.shift);
    }
    return digits;
}

/* All the bits, or if `roughly` the top two digits' worth. */
TOPSEL_FUNC topsel_digits topsel_cut_digits(const topsel_rank_params *params, topsel_digits digits,
                                            bool roughly) {
    const uint32_t most = params->digit_bits;
    if (roughly) {
        digits.shift += digits.bits - 2 * most;
        digits.bits = 2 * most;
    }
    digits.deals = (digits.bits > 0) + (digits.bits > most);
    digits.digit_bits = digits.bits > most ? (digits.bits + 1) / 2 : digits.bits;
    if (digits.bits > 2 * most) {
        digits.deals = topsel_ceil_div(digits.bits, most);
        digits.digit_bits = topsel_ceil_div(digits.bits, digits.deals);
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

TOPSEL_FUNC bool topsel_ranks_after(const topsel_rank_params *params, uint32_t word, uint32_t other,
                                    TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_rank rank = topsel_staged_rank(params, local_memory, TOPSEL_SLOT_OF(word));
    const topsel_rank rival = topsel_staged_rank(params, local_memory, TOPSEL_SLOT_OF(other));
    return rank == rival ? word > other : rank > rival;
}

/* Whether a word of the line belongs after the next. It has the last deals' digits; where those
 * tie, and there were deals before them, the ranks tell. */
TOPSEL_FUNC bool topsel_falls(const topsel_rank_params *params, uint32_t at, bool words_tell_all,
                              TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL const uint32_t *line = topsel_local_words(local_memory, params->split.arena.line);
    const uint32_t word = line[at], next = line[at + 1];
    return words_tell_all || TOPSEL_DIGITS_OF(word ^ next)
               ? word > next
               : topsel_ranks_after(params, word, next, local_memory);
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

/* After rough deals, words with the same digits form a run that is not yet in order. Each 4 bits of
 * this have the length less one of the run that starts at one of a work-item's slots. */
typedef uint64_t topsel_runs;

/* Ranks that differ in this many top bits may be floats of many sizes, which bunch together. */
enum { TOPSEL_LONGEST_RUN = 16, TOPSEL_UNEVEN_BITS = 6 };

/* Also says whether the line is misdealt, or has a run that is too long. */
TOPSEL_FUNC topsel_runs topsel_find_runs(TOPSEL_LOCAL const uint32_t *line, uint32_t count,
                                         bool *failed) {
    uint32_t ties = 0, turn = 0;
    TOPSEL_EACH_FOUR (four, count - 1) {
        uint32_t found = 0;
        TOPSEL_EACH_FROM (0, i) {
            const uint32_t word = (line + four)[32 * i], next = (line + four)[32 * i + 1];
            const bool inside = four + 32 * i < count - 1;
            *failed |= inside && word > next;
            found |= inside && TOPSEL_DIGITS_OF(word ^ next) == 0 ? 1U << i : 0;
        }
        ties |= found << 4 * turn++;
    }
    topsel_runs runs = 0;
    TOPSEL_NO_UNROLL
    while (ties) {
        const uint32_t bit = 31 - topsel_leading_zeros(ties), at = topsel_nth_slot(bit);
        const uint32_t digits = TOPSEL_DIGITS_OF(line[at]);
        ties ^= 1U << bit;
        uint32_t length = at && TOPSEL_DIGITS_OF(line[at - 1]) == digits ? 1 : 2;
        TOPSEL_NO_UNROLL
        while (length > 1 && length <= TOPSEL_LONGEST_RUN && at + length < count &&
               TOPSEL_DIGITS_OF(line[at + length]) == digits)
            ++length;
        *failed |= length > TOPSEL_LONGEST_RUN;
        runs |= (topsel_runs)(length - 1) << 4 * bit;
    }
    return runs;
}

/* Sorts each by insertion. Needs a barrier before it and after it. */
TOPSEL_FUNC void topsel_mend_runs(const topsel_rank_params *params, topsel_runs runs,
                                  TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_NO_UNROLL
    while (runs) {
        const uint32_t bit = (63 - topsel_leading_zeros64(runs)) / 4,
                       last = (uint32_t)(runs >> 4 * bit);
        TOPSEL_LOCAL uint32_t *run =
            topsel_local_words(local_memory, params->split.arena.line) + topsel_nth_slot(bit);
        runs ^= (topsel_runs)last << 4 * bit;
        TOPSEL_NO_UNROLL
        for (uint32_t next = 1; next <= last; ++next) {
            const uint32_t word = run[next];
            uint32_t at = next;
            TOPSEL_NO_UNROLL
            for (; at && topsel_ranks_after(params, run[at - 1], word, local_memory); --at)
                run[at] = run[at - 1];
            run[at] = word;
        }
    }
}

/* One try at sorting the line. */
typedef struct {
    topsel_digits digits;
    topsel_range stretch, numbers; /* the line's places, and their segments */
    uint32_t deals, segment_deals;
    bool in_turn;
} topsel_attempt;

/* Gives the words their digits for the deal that has `left` to go, and returns its digit's shift.
 * A word holds two. */
TOPSEL_FUNC uint32_t topsel_ready_words(const topsel_rank_params *params,
                                        const topsel_rank_buffers *buffers, topsel_attempt *attempt,
                                        uint32_t left, topsel_words *words,
                                        TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL uint32_t *line = topsel_local_words(local_memory, params->split.arena.line);
    topsel_digits *digits = &attempt->digits;
    if (left == attempt->deals) {
        TOPSEL_EACH_OF_WORDS (words, i)
            words->word[i] = topsel_word_of(params, digits, words->first + 32 * i, local_memory);
        return TOPSEL_SLOT_BITS;
    }
    digits->shift += digits->digit_bits;
    if (left == attempt->segment_deals) {
        topsel_load_segments(params, buffers, attempt->stretch, attempt->numbers, words, line);
        digits->digit_bits =
            (topsel_ceil_log2(attempt->stretch.end - attempt->stretch.begin) + 1) / 2;
    }
    topsel_read_line(line, words);
    if (left % 2)
        return TOPSEL_SLOT_BITS + digits->digit_bits;
    if (left > attempt->segment_deals) {
        TOPSEL_EACH_OF_WORDS (words, i)
            words->word[i] =
                topsel_word_of(params, digits, TOPSEL_SLOT_OF(words->word[i]), local_memory);
    }
    return TOPSEL_SLOT_BITS;
}

/* Leaves the line in the order of the staged keys, whose segments are those of `stretch`. A
 * bucket's keys are spread evenly as a rule, so the first try deals by only their top bits. Needs
 * clear facts, and ends in a barrier. */
TOPSEL_FUNC void topsel_sort_line(const topsel_rank_params *params,
                                  const topsel_rank_buffers *buffers, topsel_range stretch,
                                  TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL uint32_t *failures = topsel_local_words(local_memory, 0) + TOPSEL_FAILURES;
    TOPSEL_LOCAL uint32_t *line = topsel_local_words(local_memory, params->split.arena.line);
    const uint32_t count = stretch.end - stretch.begin;
    const topsel_digits all = topsel_find_digits(params, count, local_memory);
    topsel_attempt attempt = {all, stretch, {0, 0}, 0, 0, params->split.serial != 0};
    if (params->offset_count && all.bits) {
        attempt.numbers = topsel_segments_in(params, buffers, stretch);
        attempt.segment_deals =
            topsel_segment_of(params, buffers, stretch.begin, attempt.numbers).end < stretch.end
                ? 2
                : 0;
    }
    topsel_words words;
    topsel_share_line(all.bits ? count : 0, &words);
    TOPSEL_EACH_SLOT (slot, all.bits ? 0 : count)
        line[slot] = slot;
    bool roughly = params->split.bins > 1 && !attempt.segment_deals &&
                   all.bits > 2 * params->digit_bits &&
                   all.shift + all.bits <= 8 * sizeof(topsel_rank) - TOPSEL_UNEVEN_BITS;
    topsel_runs runs = 0;
    uint32_t tries = 0;
    bool failed;
    do {
        attempt.digits = topsel_cut_digits(params, all, roughly);
        attempt.deals = TOPSEL_MAX(attempt.digits.deals + attempt.segment_deals, 1U);
        uint32_t left = attempt.deals;
        do {
            const uint32_t shift =
                topsel_ready_words(params, buffers, &attempt, left, &words, local_memory);
            const uint32_t bins = 1U << attempt.digits.digit_bits;
            topsel_deal_line(&params->split.arena, &words, shift, bins - 1, bins, attempt.in_turn,
                             local_memory);
        } while (--left);
        failed = false;
        runs = roughly ? topsel_find_runs(line, count, &failed) : 0;
        if (!roughly && all.bits && !attempt.in_turn)
            failed = topsel_is_misdealt(params, count, attempt.deals, local_memory);
        if (failed)
            topsel_atomic_max(failures, tries + 1);
        topsel_barrier();
        failed = *failures > tries++;
        attempt.in_turn |= !roughly;
        roughly = false;
    } while (failed);
    topsel_mend_runs(params, runs, local_memory);
    topsel_barrier();
}

#endif
