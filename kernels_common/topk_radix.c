/* Radix select for any k: by one team for each row, or by many groups with a launch for each digit.
 */
#include "radix.h"

TOPSEL_KERNEL void topsel_topk_radix(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    const bool resident = slice.end <= params.vectors * slice.stride;
    topsel_held held;
    held.first = topsel_first_place(&params, &slice);
    if (resident)
        topsel_hold(&params, &buffers, &slice, &held);
    const topsel_selection selection =
        topsel_start_selection(&params, topsel_make_item(0, 0, 0), params.keep, TOPSEL_ARENA);
    topsel_find_cuts(&params, &buffers, &slice, &held, resident, &selection);

    const uint32_t column = slice.seat.column;
    const topsel_item low = selection.lows[column], high = selection.highs[column];
    TOPSEL_LOCAL topsel_select_state *state = selection.states + column;
    TOPSEL_LOCAL topsel_item *staged = selection.staged + column * (params.staged | 1);
    TOPSEL_EACH_TILE (&params, &slice, &held, slice.end) {
        if (!resident)
            topsel_hold(&params, &buffers, &slice, &held);
        for (uint32_t hits = topsel_hits(&params, &slice, &held, high); hits;) {
            const topsel_item item =
                topsel_fetch(&params, &buffers, &slice, topsel_take_hit(&slice, &held, &hits));
            const bool chosen = topsel_item_less(item, low);
            const uint32_t slot = topsel_atomic_add(chosen ? &state->taken : &state->staged, 1U);
            if (chosen && slot < params.keep)
                topsel_deliver(&params, &buffers, &slice, slot, item);
            if (!chosen && slot < params.staged)
                staged[slot] = item;
        }
    }
    topsel_barrier();
    const uint32_t taken = state->taken, doubtful = TOPSEL_MIN(state->staged, params.staged);
    for (uint32_t i = slice.seat.member; i < doubtful; i += slice.seat.team) {
        const uint32_t slot = taken + topsel_count_better(staged, doubtful, staged[i]);
        if (slot < params.keep)
            topsel_deliver(&params, &buffers, &slice, slot, staged[i]);
    }
    topsel_deliver_padding(&params, &buffers, &slice, taken + doubtful, params.keep);
}

/* Launch `pass` of `passes` + 1, with one row for each group. It chooses the digit that the last
 * launch counted, then counts the next. A row's BOUNDS hold its prefix and wanted count for odd and
 * for even launches, such that the last leaves the cut first. TALLIES has a histogram for each row
 * and pass. */
TOPSEL_KERNEL void topsel_topk_digits(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    TOPSEL_GLOBAL topsel_item *bounds =
        TOPSEL_AS(topsel_item, TOPSEL_AT(bounds)) + slice.seat.index * TOPSEL_BOUND_CELLS;
    const uint32_t parity = (params.passes - params.pass) % 2, bins = 1U << params.digit_bits;
    TOPSEL_GLOBAL const topsel_item *previous = bounds + 2 * (1 - parity);
    TOPSEL_GLOBAL uint32_t *totals = TOPSEL_AS(uint32_t, TOPSEL_AT(tallies)) +
                                     (slice.seat.index * params.passes + params.pass) * bins;
    const uint32_t wanted = params.pass ? topsel_item_position(previous[1]) : params.keep;
    const topsel_selection selection =
        topsel_start_selection(&params, params.pass ? previous[0] : topsel_make_item(0, 0, 0),
                               params.pass ? wanted : 0, TOPSEL_ARENA);
    topsel_item open = topsel_item_bits(&params, &buffers);
    for (uint32_t pass = 1; pass < params.pass; ++pass)
        open = topsel_with_digit(open, topsel_next_digit(open, params.digit_bits), 0);
    const topsel_digit counted = topsel_next_digit(open, params.digit_bits);
    for (uint32_t bin = TOPSEL_LOCAL_ID; params.pass && wanted && bin < bins;
         bin += TOPSEL_GROUP_SIZE)
        selection.histograms[bin] = (totals - bins)[bin];
    topsel_barrier();
    topsel_choose_digits(&params, &selection, counted, open);

    const uint32_t left = params.pass ? selection.states[0].wanted : wanted;
    if (slice.seat.worker == 0 && TOPSEL_LOCAL_ID == 0) {
        bounds[2 * parity] = left ? selection.lows[0] : selection.highs[0];
        bounds[2 * parity + 1] = topsel_make_item(0, 0, left);
    }
    if (params.may_pad && params.pass == 0 && slice.seat.worker == 0)
        topsel_deliver_padding(&params, &buffers, &slice, 0, params.keep);
    open = params.pass ? topsel_with_digit(open, counted, 0) : open;
    const topsel_digit digit = topsel_next_digit(open, params.digit_bits);
    const uint32_t end = left && params.pass < params.passes ? slice.end : 0;
    topsel_held held;
    TOPSEL_EACH_TILE (&params, &slice, &held, end) {
        topsel_hold(&params, &buffers, &slice, &held);
        topsel_count_digits(&params, &slice, &held, &selection, open, digit);
    }
    topsel_barrier();
    for (uint32_t bin = TOPSEL_LOCAL_ID; end && bin < bins; bin += TOPSEL_GROUP_SIZE)
        if (selection.histograms[bin])
            topsel_atomic_add(&totals[bin], selection.histograms[bin]);
}
