/* The kernels' overlap functions, compiled for the host, against polygon clipping in float64. */
#include "suite.h"

#include "overlap.h"

typedef struct {
    double x, y;
} point;

/* Sutherland-Hodgman against the half-plane nx * x + ny * y <= limit. */
static int clip(point *polygon, int count, double nx, double ny, double limit) {
    point kept[16];
    int size = 0;
    for (int i = 0; i < count; ++i) {
        const point p = polygon[i], q = polygon[(i + 1) % count];
        const double from = nx * p.x + ny * p.y - limit, to = nx * q.x + ny * q.y - limit;
        if (from <= 0)
            kept[size++] = p;
        if ((from <= 0) != (to <= 0))
            kept[size++] = (point){p.x + (q.x - p.x) * from / (from - to),
                                   p.y + (q.y - p.y) * from / (from - to)};
    }
    memcpy(polygon, kept, (size_t)size * sizeof *kept);
    return size;
}

static double exact_iou(const float *a, const float *b) {
    point polygon[16];
    int count = 4;
    for (int i = 0; i < 4; ++i) {
        const double u = fabs((double)b[2]) * (i == 0 || i == 3 ? 0.5 : -0.5);
        const double v = fabs((double)b[3]) * (i < 2 ? 0.5 : -0.5), angle = b[4];
        polygon[i] = (point){(double)b[0] - a[0] + u * cos(angle) - v * sin(angle),
                             (double)b[1] - a[1] + u * sin(angle) + v * cos(angle)};
    }
    for (int side = 0; side < 4; ++side) {
        const double angle = a[4] + side * acos(0);
        count = clip(polygon, count, cos(angle), sin(angle), fabs((double)a[2 + side % 2]) / 2);
    }
    double area = 0;
    for (int i = 0; i < count; ++i)
        area += (polygon[i].x + polygon[(i + 1) % count].x) *
                (polygon[(i + 1) % count].y - polygon[i].y) / 2;
    return area / (fabs((double)a[2] * a[3]) + fabs((double)b[2] * b[3]) - area);
}

static float overlap(topsel_box a, topsel_box b, topsel_overlap_rule rule) {
    const topsel_shape first = topsel_make_shape(&a, rule), second = topsel_make_shape(&b, rule);
    const float result = topsel_overlap(&first, &second, rule);
    assert_true(result >= 0 && result <= 1);
    assert_true(result == 0 || topsel_bounds_meet(first.bounds, second.bounds));
    return result;
}

static const topsel_overlap_rule rotated = {5, TOPSEL_BY_ROTATED_IOU, 0, 0, 0};

static void known_rotated_pairs(void **state) {
    (void)state;
    static const struct {
        topsel_box a, b;
        double iou;
    } pairs[] = {
        {{{0, 0, 180.64223F, 136.36337F, 0.95596486F}},
         {{0, 0, 180.64223F, 136.36337F, 0.95596486F}},
         1},
        {{{296.66202F, 458.73883F, 23.51573F, 47.677002F, -0.001535046F}},
         {{296.66202F, 458.73883F, 23.51573F, 47.67702F, -0.0015350345F}},
         0.9999996},
        {{{160, 153, 230, 23, 0.6457718F}}, {{190, 127, 80, 21, 0.80285144F}}, 0},
        {{{160, 153, 230, 23, -0.6457718F}}, {{190, 127, 80, 21, -0.80285144F}}, 0.2654929},
        {{{135.07F, 406.72F, 7.9445e-7F, 1971.1F, 1.7708F}},
         {{151.008F, 436.2173F, 302.0159F, 313.7347F, 3.1184F}},
         0},
        {{{246805.03F, 4002327, 26.40587F, 6.20026F, -1.0838767F}},
         {{246805.12F, 4002326.5F, 27.4821F, 8.5361F, -0.9832768F}},
         0.6926013},
        {{{2, 2, 0, 0, 0}}, {{50, 50, 4, 4, 0}}, 0},
        {{{0, 0, -4, 2, 0.3F}}, {{0.5F, 0, 4, 2, 0.3F}}, 0.6885124}};
    for (int i = 0; i < COUNT(pairs); ++i) {
        assert_near(overlap(pairs[i].a, pairs[i].b, rotated), pairs[i].iou, 1e-6);
        assert_near(overlap(pairs[i].b, pairs[i].a, rotated), pairs[i].iou, 1e-6);
    }
}

