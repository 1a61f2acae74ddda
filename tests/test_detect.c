#include "chain.h"

#include <stdio.h>

static head_case c;

static int start_head(void **state) {
    memset(&c, 0, sizeof c);
    topsel_head_init(&c.head);
    return start_rig(state);
}

static rig_array *add_values(const char *name, int64_t width, int64_t count, const double *values) {
    rig_array *array = array_of(name, TOPSEL_F32, width, count, values);
    head_case_add(&c, array);
    return array;
}

static rig_array *add_noise(const char *name, double middle, double spread, int rank,
                            const int64_t *shape) {
    rig_array *array = rig_new(rig, name, TOPSEL_F32, rank, shape);
    for (int64_t i = 0; i < array_count(&array->expected); ++i)
        rig_set(array, i, middle + spread * rig_normal(rig));
    head_case_add(&c, array);
    return array;
}

static void apollo_decodes_as_its_formulas_say(void **state) {
    (void)state;
    add_values("scores", 3, VALUES(-1, 2, 1, 3, 0, 0, 0, -2, -2, 5, 5, 5));
    add_values("boxes", 7,
               VALUES(0.1, -0.2, 0.3, 0.4, -0.5, 0.6, 0.7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                      0, 0, 0, 0, 0, 0, 0));
    add_values("directions", 2, VALUES(1, 1, 0, 1, 0, 1, 0, 1));
    add_values("anchors", 7,
               VALUES(10, 20, -1, 3, 4, 2, 0.25, 50, 50, 0, 1, 1, 1, 0, 70, 70, 0, 1, 1, 1, 0, 90,
                      90, 0, 1, 1, 1, 0));
    head_case_add(&c, array_of("mask", TOPSEL_I32, 0, VALUES(1, 7, 1, 0)));
    assert_check(head_case_preset(rig, &c, "pointpillars-apollo"));
    c.head.max_out = 3;
    assert_check(check_head(rig, &c));
    assert_found(c.indices, VALUES(1, 0, -1));
    assert_found(c.labels, VALUES(0, 1, 0));
    assert_found(c.boxes, VALUES(50, 50, 0, 1, 1, 1, 0));
    assert_near(rig_found(c.scores, 1), 1 / (1 + exp(-2)), 1e-7);
    const double box[] = {10.5,          19,           0.6 - exp(0.6), 3 * exp(0.4),
                          4 * exp(-0.5), 2 * exp(0.6), 0.95 + acos(-1)};
    for (int i = 0; i < 7; ++i)
        assert_near(rig_found(c.boxes, 7 + i), box[i], 1e-6);
}

static void apollo_takes_separate_anchors_and_agrees_with_the_chain(void **state) {
    (void)state;
    static const char *const names[] = {"anchors_x",  "anchors_y",  "anchors_z",  "anchors_dx",
                                        "anchors_dy", "anchors_dz", "anchors_yaw"};
    const int64_t n = settings.small ? 301 : 20001;
    rig->scramble = true;
    add_noise("scores", -2, 1, RIG_SHAPE(2, n, 3));
    add_noise("boxes", 0, 0.1, RIG_SHAPE(2, n, 7));
    add_noise("directions", 0, 1, RIG_SHAPE(2, n, 2));
    for (int i = 0; i < 7; ++i)
        add_noise(names[i], 3, i < 2 ? 15 : 0.3, RIG_SHAPE(n));
    assert_check(head_case_preset(rig, &c, "pointpillars-apollo"));
    c.head.max_out = n / 10;
    assert_check(check_head(rig, &c));
    assert_in_range(rig_found(c.count, 1), 1, rig_found(c.passed, 1));
    assert_chain_agrees(&c);
}

