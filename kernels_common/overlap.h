/* How much two boxes overlap, and whether they conflict. */
#ifndef TOPSEL_OVERLAP_H
#define TOPSEL_OVERLAP_H

#include "shapes.h"

TOPSEL_FUNC float topsel_upright_intersection(const topsel_shape *a, const topsel_shape *b,
                                              float pixel_offset) {
    const float w = TOPSEL_MIN(a->u, b->u) - TOPSEL_MAX(a->bounds.x1, b->bounds.x1) + pixel_offset;
    const float h = TOPSEL_MIN(a->v, b->v) - TOPSEL_MAX(a->bounds.y1, b->bounds.y1) + pixel_offset;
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

/* A box is the same after half a turn, and parallel boxes must stay exactly parallel. */
TOPSEL_FUNC topsel_turn topsel_turn_between(const topsel_shape *a, const topsel_shape *b) {
    const float sine = b->sine * a->cosine - b->cosine * a->sine;
    const topsel_turn turn = {sine,
                              sine == 0.0F ? 1.0F : b->cosine * a->cosine + b->sine * a->sine};
    return turn;
}

/* Clips b against a in a's own frame, where a is an upright rectangle round the origin. */
TOPSEL_FUNC float topsel_rotated_intersection(const topsel_shape *a, const topsel_shape *b) {
    const float dx = b->x - a->x, dy = b->y - a->y;
    const float x = dx * a->cosine + dy * a->sine, y = dy * a->cosine - dx * a->sine;
    const topsel_turn turn = topsel_turn_between(a, b);
    const float sine = turn.sine, cosine = turn.cosine;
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

/* What probiou needs of a box: its sides, and the way to the other centre in its own frame. */
typedef struct {
    float w, h, along, across;
} topsel_gaussian;

TOPSEL_FUNC topsel_gaussian topsel_gaussian_of(const topsel_shape *shape, float dx, float dy) {
    const topsel_gaussian made = {shape->u, shape->v, dx * shape->cosine + dy * shape->sine,
                                  dy * shape->cosine - dx * shape->sine};
    return made;
}

TOPSEL_FUNC topsel_gaussian topsel_scaled_gaussian(topsel_gaussian g, float scale) {
    const topsel_gaussian scaled = {g.w * scale, g.h * scale, g.along * scale, g.across * scale};
    return scaled;
}

/* The Bhattacharyya coefficient. `sine` and `cosine` are of the angle between the boxes. Every sum
 * is of squares, so nothing cancels, and identical boxes give exactly 1. */
TOPSEL_RARE_FUNC float topsel_affinity(topsel_gaussian a, topsel_gaussian b, float sine,
                                       float cosine) {
    /* A power of two that keeps fourth powers in range. */
    const uint32_t longest =
        topsel_float_bits(TOPSEL_MAX(TOPSEL_MAX(a.w, a.h), TOPSEL_MAX(b.w, b.h)));
    const float scale = topsel_pow2(127 - (int32_t)TOPSEL_MIN(longest >> 23, 253U));
    a = topsel_scaled_gaussian(a, scale);
    b = topsel_scaled_gaussian(b, scale);
    const float determinant = topsel_sum_of_squares(a.w * a.h, b.w * b.h) +
                              (topsel_sum_of_squares(a.w * b.h, b.w * a.h) * (cosine * cosine) +
                               topsel_sum_of_squares(a.w * b.w, a.h * b.h) * (sine * sine));
    const float apart = topsel_divide(topsel_sum_of_squares(a.h * a.along, a.w * a.across) +
                                          topsel_sum_of_squares(b.h * b.along, b.w * b.across),
                                      determinant);
    /* Never the greater but for rounding. Taking it keeps a shape's bounds safe however thin. */
    const float least =
        topsel_divide(topsel_sum_of_squares(a.along, a.across),
                      topsel_sum_of_squares(a.w, a.h) + topsel_sum_of_squares(b.w, b.h));
    const float alike = topsel_divide(4.0F * ((a.w * a.h) * (b.w * b.h)), determinant);
    const float affinity =
        topsel_exp(-3.0F * TOPSEL_MAX(apart, least)) * topsel_sqrt(TOPSEL_MIN(alike, 1.0F));
    return topsel_is_nan(affinity) ? 0.0F : affinity;
}

TOPSEL_FUNC float topsel_shape_affinity(const topsel_shape *a, const topsel_shape *b) {
    const float dx = b->x - a->x, dy = b->y - a->y;
    const topsel_turn turn = topsel_turn_between(a, b);
    return topsel_affinity(topsel_gaussian_of(a, dx, dy), topsel_gaussian_of(b, dx, dy), turn.sine,
                           turn.cosine);
}

/* In [0, 1], for any metric but distance. `a` is the better-ranked box. */
TOPSEL_FUNC float topsel_overlap(const topsel_shape *a, const topsel_shape *b,
                                 topsel_overlap_rule rule) {
    if (topsel_shape_is_inert(a) || topsel_shape_is_inert(b))
        return 0.0F;
    if (rule.measure == TOPSEL_BY_PROBIOU)
        return 1.0F - topsel_sqrt(1.0F - topsel_shape_affinity(a, b));
    const float raw = rule.measure == TOPSEL_BY_ROTATED_IOU
                          ? topsel_rotated_intersection(a, b)
                          : topsel_upright_intersection(a, b, rule.pixel_offset);
    const float area_a = topsel_shape_area(a, rule), area_b = topsel_shape_area(b, rule);
    const float smaller = TOPSEL_MIN(area_a, area_b), sum = area_a + area_b;
    if (!(raw > 0.0F && topsel_is_finite(raw) && topsel_is_finite(sum)))
        return 0.0F;
    const float intersection = TOPSEL_MIN(raw, smaller);
    return topsel_divide(intersection, sum - intersection);
}

TOPSEL_FUNC float topsel_squared_distance(const topsel_shape *a, const topsel_shape *b) {
    return topsel_sum_of_squares(b->x - a->x, b->y - a->y);
}

TOPSEL_FUNC bool topsel_are_rivals(const topsel_shape *a, const topsel_shape *b,
                                   topsel_overlap_rule rule) {
    return a->group == b->group && !(topsel_squared_distance(a, b) > rule.squared_reach);
}

TOPSEL_FUNC bool topsel_conflict(const topsel_shape *better, const topsel_shape *worse,
                                 topsel_overlap_rule rule) {
    if (!topsel_are_rivals(better, worse, rule))
        return false;
    return rule.measure == TOPSEL_BY_DISTANCE
               ? topsel_squared_distance(better, worse) < rule.threshold * rule.threshold
               : topsel_overlap(better, worse, rule) > rule.threshold;
}

#endif
