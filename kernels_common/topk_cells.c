/* Small k, from one tile that a team holds in registers.
 *
 * The tile is dealt into cells. The k-th best of the cells' best items is a safe bound, which few
 * elements reach; counting then gives each of those its place, in order. If more reach it than can
 * be listed, the k-th best of those that were is a tighter bound for another round. */
#include "notes.h"

/* Neighbouring cells go to different parts. */
TOPSEL_FUNC void topsel_stage_cell(const topsel_rank_params *params, const topsel_notes *notes,
                                   uint32_t cell, topsel_item best) {
    const uint32_t part = cell & ((1U << params->part_shift) - 1);
    topsel_stage(notes, part * (params->cells >> params->part_shift) + (cell >> params->part_shift),
                 best);
}

/* Stages the best item of each cell: one, two or four for each member. Ends in a barrier. */
TOPSEL_FUNC void topsel_stage_cells(const topsel_rank_params *params, const topsel_slice *slice,
                                    const topsel_held *held, const topsel_notes *notes) {
    const uint32_t member = slice->seat.member, team = slice->seat.team;
    topsel_item lanes[TOPSEL_VECTOR];
    topsel_lane_bests(params, slice, held, lanes);
    if (params->cells > 2 * team) {
        topsel_stage_cell(params, notes, member + 2 * team, lanes[2]);
        topsel_stage_cell(params, notes, member + 3 * team, lanes[3]);
    } else {
        lanes[0] = topsel_item_min(lanes[0], lanes[2]);
        lanes[1] = topsel_item_min(lanes[1], lanes[3]);
    }
    if (params->cells > team)
        topsel_stage_cell(params, notes, member + team, lanes[1]);
    else
        lanes[0] = topsel_item_min(lanes[0], lanes[1]);
    /* In a team that is larger than the cells are many, the first members take over the others'. */
    if (member >= params->cells)
        notes->items[member] = lanes[0];
    topsel_barrier();
    if (member < params->cells) {
        for (uint32_t other = member + params->cells; other < team; other += params->cells)
            lanes[0] = topsel_item_min(lanes[0], notes->items[other]);
        topsel_stage_cell(params, notes, member, lanes[0]);
    }
    topsel_barrier();
}

TOPSEL_KERNEL void topsel_topk_cells(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    topsel_join_chain(&params);
    topsel_slice slice = topsel_open_slice(&params, &buffers);
    const topsel_seat *seat = &slice.seat;
    topsel_held held;
    held.first = topsel_first_place(&params, &slice);
    topsel_hold(&params, &buffers, &slice, &held);
    const topsel_notes notes = topsel_notes_of(&params, seat, TOPSEL_ARENA);
    /* The latest round in which any of the group's rows overflowed. */
    TOPSEL_LOCAL uint32_t *overflowed = topsel_group_flag(TOPSEL_ARENA);
    if (TOPSEL_LOCAL_ID == 0)
        *overflowed = 0;
    topsel_stage_cells(&params, &slice, &held, &notes);

    uint32_t staged = params.cells, part_shift = params.part_shift, round = 0;
    bool again;
    do {
        topsel_clear_notes(&notes, seat, 1U << part_shift);
        topsel_count_places(&notes, seat, staged, part_shift);
        const topsel_item bound = topsel_pick_bound(&notes, seat, staged, part_shift, params.keep);
        uint32_t hits = topsel_hits(&params, &slice, &held, bound, true);
        topsel_note_hits(&slice, &held, &hits, notes.count, notes.noted, params.noted);
        ++round;
        if (hits)
            topsel_atomic_max(overflowed, round);
        topsel_barrier();
        staged = TOPSEL_MIN(*notes.count, params.noted);
        part_shift = 0;
        topsel_stage_noted(&params, &buffers, &slice, &notes, notes.noted, staged);
        again = *overflowed == round;
        topsel_barrier();
    } while (again);

    topsel_count_places(&notes, seat, staged, 0);
    topsel_find_outputs(&params, &slice);
    topsel_deliver_staged(&params, &buffers, &slice, &notes, staged, seat->worker * params.keep,
                          (seat->worker + 1) * params.keep);
}
