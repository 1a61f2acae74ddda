#include "footprint.h"

#include <stdlib.h>

topsel_footprint topsel_footprint_of(const topsel_form *form, const topsel_extent *extent,
                                     uint64_t start) {
    topsel_footprint print = {start, 1, {form->element_bytes}, {1}};
    for (int d = 0; d < form->rank; ++d) {
        const int64_t stride = llabs(extent->strides[d]);
        if (stride == 0)
            continue;
        int place = print.dims++;
        for (; print.strides[place - 1] > stride; --place) {
            print.strides[place] = print.strides[place - 1];
            print.sizes[place] = print.sizes[place - 1];
        }
        print.strides[place] = stride;
        print.sizes[place] = form->shape[d];
    }
    return print;
}

/* Of the innermost `dims` dimensions. */
static int64_t span(const topsel_footprint *print, int dims) {
    int64_t bytes = 1;
    for (int d = 0; d < dims; ++d)
        bytes += (print->sizes[d] - 1) * print->strides[d];
    return bytes;
}

bool topsel_elements_are_distinct(const topsel_form *form, const topsel_extent *extent) {
    for (int d = 0; d < form->rank; ++d)
        if (form->shape[d] > 1 && extent->strides[d] == 0)
            return false;
    const topsel_footprint print = topsel_footprint_of(form, extent, 0);
    for (int d = 1; d < print.dims; ++d)
        if (print.strides[d] < span(&print, d))
            return false;
    return true;
}

/* Compares the innermost dimensions of each, where b starts `gap` bytes after a. It takes off the
 * largest stride, and looks at each multiple of it that brings the remainders within range. */
// NOLINTNEXTLINE(misc-no-recursion): each call has fewer dimensions
static bool disjoint(const topsel_footprint *a, int a_dims, const topsel_footprint *b, int b_dims,
                     int64_t gap) {
    enum { MOST_SHIFTS = 3 };
    if (gap >= span(a, a_dims) || -gap >= span(b, b_dims))
        return true;
    const int64_t a_stride = a_dims ? a->strides[a_dims - 1] : 0;
    const int64_t b_stride = b_dims ? b->strides[b_dims - 1] : 0;
    const int64_t stride = TOPSEL_MAX(a_stride, b_stride);
    if (stride <= 1)
        return false;
    const int64_t a_count = a_stride == stride ? a->sizes[--a_dims] : 1;
    const int64_t b_count = b_stride == stride ? b->sizes[--b_dims] : 1;
    const int64_t first = TOPSEL_MAX((-span(b, b_dims) - gap) / stride, 1 - a_count);
    const int64_t last = TOPSEL_MIN((span(a, a_dims) - gap) / stride, b_count - 1);
    if (last - first > MOST_SHIFTS)
        return false;
    for (int64_t shift = first; shift <= last; ++shift)
        if (!disjoint(a, a_dims, b, b_dims, gap + shift * stride))
            return false;
    return true;
}

bool topsel_footprints_are_disjoint(const topsel_footprint *a, const topsel_footprint *b) {
    return a->start <= b->start ? disjoint(a, a->dims, b, b->dims, (int64_t)(b->start - a->start))
                                : disjoint(b, b->dims, a, a->dims, (int64_t)(a->start - b->start));
}