static topsel_box random_box(test_rig *dice, double scale, double aspect) {
    topsel_box box = {{0}};
    box.at[2] = (float)(scale * rig_uniform(dice, 0.5, 2));
    box.at[3] = (float)(box.at[2] / rig_uniform(dice, 1, aspect));
    box.at[4] = (float)rig_uniform(dice, -11, 11);
    return box;
}

/* Unrelated, nearly the same, turned by right angles, nested or touching. */
static topsel_box partner(test_rig *dice, topsel_box a, double scale, double aspect) {
    const int64_t kind = rig_below(dice, 5);
    topsel_box b = kind ? a : random_box(dice, scale, aspect);
    const double nudge = kind ? ldexp(1, -(int)rig_below(dice, 26)) : 1;
    for (int i = 0; i < 2; ++i) {
        b.at[i] = (float)(a.at[i] + scale * nudge * rig_normal(dice) / 2);
        b.at[2 + i] *= kind == 3 ? 0.4F : 1;
    }
    b.at[4] += (float)(kind == 2 ? acos(0) * (double)(rig_below(dice, 3) - 1)
                                 : nudge * rig_normal(dice) / 4 * (double)rig_below(dice, 2));
    if (kind == 4) {
        b.at[0] += a.at[2] * cosf(a.at[4]);
        b.at[1] += a.at[2] * sinf(a.at[4]);
    }
    return b;
}

static void rotated_iou_is_within_its_bound_at_every_scale(void **state) {
    (void)state;
    test_rig dice = {.random = settings.seed};
    for (int i = 0; i < 10000000; ++i) {
        const double scale = pow(10, rig_chance(&dice, 50) ? 0 : rig_uniform(&dice, -11, 14));
        const double aspect = rig_chance(&dice, 80) ? 10 : 1000;
        topsel_box a = random_box(&dice, scale, aspect);
        a.at[0] = a.at[1] = (float)(scale * (rig_chance(&dice, 20) ? 1e5 : rig_normal(&dice)));
        const topsel_box b = partner(&dice, a, scale, aspect);
        const double thinnest = fmaxf(a.at[2] / a.at[3], b.at[2] / b.at[3]);
        assert_near(overlap(a, b, rotated), exact_iou(a.at, b.at), 1e-6 * fmax(thinnest, 10));
        assert_true(overlap(a, a, rotated) == 1);
    }
}

static void upright_iou_rounds_each_step(void **state) {
    (void)state;
    const topsel_overlap_rule plain = {.box_width = 4},
                              pixels = {.box_width = 4, .pixel_offset = 1};
    const topsel_box square = {{0, 0, 2, 2}}, line = {{1, 0, 1, 2}},
                     huge = {{0, 0, 1.5e19F, 1.5e19F}};
    assert_true(overlap(square, (topsel_box){{0, 0, 2, 1}}, plain) == 0.5F);
    assert_true(overlap(square, (topsel_box){{3, 3, 1, 1}}, plain) == 1.0F / 7);
    assert_true(overlap(square, (topsel_box){{2, 0, 4, 2}}, plain) == 0);
    assert_true(overlap(square, (topsel_box){{2, 0, 4, 2}}, pixels) == 3.0F / 15);
    assert_true(overlap(line, line, plain) == 0 && overlap(line, line, pixels) == 1);
    assert_true(overlap(huge, huge, plain) == 0);
}

