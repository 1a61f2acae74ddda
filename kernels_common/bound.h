/* Picking a bound from a short list of items, and noting the elements that reach it. */
#ifndef TOPSEL_BOUND_H
#define TOPSEL_BOUND_H

#include "slice.h"

/* One row's part of the arena. */
typedef struct {
    TOPSEL_LOCAL uint32_t *pick, *count, *noted;
    TOPSEL_LOCAL topsel_item *items;
} topsel_notes;

/* Needs a barrier before they are used. */
TOPSEL_FUNC topsel_notes topsel_open_notes(const topsel_rank_params *params,
                                           const topsel_seat *seat, uint32_t cells,
                                           TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_bound_arena arena =
        topsel_bound_layout(params->group_rows, cells, params->staged, TOPSEL_ITEM_WORDS);
    const topsel_notes notes = {
        TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.picks) + seat->column,
        TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.counts) + seat->column,
        TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.noted) + seat->column * (params->staged | 1),
        TOPSEL_AS_LOCAL(topsel_item, local_memory + arena.items) + seat->column * (cells | 1)};
    if (seat->member == 0)
        *notes.pick = *notes.count = 0;
    return notes;
}

/* Item `index` has `better` items before it. The worst one among the best `place` is picked, even
 * if some are equal. */
TOPSEL_FUNC void topsel_nominate(const topsel_notes *notes, uint32_t index, uint32_t better,
                                 uint32_t place) {
    if (better < place)
        topsel_atomic_max(notes->pick, better << 16 | index);
}

TOPSEL_FUNC topsel_item topsel_picked(const topsel_notes *notes) {
    return notes->items[*notes->pick & 0xFFFFU];
}

/* The `place`-th best of the first `count` items. Needs a barrier before it, and has one. */
TOPSEL_FUNC topsel_item topsel_pick_bound(const topsel_notes *notes, const topsel_seat *seat,
                                          uint32_t count, uint32_t place) {
    for (uint32_t i = seat->member; i < count; i += seat->team)
        topsel_nominate(notes, i, topsel_count_better(notes->items, count, notes->items[i]), place);
    topsel_barrier();
    return topsel_picked(notes);
}

/* Notes the places of `hits` while there is room, counts them all, and returns those left over. */
TOPSEL_FUNC uint32_t topsel_note_hits(const topsel_rank_params *params, const topsel_slice *slice,
                                      const topsel_held *held, const topsel_notes *notes,
                                      uint32_t hits) {
    if (hits)
        for (uint32_t slot = topsel_atomic_add(notes->count, topsel_popcount(hits));
             hits && slot < params->staged; ++slot)
            notes->noted[slot] = topsel_take_hit(slice, held, &hits);
    return hits;
}

#endif
