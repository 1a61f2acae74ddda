/* Radix select on items: each pass counts one digit under a row's prefix, and extends the prefix by
 * the digit under which the last wanted item lies. Places past a row's end may be counted, since
 * they rank after every real item. */
#ifndef TOPSEL_RADIX_H
#define TOPSEL_RADIX_H

#include "collectives.h"
#include "notes.h"

/* The next bits to decide: the highest of those still open, within one half of a word. */
typedef struct {
    int word;
    uint32_t shift, mask;
} topsel_digit;

TOPSEL_FUNC topsel_digit topsel_next_digit(topsel_item open, uint32_t digit_bits) {
    topsel_digit digit = {-1, 0, 0};
    TOPSEL_EACH_WORD (w) {
        if (digit.word < 0 && open.word[w]) {
            const uint32_t top = 63 - topsel_leading_zeros64(open.word[w]);
            const uint32_t width = TOPSEL_MIN(top % 32 + 1, digit_bits);
            digit.word = w;
            digit.shift = top + 1 - width;
            digit.mask = (1U << width) - 1;
        }
    }
    return digit;
}

/* `item` with this digit set to `value`. */
TOPSEL_FUNC topsel_item topsel_with_digit(topsel_item item, topsel_digit digit, uint32_t value) {
    TOPSEL_EACH_WORD (w)
        if (TOPSEL_ITEM_WORDS == 1 || w == digit.word)
            item.word[w] = (item.word[w] & ~((uint64_t)digit.mask << digit.shift)) |
                           (uint64_t)value << digit.shift;
    return item;
}

TOPSEL_FUNC topsel_item topsel_item_or(topsel_item a, topsel_item b) {
    TOPSEL_EACH_WORD (w)
        a.word[w] |= b.word[w];
    return a;
}

typedef struct {
    /* A row's prefix, and once it is finished, the bounds of the items that are left in doubt:
     * those below `low` are chosen, and those above `high` are not. */
    TOPSEL_LOCAL topsel_item *lows, *highs;
    TOPSEL_LOCAL topsel_select_state *states;
    TOPSEL_LOCAL uint32_t *open_rows, *histograms, *scan;
    uint32_t bins;
} topsel_selection;

/* Starts with this prefix and count for every row. Ends in a barrier. */
TOPSEL_FUNC topsel_selection topsel_start_selection(const topsel_rank_params *params,
                                                    topsel_item prefix, uint32_t wanted,
                                                    TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_select_arena arena = params->selection;
    const topsel_selection selection = {
        TOPSEL_AS_LOCAL(topsel_item, local_memory + arena.lows),
        TOPSEL_AS_LOCAL(topsel_item, local_memory + arena.highs),

        TOPSEL_AS_LOCAL(topsel_select_state, local_memory + arena.states),
        topsel_group_flag(local_memory),
        TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.histograms),
        TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.scan),
        1U << params->digit_bits};
    const topsel_wide zeros = {{0}};
    TOPSEL_NO_UNROLL
    for (uint32_t i = TOPSEL_LOCAL_ID; i < params->group_rows * (selection.bins / 4 + 1);
         i += TOPSEL_GROUP_SIZE)
        TOPSEL_AS_LOCAL(topsel_wide, selection.histograms)[i] = zeros;
    if (TOPSEL_LOCAL_ID < params->group_rows) {
        const topsel_select_state start = {wanted, 0, 0, 0};
        selection.states[TOPSEL_LOCAL_ID] = start;
        selection.lows[TOPSEL_LOCAL_ID] = selection.highs[TOPSEL_LOCAL_ID] = prefix;
    }
    if (TOPSEL_LOCAL_ID == 0)
        *selection.open_rows = params->group_rows;
    topsel_barrier();
    return selection;
}

TOPSEL_FUNC TOPSEL_LOCAL uint32_t *topsel_histogram(const topsel_selection *selection,
                                                    uint32_t column) {
    return selection->histograms + column * (selection->bins + 4);
}

