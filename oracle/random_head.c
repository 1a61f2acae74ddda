/* Random detection heads, over every building block. */
#include "checks.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    head_case c;
    char names[RIG_MAX_ARRAYS][16];
    bool solid, mixed_types, factored;
    int32_t grid_width; /* of the segment in hand, if its tensors have two axes for the rows */
    topsel_type extra_types[TOPSEL_MAX_EXTRAS];
    float thresholds[3 * RANDOM_STAGE_GROUPS], yaw_norms[RANDOM_STAGE_GROUPS], range[6], min_side;
    stage_tables tables[TOPSEL_MAX_STAGES];
} random_head;

static topsel_type random_type(test_rig *rig, const random_head *made) {
    const topsel_type types[] = {TOPSEL_F32, TOPSEL_F16, TOPSEL_BF16,
                                 TOPSEL_F64, TOPSEL_I8,  TOPSEL_U8};
    return types[made->mixed_types ? rig_below(rig, 6) : 0];
}

/* A tensor [batch, rows, steps] of its own, with values in [least, most]. A size of 1 is shared. */
static topsel_view typed_view(test_rig *rig, random_head *made, topsel_type type,
                              const int64_t *shape, double least, double most) {
    const int64_t width = made->grid_width ? made->grid_width : shape[1];
    char *name = made->names[made->c.tensor_count];
    snprintf(name, sizeof made->names[0], "t%d", made->c.tensor_count);
    rig_array *array =
        rig_new(rig, name, type,
                RIG_SHAPE(shape[0], made->grid_width ? shape[1] / width : 1, width, shape[2]));
    topsel_head_tensor *tensor = head_case_add(&made->c, array);
    const double reach = fmax(fmax(fabs(least), fabs(most)), 1);
    if (!type_is_float(type)) {
        tensor->scale = (float)(reach / 100);
        tensor->zero_point = type == TOPSEL_U8 ? 120 : -3;
    }
    for (int64_t i = 0; i < array_count(&array->expected); ++i) {
        double value = rig_uniform(rig, least, most);
        value = rig_chance(rig, 20) ? round(value) : value;
        if (!type_is_float(type))
            value = value / tensor->scale + tensor->zero_point;
        else if (shape[1] > 1 && rig_below(rig, 300) == 0)
            value = (const double[]){NAN, INFINITY, -INFINITY, 100}[rig_below(rig, 4)];
        rig_set(array, i, value);
    }
    const host_array *host = &array->expected;
    const int64_t offset = host->zero - array->expected_block - (int64_t)array->data.buffer.offset;
    return (topsel_view){name,
                         offset / (int64_t)host->element_bytes,
                         shape[0] > 1 ? host->strides[0] : 0,
                         host->strides[2],
                         shape[2] > 1 ? host->strides[3] : 0,
                         made->grid_width ? host->strides[1] - width * host->strides[2] : 0};
}

static topsel_view random_view(test_rig *rig, random_head *made, const int64_t *shape, double least,
                               double most) {
    return typed_view(rig, made, random_type(rig, made), shape, least, most);
}

static void add_box_views(test_rig *rig, random_head *made, topsel_segment *segment) {
    const topsel_head *head = &made->c.head;
    const bool anchored = head->prior == TOPSEL_PRIOR_ANCHORS;
    const int64_t shape[] = {head->batch, segment->rows,
                             rig_chance(rig, 20) ? segment->classes : 1};
    const int64_t shared[] = {rig_chance(rig, 70) ? 1 : head->batch, segment->rows, 1};
    for (int i = 0; i < 7; ++i) {
        const bool used = i == 6 ? head->yaw != TOPSEL_YAW_NONE : i % 3 != 2 || made->solid;
        const double reach = i < 2 && head->prior == TOPSEL_PRIOR_NONE ? 9 : 2;
        if (used && (i > 1 || head->prior != TOPSEL_PRIOR_GRID || rig_chance(rig, 80)))
            segment->views[TOPSEL_FIELD_X + i] = random_view(rig, made, shape, -reach / 2, reach);
        if (used && anchored && (i < 6 || head->yaw == TOPSEL_YAW_ANGLE))
            segment->views[TOPSEL_FIELD_ANCHOR_X + i] =
                random_view(rig, made, shared, i < 3 ? -9 : 1, i < 3 ? 9 : 4);
    }
    if (head->yaw == TOPSEL_YAW_SINCOS)
        segment->views[TOPSEL_FIELD_YAW_COS] = random_view(rig, made, shape, -1, 1);
}

