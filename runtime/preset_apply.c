/* Turns a preset and the caller's tensors into a head. */
#include "head.h"
#include "presets.h"

#include <stdlib.h>

static float or_else(float value, float otherwise) {
    return value != 0 ? value : otherwise;
}

static void set_decoding(topsel_head *head, const topsel_preset *preset) {
    head->prior = preset->prior;
    head->coding = preset->coding;
    for (int i = 0; i < 4; ++i)
        head->weights[i] = or_else(preset->weights[i], 1);
    head->clamp = or_else(preset->clamp, INFINITY);
    head->anchor_form = preset->anchor_form;
    head->step = preset->step;
    head->yaw = preset->yaw;
    head->direction = preset->direction;
    head->direction_offset = preset->direction_offset;
    head->yaw_map[0] = or_else(preset->yaw_map[0], 1);
    head->yaw_map[1] = preset->yaw_map[1];
    for (int s = 0; s < TOPSEL_MAX_SEGMENTS; ++s) {
        topsel_segment *segment = &head->segments[s];
        segment->cell[0] = segment->cell[1] = or_else(preset->cell, 1);
        segment->origin[0] = segment->origin[1] = preset->origin;
        segment->unit = or_else(preset->unit, 1);
    }
}

static void set_filters(topsel_head *head, const topsel_preset *preset) {
    head->activation = preset->activation;
    head->mode = preset->mode;
    head->ignore = preset->ignore_last ? TOPSEL_IGNORE_LAST : (preset->ignore_first ? 0 : -1);
    head->threshold = preset->threshold;
    head->inclusive = preset->inclusive;
    head->distance_limits = preset->distance_limits.values;
    head->distance_bins = preset->distance_limits.count;
    head->peak = preset->peak;
    head->yaw_norm = preset->yaw_norm.values;
    head->yaw_norm_labels = preset->yaw_norm.count;
    head->range = preset->range;
    head->min_side = preset->min_side;
}

static void set_selection(topsel_head *head, const topsel_preset *preset) {
    head->pre_nms_max = preset->pre_nms_max ? preset->pre_nms_max : TOPSEL_UNLIMITED;
    head->pre_nms_scope = preset->pre_nms_scope;
    head->stage_count = preset->stage_count;
    for (int i = 0; i < preset->stage_count; ++i) {
        const topsel_preset_stage *from = &preset->stages[i];
        topsel_stage *stage = &head->stages[i];
        stage->rule = from->rule;
        stage->metric = from->metric;
        stage->scope = from->scope;
        stage->overlap = from->overlap;
        stage->reach = or_else(from->reach, INFINITY);
        stage->max_kept = from->max_kept ? *from->max_kept : TOPSEL_UNLIMITED;
        stage->group_overlaps = from->group_overlaps.values;
        stage->group_count = from->group_overlaps.count;
        stage->class_map = from->class_map;
        stage->class_count = from->class_count;
    }
    head->max_out = preset->max_out ? preset->max_out : TOPSEL_UNLIMITED;
    head->clip = preset->clip;
    head->z_out = preset->z_out;
    head->layout = preset->layout;
}

/* An optional tensor switches on the option that reads it. Against anchors, sizes are logarithms.
 */
static void follow_tensors(topsel_head *head) {
    const topsel_view *views = head->segments[0].views;
    if (views[TOPSEL_FIELD_LABEL].tensor)
        head->mode = TOPSEL_MODE_GIVEN;
    if (views[TOPSEL_FIELD_ANCHOR_X].tensor) {
        head->prior = TOPSEL_PRIOR_ANCHORS;
        head->coding = head->coding == TOPSEL_CODING_LINEAR ? TOPSEL_CODING_EXP : head->coding;
    }
    if (views[TOPSEL_FIELD_YAW].tensor)
        head->yaw = views[TOPSEL_FIELD_YAW_COS].tensor ? TOPSEL_YAW_SINCOS : TOPSEL_YAW_ANGLE;
    if (views[TOPSEL_FIELD_DIRECTION].tensor && head->direction == TOPSEL_DIRECTION_NONE)
        head->direction = TOPSEL_DIRECTION_BINS;
    if (!views[TOPSEL_FIELD_X].tensor && !views[TOPSEL_FIELD_DX].tensor)
        head->coding = TOPSEL_CODING_NONE;
    if (head->coding == TOPSEL_CODING_CORNERS && topsel_head_box_width(head) != TOPSEL_BOX_2D)
        head->coding =
            head->prior == TOPSEL_PRIOR_ANCHORS ? TOPSEL_CODING_EXP : TOPSEL_CODING_LINEAR;
}

static topsel_status finish_segments(topsel_head *head, const topsel_preset *preset) {
    int64_t label = 0, cells = 0;
    for (int s = 0; s < head->segment_count; ++s) {
        topsel_segment *segment = &head->segments[s];
        if (head->mode == TOPSEL_MODE_GIVEN)
            segment->classes = preset->classes ? preset->classes : TOPSEL_MAX_CLASSES;
        TOPSEL_TRY(topsel_check_size("the number of labels", label));
        segment->first_label = (int32_t)label;
        label += preset->tasks ? segment->classes : 0;
        /* With no offsets, a box lies in the middle of its cell. */
        const bool centred =
            head->prior == TOPSEL_PRIOR_GRID && !segment->views[TOPSEL_FIELD_X].tensor;
        for (int i = 0; centred && i < 2; ++i)
            segment->origin[i] += segment->cell[i] / 2;
    }
    /* Inputs of different shapes can have equal rows, so no other size is guessed. */
    const int32_t size = preset->input_size;
    for (size_t i = 0; size && i < TOPSEL_COUNT(preset->strides); ++i)
        cells += (int64_t)(size / preset->strides[i]) * (size / preset->strides[i]);
    if (!size || cells != head->segments[0].rows)
        return TOPSEL_OK;
    return topsel_head_set_grids(head, size, size, preset->strides, TOPSEL_COUNT(preset->strides));
}

static topsel_status fill(topsel_head *head, const topsel_preset *preset) {
    set_decoding(head, preset);
    set_filters(head, preset);
    set_selection(head, preset);
    if (!head->tensors && !head->tensor_count)
        return TOPSEL_OK;
    TOPSEL_TRY(topsel_bind_preset_tensors(head, preset));
    follow_tensors(head);
    return finish_segments(head, preset);
}

topsel_status topsel_head_preset(topsel_head *head, const char *preset,
                                 const topsel_head_tensor *tensors, int tensor_count) {
    TOPSEL_REQUIRE_STRUCT(head);
    TOPSEL_REQUIRE_POINTER(preset);
    const topsel_preset *found = topsel_find_preset(preset);
    TOPSEL_REQUIRE(found, "preset is \"%s\", which topsel_preset_at() does not list", preset);
    topsel_head *made = malloc(sizeof *made);
    if (!made)
        return TOPSEL_OUT_OF_MEMORY();
    topsel_head_init(made);
    made->tensors = tensors;
    made->tensor_count = tensor_count;
    const topsel_status status = fill(made, found);
    if (status == TOPSEL_OK)
        *head = *made;
    free(made);
    return status;
}
