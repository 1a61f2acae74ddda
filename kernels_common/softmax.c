/* The maximum and the sum that softmax needs of each row of one segment. A row has a work-item for
 * each partial sum, so the order of adding never depends on the group's size. */
#include "candidates.h"
#include "logits.h"

/* The greatest logit of a lane's classes, but for `skipped`, which may be ~0. */
TOPSEL_FUNC float topsel_lane_most(const topsel_open_view *view, uint32_t row, uint32_t line,
                                   uint32_t lane, uint32_t classes, uint32_t skipped) {
    float most = -TOPSEL_INFINITY;
    TOPSEL_NO_UNROLL
    for (uint32_t c = lane; c < classes; c += TOPSEL_SOFTMAX_LANES * TOPSEL_LOGIT_BATCH) {
        float logits[TOPSEL_LOGIT_BATCH];
        topsel_read_logits(view, row, line, c, TOPSEL_SOFTMAX_LANES, classes, logits);
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_LOGIT_BATCH; ++i) {
            const uint32_t own = c + i * TOPSEL_SOFTMAX_LANES;
            if (skipped == ~0U || (own < classes && own != skipped))
                most = TOPSEL_MAX(most, logits[i]);
        }
    }
    return most;
}

#define TOPSEL_SOFTMAX_LIST(tensor, slice) tensor(table) tensor(scores) slice(sums) slice(counters)
TOPSEL_DECLARE_BUFFERS(TOPSEL_SOFTMAX_LIST);

/* The arena has three floats for each work-item. Any counters are emptied, which saves a launch. */
TOPSEL_KERNEL void topsel_softmax(TOPSEL_ARGUMENTS(topsel_softmax_params, TOPSEL_SOFTMAX_LIST)) {
    TOPSEL_GLOBAL const topsel_head_table *table = TOPSEL_AS(topsel_head_table, TOPSEL_AT(table));
    TOPSEL_GLOBAL const topsel_head_segment *segment = table->segments + params.segment;
    topsel_admit_next_launch();
    const uint32_t id = TOPSEL_LOCAL_ID, rows = TOPSEL_GROUP_SIZE / TOPSEL_SOFTMAX_LANES;
    const uint32_t lane =
        params.rows_adjacent ? id >> topsel_ceil_log2(rows) : id % TOPSEL_SOFTMAX_LANES;
    const uint32_t seat = params.rows_adjacent ? id & (rows - 1) : id / TOPSEL_SOFTMAX_LANES;
    const uint32_t step = params.rows_adjacent ? rows : 1,
                   image = topsel_shared_image(params.workers);
    const uint32_t row = (TOPSEL_GROUP_ID - image * params.workers) * rows + seat;
    const uint32_t classes = row < segment->rows ? segment->classes : 0;
    const uint32_t line = topsel_line_of(row, segment->grid_width);
    const topsel_head_view closed = table->views[params.segment][TOPSEL_VALUE_SCORE];
    const topsel_open_view view = topsel_open(&closed, TOPSEL_AT(scores), image);
    TOPSEL_LOCAL float *lanes = TOPSEL_AS_LOCAL(float, TOPSEL_ARENA) + (id - lane * step);

    const float most = topsel_fold_lanes(topsel_lane_most(&view, row, line, lane, classes, ~0U),
                                         false, lanes, lane, step);
    topsel_softmax_row found = {most, most, 0.0F};
    if (params.ignore >= 0)
        found.best =
            topsel_fold_lanes(topsel_lane_most(&view, row, line, lane, classes,
                                               (uint32_t)params.ignore - segment->first_label),
                              false, lanes + 2 * TOPSEL_GROUP_SIZE, lane, step);
    float logits[TOPSEL_LOGIT_BATCH];
    TOPSEL_NO_UNROLL
    for (uint32_t c = lane; c < classes; c += TOPSEL_SOFTMAX_LANES * TOPSEL_LOGIT_BATCH) {
        topsel_read_logits(&view, row, line, c, TOPSEL_SOFTMAX_LANES, classes, logits);
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_LOGIT_BATCH; ++i)
            if (c + i * TOPSEL_SOFTMAX_LANES < classes)
                found.sum += topsel_softmax_term(logits[i], found.most);
    }
    found.sum = topsel_fold_lanes(found.sum, true, lanes + TOPSEL_GROUP_SIZE, lane, step);
    TOPSEL_GLOBAL topsel_softmax_row *sums = TOPSEL_AS(topsel_softmax_row, TOPSEL_SLICE(sums));
    topsel_await_last_launch();
    if (TOPSEL_SLICE(counters) && row == 0 && lane == 0)
        TOPSEL_AS(uint32_t, TOPSEL_SLICE(counters))[image] = 0;
    if (classes && lane == 0)
        sums[(uint64_t)image * params.image_rows + segment->first_row + row] = found;
}
