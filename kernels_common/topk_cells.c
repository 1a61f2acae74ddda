/* Small k, from one tile that a team holds in registers.
 *
 * The tile is dealt into cells. The k-th best of the cells' best items is a safe bound, which few
 * elements reach; counting then gives each of those its place, in order. If more reach it than can
 * be listed, the k-th best of those that were is a tighter bound for another round. */
#include "bound.h"

/* Lists the best item of each of `params->cells` cells, which is at most a vector's lanes for each
 * member. Ends in a barrier. */
TOPSEL_FUNC void topsel_list_cells(const topsel_rank_params *params, const topsel_slice *slice,
                                   const topsel_held *held, TOPSEL_LOCAL topsel_item *cells) {
    const uint32_t member = slice->seat.member, team = slice->seat.team;
    topsel_item lanes[TOPSEL_VECTOR];
    topsel_lane_bests(params, slice, held, lanes);
    if (params->cells > 2 * team) {
        cells[member + 2 * team] = lanes[2];
        cells[member + 3 * team] = lanes[3];
    } else {
        lanes[0] = topsel_item_min(lanes[0], lanes[2]);
        lanes[1] = topsel_item_min(lanes[1], lanes[3]);
    }
    if (params->cells > team)
        cells[member + team] = lanes[1];
    else
        lanes[0] = topsel_item_min(lanes[0], lanes[1]);
    cells[member] = lanes[0];
    topsel_barrier();
    if (member < params->cells && params->cells < team) {
        for (uint32_t other = member + params->cells; other < team; other += params->cells)
            lanes[0] = topsel_item_min(lanes[0], cells[other]);
        cells[member] = lanes[0];
    }
    topsel_barrier();
}

TOPSEL_KERNEL void topsel_topk_cells(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    const topsel_seat *seat = &slice.seat;
    topsel_held held;
    held.first = topsel_first_place(&params, &slice);
    topsel_hold(&params, &buffers, &slice, &held);
    const topsel_notes notes = topsel_open_notes(
        &params, seat, topsel_cell_room(params.cells, seat->team, params.staged), TOPSEL_ARENA);
    /* The latest round in which any of the group's rows overflowed. */
    TOPSEL_LOCAL uint32_t *overflowed = TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA);
    if (TOPSEL_LOCAL_ID == 0)
        *overflowed = 0;
    topsel_list_cells(&params, &slice, &held, notes.items);

    uint32_t listed = params.cells, round = 0;
    do {
        const topsel_item bound = topsel_pick_bound(&notes, seat, listed, params.keep);
        ++round;
        if (topsel_note_hits(&params, &slice, &held, &notes,
                             topsel_hits(&params, &slice, &held, bound)))
            topsel_atomic_max(overflowed, round);
        topsel_barrier();
        listed = TOPSEL_MIN(*notes.count, params.staged);
        for (uint32_t i = seat->member; i < listed; i += seat->team)
            notes.items[i] = topsel_fetch(&params, &buffers, &slice, notes.noted[i]);
        const bool again = *overflowed == round;
        topsel_barrier();
        if (!again)
            break;
        if (seat->member == 0)
            *notes.pick = *notes.count = 0;
        topsel_barrier();
    } while (true);

    const uint32_t first_slot = seat->worker * params.keep;
    for (uint32_t i = seat->member; i < listed; i += seat->team) {
        const topsel_item item = notes.items[i];
        const uint32_t place = topsel_count_better(notes.items, listed, item);
        if (place < params.keep)
            topsel_deliver(&params, &buffers, &slice, first_slot + place, item);
    }
    topsel_deliver_padding(&params, &buffers, &slice, first_slot + listed,
                           first_slot + params.keep);
}
