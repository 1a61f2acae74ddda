/* Samples of a row. Each lies in a stratum of its own at a hashed place, so the odds of a poor
 * bound are the same for any keys. */
#ifndef TOPSEL_SAMPLE_H
#define TOPSEL_SAMPLE_H

#include "basics.h"

/* Sample `index`, in one of a row's independent draws. */
TOPSEL_FUNC uint32_t topsel_sample_place(uint32_t stratum, uint32_t draw, uint32_t index) {
    uint32_t hash = (index + draw * 0x9E3779B1U + 1) * 0x85EBCA6BU;
    hash = (hash ^ hash >> 15) * 0xC2B2AE35U;
    hash = (hash ^ hash >> 13) * 0x27D4EB2FU;
    return index * stratum + (uint32_t)((uint64_t)hash * stratum >> 32);
}

/* How many of the best samples it takes for `keep` elements to reach the last of them, but for odds
 * of about 1e-5. The root is rough, and need only be high enough. */
TOPSEL_FUNC uint32_t topsel_samples_for(uint32_t keep, uint32_t stratum) {
    const uint32_t sixteenths = 16 * keep / stratum + 1;
    const uint32_t half_bits = topsel_ceil_log2(sixteenths) / 2;
    const uint32_t four_roots = ((sixteenths >> half_bits) + (1U << half_bits)) / 2;
    return TOPSEL_MIN(sixteenths / 16 + four_roots + 4, keep);
}

#endif
