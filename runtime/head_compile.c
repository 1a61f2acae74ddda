/* Resolves a checked head's views to buffer slots and byte strides, and its options to flags. */
#include "head.h"

#include <stdio.h>
#include <stdlib.h>

_Static_assert(TOPSEL_HEAD_SEGMENTS == TOPSEL_MAX_SEGMENTS, "the table holds every segment");
_Static_assert(TOPSEL_FIELD_YAW_COS - TOPSEL_FIELD_X == TOPSEL_VALUE_YAW_COS,
               "from X to YAW_COS, fields and values are in the same order");

/* What is read through a view. A segment with no grid is one line. */
typedef struct {
    int64_t images, lines, line_rows, columns;
} view_counts;

static bool find_reach(const topsel_view *view, view_counts counts, int64_t *lowest,
                       int64_t *highest) {
    int64_t line_stride = 0;
    if (counts.lines > 1 &&
        (__builtin_mul_overflow(view->row_stride, counts.line_rows, &line_stride) ||
         __builtin_add_overflow(line_stride, view->line_gap, &line_stride)))
        return false;
    const int64_t strides[] = {view->image_stride, line_stride, view->row_stride,
                               view->class_stride};
    const int64_t sizes[] = {counts.images, counts.lines, counts.line_rows, counts.columns};
    *lowest = *highest = view->offset;
    for (int d = 0; d < 4; ++d) {
        int64_t reach, *end = strides[d] < 0 ? lowest : highest;
        if (__builtin_mul_overflow(strides[d], sizes[d] - 1, &reach) ||
            __builtin_add_overflow(*end, reach, end))
            return false;
    }
    return true;
}

/* Leaves the slot to the caller. */
static topsel_status resolve_view(const topsel_head *head, const char *name,
                                  const topsel_view *view, view_counts counts,
                                  topsel_compiled_head *compiled, topsel_lone_view *resolved) {
    const int tensor = topsel_find_tensor(head->tensors, head->tensor_count, view->tensor);
    TOPSEL_REQUIRE(tensor >= 0, "view %s names \"%s\", which is not among the tensors", name,
                   view->tensor);
    const topsel_head_tensor *source = &head->tensors[tensor];
    topsel_form form;
    topsel_extent extent;
    TOPSEL_TRY(topsel_form_of(source->name, &source->tensor, 1, TOPSEL_MAX_RANK, &form));
    TOPSEL_TRY(topsel_extent_of(source->name, &form, NULL, &extent));
    const int64_t bytes = form.element_bytes, rows = counts.lines * counts.line_rows;
    *resolved = (topsel_lone_view){{.scale = source->scale == 0 ? 1 : source->scale,
                                    .zero_point = source->zero_point,
                                    .format = topsel_type_format(source->tensor.type)},
                                   tensor};
    if (!counts.images || !rows)
        return TOPSEL_OK;
    int64_t lowest, highest;
    TOPSEL_REQUIRE(find_reach(view, counts, &lowest, &highest) && lowest >= 0 &&
                       highest < extent.span / bytes,
                   "view %s reads outside the %" PRId64 " elements of \"%s\", with %" PRId64
                   " images, %" PRId64 " rows and %" PRId64 " classes or channels",
                   name, extent.span / bytes, source->name, counts.images, rows, counts.columns);
    const int64_t image_stride = counts.images > 1 ? view->image_stride : 0;
    int64_t row_stride = rows > 1 ? view->row_stride : 0;
    int64_t line_gap = counts.lines > 1 ? view->line_gap : 0;
    if (counts.line_rows == 1) {
        row_stride += line_gap;
        line_gap = 0;
    }
    resolved->view.offset = view->offset * bytes;
    resolved->view.strides = (topsel_strides){image_stride * bytes, row_stride * bytes,
                                              counts.columns > 1 ? view->class_stride * bytes : 0};
    resolved->view.line_gap = line_gap * bytes;
    compiled->reaches[compiled->reach_count++] = (topsel_view_reach){
        highest + 1 - TOPSEL_MAX(image_stride, 0) * (counts.images - 1), image_stride, tensor};
    return TOPSEL_OK;
}

