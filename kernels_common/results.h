/* What every step does: it opens an image's ranking, and ends by handing on what is left of it. */
#ifndef TOPSEL_RESULTS_H
#define TOPSEL_RESULTS_H

#include "ranking.h"

typedef struct {
    topsel_pointer at[TOPSEL_RESULT_BUFFERS];
} topsel_result_buffers;

#define TOPSEL_RESULT_LIST(tensor, slice)                                                          \
    tensor(boxes) tensor(scores) tensor(labels) tensor(indices) tensor(count) tensor(passed)       \
        tensor(letterbox) tensor(table) slice(counters) slice(candidates) slice(items)             \
            slice(sizes_in) slice(sizes_out) slice(shapes) slice(words) slice(window)
TOPSEL_DECLARE_BUFFERS(TOPSEL_RESULT_LIST);

#define TOPSEL_RESULT_ARGUMENTS TOPSEL_ARGUMENTS(topsel_result_params, TOPSEL_RESULT_LIST)
#define TOPSEL_RESULT_POINTERS TOPSEL_POINTERS(TOPSEL_RESULT_LIST)

/* With `admits`, the next launch's groups may take their places meanwhile. That does not suit one
 * with many busy groups, which would crowd where this launch leaves room. */
TOPSEL_FUNC topsel_ranking topsel_begin_step(const topsel_result_params *params,
                                             const topsel_result_buffers *buffers, uint32_t image,
                                             bool admits) {
    if (admits) {
        topsel_admit_next_launch();
    }
    topsel_await_last_launch();
    topsel_ranking ranking = topsel_open_ranking(
        buffers->at[TOPSEL_RESULT_CANDIDATES], buffers->at[TOPSEL_RESULT_ITEMS],
        buffers->at[TOPSEL_RESULT_SIZES_IN], params->capacity, params->item_words, image);
    ranking.size = TOPSEL_MIN(ranking.size, params->max_in);
    return ranking;
}

/* Along one axis. */
typedef struct {
    float pad, scale, size;
} topsel_letterbox;

TOPSEL_RARE_FUNC topsel_letterbox topsel_read_letterbox(topsel_pointer at, int64_t stride,
                                                        uint32_t format, float scale,
                                                        int32_t zero_point) {
    const topsel_letterbox letterbox = {
        topsel_load_float(at, format, scale, zero_point),
        topsel_load_float(at + 2 * stride, format, scale, zero_point),
        topsel_load_float(at + 4 * stride, format, scale, zero_point)};
    return letterbox;
}

TOPSEL_FUNC bool topsel_is_letterboxed(const topsel_result_buffers *buffers, uint32_t column) {
    return buffers->at[TOPSEL_RESULT_LETTERBOX] && column < 4;
}

TOPSEL_FUNC topsel_letterbox topsel_open_letterbox(const topsel_result_params *params,
                                                   const topsel_result_buffers *buffers,
                                                   uint32_t image, uint32_t column) {
    const topsel_strides steps = params->strides[TOPSEL_RESULT_LETTERBOX];
    return topsel_read_letterbox(
        topsel_cell(buffers->at[TOPSEL_RESULT_LETTERBOX], steps, image, 0, column % 2),
        steps.column, params->letterbox_format, params->letterbox_scale,
        params->letterbox_zero_point);
}

