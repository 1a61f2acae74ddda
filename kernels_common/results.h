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

TOPSEL_FUNC topsel_ranking topsel_begin_step(const topsel_result_params *params,
                                             const topsel_result_buffers *buffers, uint32_t image) {
    topsel_ranking ranking = topsel_open_ranking(
        buffers->at[TOPSEL_RESULT_CANDIDATES], buffers->at[TOPSEL_RESULT_ITEMS],
        buffers->at[TOPSEL_RESULT_SIZES_IN], params->capacity, params->item_words, image);
    ranking.size = TOPSEL_MIN(ranking.size, params->max_in);
    return ranking;
}

TOPSEL_FUNC void topsel_undo_letterbox(const topsel_result_params *params, topsel_pointer letterbox,
                                       uint32_t image, topsel_box *box) {
    float values[6];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < 6; ++i)
        values[i] = topsel_load_float(
            topsel_cell(letterbox, params->strides[TOPSEL_RESULT_LETTERBOX], image, 0, i),
            params->letterbox_format, params->letterbox_scale, params->letterbox_zero_point);
    const bool corners = params->box_width == TOPSEL_BOX_2D;
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < 4; ++i) {
        const float pad = corners || i < 2 ? values[i % 2] : 0.0F;
        float mapped = (box->at[i] - pad) * values[2 + i % 2];
        if (corners && params->clip)
            mapped = topsel_clamp(mapped, 0.0F, values[4 + i % 2]);
        /* Devices differ in the bits of a NaN that they compute. */
        box->at[i] = topsel_is_nan(mapped) ? TOPSEL_NAN : mapped;
    }
}

TOPSEL_FUNC void topsel_put(const topsel_result_params *params,
                            const topsel_result_buffers *buffers, int output, uint32_t image,
                            uint32_t slot, uint32_t column, uint32_t bytes, int64_t value) {
    if (buffers->at[output])
        topsel_store(topsel_cell(buffers->at[output], params->strides[output], image, slot, column),
                     bytes, (uint64_t)value);
}

TOPSEL_FUNC void topsel_put_result(const topsel_result_params *params,
                                   const topsel_result_buffers *buffers, uint32_t image,
                                   uint32_t slot, const topsel_candidate *found) {
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_BOX_3D; ++i)
        if (i < params->box_width)
            topsel_put(params, buffers, TOPSEL_RESULT_BOXES, image, slot, i, 4,
                       topsel_float_bits(found->box.at[i]));
    topsel_put(params, buffers, TOPSEL_RESULT_SCORES, image, slot, 0, 4,
               topsel_float_bits(found->score));
    topsel_put(params, buffers, TOPSEL_RESULT_LABELS, image, slot, 0, 4, found->label);
    topsel_put(params, buffers, TOPSEL_RESULT_INDICES, image, slot, 0, params->index_bytes,
               found->source);
}

/* Pads slots first, first + stride, ... */
TOPSEL_FUNC void topsel_pad_results(const topsel_result_params *params,
                                    const topsel_result_buffers *buffers, uint32_t image,
                                    uint32_t first, uint32_t stride) {
    const topsel_candidate nothing = {0, {{0}}, 0.0F, 0, -1};
    TOPSEL_NO_UNROLL
    for (uint32_t slot = first; slot < params->max_out; slot += stride)
        topsel_put_result(params, buffers, image, slot, &nothing);
}

/* Fills slots first, first + stride, ... with the first `count` of the ranking, then padding. Only
 * the last step has outputs and slots, and its first window has padded them all. */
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
    uint32_t slot = first;
    TOPSEL_NO_UNROLL
    for (; slot < TOPSEL_MIN(count, params->max_out); slot += stride) {
        topsel_candidate found = *topsel_ranked_record(ranking, slot);
        if (buffers->at[TOPSEL_RESULT_LETTERBOX])
            topsel_undo_letterbox(params, buffers->at[TOPSEL_RESULT_LETTERBOX], image, &found.box);
        topsel_put_result(params, buffers, image, slot, &found);
    }
    if (!params->window.size)
        topsel_pad_results(params, buffers, image, slot, stride);
}

#endif
