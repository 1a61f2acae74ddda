/* Whether a head's options make sense together. */
#include "head.h"

const char *const topsel_field_names[TOPSEL_FIELD_COUNT] = {
    "SCORES",     "X",        "Y",         "Z",        "DX",        "DY",        "DZ",
    "YAW",        "ANCHOR_X", "ANCHOR_Y",  "ANCHOR_Z", "ANCHOR_DX", "ANCHOR_DY", "ANCHOR_DZ",
    "ANCHOR_YAW", "MASK",     "DIRECTION", "YAW_COS",  "FACTOR",    "LABEL"};

int topsel_find_tensor(const topsel_head_tensor *tensors, int tensor_count, const char *name) {
    for (int i = 0; i < tensor_count; ++i)
        if (strcmp(tensors[i].name, name) == 0)
            return i;
    return -1;
}

topsel_status topsel_check_head_tensors(const topsel_head_tensor *tensors, int tensor_count) {
    TOPSEL_TRY(topsel_check_range("tensor_count", tensor_count, 1, TOPSEL_MAX_HEAD_TENSORS));
    TOPSEL_REQUIRE_POINTER(tensors);
    for (int i = 0; i < tensor_count; ++i) {
        const topsel_head_tensor *each = &tensors[i];
        TOPSEL_REQUIRE(each->name, "tensors[%d].name is NULL", i);
        TOPSEL_REQUIRE(topsel_find_tensor(tensors, i, each->name) < 0,
                       "two tensors are named \"%s\"", each->name);
        topsel_form form;
        TOPSEL_TRY(topsel_form_of(each->name, &each->tensor, 1, TOPSEL_MAX_RANK, &form));
        TOPSEL_REQUIRE(each->scale == 0 || (each->scale > 0 && isnormal(each->scale)),
                       "the scale of %s is %g, and must be positive and finite", each->name,
                       (double)each->scale);
        const bool floating = topsel_type_order(each->tensor.type, true).negation;
        TOPSEL_REQUIRE(!floating || ((each->scale == 0 || each->scale == 1) && !each->zero_point),
                       "%s has a scale or a zero_point, but its type is not an integer",
                       each->name);
    }
    return TOPSEL_OK;
}

int topsel_head_box_width(const topsel_head *head) {
    if (!head || head->coding == TOPSEL_CODING_NONE)
        return 0;
    if (head->segments[0].views[TOPSEL_FIELD_Z].tensor)
        return TOPSEL_BOX_3D;
    return head->yaw == TOPSEL_YAW_NONE ? TOPSEL_BOX_2D : TOPSEL_BOX_ROTATED;
}

static topsel_status check_enums(const topsel_head *head) {
    const struct {
        const char *name;
        int64_t value, most;
    } options[] = {{"activation", head->activation, TOPSEL_ACTIVATION_SOFTMAX},
                   {"mode", head->mode, TOPSEL_MODE_GIVEN},
                   {"prior", head->prior, TOPSEL_PRIOR_ANCHORS},
                   {"coding", head->coding, TOPSEL_CODING_NONE},
                   {"anchor_form", head->anchor_form, TOPSEL_ANCHOR_BOTTOM},
                   {"step", head->step, TOPSEL_STEP_DIAGONAL},
                   {"yaw", head->yaw, TOPSEL_YAW_SINCOS},
                   {"direction", head->direction, TOPSEL_DIRECTION_BINS},
                   {"pre_nms_scope", head->pre_nms_scope, TOPSEL_SCOPE_MAP},
                   {"clip", head->clip, TOPSEL_CLIP_AFTER},
                   {"z_out", head->z_out, TOPSEL_Z_BOTTOM},
                   {"layout", head->layout, TOPSEL_LAYOUT_TRIPLES}};
    for (size_t i = 0; i < TOPSEL_COUNT(options); ++i)
        TOPSEL_TRY(topsel_check_range(options[i].name, options[i].value, 0, options[i].most));
    return TOPSEL_OK;
}

topsel_population topsel_head_population(const topsel_head *head) {
    topsel_population population = {topsel_head_box_width(head), 0, head->segment_count};
    for (int i = 0; i < head->segment_count; ++i)
        population.labels = TOPSEL_MAX(population.labels,
                                       head->segments[i].first_label + head->segments[i].classes);
    return population;
}

bool topsel_segment_has_lines(const topsel_head *head, const topsel_segment *segment) {
    bool lines = head->prior == TOPSEL_PRIOR_GRID || head->peak;
    for (int field = 0; field < TOPSEL_FIELD_COUNT; ++field)
        lines |= segment->views[field].tensor && segment->views[field].line_gap;
    for (int e = 0; e < TOPSEL_MAX_EXTRAS; ++e)
        lines |= segment->extras[e].tensor && segment->extras[e].line_gap;
    return lines;
}

