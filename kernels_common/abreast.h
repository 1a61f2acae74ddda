/* A solo work-item takes a few rows abreast, each in a lane, as the work-items of a wave would. A
 * CPU's compiler makes vectors of the loops over lanes, and rows that lie side by side share each
 * memory line. */
#ifndef TOPSEL_ABREAST_H
#define TOPSEL_ABREAST_H

#include "rows.h"

#if TOPSEL_ITEM_WORDS == 1
typedef uint32_t topsel_key_bits;
#else
typedef uint64_t topsel_key_bits;
#endif

/* Lanes past `count` repeat the last row. */
typedef struct {
    int64_t offset[TOPSEL_RANK_TENSORS][TOPSEL_LANES];
    topsel_key_bits key[TOPSEL_LANE_PLACES][TOPSEL_LANES];
    uint32_t count;
    bool adjacent; /* each lane's keys follow the last's */
} topsel_lanes;

/* An item for each lane, word by word. */
typedef struct {
    uint64_t word[TOPSEL_ITEM_WORDS][TOPSEL_LANES];
} topsel_lane_items;

#define TOPSEL_EACH_LANE(lane)                                                                     \
    TOPSEL_AS_VECTORS                                                                              \
    for (uint32_t lane = 0; (lane) < TOPSEL_LANES; ++(lane))

/* The first row of each set of lanes, of the `group_rows` in a group's band. */
#define TOPSEL_EACH_ABREAST(params, band, first)                                                   \
    for (uint64_t first = (uint64_t)(band) * (params)->group_rows,                                 \
                  stop = TOPSEL_MIN((first) + (params)->group_rows, (params)->rows);               \
         (first) < stop; (first) += TOPSEL_LANES)

TOPSEL_FUNC topsel_item topsel_item_in(const topsel_lane_items *items, uint32_t lane) {
    topsel_item item;
    TOPSEL_EACH_WORD (w)
        item.word[w] = items->word[w][lane];
    return item;
}

TOPSEL_FUNC void topsel_put_item(topsel_lane_items *items, uint32_t lane, topsel_item item) {
    TOPSEL_EACH_WORD (w)
        items->word[w][lane] = item.word[w];
}

TOPSEL_FUNC topsel_row topsel_row_in(const topsel_lanes *lanes, uint32_t lane) {
    topsel_row row;
    TOPSEL_UNROLL
    for (int t = 0; t < TOPSEL_RANK_TENSORS; ++t)
        row.offset[t] = lanes->offset[t][lane];
    return row;
}

TOPSEL_FUNC void topsel_put_row(topsel_lanes *lanes, uint32_t lane, topsel_row row) {
    TOPSEL_UNROLL
    for (int t = 0; t < TOPSEL_RANK_TENSORS; ++t)
        lanes->offset[t][lane] = row.offset[t];
}

/* Rows that differ only in their innermost coordinate are evenly spaced. */
TOPSEL_FUNC void topsel_open_lanes(const topsel_rank_params *params, uint64_t first,
                                   topsel_lanes *lanes) {
    lanes->count = (uint32_t)TOPSEL_MIN(params->rows - first, (uint64_t)TOPSEL_LANES);
    const uint32_t last = lanes->count - 1;
    if (params->dims < 2 || first % params->size[0] + last < params->size[0]) {
        const topsel_row row = topsel_find_row(params, first), pitch = topsel_find_row(params, 1);
        TOPSEL_UNROLL
        for (int t = 0; t < TOPSEL_RANK_TENSORS; ++t)
            TOPSEL_EACH_LANE (lane)
                lanes->offset[t][lane] = row.offset[t] + TOPSEL_MIN(lane, last) * pitch.offset[t];
    } else {
        for (uint32_t lane = 0; lane < TOPSEL_LANES; ++lane)
            topsel_put_row(lanes, lane, topsel_find_row(params, first + TOPSEL_MIN(lane, last)));
    }
    const int64_t *keys = lanes->offset[TOPSEL_RANK_KEYS];
    uint32_t apart = 0;
    TOPSEL_EACH_LANE (lane)
        apart |= keys[lane] != keys[0] + lane * params->key_bytes;
    lanes->adjacent = !apart;
}

TOPSEL_FUNC void topsel_load_lanes_of(const topsel_rank_params *params, topsel_pointer keys,
                                      uint32_t places, uint32_t bytes, topsel_lanes *lanes) {
    const int64_t step = params->walk[TOPSEL_RANK_KEYS].step,
                  *offsets = lanes->offset[TOPSEL_RANK_KEYS];
    if (lanes->adjacent) {
        keys += offsets[0];
        for (uint32_t i = 0; i < places; ++i, keys += step) {
            TOPSEL_EACH_LANE (lane)
                lanes->key[i][lane] = (topsel_key_bits)topsel_load(keys + lane * bytes, bytes);
        }
        return;
    }
    /* Row by row, or a compiler makes gathers of it, which are slower than scalars. */
    for (uint32_t lane = 0; lane < TOPSEL_LANES; ++lane) {
        topsel_pointer at = keys + offsets[lane];
        for (uint32_t i = 0; i < places; ++i, at += step)
            lanes->key[i][lane] = (topsel_key_bits)topsel_load(at, bytes);
    }
}

/* Loads the keys of some places from `first` on. The constants give each width loops of its own. */
TOPSEL_FUNC void topsel_load_lanes(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, uint32_t first,
                                   uint32_t places, topsel_lanes *lanes) {
    const topsel_pointer keys =
        buffers->at[TOPSEL_RANK_KEYS] + first * params->walk[TOPSEL_RANK_KEYS].step;
    if (TOPSEL_ITEM_WORDS > 1 && params->key_bytes == 8)
        topsel_load_lanes_of(params, keys, places, 8, lanes);
    else if (params->key_bytes == 4)
        topsel_load_lanes_of(params, keys, places, 4, lanes);
    else if (params->key_bytes == 2)
        topsel_load_lanes_of(params, keys, places, 2, lanes);
    else
        topsel_load_lanes_of(params, keys, places, 1, lanes);
}

/* The item of a lane's key `i`, of those loaded from `first` on. */
TOPSEL_FUNC topsel_item topsel_loaded_item(const topsel_rank_params *params,
                                           const topsel_rank_buffers *buffers,
                                           const topsel_lanes *lanes, uint32_t lane, uint32_t first,
                                           uint32_t i) {
    const topsel_row row = topsel_row_in(lanes, lane);
    return topsel_key_item(params, buffers, &row, first + i, lanes->key[i][lane]);
}

#endif
