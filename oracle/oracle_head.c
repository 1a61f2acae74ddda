/* A detection head, as docs/heads.md states it: every score is activated and every box decoded. */
#include "oracle_boxes.h"

#include <stdlib.h>

typedef struct {
    const topsel_head *head;
    const uint8_t *const *buffers;
    const topsel_segment *segment;
    int64_t image, row, class_index;
} place;

static float read_view(const place *at, const topsel_view *view, int64_t step) {
    if (!view->tensor)
        return 0;
    int index = 0;
    while (strcmp(at->head->tensors[index].name, view->tensor) != 0)
        ++index;
    const topsel_head_tensor *tensor = &at->head->tensors[index];
    const topsel_type type = tensor->tensor.type;
    const int64_t element = view->offset + at->image * view->image_stride +
                            at->row * view->row_stride + step * view->class_stride;
    const float value =
        (float)number_read(at->buffers[index] + element * (int64_t)topsel_type_size(type), type);
    if (type_is_float(type))
        return value;
    return (value - (float)tensor->zero_point) * (tensor->scale == 0 ? 1 : tensor->scale);
}

static float field(const place *at, int name) {
    return read_view(at, &at->segment->views[name], at->class_index);
}

static float score_of(const place *at) {
    const float raw = field(at, TOPSEL_FIELD_SCORES);
    if (at->segment->first_label + at->class_index == at->head->ignore)
        return NAN;
    return at->head->activation == TOPSEL_ACTIVATION_SIGMOID ? topsel_sigmoid(raw) : raw;
}

typedef struct {
    float centre, size, low, high;
} extent;

/* Axes 0, 1 and 2 are x, y and z. */
static extent anchor_extent(const place *at, int axis) {
    const float first = field(at, TOPSEL_FIELD_ANCHOR_X + axis);
    const float second = field(at, TOPSEL_FIELD_ANCHOR_DX + axis);
    if (at->head->anchor_form == TOPSEL_ANCHOR_CORNERS && axis < 2)
        return (extent){first + (second - first) / 2, second - first, first, second};
    if (at->head->anchor_form == TOPSEL_ANCHOR_BOTTOM && axis == 2)
        return (extent){first + second / 2, second, 0, 0};
    return (extent){first, second, first - second / 2, first + second / 2};
}

static float on_grid(const place *at, int axis, float t) {
    const topsel_segment *segment = at->segment;
    int64_t cell = 0;
    if (axis == 2)
        return t + 0.0F;
    if (at->head->prior == TOPSEL_PRIOR_GRID)
        cell = axis ? at->row / segment->grid_width : at->row % segment->grid_width;
    return (t + (float)cell) * segment->cell[axis] + segment->origin[axis];
}

static extent decode_axis(const place *at, int axis) {
    const topsel_head *head = at->head;
    const bool anchored = head->prior == TOPSEL_PRIOR_ANCHORS;
    const float t = field(at, TOPSEL_FIELD_X + axis) / (axis < 2 ? head->weights[axis] : 1);
    float size = field(at, TOPSEL_FIELD_DX + axis) / (axis < 2 ? head->weights[2 + axis] : 1);
    const extent anchor = anchor_extent(at, axis);
    if (head->coding == TOPSEL_CODING_CORNERS)
        return anchored ? (extent){0, 0, t + anchor.low, size + anchor.high}
                        : (extent){0, 0, on_grid(at, axis, t), on_grid(at, axis, size)};
    float step = anchor.size;
    if (head->step == TOPSEL_STEP_DIAGONAL && axis < 2) {
        const float dx = anchor_extent(at, 0).size, dy = anchor_extent(at, 1).size;
        step = sqrtf(dx * dx + dy * dy);
    }
    if (head->coding == TOPSEL_CODING_EXP)
        size = topsel_exp(size > head->clamp ? head->clamp : size);
    size *= anchored ? anchor.size : at->segment->unit;
    const float centre = anchored ? (t + 0.0F) * step + anchor.centre : on_grid(at, axis, t);
    return (extent){centre, size, centre - size / 2, centre + size / 2};
}

static int64_t box_width(const topsel_head *head) {
    if (head->segments[0].views[TOPSEL_FIELD_Z].tensor)
        return 7;
    return head->yaw == TOPSEL_YAW_NONE ? 4 : 5;
}

