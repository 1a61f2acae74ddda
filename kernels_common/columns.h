/* Moves keys and their values to their sorted places, through local memory, so that both the reads
 * and the writes are of neighbours. */
#ifndef TOPSEL_COLUMNS_H
#define TOPSEL_COLUMNS_H

#include "column.h"
#include "hand.h"

TOPSEL_FUNC topsel_column topsel_column_of(const topsel_rank_params *params,
                                           const topsel_rank_buffers *buffers,
                                           const topsel_slice *slice, int tensor, bool is_key,
                                           TOPSEL_LOCAL uint8_t *local_memory) {
    const uint32_t bytes = is_key ? params->key_bytes : params->payload_bytes;
    const topsel_column column = {
        buffers->at[tensor] + slice->row.offset[tensor], params->walk[tensor].step,
        local_memory + (is_key ? params->how.places.shared : params->how.places.values) +
            slice->seat.column * (params->piece | 1) * bytes,
        bytes, bytes};
    return column;
}

/* A hand of one-word items has no registers for more. */
#define TOPSEL_HAND_UNIT (TOPSEL_ITEM_WORDS > 1 ? 8 : 4)

#define TOPSEL_STAGE_IN(global_type, local_type)                                                   \
    do {                                                                                           \
        TOPSEL_HAND_ARRAY(local_type, values);                                                     \
        TOPSEL_EACH_IN_HAND (hand, i)                                                              \
            values[i] = *TOPSEL_AS(global_type,                                                    \
                                   column.at + topsel_item_position(hand->item[i]) * column.step); \
        TOPSEL_EACH_IN_HAND (hand, i)                                                              \
            if (i < hand->count)                                                                   \
                *TOPSEL_AS_LOCAL(local_type, column.stage + hand->place[i] * column.pitch) =       \
                    values[i];                                                                     \
    } while (0)

#define TOPSEL_STAGE_OUT(global_type, local_type)                                                  \
    do {                                                                                           \
        TOPSEL_EACH_IN_HAND (hand, i) {                                                            \
            const uint32_t index = topsel_hand_index(hand, i);                                     \
            const local_type value =                                                               \
                *TOPSEL_AS_LOCAL(local_type, column.stage + index * column.pitch);                 \
            const topsel_pointer to = column.at + index * column.step;                             \
            if (i < hand->count)                                                                   \
                *TOPSEL_AS(global_type, to) = value;                                               \
        }                                                                                          \
    } while (0)

TOPSEL_FUNC void topsel_stage_in(topsel_column column, const topsel_hand *hand) {
    TOPSEL_EACH_UNIT(TOPSEL_STAGE_IN, TOPSEL_HAND_UNIT);
}

TOPSEL_FUNC void topsel_stage_out(topsel_column column, const topsel_hand *hand, uint32_t begin,
                                  bool widens) {
    column.at += begin * column.step;
    if (widens) {
        topsel_pin(column.at);
        TOPSEL_STAGE_OUT(uint64_t, uint32_t);
        return;
    }
    TOPSEL_EACH_UNIT(TOPSEL_STAGE_OUT, TOPSEL_HAND_UNIT);
}

/* Asks for the values now, which are not needed until the keys are ranked. */
TOPSEL_FUNC void topsel_prefetch_values(const topsel_rank_params *params,
                                        const topsel_rank_buffers *buffers, const topsel_row *row,
                                        const topsel_hand *hand) {
    if (buffers->at[TOPSEL_RANK_PAYLOAD]) {
        const topsel_pointer values = topsel_row_start(buffers, row, TOPSEL_RANK_PAYLOAD);
        TOPSEL_EACH_IN_HAND (hand, i)
            topsel_prefetch(values + hand->place[i] * params->walk[TOPSEL_RANK_PAYLOAD].step);
    }
}

/* For a hand that has its places. Where there is no payload to read, the values are the positions.
 * Needs a barrier after it. */
TOPSEL_FUNC void topsel_read_columns(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                     const topsel_hand *hand, TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_column values =
        topsel_column_of(params, buffers, slice, TOPSEL_RANK_PAYLOAD, false, local_memory);
    topsel_stage_in(topsel_column_of(params, buffers, slice, TOPSEL_RANK_KEYS, true, local_memory),
                    hand);
    if (buffers->at[TOPSEL_RANK_PAYLOAD]) {
        topsel_stage_in(values, hand);
    } else if (values.bytes) {
        TOPSEL_LOCAL uint32_t *positions = TOPSEL_AS_LOCAL(uint32_t, values.stage);
        TOPSEL_EACH_IN_HAND (hand, i)
            if (i < hand->count)
                positions[hand->place[i]] = topsel_item_position(hand->item[i]);
    }
}

/* To the places from `begin` on. */
TOPSEL_FUNC void topsel_write_columns(const topsel_rank_params *params,
                                      const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                      const topsel_hand *hand, uint32_t begin,
                                      TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_stage_out(
        topsel_column_of(params, buffers, slice, TOPSEL_RANK_KEYS_OUT, true, local_memory), hand,
        begin, false);
    topsel_stage_out(
        topsel_column_of(params, buffers, slice, TOPSEL_RANK_PAYLOAD_OUT, false, local_memory),
        hand, begin, params->index_bytes == 8);
}

#endif