static void six_segments_have_separate_tensors(void **state) {
    (void)state;
    static const int32_t classes[] = {1, 2, 2, 1, 2, 2};
    static const struct {
        const char *name;
        topsel_field first;
        int channels;
    } inputs[] = {{"heatmap", TOPSEL_FIELD_SCORES, 0},
                  {"offset", TOPSEL_FIELD_X, 2},
                  {"z", TOPSEL_FIELD_Z, 1},
                  {"dim", TOPSEL_FIELD_DX, 3},
                  {"yaw", TOPSEL_FIELD_YAW, 1}};
    static char names[6][5][16];
    const int32_t side = settings.small ? 6 : 32;
    const int64_t cells = (int64_t)side * side;
    for (int s = 0, label = 0; s < 6; label += classes[s++]) {
        topsel_segment *segment = &c.head.segments[s];
        *segment = (topsel_segment){cells, classes[s],   label,      .grid_width = side,
                                    side,  {0.8F, 0.8F}, {-12, -12}, 2};
        for (int t = 0; t < COUNT(inputs); ++t) {
            const int channels = t ? inputs[t].channels : classes[s];
            snprintf(names[s][t], sizeof names[s][t], "%s%d", inputs[t].name, s);
            add_noise(names[s][t], t ? 0 : -3, t ? 0.3 : 1, RIG_SHAPE(2, channels, side, side));
            for (int i = 0; i < (t ? channels : 1); ++i)
                segment->views[(int)inputs[t].first + i] =
                    (topsel_view){names[s][t], i * cells, channels * cells, 1, t ? 0 : cells, 0};
        }
    }
    c.head.batch = 2;
    c.head.segment_count = 6;
    c.head.activation = TOPSEL_ACTIVATION_SIGMOID;
    c.head.mode = TOPSEL_MODE_EVERY;
    c.head.threshold = settings.small ? 0.03F : 0.1F;
    c.head.prior = TOPSEL_PRIOR_GRID;
    c.head.coding = TOPSEL_CODING_EXP;
    c.head.yaw = TOPSEL_YAW_ANGLE;
    c.head.stage_count = 1;
    c.head.stages[0].metric = TOPSEL_METRIC_ROTATED;
    c.head.stages[0].scope = TOPSEL_SCOPE_SEGMENT;
    c.head.stages[0].overlap = 0.2F;
    c.head.max_out = 10 * cells;
    assert_check(check_head(rig, &c));
    unsigned labels = 0;
    for (int64_t i = 0; i < rig_found(c.count, 0); ++i)
        labels |= 1U << (int)rig_found(c.labels, i);
    assert_int_equal(labels, 0x3FF);
    /* Thirty tensors do not fit in one launch's slots. */
    const char *first_launch = strstr(topsel_plan_describe(rig->plan), "launch topsel_filter");
    assert_contains(first_launch + 1, "launch topsel_filter");
}

static void yolov8_undoes_the_letterbox_and_clips(void **state) {
    (void)state;
    add_values("output", 2, VALUES(20, 100, 30, 50, 40, 20, 10, 20, 0.9, 0.1, 0.2, 0.8));
    add_values("image", 0, VALUES(10, 20, 2, 2, 190, 400));
    assert_check(head_case_preset(rig, &c, "yolov8"));
    assert_check(check_head(rig, &c));
    assert_found(c.boxes, VALUES(0, 10, 60, 30, 160, 40, 190, 80, 0, 0, 0, 0));
    assert_found(c.labels, VALUES(0, 1));
}

/* `n` unit boxes in a line, with the scores (i + 1) / 32768. */
static rig_array *add_disjoint_rows(int64_t n) {
    rig_array *output = rig_new(rig, "output", TOPSEL_F32, RIG_SHAPE(5, n));
    for (int64_t i = 0; i < n; ++i) {
        const double row[] = {2.0 * (double)i, 0, 1, 1, (double)(i + 1) / 32768};
        for (int channel = 0; channel < 5; ++channel)
            rig_set(output, channel * n + i, row[channel]);
    }
    head_case_add(&c, output);
    assert_check(head_case_preset(rig, &c, "yolov8"));
    c.head.threshold = 0;
    return output;
}

static void a_cap_keeps_exactly_the_best(void **state) {
    (void)state;
    skip_if_small();
    add_disjoint_rows(25200);
    c.head.pre_nms_max = 1000;
    c.head.max_out = 2000;
    assert_check(check_head(rig, &c));
    assert_found(c.passed, VALUES(25200));
    assert_found(c.count, VALUES(1000));
    for (int i = 0; i < 1000; ++i)
        assert_int_equal(rig_found(c.indices, i), 25199 - i);
}

