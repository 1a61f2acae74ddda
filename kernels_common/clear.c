/* Zeroes counters and histograms, since a workspace may start with any contents. */
#include "memory.h"

#define TOPSEL_CLEAR_LIST(tensor, slice) slice(words)
TOPSEL_DECLARE_BUFFERS(TOPSEL_CLEAR_LIST);

/* A work-item has a vector of the words, which `params` counts. */
TOPSEL_KERNEL void topsel_clear(TOPSEL_ARGUMENTS(uint64_t, TOPSEL_CLEAR_LIST)) {
    topsel_admit_next_launch();
    const uint64_t first = ((uint64_t)TOPSEL_GROUP_ID * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID) * 4;
    TOPSEL_GLOBAL uint32_t *words = TOPSEL_AS(uint32_t, TOPSEL_SLICE(words));
    const topsel_wide zeros = {{0, 0, 0, 0}};
    if (first + 4 <= params) {
        *TOPSEL_AS(topsel_wide, words + first) = zeros;
        return;
    }
    TOPSEL_NO_UNROLL
    for (uint64_t i = first; i < params; ++i)
        words[i] = 0;
}
