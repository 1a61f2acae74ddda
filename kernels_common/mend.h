/* Checks a line that has been dealt, and finishes one that was dealt by only its top bits. */
#ifndef TOPSEL_MEND_H
#define TOPSEL_MEND_H

#include "stage.h"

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
    TOPSEL_LOCAL const uint32_t *line =
        topsel_local_words(local_memory, params->how.split.arena.line);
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

enum { TOPSEL_LONGEST_RUN = 16 };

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
            topsel_local_words(local_memory, params->how.split.arena.line) + topsel_nth_slot(bit);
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

#endif
