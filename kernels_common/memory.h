/* Loads and stores whose width is a run-time value. */
#ifndef TOPSEL_MEMORY_H
#define TOPSEL_MEMORY_H

#include "number.h"

typedef TOPSEL_GLOBAL uint8_t *topsel_pointer;

#define TOPSEL_AS(type, pointer) ((TOPSEL_GLOBAL type *)(pointer))
#define TOPSEL_AS_LOCAL(type, pointer) ((TOPSEL_LOCAL type *)(pointer))

/* The buffers of a kernel's list, as the elements of an array. */
#define TOPSEL_LISTED_TENSOR(name) TOPSEL_AT(name),
#define TOPSEL_LISTED_SLICE(name) TOPSEL_SLICE(name),
#define TOPSEL_POINTERS(list) list(TOPSEL_LISTED_TENSOR, TOPSEL_LISTED_SLICE)

typedef struct TOPSEL_ALIGNED(16) {
    uint32_t word[4];
} topsel_wide;

TOPSEL_FUNC uint32_t topsel_load_narrow(topsel_pointer at, uint32_t bytes) {
    return bytes == 4 ? *TOPSEL_AS(uint32_t, at) : (bytes == 2 ? *TOPSEL_AS(uint16_t, at) : *at);
}

TOPSEL_FUNC uint64_t topsel_load(topsel_pointer at, uint32_t bytes) {
    return bytes == 8 ? *TOPSEL_AS(uint64_t, at) : topsel_load_narrow(at, bytes);
}

TOPSEL_FUNC void topsel_store(topsel_pointer at, uint32_t bytes, uint64_t bits) {
    if (bytes == 4)
        *TOPSEL_AS(uint32_t, at) = (uint32_t)bits;
    else if (bytes == 8)
        *TOPSEL_AS(uint64_t, at) = bits;
    else if (bytes == 2)
        *TOPSEL_AS(uint16_t, at) = (uint16_t)bits;
    else
        *at = (uint8_t)bits;
}

/* An int32 or an int64. */
TOPSEL_FUNC int64_t topsel_load_index(topsel_pointer at, uint32_t bytes) {
    return bytes == 8 ? *TOPSEL_AS(int64_t, at) : *TOPSEL_AS(int32_t, at);
}

/* A length or offset from device memory, clamped to [0, most]. */
TOPSEL_FUNC uint32_t topsel_load_length(topsel_pointer at, uint32_t bytes, uint32_t most) {
    const int64_t length = topsel_load_index(at, bytes);
    return length < 0 ? 0 : (uint32_t)TOPSEL_MIN(length, (int64_t)most);
}

TOPSEL_FUNC float topsel_load_float(topsel_pointer at, uint32_t format, float scale,
                                    int32_t zero_point) {
    return topsel_to_float(topsel_load(at, format & TOPSEL_FORMAT_BYTES), format, scale,
                           zero_point);
}

#endif
