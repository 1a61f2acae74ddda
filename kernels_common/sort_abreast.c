/* The solo form of sort_short: each lane counts the betters of every element of its row. */
#include "abreast.h"
#include "batch.h"

TOPSEL_KERNEL void topsel_sort_abreast(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    TOPSEL_EACH_ABREAST (&params, TOPSEL_GROUP_ID, first) {
        topsel_lanes lanes;
        topsel_lane_items items[TOPSEL_LANE_PLACES];
        uint32_t places[TOPSEL_LANE_PLACES][TOPSEL_LANES];
        topsel_open_lanes(&params, first, &lanes);
        topsel_load_lanes(&params, &buffers, 0, params.length, &lanes);
        for (uint32_t i = 0; i < params.length; ++i)
            TOPSEL_EACH_LANE (lane) {
                topsel_put_item(&items[i], lane,
                                topsel_loaded_item(&params, &buffers, &lanes, lane, 0, i));
                places[i][lane] = 0;
            }
        for (uint32_t i = 0; i < params.length; ++i)
            for (uint32_t other = 0; other < params.length; ++other)
                TOPSEL_EACH_LANE (lane)
                    places[i][lane] += topsel_item_less(topsel_item_in(&items[other], lane),
                                                        topsel_item_in(&items[i], lane));
        for (uint32_t lane = 0; lane < lanes.count; ++lane) {
            const topsel_row row = topsel_row_in(&lanes, lane);
            const topsel_batch batch = {&row, 0, params.length, &places[0][lane], TOPSEL_LANES, 0};
            topsel_move_batch(&params, &buffers, &batch);
        }
    }
}
