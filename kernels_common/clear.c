/* Zeroes counters and histograms, since a workspace may start with any contents. */
#include "memory.h"

/* A work-item has a vector of the words. */
TOPSEL_KERNEL void topsel_clear(TOPSEL_PARAMS(uint64_t) count, TOPSEL_BUFFER(words),
                                TOPSEL_ARENA_ARGUMENT) {
    topsel_admit_next_launch();
    const uint64_t first = ((uint64_t)TOPSEL_GROUP_ID * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID) * 4;
    TOPSEL_GLOBAL uint32_t *words = TOPSEL_AS(uint32_t, TOPSEL_AT(words));
    const topsel_wide zeros = {{0, 0, 0, 0}};
    if (first + 4 <= count) {
        *TOPSEL_AS(topsel_wide, words + first) = zeros;
        return;
    }
    TOPSEL_NO_UNROLL
    for (uint64_t i = first; i < count; ++i)
        words[i] = 0;
}
