#include "each_strategy.h"

/* Scores fall, unless the test replaces them. */
static nms_case nms_of(rig_array *boxes) {
    const int64_t n = boxes->expected.shape[0];
    nms_case c = {.boxes = boxes, .scores = rig_new(rig, "scores", TOPSEL_F32, RIG_SHAPE(n))};
    topsel_nms_options_init(&c.options);
    for (int64_t i = 0; i < n; ++i)
        rig_set(c.scores, i, n - i);
    return c;
}

static void assert_kept(nms_case *c, int64_t count, const double *indices) {
    WITH_EACH_NMS {
        assert_check(check_nms(rig, c));
        assert_found(c->count, VALUES((double)count));
        assert_found(c->indices, count, indices);
    }
}

static void half_precision_areas_do_not_overflow(void **state) {
    (void)state;
    nms_case c = nms_of(array_of("boxes", TOPSEL_F16, 4, VALUES(0, 0, 400, 400, 10, 10, 410, 410)));
    assert_kept(&c, VALUES(0));
}

static void classes_are_told_apart_by_id(void **state) {
    (void)state;
    nms_case c =
        nms_of(array_of("boxes", TOPSEL_F32, 4,
                        VALUES(0, 0, 10, 10, -11, -11, -1, -1, 0, 0, 10, 10, 0, 0, 10, 10)));
    c.labels = array_of("labels", TOPSEL_I64, 0, VALUES(0, 1, 0x1p32, 0));
    assert_kept(&c, VALUES(0, 1, 2));
}

static void an_overlap_equal_to_the_threshold_is_kept(void **state) {
    (void)state;
    nms_case c = nms_of(array_of("boxes", TOPSEL_F32, 4, VALUES(0, 0, 2, 2, 0, 0, 2, 1)));
    assert_kept(&c, VALUES(0, 1));
}

static void a_box_of_no_area_overlaps_nothing(void **state) {
    (void)state;
    nms_case c =
        nms_of(array_of("boxes", TOPSEL_F32, 4,
                        VALUES(0.1, 0.1, 0.2, 0.2, 0.3, 0.3, 0.3, 0.4, 0.5, 0.5, 0.6, 0.6)));
    assert_kept(&c, VALUES(0, 1, 2));
}

static void nan_scores_and_boxes_that_are_not_finite_are_dropped(void **state) {
    (void)state;
    nms_case c = nms_of(array_of("boxes", TOPSEL_F32, 4,
                                 VALUES(NAN, NAN, NAN, NAN, 0, 100, 0, 150, 0, 0, 10, 10, 0, 0, 10,
                                        10, 0, 0, INFINITY, 10)));
    c.scores = array_of("scores", TOPSEL_F32, 0, VALUES(0.9, 0.8, NAN, 0.6, 0.95));
    assert_kept(&c, VALUES(1, 3));
    assert_found(c.passed, VALUES(2));
}

static void negative_scores_rank_as_usual(void **state) {
    (void)state;
    nms_case c =
        nms_of(array_of("boxes", TOPSEL_F32, 4, VALUES(0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5)));
    c.scores = array_of("scores", TOPSEL_F32, 0, VALUES(-1, -INFINITY, 0));
    assert_kept(&c, VALUES(2, 0, 1));
}

/* Neighbours have an IoU of 0.6, and the two ends one of 1/3. */
static nms_case chain_of_three(topsel_rule rule) {
    nms_case c =
        nms_of(array_of("boxes", TOPSEL_F32, 4, VALUES(0, 0, 4, 1, 1, 0, 5, 1, 2, 0, 6, 1)));
    c.options.stage.rule = rule;
    return c;
}

static void each_rule_treats_a_chain_in_its_own_way(void **state) {
    (void)state;
    nms_case c = chain_of_three(TOPSEL_RULE_GREEDY);
    assert_kept(&c, VALUES(0, 2));
    start_rig(NULL);
    c = chain_of_three(TOPSEL_RULE_FAST);
    assert_kept(&c, VALUES(0));
    start_rig(NULL);
    c = chain_of_three(TOPSEL_RULE_SOFT_LINEAR);
    assert_kept(&c, VALUES(0, 2, 1));
    assert_found(c.kept_scores, VALUES(3, 1));
    assert_near(rig_found(c.kept_scores, 2), 2 * 0.4 * 0.4, 1e-6);
    start_rig(NULL);
    c = chain_of_three(TOPSEL_RULE_SOFT_GAUSSIAN);
    c.options.stage.floor = 0.5F;
    assert_kept(&c, VALUES(0, 1));
    assert_near(rig_found(c.kept_scores, 1), 2 * exp(-0.36 / 0.5), 1e-6);
}

static void a_radius_excludes_its_edge_and_a_reach_includes_it(void **state) {
    (void)state;
    nms_case c =
        nms_of(array_of("boxes", TOPSEL_F32, 4, VALUES(0, 0, 0, 0, 3, 4, 3, 4, 0, 4, 0, 4)));
    c.options.stage.metric = TOPSEL_METRIC_DISTANCE;
    c.options.stage.overlap = 5;
    assert_kept(&c, VALUES(0, 1));
    start_rig(NULL);
    c = chain_of_three(TOPSEL_RULE_GREEDY);
    c.options.stage.overlap = 0.1F;
    c.options.stage.reach = 1;
    assert_kept(&c, VALUES(0, 2));
}

/* Unit boxes with equal scores, `pitch` apart in lines of `across`. Every `keep_every`-th is kept.
 */
