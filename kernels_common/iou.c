/* The pairwise rotated IoU matrix, one square of it for each group. Most pairs are far apart, and
 * get their 0 at once. The others are queued, so that all work-items clip polygons together. */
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

typedef struct {
    TOPSEL_LOCAL topsel_shape *shapes; /* of the rows, then of the columns */
    TOPSEL_LOCAL uint32_t *queued;
    TOPSEL_LOCAL uint16_t *queue; /* a row and a column, a byte each */
    uint32_t rows, columns;
} topsel_square;

/* A work-item takes some rows of one column, 32 at a time. */
TOPSEL_FUNC void topsel_queue_near(const topsel_iou_params *params, const topsel_square *square,
                                   topsel_pointer corner) {
    const uint32_t shift = topsel_ceil_log2(square->columns);
    const uint32_t column = TOPSEL_LOCAL_ID & ((1U << shift) - 1);
    const uint32_t share = topsel_ceil_div(square->rows, TOPSEL_GROUP_SIZE >> shift);
    const uint32_t top = (TOPSEL_LOCAL_ID >> shift) * share;
    const uint32_t end = column < square->columns ? TOPSEL_MIN(top + share, square->rows) : 0;
    TOPSEL_NO_UNROLL
    for (uint32_t first = top; first < end; first += 32) {
        const topsel_bounds own = square->shapes[square->rows + column].bounds;
        topsel_pointer at = topsel_cell(corner, params->iou, 0, first, column);
        uint32_t near = 0, bit = 1;
        TOPSEL_UNROLL_BY_EIGHT
        for (uint32_t i = 0; i < TOPSEL_MIN(end - first, 32U);
             ++i, at += params->iou.row, bit *= 2) {
            near |= topsel_bounds_meet(square->shapes[first + i].bounds, own) ? bit : 0;
            *TOPSEL_AS(float, at) = 0.0F;
        }
        uint32_t slot = topsel_atomic_add(square->queued, topsel_popcount(near));
        TOPSEL_NO_UNROLL
        for (; near; near &= near - 1)
            square->queue[slot++] = (uint16_t)((first + topsel_lowest_bit(near)) << 8 | column);
    }
}

#define TOPSEL_IOU_LIST(tensor, slice) tensor(a) tensor(b) tensor(iou)
TOPSEL_DECLARE_BUFFERS(TOPSEL_IOU_LIST);

TOPSEL_KERNEL void topsel_iou(TOPSEL_ARGUMENTS(topsel_iou_params, TOPSEL_IOU_LIST)) {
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
    TOPSEL_LOCAL uint32_t *queued = TOPSEL_AS_LOCAL(uint32_t, shapes + 2 * params.side);
    if (TOPSEL_LOCAL_ID == 1)
        *queued = 0;
    topsel_barrier();
    const topsel_square square = {shapes, queued, TOPSEL_AS_LOCAL(uint16_t, queued + 1), rows,
                                  columns};
    const topsel_pointer corner = topsel_cell(TOPSEL_AT(iou), params.iou, 0, top, left);
    topsel_queue_near(&params, &square, corner);
    topsel_barrier_global();
    const topsel_overlap_rule rule = {TOPSEL_BOX_ROTATED, TOPSEL_BY_ROTATED_IOU, 0.0F, 0.0F, 0.0F};
    for (uint32_t i = TOPSEL_LOCAL_ID; i < *queued; i += TOPSEL_GROUP_SIZE) {
        const uint32_t row = square.queue[i] >> 8, column = square.queue[i] & 0xFFU;
        const topsel_shape a = shapes[row], b = shapes[rows + column];
        *TOPSEL_AS(float, topsel_cell(corner, params.iou, 0, row, column)) =
            topsel_overlap(&a, &b, rule);
    }
}
