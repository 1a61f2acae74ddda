/* Radix select for any k: by one team for each row, or by many groups with a launch for each digit.
 */
#include "radix.h"

TOPSEL_KERNEL void topsel_topk_radix(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    topsel_join_chain(&params);
    topsel_select_by_radix(&params, &buffers, topsel_open_slice(&params, &buffers), TOPSEL_ARENA);
}

/* Launch `pass` of `passes` + 1, with one row for each group. It chooses the digit that the last
 * launch counted, then counts the next. A row's BOUNDS hold its prefix and wanted count for odd and
 * for even launches, such that the last leaves the cut first. TALLIES has a histogram for each row
 * and pass. */
TOPSEL_KERNEL void topsel_topk_digits(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    topsel_admit_next_launch();
    topsel_await_last_launch();
    topsel_slice slice = topsel_open_slice(&params, &buffers);
    TOPSEL_GLOBAL topsel_item *bounds =
        TOPSEL_AS(topsel_item, TOPSEL_SLICE(bounds)) + slice.seat.index * TOPSEL_BOUND_CELLS;
    const uint32_t parity = (params.passes - params.pass) % 2, bins = 1U << params.digit_bits;
    TOPSEL_GLOBAL const topsel_item *previous = bounds + 2 * (1 - parity);
    TOPSEL_GLOBAL uint32_t *totals = TOPSEL_AS(uint32_t, TOPSEL_SLICE(tallies)) +
                                     (slice.seat.index * params.passes + params.pass) * bins;
    const uint32_t wanted = params.pass ? topsel_item_position(previous[1]) : params.keep;
    if (!wanted) {
        TOPSEL_EACH_ID (i, slice.seat.worker == 0 ? 2U : 0)
            bounds[2 * parity + i] = previous[i];
        return;
    }
    const topsel_selection selection =
        topsel_start_selection(&params, params.pass ? previous[0] : topsel_make_item(0, 0, 0),
                               params.pass ? wanted : 0, TOPSEL_ARENA);
    topsel_item open = topsel_item_bits(&params, &buffers);
    for (uint32_t pass = 1; pass < params.pass; ++pass)
        open = topsel_with_digit(open, topsel_next_digit(open, params.digit_bits), 0);
    const topsel_digit counted = topsel_next_digit(open, params.digit_bits);
    for (uint32_t q = TOPSEL_LOCAL_ID; params.pass && q < bins / 4; q += TOPSEL_GROUP_SIZE) {
        const topsel_wide four = TOPSEL_AS(topsel_wide, totals - bins)[q];
        TOPSEL_AS_LOCAL(topsel_wide, selection.histograms)[q] = four;
    }
    topsel_barrier();
    topsel_choose_digits(&params, &selection, counted, open);

    const uint32_t left = params.pass ? selection.states[0].wanted : wanted;
    if (TOPSEL_LOCAL_ID == 0 && slice.seat.worker == 0) {
        bounds[2 * parity] = left ? selection.lows[0] : selection.highs[0];
        bounds[2 * parity + 1] = topsel_make_item(0, 0, left);
    }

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
            topsel_global_add(&totals[bin], selection.histograms[bin]);
    topsel_find_outputs(&params, &slice);
    if (params.may_pad && params.pass == 0 && slice.seat.worker == 0)
        topsel_deliver_padding(&params, &buffers, &slice, 0, params.keep);
}
