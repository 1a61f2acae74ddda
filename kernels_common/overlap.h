/* How much two boxes overlap. */
#ifndef TOPSEL_OVERLAP_H
#define TOPSEL_OVERLAP_H

#include "maths.h"

/* A box in any of its forms: x1 y1 x2 y2, cx cy w h yaw, or x y z dx dy dz yaw. */
enum { TOPSEL_BOX_2D = 4, TOPSEL_BOX_ROTATED = 5, TOPSEL_BOX_3D = 7 };
typedef struct {
    float at[TOPSEL_BOX_3D];
} topsel_box;

typedef struct {
    uint32_t box_width;
    uint32_t rotated; /* else corners, or hulls, are compared */
    float pixel_offset;
    float threshold;
} topsel_overlap_rule;

typedef struct TOPSEL_ALIGNED(16) {
    float x1, y1, x2, y2;
} topsel_bounds;

/* A box prepared for comparison. Shapes whose bounds do not meet have an overlap of exactly 0,
 * and a shape that overlaps nothing has empty bounds. */
typedef struct {
    topsel_bounds bounds;
    float x, y;         /* the least corner; the centre, if rotated */
    float u, v;         /* the greatest corner; the sides, if rotated */
    float sine, cosine; /* if rotated */
    uint64_t group;
} topsel_shape;

TOPSEL_FUNC bool topsel_box_is_finite(const topsel_box *box) {
    bool finite = true;
    TOPSEL_UNROLL
    for (int i = 0; i < TOPSEL_BOX_3D; ++i)
        finite = finite && topsel_is_finite(box->at[i]);
    return finite;
}

TOPSEL_FUNC bool topsel_bounds_meet(topsel_bounds a, topsel_bounds b) {
    return (a.x1 <= b.x2) & (b.x1 <= a.x2) & (a.y1 <= b.y2) & (b.y1 <= a.y2);
}

TOPSEL_FUNC float topsel_shape_area(const topsel_shape *shape, topsel_overlap_rule rule) {
    return rule.rotated ? shape->u * shape->v
                        : (shape->u - shape->x + rule.pixel_offset) *
                              (shape->v - shape->y + rule.pixel_offset);
}

TOPSEL_FUNC bool topsel_shape_is_inert(const topsel_shape *shape) {
    return shape->bounds.x1 > shape->bounds.x2;
}

/* A finite box of 5 or 7 numbers as a rotated shape, bounded by its hull. */
TOPSEL_FUNC topsel_shape topsel_turned_shape(const topsel_box *box, topsel_overlap_rule rule) {
    const bool solid = rule.box_width == TOPSEL_BOX_3D;
    const float w = topsel_abs(solid ? box->at[3] : box->at[2]);
    const float h = topsel_abs(solid ? box->at[4] : box->at[3]);
    const topsel_turn turn = topsel_sincos(solid ? box->at[6] : box->at[4]);
    /* Far wider than the rounding of the rotated overlap, so the bounds never decide. */
    const float margin = rule.rotated ? (w + h) * 1e-4F : 0.0F;
    const float reach_x = (topsel_abs(w * turn.cosine) + topsel_abs(h * turn.sine)) * 0.5F + margin;
    const float reach_y = (topsel_abs(w * turn.sine) + topsel_abs(h * turn.cosine)) * 0.5F + margin;
    const float x = box->at[0], y = box->at[1];
    const topsel_shape shape = {{x - reach_x, y - reach_y, x + reach_x, y + reach_y},
                                x,
                                y,
                                w,
                                h,
                                turn.sine,
                                turn.cosine,
                                0};
    return shape;
}