static view_counts counts_of(const topsel_head *head, const topsel_segment *segment,
                             int64_t columns) {
    return topsel_segment_has_lines(head, segment)
               ? (view_counts){head->batch, segment->grid_height, segment->grid_width, columns}
               : (view_counts){head->batch, 1, segment->rows, columns};
}

static topsel_lone_view constant_view(bool one) {
    return (topsel_lone_view){
        {.offset = one ? offsetof(topsel_head_table, one) : offsetof(topsel_head_table, zero),
         .format = TOPSEL_FORMAT_F32},
        -1};
}

static int value_of(topsel_field field) {
    if (field == TOPSEL_FIELD_SCORES)
        return TOPSEL_VALUE_SCORE;
    if (field == TOPSEL_FIELD_FACTOR || field == TOPSEL_FIELD_LABEL)
        return field == TOPSEL_FIELD_FACTOR ? TOPSEL_VALUE_FACTOR : TOPSEL_VALUE_LABEL;
    return (int)field - TOPSEL_FIELD_X;
}

static topsel_status resolve_fields(const topsel_head *head, int index,
                                    topsel_compiled_head *compiled,
                                    topsel_lone_view views[TOPSEL_VALUES]) {
    const topsel_segment *segment = &head->segments[index];
    for (topsel_field field = 0; field < TOPSEL_FIELD_COUNT; ++field) {
        int64_t columns = field == TOPSEL_FIELD_LABEL ? 1 : segment->classes;
        columns = field == TOPSEL_FIELD_DIRECTION ? compiled->params.bins : columns;
        char name[64];
        snprintf(name, sizeof name, "TOPSEL_FIELD_%s of segments[%d]", topsel_field_names[field],
                 index);
        topsel_lone_view *view = &views[value_of(field)];
        *view = constant_view(field == TOPSEL_FIELD_MASK || field == TOPSEL_FIELD_FACTOR);
        if (segment->views[field].tensor)
            TOPSEL_TRY(resolve_view(head, name, &segment->views[field],
                                    counts_of(head, segment, columns), compiled, view));
    }
    topsel_head_view *first_bin = &views[TOPSEL_VALUE_FIRST_BIN].view;
    const int64_t bin_stride = compiled->table.segments[index].bin_stride =
        first_bin->strides.column;
    first_bin->strides.column = 0;
    views[TOPSEL_VALUE_SECOND_BIN] = views[TOPSEL_VALUE_FIRST_BIN];
    views[TOPSEL_VALUE_SECOND_BIN].view.offset += bin_stride;
    views[TOPSEL_VALUE_IMAGE] =
        compiled->params.flags & TOPSEL_HEAD_CLIP ? compiled->letterbox : constant_view(false);
    return TOPSEL_OK;
}

static topsel_status resolve_extras(const topsel_head *head, int index,
                                    topsel_compiled_head *compiled) {
    const topsel_segment *segment = &head->segments[index];
    for (int e = 0; e < TOPSEL_MAX_EXTRAS; ++e) {
        compiled->extra_channels[e] = (uint32_t)head->extra_channels[e];
        if (!head->extra_channels[e])
            continue;
        char name[64];
        snprintf(name, sizeof name, "extras[%d] of segments[%d]", e, index);
        topsel_lone_view *views = compiled->extras[e];
        TOPSEL_TRY(resolve_view(head, name, &segment->extras[e],
                                counts_of(head, segment, head->extra_channels[e]), compiled,
                                &views[index]));
        TOPSEL_REQUIRE(views[index].view.format == views[0].view.format,
                       "tensors \"%s\" and \"%s\" are copied to one output, but differ in type",
                       head->segments[0].extras[e].tensor, segment->extras[e].tensor);
    }
    return TOPSEL_OK;
}

/* Adds a segment to `pack` if its tensors fit, and gives its views their slots. */
static bool try_pack(topsel_head_pack *pack, topsel_lone_view views[TOPSEL_VALUES]) {
    topsel_head_pack grown = *pack;
    for (int value = 0; value < TOPSEL_VALUES; ++value) {
        int slot = 0;
        while (slot < grown.slot_count && grown.slot_tensors[slot] != views[value].tensor)
            ++slot;
        if (slot == TOPSEL_HEAD_SLOTS)
            return false;
        grown.slot_tensors[slot] = views[value].tensor;
        grown.slot_count = TOPSEL_MAX(grown.slot_count, slot + 1);
        views[value].view.slot = (uint32_t)slot;
    }
    ++grown.segment_count;
    *pack = grown;
    return true;
}

