/* The solo form of topk_lanes. The best so far are in local memory, slot by slot, and every lane
 * inserts an item at once. */
#include "abreast.h"

typedef struct {
    topsel_lanes lanes;
    uint32_t length[TOPSEL_LANES];
    uint32_t first, places; /* that are loaded */
} topsel_walkers;

/* Each slot is compared with the new item, not with the one moving down, so that no comparison
 * waits for the last. */
TOPSEL_FUNC void topsel_insert_abreast(TOPSEL_LOCAL topsel_lane_items *best, uint32_t slots,
                                       const topsel_lane_items *items) {
    topsel_lane_items moving = *items;
    for (uint32_t slot = 0; slot < slots; ++slot) {
        topsel_lane_items kept = best[slot];
        TOPSEL_EACH_LANE (lane) {
            const topsel_item old = topsel_item_in(&kept, lane),
                              above = topsel_item_in(&moving, lane);
            const bool moves = topsel_item_less(topsel_item_in(items, lane), old);
            topsel_put_item(&kept, lane, topsel_item_pick(moves, above, old));
            topsel_put_item(&moving, lane, topsel_item_pick(moves, old, above));
        }
        best[slot] = kept;
    }
}

/* The item of a lane's loaded key, or none if it is not `wanted` or is past the row's end. */
TOPSEL_FUNC topsel_item topsel_entrant(const topsel_rank_params *params,
                                       const topsel_rank_buffers *buffers,
                                       const topsel_walkers *walkers, uint32_t lane, uint32_t i,
                                       bool wanted) {
    return topsel_item_pick(
        wanted & (walkers->first + i < walkers->length[lane]),
        topsel_loaded_item(params, buffers, &walkers->lanes, lane, walkers->first, i),
        topsel_no_item());
}

/* Inserts every loaded key. `seen` places came before them. */
TOPSEL_FUNC void topsel_insert_places(const topsel_rank_params *params,
                                      const topsel_rank_buffers *buffers,
                                      const topsel_walkers *walkers, uint32_t seen,
                                      TOPSEL_LOCAL topsel_lane_items *best) {
    for (uint32_t i = 0; i < walkers->places; ++i) {
        topsel_lane_items items;
        TOPSEL_EACH_LANE (lane)
            topsel_put_item(&items, lane, topsel_entrant(params, buffers, walkers, lane, i, true));
        topsel_insert_abreast(best, TOPSEL_MIN(seen + i + 1, params->keep), &items);
    }
}

/* Inserts the loaded keys that beat their lane's last, in as many turns as any lane has of those.
 */
TOPSEL_FUNC void topsel_insert_hits(const topsel_rank_params *params,
                                    const topsel_rank_buffers *buffers,
                                    const topsel_walkers *walkers,
                                    TOPSEL_LOCAL topsel_lane_items *best) {
    const topsel_lane_items last = best[params->keep - 1];
    uint32_t hits[TOPSEL_LANES] = {0}, any = 0;
    for (uint32_t i = 0; i < walkers->places; ++i)
        TOPSEL_EACH_LANE (lane)
            hits[lane] |=
                (uint32_t)topsel_item_less(topsel_entrant(params, buffers, walkers, lane, i, true),
                                           topsel_item_in(&last, lane))
                << i;
    TOPSEL_EACH_LANE (lane)
        any |= hits[lane];
    while (any) {
        topsel_lane_items items;
        any = 0;
        TOPSEL_EACH_LANE (lane) {
            const uint32_t i = 31 - topsel_leading_zeros(hits[lane] | 1);
            topsel_put_item(&items, lane,
                            topsel_entrant(params, buffers, walkers, lane, i, hits[lane] != 0));
            hits[lane] &= ~(1U << i);
            any |= hits[lane];
        }
        topsel_insert_abreast(best, params->keep, &items);
    }
}

/* Of the worker's run of places, from `begin`. Early on, most keys are hits in some lane. */
TOPSEL_FUNC void topsel_find_best(const topsel_rank_params *params,
                                  const topsel_rank_buffers *buffers, topsel_walkers *walkers,
                                  uint32_t begin, TOPSEL_LOCAL topsel_lane_items *best) {
    topsel_lane_items none;
    uint32_t longest = 0;
    TOPSEL_EACH_LANE (lane) {
        const topsel_row row = topsel_row_in(&walkers->lanes, lane);
        walkers->length[lane] = topsel_row_length(params, buffers, &row);
        longest = TOPSEL_MAX(longest, walkers->length[lane]);
        topsel_put_item(&none, lane, topsel_no_item());
    }
    for (uint32_t slot = 0; slot < params->keep; ++slot)
        best[slot] = none;
    const uint32_t count = TOPSEL_MIN(TOPSEL_MAX(longest, begin) - begin, params->run);
    /* The last k places come first, so that keys which keep improving are not all inserted. */
    uint32_t next =
        (count - TOPSEL_MIN(params->keep, count)) / TOPSEL_LANE_PLACES * TOPSEL_LANE_PLACES;
    for (uint32_t seen = 0; seen < count; seen += walkers->places) {
        walkers->first = begin + next;
        walkers->places = TOPSEL_MIN(count - next, (uint32_t)TOPSEL_LANE_PLACES);
        next = next + walkers->places < count ? next + walkers->places : 0;
        topsel_load_lanes(params, buffers, walkers->first, walkers->places, &walkers->lanes);
        if (seen < 2 * params->keep)
            topsel_insert_places(params, buffers, walkers, seen, best);
        else
            topsel_insert_hits(params, buffers, walkers, best);
    }
}

TOPSEL_KERNEL void topsel_topk_abreast(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const uint32_t worker = TOPSEL_GROUP_ID % params.workers;
    TOPSEL_LOCAL topsel_lane_items *best = TOPSEL_AS_LOCAL(topsel_lane_items, TOPSEL_ARENA);
    TOPSEL_GLOBAL topsel_item *list = TOPSEL_AS(topsel_item, TOPSEL_SLICE(items));
    TOPSEL_EACH_ABREAST (&params, TOPSEL_GROUP_ID / params.workers, first) {
        topsel_walkers walkers;
        topsel_open_lanes(&params, first, &walkers.lanes);
        topsel_find_best(&params, &buffers, &walkers, worker * params.run, best);
        for (uint32_t slot = 0; slot < params.keep; ++slot) {
            const topsel_lane_items items = best[slot];
            for (uint32_t lane = 0; lane < walkers.lanes.count; ++lane) {
                const topsel_item item = topsel_item_in(&items, lane);
                const topsel_row row = topsel_row_in(&walkers.lanes, lane);
                if (params.to_items)
                    list[(first + lane) * params.room + worker * params.keep + slot] = item;
                else
                    topsel_store_result(&params, &buffers, &row, slot, item);
            }
        }
    }
}
