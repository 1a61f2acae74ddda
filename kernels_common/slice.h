/* A team's row, which is a tensor's or a list of items that an earlier kernel made from it. */
#ifndef TOPSEL_SLICE_H
#define TOPSEL_SLICE_H

#include "rows.h"

/* With this many items, a work-item holds only their ranks: the positions follow from its seat. */
#define TOPSEL_HOLDS_RANKS (TOPSEL_ITEMS == 32)

typedef struct {
    topsel_seat seat;
    topsel_row row;
    TOPSEL_GLOBAL const topsel_item *list;
    uint32_t end;    /* of the row or the list */
    uint32_t stride; /* from one of a member's vectors to its next */
    bool listed, to_items;
} topsel_slice;

/* A sieve's list is of no use if it overflowed or fell short, and then the row itself is read. */
TOPSEL_FUNC topsel_slice topsel_open_slice(const topsel_rank_params *params,
                                           const topsel_rank_buffers *buffers) {
    topsel_slice slice;
    slice.seat = topsel_take_seat(params);
    slice.row = topsel_find_row(params, slice.seat.index);
    slice.stride = slice.seat.team * TOPSEL_VECTOR;
    slice.list =
        TOPSEL_AS(topsel_item, buffers->at[TOPSEL_RANK_SPARE]) + slice.seat.index * params->listed;
    slice.listed = !TOPSEL_HOLDS_RANKS && params->from_items;
    slice.to_items = params->to_items;
    slice.end = params->listed;
    if (slice.listed && params->sieved) {
        slice.end = TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_COUNTS])[slice.seat.index];
        slice.listed = slice.end >= params->keep && slice.end <= params->listed;
    }
    if (!slice.listed)
        slice.end = topsel_row_length(params, buffers, &slice.row);
    slice.end = slice.seat.exists ? slice.end : 0;
    return slice;
}

/* The first step of a top-k kernel that may start early. One that writes a list has a successor. */
TOPSEL_FUNC void topsel_join_chain(const topsel_rank_params *params) {
    if (params->to_items) {
        topsel_admit_next_launch();
    }
    topsel_await_last_launch();
}

/* Call this before delivering, so that the seat and the outputs' offsets take no registers until
 * then. */
TOPSEL_FUNC void topsel_find_outputs(const topsel_rank_params *params, topsel_slice *slice) {
    slice->seat = topsel_take_seat(params);
    slice->row = topsel_find_row(params, slice->seat.index);
}

/* The item at a place of the row or the list. */
TOPSEL_FUNC topsel_item topsel_fetch(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                     uint32_t place) {
    if (slice->listed)
        return slice->list[place];
    return topsel_key_item(params, buffers, &slice->row, place,
                           topsel_load_key(params, buffers, &slice->row, place));
}

/* Readies a fetched item for a sort: padding becomes distinct. */
TOPSEL_FUNC topsel_item topsel_settle(const topsel_slice *slice, uint32_t place, topsel_item item) {
    return topsel_item_pick(place >= slice->end || topsel_item_position(item) == ~0U,
                            topsel_make_item(~(uint64_t)0, ~(uint64_t)0, TOPSEL_SIGN_BIT | place),
                            item);
}

TOPSEL_FUNC bool topsel_is_padding(topsel_item item) {
    return topsel_item_position(item) >= TOPSEL_SIGN_BIT;
}

/* Writes a chosen item to the next kernel's list, or to the outputs. */
TOPSEL_FUNC void topsel_deliver(const topsel_rank_params *params,
                                const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                uint32_t slot, topsel_item item) {
    if (slice->to_items)
        TOPSEL_AS(topsel_item, buffers->at[TOPSEL_RANK_ITEMS])
    [slice->seat.index * params->room + slot] = item;
    else topsel_store_result(params, buffers, &slice->row, slot, item);
}

/* The team pads the slots from `first` up to `end`. */
TOPSEL_FUNC void topsel_deliver_padding(const topsel_rank_params *params,
                                        const topsel_rank_buffers *buffers,
                                        const topsel_slice *slice, uint32_t first, uint32_t end) {
    for (uint32_t slot = first + slice->seat.member; slice->seat.exists && slot < end;
         slot += slice->seat.team)
        topsel_deliver(params, buffers, slice, slot, topsel_no_item());
}

#endif
