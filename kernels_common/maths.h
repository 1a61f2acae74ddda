/* Scalar maths that gives the same bits everywhere: it uses only integer arithmetic and float32
 * operations that are correctly rounded, with contraction off. */
#ifndef TOPSEL_MATHS_H
#define TOPSEL_MATHS_H

#include "basics.h"

#define TOPSEL_SIGN_BIT 0x80000000U
#define TOPSEL_INFINITY_BITS 0x7F800000U
#define TOPSEL_INFINITY topsel_bits_float(TOPSEL_INFINITY_BITS)
#define TOPSEL_NAN topsel_bits_float(0x7FC00000U)
#define TOPSEL_PI 3.14159265358979F

TOPSEL_FUNC uint32_t topsel_magnitude_bits(float x) {
    return topsel_float_bits(x) & ~TOPSEL_SIGN_BIT;
}

TOPSEL_FUNC float topsel_abs(float x) {
    return topsel_bits_float(topsel_magnitude_bits(x));
}

TOPSEL_FUNC bool topsel_is_finite(float x) {
    return topsel_magnitude_bits(x) < TOPSEL_INFINITY_BITS;
}

TOPSEL_FUNC bool topsel_is_nan(float x) {
    return topsel_magnitude_bits(x) > TOPSEL_INFINITY_BITS;
}

TOPSEL_FUNC float topsel_clamp(float x, float least, float most) {
    return x < least ? least : (x > most ? most : x);
}

TOPSEL_FUNC float topsel_sum_of_squares(float a, float b) {
    return a * a + b * b;
}

/* For exponents in [-126, 127]. */
TOPSEL_FUNC float topsel_pow2(int32_t exponent) {
    return topsel_bits_float((uint32_t)(exponent + 127) << 23);
}

/* The float nearest to significand * 2^exponent, ties to even. The significand is in [1, 2^62);
 * an inexact one has at least 26 bits, and its lowest set. */
TOPSEL_FUNC float topsel_round_to_float(uint32_t sign, uint64_t significand, int32_t exponent) {
    const int32_t spare = (int32_t)topsel_leading_zeros64(significand) - 2;
    const int32_t biased = exponent + 61 - spare + 127;
    if (biased >= 255)
        return topsel_bits_float(sign | TOPSEL_INFINITY_BITS);
    const int32_t dropped = TOPSEL_MIN(38 + TOPSEL_MAX(1 - biased, 0), 63);
    const uint64_t wide = significand << spare;
    const uint64_t bias = ((uint64_t)1 << (dropped - 1)) - 1 + ((wide >> dropped) & 1);
    const uint32_t rounded = (uint32_t)((wide + bias) >> dropped);
    return topsel_bits_float(sign | (((uint32_t)TOPSEL_MAX(biased - 1, 0) << 23) + rounded));
}

/* A finite magnitude above zero, as a significand in [2^23, 2^24) times 2^exponent. */
TOPSEL_FUNC uint32_t topsel_significand(uint32_t magnitude, int32_t *exponent) {
    if (magnitude >> 23) {
        *exponent = (int32_t)(magnitude >> 23) - 150;
        return (magnitude & 0x7FFFFFU) | 0x800000U;
    }
    const uint32_t shift = topsel_leading_zeros(magnitude) - 8;
    *exponent = -149 - (int32_t)shift;
    return magnitude << shift;
}

