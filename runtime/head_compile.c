/* Resolves a checked head's views to buffer slots and byte strides, and its options to flags. */
#include "head.h"

#include <stdio.h>

_Static_assert(TOPSEL_HEAD_SEGMENTS == TOPSEL_MAX_SEGMENTS, "the table holds every segment");
_Static_assert(TOPSEL_FIELD_DIRECTION - TOPSEL_FIELD_X == TOPSEL_VALUE_FIRST_BIN,
               "from X to DIRECTION, fields and values are in the same order");

/* The views' strides, and how many steps each takes. */
static bool find_reach(const topsel_view *view, const int64_t counts[3], int64_t *lowest,
                       int64_t *highest) {
    const int64_t strides[] = {view->image_stride, view->row_stride, view->class_stride};
    *lowest = *highest = view->offset;
    for (int d = 0; d < 3; ++d) {
        int64_t reach, *end = strides[d] < 0 ? lowest : highest;
        if (__builtin_mul_overflow(strides[d], counts[d] - 1, &reach) ||
            __builtin_add_overflow(*end, reach, end))
            return false;
    }
    return true;
}

/* `counts` are the images, rows and classes that are read. Leaves `slot` to the caller. */
static topsel_status resolve_view(const topsel_head *head, const char *name,
                                  const topsel_view *view, const int64_t counts[3],
                                  topsel_compiled_head *compiled, topsel_head_view *resolved,
                                  int *tensor) {
    *tensor = topsel_find_tensor(head->tensors, head->tensor_count, view->tensor);
    TOPSEL_REQUIRE(*tensor >= 0, "view %s names \"%s\", which is not among the tensors", name,
                   view->tensor);
    const topsel_head_tensor *source = &head->tensors[*tensor];
    topsel_form form;
    topsel_extent extent;
    TOPSEL_TRY(topsel_form_of(source->name, &source->tensor, 1, TOPSEL_MAX_RANK, &form));
    TOPSEL_TRY(topsel_extent_of(source->name, &form, NULL, &extent));
    const int64_t bytes = form.element_bytes;
    *resolved = (topsel_head_view){.scale = source->scale == 0 ? 1 : source->scale,
                                   .zero_point = source->zero_point,
                                   .format = topsel_type_format(source->tensor.type)};
    if (!counts[0] || !counts[1])
        return TOPSEL_OK;
    int64_t lowest, highest;
    TOPSEL_REQUIRE(find_reach(view, counts, &lowest, &highest) && lowest >= 0 &&
                       highest < extent.span / bytes,
                   "view %s reads outside the %" PRId64 " elements of \"%s\", with %" PRId64
                   " images, %" PRId64 " rows and %" PRId64 " classes or channels",
                   name, extent.span / bytes, source->name, counts[0], counts[1], counts[2]);
    const int64_t image_stride = counts[0] > 1 ? view->image_stride : 0;
    resolved->offset = view->offset * bytes;
    resolved->strides =
        (topsel_strides){image_stride * bytes, counts[1] > 1 ? view->row_stride * bytes : 0,
                         counts[2] > 1 ? view->class_stride * bytes : 0};
    compiled->reaches[compiled->reach_count++] = (topsel_view_reach){
        highest + 1 - TOPSEL_MAX(image_stride, 0) * (counts[0] - 1), image_stride, *tensor};
    return TOPSEL_OK;
}