/* Three levels, of which the last is shorter than the cap. The scores often tie. */
static void add_pyramid(const char *preset, int64_t rows, int64_t classes) {
    static const char *const names[][3] = {{"scores_0", "boxes_0", "anchors_0"},
                                           {"scores_1", "boxes_1", "anchors_1"},
                                           {"scores_2", "boxes_2", "anchors_2"}};
    for (int level = 0; level < COUNT(names); ++level) {
        const int64_t n = level == 2 ? 3 : rows >> level;
        rig_array *scores = add_noise(names[level][0], 0, 0, RIG_SHAPE(2, n, classes));
        for (int64_t i = 0; i < array_count(&scores->expected); ++i)
            rig_set(scores, i, round(rig_normal(rig) * 8) / 4);
        add_noise(names[level][1], 0, 0.1, RIG_SHAPE(2, n, 4));
        add_noise(names[level][2], 50, 20, RIG_SHAPE(n, 4));
    }
    add_noise("image", 100, 0, RIG_SHAPE(2, 6));
    assert_check(head_case_preset(rig, &c, preset));
    c.head.pre_nms_max = rows / 20;
}

static void a_top_k_caps_each_level_where_all_pass(void **state) {
    (void)state;
    add_pyramid("rpn", settings.small ? 200 : 9000, 1);
    c.head.min_side = NULL;
    c.head.stages[0].overlap = 1;
    assert_check(check_head(rig, &c));
    assert_contains(topsel_plan_describe(rig->plan), "launch topsel_join");
    assert_found(c.count, VALUES(2.0 * (double)c.head.pre_nms_max + 3));
}

static void a_top_k_finds_fewer_candidates_than_its_cap(void **state) {
    (void)state;
    add_pyramid("rpn", settings.small ? 200 : 9000, 1);
    c.head.min_side = &(float){50};
    c.head.pre_nms_scope = TOPSEL_SCOPE_ALL;
    assert_check(check_head(rig, &c));
    assert_contains(topsel_plan_describe(rig->plan), "strategy topk_");
    assert_true(rig_found(c.passed, 0) < (double)c.head.pre_nms_max);
}

static void a_short_list_is_capped_as_it_is_counted(void **state) {
    (void)state;
    add_pyramid("retinanet", settings.small ? 200 : 1000, 7);
    c.head.threshold = 0.98F;
    c.head.pre_nms_max = c.head.pre_nms_max * 5 / 2;
    rig->switches.strategy = "nms_windows";
    c.head.stages[0].overlap = 1;
    assert_check(check_head(rig, &c));
    assert_in_range(rig_found(c.passed, 0), rig_found(c.count, 0) + 1, 3 * c.head.pre_nms_max);
}

static void results_fill_an_array_of_structs_and_leave_nothing_stale(void **state) {
    (void)state;
    typedef struct {
        int32_t count;
        struct {
            float box[4], score;
            int32_t index;
        } found[4];
    } frame;
    const rig_array *output = add_disjoint_rows(3);
    c.head.max_out = 4;
    c.head.switches = rig->switches;
    const rig_array *memory = rig_new(rig, "frame", TOPSEL_I32, RIG_SHAPE(sizeof(frame) / 4));
    const int64_t strides[] = {sizeof(frame) / 4, 6, 1};
    topsel_detect_args args = {sizeof args, .tensors = &output->data.buffer};
    args.count = args.boxes = args.scores = args.indices =
        (topsel_data){memory->data.buffer, strides};
    args.boxes.buffer.offset += offsetof(frame, found[0].box);
    args.scores.buffer.offset += offsetof(frame, found[0].score);
    args.indices.buffer.offset += offsetof(frame, found[0].index);
    topsel_buffer workspace;
    assert_ok(topsel_detect_plan(rig->context, &c.head, &rig->plan));
    assert_check(rig_upload(rig, &workspace));
    const frame expected[] = {{3,
                               {{{3.5F, -0.5F, 4.5F, 0.5F}, 3.0F / 32768, 2},
                                {{1.5F, -0.5F, 2.5F, 0.5F}, 2.0F / 32768, 1},
                                {{-0.5F, -0.5F, 0.5F, 0.5F}, 1.0F / 32768, 0},
                                {.index = -1}}},
                              {0, {{.index = -1}, {.index = -1}, {.index = -1}, {.index = -1}}}};
    for (int i = 0; i < 2; ++i) {
        args.threshold = &(float){(float)i};
        assert_ok(topsel_detect_run(rig->plan, &args, workspace, NULL));
        assert_check(rig_download(rig));
        assert_memory_equal(memory->found.zero, &expected[i], sizeof(frame));
    }
}