static void add_score_views(test_rig *rig, random_head *made, topsel_segment *segment) {
    const topsel_head *head = &made->c.head;
    const bool given = head->mode == TOPSEL_MODE_GIVEN;
    const int64_t each[] = {head->batch, segment->rows, segment->classes},
                  one[] = {head->batch, segment->rows, 1};
    const double most = rig_chance(rig, 20) ? 25 : 2;
    segment->views[TOPSEL_FIELD_SCORES] = random_view(rig, made, given ? one : each, -6, most);
    if (given)
        segment->views[TOPSEL_FIELD_LABEL] = random_view(rig, made, one, -1, segment->classes + 1);
    if (made->factored && rig_chance(rig, 90))
        segment->views[TOPSEL_FIELD_FACTOR] =
            random_view(rig, made, rig_chance(rig, 20) ? each : one, -0.3, 2);
    if (rig_chance(rig, 30))
        segment->views[TOPSEL_FIELD_MASK] = random_view(rig, made, one, -0.4, 0.6);
}

static void add_segment(test_rig *rig, random_head *made, topsel_segment *segment, int64_t size) {
    const topsel_head *head = &made->c.head;
    segment->classes = 1 + (int32_t)rig_size(rig, rig_chance(rig, 90) ? 20 : size / 4);
    segment->first_label = (int32_t)rig_below(rig, 3);
    segment->grid_width = 1 + (int32_t)rig_below(rig, 9);
    segment->grid_height =
        (int32_t)rig_size(rig, size / segment->classes / segment->grid_width + 1);
    segment->rows = (int64_t)segment->grid_width * segment->grid_height;
    for (int i = 0; i < 2; ++i) {
        segment->cell[i] = (float)rig_uniform(rig, 0.5, 2);
        segment->origin[i] = (float)rig_uniform(rig, -3, 3);
    }
    segment->unit = (float)rig_uniform(rig, 1, 3);
    rig->scramble = rig_chance(rig, 60);
    made->grid_width = rig_chance(rig, 25) ? segment->grid_width : 0;
    add_score_views(rig, made, segment);
    if (head->direction != TOPSEL_DIRECTION_NONE)
        segment->views[TOPSEL_FIELD_DIRECTION] = random_view(
            rig, made, (int64_t[]){head->batch, segment->rows, head->direction_bins}, -1, 1);
    for (int e = 0; e < TOPSEL_MAX_EXTRAS; ++e)
        if (head->extra_channels[e])
            segment->extras[e] =
                typed_view(rig, made, made->extra_types[e],
                           (int64_t[]){head->batch, segment->rows, head->extra_channels[e]}, -9, 9);
    if (head->coding != TOPSEL_CODING_NONE)
        add_box_views(rig, made, segment);
}

/* A plan that is forced to a strategy of NMS needs a stage and an image. */
static bool must_suppress(const test_rig *rig) {
    return rig->switches.strategy && strncmp(rig->switches.strategy, "nms_", 4) == 0;
}

static void choose_decoding(test_rig *rig, random_head *made) {
    topsel_head *head = &made->c.head;
    head->coding = rig_chance(rig, 8) && !must_suppress(rig) ? TOPSEL_CODING_NONE
                                                             : (topsel_coding)rig_below(rig, 3);
    head->prior = (topsel_prior)rig_below(rig, 3);
    head->anchor_form = (topsel_anchor_form)rig_below(rig, 3);
    head->step = (topsel_step)rig_below(rig, 2);
    head->z_out = (topsel_z_out)rig_below(rig, 2);
    head->clamp = rig_chance(rig, 50) ? 1 : INFINITY;
    for (int i = rig_chance(rig, 50) ? 4 : 0; i < 4; ++i)
        head->weights[i] = (float)rig_uniform(rig, 0.5, 5);
    if (head->coding != TOPSEL_CODING_LINEAR && head->coding != TOPSEL_CODING_EXP)
        return;
    made->solid = rig_chance(rig, 40);
    head->yaw = (topsel_yaw)rig_below(rig, 3);
    head->direction = head->yaw ? (topsel_direction)rig_below(rig, 3) : TOPSEL_DIRECTION_NONE;
    head->direction_bins = 2 + (int32_t)rig_below(rig, 4);
    head->direction_offset = (float)rig_uniform(rig, 0, 1);
    head->direction_limit = (float)rig_uniform(rig, 0, 1);
    if (rig_chance(rig, 30)) {
        head->yaw_map[0] = -1;
        head->yaw_map[1] = -1.5707964F;
    }
}

