/* The first step of a sort: each team sorts a tile of its row. */
#include "sort_hand.h"

/* Moves both ends back to where their segments start. */
TOPSEL_FUNC topsel_range topsel_snap_to_segments(const topsel_rank_params *params,
                                                 const topsel_rank_buffers *buffers,
                                                 topsel_range tile) {
    const topsel_range all = topsel_all_segments(params);
    const topsel_range snapped = {topsel_segment_of(params, buffers, tile.begin, all).begin,
                                  topsel_segment_of(params, buffers, tile.end, all).begin};
    return snapped;
}

TOPSEL_KERNEL void topsel_sort_tiles(TOPSEL_RANK_ARGUMENTS) {
    topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const bool idle = topsel_sort_is_idle(&params, buffers.at[TOPSEL_RANK_LENGTHS]);
    if (idle && !TOPSEL_ONE_PATH)
        return;
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    const uint32_t length = topsel_sorted_length(&params, &buffers, &slice.row);
    if (params.counted && params.thinning == 1 && length <= params.piece)
        buffers.at[TOPSEL_RANK_ITEMS] = buffers.at[TOPSEL_RANK_SPARE];
    const bool snaps = topsel_are_short_segments(&params, &buffers);
    const uint32_t pitch = params.piece - (snaps ? topsel_longest_segment(&params, &buffers) : 0);
    uint32_t begin = slice.seat.worker * pitch;
    if (idle || begin >= length || (params.short_segment && !snaps))
        return;
    do {
        topsel_range tile = {begin, TOPSEL_MIN(begin + pitch, length)};
        if (snaps)
            tile = topsel_snap_to_segments(&params, &buffers, tile);
        topsel_hand hand;
        topsel_deal(&params, &slice.seat, slice.seat.exists ? tile.end - tile.begin : 0, &hand);
        TOPSEL_EACH_IN_HAND (&hand, i)
            hand.place[i] = tile.begin + topsel_hand_index(&hand, i);
        topsel_sort_hand(&params, &buffers, slice, &hand, tile, TOPSEL_ARENA);
        begin += params.workers * pitch;
    } while (begin < length);
}

/* Clamps each offset to between the largest before it and the axis length, and finds the longest
 * segment. Each group has a stretch of them. If there are several, a first launch finds the largest
 * of each stretch. */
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
