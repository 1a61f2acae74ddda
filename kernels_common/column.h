/* One row of a sort's keys or values, and its copy in local memory. */
#ifndef TOPSEL_COLUMN_H
#define TOPSEL_COLUMN_H

#include "rows.h"

typedef struct {
    topsel_pointer at;
    int64_t step;
    TOPSEL_LOCAL uint8_t *stage;
    uint32_t bytes, pitch; /* of an element, and of its copy */
} topsel_column;

/* Has `move` take each element of `column` in the widest units that suit them all. */
#define TOPSEL_EACH_UNIT(move, widest)                                                             \
    do {                                                                                           \
        const uint32_t mixed = (uint32_t)(size_t)column.at | column.bytes | (widest);              \
        const uint32_t unit = mixed & (0U - mixed);                                                \
        TOPSEL_NO_UNROLL                                                                           \
        for (uint32_t done = 0; done < column.bytes;                                               \
             done += unit, column.at += unit, column.stage += unit) {                              \
            topsel_pin(column.at);                                                                 \
            if (unit == 4)                                                                         \
                move(uint32_t, uint32_t);                                                          \
            else if ((widest) == 8 && unit == 8)                                                   \
                move(uint64_t, uint64_t);                                                          \
            else if (unit == 2)                                                                    \
                move(uint16_t, uint16_t);                                                          \
            else                                                                                   \
                move(uint8_t, uint8_t);                                                            \
        }                                                                                          \
    } while (0)

/* Moves an element of a tensor, whatever its size and alignment. */
TOPSEL_FUNC void topsel_move_element(topsel_pointer to, topsel_pointer from, uint32_t bytes) {
    const uint32_t mixed = (uint32_t)(size_t)to | (uint32_t)(size_t)from | bytes | 8;
    const uint32_t unit = mixed & (0U - mixed);
    TOPSEL_NO_UNROLL
    for (uint32_t done = 0; done < bytes; done += unit)
        topsel_store(to + done, unit, topsel_load(from + done, unit));
}

/* Writes the element at `position`, whose key is known, to a place of the outputs. */
TOPSEL_FUNC void topsel_move_columns(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, const topsel_row *row,
                                     uint32_t place, uint32_t position, uint64_t key) {
    const topsel_pointer value =
        topsel_element(params, buffers, row, TOPSEL_RANK_PAYLOAD_OUT, place);
    topsel_store(topsel_element(params, buffers, row, TOPSEL_RANK_KEYS_OUT, place),
                 params->key_bytes, key);
    const topsel_pointer from = topsel_element(params, buffers, row, TOPSEL_RANK_PAYLOAD, position);
    if (params->index_bytes || (params->payload_bytes && !buffers->at[TOPSEL_RANK_PAYLOAD]))
        topsel_store(value, TOPSEL_MAX(params->index_bytes, 4U),
                     buffers->at[TOPSEL_RANK_PAYLOAD] ? *TOPSEL_AS(uint32_t, from) : position);
    else
        topsel_move_element(value, from, params->payload_bytes);
}

#endif
