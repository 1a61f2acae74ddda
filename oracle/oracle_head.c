/* A detection head, as docs/heads.md states it: every score is activated and every box decoded. */
#include "oracle_boxes.h"

#include <stdlib.h>

typedef struct {
    const topsel_head *head;
    const uint8_t *const *buffers;
    const topsel_segment *segment;
    int64_t image, row, class_index;
    float most, sum; /* of the row, for softmax */
} place;

static const topsel_head_tensor *tensor_of(const place *at, const topsel_view *view) {
    const topsel_head_tensor *tensor = at->head->tensors;
    while (strcmp(tensor->name, view->tensor) != 0)
        ++tensor;
    return tensor;
}

static const uint8_t *element_of(const place *at, const topsel_view *view, int64_t step) {
    const topsel_head_tensor *tensor = tensor_of(at, view);
    const int64_t gap = view->line_gap ? at->row / at->segment->grid_width * view->line_gap : 0;
    const int64_t element = view->offset + at->image * view->image_stride +
                            at->row * view->row_stride + gap + step * view->class_stride;
    return at->buffers[tensor - at->head->tensors] +
           element * (int64_t)topsel_type_size(tensor->tensor.type);
}

static float read_view(const place *at, const topsel_view *view, int64_t step) {
    if (!view->tensor)
        return 0;
    const topsel_head_tensor *tensor = tensor_of(at, view);
    const float value = (float)number_read(element_of(at, view, step), tensor->tensor.type);
    if (type_is_float(tensor->tensor.type))
        return value;
    return (value - (float)tensor->zero_point) * (tensor->scale == 0 ? 1 : tensor->scale);
}

static float field(const place *at, int name) {
    return read_view(at, &at->segment->views[name], at->class_index);
}

static place in_row(place at, int64_t row) {
    enum { LANES = 32 };
    at.row = row;
    if (at.head->activation != TOPSEL_ACTIVATION_SOFTMAX)
        return at;
    const topsel_view *scores = &at.segment->views[TOPSEL_FIELD_SCORES];
    float sums[LANES] = {0};
    at.most = -INFINITY;
    for (int64_t c = 0; c < at.segment->classes; ++c)
        at.most = fmaxf(at.most, read_view(&at, scores, c));
    for (int64_t c = 0; c < at.segment->classes; ++c)
        sums[c % LANES] += topsel_flush(topsel_exp(read_view(&at, scores, c) - at.most));
    for (int half = LANES / 2; half; half /= 2)
        for (int lane = 0; lane < half; ++lane)
            sums[lane] += sums[half + lane];
    at.sum = sums[0];
    return at;
}

static int64_t ignored_label(const topsel_head *head) {
    int64_t last = 0;
    for (int i = 0; head->ignore == TOPSEL_IGNORE_LAST && i < head->segment_count; ++i)
        last = TOPSEL_MAX(last, head->segments[i].first_label + head->segments[i].classes - 1);
    return head->ignore == TOPSEL_IGNORE_LAST ? last : head->ignore;
}

