/* Turns a row of a strided tensor into items, and ranked items into the caller's outputs. */
#ifndef TOPSEL_ROWS_H
#define TOPSEL_ROWS_H

#include "item.h"
#include "memory.h"
#include "rank_params.h"

typedef struct {
    topsel_pointer at[TOPSEL_RANK_BUFFERS];
} topsel_rank_buffers;

#define TOPSEL_RANK_LIST(tensor, slice)                                                            \
    tensor(keys) tensor(lengths) tensor(ties) tensor(payload) tensor(keys_out) tensor(indices_out) \
        slice(offsets) slice(items) slice(spare) slice(counts) slice(tallies) slice(bounds)
TOPSEL_DECLARE_BUFFERS(TOPSEL_RANK_LIST);

#define TOPSEL_RANK_ARGUMENTS TOPSEL_ARGUMENTS(topsel_rank_params, TOPSEL_RANK_LIST)
#define TOPSEL_RANK_POINTERS TOPSEL_POINTERS(TOPSEL_RANK_LIST)

/* Where a row starts in each tensor. The outermost dimension needs no division. */
typedef struct {
    int64_t offset[TOPSEL_RANK_TENSORS];
} topsel_row;

TOPSEL_FUNC topsel_row topsel_find_row(const topsel_rank_params *params, uint64_t index) {
    topsel_row row = {{0}};
    TOPSEL_NO_UNROLL
    for (uint32_t d = 0; d + 1 < params->dims; ++d) {
        const uint64_t rest = index / params->size[d];
        const int64_t coordinate = (int64_t)(index - rest * params->size[d]);
        TOPSEL_UNROLL
        for (int t = 0; t < TOPSEL_RANK_TENSORS; ++t)
            row.offset[t] += coordinate * params->stride[d][t];
        index = rest;
    }
    TOPSEL_UNROLL
    for (int t = 0; t < TOPSEL_RANK_TENSORS; ++t)
        row.offset[t] += (int64_t)index * params->walk[t].outer;
    return row;
}

/* A work-item's place in its group. One whose row is past the last stands in for row 0. */
typedef struct {
    uint64_t index; /* of its row */
    uint32_t column, member, team, worker;
    bool exists;
} topsel_seat;

TOPSEL_FUNC topsel_seat topsel_take_seat(const topsel_rank_params *params) {
    uint32_t id = TOPSEL_LOCAL_ID;
    topsel_afresh(id);
    const uint32_t line = id >> params->chunk_shift;
    const uint32_t band = params->workers > 1 ? TOPSEL_GROUP_ID / params->workers : TOPSEL_GROUP_ID;
    topsel_seat seat;
    seat.team = TOPSEL_SOLO ? 1 : 1U << params->team_shift;
    seat.member = line & (seat.team - 1);
    seat.column =
        (line >> params->team_shift << params->chunk_shift) | (id - (line << params->chunk_shift));
    seat.worker = TOPSEL_GROUP_ID - band * params->workers;
    seat.index = (uint64_t)band * params->group_rows + seat.column;
    seat.exists = seat.index < params->rows;
    seat.index = seat.exists ? seat.index : 0;
    return seat;
}

TOPSEL_FUNC topsel_pointer topsel_element(const topsel_rank_params *params,
                                          const topsel_rank_buffers *buffers, const topsel_row *row,
                                          int tensor, uint32_t position) {
    return buffers->at[tensor] + (row->offset[tensor] + position * params->walk[tensor].step);
}

/* The start of a row, for many accesses. */
TOPSEL_FUNC topsel_pointer topsel_row_start(const topsel_rank_buffers *buffers,
                                            const topsel_row *row, int tensor) {
    topsel_pointer start = buffers->at[tensor] + row->offset[tensor];
    topsel_pin(start);
    return start;
}

/* The elements that a row really has. */
TOPSEL_FUNC uint32_t topsel_row_length(const topsel_rank_params *params,
                                       const topsel_rank_buffers *buffers, const topsel_row *row) {
    if (!buffers->at[TOPSEL_RANK_LENGTHS])
        return params->axis;
    return topsel_load_length(topsel_element(params, buffers, row, TOPSEL_RANK_LENGTHS, 0),
                              params->length_bytes, params->axis);
}

