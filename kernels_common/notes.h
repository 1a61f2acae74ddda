/* A row's notes in local memory: the places of elements that reach a bound, and a few staged items
 * that are ranked by counting. Work is noted first and done later, so that a whole team does it
 * together however the hits fell. */
#ifndef TOPSEL_NOTES_H
#define TOPSEL_NOTES_H

#include "held.h"

typedef struct {
    TOPSEL_LOCAL uint32_t *count, *picks, *noted;
    TOPSEL_LOCAL topsel_item *items;
    TOPSEL_LOCAL uint32_t *places; /* how many staged items are better than each */
} topsel_notes;

/* One word for the whole group, for a kernel's own use. */
TOPSEL_FUNC TOPSEL_LOCAL uint32_t *topsel_group_flag(TOPSEL_LOCAL uint8_t *local_memory) {
    return TOPSEL_AS_LOCAL(uint32_t, local_memory);
}

TOPSEL_FUNC topsel_notes topsel_notes_of(const topsel_rank_params *params, const topsel_seat *seat,
                                         TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL uint32_t *words = TOPSEL_AS_LOCAL(uint32_t, local_memory + params->notes.picks) +
                                   seat->column * (TOPSEL_MAX_PARTS + 1);
    const topsel_notes notes = {words, words + 1,
                                TOPSEL_AS_LOCAL(uint32_t, local_memory + params->notes.noted) +
                                    seat->column * (params->noted | 1),
                                TOPSEL_AS_LOCAL(topsel_item, local_memory + params->notes.items) +
                                    seat->column * (params->staged | 1),
                                TOPSEL_AS_LOCAL(uint32_t, local_memory + params->notes.places) +
                                    seat->column * (params->staged | 1)};
    return notes;
}

/* Zeroes the count and this many picks. */
TOPSEL_FUNC void topsel_clear_notes(const topsel_notes *notes, const topsel_seat *seat,
                                    uint32_t picks) {
    TOPSEL_NO_UNROLL
    for (uint32_t i = seat->member; i <= picks; i += seat->team)
        notes->count[i] = 0;
}

/* Counts the hits, and notes their places while there is room. Those left stay in `*hits`, and the
 * slot of the first of them is returned. */
TOPSEL_FUNC uint32_t topsel_note_hits(const topsel_slice *slice, const topsel_held *held,
                                      uint32_t *hits, TOPSEL_LOCAL uint32_t *count,
                                      TOPSEL_LOCAL uint32_t *noted, uint32_t room) {
    uint32_t slot = *hits ? topsel_atomic_add(count, topsel_popcount(*hits)) : 0;
    for (; *hits && slot < room; ++slot)
        noted[slot] = topsel_take_hit(slice, held, hits);
    return slot;
}

/* For chosen items that local memory has no room to note. `slot` is that of the first. */
TOPSEL_FUNC void topsel_deliver_hits(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, topsel_slice slice,
                                     const topsel_held *held, uint32_t hits, uint32_t slot) {
    topsel_find_outputs(params, &slice);
    for (; hits && slot < params->room; ++slot)
        topsel_deliver(params, buffers, &slice, slot,
                       topsel_fetch(params, buffers, &slice, topsel_take_hit(&slice, held, &hits)));
}

TOPSEL_FUNC void topsel_deliver_noted(const topsel_rank_params *params,
                                      const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                      const topsel_notes *notes, uint32_t count,
                                      uint32_t first_slot) {
    for (uint32_t i = slice->seat.member; i < count && first_slot + i < params->room;
         i += slice->seat.team)
        topsel_deliver(params, buffers, slice, first_slot + i,
                       topsel_fetch(params, buffers, slice, notes->noted[i]));
}

TOPSEL_FUNC void topsel_stage(const topsel_notes *notes, uint32_t index, topsel_item item) {
    notes->items[index] = item;
    notes->places[index] = 0;
}

TOPSEL_FUNC void topsel_stage_noted(const topsel_rank_params *params,
                                    const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                    const topsel_notes *notes, TOPSEL_LOCAL const uint32_t *noted,
                                    uint32_t count) {
    for (uint32_t i = slice->seat.member; i < count; i += slice->seat.team)
        topsel_stage(notes, i, topsel_fetch(params, buffers, slice, noted[i]));
}

/* Ranks each of `count` staged items within its part, of which there are 2^part_shift of one size.
 * A team with work-items to spare divides each item's count among several. Needs a barrier before
 * it, and ends in one. */
TOPSEL_FUNC void topsel_count_places(const topsel_notes *notes, const topsel_seat *seat,
                                     uint32_t count, uint32_t part_shift) {
    const uint32_t count_shift = topsel_ceil_log2(count), part_size = count >> part_shift;
    const uint32_t spare_shift =
        TOPSEL_MAX(topsel_ceil_log2(seat->team), count_shift) - count_shift;
    const uint32_t share = (part_size + (1U << spare_shift) - 1) >> spare_shift;
    const uint32_t first = TOPSEL_MIN((seat->member >> count_shift) * share, part_size);
    for (uint32_t i = seat->member & ((1U << count_shift) - 1); i < count && first < part_size;
         i += seat->team) {
        const uint32_t part_start = i >> (count_shift - part_shift) << (count_shift - part_shift);
        topsel_atomic_add(&notes->places[i],
                          topsel_count_better(notes->items + part_start + first,
                                              TOPSEL_MIN(share, part_size - first),
                                              notes->items[i]));
    }
    topsel_barrier();
}

/* An item that at least `place` of the counted ones do not exceed: the worst of those that are
 * within their part's share of that. The picks are zero before it, and it has a barrier. */
TOPSEL_FUNC topsel_item topsel_pick_bound(const topsel_notes *notes, const topsel_seat *seat,
                                          uint32_t count, uint32_t part_shift, uint32_t place) {
    const uint32_t parts = 1U << part_shift, share = (place + parts - 1) >> part_shift;
    const uint32_t size_shift = topsel_ceil_log2(count) - part_shift;
    for (uint32_t i = seat->member; i < count; i += seat->team)
        if (notes->places[i] < share)
            topsel_atomic_max(&notes->picks[i >> size_shift], notes->places[i] << 16 | i);
    topsel_barrier();
    topsel_item bound = notes->items[notes->picks[0] & 0xFFFFU];
    TOPSEL_NO_UNROLL
    for (uint32_t part = 1; part < parts; ++part) {
        const topsel_item other = notes->items[notes->picks[part] & 0xFFFFU];
        bound = topsel_item_pick(topsel_item_less(bound, other), other, bound);
    }
    return bound;
}

/* Delivers the counted items in order to the slots from `first` up to `end`, and pads the rest. */
TOPSEL_FUNC void topsel_deliver_staged(const topsel_rank_params *params,
                                       const topsel_rank_buffers *buffers,
                                       const topsel_slice *slice, const topsel_notes *notes,
                                       uint32_t count, uint32_t first, uint32_t end) {
    for (uint32_t i = slice->seat.member; slice->seat.exists && (i < count || first + i < end);
         i += slice->seat.team) {
        const uint32_t slot = first + (i < count ? notes->places[i] : i);
        if (slot < end)
            topsel_deliver(params, buffers, slice, slot,
                           i < count ? notes->items[i] : topsel_no_item());
    }
}

#endif
