/* Reading a row of logits, and the steps of its softmax. */
#ifndef TOPSEL_LOGITS_H
#define TOPSEL_LOGITS_H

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

/* A work-item's next logits, which are `step` apart. Those past the last class repeat the first. */
TOPSEL_FUNC void topsel_read_logits(const topsel_open_view *view, uint32_t row, uint32_t line,
                                    uint32_t first, uint32_t step, uint32_t classes,
                                    float *logits) {
    topsel_pointer at[TOPSEL_LOGIT_BATCH];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_LOGIT_BATCH; ++i) {
        const uint32_t next = first + i * step;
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

#endif
