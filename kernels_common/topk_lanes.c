/* k up to TOPSEL_ITEMS, with one work-item for each row and the best so far in its registers. */
#include "rows.h"

enum { TOPSEL_LANE_BATCH = 16 }; /* loads in flight */

TOPSEL_FUNC void topsel_insert(topsel_item *best, topsel_item item) {
    TOPSEL_UNROLL
    for (int i = TOPSEL_ITEMS - 1; i >= 0; --i) {
        const topsel_item above = best[TOPSEL_MAX(i - 1, 0)];
        const bool moves_down = i > 0 && topsel_item_less(item, above);
        best[i] = topsel_item_pick(moves_down, above, topsel_item_min(best[i], item));
    }
}

/* Inserts every element of the row. */
TOPSEL_FUNC void topsel_insert_all(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, const topsel_row *row,
                                   uint32_t length, topsel_item *best) {
    for (uint32_t first = 0; first < length; first += TOPSEL_VECTOR) {
        uint64_t bits[TOPSEL_VECTOR];
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_VECTOR; ++i)
            bits[i] = first + i < length ? topsel_load_key(params, buffers, row, first + i) : 0;
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_VECTOR; ++i) {
            const topsel_item item = first + i < length
                                         ? topsel_key_item(params, buffers, row, first + i, bits[i])
                                         : topsel_no_item();
            if (topsel_item_less(item, best[TOPSEL_ITEMS - 1]))
                topsel_insert(best, item);
        }
    }
}

/* The same for 32-bit keys of which few have a rank up to `most`, and no other is wanted. */
TOPSEL_FUNC void topsel_insert_few(const topsel_rank_params *params, topsel_pointer keys,
                                   uint32_t length, uint32_t most, topsel_item *best) {
    const int64_t step = params->walk[TOPSEL_RANK_KEYS].step;
#define TOPSEL_RANK_AT(place)                                                                      \
    topsel_rank32(*TOPSEL_AS(uint32_t, keys + (place)*step), params->order)
    TOPSEL_NO_UNROLL
    for (uint32_t first = 0; first < length; first += TOPSEL_LANE_BATCH) {
        uint32_t hits = 0;
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_LANE_BATCH; ++i)
            hits |= (uint32_t)(TOPSEL_RANK_AT(TOPSEL_MIN(first + i, length - 1)) <= most) << i;
        TOPSEL_NO_UNROLL
        for (; hits; hits &= hits - 1) {
            const uint32_t place = first + topsel_lowest_bit(hits);
            if (place < length)
                topsel_insert(best, topsel_make_item(0, TOPSEL_RANK_AT(place), place));
        }
    }
}

/* A rank whose low bits are replaced by its position is inserted by minima and maxima alone. */
TOPSEL_FUNC void topsel_insert_packed(uint32_t *best, uint32_t slots, uint32_t packed) {
    TOPSEL_UNROLL
    for (uint32_t i = TOPSEL_ITEMS; i > 0; --i)
        if (i < slots)
            best[i] = TOPSEL_MIN(best[i], TOPSEL_MAX(best[i - 1], packed));
    best[0] = TOPSEL_MIN(best[0], packed);
}

/* Two at once take fewer steps on a device with a minimum of three, and no more on others. */
TOPSEL_FUNC void topsel_insert_two(uint32_t *best, uint32_t slots, uint32_t one, uint32_t other) {
    const uint32_t low = TOPSEL_MIN(one, other), high = TOPSEL_MAX(one, other);
    TOPSEL_UNROLL
    for (int i = TOPSEL_ITEMS; i >= 0; --i) {
        const uint32_t after_one = i > 0 ? TOPSEL_MAX(best[TOPSEL_MAX(i - 1, 0)], low) : low;
        const uint32_t after_two = i > 1 ? TOPSEL_MAX(best[TOPSEL_MAX(i - 2, 0)], high) : high;
        const uint32_t entrant = i > 0 ? TOPSEL_MIN(after_one, after_two) : low;
        if (i < (int)slots)
            best[i] = TOPSEL_MIN(best[i], entrant);
    }
}