static float score_of(const place *at) {
    float score = field(at, TOPSEL_FIELD_SCORES);
    if (at->segment->first_label + at->class_index == ignored_label(at->head))
        return NAN;
    if (at->head->activation == TOPSEL_ACTIVATION_SIGMOID)
        score = topsel_sigmoid(score);
    if (at->head->activation == TOPSEL_ACTIVATION_SOFTMAX)
        score = topsel_flush(topsel_flush(topsel_exp(score - at->most)) / at->sum);
    bool factored = false;
    for (int i = 0; i < at->head->segment_count; ++i)
        factored |= at->head->segments[i].views[TOPSEL_FIELD_FACTOR].tensor != NULL;
    const bool own = at->segment->views[TOPSEL_FIELD_FACTOR].tensor;
    return factored ? topsel_score_product(score, own ? field(at, TOPSEL_FIELD_FACTOR) : 1) : score;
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

static float decode_yaw(const place *at) {
    const topsel_head *head = at->head;
    const topsel_view *view = &at->segment->views[TOPSEL_FIELD_DIRECTION];
    const int bins = head->direction == TOPSEL_DIRECTION_BINS ? head->direction_bins : 2;
    int bin = 0;
    for (int other = 1; other < bins; ++other)
        bin = read_view(at, view, other) > read_view(at, view, bin) ? other : bin;
    float yaw = field(at, TOPSEL_FIELD_YAW) + field(at, TOPSEL_FIELD_ANCHOR_YAW);
    if (head->yaw == TOPSEL_YAW_SINCOS)
        yaw = topsel_atan2(field(at, TOPSEL_FIELD_YAW), field(at, TOPSEL_FIELD_YAW_COS));
    if (head->direction == TOPSEL_DIRECTION_FLIP && bin == 0)
        yaw += TOPSEL_PI;
    if (head->direction == TOPSEL_DIRECTION_BINS) {
        const float period = 2 * TOPSEL_PI / (float)bins, v = yaw - head->direction_offset;
        yaw = v - floorf(v / period + head->direction_limit) * period + head->direction_offset +
              (float)bin * period;
    }
    return head->yaw_map[0] * yaw + head->yaw_map[1];
}

/* Also gives the centre. */
static topsel_box decode_box(const place *at, float centre[3]) {
    const topsel_head *head = at->head;
    if (head->coding == TOPSEL_CODING_NONE)
        return (topsel_box){{0}};
    const extent x = decode_axis(at, 0), y = decode_axis(at, 1), z = decode_axis(at, 2);
    const bool corners = box_width(head) == 4;
    centre[0] = corners ? x.low / 2 + x.high / 2 : x.centre;
    centre[1] = corners ? y.low / 2 + y.high / 2 : y.centre;
    centre[2] = z.centre;
    if (box_width(head) == 7)
        return (topsel_box){{x.centre, y.centre, head->z_out == TOPSEL_Z_BOTTOM ? z.low : z.centre,
                             x.size, y.size, z.size, decode_yaw(at)}};
    if (box_width(head) == 5)
        return (topsel_box){{x.centre, y.centre, x.size, y.size, decode_yaw(at)}};
    return (topsel_box){{x.low, y.low, x.high, y.high}};
}

static bool reaches(const topsel_head *head, float score, float threshold) {
    return score > threshold || ((head->inclusive || threshold == -INFINITY) && score == threshold);
}

static bool passes_table(const topsel_head *head, const oracle_box *candidate,
                         const float centre[3]) {
    int bin = 0;
    while (head->distance_limits &&
           !(head->distance_limits[bin] > sqrtf(centre[0] * centre[0] + centre[1] * centre[1])))
        if (++bin == head->distance_bins)
            return false;
    return !head->threshold_table ||
           reaches(head, (float)candidate->score,
                   head->threshold_table[bin * head->table_labels + candidate->label]);
}

static bool is_peak(const place *at, float score) {
    const int64_t width = at->segment->grid_width, x = at->row % width, y = at->row / width;
    for (int64_t j = TOPSEL_MAX(y - 1, 0); j <= y + 1 && j < at->segment->grid_height; ++j) {
        for (int64_t i = TOPSEL_MAX(x - 1, 0); i <= x + 1 && i < width; ++i) {
            const place near = in_row(*at, j * width + i);
            if (score_of(&near) > score)
                return false;
        }
    }
    return true;
}

static bool passes_box_filters(const place *at, oracle_box *candidate, const float centre[3]) {
    const topsel_head *head = at->head;
    const int64_t width = box_width(head);
    float *box = candidate->box.at;
    bool good = topsel_box_is_finite(&candidate->box);
    const place image = {head, at->buffers, .image = at->image};
    for (int i = 0; head->clip == TOPSEL_CLIP_BEFORE && width == 4 && i < 4; ++i)
        box[i] = topsel_clamp(box[i], 0, read_view(&image, &head->image, 4 + i % 2));
    for (int i = 0; head->range && i < (width == 7 ? 3 : 2); ++i)
        good &= centre[i] >= head->range[i] && centre[i] <= head->range[3 + i];
    for (int i = 0; head->min_side && i < 2; ++i)
        good &= (width == 4 ? box[2 + i] - box[i] : box[width / 2 + i]) >= *head->min_side;
    const float sine = field(at, TOPSEL_FIELD_YAW), cosine = field(at, TOPSEL_FIELD_YAW_COS);
    return good && (!head->yaw_norm ||
                    sqrtf(sine * sine + cosine * cosine) >= head->yaw_norm[candidate->label]);
}

/* Stores the candidate, and says whether it passes. */
static bool consider(const place *at, int64_t source, oracle_box *candidate) {
    const topsel_head *head = at->head;
    const float score = score_of(at);
    if (!reaches(head, score, head->threshold_table ? -INFINITY : head->threshold))
        return false;
    float centre[3] = {0};
    *candidate =
        (oracle_box){score, decode_box(at, centre), source,
                     at->segment->first_label + at->class_index, at->segment - head->segments};
    const bool masked =
        at->segment->views[TOPSEL_FIELD_MASK].tensor && field(at, TOPSEL_FIELD_MASK) == 0;
    return !masked && passes_table(head, candidate, centre) &&
           passes_box_filters(at, candidate, centre) && (!head->peak || is_peak(at, score));
}

static int64_t consider_row(place at, int64_t source, oracle_box *candidates) {
    if (at.head->mode == TOPSEL_MODE_GIVEN) {
        const float label = topsel_flush(field(&at, TOPSEL_FIELD_LABEL));
        if (!(label >= 0 && label < (float)at.segment->classes))
            return 0;
        at.class_index = (int64_t)label;
        return consider(&at, source, candidates);
    }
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

static void copy_extra(place at, int extra, const oracle_box *kept, int64_t count,
                       const host_array *output) {
    const int64_t slots = output->shape[1], channels = output->shape[2];
    for (int64_t i = 0; i < slots * channels; ++i) {
        uint8_t *to = array_at(output, at.image * slots * channels + i);
        memset(to, 0, output->element_bytes);
        if (i / channels >= count)
            continue;
        at.segment = at.head->segments;
        for (at.row = kept[i / channels].source; at.row >= at.segment->rows; ++at.segment)
            at.row -= at.segment->rows;
        memcpy(to, element_of(&at, &at.segment->extras[extra], i % channels),
               output->element_bytes);
    }
}

static void put_triple(const host_array *triples, int64_t row, const int64_t numbers[3]) {
    for (int i = 0; triples && i < 3; ++i)
        number_write(array_at(triples, 3 * row + i), TOPSEL_I64, numbers[i]);
}

/* Uses up the labels. */
static void add_triples(const host_array *triples, int64_t first, int64_t image, oracle_box *kept,
                        int64_t count) {
    for (int64_t row = 0; triples && row < count; ++row) {
        oracle_box *next = kept;
        for (oracle_box *each = kept; each < kept + count; ++each)
            next = each->label < next->label ? each : next;
        put_triple(triples, first + row, (int64_t[]){image, next->label, next->source});
        next->label = INT64_MAX;
    }
}

static int64_t select_boxes(const topsel_head *head, oracle_box *boxes, int64_t count,
                            int64_t max_out) {
    oracle_sort_boxes(boxes, count);
    count = oracle_cap(boxes, count, head->pre_nms_max, head->pre_nms_scope, head->stages);
    for (int i = 0; i < head->stage_count; ++i)
        count = oracle_stage(boxes, count, box_width(head), &head->stages[i],
                             i + 1 == head->stage_count ? max_out : count);
    return TOPSEL_MIN(count, max_out);
}

void oracle_detect(const topsel_head *head, const uint8_t *const *buffers,
                   const oracle_results *results) {
    const topsel_segment *end = head->segments + head->segment_count;
    const int64_t max_out = results->indices->shape[results->indices->rank - 1];
    int64_t most = 0, total = 0;
    for (const topsel_segment *segment = head->segments; segment < end; ++segment)
        most += segment->rows * (head->mode == TOPSEL_MODE_EVERY ? segment->classes : 1);
    oracle_box *boxes = must_allocate((size_t)most, sizeof *boxes);
    for (int64_t image = 0; image < head->batch; ++image) {
        place at = {head, buffers, .image = image};
        int64_t passed = 0, source = 0;
        for (at.segment = head->segments; at.segment < end; ++at.segment)
            for (int64_t row = 0; row < at.segment->rows; ++row)
                passed += consider_row(in_row(at, row), source++, boxes + passed);
        const int64_t kept = select_boxes(head, boxes, passed, max_out);
        for (int64_t i = 0; head->image.tensor && i < kept; ++i)
            undo_letterbox(&at, &boxes[i].box);
        oracle_report(results, image, boxes, kept, passed, max_out);
        for (int e = 0; e < TOPSEL_MAX_EXTRAS; ++e)
            if (results->extras[e])
                copy_extra(at, e, boxes, kept, results->extras[e]);
        add_triples(results->triples, total, image, boxes, kept);
        total += kept;
    }
    for (int64_t row = total; row < head->batch * max_out; ++row)
        put_triple(results->triples, row, (int64_t[]){0, 0, -1});
    if (results->total)
        number_write(results->total->zero, TOPSEL_I64, total);
    free(boxes);
}
