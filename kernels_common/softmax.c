/* The maximum and the sum that softmax needs of each row of one segment. A row has a work-item for
 * each partial sum, so the order of adding never depends on the group's size. */
#include "views.h"

/* Combines the row's lanes, which are `step` apart from `lanes` on. */
TOPSEL_FUNC float topsel_fold_lanes(float value, bool add, TOPSEL_LOCAL float *lanes, uint32_t lane,
                                    uint32_t step) {
    lanes[lane * step] = value;
    topsel_barrier();
    TOPSEL_NO_UNROLL
    for (uint32_t upper = TOPSEL_SOFTMAX_LANES / 2; upper; upper /= 2) {
        if (lane < upper) {
            const float own = lanes[lane * step], other = lanes[(lane + upper) * step];
            lanes[lane * step] = add ? own + other : TOPSEL_MAX(own, other);
        }
        topsel_barrier();
    }
    return lanes[0];
}

TOPSEL_FUNC float topsel_logit(const topsel_open_view *view, uint32_t row, uint32_t line,
                               uint32_t class_index) {
    return topsel_load_float(TOPSEL_VIEW_AT(view, row, line, class_index), view->format,
                             view->scale, view->zero_point);
}

/* The arena has two floats for each work-item. */
TOPSEL_KERNEL void topsel_softmax(TOPSEL_PARAMS(topsel_softmax_params) params, TOPSEL_BUFFER(table),
                                  TOPSEL_BUFFER(scores), TOPSEL_BUFFER(sums),
                                  TOPSEL_ARENA_ARGUMENT) {
    TOPSEL_GLOBAL const topsel_head_segment *segment =
        TOPSEL_AS(topsel_head_table, TOPSEL_AT(table))->segments + params.segment;
    const uint32_t id = TOPSEL_LOCAL_ID, rows = TOPSEL_GROUP_SIZE / TOPSEL_SOFTMAX_LANES;
    const uint32_t lane = params.rows_adjacent ? id / rows : id % TOPSEL_SOFTMAX_LANES;
    const uint32_t seat = params.rows_adjacent ? id % rows : id / TOPSEL_SOFTMAX_LANES;
    const uint32_t step = params.rows_adjacent ? rows : 1, image = TOPSEL_GROUP_ID / params.workers;
    const uint32_t row = TOPSEL_GROUP_ID % params.workers * rows + seat;
    const uint32_t classes = row < segment->rows ? segment->classes : 0;
    const uint32_t line = topsel_line_of(row, segment->grid_width);
    const topsel_head_view closed = segment->views[TOPSEL_VALUE_SCORE];
    const topsel_open_view view = topsel_open(&closed, TOPSEL_AT(scores), image);
    TOPSEL_LOCAL float *lanes = TOPSEL_AS_LOCAL(float, TOPSEL_ARENA) + (id - lane * step);

    topsel_softmax_row found = {-TOPSEL_INFINITY, 0.0F};
    for (uint32_t c = lane; c < classes; c += TOPSEL_SOFTMAX_LANES) {
        const float logit = topsel_logit(&view, row, line, c);
        found.most = TOPSEL_MAX(found.most, logit);
    }
    found.most = topsel_fold_lanes(found.most, false, lanes, lane, step);
    for (uint32_t c = lane; c < classes; c += TOPSEL_SOFTMAX_LANES)
        found.sum += topsel_flush(topsel_exp(topsel_logit(&view, row, line, c) - found.most));
    found.sum = topsel_fold_lanes(found.sum, true, lanes + TOPSEL_GROUP_SIZE, lane, step);
    if (classes && lane == 0)
        TOPSEL_AS(topsel_softmax_row, TOPSEL_AT(sums))
    [(uint64_t)image * params.image_rows + segment->first_row + row] = found;
}