static void choose_scoring(test_rig *rig, random_head *made) {
    topsel_head *head = &made->c.head;
    head->mode = rig_chance(rig, 15) ? TOPSEL_MODE_GIVEN : (topsel_mode)rig_below(rig, 2);
    const bool given = head->mode == TOPSEL_MODE_GIVEN;
    head->activation = (topsel_activation)rig_below(rig, given ? 2 : 3);
    head->ignore = (int32_t)rig_below(rig, 6) + TOPSEL_IGNORE_LAST;
    head->threshold =
        (const float[]){-INFINITY, 0, 0.02F, 0.1F, 0.5F, 0.5F, 0.7F, 1}[rig_below(rig, 8)];
    head->inclusive = rig_chance(rig, 50);
    head->peak = !given && rig_chance(rig, 15);
    made->factored = rig_chance(rig, 25);
}

static void choose_filters(test_rig *rig, random_head *made, int32_t labels) {
    static const float limits[] = {3, 6, 11};
    topsel_head *head = &made->c.head;
    const bool boxed = head->coding != TOPSEL_CODING_NONE, few = labels <= RANDOM_STAGE_GROUPS;
    for (int i = 0; i < 3 * RANDOM_STAGE_GROUPS; ++i) {
        made->thresholds[i] =
            rig_chance(rig, 30) ? head->threshold : (float)rig_uniform(rig, 0, 0.8);
        made->yaw_norms[i / 3] = (float)rig_below(rig, 3) / 2;
        made->range[i % 6] = (float)(i % 6 < 3 ? -1 - rig_below(rig, 9) : 1 + rig_below(rig, 9));
    }
    made->min_side = (float)rig_below(rig, 3) / 2;
    head->table_labels = head->yaw_norm_labels = RANDOM_STAGE_GROUPS;
    head->threshold_table = few && rig_chance(rig, 25) ? made->thresholds : NULL;
    head->distance_limits = boxed && rig_chance(rig, 20) ? limits : NULL;
    head->distance_bins = head->distance_limits ? 1 + (int32_t)rig_below(rig, 3) : 0;
    head->yaw_norm =
        few && head->yaw == TOPSEL_YAW_SINCOS && rig_chance(rig, 50) ? made->yaw_norms : NULL;
    head->range = boxed && rig_chance(rig, 20) ? made->range : NULL;
    head->min_side = boxed && rig_chance(rig, 20) ? &made->min_side : NULL;
    made->grid_width = 0;
    if (boxed && !made->solid && rig_chance(rig, 40)) {
        head->image = random_view(rig, made, (int64_t[]){head->batch, 1, 6}, 0.5, 8);
        head->clip = (topsel_clip)rig_below(rig, 3);
    }
}

static void choose_selection(test_rig *rig, random_head *made, int32_t labels, int64_t scores,
                             int64_t size) {
    topsel_head *head = &made->c.head;
    const int64_t groups = labels > TOPSEL_MAX_SEGMENTS ? labels : TOPSEL_MAX_SEGMENTS;
    const int64_t scopes = groups <= RANDOM_STAGE_GROUPS ? 4 : 3;
    head->pre_nms_max = rig_chance(rig, 40) ? rig_size(rig, size / 4) : TOPSEL_UNLIMITED;
    head->pre_nms_scope = (topsel_scope)rig_below(rig, scopes);
    head->max_out = rig_chance(rig, 15) ? TOPSEL_MAX_OUT_ALL : rig_size(rig, size / 10);
    head->index_type = rig_index_type(rig);
    head->layout = rig_chance(rig, 20) ? TOPSEL_LAYOUT_TRIPLES : TOPSEL_LAYOUT_PADDED;
    if (head->coding != TOPSEL_CODING_NONE && (rig_chance(rig, 85) || must_suppress(rig)))
        head->stage_count = 1 + rig_chance(rig, 35);
    for (int i = 0; i < TOPSEL_MAX_STAGES; ++i) {
        draw_stage(rig, &head->stages[i], made->solid || head->yaw, groups, scores <= size / 8,
                   &made->tables[i]);
        head->stages[i].scope = (topsel_scope)rig_below(rig, scopes);
    }
    made->c.decode_only = rig_chance(rig, 15) && !must_suppress(rig);
    made->c.overrides = rig_chance(rig, 30);
}