static topsel_status check_finite(const char *name, const float *values, int count) {
    for (int i = 0; i < count; ++i)
        TOPSEL_REQUIRE(isfinite(values[i]), "%s has %g, which is not finite", name,
                       (double)values[i]);
    return TOPSEL_OK;
}

static topsel_status check_decoding(const topsel_head *head) {
    const int width = topsel_head_box_width(head);
    TOPSEL_TRY(check_finite("weights", head->weights, 4));
    TOPSEL_TRY(check_finite("yaw_map", head->yaw_map, 2));
    for (int i = 0; i < 4; ++i)
        TOPSEL_REQUIRE(head->weights[i] != 0, "weights[%d] is 0, and is a divisor", i);
    TOPSEL_REQUIRE(!isnan(head->clamp), "clamp is NaN");
    TOPSEL_REQUIRE(head->coding != TOPSEL_CODING_CORNERS || width == TOPSEL_BOX_2D,
                   "coding is TOPSEL_CODING_CORNERS, which has neither yaw nor z");
    TOPSEL_REQUIRE(head->direction == TOPSEL_DIRECTION_NONE || head->yaw != TOPSEL_YAW_NONE,
                   "direction is set, but yaw is TOPSEL_YAW_NONE");
    TOPSEL_REQUIRE(!head->image.tensor || width == TOPSEL_BOX_2D || width == TOPSEL_BOX_ROTATED,
                   "image is given, but the boxes are not 2D");
    TOPSEL_REQUIRE(
        head->clip != TOPSEL_CLIP_BEFORE || head->image.tensor,
        "clip is TOPSEL_CLIP_BEFORE, which needs a tensor \"image\" of shape [batch, 6]");
    if (head->direction != TOPSEL_DIRECTION_BINS)
        return TOPSEL_OK;
    TOPSEL_TRY(topsel_check_range("direction_bins", head->direction_bins, 2, TOPSEL_MAX_CLASSES));
    TOPSEL_TRY(check_finite("direction_offset", &head->direction_offset, 1));
    return check_finite("direction_limit", &head->direction_limit, 1);
}

typedef enum { UNUSED, ALLOWED, NEEDED } field_use;

/* A view that decoding would never read is refused, since it is surely a mistake. */
static field_use use_of(const topsel_head *head, topsel_field field) {
    const int width = topsel_head_box_width(head);
    const bool of_anchor = field >= TOPSEL_FIELD_ANCHOR_X && field <= TOPSEL_FIELD_ANCHOR_YAW;
    if (of_anchor && head->prior != TOPSEL_PRIOR_ANCHORS)
        return UNUSED;
    switch (of_anchor ? field - (TOPSEL_FIELD_ANCHOR_X - TOPSEL_FIELD_X) : field) {
    case TOPSEL_FIELD_SCORES:
        return NEEDED;
    case TOPSEL_FIELD_X:
    case TOPSEL_FIELD_Y:
        return !width ? UNUSED : (of_anchor || head->prior == TOPSEL_PRIOR_NONE ? NEEDED : ALLOWED);
    case TOPSEL_FIELD_DX:
    case TOPSEL_FIELD_DY:
        return width ? NEEDED : UNUSED;
    case TOPSEL_FIELD_Z:
    case TOPSEL_FIELD_DZ:
        return width == TOPSEL_BOX_3D ? NEEDED : UNUSED;
    case TOPSEL_FIELD_YAW:
        if (of_anchor)
            return width && head->yaw == TOPSEL_YAW_ANGLE ? ALLOWED : UNUSED;
        return width && head->yaw != TOPSEL_YAW_NONE ? NEEDED : UNUSED;
    case TOPSEL_FIELD_YAW_COS:
        return width && head->yaw == TOPSEL_YAW_SINCOS ? NEEDED : UNUSED;
    case TOPSEL_FIELD_LABEL:
        return head->mode == TOPSEL_MODE_GIVEN ? NEEDED : UNUSED;
    case TOPSEL_FIELD_DIRECTION:
        return head->direction == TOPSEL_DIRECTION_NONE ? UNUSED : NEEDED;
    default:
        return ALLOWED;
    }
}

static topsel_status check_views(const topsel_head *head, int index) {
    for (topsel_field field = 0; field < TOPSEL_FIELD_COUNT; ++field) {
        const bool given = head->segments[index].views[field].tensor;
        const char *name = topsel_field_names[field];
        TOPSEL_REQUIRE(given || use_of(head, field) != NEEDED,
                       "segments[%d] lacks view TOPSEL_FIELD_%s", index, name);
        TOPSEL_REQUIRE(!given || use_of(head, field) != UNUSED,
                       "segments[%d] has view TOPSEL_FIELD_%s, which the head's options never read",
                       index, name);
    }
    for (int e = 0; e < TOPSEL_MAX_EXTRAS; ++e) {
        const bool given = head->segments[index].extras[e].tensor;
        TOPSEL_TRY(topsel_check_size("an extra's channels", head->extra_channels[e]));
        TOPSEL_REQUIRE(given == (head->extra_channels[e] != 0),
                       "segments[%d] %s extras[%d], but extra_channels[%d] is %d", index,
                       given ? "has" : "lacks", e, e, head->extra_channels[e]);
    }
    return TOPSEL_OK;
}

