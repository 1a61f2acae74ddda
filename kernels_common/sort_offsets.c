/* Clamps each offset to between the largest before it and the axis length, finds the longest
 * segment, and puts up the signposts. Each group has a stretch of the offsets. If there are
 * several, a first launch finds the largest of each stretch. */
#include "collectives.h"
#include "segments.h"

/* Those from the largest offset before the group's up to its own largest, or for the last group to
 * the end. Only its own offsets can lie among them. */
TOPSEL_FUNC void topsel_put_up_signposts(const topsel_offsets_params *params,
                                         TOPSEL_GLOBAL uint32_t *clamped, topsel_range places) {
    const uint32_t stretch = TOPSEL_GROUP_SIZE * params->share, shift = params->post_shift;
    const topsel_range own = {TOPSEL_MIN(TOPSEL_GROUP_ID * stretch, params->count),
                              TOPSEL_MIN((TOPSEL_GROUP_ID + 1) * stretch, params->count)};
    const uint32_t end = TOPSEL_GROUP_ID + 1 < TOPSEL_GROUP_COUNT
                             ? topsel_ceil_div(places.end, 1U << shift)
                             : topsel_last_signpost(params->count) + 1;
    TOPSEL_NO_UNROLL
    for (uint32_t post = topsel_ceil_div(places.begin, 1U << shift) + TOPSEL_LOCAL_ID; post < end;
         post += TOPSEL_GROUP_SIZE)
        clamped[params->count + 1 + post] = post > params->most >> shift
                                                ? params->count
                                                : topsel_offsets_up_to(clamped, post << shift, own);
}

#define TOPSEL_OFFSETS_LIST(tensor, slice) tensor(raw) slice(clamped)
TOPSEL_DECLARE_BUFFERS(TOPSEL_OFFSETS_LIST);

TOPSEL_KERNEL void topsel_sort_offsets(TOPSEL_ARGUMENTS(topsel_offsets_params,
                                                        TOPSEL_OFFSETS_LIST)) {
    TOPSEL_GLOBAL uint32_t *clamped = TOPSEL_AS(uint32_t, TOPSEL_SLICE(clamped)),
                           *longest = clamped + params.count,
                           *largest = longest + topsel_last_signpost(params.count) + 2;
    const uint32_t first = TOPSEL_MIN(
        (TOPSEL_GROUP_ID * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID) * params.share, params.count);
    const uint32_t end = TOPSEL_MIN(first + params.share, params.count);
    const bool earlier = !params.surveys && TOPSEL_LOCAL_ID < TOPSEL_GROUP_ID;
    if (first == 0 && (params.surveys || TOPSEL_GROUP_COUNT == 1))
        *longest = 0;
    uint32_t running = 0;
    for (uint32_t i = first; i < end; ++i) {
        const uint32_t offset =
            topsel_load_length(TOPSEL_AT(raw) + i * params.step, params.bytes, params.most);
        clamped[i] = running = TOPSEL_MAX(running, offset);
    }
    TOPSEL_LOCAL uint32_t *scratch = TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA);
    const uint32_t before =
        topsel_group_scan(TOPSEL_SCAN_MAX, earlier ? largest[TOPSEL_LOCAL_ID] : 0, scratch).total;
    const topsel_prefix prefix = topsel_group_scan(TOPSEL_SCAN_MAX, running, scratch);
    if (params.surveys && TOPSEL_LOCAL_ID == 0)
        largest[TOPSEL_GROUP_ID] = prefix.total;
    uint32_t last = TOPSEL_MAX(before, prefix.before), length = 0;
    for (uint32_t i = first; i < end && !params.surveys; ++i) {
        const uint32_t offset = TOPSEL_MAX(clamped[i], last);
        length = TOPSEL_MAX(length, i ? offset - last : 0);
        clamped[i] = last = offset;
    }
    topsel_barrier_global();
    const topsel_range places = {before, TOPSEL_MAX(before, prefix.total)};
    if (!params.surveys)
        topsel_put_up_signposts(&params, clamped, places);
    length = topsel_scan_among(TOPSEL_GROUP_SIZE, TOPSEL_SCAN_MAX, length, scratch).total;
    if (length && TOPSEL_LOCAL_ID == 0)
        topsel_atomic_max(longest, length);
}