TOPSEL_FUNC void topsel_scan_packed(const topsel_rank_params *params, topsel_pointer at,
                                    uint32_t length, uint32_t bytes, uint32_t low_bits,
                                    uint32_t slots, uint32_t *best) {
    const int64_t step = params->walk[TOPSEL_RANK_KEYS].step;
    uint32_t position = 0;
    for (; position + TOPSEL_LANE_BATCH <= length; position += TOPSEL_LANE_BATCH) {
        uint32_t keys[TOPSEL_LANE_BATCH];
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_LANE_BATCH; ++i, at += step)
            keys[i] = topsel_load_narrow(at, bytes);
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_LANE_BATCH; ++i) {
            const uint32_t rank = topsel_rank32(keys[i] << (32 - 8 * bytes), params->order);
            keys[i] = (rank & ~low_bits) + (position + i);
            if (i % 2)
                topsel_insert_two(best, slots, keys[i - 1], keys[i]);
        }
    }
    TOPSEL_UNROLL_BY_EIGHT
    for (; position < length; ++position, at += step) {
        const uint32_t rank =
            topsel_rank32(topsel_load_narrow(at, bytes) << (32 - 8 * bytes), params->order);
        topsel_insert_packed(best, slots, (rank & ~low_bits) + position);
    }
}

/* Finds the best items by packed ranks, and says whether it could. Where packing drops bits, the
 * set is still exact if what is left of its last rank differs from that of the next; if not, that
 * is a bound for a second reading. */
TOPSEL_FUNC bool topsel_try_packed(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, const topsel_row *row,
                                   uint32_t length, topsel_item *best) {
    const topsel_pointer keys = topsel_element(params, buffers, row, TOPSEL_RANK_KEYS, 0);
    const uint32_t low_bits = topsel_ceil_pow2(params->axis) - 1;
    const bool lossless = params->key_bytes < 4 && low_bits >> (32 - 8 * params->key_bytes) == 0;
    uint32_t packed[TOPSEL_ITEMS + 1];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i <= TOPSEL_ITEMS; ++i)
        packed[i] = ~0U;
    if (params->key_bytes == 4)
        topsel_scan_packed(params, keys, length, 4, low_bits, TOPSEL_ITEMS + 1, packed);
    else if (!lossless)
        return false;
    else if (params->key_bytes == 2)
        topsel_scan_packed(params, keys, length, 2, 0, TOPSEL_ITEMS, packed);
    else
        topsel_scan_packed(params, keys, length, 1, 0, TOPSEL_ITEMS, packed);
    if (!lossless && length > TOPSEL_ITEMS &&
        (packed[TOPSEL_ITEMS - 1] ^ packed[TOPSEL_ITEMS]) <= low_bits) {
        topsel_insert_few(params, keys, length, packed[TOPSEL_ITEMS] | low_bits, best);
        return true;
    }

    uint32_t bits[TOPSEL_ITEMS];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_ITEMS; ++i)
        bits[i] = i < length && !lossless
                      ? (uint32_t)topsel_load_key(params, buffers, row, packed[i] & low_bits)
                      : 0;
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_ITEMS; ++i) {
        if (i < length && lossless)
            best[i] = topsel_make_item(0, packed[i] & ~low_bits, packed[i] & low_bits);
        else if (i < length)
            topsel_insert(best,
                          topsel_key_item(params, buffers, row, packed[i] & low_bits, bits[i]));
    }
    return true;
}

TOPSEL_KERNEL void topsel_topk_lanes(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const uint64_t index = (uint64_t)TOPSEL_GROUP_ID * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID;
    if (index >= params.rows)
        return;
    topsel_row row = topsel_find_row(&params, index);
    const uint32_t length = topsel_row_length(&params, &buffers, &row);
    topsel_item best[TOPSEL_ITEMS];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_ITEMS; ++i)
        best[i] = topsel_no_item();
    if (TOPSEL_ITEM_WORDS > 1 || !topsel_try_packed(&params, &buffers, &row, length, best))
        topsel_insert_all(&params, &buffers, &row, length, best);
    /* Found again, so that the outputs' offsets have taken no registers until now. */
    row = topsel_find_row(&params, index);
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_ITEMS; ++i)
        if (i < params.keep)
            topsel_store_result(&params, &buffers, &row, i, best[i]);
}
