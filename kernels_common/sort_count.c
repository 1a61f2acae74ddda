/* Sorts a short row in one launch of many groups. Each reads the whole row, and finds the places of
 * a few elements by counting those that come before them. */
#include "column.h"
#include "hand.h"
#include "sample.h"
#include "segments.h"

TOPSEL_FUNC void topsel_read_items(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                   TOPSEL_LOCAL topsel_item *items) {
    topsel_hand hand;
    TOPSEL_NO_UNROLL
    for (uint32_t first = TOPSEL_LOCAL_ID; first < params->length;
         first += TOPSEL_HAND * TOPSEL_GROUP_SIZE) {
        hand.count = topsel_ceil_div(params->length - first, TOPSEL_GROUP_SIZE);
        TOPSEL_ALL_OF_HAND (&hand, i)
            hand.place[i] = TOPSEL_MIN(first + i * TOPSEL_GROUP_SIZE, params->length - 1);
        topsel_fetch_hand(params, buffers, slice, &hand);
        TOPSEL_EACH_IN_HAND (&hand, i)
            if (i < hand.count)
                items[hand.place[i]] = hand.item[i];
    }
}

typedef struct TOPSEL_ALIGNED(16) {
    topsel_item first, second;
} topsel_two_items;

/* Counts over one of 2^shift shares of the segment, two items at a time. */
TOPSEL_FUNC uint32_t topsel_count_in_share(TOPSEL_LOCAL const topsel_item *items,
                                           topsel_range segment, uint32_t sharer, uint32_t shift,
                                           topsel_item item) {
    const topsel_range twos = {(segment.begin + 1) / 2, segment.end / 2};
    const uint32_t share = (twos.end - twos.begin + (1U << shift) - 1) >> shift;
    const uint32_t begin = twos.begin + sharer * share, end = TOPSEL_MIN(begin + share, twos.end);
    topsel_wins count = 0;
    if (sharer == 0 && segment.begin % 2)
        topsel_count_if_less(&count, items[segment.begin], item);
    if (sharer == 0 && segment.end % 2)
        topsel_count_if_less(&count, items[segment.end - 1], item);
    TOPSEL_UNROLL_BY_EIGHT
    for (uint32_t i = begin; i < end; ++i) {
        const topsel_two_items two = TOPSEL_AS_LOCAL(const topsel_two_items, items)[i];
        topsel_count_if_less(&count, two.first, item);
        topsel_count_if_less(&count, two.second, item);
    }
    return (uint32_t)count;
}

/* Searches every so many of the sorted runs that the segment has a part of. */
TOPSEL_FUNC uint32_t topsel_count_in_runs(TOPSEL_LOCAL const topsel_item *items,
                                          topsel_range segment, uint32_t run, uint32_t sharer,
                                          uint32_t sharers, topsel_item item) {
    uint32_t count = 0;
    TOPSEL_NO_UNROLL
    for (uint32_t start = sharer * run; start < segment.end; start += sharers * run) {
        topsel_range left = {topsel_clamp_to(segment, start),
                             topsel_clamp_to(segment, start + run)};
        count -= left.begin;
        TOPSEL_NO_UNROLL
        while (left.begin < left.end) {
            const uint32_t middle = (left.begin + left.end) / 2;
            if (topsel_item_less(items[middle], item))
                left.begin = middle + 1;
            else
                left.end = middle;
        }
        count += left.begin;
    }
    return count;
}

/* A group places `piece` elements, a power of two. Work-items that are that far apart count for the
 * same one, each over a share of its segment. If the row is in sorted runs, they search those. */
TOPSEL_KERNEL void topsel_sort_count(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    TOPSEL_LOCAL uint32_t *places = TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA);
    TOPSEL_LOCAL topsel_item *items = TOPSEL_AS_LOCAL(topsel_item, places + params.piece);
    const uint32_t own = TOPSEL_LOCAL_ID & (params.piece - 1);
    const uint32_t piece_shift = topsel_ceil_log2(params.piece);
    topsel_await_last_launch();
    /* PoCL 3.1 miscompiles this return, which only saves time. */
    if (!TOPSEL_ONE_PATH && topsel_are_short_segments(&params, &buffers))
        return;
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    const uint32_t position = TOPSEL_MIN(slice.seat.worker * params.piece + own, params.length - 1);
    const bool delivers = slice.seat.worker * params.piece + TOPSEL_LOCAL_ID == position &&
                          TOPSEL_LOCAL_ID < params.piece;
    if (TOPSEL_LOCAL_ID < params.piece)
        places[own] = 0;
    if (delivers && buffers.at[TOPSEL_RANK_PAYLOAD])
        topsel_prefetch(
            topsel_element(&params, &buffers, &slice.row, TOPSEL_RANK_PAYLOAD, position));
    topsel_read_items(&params, &buffers, &slice, items);
    topsel_range segment = {0, params.length};
    if (params.offset_count)
        segment = topsel_part_in(segment, topsel_segment_of(&params, &buffers, position));
    topsel_barrier();
    const uint32_t sharers = 1U << (params.team_shift - piece_shift),
                   sharer = TOPSEL_LOCAL_ID >> piece_shift;
    const topsel_item item = items[position];
    topsel_atomic_add(
        &places[own],
        params.run
            ? topsel_count_in_runs(items, segment, params.run, sharer, sharers, item)
            : topsel_count_in_share(items, segment, sharer, params.team_shift - piece_shift, item));
    topsel_barrier();
    const uint32_t place = segment.begin + places[own];
    if (delivers && params.by_columns)
        topsel_move_columns(&params, &buffers, &slice.row, place, position,
                            topsel_item_key(&params, &buffers, &slice.row, item));
    else if (delivers && place < params.keep)
        topsel_deliver(&params, &buffers, &slice, place, item);
}

/* Copies a key from each stretch of `spacing` to the outputs: any one, or if there are values to go
 * with it the first. */
TOPSEL_KERNEL void topsel_sort_draw(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_seat seat = topsel_take_seat(&params);
    const topsel_row row = topsel_find_row(&params, seat.index);
    const uint32_t sample = seat.worker * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID;
    const uint32_t place =
        params.payload_bytes
            ? sample * params.spacing
            : TOPSEL_MIN(topsel_sample_place(params.spacing, 0, sample), params.length - 1);
    topsel_await_last_launch();
    if (sample < params.keep && !topsel_are_short_segments(&params, &buffers))
        topsel_move_columns(&params, &buffers, &row, sample, place,
                            topsel_load_key(&params, &buffers, &row, place));
}
