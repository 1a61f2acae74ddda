/* Random detection heads, over every building block. */
#include "checks.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    head_case c;
    char names[RIG_MAX_ARRAYS][16];
    bool solid, mixed_types;
} random_head;

/* A tensor [batch, rows, steps] of its own, with values in [least, most]. A size of 1 is shared. */
static topsel_view random_view(test_rig *rig, random_head *made, const int64_t *shape, double least,
                               double most) {
    const topsel_type types[] = {TOPSEL_F32, TOPSEL_F16, TOPSEL_BF16,
                                 TOPSEL_F64, TOPSEL_I8,  TOPSEL_U8};
    const topsel_type type = types[made->mixed_types ? rig_below(rig, 6) : 0];
    char *name = made->names[made->c.tensor_count];
    snprintf(name, sizeof made->names[0], "t%d", made->c.tensor_count);
    rig_array *array = rig_new(rig, name, type, 3, shape);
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
    return (topsel_view){name, offset / (int64_t)host->element_bytes,
                         shape[0] > 1 ? host->strides[0] : 0, host->strides[1],
                         shape[2] > 1 ? host->strides[2] : 0};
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
        if (used && anchored)
            segment->views[TOPSEL_FIELD_ANCHOR_X + i] =
                random_view(rig, made, shared, i < 3 ? -9 : 1, i < 3 ? 9 : 4);
    }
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
    const double most = rig_chance(rig, 20) ? 25 : 2;
    segment->views[TOPSEL_FIELD_SCORES] =
        random_view(rig, made, (int64_t[]){head->batch, segment->rows, segment->classes}, -6, most);
    if (rig_chance(rig, 30))
        segment->views[TOPSEL_FIELD_MASK] =
            random_view(rig, made, (int64_t[]){head->batch, segment->rows, 1}, -0.4, 0.6);
    if (head->direction != TOPSEL_DIRECTION_NONE)
        segment->views[TOPSEL_FIELD_DIRECTION] =
            random_view(rig, made, (int64_t[]){head->batch, segment->rows, 2}, -1, 1);
    if (head->coding != TOPSEL_CODING_NONE)
        add_box_views(rig, made, segment);
}

static void choose_decoding(test_rig *rig, random_head *made) {
    topsel_head *head = &made->c.head;
    head->coding = rig_chance(rig, 8) ? TOPSEL_CODING_NONE : (topsel_coding)rig_below(rig, 3);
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
    head->yaw = (topsel_yaw)rig_below(rig, 2);
    head->direction = head->yaw ? (topsel_direction)rig_below(rig, 2) : TOPSEL_DIRECTION_NONE;
    if (rig_chance(rig, 30)) {
        head->yaw_map[0] = -1;
        head->yaw_map[1] = -1.5707964F;
    }
}

static void choose_selection(test_rig *rig, random_head *made, int64_t size) {
    topsel_head *head = &made->c.head;
    head->activation = (topsel_activation)rig_below(rig, 2);
    head->mode = (topsel_mode)rig_below(rig, 2);
    head->ignore = (int32_t)rig_below(rig, 5) - 1;
    head->threshold = (const float[]){-INFINITY, 0, 0.5F, 0.5F, 0.7F, 1}[rig_below(rig, 6)];
    head->inclusive = rig_chance(rig, 50);
    head->pre_nms_max = rig_chance(rig, 30) ? rig_size(rig, size / 4) : TOPSEL_UNLIMITED;
    head->max_out = rig_size(rig, size / 10);
    head->index_type = rig_index_type(rig);
    head->stage_count = head->coding != TOPSEL_CODING_NONE && rig_chance(rig, 85);
    if (made->solid || head->yaw)
        head->stages[0].metric = rig_chance(rig, 50) ? TOPSEL_METRIC_HULL : TOPSEL_METRIC_ROTATED;
    head->stages[0].scope = (topsel_scope)rig_below(rig, 3);
    head->stages[0].overlap = (float)rig_uniform(rig, 0, 0.8);
    made->c.decode_only = rig_chance(rig, 20);
    made->c.overrides = rig_chance(rig, 30);
}

bool check_random_head(test_rig *rig, int64_t size) {
    random_head *made = must_allocate(1, sizeof *made);
    topsel_head *head = &made->c.head;
    topsel_head_init(head);
    head->batch = rig_size(rig, 3);
    head->segment_count = rig_chance(rig, 50) ? 1 : 1 + (int)rig_below(rig, TOPSEL_MAX_SEGMENTS);
    made->mixed_types = rig_chance(rig, 40);
    choose_decoding(rig, made);
    choose_selection(rig, made, size);
    for (int i = 0; i < head->segment_count; ++i)
        add_segment(rig, made, &head->segments[i], size / head->segment_count);
    if (head->coding != TOPSEL_CODING_NONE && !made->solid && rig_chance(rig, 40)) {
        head->image = random_view(rig, made, (int64_t[]){head->batch, 1, 6}, 0.5, 8);
        head->clip = rig_chance(rig, 50) ? TOPSEL_CLIP_AFTER : TOPSEL_CLIP_NONE;
    }
    const bool good = check_head(rig, &made->c);
    free(made);
    return good;
}