/* For one of a box's first four numbers. */
TOPSEL_FUNC float topsel_undo_letterbox(const topsel_result_params *params,
                                        topsel_letterbox letterbox, uint32_t column, float number) {
    const bool upright = params->box_width == TOPSEL_BOX_2D;
    float mapped = (number - (upright || column < 2 ? letterbox.pad : 0.0F)) * letterbox.scale;
    if (upright && params->clip)
        mapped = topsel_clamp(mapped, 0.0F, letterbox.size);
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

enum { TOPSEL_BOX_BATCH = 4 }; /* loads that a work-item has in flight */

/* A work-item has one column, so that each 32 write in memory order. */
TOPSEL_FUNC void topsel_put_boxes(const topsel_result_params *params,
                                  const topsel_result_buffers *buffers,
                                  const topsel_ranking *ranking, uint32_t count, uint32_t end,
                                  uint32_t seat, uint32_t seats) {
    const uint32_t shift = params->box_width == TOPSEL_BOX_2D ? 2 : 3, apart = 32 >> shift;
    const uint32_t column = seat & ((1U << shift) - 1);
    uint32_t slot = seat / 32 * apart * TOPSEL_BOX_BATCH + (seat % 32 >> shift);
    if (slot >= end || column >= params->box_width || !buffers->at[TOPSEL_RESULT_BOXES])
        return;
    const bool mapped = topsel_is_letterboxed(buffers, column) && slot < count;
    topsel_letterbox letterbox = {0, 0, 0};
    if (mapped)
        letterbox = topsel_open_letterbox(params, buffers, ranking->image, column);
    const topsel_strides strides = params->strides[TOPSEL_RESULT_BOXES];
    TOPSEL_NO_UNROLL
    for (; slot < end; slot += (seats >> shift) * TOPSEL_BOX_BATCH) {
        float numbers[TOPSEL_BOX_BATCH] = {0};
        if (slot < count) {
            TOPSEL_UNROLL
            for (uint32_t i = 0; i < TOPSEL_BOX_BATCH; ++i)
                numbers[i] = topsel_ranked_record(ranking, TOPSEL_MIN(slot + i * apart, count - 1))
                                 ->box.at[column];
        }
        if (mapped) {
            TOPSEL_UNROLL
            for (uint32_t i = 0; i < TOPSEL_BOX_BATCH; ++i)
                numbers[i] = topsel_undo_letterbox(params, letterbox, column, numbers[i]);
        }
        topsel_pointer at =
            topsel_cell(buffers->at[TOPSEL_RESULT_BOXES], strides, ranking->image, slot, column);
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_BOX_BATCH; ++i, at += apart * strides.row)
            if (slot + i * apart < end)
                *TOPSEL_AS(float, at) = slot + i * apart < count ? numbers[i] : 0.0F;
    }
}

/* All of a result but its box. */
typedef struct {
    float score;
    uint32_t label;
    int32_t source;
} topsel_fields;

/* Without a record, those of padding. */
TOPSEL_FUNC topsel_fields topsel_fields_of(TOPSEL_GLOBAL const topsel_candidate *record) {
    topsel_fields fields = {0.0F, 0, -1};
    if (record) {
        fields.score = record->score;
        fields.label = (uint32_t)record->label;
        fields.source = record->source;
    }
    return fields;
}

TOPSEL_FUNC void topsel_put_fields(const topsel_result_params *params,
                                   const topsel_result_buffers *buffers, uint32_t image,
                                   uint32_t slot, topsel_fields fields) {
    topsel_put(params, buffers, TOPSEL_RESULT_SCORES, image, slot, 0, 4,
               topsel_float_bits(fields.score));
    topsel_put(params, buffers, TOPSEL_RESULT_LABELS, image, slot, 0, 4, fields.label);
    topsel_put(params, buffers, TOPSEL_RESULT_INDICES, image, slot, 0, params->index_bytes,
               fields.source);
}

/* Fills the slots below `end` with the first `count` of the ranking and then padding. The
 * work-items that share this are numbered by `seat`. Boxes start from the first, and the rest from
 * the last. */
TOPSEL_FUNC void topsel_put_results(const topsel_result_params *params,
                                    const topsel_result_buffers *buffers,
                                    const topsel_ranking *ranking, uint32_t count, uint32_t end,
                                    uint32_t seat, uint32_t seats) {
    topsel_put_boxes(params, buffers, ranking, count, end, seat, seats);
    TOPSEL_NO_UNROLL
    for (uint32_t slot = seats - 1 - seat; slot < end; slot += seats)
        topsel_put_fields(params, buffers, ranking->image, slot,
                          topsel_fields_of(slot < count ? topsel_ranked_record(ranking, slot) : 0));
}

TOPSEL_FUNC void topsel_put_counts(const topsel_result_params *params,
                                   const topsel_result_buffers *buffers, uint32_t image,
                                   uint32_t count, uint32_t passed) {
    topsel_put(params, buffers, TOPSEL_RESULT_COUNT, image, 0, 0, 4, count);
    topsel_put(params, buffers, TOPSEL_RESULT_PASSED, image, 0, 0, 4, passed);
    if (buffers->at[TOPSEL_RESULT_SIZES_OUT])
        TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RESULT_SIZES_OUT])[image] = count;
}

/* Leaves the first `count` of the ranking. Only the last step has outputs and slots, and its
 * first window has padded them all. */
TOPSEL_FUNC void topsel_end_step(const topsel_result_params *params,
                                 const topsel_result_buffers *buffers,
                                 const topsel_ranking *ranking, uint32_t count, uint32_t seat,
                                 uint32_t seats) {
    const uint32_t image = ranking->image;
    if (seat == seats / 2)
        topsel_put_counts(params, buffers, image, count,
                          TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RESULT_COUNTERS])[image]);
    topsel_put_results(params, buffers, ranking, count,
                       params->window.size ? TOPSEL_MIN(count, params->max_out) : params->max_out,
                       seat, seats);
}

#endif
