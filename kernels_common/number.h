/* Element types, handled as integers so that no device needs fp16 or fp64. */
#ifndef TOPSEL_NUMBER_H
#define TOPSEL_NUMBER_H

#include "maths.h"

/* A format is a size in bytes, plus one of these. */
enum {
    TOPSEL_FORMAT_BYTES = 0xF,
    TOPSEL_FORMAT_UNSIGNED = 0x00,
    TOPSEL_FORMAT_SIGNED = 0x10,
    TOPSEL_FORMAT_FLOAT = 0x20,
    TOPSEL_FORMAT_BFLOAT = 0x40,
    TOPSEL_FORMAT_F32 = TOPSEL_FORMAT_FLOAT | 4
};

/* Maps a key's bits to an unsigned rank that is lower for a better key. */
typedef struct {
    uint64_t sign;     /* 0 for an unsigned type */
    uint64_t infinity; /* 0 for an integer type */
    uint64_t flip;     /* all of the key's bits when the largest is best, else 0 */
} topsel_key_order;

/* A macro, so that narrow keys are ranked in 32-bit arithmetic. */
#define TOPSEL_DEFINE_RANK(name, type)                                                             \
    TOPSEL_FUNC type name(type bits, topsel_key_order order) {                                     \
        const type sign = (type)order.sign, infinity = (type)order.infinity;                       \
        const type magnitude = bits & (sign - 1);                                                  \
        const type real = bits & sign ? sign - magnitude : sign + magnitude;                       \
        const type floating = magnitude > infinity ? sign + infinity + 1 : real;                   \
        return (infinity ? floating : bits ^ sign) ^ (type)order.flip;                             \
    }
TOPSEL_DEFINE_RANK(topsel_rank32, uint32_t)
TOPSEL_DEFINE_RANK(topsel_rank64, uint64_t)

/* The rank of a float32 score, of which the largest is best. */
TOPSEL_FUNC uint32_t topsel_score_rank(float score) {
    const topsel_key_order order = {TOPSEL_SIGN_BIT, TOPSEL_INFINITY_BITS, 0xFFFFFFFFU};
    return topsel_rank32(topsel_float_bits(score), order);
}

TOPSEL_FUNC float topsel_widen_half(uint32_t bits) {
    const uint32_t magnitude = bits & 0x7FFFU;
    const uint32_t rebias = magnitude < 0x7C00U ? 112U << 23 : 224U << 23;
    const uint32_t wide = magnitude < 0x400U ? topsel_float_bits((float)magnitude * 0x1p-24F)
                                             : (magnitude << 13) + rebias;
    return topsel_bits_float(wide | (bits & 0x8000U) << 16);
}

TOPSEL_RARE_FUNC float topsel_narrow_double(uint64_t bits) {
    const uint32_t sign = (uint32_t)(bits >> 32) & TOPSEL_SIGN_BIT;
    const int32_t exponent = (int32_t)(bits >> 52) & 0x7FF;
    const uint64_t implicit = (uint64_t)1 << 52, fraction = bits & (implicit - 1);
    if (exponent == 0x7FF && fraction)
        return TOPSEL_NAN;
    return topsel_round_to_float(sign, implicit | fraction, exponent - 1075);
}

TOPSEL_FUNC int64_t topsel_sign_extend(uint64_t bits, uint32_t bytes) {
    const uint64_t sign = (uint64_t)1 << (8 * bytes - 1);
    return (int64_t)((bits ^ sign) - sign);
}

/* The nearest float32 to an element. Only integers are dequantised. */
TOPSEL_FUNC float topsel_to_float(uint64_t bits, uint32_t format, float scale, int32_t zero_point) {
    const uint32_t bytes = format & TOPSEL_FORMAT_BYTES;
    if (format == TOPSEL_FORMAT_F32)
        return topsel_bits_float((uint32_t)bits);
    if (format & TOPSEL_FORMAT_BFLOAT)
        return topsel_bits_float((uint32_t)bits << 16);
    if (format & TOPSEL_FORMAT_FLOAT)
        return bytes == 2 ? topsel_widen_half((uint32_t)bits) : topsel_narrow_double(bits);
    const float whole =
        format & TOPSEL_FORMAT_SIGNED ? (float)topsel_sign_extend(bits, bytes) : (float)bits;
    return (whole - (float)zero_point) * scale;
}

#endif
