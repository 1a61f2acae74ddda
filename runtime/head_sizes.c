/* The public calls that state a head's sizes, or work them out. */
#include "head.h"

static bool can_advance(int64_t offset, int64_t steps, int64_t stride) {
    int64_t reach;
    return !__builtin_mul_overflow(steps, stride, &reach) &&
           !__builtin_add_overflow(offset, reach, &reach);
}

static topsel_status check_movable(const topsel_view *views, int count, int64_t rows,
                                   int32_t classes) {
    for (const topsel_view *view = views; view < views + count; ++view)
        TOPSEL_REQUIRE(can_advance(view->offset, rows, view->row_stride) &&
                           can_advance(view->offset, classes, view->class_stride),
                       "a view's offset and strides overflow 64 bits");
    return TOPSEL_OK;
}

/* An edit moves views along their rows or classes, before a plan has checked them. */
static topsel_status check_editable(const topsel_head *head) {
    TOPSEL_REQUIRE_STRUCT(head);
    TOPSEL_TRY(topsel_check_range("segment_count", head->segment_count, 1, TOPSEL_MAX_SEGMENTS));
    TOPSEL_REQUIRE(head->segments[0].views[TOPSEL_FIELD_SCORES].tensor,
                   "the head has no tensors yet");
    int64_t rows = 0;
    for (int s = 0; s < head->segment_count; rows += head->segments[s++].rows)
        TOPSEL_TRY(topsel_check_size("a segment's rows", head->segments[s].rows));
    for (int s = 0; s < head->segment_count; ++s) {
        const topsel_segment *segment = &head->segments[s];
        TOPSEL_TRY(check_movable(segment->views, TOPSEL_FIELD_COUNT, rows, segment->classes));
        TOPSEL_TRY(check_movable(segment->extras, TOPSEL_MAX_EXTRAS, rows, 0));
    }
    return TOPSEL_OK;
}

topsel_status topsel_head_set_classes(topsel_head *head, int32_t classes) {
    TOPSEL_TRY(check_editable(head));
    const bool given = head->mode == TOPSEL_MODE_GIVEN;
    const int32_t before = head->segments[0].classes;
    TOPSEL_TRY(topsel_check_range("classes", classes, 1, given ? TOPSEL_MAX_CLASSES : before));
    for (int s = 1; s < head->segment_count; ++s)
        TOPSEL_REQUIRE(head->segments[s].classes == before && !head->segments[s].first_label,
                       "classes cannot be stated for segments that have labels of their own");
    int extra = 0;
    while (extra < TOPSEL_MAX_EXTRAS && head->extra_channels[extra])
        ++extra;
    const bool leaves_channels = !given && classes < before;
    TOPSEL_REQUIRE(!leaves_channels || extra < TOPSEL_MAX_EXTRAS,
                   "no extra is free for the channels after the classes");
    for (int s = 0; s < head->segment_count; ++s) {
        topsel_segment *segment = &head->segments[s];
        segment->classes = classes;
        if (leaves_channels) {
            head->extra_channels[extra] = before - classes;
            segment->extras[extra] = segment->views[TOPSEL_FIELD_SCORES];
            segment->extras[extra].offset += classes * segment->extras[extra].class_stride;
        }
    }
    return TOPSEL_OK;
}

/* Whether each view of the head's segment `index` goes on from the first segment's. */
static bool continues(const topsel_head *head, int index, int64_t rows_before) {
    for (int field = 0; field < TOPSEL_FIELD_COUNT; ++field) {
        const topsel_view *first = &head->segments[0].views[field];
        const topsel_view *view = &head->segments[index].views[field];
        if (view->tensor != first->tensor || view->line_gap ||
            view->offset != first->offset + rows_before * first->row_stride)
            return false;
    }
    return true;
}

static topsel_segment grid_after(topsel_segment grid, int64_t rows_before, int32_t width,
                                 int32_t height, int32_t stride) {
    for (int field = 0; field < TOPSEL_FIELD_COUNT; ++field)
        grid.views[field].offset += rows_before * grid.views[field].row_stride;
    for (int e = 0; e < TOPSEL_MAX_EXTRAS; ++e)
        grid.extras[e].offset += rows_before * grid.extras[e].row_stride;
    grid.grid_width = width / stride;
    grid.grid_height = height / stride;
    grid.rows = (int64_t)grid.grid_width * grid.grid_height;
    grid.cell[0] = grid.cell[1] = grid.unit = (float)stride;
    return grid;
}

topsel_status topsel_head_set_grids(topsel_head *head, int32_t input_width, int32_t input_height,
                                    const int32_t *strides, int stride_count) {
    enum { LONGEST_SIDE = 1 << 24 };
    TOPSEL_TRY(check_editable(head));
    TOPSEL_REQUIRE_POINTER(strides);
    TOPSEL_TRY(topsel_check_range("the input's width", input_width, 0, LONGEST_SIDE));
    TOPSEL_TRY(topsel_check_range("the input's height", input_height, 0, LONGEST_SIDE));
    TOPSEL_TRY(topsel_check_range("the number of strides", stride_count, 1, TOPSEL_MAX_SEGMENTS));
    int64_t rows = 0, cells = 0;
    for (int s = 0; s < head->segment_count; rows += head->segments[s++].rows)
        TOPSEL_REQUIRE(continues(head, s, rows), "the head's rows do not lie in one run");
    for (int i = 0; i < stride_count; ++i) {
        TOPSEL_TRY(topsel_check_range("a stride", strides[i], 1, LONGEST_SIDE));
        cells += (int64_t)(input_width / strides[i]) * (input_height / strides[i]);
    }
    TOPSEL_REQUIRE(rows == cells,
                   "tensor \"%s\" has N = %" PRId64 ", but the %d grids of a %d x %d input have "
                   "N = %" PRId64,
                   head->segments[0].views[TOPSEL_FIELD_SCORES].tensor, rows, stride_count,
                   input_width, input_height, cells);
    const topsel_segment whole = head->segments[0];
    head->segment_count = stride_count;
    rows = 0;
    for (int i = 0; i < stride_count; rows += head->segments[i++].rows)
        head->segments[i] = grid_after(whole, rows, input_width, input_height, strides[i]);
    return TOPSEL_OK;
}

static int64_t after_cap(const topsel_head *head, int64_t count, int64_t cap, topsel_scope scope,
                         const topsel_stage *stage) {
    if (cap >= count)
        return count;
    const int64_t groups = topsel_group_count(scope, stage, topsel_head_population(head));
    return TOPSEL_MIN(count, TOPSEL_MAX(cap, 0) * groups);
}

topsel_status topsel_head_max_out(const topsel_head *head, int64_t *max_out) {
    TOPSEL_REQUIRE_STRUCT(head);
    TOPSEL_REQUIRE_POINTER(max_out);
    const bool all = head->max_out == TOPSEL_MAX_OUT_ALL;
    TOPSEL_TRY(topsel_check_head(head, all ? head->stage_count : 0));
    int64_t count = 0;
    for (int s = 0; s < head->segment_count; ++s)
        count += head->segments[s].rows *
                 (head->mode == TOPSEL_MODE_EVERY ? head->segments[s].classes : 1);
    count = after_cap(head, count, head->pre_nms_max, head->pre_nms_scope, head->stages);
    for (int i = 0; all && i < head->stage_count; ++i)
        count = after_cap(head, count, head->stages[i].max_kept, head->stages[i].scope,
                          &head->stages[i]);
    *max_out = all ? count : head->max_out;
    return TOPSEL_OK;
}
