/* The maximum and the sum that softmax needs of each row of one segment. A row has a work-item for
 * each partial sum, so the order of adding never depends on the group's size. */
#include "candidates.h"
#include "views.h"

/* Combines the row's lanes, which are `step` apart from `lanes` on. */
TOPSEL_FUNC float topsel_fold_lanes(float value, bool add, TOPSEL_LOCAL float *lanes, uint32_t lane,
                                    uint32_t step) {
#if TOPSEL_HAS_SHUFFLE
    if (step == 1) {
        TOPSEL_UNROLL
        for (uint32_t upper = TOPSEL_SOFTMAX_LANES / 2; upper; upper /= 2) {
            const float other =
                topsel_bits_float(topsel_shuffle(topsel_float_bits(value), lane ^ upper));
            value = add ? value + other : TOPSEL_MAX(value, other);
        }
        return topsel_bits_float(topsel_shuffle(topsel_float_bits(value), 0));
    }
#endif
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

enum { TOPSEL_LOGIT_BATCH = 4 };

/* A lane's next logits. Those past the last class repeat the first. */
TOPSEL_FUNC void topsel_read_logits(const topsel_open_view *view, uint32_t row, uint32_t line,
                                    uint32_t first, uint32_t classes, float *logits) {
    topsel_pointer at[TOPSEL_LOGIT_BATCH];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_LOGIT_BATCH; ++i) {
        const uint32_t next = first + i * TOPSEL_SOFTMAX_LANES;
        at[i] = TOPSEL_VIEW_AT(view, row, line, next < classes ? next : first);
    }
    if (view->format == TOPSEL_FORMAT_F32) {
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_LOGIT_BATCH; ++i)
            logits[i] = *TOPSEL_AS(float, at[i]);
    } else {
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_LOGIT_BATCH; ++i)
            logits[i] = topsel_load_float(at[i], view->format, view->scale, view->zero_point);
    }
}

/* The arena has two floats for each work-item. */
TOPSEL_KERNEL void topsel_softmax(TOPSEL_PARAMS(topsel_softmax_params) params, TOPSEL_BUFFER(table),
                                  TOPSEL_BUFFER(scores), TOPSEL_BUFFER(sums),
                                  TOPSEL_ARENA_ARGUMENT) {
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

    topsel_softmax_row found = {-TOPSEL_INFINITY, 0.0F};
    float logits[TOPSEL_LOGIT_BATCH];
    TOPSEL_NO_UNROLL
    for (uint32_t c = lane; c < classes; c += TOPSEL_SOFTMAX_LANES * TOPSEL_LOGIT_BATCH) {
        topsel_read_logits(&view, row, line, c, classes, logits);
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_LOGIT_BATCH; ++i)
            found.most = TOPSEL_MAX(found.most, logits[i]);
    }
    found.most = topsel_fold_lanes(found.most, false, lanes, lane, step);
    TOPSEL_NO_UNROLL
    for (uint32_t c = lane; c < classes; c += TOPSEL_SOFTMAX_LANES * TOPSEL_LOGIT_BATCH) {
        topsel_read_logits(&view, row, line, c, classes, logits);
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_LOGIT_BATCH; ++i)
            if (c + i * TOPSEL_SOFTMAX_LANES < classes)
                found.sum += topsel_flush(topsel_exp(logits[i] - found.most));
    }
    found.sum = topsel_fold_lanes(found.sum, true, lanes + TOPSEL_GROUP_SIZE, lane, step);
    TOPSEL_GLOBAL topsel_softmax_row *sums = TOPSEL_AS(topsel_softmax_row, TOPSEL_AT(sums));
    topsel_await_last_launch();
    if (classes && lane == 0)
        sums[(uint64_t)image * params.image_rows + segment->first_row + row] = found;
}
