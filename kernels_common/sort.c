/* The first step of a sort: each team sorts a tile of its row. */
#include "sort_hand.h"

/* Moves both ends back to where their segments start. */
TOPSEL_FUNC topsel_range topsel_snap_to_segments(const topsel_rank_params *params,
                                                 const topsel_rank_buffers *buffers,
                                                 topsel_range tile) {
    const topsel_range snapped = {topsel_segment_of(params, buffers, tile.begin).begin,
                                  topsel_segment_of(params, buffers, tile.end).begin};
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
    const bool are_short = topsel_are_short_segments(&params, &buffers);
    const bool snaps = topsel_snaps(&params);
    const uint32_t pitch =
        are_short ? TOPSEL_MIN(params.piece - topsel_longest_segment(&params, &buffers), params.run)
                  : params.piece;
    uint32_t begin = slice.seat.worker * pitch;
    if (idle || begin >= length || snaps != are_short)
        return;
    do {
        topsel_range tile = {begin, TOPSEL_MIN(begin + pitch, length)};
        if (snaps)
            tile = topsel_snap_to_segments(&params, &buffers, tile);
        topsel_hand hand;
        topsel_deal(&params, &slice.seat, slice.seat.exists ? tile.end - tile.begin : 0, &hand);
        TOPSEL_EACH_IN_HAND (&hand, i)
            hand.place[i] = tile.begin + topsel_hand_index(&hand, i);
        topsel_sort_hand(&params, &buffers, slice, &hand, tile, false, TOPSEL_ARENA);
        begin += params.workers * pitch;
    } while (begin < length);
}

/* A kernel of its own for short, whole rows, which spares the other's registers. */
TOPSEL_KERNEL void topsel_sort_short(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    const topsel_range row = {0, params.length};
    topsel_hand hand;
    topsel_deal(&params, &slice.seat, slice.seat.exists ? row.end : 0, &hand);
    TOPSEL_EACH_IN_HAND (&hand, i)
        hand.place[i] = topsel_hand_index(&hand, i);
    topsel_sort_hand(&params, &buffers, slice, &hand, row, true, TOPSEL_ARENA);
}
