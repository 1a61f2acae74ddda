/* Reading a head's tensors through its views. */
#ifndef TOPSEL_VIEWS_H
#define TOPSEL_VIEWS_H

#include "head_params.h"
#include "memory.h"

TOPSEL_FUNC topsel_open_view topsel_open(const topsel_head_view *view, topsel_pointer buffer,
                                         uint32_t image) {
    const topsel_open_view open = {
        {(uint64_t)(size_t)(buffer + (view->offset + image * view->strides.image)),
         (int32_t)view->strides.row, (int32_t)view->strides.column},
        view->strides.row,
        view->strides.column,
        view->line_gap,
        view->scale,
        view->zero_point,
        view->format};
    return open;
}

/* `line` is the row's in its grid. A macro, since the view may be in local or private memory. */
#define TOPSEL_VIEW_AT(view, row, line, class_index)                                               \
    ((topsel_pointer)(size_t)(view)->plain.base +                                                  \
     ((row) * (view)->row_stride + (line) * (view)->line_gap +                                     \
      (class_index) * (view)->class_stride))

TOPSEL_RARE_FUNC float topsel_view_read(TOPSEL_LOCAL const topsel_open_view *view, uint32_t row,
                                        uint32_t line, uint32_t class_index) {
    return topsel_load_float(TOPSEL_VIEW_AT(view, row, line, class_index), view->format,
                             view->scale, view->zero_point);
}

/* For a view of a plain segment. */
TOPSEL_FUNC float topsel_plain_read(TOPSEL_LOCAL const topsel_open_view *view, uint32_t row,
                                    uint32_t class_index) {
    const topsel_plain_view plain = view->plain;
    return *TOPSEL_AS(float, (topsel_pointer)(size_t)plain.base +
                                 (int64_t)(int32_t)row * plain.row_stride +
                                 (int64_t)(int32_t)class_index * plain.class_stride);
}

TOPSEL_RARE_FUNC float topsel_view_value(TOPSEL_LOCAL const topsel_open_view *view, uint64_t bits) {
    return topsel_to_float(bits, view->format, view->scale, view->zero_point);
}

#endif