static topsel_status check_segment(const topsel_head *head, int index) {
    const topsel_segment *segment = &head->segments[index];
    TOPSEL_TRY(topsel_check_size("a segment's rows", segment->rows));
    TOPSEL_TRY(topsel_check_range("a segment's classes", segment->classes, 1, TOPSEL_MAX_CLASSES));
    TOPSEL_TRY(topsel_check_range("a segment's first_label", segment->first_label, 0,
                                  INT32_MAX - segment->classes));
    TOPSEL_TRY(check_finite("a segment's cell", segment->cell, 2));
    TOPSEL_TRY(check_finite("a segment's origin", segment->origin, 2));
    TOPSEL_TRY(check_finite("a segment's unit", &segment->unit, 1));
    TOPSEL_TRY(check_views(head, index));
    const topsel_view *scores = &segment->views[TOPSEL_FIELD_SCORES];
    TOPSEL_REQUIRE(head->mode != TOPSEL_MODE_GIVEN || !scores->class_stride,
                   "mode is TOPSEL_MODE_GIVEN, so tensor \"%s\" must have one score for each row",
                   scores->tensor);
    TOPSEL_REQUIRE(!topsel_segment_has_lines(head, segment) ||
                       (segment->grid_width >= 0 && segment->grid_height >= 0 &&
                        (int64_t)segment->grid_width * segment->grid_height == segment->rows),
                   "tensor \"%s\" has N = %" PRId64
                   ", but segments[%d] has a grid of %d x %d; state the input's size with "
                   "input_size or topsel_head_set_grids()",
                   scores->tensor, segment->rows, index, segment->grid_width, segment->grid_height);
    return TOPSEL_OK;
}

static topsel_status check_selection(const topsel_head *head, int stage_count) {
    const topsel_population population = topsel_head_population(head);
    TOPSEL_TRY(topsel_check_cap("pre_nms_max", head->pre_nms_max));
    TOPSEL_TRY(topsel_check_scope(head->pre_nms_scope, head->stages, population));
    for (int i = 0; i < stage_count; ++i) {
        TOPSEL_TRY(topsel_check_stage(&head->stages[i], population));
        /* ONNX takes a negative cap for 0. */
        if (head->layout != TOPSEL_LAYOUT_TRIPLES)
            TOPSEL_TRY(topsel_check_cap("max_kept", head->stages[i].max_kept));
    }
    TOPSEL_REQUIRE(head->max_out != TOPSEL_UNLIMITED,
                   "max_out is not set, and this head has no default for it");
    return head->max_out == TOPSEL_MAX_OUT_ALL ? TOPSEL_OK
                                               : topsel_check_size("max_out", head->max_out);
}

topsel_status topsel_check_head(const topsel_head *head, int stage_count) {
    TOPSEL_TRY(topsel_check_head_tensors(head->tensors, head->tensor_count));
    TOPSEL_TRY(topsel_check_size("batch", head->batch));
    TOPSEL_TRY(topsel_check_range("segment_count", head->segment_count, 1, TOPSEL_MAX_SEGMENTS));
    TOPSEL_TRY(topsel_check_range("stage_count", stage_count, 0, TOPSEL_MAX_STAGES));
    TOPSEL_TRY(topsel_check_range("ignore", head->ignore, TOPSEL_IGNORE_LAST, INT32_MAX));
    TOPSEL_TRY(check_enums(head));
    TOPSEL_REQUIRE(head->mode != TOPSEL_MODE_GIVEN ||
                       (head->activation != TOPSEL_ACTIVATION_SOFTMAX && !head->peak),
                   "softmax and peak need every class's score, which TOPSEL_MODE_GIVEN lacks");
    TOPSEL_TRY(check_decoding(head));
    int64_t scores = 0;
    for (int i = 0; i < head->segment_count; ++i) {
        TOPSEL_TRY(check_segment(head, i));
        scores += head->segments[i].rows * topsel_score_columns(head, &head->segments[i]);
    }
    TOPSEL_TRY(topsel_check_size("the number of scores in an image", scores));
    TOPSEL_TRY(topsel_check_filters(head));
    TOPSEL_TRY(check_selection(head, stage_count));
    return topsel_check_index_type("index_type", head->index_type);
}
