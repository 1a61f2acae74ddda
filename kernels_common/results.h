/* What every step does: it opens an image's ranking, and ends by handing on what is left of it. */
#ifndef TOPSEL_RESULTS_H
#define TOPSEL_RESULTS_H

#include "ranking.h"

typedef struct {
    topsel_pointer at[TOPSEL_RESULT_BUFFERS];
} topsel_result_buffers;

#define TOPSEL_EACH_RESULT_BUFFER(f)                                                               \
    f(boxes), f(scores), f(labels), f(indices), f(count), f(passed), f(letterbox), f(counters),    \
        f(candidates), f(items), f(sizes_in), f(sizes_out), f(table), f(shapes), f(words),         \
        f(window)

#define TOPSEL_RESULT_ARGUMENTS                                                                    \
    TOPSEL_PARAMS(topsel_result_params)                                                            \
    params, TOPSEL_EACH_RESULT_BUFFER(TOPSEL_BUFFER), TOPSEL_ARENA_ARGUMENT

#define TOPSEL_RESULT_POINTERS TOPSEL_EACH_RESULT_BUFFER(TOPSEL_AT)

/* In a launch that has several groups for each image. A lone image is spared the division. */
TOPSEL_FUNC uint32_t topsel_shared_image(const topsel_result_params *params) {
    return TOPSEL_GROUP_ID < params->workers ? 0 : TOPSEL_GROUP_ID / params->workers;
}

TOPSEL_FUNC topsel_ranking topsel_begin_step(const topsel_result_params *params,
                                             const topsel_result_buffers *buffers, uint32_t image) {
    topsel_await_last_launch();
    topsel_ranking ranking = topsel_open_ranking(
        buffers->at[TOPSEL_RESULT_CANDIDATES], buffers->at[TOPSEL_RESULT_ITEMS],
        buffers->at[TOPSEL_RESULT_SIZES_IN], params->capacity, params->item_words, image);
    ranking.size = TOPSEL_MIN(ranking.size, params->max_in);
    return ranking;
}

/* For one of a box's first four numbers. */
TOPSEL_RARE_FUNC float topsel_undo_letterbox(float number, topsel_pointer at, int64_t stride,
                                             uint32_t format, float scale, int32_t zero_point,
                                             bool padded, bool clipped) {
    float values[3]; /* the pad, the scale and the size along the number's axis */
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < 3; ++i)
        values[i] = topsel_load_float(at + 2 * i * stride, format, scale, zero_point);
    float mapped = (number - (padded ? values[0] : 0.0F)) * values[1];
    if (clipped)
        mapped = topsel_clamp(mapped, 0.0F, values[2]);
    /* Devices differ in the bits of a NaN that they compute. */
    return topsel_is_nan(mapped) ? TOPSEL_NAN : mapped;
}

TOPSEL_FUNC void topsel_put(const topsel_result_params *params,
                            const topsel_result_buffers *buffers, int output, uint32_t image,
                            uint32_t slot, uint32_t column, uint32_t bytes, int64_t value) {
    if (buffers->at[output])
        topsel_store(topsel_cell(buffers->at[output], params->strides[output], image, slot, column),
                     bytes, (uint64_t)value);
}

/* Each 32 work-items write the boxes of their 32 slots in memory order. The slots below `count`
 * get the ranking's, and the others below `end` get zeros. */
