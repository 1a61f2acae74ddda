/* A solo work-item moves a batch of a sort's elements to their places, one column at a time. */
#ifndef TOPSEL_BATCH_H
#define TOPSEL_BATCH_H

#include "rows.h"

enum { TOPSEL_BATCH = 4096 }; /* elements, at most */

typedef struct {
    const topsel_row *row;
    uint32_t first, count;
    const uint32_t *places; /* for each turn */
    uint32_t pitch;         /* of the places */
    const uint16_t *order;  /* the element of each turn; without it they go in order */
} topsel_batch;

/* From a column's part of the batch to the start of its output row. */
typedef struct {
    topsel_pointer from, to;
    int64_t from_step, to_step;
} topsel_route;

TOPSEL_FUNC topsel_route topsel_route_of(const topsel_rank_params *params,
                                         const topsel_rank_buffers *buffers,
                                         const topsel_batch *batch, int from, int to) {
    const topsel_route route = {topsel_element(params, buffers, batch->row, from, batch->first),
                                topsel_element(params, buffers, batch->row, to, 0),
                                params->walk[from].step, params->walk[to].step};
    return route;
}

TOPSEL_FUNC uint32_t topsel_in_turn(const topsel_batch *batch, uint32_t turn) {
    return batch->order ? batch->order[turn] : turn;
}

TOPSEL_FUNC topsel_pointer topsel_destination(const topsel_batch *batch, const topsel_route *route,
                                              uint32_t turn) {
    return route->to + batch->places[turn * batch->pitch] * route->to_step;
}

/* All is read before any is written, so a row that is one batch can be sorted in place. */
#define TOPSEL_MOVE_UNITS(from_type, to_type)                                                      \
    do {                                                                                           \
        from_type units[TOPSEL_BATCH];                                                             \
        for (uint32_t i = 0; i < batch->count; ++i)                                                \
            units[i] = *TOPSEL_AS(from_type, route.from + i * route.from_step);                    \
        for (uint32_t i = 0; i < batch->count; ++i)                                                \
            *TOPSEL_AS(to_type, topsel_destination(batch, &route, i)) =                            \
                units[topsel_in_turn(batch, i)];                                                   \
    } while (0)

TOPSEL_FUNC void topsel_move_column(const topsel_batch *batch, topsel_route route, uint32_t bytes) {
    const uint32_t mixed = (uint32_t)(size_t)route.to | (uint32_t)(size_t)route.from | bytes | 8;
    const uint32_t unit = mixed & (0U - mixed);
    for (uint32_t done = 0; done < bytes; done += unit, route.from += unit, route.to += unit) {
        if (unit == 4)
            TOPSEL_MOVE_UNITS(uint32_t, uint32_t);
        else if (unit == 8)
            TOPSEL_MOVE_UNITS(uint64_t, uint64_t);
        else if (unit == 2)
            TOPSEL_MOVE_UNITS(uint16_t, uint16_t);
        else
            TOPSEL_MOVE_UNITS(uint8_t, uint8_t);
    }
}

/* Where there is no payload to read, the values are the positions. */
TOPSEL_FUNC void topsel_move_batch(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, const topsel_batch *batch) {
    topsel_move_column(
        batch, topsel_route_of(params, buffers, batch, TOPSEL_RANK_KEYS, TOPSEL_RANK_KEYS_OUT),
        params->key_bytes);
    const topsel_route route =
        topsel_route_of(params, buffers, batch, TOPSEL_RANK_PAYLOAD, TOPSEL_RANK_PAYLOAD_OUT);
    if (!buffers->at[TOPSEL_RANK_PAYLOAD]) {
        for (uint32_t i = 0; params->payload_bytes && i < batch->count; ++i)
            topsel_store(topsel_destination(batch, &route, i), TOPSEL_MAX(params->index_bytes, 4U),
                         batch->first + topsel_in_turn(batch, i));
    } else if (params->index_bytes == 8) {
        TOPSEL_MOVE_UNITS(uint32_t, uint64_t);
    } else {
        topsel_move_column(batch, route, params->payload_bytes);
    }
}

#endif
