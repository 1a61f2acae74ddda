/* Writes an image's ranked candidates to the caller's outputs. */
#ifndef TOPSEL_RESULTS_H
#define TOPSEL_RESULTS_H

#include "candidates.h"

typedef struct {
    topsel_pointer at[TOPSEL_RESULT_BUFFERS];
} topsel_result_buffers;

#define TOPSEL_RESULT_ARGUMENTS                                                                    \
    TOPSEL_PARAMS(topsel_result_params)                                                            \
    params, TOPSEL_BUFFER(boxes), TOPSEL_BUFFER(scores), TOPSEL_BUFFER(labels),                    \
        TOPSEL_BUFFER(indices), TOPSEL_BUFFER(count), TOPSEL_BUFFER(passed),                       \
        TOPSEL_BUFFER(letterbox), TOPSEL_BUFFER(counters), TOPSEL_BUFFER(candidates),              \
        TOPSEL_BUFFER(items), TOPSEL_BUFFER(kept_shapes), TOPSEL_BUFFER(kept_links),               \
        TOPSEL_ARENA_ARGUMENT

#define TOPSEL_RESULT_POINTERS                                                                     \
    TOPSEL_AT(boxes), TOPSEL_AT(scores), TOPSEL_AT(labels), TOPSEL_AT(indices), TOPSEL_AT(count),  \
        TOPSEL_AT(passed), TOPSEL_AT(letterbox), TOPSEL_AT(counters), TOPSEL_AT(candidates),       \
        TOPSEL_AT(items), TOPSEL_AT(kept_shapes), TOPSEL_AT(kept_links)

/* An image's sorted items, of which only the last words matter now: they number the records. */
typedef struct {
    TOPSEL_GLOBAL const topsel_candidate *records;
    TOPSEL_GLOBAL uint64_t *last_words;
    uint32_t item_words, image, passed;
} topsel_ranking;

TOPSEL_FUNC topsel_ranking topsel_open_ranking(const topsel_result_params *params,
                                               const topsel_result_buffers *buffers,
                                               uint32_t image) {
    const uint64_t first = (uint64_t)image * params->capacity;
    const topsel_ranking ranking = {
        TOPSEL_AS(topsel_candidate, buffers->at[TOPSEL_RESULT_CANDIDATES]) + first,
        TOPSEL_AS(uint64_t, buffers->at[TOPSEL_RESULT_ITEMS]) +
            ((first + 1) * params->item_words - 1),
        params->item_words, image, TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RESULT_COUNTERS])[image]};
    return ranking;
}

TOPSEL_FUNC TOPSEL_GLOBAL uint64_t *topsel_ranked(const topsel_ranking *ranking, uint32_t place) {
    return ranking->last_words + (uint64_t)place * ranking->item_words;
}

TOPSEL_FUNC void topsel_undo_letterbox(const topsel_result_params *params, topsel_pointer letterbox,
                                       uint32_t image, topsel_box *box) {
    float values[6];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < 6; ++i)
        values[i] = topsel_load_float(
            topsel_cell(letterbox, params->strides[TOPSEL_RESULT_LETTERBOX], image, 0, i),
            params->letterbox_format, params->letterbox_scale, params->letterbox_zero_point);
    const bool corners = params->rule.box_width == TOPSEL_BOX_2D;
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

/* Fills slots first, first + stride, ... with the first `count` of the ranking, then padding. */
TOPSEL_FUNC void topsel_write_results(const topsel_result_params *params,
                                      const topsel_result_buffers *buffers,
                                      const topsel_ranking *ranking, uint32_t count, uint32_t first,
                                      uint32_t stride) {
    const uint32_t image = ranking->image;
    if (first == 0) {
        topsel_put(params, buffers, TOPSEL_RESULT_COUNT, image, 0, 0, 4, count);
        topsel_put(params, buffers, TOPSEL_RESULT_PASSED, image, 0, 0, 4, ranking->passed);
    }
    for (uint32_t slot = first; slot < params->max_out; slot += stride) {
        topsel_candidate found = {0, {{0}}, 0.0F, 0, -1};
        if (slot < count) {
            found = ranking->records[(uint32_t)*topsel_ranked(ranking, slot)];
            if (buffers->at[TOPSEL_RESULT_LETTERBOX])
                topsel_undo_letterbox(params, buffers->at[TOPSEL_RESULT_LETTERBOX], image,
                                      &found.box);
        }
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_BOX_3D; ++i)
            if (i < params->rule.box_width)
                topsel_put(params, buffers, TOPSEL_RESULT_BOXES, image, slot, i, 4,
                           topsel_float_bits(found.box.at[i]));
        topsel_put(params, buffers, TOPSEL_RESULT_SCORES, image, slot, 0, 4,
                   topsel_float_bits(found.score));
        topsel_put(params, buffers, TOPSEL_RESULT_LABELS, image, slot, 0, 4, found.label);
        topsel_put(params, buffers, TOPSEL_RESULT_INDICES, image, slot, 0, params->index_bytes,
                   found.source);
    }
}

#endif
