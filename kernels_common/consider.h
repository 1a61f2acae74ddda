/* From a row of a head to a candidate: its box and the filters. */
#ifndef TOPSEL_CONSIDER_H
#define TOPSEL_CONSIDER_H

#include "decode.h"
#include "scores.h"

/* Sets of row values that a head tends to have all or none of. */
enum {
    TOPSEL_PLANAR_VALUES = 1 << TOPSEL_X | 1 << TOPSEL_Y | 1 << TOPSEL_DX | 1 << TOPSEL_DY,
    TOPSEL_PLANAR_ANCHOR = TOPSEL_PLANAR_VALUES << TOPSEL_VALUE_ANCHOR,
    TOPSEL_SOLID_VALUES =
        1 << TOPSEL_Z | 1 << TOPSEL_DZ | 1 << TOPSEL_YAW | 1 << TOPSEL_VALUE_YAW_COS,
    TOPSEL_OTHER_VALUES = (1 << TOPSEL_ROW_VALUES) - 1 - TOPSEL_PLANAR_VALUES -
                          TOPSEL_PLANAR_ANCHOR - TOPSEL_SOLID_VALUES
};

/* All of a set's loads start before any is used. */
TOPSEL_FUNC void topsel_read_set(const topsel_source *source, uint32_t present, uint32_t set,
                                 bool plain, topsel_spot spot, float *values) {
    if (!(present & set))
        return;
    if (plain) {
        TOPSEL_UNROLL
        for (int i = 0; i < TOPSEL_ROW_VALUES; ++i)
            if (set >> i & 1)
                values[i] = topsel_plain_read(source->views + i, spot.row, spot.class_index);
        return;
    }
    uint64_t bits[TOPSEL_ROW_VALUES];
    TOPSEL_UNROLL
    for (int i = 0; i < TOPSEL_ROW_VALUES; ++i)
        if (set >> i & 1)
            bits[i] = topsel_load(
                TOPSEL_VIEW_AT(source->views + i, spot.row, spot.line, spot.class_index),
                source->views[i].format & TOPSEL_FORMAT_BYTES);
    TOPSEL_UNROLL
    for (int i = 0; i < TOPSEL_ROW_VALUES; ++i)
        if (set >> i & 1)
            values[i] = topsel_view_value(source->views + i, bits[i]);
}

TOPSEL_FUNC void topsel_read_values(const topsel_source *source, uint32_t present, bool plain,
                                    topsel_spot spot, float *values) {
    TOPSEL_UNROLL
    for (int i = 0; i < TOPSEL_ROW_VALUES; ++i)
        values[i] = i == TOPSEL_VALUE_MASK ? 1.0F : 0.0F;
    topsel_read_set(source, present, TOPSEL_PLANAR_VALUES, plain, spot, values);
    topsel_read_set(source, present, TOPSEL_PLANAR_ANCHOR, plain, spot, values);
    topsel_read_set(source, present, TOPSEL_SOLID_VALUES, plain, spot, values);
    topsel_read_set(source, present, TOPSEL_OTHER_VALUES, plain, spot, values);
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
    if (source->segment->plain) /* the constant gives it code of its own */
        topsel_read_values(source, params->present, true, spot, values);
    else
        topsel_read_values(source, params->present, false, spot, values);
    topsel_box *box = &candidate->box;
    if (params->box_width)
        *box = topsel_decode(params, source->segment, spot.row, spot.line,
                             topsel_best_bin(params, source, spot, values), values);
    if (!topsel_magnitude_bits(values[TOPSEL_VALUE_MASK]) ||
        ((params->range | params->distance_limits | params->worst_ranks) &&
         !topsel_place_passes(params, source->table, candidate)))
        return false;
    if (params->yaw_norms &&
        !(topsel_sqrt(topsel_sum_of_squares(values[TOPSEL_YAW], values[TOPSEL_VALUE_YAW_COS])) >=
          TOPSEL_AS(float, source->table + params->yaw_norms)[candidate->label]))
        return false;
    if (params->flags & TOPSEL_HEAD_BOTTOM_OUT)
        box->at[TOPSEL_Z] -= box->at[TOPSEL_DZ] * 0.5F;
    const bool finite = topsel_box_is_finite(box);
    if (!(params->flags & TOPSEL_HEAD_CLIP) && !params->min_side)
        return finite;
    /* Clipping to an image of infinite size can undo finiteness. */
    return finite && topsel_size_passes(params, source, box) && topsel_box_is_finite(box);
}

/* Lists the best of a row's classes in [first, last], if it passes every filter. */
TOPSEL_FUNC void topsel_consider(const topsel_filter_params *params, const topsel_source *source,
                                 uint32_t row, uint32_t first, uint32_t last,
                                 const topsel_candidate_list *list) {
    TOPSEL_LOCAL const topsel_head_segment *segment = source->segment;
    topsel_spot spot = {row, topsel_line_of(row, segment->grid_width), 0};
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
    if (!topsel_box_passes(params, source, spot, &candidate))
        return;
    const uint32_t rank = topsel_score_rank(score);
    uint32_t slot = segment->first_candidate + number, place = 0;
    const topsel_item item = topsel_make_item(0, rank, slot);
    if (params->strands) {
        TOPSEL_LOCAL topsel_open_strand *strand =
            source->strands + (TOPSEL_LOCAL_ID & (params->strands - 1));
        slot = place = topsel_atomic_add(&strand->next_slot, 1U);
        topsel_atomic_min(&strand->best_rank, rank);
    } else if (params->pass != TOPSEL_RECORDS_PASS) {
        place = topsel_atomic_add(list->count, 1U);
    }
    if (params->pass != TOPSEL_KEYS_PASS)
        list->records[slot] = candidate;
    if (!params->image_keys)
        list->items[place] = item;
    else if (params->pass != TOPSEL_RECORDS_PASS)
        source->keys[segment->first_key + number] = topsel_rank_key(rank);
}

#endif
