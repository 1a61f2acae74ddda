/* From a row of a head to a candidate: its score, its class, its box and the filters. */
#ifndef TOPSEL_CONSIDER_H
#define TOPSEL_CONSIDER_H

#include "candidates.h"
#include "decode.h"
#include "views.h"

#define TOPSEL_NO_CLASS 0xFFFFFFFFU

/* One segment of one image. */
typedef struct {
    TOPSEL_GLOBAL const topsel_head_segment *segment;
    TOPSEL_LOCAL topsel_open_view *views;
    TOPSEL_GLOBAL const topsel_softmax_row *sums;
    topsel_pointer table;
    uint32_t segment_index, grid_width;
} topsel_source;

typedef struct {
    uint32_t row, line, class_index;
} topsel_spot;

TOPSEL_FUNC float topsel_read_spot(const topsel_source *source, int value, topsel_spot spot) {
    return topsel_view_read(source->views + value, spot.row, spot.line, spot.class_index);
}

TOPSEL_FUNC float topsel_score_of(const topsel_source *source, uint32_t flags, topsel_spot spot,
                                  float raw) {
    float score = flags & TOPSEL_HEAD_SIGMOID ? topsel_sigmoid(raw) : raw;
    if (flags & TOPSEL_HEAD_SOFTMAX) {
        const topsel_softmax_row row = source->sums[spot.row];
        score = topsel_flush(topsel_divide(topsel_flush(topsel_exp(raw - row.most)), row.sum));
    }
    if (flags & TOPSEL_HEAD_FACTOR)
        score = topsel_score_product(score, topsel_read_spot(source, TOPSEL_VALUE_FACTOR, spot));
    return score;
}

/* No lower raw score of this row passes. Each step leaves room for the rounding of the score. */
TOPSEL_FUNC float topsel_least_raw(const topsel_filter_params *params, const topsel_source *source,
                                   uint32_t row) {
    const topsel_spot spot = {row, topsel_line_of(row, source->grid_width), 0};
    const float factor = topsel_flush(topsel_read_spot(source, TOPSEL_VALUE_FACTOR, spot));
    if (!(params->least_score > 1e-30F && factor >= 0.0F) ||
        source->views[TOPSEL_VALUE_FACTOR].class_stride)
        return -TOPSEL_INFINITY;
    const float least = topsel_divide(params->least_score * 0.999F, factor);
    if (!(least > 1e-30F))
        return -TOPSEL_INFINITY;
    if (!(params->flags & (TOPSEL_HEAD_SOFTMAX | TOPSEL_HEAD_SIGMOID)))
        return least;
    if (least > 1.0F)
        return TOPSEL_INFINITY;
    if (params->flags & TOPSEL_HEAD_SIGMOID)
        return topsel_log_below(least);
    return source->sums[row].most + topsel_log_below(least * source->sums[row].sum);
}

enum { TOPSEL_CLASS_BATCH = 4 };

/* Passes quickly over float32 scores below `least_raw`, but stops at the last class. */
TOPSEL_FUNC uint32_t topsel_skip_classes(const topsel_source *source, topsel_spot spot,
                                         uint32_t last, float least_raw) {
    TOPSEL_LOCAL const topsel_open_view *view = source->views + TOPSEL_VALUE_SCORE;
    if (spot.class_index == last || view->format != TOPSEL_FORMAT_F32)
        return spot.class_index;
    topsel_pointer at = TOPSEL_VIEW_AT(view, spot.row, spot.line, spot.class_index);
    const int64_t stride = view->class_stride;
    TOPSEL_NO_UNROLL
    for (;; at += TOPSEL_CLASS_BATCH * stride, spot.class_index += TOPSEL_CLASS_BATCH) {
        uint32_t stops = 0;
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_CLASS_BATCH; ++i) {
            const bool is_last = spot.class_index + i >= last;
            const float raw = *TOPSEL_AS(float, is_last ? at : at + i * stride);
            stops |= (uint32_t)(is_last | (raw >= least_raw)) << i;
        }
        if (stops)
            return spot.class_index + topsel_lowest_bit(stops);
    }
}

/* Sets the spot's class to the best of [first, last] that passes the threshold, or else to
 * TOPSEL_NO_CLASS. Returns its score. */