/* Counts the held items by digit, without a branch. A digit in the top half needs no other bits. */
TOPSEL_FUNC void topsel_count_digits(const topsel_rank_params *params, const topsel_slice *slice,
                                     const topsel_held *held, const topsel_selection *selection,
                                     topsel_item open, topsel_digit digit) {
    const topsel_item prefix = selection->lows[slice->seat.column];
    TOPSEL_LOCAL uint32_t *histogram = topsel_histogram(selection, slice->seat.column);
    if (digit.word == 0 && digit.shift >= 32) {
        TOPSEL_EACH_HELD (params, i) {
            const uint32_t bin =
                (uint32_t)((topsel_held_item(slice, held, i).word[0] ^ prefix.word[0]) >> 32) >>
                (digit.shift - 32);
            topsel_atomic_add(&histogram[bin <= digit.mask ? bin : selection->bins], 1U);
        }
        return;
    }
    TOPSEL_EACH_HELD (params, i) {
        const topsel_item item = topsel_held_item(slice, held, i);
        uint64_t difference = 0, word = 0;
        TOPSEL_EACH_WORD (w) {
            difference |= (item.word[w] & ~open.word[w]) ^ prefix.word[w];
            word = TOPSEL_ITEM_WORDS == 1 || w == digit.word ? item.word[w] : word;
        }
        topsel_atomic_add(
            &histogram[difference ? selection->bins : (uint32_t)(word >> digit.shift) & digit.mask],
            1U);
    }
}

/* Extends a row's prefix, under which lie `before` better items and then `inside` with this digit.
 * It is finished once those in doubt can be staged; a kernel that sorts has all its own in doubt.
 */
TOPSEL_FUNC void topsel_descend(const topsel_rank_params *params, const topsel_selection *selection,
                                uint32_t row, topsel_item prefix, topsel_item open, uint32_t wanted,
                                uint32_t inside) {
    const bool takes_all = inside <= wanted;
    const uint32_t doubtful = params->in_order ? params->keep - wanted + inside : inside;
    const bool finished = takes_all || doubtful <= params->staged;
    selection->highs[row] = topsel_item_or(prefix, open);
    if (finished && (takes_all || params->in_order))
        prefix = params->in_order ? topsel_make_item(0, 0, 0) : topsel_no_item();
    selection->lows[row] = prefix;
    selection->states[row].wanted = finished ? 0 : wanted;
    if (finished)
        topsel_atomic_add(selection->open_rows, ~0U);
}

/* Chooses a digit for each unfinished row, and empties the histograms. `open` still has this digit.
 * Needs a barrier before it, and ends in one. */
TOPSEL_FUNC void topsel_choose_digits(const topsel_rank_params *params,
                                      const topsel_selection *selection, topsel_digit digit,
                                      topsel_item open) {
    const uint32_t team = 1U << params->team_shift;
    const uint32_t row = TOPSEL_LOCAL_ID >> params->team_shift,
                   member = TOPSEL_LOCAL_ID & (team - 1);
    const uint32_t share = TOPSEL_MAX(selection->bins / 4 >> params->team_shift, 1U);
    const uint32_t first = member * share, end = TOPSEL_MIN(first + share, selection->bins / 4);
    TOPSEL_LOCAL topsel_wide *quads =
        TOPSEL_AS_LOCAL(topsel_wide, topsel_histogram(selection, row));
    const uint32_t wanted = selection->states[row].wanted;
    uint32_t sum = 0;
    TOPSEL_NO_UNROLL
    for (uint32_t q = first; q < end; ++q) {
        const topsel_wide quad = quads[q];
        sum += quad.word[0] + quad.word[1] + quad.word[2] + quad.word[3];
    }
    uint32_t before = topsel_group_scan(TOPSEL_SCAN_SUM, sum, selection->scan).before;
    if (member == 0)
        selection->states[row].base = before;
    topsel_barrier();
    before -= selection->states[row].base;
    if (before < wanted && wanted <= before + sum) {
        TOPSEL_LOCAL const uint32_t *histogram = topsel_histogram(selection, row);
        uint32_t bin = first * 4;
        for (; before + histogram[bin] < wanted; ++bin)
            before += histogram[bin];
        topsel_descend(params, selection, row, topsel_with_digit(selection->lows[row], digit, bin),
                       topsel_with_digit(open, digit, 0), wanted - before, histogram[bin]);
    } else if (member == team - 1 && before + sum < wanted) {
        topsel_descend(params, selection, row, selection->lows[row], open, wanted, before + sum);
    }
    const topsel_wide zeros = {{0}};
    TOPSEL_NO_UNROLL
    for (uint32_t q = first; q < end; ++q)
        quads[q] = zeros;
    topsel_barrier();
}

