/* The pairwise rotated IoU matrix, one square of it for each group. */
#include "candidates.h"

/* A box that is not finite becomes one with no area. */
TOPSEL_FUNC topsel_shape topsel_load_rotated(topsel_pointer base, topsel_box_tensor tensor,
                                             uint32_t row) {
    const topsel_overlap_rule rule = {tensor.width, TOPSEL_BY_ROTATED_IOU, 0.0F, 0.0F, 0.0F};
    const topsel_box nothing = {{0}};
    topsel_box box = topsel_load_box(base, tensor, 0, row);
    if (!topsel_box_is_finite(&box))
        box = nothing;
    return topsel_make_shape(&box, rule);
}

TOPSEL_KERNEL void topsel_iou(TOPSEL_PARAMS(topsel_iou_params) params, TOPSEL_BUFFER(a),
                              TOPSEL_BUFFER(b), TOPSEL_BUFFER(iou), TOPSEL_ARENA_ARGUMENT) {
    TOPSEL_LOCAL topsel_shape *shapes = TOPSEL_AS_LOCAL(topsel_shape, TOPSEL_ARENA);
    const uint32_t across = topsel_ceil_div(params.m, params.side);
    const uint32_t top = TOPSEL_GROUP_ID / across * params.side;
    const uint32_t left = TOPSEL_GROUP_ID % across * params.side;
    const uint32_t rows = TOPSEL_MIN(params.n - top, params.side);
    const uint32_t columns = TOPSEL_MIN(params.m - left, params.side);
    for (uint32_t i = TOPSEL_LOCAL_ID; i < rows; i += TOPSEL_GROUP_SIZE)
        shapes[i] = topsel_load_rotated(TOPSEL_AT(a), params.a, top + i);
    for (uint32_t i = TOPSEL_GROUP_SIZE - 1 - TOPSEL_LOCAL_ID; i < columns; i += TOPSEL_GROUP_SIZE)
        shapes[rows + i] = topsel_load_rotated(TOPSEL_AT(b), params.b, left + i);
    topsel_barrier();
    const topsel_overlap_rule rule = {TOPSEL_BOX_ROTATED, TOPSEL_BY_ROTATED_IOU, 0.0F, 0.0F, 0.0F};
    for (uint32_t pair = TOPSEL_LOCAL_ID; pair < rows * columns; pair += TOPSEL_GROUP_SIZE) {
        const uint32_t row = pair / columns, column = pair - row * columns;
        float overlap = 0.0F;
        if (topsel_bounds_meet(shapes[row].bounds, shapes[rows + column].bounds)) {
            const topsel_shape a = shapes[row], b = shapes[rows + column];
            overlap = topsel_overlap(&a, &b, rule);
        }
        *TOPSEL_AS(float, topsel_cell(TOPSEL_AT(iou), params.iou, 0, top + row, left + column)) =
            overlap;
    }
}
