/* Reading a slice a tile at a time. Its tiles are dealt out to the workers in turn, and a tile's
 * vectors to the members, so that a run of good keys is spread among them all. */
#ifndef TOPSEL_HELD_H
#define TOPSEL_HELD_H

#include "slice.h"

/* A work-item's part of one tile, in registers. */
typedef struct {
#if TOPSEL_HOLDS_RANKS
    uint32_t rank[TOPSEL_ITEMS];
#else
    topsel_item item[TOPSEL_ITEMS];
#endif
    uint32_t first; /* the place of its first vector */
} topsel_held;

/* The places from one worker's first tile to the next worker's. Solo ones each have a stretch. */
TOPSEL_FUNC uint32_t topsel_worker_pitch(const topsel_rank_params *params,
                                         const topsel_slice *slice) {
    const uint32_t tile = params->vectors * slice->stride;
    return TOPSEL_SOLO ? tile * topsel_ceil_div(slice->end, tile * params->workers) : tile;
}

TOPSEL_FUNC uint32_t topsel_first_place(const topsel_rank_params *params,
                                        const topsel_slice *slice) {
    return slice->seat.worker * topsel_worker_pitch(params, slice) +
           slice->seat.member * TOPSEL_VECTOR;
}

TOPSEL_FUNC uint32_t topsel_held_place(const topsel_slice *slice, const topsel_held *held,
                                       uint32_t i) {
    return held->first + i / TOPSEL_VECTOR * slice->stride + i % TOPSEL_VECTOR;
}

#if TOPSEL_SOLO
#define TOPSEL_EACH_TILE(params, slice, held, end)                                                 \
    for (uint32_t start = (held)->first = topsel_first_place(params, slice),                       \
                  stop = TOPSEL_MIN(start + topsel_worker_pitch(params, slice), end);              \
         (held)->first < stop; (held)->first += (params)->vectors * (slice)->stride)

/* A CPU's compiler makes vectors of plain loops, and not of unrolled ones. */
#define TOPSEL_EACH_HELD(params, i)                                                                \
    for (uint32_t i = 0; (i) < TOPSEL_MAX((params)->vectors, 1U) * TOPSEL_VECTOR; ++(i))
#define TOPSEL_ALL_HELD(i) for (uint32_t i = 0; (i) < TOPSEL_ITEMS; ++(i))
#else
#define TOPSEL_EACH_TILE(params, slice, held, end)                                                 \
    for ((held)->first = topsel_first_place(params, slice); (held)->first < (end);                 \
         (held)->first += (params)->workers * (params)->vectors * (slice)->stride)

#define TOPSEL_EACH_HELD(params, i)                                                                \
    TOPSEL_UNROLL                                                                                  \
    for (uint32_t vector = 0; vector < TOPSEL_ITEMS / TOPSEL_VECTOR; ++vector)                     \
        if (vector == 0 || vector < (params)->vectors)                                             \
            TOPSEL_UNROLL                                                                          \
    for (uint32_t i = vector * TOPSEL_VECTOR; (i) < (vector + 1) * TOPSEL_VECTOR; ++(i))
#define TOPSEL_ALL_HELD(i)                                                                         \
    TOPSEL_UNROLL                                                                                  \
    for (uint32_t i = 0; (i) < TOPSEL_ITEMS; ++(i))
#endif

/* Takes one bit out of `hits`, and returns its place. */
TOPSEL_FUNC uint32_t topsel_take_hit(const topsel_slice *slice, const topsel_held *held,
                                     uint32_t *hits) {
    const uint32_t i = 31 - topsel_leading_zeros(*hits);
    *hits ^= 1U << i;
    return topsel_held_place(slice, held, i);
}

#if TOPSEL_HOLDS_RANKS

TOPSEL_FUNC topsel_wide topsel_load_vector(topsel_pointer at, uint32_t bytes) {
    if (bytes == 4)
        return *TOPSEL_AS(topsel_wide, at);
    const uint64_t bits = topsel_load(at, bytes * TOPSEL_VECTOR);
    const topsel_wide vector = {{(uint32_t)bits, (uint32_t)(bits >> 32), 0, 0}};
    return vector;
}

/* Whether the keys from `at` on can be loaded as vectors. A CPU's need no alignment. */
TOPSEL_FUNC bool topsel_are_vectors(const topsel_rank_params *params, topsel_pointer at,
                                    uint32_t bytes) {
    return TOPSEL_SOLO
               ? params->walk[TOPSEL_RANK_KEYS].step == bytes
               : params->aligned && ((uint32_t)(size_t)at & (bytes * TOPSEL_VECTOR - 1)) == 0;
}

enum { TOPSEL_VECTORS = TOPSEL_ITEMS / TOPSEL_VECTOR };