static bool is_plain(const topsel_head_view *view) {
    return view->format == TOPSEL_FORMAT_F32 && !view->line_gap &&
           imaxabs(view->strides.row) <= INT32_MAX && imaxabs(view->strides.column) <= INT32_MAX;
}

static topsel_status compile_segment(const topsel_head *head, int index,
                                     topsel_compiled_head *compiled) {
    const topsel_segment *segment = &head->segments[index];
    topsel_filter_params *params = &compiled->params;
    topsel_head_segment *made = &compiled->table.segments[index];
    *made = (topsel_head_segment){
        .rows = (uint32_t)segment->rows,
        .classes = (uint32_t)topsel_score_columns(head, segment),
        .first_row = params->image_rows,
        .first_label = (uint32_t)segment->first_label,
        .first_candidate = params->capacity,
        .given_classes = (uint32_t)segment->classes,
        .grid_width = topsel_segment_has_lines(head, segment) ? (uint32_t)segment->grid_width : 0,
        .plain = true,
        .cell = {segment->cell[0], segment->cell[1]},
        .origin = {segment->origin[0], segment->origin[1]},
        .unit = segment->unit};
    made->candidates = made->rows * (head->mode == TOPSEL_MODE_EVERY ? made->classes : 1);
    params->image_rows += made->rows;
    params->capacity += made->candidates;
    params->flags |= segment->views[TOPSEL_FIELD_FACTOR].tensor ? TOPSEL_HEAD_FACTOR : 0;
    compiled->image_scores += made->rows * made->classes;
    topsel_lone_view views[TOPSEL_VALUES];
    TOPSEL_TRY(resolve_fields(head, index, compiled, views));
    while (!compiled->pack_count || !try_pack(&compiled->packs[compiled->pack_count - 1], views))
        compiled->packs[compiled->pack_count++] =
            (topsel_head_pack){.first_segment = index, .slot_count = 1, .slot_tensors = {-1}};
    for (int value = 0; value < TOPSEL_VALUES; ++value) {
        const topsel_head_view *view = &views[value].view;
        compiled->table.views[index][value] = *view;
        params->present |= (uint32_t)(views[value].tensor >= 0) << value;
        made->plain &=
            (value >= TOPSEL_ROW_VALUES && value != TOPSEL_VALUE_SCORE) || is_plain(view);
    }
    return resolve_extras(head, index, compiled);
}

static uint32_t flags_of(const topsel_head *head) {
    const float *weights = head->weights;
    const int width = topsel_head_box_width(head);
    const struct {
        bool set;
        uint32_t flag;
    } options[] = {
        {head->activation == TOPSEL_ACTIVATION_SIGMOID, TOPSEL_HEAD_SIGMOID},
        {head->activation == TOPSEL_ACTIVATION_SOFTMAX, TOPSEL_HEAD_SOFTMAX},
        {head->mode == TOPSEL_MODE_EVERY, TOPSEL_HEAD_EVERY_CLASS},
        {head->mode == TOPSEL_MODE_GIVEN, TOPSEL_HEAD_GIVEN_CLASS},
        {head->prior == TOPSEL_PRIOR_GRID, TOPSEL_HEAD_GRID},
        {head->prior == TOPSEL_PRIOR_ANCHORS, TOPSEL_HEAD_ANCHORS},
        {head->coding == TOPSEL_CODING_CORNERS, TOPSEL_HEAD_CORNERS},
        {head->coding == TOPSEL_CODING_EXP, TOPSEL_HEAD_EXP},
        {head->anchor_form == TOPSEL_ANCHOR_CORNERS, TOPSEL_HEAD_CORNER_ANCHORS},
        {head->anchor_form == TOPSEL_ANCHOR_BOTTOM, TOPSEL_HEAD_BOTTOM_ANCHORS},
        {head->step == TOPSEL_STEP_DIAGONAL, TOPSEL_HEAD_DIAGONAL},
        {head->yaw == TOPSEL_YAW_SINCOS, TOPSEL_HEAD_SINCOS},
        {head->direction == TOPSEL_DIRECTION_FLIP, TOPSEL_HEAD_FLIP},
        {head->direction == TOPSEL_DIRECTION_BINS, TOPSEL_HEAD_BINS},
        {head->peak, TOPSEL_HEAD_PEAK},
        {head->clip == TOPSEL_CLIP_BEFORE && width == TOPSEL_BOX_2D, TOPSEL_HEAD_CLIP},
        {head->z_out == TOPSEL_Z_BOTTOM && width == TOPSEL_BOX_3D, TOPSEL_HEAD_BOTTOM_OUT},
        {weights[0] != 1 || weights[1] != 1 || weights[2] != 1 || weights[3] != 1,
         TOPSEL_HEAD_WEIGHTED}};
    uint32_t flags = 0;
    for (size_t i = 0; i < TOPSEL_COUNT(options); ++i)
        flags |= options[i].set ? options[i].flag : 0;
    return flags;
}

