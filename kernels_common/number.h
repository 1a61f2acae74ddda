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

/* Maps a key to an unsigned rank that is lower for a better key. Keys and ranks both lie at the top
 * of their word, so one formula serves every width. A float's sign and magnitude become a signed
 * integer, which ties the zeros; the bias takes -inf to 0, so that negative NaNs wrap round to the
 * top; and the cap ties every NaN. */
typedef struct {
    uint64_t magnitude; /* all bits but the top one for a float, else 0 */
    uint64_t bias, cap;
    uint64_t flip;      /* the key's bits when the largest is best, else 0 */
    uint32_t negation;  /* -1 for a float, else 0 */
    uint32_t direction; /* -1 when the largest is best, else 1 */
    uint32_t shift;     /* 64 less the key's width */
} topsel_key_order;

TOPSEL_FUNC uint64_t topsel_rank64(uint64_t key, topsel_key_order order) {
    const uint64_t negative = (uint64_t)((int64_t)key >> 63);
    const uint64_t biased =
        (key ^ (negative & order.magnitude)) + (negative & order.negation & 1) + order.bias;
    return TOPSEL_MIN(biased, order.cap) ^ order.flip;
}

/* The top half of that, for a key of up to 32 bits. The products spare a GPU's integer unit. */
TOPSEL_FUNC uint32_t topsel_rank32(uint32_t key, topsel_key_order order) {
    const uint32_t negative = (uint32_t)((int32_t)key >> 31);
    const uint32_t number =
        negative * order.negation + (key ^ (negative & (uint32_t)(order.magnitude >> 32)));
    const uint32_t biased = number + (uint32_t)(order.bias >> 32);
    return TOPSEL_MIN(biased, (uint32_t)(order.cap >> 32)) * order.direction +
           (uint32_t)(order.flip >> 32);
}

/* Stores a key that has this rank, and says whether it is the only one: a zero or a NaN is not. */
TOPSEL_FUNC bool topsel_unrank32(uint32_t rank, topsel_key_order order, uint32_t *key) {
    const uint32_t biased = rank ^ (uint32_t)(order.flip >> 32),
                   bias = (uint32_t)(order.bias >> 32);
    *key = order.negation && biased < bias ? TOPSEL_SIGN_BIT | (bias - biased) : biased - bias;
    return !order.negation || (biased != bias && biased != (uint32_t)(order.cap >> 32));
}

/* Of float32 scores, of which the largest is best. */
TOPSEL_FUNC topsel_key_order topsel_score_order(void) {
    const uint64_t infinity = (uint64_t)TOPSEL_INFINITY_BITS << 32, unit = (uint64_t)1 << 32;
    const topsel_key_order order = {
        ~(uint64_t)0 >> 1, infinity, 2 * infinity + unit, 0 - unit, ~0U, ~0U, 32};
    return order;
}

TOPSEL_FUNC uint32_t topsel_score_rank(float score) {
    return topsel_rank32(topsel_float_bits(score), topsel_score_order());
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
