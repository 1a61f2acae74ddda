/* One pass that keeps the best so far. A team finds one, and a solo work-item a few. */
#include "collectives.h"
#include "sift.h"

#if TOPSEL_SOLO

TOPSEL_KERNEL void topsel_topk_best(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    TOPSEL_LOCAL topsel_item *best = TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA);
    const uint32_t last = params.keep - 1;
    for (uint32_t i = 0; i <= last; ++i)
        best[i] = topsel_no_item();
    uint32_t end = 0;
    topsel_held held;
    TOPSEL_EACH_TILE (&params, &slice, &held, slice.end) {
        for (uint32_t hits = topsel_sift(&params, &buffers, &slice, &held, best[last]); hits;) {
            const topsel_item item =
                topsel_fetch(&params, &buffers, &slice, topsel_take_hit(&slice, &held, &hits));
            if (!topsel_item_less(item, best[last]))
                continue;
            uint32_t slot = TOPSEL_MIN(end, last);
            for (++end; slot && topsel_item_less(item, best[slot - 1]); --slot)
                best[slot] = best[slot - 1];
            best[slot] = item;
        }
    }
    for (uint32_t i = 0; i <= last; ++i)
        topsel_deliver(&params, &buffers, &slice, slice.seat.worker * params.keep + i, best[i]);
}

#else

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

#endif