/* `box` is finite. */
TOPSEL_FUNC topsel_shape topsel_make_shape(const topsel_box *box, topsel_overlap_rule rule) {
    topsel_shape shape = {{TOPSEL_MIN(box->at[0], box->at[2]), TOPSEL_MIN(box->at[1], box->at[3]),
                           TOPSEL_MAX(box->at[0], box->at[2]), TOPSEL_MAX(box->at[1], box->at[3])},
                          0,
                          0,
                          0,
                          0,
                          0,
                          0,
                          0};
    if (rule.box_width != TOPSEL_BOX_2D)
        shape = topsel_turned_shape(box, rule);
    if (!rule.rotated) {
        shape.x = shape.bounds.x1;
        shape.y = shape.bounds.y1;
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

TOPSEL_FUNC float topsel_upright_intersection(const topsel_shape *a, const topsel_shape *b,
                                              float pixel_offset) {
    const float w = TOPSEL_MIN(a->u, b->u) - TOPSEL_MAX(a->x, b->x) + pixel_offset;
    const float h = TOPSEL_MIN(a->v, b->v) - TOPSEL_MAX(a->y, b->y) + pixel_offset;
    return w > 0.0F && h > 0.0F ? w * h : 0.0F;
}

/* The integral of x dy along an edge, once its points are clamped into the rectangle of half-sides
 * (half_w, half_h). Round a polygon, these add up to its area inside the rectangle. */
TOPSEL_FUNC float topsel_clamped_edge(float x0, float y0, float x1, float y1, float half_w,
                                      float half_h) {
    const float from = topsel_clamp(y0, -half_h, half_h), to = topsel_clamp(y1, -half_h, half_h);
    if (from == to)
        return 0.0F;
    const float start = from == y0 ? x0 : x0 + topsel_divide(from - y0, y1 - y0) * (x1 - x0);
    const float end = to == y1 ? x1 : x1 + topsel_divide(to - y1, y1 - y0) * (x1 - x0);
    const float low = TOPSEL_MIN(start, end), high = TOPSEL_MAX(start, end);
    const float left = topsel_clamp(low, -half_w, half_w);
    const float right = topsel_clamp(high, -half_w, half_w);
    if (left == right)
        return left * (to - from);
    const float weighted =
        (left - low) * left + (right - left) * ((left + right) * 0.5F) + (high - right) * right;
    return topsel_divide(weighted, high - low) * (to - from);
}

/* Clips b against a in a's own frame, where a is an upright rectangle round the origin. */
TOPSEL_FUNC float topsel_rotated_intersection(const topsel_shape *a, const topsel_shape *b) {
    const float dx = b->x - a->x, dy = b->y - a->y;
    const float x = dx * a->cosine + dy * a->sine, y = dy * a->cosine - dx * a->sine;
    const float sine = b->sine * a->cosine - b->cosine * a->sine;
    /* A box is the same after half a turn, and parallel boxes must stay exactly parallel. */
    const float cosine = sine == 0.0F ? 1.0F : b->cosine * a->cosine + b->sine * a->sine;
    const float aw = a->u * 0.5F, ah = a->v * 0.5F, bw = b->u * 0.5F, bh = b->v * 0.5F;
    const float s = topsel_abs(sine), c = topsel_abs(cosine);
    const bool separated = topsel_abs(x) >= aw + (bw * c + bh * s) ||
                           topsel_abs(y) >= ah + (bw * s + bh * c) ||
                           topsel_abs(x * cosine + y * sine) >= bw + (aw * c + ah * s) ||
                           topsel_abs(y * cosine - x * sine) >= bh + (aw * s + ah * c);
    if (separated)
        return 0.0F;
    /* (px, py) and (qx, qy) lead from b's centre to neighbouring corners, anticlockwise. */
    float px = bw * cosine + bh * sine, py = bw * sine - bh * cosine;
    float qx = bw * cosine - bh * sine, qy = bw * sine + bh * cosine;
    float area = 0.0F;
    for (int edge = 0; edge < 4; ++edge) {
        area += topsel_clamped_edge(x + px, y + py, x + qx, y + qy, aw, ah);
        const float next_x = -px, next_y = -py;
        px = qx;
        py = qy;
        qx = next_x;
        qy = next_y;
    }
    return area;
}

/* Intersection over union, in [0, 1]. `a` is the better-ranked box. */
TOPSEL_FUNC float topsel_overlap(const topsel_shape *a, const topsel_shape *b,
                                 topsel_overlap_rule rule) {
    if (topsel_shape_is_inert(a) || topsel_shape_is_inert(b))
        return 0.0F;
    const float raw = rule.rotated ? topsel_rotated_intersection(a, b)
                                   : topsel_upright_intersection(a, b, rule.pixel_offset);
    const float area_a = topsel_shape_area(a, rule), area_b = topsel_shape_area(b, rule);
    const float smaller = TOPSEL_MIN(area_a, area_b), sum = area_a + area_b;
    if (!(raw > 0.0F && topsel_is_finite(raw) && topsel_is_finite(sum)))
        return 0.0F;
    const float intersection = TOPSEL_MIN(raw, smaller);
    return topsel_divide(intersection, sum - intersection);
}

TOPSEL_FUNC bool topsel_conflict(const topsel_shape *better, const topsel_shape *worse,
                                 topsel_overlap_rule rule) {
    return better->group == worse->group && topsel_overlap(better, worse, rule) > rule.threshold;
}

#endif