TOPSEL_FUNC uint64_t topsel_load_key(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, const topsel_row *row,
                                     uint32_t position) {
    const topsel_pointer at = topsel_element(params, buffers, row, TOPSEL_RANK_KEYS, position);
    return TOPSEL_ITEM_WORDS == 1 ? topsel_load_narrow(at, params->key_bytes)
                                  : topsel_load(at, params->key_bytes);
}

/* A key without input indices starts an item's first word. */
TOPSEL_FUNC topsel_item topsel_plain_item(uint64_t rank, uint32_t position) {
    return topsel_make_item(rank >> 32, rank << 32, position);
}

/* The item of the element at `position`, whose key has these bits. Input indices rank after the
 * key. */
TOPSEL_FUNC topsel_item topsel_key_item(const topsel_rank_params *params,
                                        const topsel_rank_buffers *buffers, const topsel_row *row,
                                        uint32_t position, uint64_t bits) {
    if (TOPSEL_ITEM_WORDS == 1)
        return topsel_make_item(
            0, topsel_rank32((uint32_t)bits << (params->order.shift - 32), params->order),
            position);
    const uint64_t rank =
        topsel_rank64(bits << params->order.shift, params->order) >> params->order.shift;
    if (buffers->at[TOPSEL_RANK_TIES]) {
        const int64_t tie = topsel_load_index(
            topsel_element(params, buffers, row, TOPSEL_RANK_TIES, position), params->tie_bytes);
        return topsel_item_pick(tie < 0, topsel_no_item(),
                                topsel_make_item(rank, (uint64_t)tie, position));
    }
    return topsel_plain_item(rank, position);
}

/* The bits in which the items of a top-k can differ. */
TOPSEL_FUNC topsel_item topsel_item_bits(const topsel_rank_params *params,
                                         const topsel_rank_buffers *buffers) {
    const uint64_t key = ~(uint64_t)0 >> (64 - 8 * params->key_bytes);
    const uint32_t position = topsel_ceil_pow2(params->axis) - 1;
    if (buffers->at[TOPSEL_RANK_TIES])
        return topsel_make_item(key, ~(uint64_t)0 >> (65 - 8 * params->tie_bytes), position);
    return TOPSEL_ITEM_WORDS == 1 ? topsel_make_item(0, key << (params->order.shift - 32), position)
                                  : topsel_plain_item(key, position);
}

/* The bits of an item's key. A narrow one's rank usually tells them, which saves a load. */
TOPSEL_FUNC uint64_t topsel_item_key(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, const topsel_row *row,
                                     topsel_item item) {
    uint32_t key;
    if (TOPSEL_ITEM_WORDS == 1 &&
        topsel_unrank32((uint32_t)(item.word[0] >> 32), params->order, &key))
        return key >> (params->order.shift - 32);
    return topsel_load_key(params, buffers, row, topsel_item_position(item));
}

/* Writes the element that `item` stands for, or padding, to place `slot` of every output. */
TOPSEL_FUNC void topsel_store_result(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, const topsel_row *row,
                                     uint32_t slot, topsel_item item) {
    const uint32_t position = topsel_item_position(item);
    const bool real = position < params->axis;
    if (buffers->at[TOPSEL_RANK_KEYS_OUT])
        topsel_store(topsel_element(params, buffers, row, TOPSEL_RANK_KEYS_OUT, slot),
                     params->key_bytes,
                     real ? topsel_item_key(params, buffers, row, item) : params->pad_bits);
    if (buffers->at[TOPSEL_RANK_INDICES_OUT]) {
        int64_t index = real ? (int64_t)position : -1;
        if (TOPSEL_ITEM_WORDS > 1 && real && buffers->at[TOPSEL_RANK_TIES])
            index =
                topsel_load_index(topsel_element(params, buffers, row, TOPSEL_RANK_TIES, position),
                                  params->tie_bytes);
        topsel_store(topsel_element(params, buffers, row, TOPSEL_RANK_INDICES_OUT, slot),
                     params->index_bytes, (uint64_t)index);
    }
}

#endif
