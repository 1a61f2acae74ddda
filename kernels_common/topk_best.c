/* k = 1: each team reduces its tiles to one item. */
#include "collectives.h"
#include "held.h"

TOPSEL_KERNEL void topsel_topk_best(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    topsel_slice slice = topsel_open_slice(&params, &buffers);
    topsel_item best = topsel_no_item();
    topsel_held held;
    TOPSEL_EACH_TILE (&params, &slice, &held, slice.end) {
        topsel_item lanes[TOPSEL_VECTOR];
        topsel_hold(&params, &buffers, &slice, &held);
        topsel_lane_bests(&params, &slice, &held, lanes);
        TOPSEL_UNROLL
        for (uint32_t lane = 0; lane < TOPSEL_VECTOR; ++lane)
            best = topsel_item_min(best, lanes[lane]);
    }
    best = topsel_group_best(best, params.group_rows, TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA));
    topsel_find_outputs(&params, &slice);
    if (slice.seat.exists && slice.seat.member == 0)
        topsel_deliver(&params, &buffers, &slice, slice.seat.worker, best);
}
