/* A row's scores: their activation, the best class, and the test for a peak. */
#ifndef TOPSEL_SCORES_H
#define TOPSEL_SCORES_H

#include "candidates.h"
#include "views.h"

#define TOPSEL_NO_CLASS 0xFFFFFFFFU

/* One segment of one image. */
typedef struct {
    TOPSEL_LOCAL const topsel_head_segment *segment;
    TOPSEL_LOCAL topsel_open_view *views;
    TOPSEL_LOCAL topsel_open_strand *strands;
    TOPSEL_GLOBAL const topsel_softmax_row *sums; /* of the image, as the keys are */
    TOPSEL_GLOBAL uint32_t *keys;
    topsel_pointer table;
    uint32_t segment_index;
} topsel_source;

typedef struct {
    uint32_t row, line, class_index;
} topsel_spot;

TOPSEL_FUNC float topsel_read_spot(const topsel_source *source, int value, topsel_spot spot) {
    return topsel_view_read(source->views + value, spot.row, spot.line, spot.class_index);
}

TOPSEL_FUNC float topsel_read_score(const topsel_source *source, topsel_spot spot) {
    return source->segment->plain
               ? topsel_plain_read(source->views + TOPSEL_VALUE_SCORE, spot.row, spot.class_index)
               : topsel_read_spot(source, TOPSEL_VALUE_SCORE, spot);
}

TOPSEL_FUNC float topsel_score_of(const topsel_source *source, uint32_t flags, topsel_spot spot,
                                  float raw) {
    float score = flags & TOPSEL_HEAD_SIGMOID ? topsel_sigmoid(raw) : raw;
    if (flags & TOPSEL_HEAD_SOFTMAX) {
        const topsel_softmax_row row = source->sums[source->segment->first_row + spot.row];
        score = topsel_softmax_score(topsel_softmax_term(raw, row.most), row.sum);
    }
    if (flags & TOPSEL_HEAD_FACTOR)
        score = topsel_score_product(score, topsel_read_spot(source, TOPSEL_VALUE_FACTOR, spot));
    return score;
}

/* No lower raw score of this row passes. Each step leaves room for the rounding of the score. */
TOPSEL_FUNC float topsel_least_raw(const topsel_filter_params *params, const topsel_source *source,
                                   uint32_t row) {
    const topsel_spot spot = {row, topsel_line_of(row, source->segment->grid_width), 0};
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
    const topsel_softmax_row sums = source->sums[source->segment->first_row + row];
    return sums.most + topsel_log_below(least * sums.sum);
}

/* Where only a row's best class is wanted, no lower logit than this ties with it once activated.
 * Far below the maximum, scores are flushed, and any may. */
TOPSEL_FUNC float topsel_least_rival(const topsel_filter_params *params,
                                     const topsel_source *source, uint32_t row) {
    if (params->flags & (TOPSEL_HEAD_FACTOR | TOPSEL_HEAD_EVERY_CLASS))
        return -TOPSEL_INFINITY;
    const topsel_softmax_row sums = source->sums[source->segment->first_row + row];
    return sums.best - sums.most > -60.0F ? sums.best - 0.01F : -TOPSEL_INFINITY;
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
        const float raw = topsel_read_score(source, spot);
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

/* A cell's raw score, and the greatest of its neighbourhood. */
typedef struct {
    float raw, most;
} topsel_glance;

/* The scores are float32, and every row has the same activation. */
TOPSEL_FUNC bool topsel_can_glance(const topsel_source *source, uint32_t flags) {
    return !(flags & TOPSEL_HEAD_ROW_BOUNDS) &&
           source->views[TOPSEL_VALUE_SCORE].format == TOPSEL_FORMAT_F32;
}

enum { TOPSEL_GLANCE_RUN = 4 };

/* At `run` cells, from the spot down the grid. They share most of their neighbours. */
TOPSEL_FUNC void topsel_glance_down(const topsel_open_view *view, uint32_t rows, uint32_t width,
                                    topsel_spot spot, uint32_t run, topsel_glance *glances) {
    const uint32_t column = spot.row - spot.line * width;
    const int64_t pitch = width * view->row_stride + view->line_gap;
    const int64_t across[] = {column ? -view->row_stride : 0,
                              column + 1 < width ? view->row_stride : 0, 0};
    topsel_pointer at = TOPSEL_VIEW_AT(view, spot.row, spot.line, spot.class_index);
    uint32_t left = rows - spot.row;
    topsel_glance lines[TOPSEL_GLANCE_RUN + 2];
    TOPSEL_UNROLL
    for (uint32_t line = 0; line < run + 2; ++line) {
        const bool steps = line > 1 && left > width;
        left -= steps ? width : 0;
        at += steps ? pitch : 0;
        lines[line].most = -TOPSEL_INFINITY;
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < 3; ++i) {
            lines[line].raw = *TOPSEL_AS(float, at - (!line && spot.line ? pitch : 0) + across[i]);
            lines[line].most = TOPSEL_MAX(lines[line].most, lines[line].raw);
        }
    }
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < run; ++i) {
        const float outer = TOPSEL_MAX(lines[i].most, lines[i + 2].most);
        glances[i].raw = lines[i + 1].raw;
        glances[i].most = TOPSEL_MAX(lines[i + 1].most, outer);
    }
}

/* A greater neighbour may still tie once activated: if it is close, or where the sigmoid is flat.
 */
TOPSEL_FUNC bool topsel_may_be_peak(topsel_glance glance) {
    return !(glance.most > glance.raw + 0.002F && glance.raw > -80.0F && glance.raw < 5.0F);
}

/* Activated only where the rows differ in that. */
TOPSEL_FUNC float topsel_best_neighbour(const topsel_source *source, uint32_t flags,
                                        topsel_spot spot) {
    const uint32_t rows = source->segment->rows, width = source->segment->grid_width;
    if (topsel_can_glance(source, flags)) {
        const topsel_open_view view = source->views[TOPSEL_VALUE_SCORE];
        topsel_glance glance;
        topsel_glance_down(&view, rows, width, spot, 1, &glance);
        /* A device may have flushed tinier ones as it compared them. */
        if (topsel_magnitude_bits(glance.most) >= 0x800000U)
            return glance.most;
    }
    const uint32_t column = spot.row - spot.line * width;
    const uint32_t left = column != 0, count = left + 1 + (column + 1 < width);
    const uint32_t last_line = spot.line + (rows - spot.row > width);
    float most = -TOPSEL_INFINITY;
    TOPSEL_NO_UNROLL
    for (uint32_t line = spot.line - (spot.line != 0); line <= last_line; ++line) {
        topsel_spot near = {line * width + column - left, line, spot.class_index};
        TOPSEL_NO_UNROLL
        for (uint32_t i = 0; i < count; ++i, ++near.row) {
            float other = topsel_read_spot(source, TOPSEL_VALUE_SCORE, near);
            if (flags & TOPSEL_HEAD_ROW_BOUNDS)
                other = topsel_score_of(source, flags, near, other);
            if (!topsel_is_nan(other) && topsel_score_rank(other) < topsel_score_rank(most))
                most = other;
        }
    }
    return most;
}

TOPSEL_FUNC bool topsel_is_peak(const topsel_source *source, uint32_t flags, topsel_spot spot,
                                float score) {
    float most = topsel_best_neighbour(source, flags, spot);
    if (!(flags & TOPSEL_HEAD_ROW_BOUNDS) && (flags & TOPSEL_HEAD_SIGMOID))
        most = topsel_sigmoid(most);
    return topsel_score_rank(most) >= topsel_score_rank(score);
}

#endif