static void a_box_whose_exp_overflows_is_dropped(void **state) {
    (void)state;
    add_values("scores", 2, VALUES(0, 0.8, 0, 0.9, 0, 0.7));
    add_values("boxes", 4, VALUES(0, 0, 0, 5, 0, 0, 0, 500, 0, 0, 0, 10));
    add_values("anchors", 4, VALUES(0, 0, 1, 1, 100, 100, 1, 1, 200, 200, 1, 1));
    assert_check(head_case_preset(rig, &c, "ssd"));
    assert_check(check_head(rig, &c));
    assert_found(c.indices, VALUES(0, 2, -1));
    assert_found(c.passed, VALUES(2));
}

static void saturated_logits_tie_and_the_lowest_class_wins(void **state) {
    (void)state;
    add_values("scores", 4, VALUES(50, NAN, 30, 40));
    add_values("boxes", 4, VALUES(0, 0, 0, 0));
    add_values("anchors", 4, VALUES(0, 0, 1, 1));
    assert_check(head_case_preset(rig, &c, "ssd"));
    c.head.mode = TOPSEL_MODE_BEST;
    assert_check(check_head(rig, &c));
    assert_found(c.labels, VALUES(2));
    assert_found(c.count, VALUES(1));
}

/* Random strides make the lines of a grid run any way, with gaps. */
static void centerpoint_reads_grids_of_any_strides(void **state) {
    (void)state;
    static const char *const stems[] = {"heatmap", "offset", "z", "dim", "rot", "vel"};
    static const int64_t channels[] = {2, 2, 1, 3, 2, 2};
    static char names[3][6][16];
    const int64_t side = settings.small ? 4 : 30;
    rig->scramble = true;
    for (int task = 0; task < 3; ++task) {
        for (int t = 0; t < COUNT(stems); ++t) {
            snprintf(names[task][t], sizeof names[task][t], "%s_%d", stems[t], task);
            add_noise(names[task][t], t ? 0 : -2, 0.7,
                      RIG_SHAPE(2, channels[t], side, task ? side + task : 1));
        }
    }
    assert_check(head_case_preset(rig, &c, "centerpoint"));
    assert_check(check_head(rig, &c));
    const rig_array *velocities[] = {c.arrays[5], c.arrays[11], c.arrays[17]};
    assert_true(rig_found(c.count, 0) > 0);
    for (int64_t i = 0; i < rig_found(c.count, 0); ++i) {
        int64_t row = (int64_t)rig_found(c.indices, i), task = 0;
        while (row >= c.head.segments[task].rows)
            row -= c.head.segments[task++].rows;
        assert_int_equal((int64_t)rig_found(c.labels, i) / 2, task);
        assert_near(rig_found(c.extras[0], 2 * i), rig_found(velocities[task], row), 0);
    }
}

static void every_cell_of_a_plateau_is_a_peak(void **state) {
    (void)state;
    const double heat[] = {2, 2, 0, 1, 1, 0, 0, 0, NAN, 0, 0, 3};
    rig_array *heatmap = add_noise("heatmap", 0, 0, RIG_SHAPE(1, 3, 4));
    for (int i = 0; i < COUNT(heat); ++i)
        rig_set(heatmap, i, heat[i]);
    add_noise("size", 1, 0, RIG_SHAPE(2, 3, 4));
    assert_check(head_case_preset(rig, &c, "centernet"));
    assert_check(check_head(rig, &c));
    assert_found(c.indices, VALUES(11, 0, 1, 3, -1));
    assert_found(c.boxes, VALUES(12, 8, 16, 12));
}

