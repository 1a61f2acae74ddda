/* Finds the bits in which a group's staged ranks differ, and cuts them into digits. */
#ifndef TOPSEL_DIGITS_H
#define TOPSEL_DIGITS_H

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

#endif