static topsel_filter_params params_of(const topsel_head *head) {
    const topsel_population population = topsel_head_population(head);
    const int32_t bins = head->direction == TOPSEL_DIRECTION_BINS ? head->direction_bins : 2;
    topsel_filter_params params = {
        .flags = flags_of(head),
        .box_width = (uint32_t)population.box_width,
        .ignore = head->ignore == TOPSEL_IGNORE_LAST ? population.labels - 1 : head->ignore,
        .clamp = head->clamp,
        .yaw_map = {head->yaw_map[0], head->yaw_map[1]},
        .bins = (uint32_t)bins,
        .bin_period = 2 * TOPSEL_PI / (float)bins,
        .bin_offset = head->direction_offset,
        .bin_limit = head->direction_limit,
        .labels = (uint32_t)population.labels};
    memcpy(params.weights, head->weights, sizeof head->weights);
    return params;
}

static topsel_status compile_selection(const topsel_head *head, int stage_count,
                                       topsel_selection *selection, topsel_table *table) {
    const topsel_population population = topsel_head_population(head);
    selection->first_cap.most = head->pre_nms_max;
    TOPSEL_TRY(topsel_compile_grouping(head->pre_nms_scope, head->stages, population, table,
                                       &selection->first_cap.grouping));
    for (int i = 0; i < stage_count; ++i)
        TOPSEL_TRY(topsel_compile_stage(&head->stages[i], population, table, selection));
    return TOPSEL_OK;
}

topsel_status topsel_compile_head(const topsel_head *head, int stage_count,
                                  topsel_compiled_head *compiled, topsel_table *table) {
    compiled->table.one = 1;
    compiled->segment_count = head->segment_count;
    compiled->tensor_count = head->tensor_count;
    compiled->index_bytes = (uint32_t)topsel_type_size(head->index_type);
    compiled->batch = head->batch;
    compiled->clip_after = head->clip == TOPSEL_CLIP_AFTER;
    compiled->triples = head->layout == TOPSEL_LAYOUT_TRIPLES;
    compiled->params = params_of(head);
    TOPSEL_TRY(topsel_head_max_out(head, &compiled->max_out));
    for (int i = 0; i < head->tensor_count; ++i) {
        snprintf(compiled->tensors[i].label, sizeof compiled->tensors[i].label, "tensor \"%.50s\"",
                 head->tensors[i].name);
        compiled->tensors[i].element_bytes =
            (uint32_t)topsel_type_size(head->tensors[i].tensor.type);
    }
    compiled->letterbox.tensor = -1;
    if (head->image.tensor)
        TOPSEL_TRY(resolve_view(head, "image", &head->image,
                                (view_counts){head->batch, 1, 1, TOPSEL_IMAGE_NUMBERS}, compiled,
                                &compiled->letterbox));
    for (int i = 0; i < head->segment_count; ++i)
        TOPSEL_TRY(compile_segment(head, i, compiled));
    table->size = sizeof compiled->table;
    table->bytes = malloc(table->size);
    if (!table->bytes)
        return TOPSEL_OUT_OF_MEMORY();
    TOPSEL_TRY(topsel_compile_filters(head, compiled, table));
    TOPSEL_TRY(compile_selection(head, stage_count, &compiled->selection, table));
    topsel_compile_shortlists(compiled);
    memcpy(table->bytes, &compiled->table, sizeof compiled->table);
    return TOPSEL_OK;
}