static void only_the_best_of_many_peaks_get_records(void **state) {
    (void)state;
    skip_if_small();
    add_noise("heatmap", -3, 1, RIG_SHAPE(2, 40, 70, 75));
    add_noise("size", 4, 1, RIG_SHAPE(2, 2, 70, 75));
    assert_check(head_case_preset(rig, &c, "centernet"));
    c.head.max_out = 3000;
    assert_check(check_head(rig, &c));
    assert_contains(topsel_plan_describe(rig->plan), "strategy topk_");
    assert_contains(strstr(topsel_plan_describe(rig->plan), "strategy topk_"), "topsel_filter");
}

static void peaks_are_found_in_runs_down_a_grid_of_any_strides(void **state) {
    (void)state;
    rig->scramble = true;
    const int64_t height = settings.small ? 23 : 150;
    rig_array *heatmap = add_noise("heatmap", 0, 0, RIG_SHAPE(2, 3, height, 11));
    for (int64_t i = 0; i < array_count(&heatmap->expected); ++i)
        rig_set(heatmap, i, rig_chance(rig, 5) ? NAN : round(rig_normal(rig) * 4));
    add_noise("size", 4, 1, RIG_SHAPE(2, 2, height, 11));
    assert_check(head_case_preset(rig, &c, "centernet"));
    for (int64_t max_out = 20; max_out < 10000; max_out *= 200) {
        c.head.max_out = max_out;
        assert_check(check_head(rig, &c));
    }
}

typedef enum {
    SCORES_EQUAL,
    SCORES_RISING,
    SCORES_FALLING,
    SCORES_BUNCHED,
    SCORE_PATTERNS
} score_pattern;

/* All pass, behind a threshold that the plan expects to leave few. */
static void pick_from(score_pattern pattern, int64_t max_out) {
    enum { CLASSES = 6 };
    const int64_t rows = settings.small ? 150 : 5000, count = 2 * rows * (4 + CLASSES);
    assert_int_equal(start_head(NULL), 0);
    rig_array *output = add_noise("output", 0, 0, RIG_SHAPE(2, rows, 4 + CLASSES));
    for (int64_t i = 0; i < count; ++i) {
        const double bunched = rig_uniform(rig, 1, 2) + (i % (count / 2) < count / 16);
        rig_set(output, i,
                (const double[]){1, (double)(i + 1), (double)(count - i), bunched}[pattern]);
    }
    add_noise("image", 20, 5, RIG_SHAPE(2, 6));
    assert_check(head_case_preset(rig, &c, "yolov10"));
    c.head.max_out = max_out;
    assert_check(check_head(rig, &c));
    assert_contains(topsel_plan_describe(rig->plan), "launch topsel_pick");
    assert_found(c.passed, VALUES((double)rows * CLASSES, (double)rows * CLASSES));
}

/* Ties, or best scores that share a few strands, leave the first bound too loose. */
static void a_pool_that_fills_tightens_its_bound(void **state) {
    (void)state;
    for (score_pattern pattern = 0; pattern < SCORE_PATTERNS; ++pattern)
        for (int64_t max_out = 1; max_out <= 16; max_out *= 4)
            pick_from(pattern, max_out);
}

static void a_classifier_takes_one_launch(void **state) {
    (void)state;
    rig_array *logits = add_noise("scores", 0, 3, RIG_SHAPE(2, 250));
    /* The second image's best all lie in a few cells, so that most of those are listed. */
    for (int64_t i = 250; i < 500; ++i)
        rig_set(logits, i, -(double)((i - 250) % 32));
    assert_check(head_case_preset(rig, &c, "classifier"));
    c.head.max_out = 32;
    assert_check(check_head(rig, &c));
    const char *launch = strstr(topsel_plan_describe(rig->plan), "launch ");
    assert_contains(launch, "topsel_classify");
    assert_null(strstr(launch + 1, "launch "));
}