TOPSEL_RARE_FUNC float topsel_integer_divide(float a, float b) {
    const uint32_t sign = (topsel_float_bits(a) ^ topsel_float_bits(b)) & TOPSEL_SIGN_BIT;
    const uint32_t top = topsel_magnitude_bits(a), bottom = topsel_magnitude_bits(b);
    const bool huge = top == TOPSEL_INFINITY_BITS || bottom == 0;
    const bool zero = top == 0 || bottom == TOPSEL_INFINITY_BITS;
    if (topsel_is_nan(a) || topsel_is_nan(b) || (huge && zero))
        return TOPSEL_NAN;
    if (huge || zero)
        return topsel_bits_float(sign | (huge ? TOPSEL_INFINITY_BITS : 0));
    int32_t top_exponent, bottom_exponent;
    const uint64_t dividend = (uint64_t)topsel_significand(top, &top_exponent) << 28;
    const uint64_t divisor = topsel_significand(bottom, &bottom_exponent);
    const uint64_t quotient = dividend / divisor;
    return topsel_round_to_float(sign, quotient | (quotient * divisor != dividend),
                                 top_exponent - bottom_exponent - 28);
}

TOPSEL_RARE_FUNC float topsel_integer_sqrt(float x) {
    const uint32_t bits = topsel_float_bits(x);
    if (topsel_magnitude_bits(x) == 0 || bits == TOPSEL_INFINITY_BITS)
        return x;
    if (bits > TOPSEL_INFINITY_BITS)
        return TOPSEL_NAN;
    int32_t exponent;
    const uint64_t significand = topsel_significand(bits, &exponent);
    const int32_t shift = 30 + (exponent & 1);
    const uint64_t square = significand << shift;
    uint32_t root = 0;
    for (uint32_t bit = 1U << 27; bit; bit >>= 1)
        if ((uint64_t)(root | bit) * (root | bit) <= square)
            root |= bit;
    return topsel_round_to_float(0, root | ((uint64_t)root * root != square),
                                 (exponent - shift) / 2);
}

#if TOPSEL_HAS_EXACT_DIVIDE
#define topsel_divide topsel_device_divide
#define topsel_sqrt topsel_device_sqrt
#else
#define topsel_divide topsel_integer_divide
#define topsel_sqrt topsel_integer_sqrt
#endif

/* Never decreases, which makes the sigmoid monotonic too. */
TOPSEL_FUNC float topsel_exp(float x) {
    const float bounded = topsel_clamp(topsel_is_nan(x) ? 0.0F : x, -105.0F, 89.0F);
    const int32_t octave = (int32_t)(bounded * 1.44269504F + 256.5F) - 256;
    /* ln 2 in two parts, the first short enough that its product is exact. */
    const float r = (bounded - (float)octave * 0.693145751953125F) - (float)octave * 1.42860682e-6F;
    float series = 1.0F / 5040;
    series = series * r + 1.0F / 720;
    series = series * r + 1.0F / 120;
    series = series * r + 1.0F / 24;
    series = series * r + 1.0F / 6;
    series = series * r + 0.5F;
    const float reduced = 1.0F + (r + r * r * series);
    return topsel_is_nan(x) ? x
                            : reduced * topsel_pow2(octave / 2) * topsel_pow2(octave - octave / 2);
}

/* A computed score below 2^-126 is +0, so devices that flush denormals agree. */
TOPSEL_FUNC float topsel_flush(float x) {
    return topsel_magnitude_bits(x) < 0x800000U ? 0.0F : x;
}

TOPSEL_FUNC float topsel_score_product(float a, float b) {
    return topsel_flush(topsel_flush(a) * topsel_flush(b));
}

TOPSEL_FUNC float topsel_sigmoid(float x) {
    return topsel_flush(topsel_divide(1.0F, 1.0F + topsel_exp(-x)));
}

/* For bounds: from 0.01 to 0.08 below the logarithm of a normal number above 0. */
TOPSEL_FUNC float topsel_log_below(float x) {
    return ((float)topsel_float_bits(x) * 0x1p-23F - 127.0F) * 0.693147181F - 0.011F;
}