/* Fills the segment's views, and gives the tensor of each: -1 for a constant. */
static topsel_status resolve_segment(const topsel_head *head, int index,
                                     topsel_compiled_head *compiled, int tensors[TOPSEL_VALUES]) {
    const topsel_segment *segment = &head->segments[index];
    topsel_head_view *views = compiled->table.segments[index].views;
    for (topsel_field field = 0; field <= TOPSEL_FIELD_DIRECTION; ++field) {
        const int value = field ? (int)field - TOPSEL_FIELD_X : TOPSEL_VALUE_SCORE;
        const int64_t counts[] = {head->batch, segment->rows,
                                  field == TOPSEL_FIELD_DIRECTION ? 2 : segment->classes};
        char name[64];
        snprintf(name, sizeof name, "TOPSEL_FIELD_%s of segments[%d]", topsel_field_names[field],
                 index);
        tensors[value] = -1;
        views[value] = (topsel_head_view){.offset = field == TOPSEL_FIELD_MASK
                                                        ? offsetof(topsel_head_table, one)
                                                        : offsetof(topsel_head_table, zero),
                                          .format = TOPSEL_FORMAT_F32};
        if (segment->views[field].tensor)
            TOPSEL_TRY(resolve_view(head, name, &segment->views[field], counts, compiled,
                                    &views[value], &tensors[value]));
    }
    const int64_t bin_stride = views[TOPSEL_VALUE_FIRST_BIN].strides.column;
    views[TOPSEL_VALUE_FIRST_BIN].strides.column = 0;
    views[TOPSEL_VALUE_SECOND_BIN] = views[TOPSEL_VALUE_FIRST_BIN];
    views[TOPSEL_VALUE_SECOND_BIN].offset += bin_stride;
    tensors[TOPSEL_VALUE_SECOND_BIN] = tensors[TOPSEL_VALUE_FIRST_BIN];
    return TOPSEL_OK;
}

/* Adds a segment to `pack` if its tensors fit, and gives its views their slots. */
static bool try_pack(topsel_head_pack *pack, const int tensors[TOPSEL_VALUES],
                     topsel_head_view *views) {
    topsel_head_pack grown = *pack;
    for (int value = 0; value < TOPSEL_VALUES; ++value) {
        int slot = 0;
        while (slot < grown.slot_count && grown.slot_tensors[slot] != tensors[value])
            ++slot;
        if (slot == TOPSEL_HEAD_SLOTS)
            return false;
        grown.slot_tensors[slot] = tensors[value];
        grown.slot_count = TOPSEL_MAX(grown.slot_count, slot + 1);
        views[value].slot = (uint32_t)slot;
    }
    ++grown.segment_count;
    *pack = grown;
    return true;
}

static topsel_status compile_segment(const topsel_head *head, int index, uint32_t first_row,
                                     topsel_compiled_head *compiled) {
    const topsel_segment *segment = &head->segments[index];
    topsel_head_segment *made = &compiled->table.segments[index];
    const bool every_class = head->mode == TOPSEL_MODE_EVERY;
    *made = (topsel_head_segment){.rows = (uint32_t)segment->rows,
                                  .classes = (uint32_t)segment->classes,
                                  .first_row = first_row,
                                  .first_label = (uint32_t)segment->first_label,
                                  .first_candidate = compiled->params.capacity,
                                  .grid_width = (uint32_t)segment->grid_width,
                                  .all_f32 = true,
                                  .cell = {segment->cell[0], segment->cell[1]},
                                  .origin = {segment->origin[0], segment->origin[1]},
                                  .unit = segment->unit};
    compiled->params.capacity += made->rows * (every_class ? made->classes : 1);
    compiled->image_scores += made->rows * made->classes;
    int tensors[TOPSEL_VALUES];
    TOPSEL_TRY(resolve_segment(head, index, compiled, tensors));
    for (int value = 0; value < TOPSEL_ROW_VALUES; ++value)
        made->all_f32 &= made->views[value].format == TOPSEL_FORMAT_F32;
    while (!compiled->pack_count ||
           !try_pack(&compiled->packs[compiled->pack_count - 1], tensors, made->views))
        compiled->packs[compiled->pack_count++] =
            (topsel_head_pack){.first_segment = index, .slot_count = 1, .slot_tensors = {-1}};
    return TOPSEL_OK;
}

