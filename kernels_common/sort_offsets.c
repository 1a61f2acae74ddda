/* Clamps each offset to between the largest before it and the axis length, and finds the longest
 * segment. Each group has a stretch of them. If there are several, a first launch finds the largest
 * of each stretch. */
#include "collectives.h"
#include "memory.h"
#include "rank_params.h"

TOPSEL_KERNEL void topsel_sort_offsets(TOPSEL_PARAMS(topsel_offsets_params) params,
                                       TOPSEL_BUFFER(raw), TOPSEL_BUFFER(clamped),
                                       TOPSEL_ARENA_ARGUMENT) {
    TOPSEL_GLOBAL uint32_t *clamped = TOPSEL_AS(uint32_t, TOPSEL_AT(clamped)),
                           *longest = clamped + params.count, *largest = longest + 1;
    const uint32_t first = TOPSEL_MIN(
        (TOPSEL_GROUP_ID * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID) * params.share, params.count);
    const uint32_t end = TOPSEL_MIN(first + params.share, params.count);
    const bool earlier = !params.surveys && TOPSEL_LOCAL_ID < TOPSEL_GROUP_ID;
    if (first == 0 && (params.surveys || TOPSEL_GROUP_COUNT == 1))
        *longest = 0;
    topsel_barrier_global();
    uint32_t running = 0;
    for (uint32_t i = first; i < end; ++i) {
        const uint32_t offset =
            topsel_load_length(TOPSEL_AT(raw) + i * params.step, params.bytes, params.most);
        clamped[i] = running = TOPSEL_MAX(running, offset);
    }
    TOPSEL_LOCAL uint32_t *scratch = TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA);
    const uint32_t before =
        topsel_group_scan(TOPSEL_SCAN_MAX, earlier ? largest[TOPSEL_LOCAL_ID] : 0, scratch).total;
    const topsel_prefix prefix =
        topsel_scan_among(TOPSEL_GROUP_SIZE, TOPSEL_SCAN_MAX, running, scratch);
    if (params.surveys && TOPSEL_LOCAL_ID == 0)
        largest[TOPSEL_GROUP_ID] = prefix.total;
    uint32_t last = TOPSEL_MAX(before, prefix.before), length = 0;
    for (uint32_t i = first; i < end && !params.surveys; ++i) {
        const uint32_t offset = TOPSEL_MAX(clamped[i], last);
        length = TOPSEL_MAX(length, i ? offset - last : 0);
        clamped[i] = last = offset;
    }
    if (length)
        topsel_atomic_max(longest, length);
}
