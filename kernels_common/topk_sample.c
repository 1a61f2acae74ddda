/* Bounds for the sieve, from samples of a row. Each sample lies in its own stratum at a hashed
 * place, so the odds of a poor bound are the same for any keys. Both kernels also empty the row's
 * list. */
#include "radix.h"

/* Sample `index`, in one of a row's independent draws. */
TOPSEL_FUNC uint32_t topsel_sample_place(const topsel_rank_params *params, uint32_t draw,
                                         uint32_t index) {
    uint32_t hash = (index + draw * 0x9E3779B1U + 1) * 0x85EBCA6BU;
    hash = (hash ^ hash >> 15) * 0xC2B2AE35U;
    hash = (hash ^ hash >> 13) * 0x27D4EB2FU;
    return topsel_multiply_high(
        index * params->stratum + topsel_multiply_high(hash, params->stratum), params->length);
}

/* Holds the samples from `first` on, `stride` apart. One past the row's length is no item. */
TOPSEL_FUNC void topsel_hold_samples(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                     uint32_t draw, uint32_t first, uint32_t stride,
                                     topsel_held *held) {
    uint32_t places[TOPSEL_ITEMS];
    uint64_t bits[TOPSEL_ITEMS];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_ITEMS; ++i) {
        const uint32_t index = first + i * stride;
        places[i] = index < params->samples ? topsel_sample_place(params, draw, index) : slice->end;
        bits[i] =
            places[i] < slice->end ? topsel_load_key(params, buffers, &slice->row, places[i]) : 0;
    }
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_ITEMS; ++i)
        held->item[i] = places[i] < slice->end
                            ? topsel_key_item(params, buffers, &slice->row, places[i], bits[i])
                            : topsel_no_item();
}

TOPSEL_FUNC void topsel_give_bound(const topsel_rank_buffers *buffers, const topsel_seat *seat,
                                   uint32_t cell, topsel_item bound) {
    TOPSEL_AS(topsel_item, buffers->at[TOPSEL_RANK_BOUNDS])
    [seat->index * TOPSEL_BOUND_CELLS + cell] = bound;
    if (cell == 0)
        TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_TALLIES])[seat->index] = 0;
}

/* One group holds all of a row's samples, and the bound is near their `keep`-th best. */
TOPSEL_KERNEL void topsel_topk_sample_cut(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    topsel_slice slice = topsel_open_slice(&params, &buffers);
    topsel_held held;
    topsel_hold_samples(&params, &buffers, &slice, 0, TOPSEL_LOCAL_ID * TOPSEL_ITEMS, 1, &held);
    slice.end = params.samples;
    const topsel_selection selection =
        topsel_start_selection(&params, topsel_make_item(0, 0, 0), params.keep, TOPSEL_ARENA);
    topsel_find_cuts(&params, &buffers, &slice, &held, true, &selection);
    if (TOPSEL_LOCAL_ID == 0)
        topsel_give_bound(&buffers, &slice.seat, 0, selection.highs[0]);
}

/* Each cell is the best of a draw of its own, and the bound is the `keep`-th best cell. A row's
 * workers share its cells evenly. If they are several, one more launch with no samples picks. */
TOPSEL_KERNEL void topsel_topk_sample_cells(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    const topsel_seat *seat = &slice.seat;
    const uint32_t cell = seat->worker * params.cells + (TOPSEL_LOCAL_ID & (params.cells - 1));
    const uint32_t shift = topsel_ceil_log2(params.cells), stride = TOPSEL_GROUP_SIZE >> shift;
    topsel_item best = topsel_no_item();
    if (!params.samples)
        best = TOPSEL_AS(topsel_item, TOPSEL_AT(bounds))[seat->index * TOPSEL_BOUND_CELLS + cell];
    for (uint32_t first = TOPSEL_LOCAL_ID >> shift; first < params.samples;
         first += stride * TOPSEL_ITEMS) {
        topsel_held held;
        topsel_hold_samples(&params, &buffers, &slice, cell, first, stride, &held);
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_ITEMS; ++i)
            best = topsel_item_min(best, held.item[i]);
    }
    best = topsel_group_best(best, params.cells, TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA));
    if (params.workers > 1) {
        if (TOPSEL_LOCAL_ID < params.cells)
            topsel_give_bound(&buffers, seat, cell, best);
        return;
    }
    const topsel_notes notes = topsel_notes_of(&params, seat, TOPSEL_ARENA);
    topsel_clear_notes(&notes, seat, 1);
    if (TOPSEL_LOCAL_ID < TOPSEL_BOUND_CELLS)
        topsel_stage(&notes, cell, best);
    topsel_barrier_global();
    topsel_count_places(&notes, seat, TOPSEL_BOUND_CELLS, 0);
    const topsel_item bound = topsel_pick_bound(&notes, seat, TOPSEL_BOUND_CELLS, 0, params.keep);
    if (TOPSEL_LOCAL_ID == 0)
        topsel_give_bound(&buffers, seat, 0, bound);
}
