/* Moves the pieces of a row between global and local memory, for sort. With p merge passes still to
 * go a row lies in ITEMS if p is even, else in SPARE, so it ends in ITEMS however many passes its
 * own length needs. */
#ifndef TOPSEL_PIECES_H
#define TOPSEL_PIECES_H

#include "rows.h"

TOPSEL_FUNC TOPSEL_GLOBAL topsel_item *topsel_row_items(const topsel_rank_params *params,
                                                        const topsel_rank_buffers *buffers,
                                                        uint64_t row, uint32_t passes_left) {
    const topsel_pointer items =
        passes_left % 2 ? buffers->at[TOPSEL_RANK_SPARE] : buffers->at[TOPSEL_RANK_ITEMS];
    return TOPSEL_AS(topsel_item, items) + row * params->length;
}

/* The positions to sort. Counted rows are never grouped, so one length serves a whole group. */
TOPSEL_FUNC uint32_t topsel_sorted_length(const topsel_rank_params *params,
                                          const topsel_rank_buffers *buffers,
                                          const topsel_row *row) {
    return params->counted ? topsel_row_length(params, buffers, row) : params->length;
}

/* A team loads the `count` items of its row from `begin` on. Each starts its loads together. */
TOPSEL_FUNC void topsel_load_piece(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, const topsel_seat *seat,
                                   const topsel_row *row, uint32_t begin, uint32_t count,
                                   TOPSEL_LOCAL topsel_item *items) {
    if (params->from_items) {
        TOPSEL_GLOBAL const topsel_item *from =
            topsel_row_items(params, buffers, seat->index, 0) + begin;
        for (uint32_t i = seat->member; i < count; i += seat->team)
            items[i] = from[i];
        return;
    }
    const uint32_t end = TOPSEL_MIN(topsel_row_length(params, buffers, row), begin + count);
    for (uint32_t first = seat->member; first < count; first += seat->team * TOPSEL_MERGE_ITEMS) {
        uint64_t bits[TOPSEL_MERGE_ITEMS];
        TOPSEL_UNROLL
        for (uint32_t j = 0; j < TOPSEL_MERGE_ITEMS; ++j) {
            const uint32_t position = begin + first + j * seat->team;
            bits[j] = position < end ? topsel_load_key(params, buffers, row, position) : 0;
        }
        TOPSEL_UNROLL
        for (uint32_t j = 0; j < TOPSEL_MERGE_ITEMS; ++j) {
            const uint32_t i = first + j * seat->team;
            if (i < count)
                items[i] = begin + i < end
                               ? topsel_key_item(params, buffers, row, begin + i, bits[j])
                               : topsel_no_item();
        }
    }
}

/* A team writes `count` sorted items to the places from `begin` on. */
TOPSEL_FUNC void topsel_store_piece(const topsel_rank_params *params,
                                    const topsel_rank_buffers *buffers, const topsel_seat *seat,
                                    const topsel_row *row, uint32_t begin, uint32_t count,
                                    TOPSEL_LOCAL const topsel_item *items, uint32_t passes_left) {
    if (passes_left || params->to_items) {
        TOPSEL_GLOBAL topsel_item *to =
            topsel_row_items(params, buffers, seat->index, passes_left) + begin;
        for (uint32_t i = seat->member; i < count; i += seat->team)
            to[i] = items[i];
    } else {
        for (uint32_t i = seat->member; i < count; i += seat->team)
            topsel_store_result(params, buffers, row, begin + i, items[i]);
    }
}

#define TOPSEL_EACH_PIECE(params, seat, begin, length)                                             \
    for (uint32_t begin = (seat).worker * (params).piece; (begin) < (length);                      \
         (begin) += (params).workers * (params).piece)

TOPSEL_FUNC uint32_t topsel_passes_after(const topsel_rank_params *params, uint32_t length) {
    return length > params->piece ? topsel_merge_passes(length, params->piece) : 0;
}

#endif