TOPSEL_FUNC float topsel_best_class(const topsel_filter_params *params, const topsel_source *source,
                                    uint32_t first, uint32_t last, topsel_spot *best) {
    const bool given = params->flags & TOPSEL_HEAD_GIVEN_CLASS;
    uint32_t best_rank = params->worst_rank;
    float best_score = 0.0F;
    topsel_spot spot = *best;
    best->class_index = TOPSEL_NO_CLASS;
    if (given) {
        const float label = topsel_flush(topsel_read_spot(source, TOPSEL_VALUE_LABEL, spot));
        if (!(label >= 0.0F && label < (float)source->segment->given_classes))
            return 0.0F;
        first = last = (uint32_t)label;
    }
    /* No activation decreases, so without a factor only a greater raw score can win. */
    float least_raw = params->least_raw;
    TOPSEL_NO_UNROLL
    for (spot.class_index = first; spot.class_index <= last; ++spot.class_index) {
        spot.class_index = topsel_skip_classes(source, spot, last, least_raw);
        const float raw = topsel_read_spot(source, TOPSEL_VALUE_SCORE, spot);
        if (!(raw >= least_raw) ||
            (int32_t)(source->segment->first_label + spot.class_index) == params->ignore)
            continue;
        const float score = topsel_score_of(source, params->flags, spot, raw);
        if (!topsel_is_nan(score) &&
            topsel_score_rank(score) <= best_rank - (best->class_index != TOPSEL_NO_CLASS)) {
            best_rank = topsel_score_rank(score);
            best_score = score;
            least_raw = params->flags & TOPSEL_HEAD_FACTOR ? least_raw : raw;
            best->class_index = spot.class_index;
        }
    }
    return best_score;
}

/* Where every row has the same activation, only the greatest neighbour needs it. */
TOPSEL_FUNC bool topsel_is_peak(const topsel_source *source, uint32_t flags, topsel_spot spot,
                                float score) {
    const topsel_open_view view = source->views[TOPSEL_VALUE_SCORE];
    const uint32_t width = source->grid_width, column = spot.row - spot.line * width;
    const uint32_t left = column != 0, count = left + 1 + (column + 1 < width);
    const uint32_t last_line = spot.line + (source->segment->rows - spot.row > width);
    float most = -TOPSEL_INFINITY;
    TOPSEL_NO_UNROLL
    for (uint32_t line = spot.line - (spot.line != 0); line <= last_line; ++line) {
        topsel_spot near = {line * width + column - left, line, spot.class_index};
        topsel_pointer at = TOPSEL_VIEW_AT(&view, near.row, line, spot.class_index);
        TOPSEL_NO_UNROLL
        for (uint32_t i = 0; i < count; ++i, ++near.row, at += view.row_stride) {
            float other = view.format == TOPSEL_FORMAT_F32
                              ? *TOPSEL_AS(float, at)
                              : topsel_read_spot(source, TOPSEL_VALUE_SCORE, near);
            if (flags & TOPSEL_HEAD_ROW_BOUNDS)
                other = topsel_score_of(source, flags, near, other);
            if (!topsel_is_nan(other) && topsel_score_rank(other) < topsel_score_rank(most))
                most = other;
        }
    }
    if (!(flags & TOPSEL_HEAD_ROW_BOUNDS) && (flags & TOPSEL_HEAD_SIGMOID))
        most = topsel_sigmoid(most);
    return topsel_score_rank(most) >= topsel_score_rank(score);
}

TOPSEL_FUNC void topsel_read_values(const topsel_source *source, uint32_t present, topsel_spot spot,
                                    float *values) {
    if (source->segment->plain) {
        TOPSEL_UNROLL
        for (int i = 0; i < TOPSEL_ROW_VALUES; ++i) {
            values[i] = i == TOPSEL_VALUE_MASK ? 1.0F : 0.0F;
            if (present >> i & 1)
                values[i] = *TOPSEL_AS(
                    float, TOPSEL_VIEW_AT(source->views + i, spot.row, 0, spot.class_index));
        }
    } else {
        TOPSEL_UNROLL
        for (int i = 0; i < TOPSEL_ROW_VALUES; ++i)
            values[i] = topsel_read_spot(source, i, spot);
    }
}

/* A later bin wins only by being above the best before it. */
TOPSEL_FUNC uint32_t topsel_best_bin(const topsel_filter_params *params,
                                     const topsel_source *source, topsel_spot spot,
                                     const float *values) {
    uint32_t best = values[TOPSEL_VALUE_SECOND_BIN] > values[TOPSEL_VALUE_FIRST_BIN];
    float most = best ? values[TOPSEL_VALUE_SECOND_BIN] : values[TOPSEL_VALUE_FIRST_BIN];
    TOPSEL_LOCAL const topsel_open_view *view = source->views + TOPSEL_VALUE_FIRST_BIN;
    TOPSEL_NO_UNROLL
    for (uint32_t bin = 2; bin < params->bins; ++bin) {
        const float value = topsel_load_float(TOPSEL_VIEW_AT(view, spot.row, spot.line, 0) +
                                                  bin * source->segment->bin_stride,
                                              view->format, view->scale, view->zero_point);
        best = value > most ? bin : best;
        most = value > most ? value : most;
    }
    return best;
}

