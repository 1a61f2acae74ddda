/* Zeroes counters and histograms, since a workspace may start with any contents. */
#include "memory.h"

TOPSEL_KERNEL void topsel_clear(TOPSEL_PARAMS(uint64_t) count, TOPSEL_BUFFER(words),
                                TOPSEL_ARENA_ARGUMENT) {
    topsel_admit_next_launch();
    const uint64_t index = (uint64_t)TOPSEL_GROUP_ID * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID;
    if (index < count)
        TOPSEL_AS(uint32_t, TOPSEL_AT(words))[index] = 0;
}
