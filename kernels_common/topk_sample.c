/* Bounds for the sieve, from samples of a row. Both kernels also empty the row's list. */
#include "notes.h"
#include "places.h"
#include "sample.h"

/* A sample past the row's length is padding. */
TOPSEL_FUNC void topsel_fetch_samples(const topsel_rank_params *params,
                                      const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                      uint32_t draw, topsel_hand *hand) {
    TOPSEL_EACH_IN_HAND (hand, i)
        hand->place[i] = topsel_sample_place(params->stratum, draw, topsel_hand_index(hand, i));
    topsel_fetch_hand(params, buffers, slice, hand);
}

TOPSEL_FUNC void topsel_give_bound(const topsel_rank_buffers *buffers, const topsel_seat *seat,
                                   uint32_t cell, topsel_item bound) {
    TOPSEL_AS(topsel_item, buffers->at[TOPSEL_RANK_BOUNDS])
    [seat->index * TOPSEL_BOUND_CELLS + cell] = bound;
    if (cell == 0)
        TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_TALLIES])[seat->index] = 0;
}

/* One group holds all of a row's samples, and the bound is their `keep`-th best. */
TOPSEL_KERNEL void topsel_topk_sample_cut(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    topsel_join_chain(&params);
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    topsel_hand hand;
    topsel_dealing dealing;
    topsel_deal(&params, &slice.seat, params.samples, &hand);
    topsel_fetch_samples(&params, &buffers, &slice, 0, &hand);
    topsel_start_in_row(&params, &slice.seat, &hand, &dealing);
    topsel_find_places(&params, &slice.seat, &hand, &dealing, params.keep, false, TOPSEL_ARENA);
    TOPSEL_EACH_IN_HAND (&hand, i)
        if (hand.place[i] == params.keep - 1 && params.keep <= params.samples)
            topsel_give_bound(&buffers, &slice.seat, 0, hand.item[i]);
    if (TOPSEL_LOCAL_ID == 0 && params.keep > params.samples)
        topsel_give_bound(&buffers, &slice.seat, 0, topsel_no_item());
}

/* Each cell is the best of a draw of its own, and the bound is the `keep`-th best cell. A row's
 * workers share its cells evenly. If they are several, one more launch with no samples picks. */
TOPSEL_KERNEL void topsel_topk_sample_cells(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    topsel_join_chain(&params);
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    const topsel_seat *seat = &slice.seat;
    const uint32_t cell = seat->worker * params.cells + (TOPSEL_LOCAL_ID & (params.cells - 1));
    const uint32_t shift = topsel_ceil_log2(params.cells), stride = TOPSEL_GROUP_SIZE >> shift;
    topsel_item best = topsel_no_item();
    if (!params.samples)
        best =
            TOPSEL_AS(topsel_item, TOPSEL_SLICE(bounds))[seat->index * TOPSEL_BOUND_CELLS + cell];
    topsel_hand hand;
    hand.stride = stride;
    hand.last = params.samples - 1;
    for (hand.first = TOPSEL_LOCAL_ID >> shift; hand.first < params.samples;
         hand.first += stride * TOPSEL_HAND) {
        hand.count =
            TOPSEL_MIN((params.samples - hand.first - 1) / stride + 1, (uint32_t)TOPSEL_HAND);
        topsel_fetch_samples(&params, &buffers, &slice, cell, &hand);
        TOPSEL_EACH_IN_HAND (&hand, i)
            best = topsel_item_min(best, hand.item[i]);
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
