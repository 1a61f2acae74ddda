/* Reading boxes, and listing the candidates that pass. */
#ifndef TOPSEL_CANDIDATES_H
#define TOPSEL_CANDIDATES_H

#include "box_params.h"
#include "item.h"
#include "memory.h"

/* In a launch that has `workers` groups for each image. A lone image is spared the division. */
TOPSEL_FUNC uint32_t topsel_shared_image(uint32_t workers) {
    return TOPSEL_GROUP_ID < workers ? 0 : TOPSEL_GROUP_ID / workers;
}

TOPSEL_FUNC topsel_pointer topsel_cell(topsel_pointer base, topsel_strides strides, uint32_t image,
                                       uint32_t row, uint32_t column) {
    return base + (image * strides.image + row * strides.row + column * strides.column);
}

TOPSEL_FUNC topsel_box topsel_load_box(topsel_pointer base, topsel_box_tensor tensor,
                                       uint32_t image, uint32_t row) {
    topsel_box box;
    if (tensor.format == TOPSEL_FORMAT_F32) {
        const topsel_pointer at = topsel_cell(base, tensor.strides, image, row, 0);
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_BOX_3D; ++i) {
            const float number =
                *TOPSEL_AS(float, at + (i < tensor.width ? i : 0) * tensor.strides.column);
            box.at[i] = i < tensor.width ? number : 0.0F;
        }
        return box;
    }
    uint64_t bits[TOPSEL_BOX_3D];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_BOX_3D; ++i)
        bits[i] = i < tensor.width ? topsel_load(topsel_cell(base, tensor.strides, image, row, i),
                                                 tensor.format & TOPSEL_FORMAT_BYTES)
                                   : 0;
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_BOX_3D; ++i)
        box.at[i] = topsel_to_float(bits[i], tensor.format, 1.0F, 0);
    return box;
}

/* One image's candidates. The items arrive in no order; sorting them restores one. */
typedef struct {
    TOPSEL_GLOBAL uint32_t *count;
    TOPSEL_GLOBAL topsel_candidate *records;
    TOPSEL_GLOBAL topsel_item *items;
} topsel_candidate_list;

TOPSEL_FUNC topsel_candidate_list topsel_open_list(topsel_pointer counters, topsel_pointer records,
                                                   topsel_pointer items, uint32_t image,
                                                   uint32_t capacity) {
    const uint64_t first = (uint64_t)image * capacity;
    const topsel_candidate_list list = {TOPSEL_AS(uint32_t, counters) + image,
                                        TOPSEL_AS(topsel_candidate, records) + first,
                                        TOPSEL_AS(topsel_item, items) + first};
    return list;
}

#endif
