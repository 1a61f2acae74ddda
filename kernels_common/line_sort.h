/* Sorts a group's staged keys: deals of the line by each digit in which their ranks differ, least
 * significant first, and last by segment. */
#ifndef TOPSEL_LINE_SORT_H
#define TOPSEL_LINE_SORT_H

#include "digits.h"
#include "mend.h"
#include "segments.h"

/* Makes the digits of the work-item's words in the line the slot at which their segment starts. */
TOPSEL_FUNC void topsel_load_segments(const topsel_rank_params *params,
                                      const topsel_rank_buffers *buffers, topsel_range stretch,
                                      const topsel_words *words, TOPSEL_LOCAL uint32_t *line) {
    TOPSEL_NO_UNROLL
    for (uint32_t i = 0, at = words->first; i < words->count; ++i, at += 32) {
        const uint32_t slot = TOPSEL_SLOT_OF(line[at]);
        const uint32_t start = topsel_segment_of(params, buffers, stretch.begin + slot).begin;
        line[at] = (topsel_clamp_to(stretch, start) - stretch.begin) << TOPSEL_SLOT_BITS | slot;
    }
}

/* Ranks that differ in this many top bits may be floats of many sizes, which bunch together. */
enum { TOPSEL_UNEVEN_BITS = 6 };

/* One try at sorting the line. */
typedef struct {
    topsel_digits digits;
    topsel_range stretch; /* the line's places */
    uint32_t deals, segment_deals;
    bool in_turn;
} topsel_attempt;

/* Gives the words their digits for the deal that has `left` to go, and returns its digit's shift.
 * A word holds two. */
TOPSEL_FUNC uint32_t topsel_ready_words(const topsel_rank_params *params,
                                        const topsel_rank_buffers *buffers, topsel_attempt *attempt,
                                        uint32_t left, topsel_words *words,
                                        TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL uint32_t *line = topsel_local_words(local_memory, params->how.split.arena.line);
    topsel_digits *digits = &attempt->digits;
    if (left == attempt->deals) {
        TOPSEL_EACH_OF_WORDS (words, i)
            words->word[i] = topsel_word_of(params, digits, words->first + 32 * i, local_memory);
        return TOPSEL_SLOT_BITS;
    }
    digits->shift += digits->digit_bits;
    if (left == attempt->segment_deals) {
        topsel_load_segments(params, buffers, attempt->stretch, words, line);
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
    TOPSEL_LOCAL uint32_t *line = topsel_local_words(local_memory, params->how.split.arena.line);
    const uint32_t count = stretch.end - stretch.begin;
    const topsel_digits all = topsel_find_digits(params, count, local_memory);
    topsel_attempt attempt = {all, stretch, 0, 0, false};
    if (params->offset_count && all.bits &&
        topsel_segment_of(params, buffers, stretch.begin).end < stretch.end)
        attempt.segment_deals = 2;
    topsel_words words;
    topsel_share_line(all.bits ? count : 0, &words);
    TOPSEL_EACH_SLOT (slot, all.bits ? 0 : count)
        line[slot] = slot;
    bool roughly = params->how.split.bins > 1 && !attempt.segment_deals &&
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
            topsel_deal_line(&params->how.split.arena, &words, shift, bins - 1, bins,
                             attempt.in_turn, local_memory);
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
