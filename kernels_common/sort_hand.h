/* The step that every sort kernel ends in: from a hand of places to a sorted stretch of a row. */
#ifndef TOPSEL_SORT_HAND_H
#define TOPSEL_SORT_HAND_H

#include "columns.h"
#include "places.h"
#include "segments.h"

/* The places to sort in a row. A counted row that is one tile leaves no work after that tile's. */
TOPSEL_FUNC uint32_t topsel_sorted_length(const topsel_rank_params *params,
                                          const topsel_rank_buffers *buffers,
                                          const topsel_row *row) {
    if (!params->counted)
        return params->length;
    const uint32_t length = topsel_row_length(params, buffers, row);
    if (length <= params->done_by_tile)
        return 0;
    return params->thinning > 1 ? topsel_ceil_div(length, params->thinning) : length;
}

/* Most launches on a counted list have nothing to do, and must cost as little as can be. */
TOPSEL_FUNC bool topsel_sort_is_idle(const topsel_rank_params *params, topsel_pointer lengths) {
    if (!params->counted)
        return false;
    const uint32_t row = TOPSEL_GROUP_ID / params->workers;
    topsel_admit_next_launch();
    topsel_await_last_launch();
    return TOPSEL_AS(uint32_t, lengths)[row] <= params->done_by_tile;
}

TOPSEL_FUNC void topsel_start_in_segments(const topsel_rank_params *params,
                                          const topsel_rank_buffers *buffers,
                                          const topsel_seat *seat, const topsel_hand *hand,
                                          topsel_range stretch, topsel_dealing *dealing) {
    const uint32_t first = TOPSEL_BIN_START(topsel_row_bin(seat, hand)) - stretch.begin;
    /* The whole hand searches in step, so that its loads are in flight together. */
    TOPSEL_GLOBAL const uint32_t *offsets = TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_OFFSETS]);
    TOPSEL_HAND_ARRAY(uint32_t, found);
    uint32_t left = 0;
    TOPSEL_EACH_IN_HAND (hand, i) {
        const topsel_range near = topsel_segments_near(params, buffers, hand->place[i]);
        found[i] = near.begin;
        left = TOPSEL_MAX(left, near.end - near.begin);
    }
    TOPSEL_NO_UNROLL
    for (; left; left /= 2) {
        const uint32_t step = (left + 1) / 2;
        TOPSEL_EACH_IN_HAND (hand, i) {
            const uint32_t probe = TOPSEL_MIN(found[i] + step, params->offset_count) - 1;
            found[i] += offsets[probe] <= hand->place[i] * params->thinning ? step : 0;
        }
    }
    TOPSEL_EACH_IN_HAND (hand, i) {
        const topsel_range part = topsel_part_in(
            stretch, topsel_numbered_segment(params, buffers, hand->place[i], found[i]));
        dealing->bin[i] = i < hand->count ? topsel_bin(first + part.begin, part.end - part.begin)
                                          : topsel_no_bin(params);
    }
}

/* Each team sorts the elements at its hands' places, which belong in `stretch`. The places count
 * samples, if this is a sort of those. `counts` is a constant, for short rows with no segments.
 * Ends in a barrier. */
TOPSEL_FUNC void topsel_sort_hand(const topsel_rank_params *params,
                                  const topsel_rank_buffers *buffers, topsel_slice slice,
                                  topsel_hand *hand, topsel_range stretch, bool counts,
                                  TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_dealing dealing;
    topsel_start_in_row(params, &slice.seat, hand, &dealing);
    if (!counts && params->offset_count && hand->count)
        topsel_start_in_segments(params, buffers, &slice.seat, hand, stretch, &dealing);
    TOPSEL_EACH_IN_HAND (hand, i)
        hand->place[i] *= params->spacing;
    topsel_prefetch_values(params, buffers, &slice.row, hand);
    topsel_fetch_hand(params, buffers, &slice, hand);
    const uint32_t keep =
        TOPSEL_MIN(stretch.end, params->keep) - TOPSEL_MIN(stretch.begin, params->keep);
    if (counts)
        topsel_count_hand(params, &slice.seat, hand, keep, local_memory);
    else
        topsel_find_places(params, &slice.seat, hand, &dealing, keep, true, local_memory);
    TOPSEL_LOCAL const topsel_item *line = 0;
    if (!params->by_columns)
        line = topsel_line_up(params, &slice.seat, hand, local_memory);
    else if (hand->count)
        topsel_read_columns(params, buffers, &slice, hand, local_memory);
    /* All is read before any is written, so a tile can be sorted in place. */
    topsel_barrier_global();
    if (hand->count) {
        topsel_find_outputs(params, &slice);
        if (params->by_columns)
            topsel_write_columns(params, buffers, &slice, hand, stretch.begin, local_memory);
        for (uint32_t i = 0;
             !params->by_columns && i < hand->count && topsel_hand_index(hand, i) < keep; ++i)
            topsel_deliver(params, buffers, &slice, stretch.begin + topsel_hand_index(hand, i),
                           line[topsel_hand_index(hand, i)]);
    }
    topsel_barrier();
}

#endif
