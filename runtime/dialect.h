/* The part of the kernel dialect that lets host C compile the kernels' parameter headers and
 * scalar maths. */
#ifndef TOPSEL_DIALECT_H
#define TOPSEL_DIALECT_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define TOPSEL_FUNC static inline __attribute__((unused))
#define TOPSEL_RARE_FUNC TOPSEL_FUNC
#define TOPSEL_UNROLL
#define TOPSEL_NO_UNROLL
#define TOPSEL_HAS_EXACT_DIVIDE 1

TOPSEL_FUNC uint32_t topsel_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

TOPSEL_FUNC float topsel_bits_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#define topsel_popcount(x) ((uint32_t)__builtin_popcount(x))
#define topsel_leading_zeros(x) ((uint32_t)__builtin_clz(x))
#define topsel_leading_zeros64(x) ((uint32_t)__builtin_clzll(x))
#define topsel_device_divide(a, b) ((a) / (b))
#define topsel_device_sqrt sqrtf

#endif