static void hulls_ignore_height_and_enclose_the_turned_box(void **state) {
    (void)state;
    const topsel_overlap_rule hull = {.box_width = 7};
    const topsel_box diamond = {{0, 0, 0, 2, 2, 1, 0.78539816F}}, square = {{0, 0, 50, 2, 2, 9, 0}};
    assert_near(overlap(diamond, square, hull), 0.5, 1e-6);
}

/* The Bhattacharyya coefficient, from the summed covariance matrix [[p, r], [r, q]]. */
static double exact_affinity(const float *a, const float *b) {
    long double p = 0, q = 0, r = 0;
    for (const float *box = a; box; box = box == a ? b : NULL) {
        const long double along = (long double)box[2] * box[2] / 12,
                          across = (long double)box[3] * box[3] / 12;
        const long double c = cosl(box[4]), s = sinl(box[4]);
        p += along * c * c + across * s * s;
        q += along * s * s + across * c * c;
        r += (along - across) * c * s;
    }
    const long double x = (long double)b[0] - a[0], y = (long double)b[1] - a[1],
                      determinant = p * q - r * r;
    return (double)(expl(-(q * x * x - 2 * r * x * y + p * y * y) / determinant / 4) *
                    sqrtl((long double)a[2] * a[3] * b[2] * b[3] / (36 * determinant)));
}

static topsel_box random_gaussian(test_rig *dice, double scale, double thinnest) {
    topsel_box box = {{0}};
    for (int i = 0; i < 2; ++i) {
        box.at[i] = (float)(scale * rig_normal(dice) * rig_uniform(dice, 0, 1));
        box.at[2 + i] = (float)(scale * pow(thinnest, rig_uniform(dice, 0, 1)));
    }
    box.at[4] = rig_chance(dice, 30) ? (float)rig_below(dice, 4) * 1.5707964F
                                     : (float)rig_uniform(dice, -7, 7);
    return box;
}

static void probiou_is_within_its_bound_and_inside_the_shapes_bounds(void **state) {
    (void)state;
    test_rig dice = {.random = settings.seed};
    int conflicts = 0;
    for (int i = 0; i < 400000; ++i) {
        const double scale = pow(10, rig_uniform(&dice, -8, 15)), thinnest = i % 4 ? 0.02 : 1e-7;
        const topsel_box a = random_gaussian(&dice, scale, thinnest),
                         b = random_gaussian(&dice, scale, thinnest);
        const topsel_overlap_rule rule = {5, TOPSEL_BY_PROBIOU, 0,
                                          (float)rig_below(&dice, 4) * 0.2F, INFINITY};
        const topsel_shape first = topsel_make_shape(&a, rule),
                           second = topsel_make_shape(&b, rule);
        if (i % 4)
            assert_near(topsel_shape_affinity(&first, &second), exact_affinity(a.at, b.at), 1e-5);
        assert_true(topsel_overlap(&first, &first, rule) == 1);
        conflicts += topsel_conflict(&first, &second, rule);
        assert_true(topsel_bounds_meet(first.bounds, second.bounds) ||
                    !topsel_conflict(&first, &second, rule));
    }
    assert_in_range(conflicts, 20000, 300000);
    const topsel_overlap_rule rule = {.box_width = 5, TOPSEL_BY_PROBIOU};
    assert_true(overlap((topsel_box){{0, 0, 0, 2, 0}}, (topsel_box){{0, 0, 2, 2, 0}}, rule) == 0);
    assert_true(overlap((topsel_box){{0, 0, 2, 2, 0}}, (topsel_box){{2.5F, 0, 2, 2, 0}}, rule) > 0);
}

TEST_GROUP(overlap, cmocka_unit_test(probiou_is_within_its_bound_and_inside_the_shapes_bounds),
           cmocka_unit_test(known_rotated_pairs),
           cmocka_unit_test(rotated_iou_is_within_its_bound_at_every_scale),
           cmocka_unit_test(upright_iou_rounds_each_step),
           cmocka_unit_test(hulls_ignore_height_and_enclose_the_turned_box))
