/* Lengths, offsets, labels and indices come from the device, where no check can refuse them. Every
 * strategy must still give the oracle's bytes, within its guards. */
#include "each_strategy.h"

static int64_t length(void) {
    return settings.small ? 300 : 20000;
}

/* Extremes, values whose low half alone looks right, and any bits. */
static rig_array *garbage(const char *name, topsel_type type, int rank, const int64_t *shape) {
    rig_array *array = rig_new(rig, name, type, rank, shape);
    const long double high = type == TOPSEL_I64 ? 0x1p32L : 0x1p30L;
    for (int64_t i = 0; i < array_count(&array->expected); ++i) {
        const long double values[] = {type_extreme(type, false),
                                      type_extreme(type, true),
                                      INT32_MIN,
                                      INT32_MAX,
                                      -1,
                                      high + 1,
                                      1 - high,
                                      length() + 1,
                                      rig_below(rig, 3),
                                      rig_below(rig, length())};
        if (rig_chance(rig, 90))
            rig_set(array, i, values[rig_below(rig, COUNT(values))]);
    }
    return array;
}

static topsel_type start_case(int round) {
    rig_start(rig, settings.seed + (uint64_t)round);
    return round % 2 ? TOPSEL_I64 : TOPSEL_I32;
}

static void in_the_lengths_and_indices_of_top_k(void **state) {
    (void)state;
    WITH_EACH_STRATEGY("topk_") {
        for (int round = 0; round < 4; ++round) {
            const topsel_type type = start_case(round);
            topk_case c = {.input = rig_new(rig, "keys", TOPSEL_F32, RIG_SHAPE(7, length()))};
            topsel_topk_options_init(&c.options);
            c.options.k = strcmp(rig->switches.strategy, "topk_best") ? 8 : 1;
            c.options.index_type = type;
            c.lengths = garbage("lengths", type, RIG_SHAPE(7));
            if (round >= 2)
                c.input_indices = garbage("input_indices", type, RIG_SHAPE(7, length()));
            assert_check(check_topk(rig, &c));
        }
    }
}

/* The first garbage that is large ends the segments, so few offsets reach the most paths. */
static void in_the_offsets_of_a_sort(void **state) {
    (void)state;
    enum { ROUNDS = 12 };
    int taken = 0;
    WITH_EACH_STRATEGY("sort_") {
        for (int round = 0; round < ROUNDS; ++round) {
            const topsel_type type = start_case(round);
            /* Some strategies take only short rows. */
            const int64_t n = round % 4 < 2 ? length() : 300;
            sort_case c = {.keys = rig_new(rig, "keys", TOPSEL_F32, RIG_SHAPE(n))};
            topsel_sort_options_init(&c.options);
            c.offsets = garbage("offsets", type, RIG_SHAPE(round < 8 ? 1 + round : n));
            taken += was_taken(check_sort(rig, &c));
        }
    }
    assert_true(taken > ROUNDS);
}

static void in_the_indices_of_a_gather(void **state) {
    (void)state;
    for (int round = 0; round < 2; ++round) {
        const topsel_type type = start_case(round);
        rig_array *table = rig_new(rig, "table", TOPSEL_F32, RIG_SHAPE(2, length(), 3));
        assert_check(check_gather(rig, garbage("indices", type, RIG_SHAPE(2, 200)), &table, 1, 0));
    }
}

/* A label is only compared in the first two rounds, and then indexes tables. */
static void in_the_labels_and_lengths_of_nms(void **state) {
    (void)state;
    const int64_t n = length() / 10;
    WITH_EACH_STRATEGY("nms_") {
        for (int round = 0; round < 6; ++round) {
            const topsel_type type = start_case(round);
            nms_case c = {.boxes = rig_new(rig, "boxes", TOPSEL_F32, RIG_SHAPE(5, n, 4))};
            fill_boxes(rig, c.boxes, 10);
            c.scores = rig_new(rig, "scores", TOPSEL_F32, RIG_SHAPE(5, n));
            c.labels = garbage("labels", type, RIG_SHAPE(5, n));
            c.lengths = garbage("lengths", type, RIG_SHAPE(5));
            topsel_nms_options_init(&c.options);
            topsel_stage *stage = &c.options.stage;
            const float overlaps[] = {0.1F, 0.5F, 0.7F};
            const int32_t map[] = {2, 0, 2};
            stage->scope = round < 4 ? TOPSEL_SCOPE_CLASS : TOPSEL_SCOPE_MAP;
            stage->group_overlaps = round < 2 ? NULL : overlaps;
            stage->max_kept = round < 2 ? TOPSEL_UNLIMITED : 4;
            stage->class_map = map;
            stage->group_count = stage->class_count = 3;
            assert_check(check_nms(rig, &c));
        }
    }
}

/* The floating labels are any bits, so they have NaNs and infinities. */
static void in_the_labels_of_a_head(void **state) {
    (void)state;
    static head_case c;
    const int64_t n = length() / 4;
    for (int round = 0; round < 3; ++round) {
        const topsel_type type = start_case(round);
        memset(&c, 0, sizeof c);
        rig_array *boxes = rig_new(rig, "boxes", TOPSEL_F32, RIG_SHAPE(10, n));
        rig_array *scores = rig_new(rig, "scores", TOPSEL_F32, RIG_SHAPE(n));
        for (int64_t i = 0; i < 10 * n; ++i) {
            rig_set(boxes, i, rig_uniform(rig, 0.5, i < 2 * n ? 30 : 1));
            rig_set(scores, i / 10, rig_uniform(rig, 0.5, 1));
        }
        head_case_add(&c, boxes);
        head_case_add(&c, scores);
        head_case_add(&c, round < 2 ? garbage("labels", type, RIG_SHAPE(n))
                                    : rig_new(rig, "labels", TOPSEL_F32, RIG_SHAPE(n)));
        assert_check(head_case_preset(rig, &c, "bevfusion-autoware") && check_head(rig, &c));
        assert_in_range(rig_found(c.passed, 0), 1, n - 1);
    }
}

TEST_GROUP(garbage, device_test(in_the_lengths_and_indices_of_top_k),
           device_test(in_the_offsets_of_a_sort), device_test(in_the_indices_of_a_gather),
           device_test(in_the_labels_and_lengths_of_nms), device_test(in_the_labels_of_a_head))
