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
    const uint32_t zero = (uint32_t)(order->bias >> 32),
                   magnitude = (uint32_t)(order->magnitude >> 32);
    const uint32_t one = order->negation & 1U << (32 - 8 * bytes);
    least += least > zero ? one : 0;
    topsel_wide vectors[TOPSEL_VECTORS];
    topsel_load_vectors(at, stride, bytes, vectors);
    topsel_marks found = {0};
    TOPSEL_ALL_HELD (i) {
        const uint32_t key = topsel_loaded_key(at, bytes, vectors, i);
        topsel_mark_if(&found, i,
                       (key ^ ((uint32_t)((int32_t)key >> 31) & magnitude)) + (zero + one) >=
                           least);
    }
    return topsel_marked(found);
}

#endif

/* The hits of the tile at `held->first`, the bound included. A whole, aligned tile that lies on one
 * side of the bound's position takes half the work, since its keys need no ranks. A solo work-item
 * passes over 64-bit keys that are all worse. */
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
    if (params->vectors == TOPSEL_VECTORS && last < slice->end &&
        topsel_are_vectors(params, at, bytes) && rank <= params->last_rank &&
        (ties_reach || topsel_item_position(bound) < held->first) &&
        least - 1 < (uint32_t)(order->cap >> 32)) {
        const uint32_t found = bytes == 4   ? topsel_keys_from(order, at, slice->stride, 4, least)
                               : bytes == 2 ? topsel_keys_from(order, at, slice->stride, 2, least)
                                            : topsel_keys_from(order, at, slice->stride, 1, least);
        return flip ? found : ~found;
    }
#elif TOPSEL_SOLO && TOPSEL_ITEM_WORDS == 2
    if (!slice->listed && params->key_bytes == 8 && params->walk[TOPSEL_RANK_KEYS].step == 8 &&
        held->first + TOPSEL_ITEMS <= slice->end) {
        const topsel_pointer at =
            topsel_element(params, buffers, &slice->row, TOPSEL_RANK_KEYS, held->first);
        uint64_t best = ~(uint64_t)0;
        TOPSEL_ALL_HELD (i)
            best = TOPSEL_MIN(best, topsel_rank64(TOPSEL_AS(uint64_t, at)[i], params->order));
        if (best > bound.word[0])
            return 0;
    }
#endif
    topsel_hold(params, buffers, slice, held);
    return topsel_hits(params, slice, held, bound, true);
}

#endif
