/* Small helpers for host and device. */
#ifndef TOPSEL_BASICS_H
#define TOPSEL_BASICS_H

#include "dialect.h"

#define TOPSEL_ALIGNED(bytes) __attribute__((aligned(bytes)))

/* Compare-and-select, because fmin and fmax treat the two zeros differently among devices. */
#define TOPSEL_MIN(a, b) ((b) < (a) ? (b) : (a))
#define TOPSEL_MAX(a, b) ((a) < (b) ? (b) : (a))

/* For a count that no group's size is below: a work-item has its own id, or a solo one has all. */
#define TOPSEL_EACH_ID(id, count)                                                                  \
    for (uint32_t id = TOPSEL_LOCAL_ID;                                                            \
         (id) < (count) && (TOPSEL_SOLO || (id) == TOPSEL_LOCAL_ID); ++(id))

/* Rounds up without overflow. */
TOPSEL_FUNC uint32_t topsel_ceil_div(uint32_t count, uint32_t divisor) {
    return count ? (count - 1) / divisor + 1 : 0;
}

TOPSEL_FUNC uint32_t topsel_ceil_log2(uint32_t value) {
    return value > 1 ? 32 - topsel_leading_zeros(value - 1) : 0;
}

/* Of a word that is not 0. */
TOPSEL_FUNC uint32_t topsel_lowest_bit(uint32_t word) {
    return topsel_popcount(~word & (word - 1));
}

/* For values up to 2^31. */
TOPSEL_FUNC uint32_t topsel_ceil_pow2(uint32_t value) {
    return 1U << topsel_ceil_log2(value);
}

/* Takes the next `bytes` of an arena whose size so far is `*end`, and returns their offset. */
TOPSEL_FUNC uint32_t topsel_arena_take(uint32_t *end, uint32_t bytes) {
    const uint32_t offset = *end;
    *end += (bytes + 15U) & ~15U;
    return offset;
}

/* The local memory that each collective needs, in either of its forms. */
TOPSEL_FUNC uint32_t topsel_scan_bytes(uint32_t group_size) {
    return (group_size + group_size / 16 + 1) * 4;
}

TOPSEL_FUNC uint32_t topsel_reduce_bytes(uint32_t group_size, uint32_t item_words) {
    return group_size * item_words * 8;
}

#endif
