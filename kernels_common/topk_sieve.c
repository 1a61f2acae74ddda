/* One pass that lists every item within a bound. A team notes its finds in local memory, so that it
 * takes their slots with one atomic at the end. Finds past the list's room are counted, and
 * dropped. */
#include "bound.h"

TOPSEL_KERNEL void topsel_topk_sieve(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    const topsel_seat *seat = &slice.seat;
    const topsel_notes notes = topsel_open_notes(&params, seat, params.bound_cells, TOPSEL_ARENA);
    TOPSEL_GLOBAL uint32_t *tally = TOPSEL_AS(uint32_t, TOPSEL_AT(tallies)) + seat->index;
    for (uint32_t cell = seat->member; cell < params.bound_cells; cell += seat->team)
        notes.items[cell] =
            TOPSEL_AS(topsel_item, TOPSEL_AT(bounds))[seat->index * TOPSEL_BOUND_CELLS + cell];
    topsel_held held;
    held.first = topsel_first_place(&params, &slice);
    topsel_hold(&params, &buffers, &slice, &held);
    topsel_barrier();
    const topsel_item bound =
        topsel_pick_bound(&notes, seat, params.bound_cells, params.bound_place);

    while (held.first < slice.end) {
        uint32_t hits = topsel_note_hits(&params, &slice, &held, &notes,
                                         topsel_hits(&params, &slice, &held, bound));
        if (hits)
            for (uint32_t slot = topsel_atomic_add(tally, topsel_popcount(hits));
                 hits && slot < params.room; ++slot)
                topsel_deliver(
                    &params, &buffers, &slice, slot,
                    topsel_fetch(&params, &buffers, &slice, topsel_take_hit(&slice, &held, &hits)));
        held.first += params.workers * params.vectors * slice.stride;
        if (held.first < slice.end)
            topsel_hold(&params, &buffers, &slice, &held);
    }
    topsel_barrier();
    const uint32_t noted = TOPSEL_MIN(*notes.count, params.staged);
    if (seat->member == 0 && noted)
        *notes.pick = topsel_atomic_add(tally, noted);
    topsel_barrier();
    const uint32_t first_slot = *notes.pick;
    for (uint32_t i = seat->member; i < noted && first_slot + i < params.room; i += seat->team)
        topsel_deliver(&params, &buffers, &slice, first_slot + i,
                       topsel_fetch(&params, &buffers, &slice, notes.noted[i]));
}
