/* A test of "may reach this bound" on an element's bits, with no conversion. The element lies at
 * the top of a word, above anything. A few that fall short also pass. */
#ifndef TOPSEL_BIT_RANGE_H
#define TOPSEL_BIT_RANGE_H

#include "number.h"

/* It may wrap round. */
typedef struct {
    uint32_t first, span;
} topsel_bit_range;

TOPSEL_FUNC bool topsel_in_bit_range(uint32_t word, topsel_bit_range range) {
    return word - range.first <= range.span;
}

TOPSEL_FUNC bool topsel_has_bit_range(uint32_t format) {
    return format == TOPSEL_FORMAT_F32 || (format & TOPSEL_FORMAT_BYTES) <= 2;
}

/* Numbers above a positive bound lie between it and the sign bit. Those above a negative one lie
 * between 0 and it. */
TOPSEL_FUNC topsel_bit_range topsel_float_bits_from(float least, uint32_t format) {
    const bool positive = least > 1e-37F;
    const uint32_t below = format == TOPSEL_FORMAT_F32 ? 0 : 0xFFFFU;
    uint32_t magnitude = TOPSEL_MAX(topsel_magnitude_bits(least), 0x800000U);
    if (format == (TOPSEL_FORMAT_FLOAT | 2))
        magnitude = magnitude < 113U << 23
                        ? (positive ? 0 : 0x4000000U)
                        : (TOPSEL_MIN(magnitude, 143U << 23) - (112U << 23)) << 3;
    const uint32_t first = positive ? magnitude & ~below : 0;
    const uint32_t last = positive ? ~TOPSEL_SIGN_BIT : TOPSEL_SIGN_BIT | magnitude | below;
    const topsel_bit_range range = {first, last - first};
    return range;
}

/* For a format that has such a range, and a bound that is not NaN. */
TOPSEL_FUNC topsel_bit_range topsel_bits_from(float least, uint32_t format, float scale,
                                              int32_t zero_point) {
    if (format & (TOPSEL_FORMAT_FLOAT | TOPSEL_FORMAT_BFLOAT))
        return topsel_float_bits_from(least, format);
    /* Dequantising never decreases, so a search finds how many from the lowest fall short. */
    const uint32_t bits = 8 * (format & TOPSEL_FORMAT_BYTES);
    const uint32_t lowest = format & TOPSEL_FORMAT_SIGNED ? 1U << (bits - 1) : 0;
    uint32_t short_of = 0;
    TOPSEL_NO_UNROLL
    for (uint32_t bit = 1U << (bits - 1); bit; bit /= 2)
        if (topsel_to_float(((short_of | bit) - 1) ^ lowest, format, scale, zero_point) < least)
            short_of |= bit;
    const topsel_bit_range range = {(short_of ^ lowest) << (32 - bits), ~(short_of << (32 - bits))};
    return range;
}

#endif
