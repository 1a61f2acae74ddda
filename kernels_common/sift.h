/* Finds which elements of a tile reach a bound, for kernels that need no more of them than that. */
#ifndef TOPSEL_SIFT_H
#define TOPSEL_SIFT_H

#include "held.h"

#if TOPSEL_HOLDS_RANKS

/* A bit for each key of a whole tile that is at least `least`, once it is biased as a rank is. To
 * save steps, floats that are not negative come out one too high, and the next key's bits may
 * trail. */
TOPSEL_FUNC uint32_t topsel_keys_from(const topsel_key_order *order, topsel_pointer at,
                                      uint32_t stride, uint32_t bytes, uint32_t least) {
    enum { VECTORS = TOPSEL_ITEMS / TOPSEL_VECTOR };
    const uint32_t zero = (uint32_t)(order->bias >> 32),
                   magnitude = (uint32_t)(order->magnitude >> 32);
    const uint32_t one = order->negation & 1U << (32 - 8 * bytes);
    least += least > zero ? one : 0;
    topsel_wide vectors[VECTORS];
    TOPSEL_UNROLL
    for (uint32_t v = 0; v < VECTORS; ++v, at += stride * bytes)
        vectors[v] = topsel_load_vector(at, bytes);
    uint32_t found = 0;
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_ITEMS; ++i) {
        const uint32_t byte = i % TOPSEL_VECTOR * bytes;
        const uint32_t key = vectors[i / TOPSEL_VECTOR].word[byte / 4]
                             << 8 * (4 - bytes - byte % 4);
        if ((key ^ ((uint32_t)((int32_t)key >> 31) & magnitude)) + (zero + one) >= least)
            found |= 1U << i;
    }
    return found;
}

#endif

/* The hits of the tile at `held->first`, the bound included. A whole, aligned tile that lies on one
 * side of the bound's position takes half the work, since its keys need no ranks. */
TOPSEL_FUNC uint32_t topsel_sift(const topsel_rank_params *params,
                                 const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                 topsel_held *held, topsel_item bound) {
#if TOPSEL_HOLDS_RANKS
    const topsel_key_order *order = &params->order;
    const topsel_pointer at =
        topsel_element(params, buffers, &slice->row, TOPSEL_RANK_KEYS, held->first);
    const uint32_t last = topsel_held_place(slice, held, TOPSEL_ITEMS - 1),
                   bytes = params->key_bytes;
    const uint32_t rank = (uint32_t)(bound.word[0] >> 32), flip = (uint32_t)(order->flip >> 32);
    const bool ties_reach = topsel_item_position(bound) >= last;
    /* The keys from this on are the hits if the largest is best, and else all the others. */
    const uint32_t least = (rank ^ flip) + (ties_reach == !flip ? 1U << (32 - 8 * bytes) : 0);
    if (params->aligned && params->vectors == TOPSEL_ITEMS / TOPSEL_VECTOR && last < slice->end &&
        ((uint32_t)(size_t)at & (bytes * TOPSEL_VECTOR - 1)) == 0 && rank <= params->last_rank &&
        (ties_reach || topsel_item_position(bound) < held->first) &&
        least - 1 < (uint32_t)(order->cap >> 32)) {
        const uint32_t found = bytes == 4   ? topsel_keys_from(order, at, slice->stride, 4, least)
                               : bytes == 2 ? topsel_keys_from(order, at, slice->stride, 2, least)
                                            : topsel_keys_from(order, at, slice->stride, 1, least);
        return flip ? found : ~found;
    }
#endif
    topsel_hold(params, buffers, slice, held);
    return topsel_hits(params, slice, held, bound, true);
}

#endif
