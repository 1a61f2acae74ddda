/* One pass that lists every item within a bound. A team notes its finds in local memory, so that it
 * takes their slots with one atomic at the end. Finds past the list's room are counted, and
 * dropped. */
#include "notes.h"
#include "sift.h"

TOPSEL_KERNEL void topsel_topk_sieve(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    topsel_join_chain(&params);
    topsel_slice slice = topsel_open_slice(&params, &buffers);
    const topsel_seat *seat = &slice.seat;
    const topsel_item bound =
        TOPSEL_AS(topsel_item, TOPSEL_SLICE(bounds))[seat->index * TOPSEL_BOUND_CELLS];
    const topsel_notes notes = topsel_notes_of(&params, seat, TOPSEL_ARENA);
    topsel_clear_notes(&notes, seat, 0);
    topsel_barrier();
    TOPSEL_GLOBAL uint32_t *tallies = TOPSEL_AS(uint32_t, TOPSEL_SLICE(tallies));
    topsel_held held;
    TOPSEL_EACH_TILE (&params, &slice, &held, slice.end) {
        uint32_t hits = topsel_sift(&params, &buffers, &slice, &held, bound);
        topsel_note_hits(&slice, &held, &hits, notes.count, notes.noted, params.noted);
        if (hits)
            topsel_deliver_hits(&params, &buffers, slice, &held, hits,
                                topsel_global_add(&tallies[seat->index], topsel_popcount(hits)));
    }
    topsel_barrier();
    const uint32_t noted = TOPSEL_MIN(*notes.count, params.noted);
    if (seat->member == 0)
        *notes.picks = noted ? topsel_global_add(&tallies[seat->index], noted) : 0;
    topsel_barrier();
    topsel_find_outputs(&params, &slice);
    topsel_deliver_noted(&params, &buffers, &slice, &notes, noted, *notes.picks);
}