/* A solo work-item's keys are all neighbours, and it reads them where they lie. */
TOPSEL_FUNC void topsel_load_vectors(topsel_pointer at, uint32_t stride, uint32_t bytes,
                                     topsel_wide *vectors) {
    TOPSEL_UNROLL
    for (uint32_t v = 0; !TOPSEL_SOLO && v < TOPSEL_VECTORS; ++v, at += stride * bytes)
        vectors[v] = topsel_load_vector(at, bytes);
}

/* One of those keys, at the top of a word. The bits of another may trail. */
TOPSEL_FUNC uint32_t topsel_loaded_key(topsel_pointer at, uint32_t bytes,
                                       const topsel_wide *vectors, uint32_t i) {
    if (TOPSEL_SOLO)
        return topsel_load_narrow(at + (size_t)i * bytes, bytes) << (32 - 8 * bytes);
    const uint32_t byte = i % TOPSEL_VECTOR * bytes;
    return vectors[i / TOPSEL_VECTOR].word[byte / 4] << 8 * (4 - bytes - byte % 4);
}

/* `left` is the places from the first held one to the end of the tile or the row. */
TOPSEL_FUNC void topsel_hold_vectors(const topsel_rank_params *params, topsel_pointer at,
                                     uint32_t stride, uint32_t left, uint32_t bytes,
                                     topsel_held *held) {
    topsel_wide vectors[TOPSEL_VECTORS];
    if (TOPSEL_SOLO || left > (TOPSEL_VECTORS - 1) * stride) {
        topsel_load_vectors(at, stride, bytes, vectors);
    } else {
        const topsel_wide nothing = {
            {params->filler, params->filler, params->filler, params->filler}};
        TOPSEL_UNROLL
        for (uint32_t v = 0; v < TOPSEL_VECTORS; ++v, at += stride * bytes) {
            vectors[v] = nothing;
            if (v * stride < left)
                vectors[v] = topsel_load_vector(at, bytes);
        }
    }
    TOPSEL_ALL_HELD (i)
        held->rank[i] = topsel_loaded_key(at, bytes, vectors, i) & ~0U << (32 - 8 * bytes);
}

TOPSEL_FUNC void topsel_hold_scalars(const topsel_rank_params *params, topsel_pointer at,
                                     uint32_t stride, uint32_t left, uint32_t bytes,
                                     topsel_held *held) {
    const int64_t step = params->walk[TOPSEL_RANK_KEYS].step,
                  leap = (stride - TOPSEL_VECTOR + 1) * step;
    /* Places rise with `i`, so those inside are the first few. */
    const uint32_t inside = (left >> params->team_shift >> 2) * TOPSEL_VECTOR +
                            TOPSEL_MIN(left & (stride - 1), (uint32_t)TOPSEL_VECTOR);
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_ITEMS; ++i) {
        held->rank[i] = params->filler;
        if (i < inside)
            held->rank[i] = topsel_load_narrow(at, bytes);
        at += i % TOPSEL_VECTOR == TOPSEL_VECTOR - 1 ? leap : step;
    }
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_ITEMS; ++i)
        held->rank[i] <<= 32 - 8 * bytes;
}

TOPSEL_FUNC void topsel_hold_keys(const topsel_rank_params *params, topsel_pointer at,
                                  uint32_t stride, uint32_t left, uint32_t bytes,
                                  topsel_held *held) {
    const bool whole =
        TOPSEL_SOLO ? left == TOPSEL_ITEMS : (left & (stride - 1)) - 1 >= TOPSEL_VECTOR - 1;
    if (topsel_are_vectors(params, at, bytes) && whole)
        topsel_hold_vectors(params, at, stride, left, bytes, held);
    else
        topsel_hold_scalars(params, at, stride, left, bytes, held);
}

/* Loads the tile at `held->first`. The constants give each width loops of its own. */
TOPSEL_FUNC void topsel_hold(const topsel_rank_params *params, const topsel_rank_buffers *buffers,
                             const topsel_slice *slice, topsel_held *held) {
    const topsel_pointer at =
        topsel_element(params, buffers, &slice->row, TOPSEL_RANK_KEYS, held->first);
    const uint32_t left = TOPSEL_MIN(TOPSEL_MAX(slice->end, held->first) - held->first,
                                     params->vectors * slice->stride);
    if (params->key_bytes == 4)
        topsel_hold_keys(params, at, slice->stride, left, 4, held);
    else if (params->key_bytes == 2)
        topsel_hold_keys(params, at, slice->stride, left, 2, held);
    else
        topsel_hold_keys(params, at, slice->stride, left, 1, held);
    TOPSEL_EACH_HELD (params, i)
        held->rank[i] = topsel_rank32(held->rank[i], params->order);
}

/* A place past the end gives an item that ranks after every real one. */
TOPSEL_FUNC topsel_item topsel_held_item(const topsel_slice *slice, const topsel_held *held,
                                         uint32_t i) {
    return topsel_make_item(0, held->rank[i], topsel_held_place(slice, held, i));
}