static void assert_lattice(int64_t n, int64_t across, double pitch, int64_t keep_every,
                           topsel_rule rule) {
    nms_case c = nms_of(rig_new(rig, "boxes", TOPSEL_F32, RIG_SHAPE(n, 4)));
    for (int64_t i = 0; i < 4 * n; ++i) {
        const int64_t cell = i % 2 ? i / 4 / across : i / 4 % across;
        rig_set(c.boxes, i, (double)cell * pitch + (i % 4 >= 2));
    }
    fill_keys(rig, c.scores, KEYS_EQUAL);
    c.no_oracle = true;
    c.options.stage.rule = rule;
    WITH_EACH_NMS {
        assert_check(check_nms(rig, &c));
        assert_int_equal(rig_found(c.count, 0), n / keep_every);
        for (int64_t i = 0; i < n; ++i)
            assert_near(rig_found(c.indices, i), i < n / keep_every ? i * keep_every : -1, 0);
        assert_true(topsel_plan_workspace_size(rig->plan) <= (size_t)n * 128 + (1 << 20));
    }
}

static void a_million_separate_boxes_are_all_kept(void **state) {
    (void)state;
    skip_if_small();
    assert_lattice(1000000, 1000, 2, 1, TOPSEL_RULE_GREEDY);
    start_rig(NULL);
    assert_lattice(1000000, 1000, 2, 1, TOPSEL_RULE_FAST);
}

static void a_chain_keeps_every_second_box_or_with_the_fast_rule_one(void **state) {
    (void)state;
    const int64_t n = settings.small ? 200 : 10000;
    assert_lattice(n, n, 0.25, 2, TOPSEL_RULE_GREEDY);
    start_rig(NULL);
    assert_lattice(n, n, 0.25, n, TOPSEL_RULE_FAST);
}

static void identical_boxes_leave_one(void **state) {
    (void)state;
    const int64_t n = settings.small ? 300 : 20000;
    assert_lattice(n, n, 0, n, TOPSEL_RULE_GREEDY);
    start_rig(NULL);
    assert_lattice(n, n, 0, n, TOPSEL_RULE_FAST);
}

/* Squares that slide along a line, in random order: each has hundreds of rivals, so the queue of
 * pairs fills, lists are cut short, and windows leave boxes open. */
static void a_dense_crowd_overflows_every_list(void **state) {
    (void)state;
    const int64_t n = settings.small ? 1100 : 26000;
    nms_case c = nms_of(rig_new(rig, "boxes", TOPSEL_F32, RIG_SHAPE(n, 4)));
    for (int64_t i = 0; i < n; ++i) {
        const double x = rig_uniform(rig, 0, settings.small ? 8 : 3), corners[] = {x, 0, x + 1, 1};
        for (int64_t j = 0; j < 4; ++j)
            rig_set(c.boxes, 4 * i + j, corners[j]);
    }
    c.options.stage.overlap = 0.7F;
    if (settings.small)
        rig->switches.max_group_size = 64; /* which shortens the windows */
    WITH_EACH_NMS
        assert_check(check_nms(rig, &c));
    assert_in_range(rig_found(c.count, 0), 8, 50);
}

/* The best box drops a crowd, which fills the lists of the last three. The first of those is kept,
 * and drops the second, which therefore spares the third. */
static void boxes_behind_a_dropped_crowd_get_new_lists(void **state) {
    (void)state;
    enum { N = 600 };
    static const double best[] = {0, 0.3}, crowd[] = {0, 0},
                        last[][2] = {{-0.2, 0}, {0, -0.1}, {0.2, 0}};
    nms_case c = nms_of(rig_new(rig, "boxes", TOPSEL_F32, RIG_SHAPE(N, 4)));
    for (int64_t i = 0; i < N; ++i) {
        const double *corner = i >= N - 3 ? last[i - (N - 3)] : (i ? crowd : best);
        for (int64_t j = 0; j < 4; ++j)
            rig_set(c.boxes, 4 * i + j, corner[j % 2] + (j > 1));
    }
    c.options.stage.overlap = 0.5F;
    assert_kept(&c, VALUES(0, N - 3, N - 1));
}

static void the_matrix_has_a_row_for_each_box_of_a(void **state) {
    (void)state;
    rig_array *a = array_of("a", TOPSEL_F32, 5, VALUES(0, 0, 4, 2, 0, NAN, 0, 1, 1, 0));
    rig_array *b =
        array_of("b", TOPSEL_F32, 5, VALUES(0, 0, 4, 2, 0, 0, 0, 2, 2, 0, 9, 9, 1, 1, 1));
    rig_array *iou;
    assert_check(check_iou(rig, a, b, 0, &iou));
    assert_found(iou, VALUES(1, 0.5, 0, 0, 0, 0));
}

TEST_GROUP(nms, device_test(half_precision_areas_do_not_overflow),
           device_test(classes_are_told_apart_by_id),
           device_test(an_overlap_equal_to_the_threshold_is_kept),
           device_test(a_box_of_no_area_overlaps_nothing),
           device_test(nan_scores_and_boxes_that_are_not_finite_are_dropped),
           device_test(negative_scores_rank_as_usual),
           device_test(each_rule_treats_a_chain_in_its_own_way),
           device_test(a_radius_excludes_its_edge_and_a_reach_includes_it),
           device_test(a_million_separate_boxes_are_all_kept),
           device_test(a_chain_keeps_every_second_box_or_with_the_fast_rule_one),
           device_test(identical_boxes_leave_one), device_test(a_dense_crowd_overflows_every_list),
           device_test(boxes_behind_a_dropped_crowd_get_new_lists),
           device_test(the_matrix_has_a_row_for_each_box_of_a))