/* Finishes every row. If `resident`, the row is one tile, which `held` has already. */
TOPSEL_FUNC void topsel_find_cuts(const topsel_rank_params *params,
                                  const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                  topsel_held *held, bool resident,
                                  const topsel_selection *selection) {
    topsel_item open = topsel_item_bits(params, buffers);
    topsel_digit digit = topsel_next_digit(open, params->digit_bits);
    do {
        const uint32_t end = selection->states[slice->seat.column].wanted ? slice->end : 0;
        TOPSEL_EACH_TILE (params, slice, held, end) {
            if (!resident)
                topsel_hold(params, buffers, slice, held);
            topsel_count_digits(params, slice, held, selection, open, digit);
        }
        topsel_barrier();
        topsel_choose_digits(params, selection, digit, open);
        open = topsel_with_digit(open, digit, 0);
        digit = topsel_next_digit(open, params->digit_bits);
    } while (*selection->open_rows && digit.word >= 0);
}

/* Each team delivers the `keep` best of its slice. */
TOPSEL_FUNC void topsel_select_by_radix(const topsel_rank_params *params,
                                        const topsel_rank_buffers *buffers, topsel_slice slice,
                                        TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_seat *seat = &slice.seat;
    const uint32_t first_slot = seat->worker * params->keep;
    const bool resident = slice.end <= params->workers * params->vectors * slice.stride;
    topsel_held held;
    held.first = topsel_first_place(params, &slice);
    if (resident)
        topsel_hold(params, buffers, &slice, &held);
    const topsel_selection selection =
        topsel_start_selection(params, topsel_make_item(0, 0, 0), params->keep, local_memory);
    topsel_find_cuts(params, buffers, &slice, &held, resident, &selection);

    /* Until they are fetched, the doubtful items' places stand where their ranks will. */
    const topsel_notes notes = topsel_notes_of(params, seat, local_memory);
    const topsel_item low = selection.lows[seat->column], high = selection.highs[seat->column];
    TOPSEL_LOCAL topsel_select_state *state = selection.states + seat->column;
    TOPSEL_EACH_TILE (params, &slice, &held, slice.end) {
        if (!resident)
            topsel_hold(params, buffers, &slice, &held);
        const uint32_t within = topsel_hits(params, &slice, &held, high, true);
        uint32_t chosen = within & topsel_hits(params, &slice, &held, low, false),
                 doubtful = within ^ chosen;
        topsel_note_hits(&slice, &held, &doubtful, &state->doubtful, notes.places, params->staged);
        const uint32_t slot =
            topsel_note_hits(&slice, &held, &chosen, &state->chosen, notes.noted, params->noted);
        if (chosen)
            topsel_deliver_hits(params, buffers, slice, &held, chosen, first_slot + slot);
    }
    topsel_barrier();
    topsel_find_outputs(params, &slice);
    const uint32_t taken = state->chosen, doubtful = TOPSEL_MIN(state->doubtful, params->staged);
    topsel_stage_noted(params, buffers, &slice, &notes, notes.places, doubtful);
    topsel_deliver_noted(params, buffers, &slice, &notes, TOPSEL_MIN(taken, params->noted),
                         first_slot);
    topsel_barrier();
    topsel_count_places(&notes, seat, doubtful, 0);
    topsel_deliver_staged(params, buffers, &slice, &notes, doubtful, first_slot + taken,
                          first_slot + params->keep);
}

#endif