/* The best item of each of a vector's lanes. Places rise with `i`, so the first of equals stays. */
TOPSEL_FUNC void topsel_lane_bests(const topsel_rank_params *params, const topsel_slice *slice,
                                   const topsel_held *held, topsel_item *bests) {
    uint32_t ranks[TOPSEL_VECTOR], vectors[TOPSEL_VECTOR];
    TOPSEL_EACH_HELD (params, i) {
        const uint32_t lane = i % TOPSEL_VECTOR;
        const bool better = i == lane || held->rank[i] < ranks[lane];
        ranks[lane] = better ? held->rank[i] : ranks[lane];
        vectors[lane] = better ? i / TOPSEL_VECTOR : vectors[lane];
    }
    TOPSEL_UNROLL
    for (uint32_t lane = 0; lane < TOPSEL_VECTOR; ++lane)
        bests[lane] =
            topsel_make_item(0, ranks[lane], held->first + vectors[lane] * slice->stride + lane);
}

/* A bit for each real held item that is below `bound`, or equal if `inclusive`. Of those that tie
 * with its rank, that is the first few. */
TOPSEL_FUNC uint32_t topsel_hits(const topsel_rank_params *params, const topsel_slice *slice,
                                 const topsel_held *held, topsel_item bound, bool inclusive) {
    const bool any = held->first < slice->end && (inclusive || bound.word[0]);
    bound.word[0] -= !inclusive;
    bound = topsel_item_min(bound, topsel_make_item(0, params->last_rank, slice->end - 1));
    const uint32_t rank = (uint32_t)(bound.word[0] >> 32),
                   beyond = topsel_item_position(bound) - held->first;
    uint32_t ties = 0;
    topsel_marks hits = {0};
    if (topsel_item_position(bound) >= held->first)
        ties =
            TOPSEL_MIN(beyond >> params->team_shift >> 2, (uint32_t)TOPSEL_ITEMS) * TOPSEL_VECTOR +
            TOPSEL_MIN((beyond & (slice->stride - 1)) + 1, (uint32_t)TOPSEL_VECTOR);
    TOPSEL_EACH_HELD (params, i)
        topsel_mark_if(&hits, i,
                       ((uint64_t)held->rank[i] << 32 | i) < ((uint64_t)rank << 32 | ties));
    return any ? topsel_marked(hits) : 0;
}

#else

/* Loads the tile at `held->first`, starting all the loads before it uses any. */
TOPSEL_FUNC void topsel_hold(const topsel_rank_params *params, const topsel_rank_buffers *buffers,
                             const topsel_slice *slice, topsel_held *held) {
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_ITEMS; ++i)
        held->item[i] = topsel_no_item();
    if (slice->listed) {
        TOPSEL_EACH_HELD (params, i)
            if (topsel_held_place(slice, held, i) < slice->end)
                held->item[i] = slice->list[topsel_held_place(slice, held, i)];
        return;
    }
    TOPSEL_EACH_HELD (params, i)
        if (topsel_held_place(slice, held, i) < slice->end)
            held->item[i].word[0] =
                topsel_load_key(params, buffers, &slice->row, topsel_held_place(slice, held, i));
    TOPSEL_EACH_HELD (params, i)
        if (topsel_held_place(slice, held, i) < slice->end)
            held->item[i] =
                topsel_key_item(params, buffers, &slice->row, topsel_held_place(slice, held, i),
                                held->item[i].word[0]);
}

TOPSEL_FUNC topsel_item topsel_held_item(const topsel_slice *slice, const topsel_held *held,
                                         uint32_t i) {
    (void)slice;
    return held->item[i];
}

TOPSEL_FUNC void topsel_lane_bests(const topsel_rank_params *params, const topsel_slice *slice,
                                   const topsel_held *held, topsel_item *bests) {
    (void)slice;
    TOPSEL_EACH_HELD (params, i)
        bests[i % TOPSEL_VECTOR] = i < TOPSEL_VECTOR
                                       ? held->item[i]
                                       : topsel_item_min(bests[i % TOPSEL_VECTOR], held->item[i]);
}

TOPSEL_FUNC uint32_t topsel_hits(const topsel_rank_params *params, const topsel_slice *slice,
                                 const topsel_held *held, topsel_item bound, bool inclusive) {
    (void)slice;
    bound = topsel_item_min(bound, topsel_make_item(~(uint64_t)0, ~(uint64_t)0, ~0U - 1));
    uint32_t hits = 0;
    TOPSEL_EACH_HELD (params, i)
        if (inclusive ? !topsel_item_less(bound, held->item[i])
                      : topsel_item_less(held->item[i], bound))
            hits |= 1U << i;
    return hits;
}

#endif

#endif
