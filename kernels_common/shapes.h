/* Boxes, and their preparation for comparison. */
#ifndef TOPSEL_SHAPES_H
#define TOPSEL_SHAPES_H

#include "maths.h"

/* A box in any of its forms: x1 y1 x2 y2, cx cy w h yaw, or x y z dx dy dz yaw. */
enum { TOPSEL_BOX_2D = 4, TOPSEL_BOX_ROTATED = 5, TOPSEL_BOX_3D = 7 };
typedef struct {
    float at[TOPSEL_BOX_3D];
} topsel_box;

/* Upright IoU compares corners, or the hulls of rotated boxes. */
enum { TOPSEL_BY_UPRIGHT_IOU, TOPSEL_BY_ROTATED_IOU, TOPSEL_BY_PROBIOU, TOPSEL_BY_DISTANCE };

typedef struct {
    uint32_t box_width, measure;
    float pixel_offset;
    float threshold; /* or radius */
    float squared_reach;
} topsel_overlap_rule;

typedef struct TOPSEL_ALIGNED(16) {
    float x1, y1, x2, y2;
} topsel_bounds;

/* A box prepared for one rule. Shapes whose bounds do not meet never conflict under it, and a shape
 * that overlaps nothing has empty bounds. */
typedef struct {
    topsel_bounds bounds; /* for upright IoU, they start at the least corner */
    float x, y;           /* the centre */
    float u, v;           /* the sides; for upright IoU, the greatest corner */
    float sine, cosine;
    uint64_t group;
} topsel_shape;

TOPSEL_FUNC bool topsel_box_is_finite(const topsel_box *box) {
    bool finite = true;
    TOPSEL_UNROLL
    for (int i = 0; i < TOPSEL_BOX_3D; ++i)
        finite = finite && topsel_is_finite(box->at[i]);
    return finite;
}

/* Along x or y. */
TOPSEL_FUNC float topsel_box_centre(const topsel_box *box, uint32_t width, int axis) {
    return width == TOPSEL_BOX_2D ? box->at[axis] * 0.5F + box->at[2 + axis] * 0.5F : box->at[axis];
}

TOPSEL_FUNC float topsel_box_side(const topsel_box *box, uint32_t width, int axis) {
    if (width == TOPSEL_BOX_2D)
        return box->at[2 + axis] - box->at[axis];
    return width == TOPSEL_BOX_3D ? box->at[3 + axis] : box->at[2 + axis];
}

TOPSEL_FUNC bool topsel_bounds_meet(topsel_bounds a, topsel_bounds b) {
    return (a.x1 <= b.x2) & (b.x1 <= a.x2) & (a.y1 <= b.y2) & (b.y1 <= a.y2);
}

TOPSEL_FUNC float topsel_shape_area(const topsel_shape *shape, topsel_overlap_rule rule) {
    return rule.measure == TOPSEL_BY_UPRIGHT_IOU
               ? (shape->u - shape->bounds.x1 + rule.pixel_offset) *
                     (shape->v - shape->bounds.y1 + rule.pixel_offset)
               : shape->u * shape->v;
}

TOPSEL_FUNC bool topsel_shape_is_inert(const topsel_shape *shape) {
    return shape->bounds.x1 > shape->bounds.x2;
}

TOPSEL_FUNC void topsel_bound_shape(topsel_shape *shape, float reach_x, float reach_y) {
    const topsel_bounds bounds = {shape->x - reach_x, shape->y - reach_y, shape->x + reach_x,
                                  shape->y + reach_y};
    shape->bounds = bounds;
}

/* Gaussians overlap beyond their boxes. Above the threshold, their affinity is above `least`, which
 * leaves each this many of its longer side to reach the other by. */
TOPSEL_RARE_FUNC float topsel_gaussian_reach(float threshold) {
    const float least = threshold * (2.0F - threshold) - 1e-6F;
    return topsel_sqrt(topsel_log_below(TOPSEL_MAX(least, 1e-8F)) * (-2.0F / 3));
}

/* For a box of 5 or 7 numbers. */
TOPSEL_FUNC void topsel_turn_shape(topsel_shape *shape, const topsel_box *box,
                                   topsel_overlap_rule rule) {
    const float w = shape->u = topsel_abs(topsel_box_side(box, rule.box_width, 0));
    const float h = shape->v = topsel_abs(topsel_box_side(box, rule.box_width, 1));
    const topsel_turn turn =
        topsel_sincos(rule.box_width == TOPSEL_BOX_3D ? box->at[6] : box->at[4]);
    shape->sine = turn.sine;
    shape->cosine = turn.cosine;
    /* Far wider than the rounding of the rotated overlap, so the bounds never decide. */
    const float margin = rule.measure == TOPSEL_BY_ROTATED_IOU ? (w + h) * 1e-4F : 0.0F;
    float reach_x = (topsel_abs(w * turn.cosine) + topsel_abs(h * turn.sine)) * 0.5F + margin;
    float reach_y = (topsel_abs(w * turn.sine) + topsel_abs(h * turn.cosine)) * 0.5F + margin;
    if (rule.measure == TOPSEL_BY_PROBIOU)
        reach_x = reach_y = TOPSEL_MAX(w, h) * topsel_gaussian_reach(rule.threshold);
    topsel_bound_shape(shape, reach_x, reach_y);
}

/* `box` is finite. */
TOPSEL_FUNC topsel_shape topsel_make_shape(const topsel_box *box, topsel_overlap_rule rule) {
    topsel_shape shape = {{TOPSEL_MIN(box->at[0], box->at[2]), TOPSEL_MIN(box->at[1], box->at[3]),
                           TOPSEL_MAX(box->at[0], box->at[2]), TOPSEL_MAX(box->at[1], box->at[3])},
                          topsel_box_centre(box, rule.box_width, 0),
                          topsel_box_centre(box, rule.box_width, 1),
                          1,
                          1,
                          0,
                          0,
                          0};
    if (rule.measure == TOPSEL_BY_DISTANCE)
        topsel_bound_shape(&shape, rule.threshold * 0.501F, rule.threshold * 0.501F);
    else if (rule.box_width != TOPSEL_BOX_2D)
        topsel_turn_shape(&shape, box, rule);
    if (rule.measure == TOPSEL_BY_UPRIGHT_IOU) {
        shape.u = shape.bounds.x2;
        shape.v = shape.bounds.y2;
        shape.bounds.x2 += rule.pixel_offset;
        shape.bounds.y2 += rule.pixel_offset;
    }
    const float area = topsel_shape_area(&shape, rule);
    if (!(area > 0.0F && topsel_is_finite(area) &&
          topsel_is_finite(shape.bounds.x2 - shape.bounds.x1) &&
          topsel_is_finite(shape.bounds.y2 - shape.bounds.y1))) {
        shape.bounds.x1 = shape.bounds.y1 = TOPSEL_INFINITY;
        shape.bounds.x2 = shape.bounds.y2 = -TOPSEL_INFINITY;
    }
    return shape;
}

#endif