static topsel_box decode_box(const place *at) {
    const topsel_head *head = at->head;
    if (head->coding == TOPSEL_CODING_NONE)
        return (topsel_box){{0}};
    const extent x = decode_axis(at, 0), y = decode_axis(at, 1), z = decode_axis(at, 2);
    const topsel_view *bins = &at->segment->views[TOPSEL_FIELD_DIRECTION];
    float yaw = field(at, TOPSEL_FIELD_YAW) + field(at, TOPSEL_FIELD_ANCHOR_YAW);
    if (head->direction == TOPSEL_DIRECTION_FLIP &&
        !(read_view(at, bins, 1) > read_view(at, bins, 0)))
        yaw += TOPSEL_PI;
    yaw = head->yaw_map[0] * yaw + head->yaw_map[1];
    if (box_width(head) == 7)
        return (topsel_box){{x.centre, y.centre, head->z_out == TOPSEL_Z_BOTTOM ? z.low : z.centre,
                             x.size, y.size, z.size, yaw}};
    if (box_width(head) == 5)
        return (topsel_box){{x.centre, y.centre, x.size, y.size, yaw}};
    return (topsel_box){{x.low, y.low, x.high, y.high}};
}

/* Stores the candidate, and says whether it passes. */
static bool consider(const place *at, int64_t source, oracle_box *candidate) {
    const topsel_head *head = at->head;
    const float score = score_of(at);
    const bool inclusive = head->inclusive || head->threshold == -INFINITY;
    if (!(score > head->threshold || (inclusive && score == head->threshold)))
        return false;
    *candidate =
        (oracle_box){score, decode_box(at), source, at->segment->first_label + at->class_index, 0};
    if (head->stages[0].scope == TOPSEL_SCOPE_CLASS)
        candidate->group = candidate->label;
    if (head->stages[0].scope == TOPSEL_SCOPE_SEGMENT)
        candidate->group = at->segment - head->segments;
    const bool masked =
        at->segment->views[TOPSEL_FIELD_MASK].tensor && field(at, TOPSEL_FIELD_MASK) == 0;
    return !masked && topsel_box_is_finite(&candidate->box);
}

static int64_t consider_row(place at, int64_t source, oracle_box *candidates) {
    int64_t passed = 0, best = 0;
    float best_score = NAN;
    for (at.class_index = 0; at.class_index < at.segment->classes; ++at.class_index) {
        const float score = score_of(&at);
        if (at.head->mode == TOPSEL_MODE_EVERY)
            passed += consider(&at, source, &candidates[passed]);
        if (score > best_score || isnan(best_score)) {
            best = at.class_index;
            best_score = score;
        }
    }
    at.class_index = best;
    return at.head->mode == TOPSEL_MODE_EVERY ? passed : consider(&at, source, candidates);
}

static void undo_letterbox(const place *at, topsel_box *box) {
    const topsel_view *image = &at->head->image;
    const bool corners = box_width(at->head) == 4;
    for (int i = 0; i < 4; ++i) {
        if (corners || i < 2)
            box->at[i] -= read_view(at, image, i % 2);
        box->at[i] *= read_view(at, image, 2 + i % 2);
        if (corners && at->head->clip == TOPSEL_CLIP_AFTER)
            box->at[i] = topsel_clamp(box->at[i], 0, read_view(at, image, 4 + i % 2));
    }
}

void oracle_detect(const topsel_head *head, const uint8_t *const *buffers,
                   const oracle_results *results) {
    const topsel_segment *end = head->segments + head->segment_count;
    size_t most = 0;
    for (const topsel_segment *segment = head->segments; segment < end; ++segment)
        most += (size_t)(segment->rows * segment->classes);
    oracle_box *boxes = must_allocate(most, sizeof *boxes);
    for (int64_t image = 0; image < head->batch; ++image) {
        place at = {head, buffers, NULL, image, 0, 0};
        int64_t passed = 0, source = 0;
        for (at.segment = head->segments; at.segment < end; ++at.segment)
            for (at.row = 0; at.row < at.segment->rows; ++at.row)
                passed += consider_row(at, source++, boxes + passed);
        const int64_t kept = oracle_select(boxes, passed, box_width(head), head->pre_nms_max,
                                           head->stage_count ? head->stages : NULL, head->max_out);
        at.row = 0;
        for (int64_t i = 0; head->image.tensor && i < kept; ++i)
            undo_letterbox(&at, &boxes[i].box);
        oracle_report(results, image, boxes, kept, passed, head->max_out);
    }
    free(boxes);
}
