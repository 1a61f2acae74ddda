#include "draw.h"

#include "status.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_TENSORS = 256 };

static topsel_head_tensor tensors[MOST_TENSORS];
static char names[MOST_TENSORS][32];

/* Reads a shape such as "[batch, 4 + C, N]". A word's size is found by its first letter. */
static topsel_tensor tensor_of(const char *text, const int64_t *sizes) {
    topsel_tensor tensor = {.type = draw_type()};
    for (; *text != ']'; text += strcspn(text, ",]")) {
        char *rest;
        int64_t size = strtol(++text, &rest, 10);
        rest += strspn(rest, " +");
        if (!size || *rest == 'C')
            size += sizes[*rest % 32] % (INT64_MAX / 2);
        tensor.shape[tensor.rank++] = size;
    }
    if (draw_rarely())
        return draw_tensor(tensor.rank);
    tensor.strides = draw_rarely() ? draw_numbers(TOPSEL_MAX_RANK) : NULL;
    return tensor;
}

static int draw_tensors(const char *preset) {
    int64_t sizes[32] = {0};
    for (const char *letter = "bNCHWc"; *letter; ++letter)
        sizes[*letter % 32] = draw_number() ^ 1;
    const int segments = 1 + abs(draw_choice(TOPSEL_MAX_SEGMENTS + 1) % 20);
    int count = 0;
    const topsel_preset_tensor *wanted;
    for (size_t i = 0; (wanted = topsel_preset_tensor_at(preset, i)); ++i) {
        if (wanted->optional && !draw_flag())
            continue;
        for (int s = 0; s < (wanted->per_segment ? segments : 1) && count < MOST_TENSORS; ++s) {
            snprintf(names[count], sizeof *names, s ? "%s_%d" : "%s", wanted->name, s);
            topsel_head_tensor *tensor = &tensors[count];
            *tensor = (topsel_head_tensor){names[count++], tensor_of(wanted->shape, sizes), 0, 0};
            if (draw_rarely()) {
                tensor->scale = draw_float();
                tensor->zero_point = (int32_t)draw_number();
            }
        }
    }
    return count;
}

static size_t draw_index(size_t count) {
    return (unsigned)draw_choice((int)count) % count;
}

static void change_view(const topsel_head *head, topsel_view *view) {
    int64_t *const numbers[] = {&view->offset, &view->image_stride, &view->row_stride,
                                &view->class_stride, &view->line_gap};
    *numbers[draw_index(TOPSEL_COUNT(numbers))] = draw_number();
    if (draw_flag())
        view->tensor = draw_rarely() ? NULL : tensors[draw_index((size_t)head->tensor_count)].name;
}

static void change_number(topsel_head *head, topsel_segment *segment) {
    void *const narrow[] = {&head->segment_count, &head->activation,     &head->mode,
                            &head->ignore,        &head->prior,          &head->coding,
                            &head->anchor_form,   &head->step,           &head->yaw,
                            &head->direction,     &head->direction_bins, &head->pre_nms_scope,
                            &head->stage_count,   &head->clip,           &head->z_out,
                            &head->layout,        &head->index_type,     &head->extra_channels[0],
                            &segment->classes,    &segment->first_label, &segment->grid_width,
                            &segment->grid_height};
    int64_t *const wide[] = {&head->batch, &head->pre_nms_max, &head->max_out, &segment->rows};
    float *const floats[] = {&head->weights[0],      &head->clamp,        &head->direction_offset,
                             &head->direction_limit, &head->yaw_map[0],   &head->threshold,
                             &segment->cell[0],      &segment->origin[1], &segment->unit};
    const size_t which = draw_index(TOPSEL_COUNT(narrow) + TOPSEL_COUNT(wide));
    const int64_t number = draw_number();
    if (which < TOPSEL_COUNT(narrow))
        memcpy(narrow[which], &(int32_t){(int32_t)number}, sizeof(int32_t));
    else
        *wide[which - TOPSEL_COUNT(narrow)] = number;
    if (draw_flag()) {
        float *changed = floats[draw_index(TOPSEL_COUNT(floats))];
        *changed = draw_float();
    }
}

static void change_filters(topsel_head *head) {
    head->inclusive = draw_flag();
    head->peak = draw_rarely();
    head->threshold_table = draw_floats(DRAWN_TABLE * DRAWN_TABLE);
    head->table_labels = draw_table_size();
    head->distance_limits = draw_floats(DRAWN_TABLE);
    head->distance_bins = head->distance_limits ? draw_table_size() : 0;
    head->yaw_norm = draw_floats(DRAWN_TABLE);
    head->yaw_norm_labels = draw_table_size();
    head->range = draw_floats(6);
    head->min_side = draw_floats(1);
}

static topsel_status change_grids(topsel_head *head) {
    int32_t numbers[5];
    for (size_t i = 0; i < TOPSEL_COUNT(numbers); ++i)
        numbers[i] = (int32_t)draw_number();
    return topsel_head_set_grids(head, numbers[0], numbers[1], numbers + 2, (int)draw_index(4));
}

static topsel_status change(topsel_head *head) {
    topsel_segment *segment = &head->segments[draw_index(TOPSEL_MAX_SEGMENTS)];
    switch (draw_choice(10)) {
    case 0:
        return topsel_head_set_classes(head, (int32_t)draw_number());
    case 1:
        return change_grids(head);
    case 2:
        change_view(head, &segment->views[draw_index(TOPSEL_FIELD_COUNT)]);
        break;
    case 3:
        change_view(head, draw_flag() ? &head->image : segment->extras);
        break;
    case 4:
        change_filters(head);
        break;
    case 5:
        draw_into_stage(&head->stages[draw_flag()]);
        break;
    default:
        change_number(head, segment);
    }
    return TOPSEL_OK;
}

topsel_status draw_head(topsel_head *head) {
    size_t presets = 0;
    while (topsel_preset_at(presets))
        ++presets;
    const char *preset = topsel_preset_at(draw_index(presets));
    topsel_head_init(head);
    TOPSEL_TRY(topsel_head_preset(head, preset, tensors, draw_tensors(preset)));
    if (head->max_out == TOPSEL_UNLIMITED)
        head->max_out = draw_number();
    for (int changes = 0; head->tensor_count && changes < 12 && draw_flag(); ++changes)
        TOPSEL_TRY(change(head));
    head->switches = draw_switches();
    return TOPSEL_OK;
}