/* The range, and the threshold for the candidate's label at its distance. */
TOPSEL_FUNC bool topsel_place_passes(const topsel_filter_params *params, topsel_pointer table,
                                     const topsel_candidate *candidate) {
    const float centre[] = {topsel_box_centre(&candidate->box, params->box_width, 0),
                            topsel_box_centre(&candidate->box, params->box_width, 1),
                            candidate->box.at[TOPSEL_Z]};
    bool passes = true;
    if (params->range) {
        TOPSEL_GLOBAL const float *range = TOPSEL_AS(float, table + params->range);
        TOPSEL_UNROLL
        for (int i = 0; i < 3; ++i)
            if (i < 2 || params->box_width == TOPSEL_BOX_3D)
                passes = passes && centre[i] >= range[i] && centre[i] <= range[3 + i];
    }
    uint32_t bin = 0;
    if (params->distance_limits) {
        const float distance = topsel_sqrt(topsel_sum_of_squares(centre[0], centre[1]));
        TOPSEL_NO_UNROLL
        for (uint32_t i = 0; i < params->distance_bins; ++i)
            bin += TOPSEL_AS(float, table + params->distance_limits)[i] <= distance;
        if (bin == params->distance_bins)
            return false;
    }
    return passes &&
           (!params->worst_ranks ||
            topsel_score_rank(candidate->score) <=
                TOPSEL_AS(uint32_t,
                          table + params->worst_ranks)[bin * params->labels + candidate->label]);
}

/* Clips the box if the head does so now, and tests its sides. */
TOPSEL_FUNC bool topsel_size_passes(const topsel_filter_params *params, const topsel_source *source,
                                    topsel_box *box) {
    bool passes = true;
    TOPSEL_UNROLL
    for (int i = 0; i < 2; ++i) {
        if (params->flags & TOPSEL_HEAD_CLIP) {
            const float size = topsel_view_read(source->views + TOPSEL_VALUE_IMAGE, 0, 0, 4U + i);
            box->at[i] = topsel_clamp(box->at[i], 0.0F, size);
            box->at[2 + i] = topsel_clamp(box->at[2 + i], 0.0F, size);
        }
        if (params->min_side)
            passes = passes && topsel_box_side(box, params->box_width, i) >=
                                   *TOPSEL_AS(float, source->table + params->min_side);
    }
    return passes;
}

/* Gives the candidate its box, and says whether that passes. */
TOPSEL_FUNC bool topsel_box_passes(const topsel_filter_params *params, const topsel_source *source,
                                   topsel_spot spot, topsel_candidate *candidate) {
    float values[TOPSEL_ROW_VALUES];
    topsel_read_values(source, params->present, spot, values);
    topsel_box *box = &candidate->box;
    if (params->box_width)
        *box = topsel_decode(params, source->segment, spot.row, spot.line,
                             topsel_best_bin(params, source, spot, values), values);
    if (!topsel_magnitude_bits(values[TOPSEL_VALUE_MASK]) ||
        !topsel_place_passes(params, source->table, candidate))
        return false;
    if (params->yaw_norms &&
        !(topsel_sqrt(topsel_sum_of_squares(values[TOPSEL_YAW], values[TOPSEL_VALUE_YAW_COS])) >=
          TOPSEL_AS(float, source->table + params->yaw_norms)[candidate->label]))
        return false;
    if (params->flags & TOPSEL_HEAD_BOTTOM_OUT)
        box->at[TOPSEL_Z] -= box->at[TOPSEL_DZ] * 0.5F;
    /* Clipping to an image of infinite size can undo finiteness. */
    return topsel_box_is_finite(box) && topsel_size_passes(params, source, box) &&
           (!(params->flags & TOPSEL_HEAD_CLIP) || topsel_box_is_finite(box));
}

/* Lists the best of a row's classes in [first, last], if it passes every filter. */
TOPSEL_FUNC void topsel_consider(const topsel_filter_params *params, const topsel_source *source,
                                 uint32_t row, uint32_t first, uint32_t last,
                                 const topsel_candidate_list *list) {
    TOPSEL_GLOBAL const topsel_head_segment *segment = source->segment;
    topsel_spot spot = {row, topsel_line_of(row, source->grid_width), 0};
    const float score = topsel_best_class(params, source, first, last, &spot);
    if (spot.class_index == TOPSEL_NO_CLASS ||
        ((params->flags & TOPSEL_HEAD_PEAK) && !topsel_is_peak(source, params->flags, spot, score)))
        return;
    topsel_candidate candidate = {segment->first_label + spot.class_index,
                                  {{0}},
                                  score,
                                  source->segment_index,
                                  (int32_t)(segment->first_row + row)};
    const uint32_t number =
        params->flags & TOPSEL_HEAD_EVERY_CLASS ? row * segment->classes + spot.class_index : row;
    if (topsel_box_passes(params, source, spot, &candidate))
        topsel_list_add(list, segment->first_candidate + number, topsel_score_rank(score),
                        &candidate);
}

#endif