bool check_random_head(test_rig *rig, int64_t size) {
    random_head *made = must_allocate(1, sizeof *made);
    topsel_head *head = &made->c.head;
    topsel_head_init(head);
    head->batch = rig_size(rig, 3);
    head->batch += !head->batch && must_suppress(rig);
    head->segment_count = rig_chance(rig, 50) ? 1 : 1 + (int)rig_below(rig, TOPSEL_MAX_SEGMENTS);
    made->mixed_types = rig_chance(rig, 40);
    choose_decoding(rig, made);
    choose_scoring(rig, made);
    for (int64_t extras = rig_below(rig, 5) - 2; extras > 0; --extras) {
        const int64_t e = rig_below(rig, TOPSEL_MAX_EXTRAS);
        head->extra_channels[e] = 1 + (int32_t)rig_below(rig, 5);
        made->extra_types[e] = random_type(rig, made);
    }
    int32_t labels = 0;
    int64_t scores = 0;
    for (topsel_segment *each = head->segments; each < head->segments + head->segment_count;
         ++each) {
        add_segment(rig, made, each, size / head->segment_count);
        labels =
            each->first_label + each->classes > labels ? each->first_label + each->classes : labels;
        scores += each->rows * each->classes;
    }
    choose_filters(rig, made, labels);
    choose_selection(rig, made, labels, scores, size);
    const bool good = check_head(rig, &made->c);
    free(made);
    return good;
}

bool check_random_classifier(test_rig *rig, int64_t size) {
    enum { MOST_RESULTS = 32, MOST_CLASSES = 256 }; /* that one group holds on any device */
    random_head *made = must_allocate(1, sizeof *made);
    topsel_head *head = &made->c.head;
    topsel_head_init(head);
    head->batch = rig_size(rig, 3);
    head->segment_count = 1;
    head->coding = TOPSEL_CODING_NONE;
    made->mixed_types = rig_chance(rig, 40);
    choose_scoring(rig, made);
    head->mode = TOPSEL_MODE_EVERY;
    head->peak = false;
    topsel_segment *segment = head->segments;
    segment->rows = 1;
    segment->classes = 1 + (int32_t)rig_size(rig, size < MOST_CLASSES ? size : MOST_CLASSES - 1);
    segment->first_label = (int32_t)rig_below(rig, 3);
    rig->scramble = rig_chance(rig, 60);
    segment->views[TOPSEL_FIELD_SCORES] =
        random_view(rig, made, (int64_t[]){head->batch, 1, segment->classes}, -6,
                    rig_chance(rig, 20) ? 120 : 2);
    rig_array *scores = made->c.arrays[0];
    if (head->batch && type_is_float(scores->expected.type) && rig_chance(rig, 30))
        rig_set(scores, rig_below(rig, array_count(&scores->expected)),
                (const double[]){NAN, INFINITY, -INFINITY}[rig_below(rig, 3)]);
    const bool capped = rig_chance(rig, 30);
    head->pre_nms_max = capped ? rig_size(rig, MOST_RESULTS) : TOPSEL_UNLIMITED;
    head->max_out = rig_size(rig, capped ? size : MOST_RESULTS - 5);
    head->index_type = rig_index_type(rig);
    made->c.decode_only = rig_chance(rig, 15);
    made->c.overrides = rig_chance(rig, 30);
    const bool good = check_head(rig, &made->c);
    free(made);
    return good;
}