/* Zeros and infinities give what C's atan2 does. */
TOPSEL_RARE_FUNC float topsel_atan2(float y, float x) {
    if (topsel_is_nan(x) || topsel_is_nan(y))
        return TOPSEL_NAN;
    const uint32_t rise = topsel_magnitude_bits(y), run = topsel_magnitude_bits(x);
    const float slope = rise == run ? (float)(rise != 0)
                                    : topsel_divide(topsel_bits_float(TOPSEL_MIN(rise, run)),
                                                    topsel_bits_float(TOPSEL_MAX(rise, run)));
    /* Above tan(pi / 8), the angle is measured from the diagonal. */
    const bool steep = slope > 0.41421356F;
    const float t = steep ? topsel_divide(slope - 1.0F, slope + 1.0F) : slope, s = t * t;
    const float tail = -1.0F / 11 + s * (1.0F / 13 + s * (-1.0F / 15 + s * (1.0F / 17)));
    const float series = -1.0F / 3 + s * (1.0F / 5 + s * (-1.0F / 7 + s * (1.0F / 9 + s * tail)));
    float angle = (steep ? TOPSEL_PI / 4 : 0.0F) + (t + t * s * series);
    angle = rise > run ? TOPSEL_PI / 2 - angle : angle;
    angle = topsel_float_bits(x) & TOPSEL_SIGN_BIT ? TOPSEL_PI - angle : angle;
    return topsel_bits_float(topsel_float_bits(angle) | (topsel_float_bits(y) & TOPSEL_SIGN_BIT));
}

/* The binary digits of 2/pi, 32 to a word, after one word for those before the point. */
TOPSEL_FUNC uint64_t topsel_two_over_pi_word(uint32_t word) {
    const uint64_t first = 0x00000000A2F9836EUL, second = 0x4E441529FC2757D1UL;
    const uint64_t third = 0xF534DDC0DB629599UL, fourth = 0x3C439041FE5163ABUL;
    const uint64_t pair = word < 4 ? (word < 2 ? first : second) : (word < 6 ? third : fourth);
    return word & 1 ? pair & 0xFFFFFFFFU : pair >> 32;
}

/* A finite magnitude of at least 1/2, in units of 2^-62 quarter turns, modulo a whole turn. */
TOPSEL_FUNC uint64_t topsel_quarter_turns(uint32_t magnitude) {
    int32_t exponent;
    const uint64_t significand = topsel_significand(magnitude, &exponent);
    const uint32_t skipped = (uint32_t)(exponent + 30), word = skipped / 32, shift = skipped % 32;
    const uint64_t high = topsel_two_over_pi_word(word) << 32 | topsel_two_over_pi_word(word + 1);
    const uint64_t low =
        topsel_two_over_pi_word(word + 2) << 32 | topsel_two_over_pi_word(word + 3);
    const uint64_t upper = high << shift | (low >> 1) >> (63 - shift);
    return significand * upper + ((significand * ((low << shift) >> 32)) >> 32);
}

typedef struct {
    float sine, cosine;
} topsel_turn;

/* For any finite angle. */
TOPSEL_FUNC topsel_turn topsel_sincos(float angle) {
    float r = topsel_abs(angle);
    uint32_t quadrant = 0;
    if (r > 0.785F) {
        const uint64_t turns = topsel_quarter_turns(topsel_float_bits(r));
        quadrant = (uint32_t)((turns + ((uint64_t)1 << 61)) >> 62);
        r = (float)(int64_t)(turns << 2) * (TOPSEL_PI * 0x1p-65F);
    }
    const float s = r * r;
    const float sine =
        r + r * s * (-1.0F / 6 + s * (1.0F / 120 + s * (-1.0F / 5040 + s * (1.0F / 362880))));
    const float tail = 1.0F / 24 + s * (-1.0F / 720 + s * (1.0F / 40320 + s * (-1.0F / 3628800)));
    const float cosine = 1.0F + s * (-0.5F + s * tail);
    const float across = quadrant & 1 ? cosine : sine, along = quadrant & 1 ? sine : cosine;
    const topsel_turn turn = {(quadrant >> 1) != (topsel_float_bits(angle) >> 31) ? -across
                                                                                  : across,
                              (quadrant + 1) & 2 ? -along : along};
    return turn;
}

#endif