static uint32_t flags_of(const topsel_head *head, topsel_scope scope) {
    const float *weights = head->weights;
    const struct {
        bool set;
        uint32_t flag;
    } options[] = {{head->activation == TOPSEL_ACTIVATION_SIGMOID, TOPSEL_HEAD_SIGMOID},
                   {head->mode == TOPSEL_MODE_EVERY, TOPSEL_HEAD_EVERY_CLASS},
                   {head->prior == TOPSEL_PRIOR_GRID, TOPSEL_HEAD_GRID},
                   {head->prior == TOPSEL_PRIOR_ANCHORS, TOPSEL_HEAD_ANCHORS},
                   {head->coding == TOPSEL_CODING_CORNERS, TOPSEL_HEAD_CORNERS},
                   {head->coding == TOPSEL_CODING_EXP, TOPSEL_HEAD_EXP},
                   {head->anchor_form == TOPSEL_ANCHOR_CORNERS, TOPSEL_HEAD_CORNER_ANCHORS},
                   {head->anchor_form == TOPSEL_ANCHOR_BOTTOM, TOPSEL_HEAD_BOTTOM_ANCHORS},
                   {head->step == TOPSEL_STEP_DIAGONAL, TOPSEL_HEAD_DIAGONAL},
                   {head->direction == TOPSEL_DIRECTION_FLIP, TOPSEL_HEAD_FLIP},
                   {head->z_out == TOPSEL_Z_BOTTOM, TOPSEL_HEAD_BOTTOM_OUT},
                   {weights[0] != 1 || weights[1] != 1 || weights[2] != 1 || weights[3] != 1,
                    TOPSEL_HEAD_WEIGHTED},
                   {scope == TOPSEL_SCOPE_CLASS, TOPSEL_HEAD_BY_CLASS},
                   {scope == TOPSEL_SCOPE_SEGMENT, TOPSEL_HEAD_BY_SEGMENT}};
    uint32_t flags = 0;
    for (size_t i = 0; i < TOPSEL_COUNT(options); ++i)
        flags |= options[i].set ? options[i].flag : 0;
    return flags;
}

topsel_status topsel_compile_head(const topsel_head *head, int stage_count,
                                  topsel_compiled_head *compiled) {
    compiled->table.one = 1;
    compiled->segment_count = head->segment_count;
    compiled->tensor_count = head->tensor_count;
    compiled->index_bytes = (uint32_t)topsel_type_size(head->index_type);
    compiled->batch = head->batch;
    compiled->pre_nms_max = head->pre_nms_max;
    compiled->max_out = head->max_out;
    compiled->threshold = head->threshold;
    compiled->inclusive = head->inclusive;
    compiled->clip = head->clip == TOPSEL_CLIP_AFTER;
    compiled->suppress = stage_count > 0;
    if (compiled->suppress)
        compiled->stage = head->stages[0];
    compiled->params = (topsel_filter_params){.flags = flags_of(head, compiled->stage.scope),
                                              .box_width = (uint32_t)topsel_head_box_width(head),
                                              .ignore = head->ignore,
                                              .clamp = head->clamp,
                                              .yaw_map = {head->yaw_map[0], head->yaw_map[1]}};
    memcpy(compiled->params.weights, head->weights, sizeof head->weights);
    for (int i = 0; i < head->tensor_count; ++i) {
        snprintf(compiled->tensors[i].label, sizeof compiled->tensors[i].label, "tensor \"%.50s\"",
                 head->tensors[i].name);
        compiled->tensors[i].element_bytes =
            (uint32_t)topsel_type_size(head->tensors[i].tensor.type);
    }
    uint32_t first_row = 0;
    for (int i = 0; i < head->segment_count; ++i) {
        TOPSEL_TRY(compile_segment(head, i, first_row, compiled));
        first_row += compiled->table.segments[i].rows;
    }
    compiled->letterbox_tensor = -1;
    if (!head->image.tensor)
        return TOPSEL_OK;
    return resolve_view(head, "image", &head->image, (int64_t[]){head->batch, 1, 6}, compiled,
                        &compiled->letterbox, &compiled->letterbox_tensor);
}