static void a_classifier_takes_rows_up_to_and_past_what_a_group_holds(void **state) {
    for (int64_t classes = 256; classes <= (settings.small ? 256 : 4096); classes *= 4) {
        for (int64_t more = 0; more < 2; ++more) {
            assert_int_equal(start_head(state), 0);
            add_noise("scores", 0, 3, RIG_SHAPE(2, classes + more));
            assert_check(head_case_preset(rig, &c, "classifier"));
            c.head.max_out = 7;
            assert_check(check_head(rig, &c));
        }
    }
}

/* In the first row the ignored class flushes the others to 0. In the second, two round alike. */
static void a_lower_logit_can_tie_for_the_best_class(void **state) {
    (void)state;
    add_values("scores", 6, VALUES(1, 2, 5, 3, 4, 200, -9, 0, 1e-9, -9, -9, 3, 1, 2, 5, 3, 4, 9));
    add_noise("boxes", 1, 0, RIG_SHAPE(3, 4));
    assert_check(head_case_preset(rig, &c, "detr"));
    assert_check(check_head(rig, &c));
    assert_found(c.indices, VALUES(1, 2, 0));
    assert_found(c.labels, VALUES(1, 2, 0));
}

static void a_long_row_has_one_softmax_whatever_the_tiles(void **state) {
    (void)state;
    const int64_t classes = settings.small ? 300 : 50000;
    const rig_array *logits = add_noise("scores", 0, 3, RIG_SHAPE(2, classes));
    assert_check(head_case_preset(rig, &c, "classifier"));
    c.head.max_out = 5;
    assert_check(check_head(rig, &c));
    long double sum = 0;
    for (int64_t i = 0; i < classes; ++i)
        sum += expl(rig_found(logits, i));
    assert_near(rig_found(c.scores, 0) * sum /
                    expl(rig_found(logits, (int64_t)rig_found(c.labels, 0))),
                1, 1e-5);
}

static void triples_of_a_large_batch_have_no_gaps(void **state) {
    (void)state;
    const int64_t batch = settings.small ? 70 : 3000;
    add_noise("scores", 0, 1, RIG_SHAPE(batch, 2, 3));
    add_noise("boxes", 0, 1, RIG_SHAPE(batch, 3, 4));
    assert_check(head_case_preset(rig, &c, "onnx"));
    c.head.threshold = 0;
    c.head.stages[0].max_kept = 2;
    assert_check(check_head(rig, &c));
    assert_int_equal(c.indices->expected.shape[1], 4);
    assert_in_range(rig_found(c.total, 0), batch, 4 * batch - 1);
}

#define head_test(function) cmocka_unit_test_setup(function, start_head)
TEST_GROUP(
    detect, head_test(apollo_decodes_as_its_formulas_say),
    head_test(apollo_takes_separate_anchors_and_agrees_with_the_chain),
    head_test(six_segments_have_separate_tensors), head_test(yolov8_undoes_the_letterbox_and_clips),
    head_test(a_cap_keeps_exactly_the_best), head_test(a_top_k_caps_each_level_where_all_pass),
    head_test(a_top_k_finds_fewer_candidates_than_its_cap),
    head_test(a_short_list_is_capped_as_it_is_counted),
    head_test(results_fill_an_array_of_structs_and_leave_nothing_stale),
    head_test(centerpoint_reads_grids_of_any_strides), head_test(every_cell_of_a_plateau_is_a_peak),
    head_test(only_the_best_of_many_peaks_get_records),
    head_test(peaks_are_found_in_runs_down_a_grid_of_any_strides),
    head_test(a_pool_that_fills_tightens_its_bound), head_test(a_classifier_takes_one_launch),
    head_test(a_classifier_takes_rows_up_to_and_past_what_a_group_holds),
    head_test(a_lower_logit_can_tie_for_the_best_class),
    head_test(a_long_row_has_one_softmax_whatever_the_tiles),
    head_test(triples_of_a_large_batch_have_no_gaps),
    head_test(a_box_whose_exp_overflows_is_dropped),
    head_test(saturated_logits_tie_and_the_lowest_class_wins))