TOPSEL_FUNC void topsel_put_boxes(const topsel_result_params *params,
                                  const topsel_result_buffers *buffers,
                                  const topsel_ranking *ranking, uint32_t own_slot, uint32_t count,
                                  uint32_t end) {
    const uint32_t width = params->box_width, first = own_slot & ~31U;
    const uint32_t reciprocal =
        width == TOPSEL_BOX_2D ? 16384 : (width == TOPSEL_BOX_3D ? 9363 : 13108);
    const topsel_strides strides = params->strides[TOPSEL_RESULT_BOXES];
    const topsel_pointer boxes =
        topsel_cell(buffers->at[TOPSEL_RESULT_BOXES], strides, ranking->image, first, 0);
    const topsel_pointer letterbox = buffers->at[TOPSEL_RESULT_LETTERBOX];
    uint32_t rows[TOPSEL_BOX_3D], columns[TOPSEL_BOX_3D];
    float numbers[TOPSEL_BOX_3D];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_BOX_3D; ++i) {
        const uint32_t element = own_slot % 32 + 32 * TOPSEL_MIN(i, width - 1);
        rows[i] = element * reciprocal >> 16;
        columns[i] = element - rows[i] * width;
        numbers[i] = 0.0F;
    }
    if (first < count) {
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_BOX_3D; ++i)
            if (i < TOPSEL_BOX_2D || width > TOPSEL_BOX_2D)
                numbers[i] = topsel_ranked_record(ranking, TOPSEL_MIN(first + rows[i], count - 1))
                                 ->box.at[columns[i]];
    }
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_BOX_3D; ++i) {
        if (i >= width || first + rows[i] >= end)
            break;
        float number = first + rows[i] < count ? numbers[i] : 0.0F;
        if (letterbox && first + rows[i] < count && columns[i] < 4) {
            const topsel_strides steps = params->strides[TOPSEL_RESULT_LETTERBOX];
            number = topsel_undo_letterbox(
                number, topsel_cell(letterbox, steps, ranking->image, 0, columns[i] % 2),
                steps.column, params->letterbox_format, params->letterbox_scale,
                params->letterbox_zero_point, width == TOPSEL_BOX_2D || columns[i] < 2,
                width == TOPSEL_BOX_2D && params->clip);
        }
        *TOPSEL_AS(float, topsel_cell(boxes, strides, 0, rows[i], columns[i])) = number;
    }
}

/* Fills slots first, first + stride, ... below `end`, with the first `count` of the ranking and
 * then padding. Neighbouring work-items have neighbouring slots. */
TOPSEL_FUNC void topsel_put_results(const topsel_result_params *params,
                                    const topsel_result_buffers *buffers,
                                    const topsel_ranking *ranking, uint32_t count, uint32_t end,
                                    uint32_t first, uint32_t stride) {
    const uint32_t image = ranking->image;
    TOPSEL_NO_UNROLL
    for (uint32_t slot = first; (slot & ~31U) < end; slot += stride) {
        uint32_t score = 0, label = 0;
        int32_t source = -1;
        if (slot < count) {
            TOPSEL_GLOBAL const topsel_candidate *record = topsel_ranked_record(ranking, slot);
            score = topsel_float_bits(record->score);
            label = (uint32_t)record->label;
            source = record->source;
        }
        if (buffers->at[TOPSEL_RESULT_BOXES] && params->box_width)
            topsel_put_boxes(params, buffers, ranking, slot, count, end);
        if (slot < end) {
            topsel_put(params, buffers, TOPSEL_RESULT_SCORES, image, slot, 0, 4, score);
            topsel_put(params, buffers, TOPSEL_RESULT_LABELS, image, slot, 0, 4, label);
            topsel_put(params, buffers, TOPSEL_RESULT_INDICES, image, slot, 0, params->index_bytes,
                       source);
        }
    }
}

/* Leaves the first `count` of the ranking. Only the last step has outputs and slots, and its
 * first window has padded them all. */
TOPSEL_FUNC void topsel_end_step(const topsel_result_params *params,
                                 const topsel_result_buffers *buffers,
                                 const topsel_ranking *ranking, uint32_t count, uint32_t first,
                                 uint32_t stride) {
    const uint32_t image = ranking->image;
    if (first == stride - 1) {
        topsel_put(params, buffers, TOPSEL_RESULT_COUNT, image, 0, 0, 4, count);
        topsel_put(params, buffers, TOPSEL_RESULT_PASSED, image, 0, 0, 4,
                   TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RESULT_COUNTERS])[image]);
        if (buffers->at[TOPSEL_RESULT_SIZES_OUT])
            TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RESULT_SIZES_OUT])[image] = count;
    }
    topsel_put_results(params, buffers, ranking, count,
                       params->window.size ? TOPSEL_MIN(count, params->max_out) : params->max_out,
                       first, stride);
}

#endif
