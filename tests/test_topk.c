#include "context.h"
#include "each_strategy.h"

static topk_case topk_of(rig_array *input, int64_t k, bool largest) {
    topk_case c = {.input = input};
    topsel_topk_options_init(&c.options);
    c.options.k = k;
    c.options.largest = largest;
    return c;
}

/* Under each strategy that takes this k. */
static void assert_topk(topsel_type type, int64_t n, const double *keys, bool largest, int64_t k,
                        const double *indices) {
    int takers = 0;
    WITH_EACH_STRATEGY("topk_") {
        rig_start(rig, 0);
        topk_case c = topk_of(array_of("keys", type, 0, n, keys), k, largest);
        if (!was_taken(check_topk(rig, &c)))
            continue;
        ++takers;
        assert_found(c.indices, k, indices);
    }
    assert_true(takers >= 7 + (k == 1));
}

static void nan_is_largest_and_infinity_is_not_padding(void **state) {
    (void)state;
    assert_topk(TOPSEL_F32, VALUES(-1, NAN, 2, 1), true, VALUES(1));
    assert_topk(TOPSEL_F32, VALUES(-1, NAN, 2, 1), false, VALUES(0, 3, 2));
    assert_topk(TOPSEL_F32, VALUES(0.5, -INFINITY, -INFINITY, -INFINITY, -INFINITY), true,
                VALUES(0, 1, 2));
    assert_topk(TOPSEL_F32, VALUES(0.5, NAN, NAN, NAN, NAN), true, VALUES(1, 2, 3));
}

static void ties_go_to_the_lowest_index(void **state) {
    (void)state;
    assert_topk(TOPSEL_I32, VALUES(3, 2, 3, 2, 1, 1), true, VALUES(0, 2, 1));
    assert_topk(TOPSEL_F64, VALUES(-0.0, 0.0, -0.0), true, VALUES(0, 1));
}

static void half_precision_keeps_its_signs(void **state) {
    (void)state;
    assert_topk(TOPSEL_F16, VALUES(-2.1, -1.9, -0.8, -0.25, 0.04, 0.96), true, VALUES(5, 4, 3, 2));
}

static void empty_results_succeed(void **state) {
    (void)state;
    topk_case no_k = topk_of(array_of("keys", TOPSEL_F32, 0, VALUES(1, 2)), 0, true);
    assert_check(check_topk(rig, &no_k));
    rig_start(rig, 0);
    topk_case no_rows = topk_of(rig_new(rig, "keys", TOPSEL_F32, RIG_SHAPE(0, 5)), 2, true);
    assert_check(check_topk(rig, &no_rows));
}

static void indices_count_within_a_strided_view(void **state) {
    (void)state;
    rig_array *view = array_of("keys", TOPSEL_F32, 0, VALUES(0, -1, 1, -2, 2));
    view->expected.shape[0] = 3;
    view->expected.strides[0] = 2;
    view->data.strides = view->expected.strides;
    topk_case c = topk_of(view, 2, false);
    assert_check(check_topk(rig, &c));
    assert_found(c.indices, VALUES(0, 1));
}

static void short_rows_and_negative_input_indices_give_padding(void **state) {
    (void)state;
    topk_case c = topk_of(array_of("keys", TOPSEL_I8, 3, VALUES(5, 9, 5, 1, 2, 3)), 4, true);
    c.options.pad = true;
    c.lengths = array_of("lengths", TOPSEL_I32, 0, VALUES(3, 1));
    c.input_indices = array_of("input_indices", TOPSEL_I32, 3, VALUES(70, -1, 60, 10, 11, 12));
    assert_check(check_topk(rig, &c));
    assert_found(c.indices, VALUES(60, 70, -1, -1, 10, -1, -1, -1));
    assert_found(c.values, VALUES(5, 5, -128, -128, 1, -128, -128, -128));
}

/* Rows of start + i * step, whose best k are the last ones. */
static void assert_ramp(int64_t rows, int64_t n, int64_t k, double start, double step) {
    int takers = 0;
    WITH_EACH_STRATEGY("topk_") {
        rig_start(rig, 0);
        topk_case c = topk_of(rig_new(rig, "keys", TOPSEL_F32, RIG_SHAPE(rows, n)), k, true);
        for (int64_t i = 0; i < rows * n; ++i)
            rig_set(c.input, i, start + (double)(i % n) * step);
        if (!was_taken(check_topk(rig, &c)))
            continue;
        ++takers;
        for (int64_t i = 0; i < rows * k; ++i)
            assert_int_equal(rig_found(c.indices, i), n - 1 - i % k);
    }
    assert_true(takers >= 4);
}

static void neither_k_nor_a_crowded_bin_has_a_ceiling(void **state) {
    (void)state;
    skip_if_small();
    assert_ramp(1, 10000, 3841, 0, 1);
    assert_ramp(1, 10000, 10000, 0, 1);
    assert_ramp(33, 16385, 2048, 1, 0x1p-17);
    assert_ramp(33, 32000, 2048, 1, 0x1p-17);
    rig->switches.local_memory = 16384;
    assert_ramp(1, 1000000, 2048, 0, 1);
}

static bool runs_twice(void) {
    enum { ROWS = 16, N = 65536, K = 64 };
    rig_start(rig, 0);
    topk_case c = topk_of(rig_new(rig, "keys", TOPSEL_F32, RIG_SHAPE(ROWS, N)), K, true);
    c.lengths = rig_new(rig, "lengths", TOPSEL_I32, RIG_SHAPE(ROWS));
    for (int i = 0; i < ROWS * N; ++i)
        rig_set(c.input, i, i % N);
    for (int row = 0; row < ROWS; ++row)
        rig_set(c.lengths, row, row % 2 ? N : K);
    if (!was_taken(check_topk(rig, &c)))
        return false;
    const topsel_topk_args again = {sizeof again, .input = c.input->data,
                                    .lengths = c.lengths->data, .indices = c.indices->data};
    assert_ok(
        topsel_topk_run(rig->plan, &again, rig->arrays[rig->array_count - 1]->data.buffer, NULL));
    assert_check(rig_download(rig));
    for (int i = 0; i < ROWS * K; ++i)
        assert_int_equal(rig_found(c.indices, i), (i / K % 2 ? N : K) - 1 - i % K);
    return true;
}

static void nothing_is_left_over_from_a_row_or_a_run(void **state) {
    (void)state;
    skip_if_small();
    int takers = 0;
    WITH_EACH_STRATEGY("topk_") {
        takers += runs_twice();
    }
    assert_in_range(takers, 6, 8); /* topk_best and topk_lanes need a serial device for it */
}

static void assert_768_fits(int rank, const int64_t *shape) {
    static const uint64_t limits[] = {4096, 16384, 32768, 49152};
    for (int i = 0; i < COUNT(limits); ++i) {
        rig_start(rig, limits[i]);
        rig->switches.local_memory = limits[i];
        topk_case c = topk_of(rig_new(rig, "keys", TOPSEL_F32, rank, shape), 768, i % 2);
        c.options.axis = 1;
        fill_keys(rig, c.input, KEYS_NORMAL);
        assert_check(check_topk(rig, &c));
    }
}

static void top_768_needs_no_more_than_any_local_limit(void **state) {
    (void)state;
    skip_if_small();
    static const int64_t lengths[] = {6144, 6145, 1000000};
    for (int i = 0; i < COUNT(lengths); ++i) {
        const bool huge = lengths[i] > 10000;
        assert_768_fits(RIG_SHAPE(huge ? 1 : 5, lengths[i]));
        assert_768_fits(RIG_SHAPE(huge ? 1 : 2, lengths[i], huge ? 2 : 11));
    }
}

/* Whole, aligned tiles are sifted without ranks. The k-th key is in turn each of the few special
 * values, or one of any bits. */
static void aligned_tiles_are_sifted_exactly(void **state) {
    (void)state;
    skip_if_small();
    static const topsel_type types[] = {TOPSEL_F32, TOPSEL_F16, TOPSEL_BF16, TOPSEL_I32, TOPSEL_I16,
                                        TOPSEL_I8,  TOPSEL_U32, TOPSEL_U16,  TOPSEL_U8};
    enum { N = 20000, SHARES = 8 };
    /* With more compute units, tiles would be smaller. */
    uint32_t *units = &rig->context->device.info.compute_units, real_units = *units;
    for (int draw = 0; draw < COUNT(types) * 2 * SHARES; ++draw) {
        const int share = draw / 2 % SHARES;
        rig_array *keys = NULL;
        for (uint64_t seed = (uint64_t)draw << 8; !keys || keys->data.buffer.offset % 16; ++seed) {
            rig_start(rig, seed);
            keys = rig_new(rig, "keys", types[draw / 2 / SHARES], RIG_SHAPE(N));
        }
        fill_keys(rig, keys, share ? KEYS_SPECIAL : KEYS_ANY_BITS);
        rig->switches.strategy = share ? "topk_digits" : "topk_funnel";
        rig->switches.max_group_size = 64;
        topk_case c = topk_of(keys, share ? (2 * share - 1) * N / (2 * SHARES - 2) : 20, draw % 2);
        c.options.sorted = false;
        *units = 1;
        const bool right = check_topk(rig, &c);
        *units = real_units;
        assert_check(right);
    }
}

/* On a serial device they go abreast, and the fewest also have their axis split. */
static void rows_side_by_side_keep_their_own_best(void **state) {
    (void)state;
    skip_if_small();
    for (int draw = 0; draw < 24; ++draw) {
        rig_start(rig, (uint64_t)draw);
        rig->switches.strategy = "topk_lanes";
        const int64_t outer = 1 + draw % 2, inner = 5 + draw * 11 % 36;
        const int64_t n = 4400 + rig_below(rig, 1000);
        rig_array *keys = rig_new(rig, "keys", rig_type(rig), RIG_SHAPE(outer, n, inner));
        fill_keys(rig, keys, (key_pattern)rig_below(rig, KEY_PATTERNS));
        topk_case c = topk_of(keys, 1 + rig_below(rig, 8), rig_chance(rig, 50));
        c.options.axis = 1;
        if (rig_chance(rig, 50)) {
            c.lengths = rig_new(rig, "lengths", TOPSEL_I32, RIG_SHAPE(outer, inner));
            for (int64_t row = 0; row < outer * inner; ++row)
                rig_set(c.lengths, row, rig_size(rig, n));
        }
        assert_check(check_topk(rig, &c));
    }
}

TEST_GROUP(topk, device_test(rows_side_by_side_keep_their_own_best),
           device_test(aligned_tiles_are_sifted_exactly),
           device_test(nan_is_largest_and_infinity_is_not_padding),
           device_test(ties_go_to_the_lowest_index), device_test(half_precision_keeps_its_signs),
           device_test(empty_results_succeed), device_test(indices_count_within_a_strided_view),
           device_test(short_rows_and_negative_input_indices_give_padding),
           device_test(neither_k_nor_a_crowded_bin_has_a_ceiling),
           device_test(nothing_is_left_over_from_a_row_or_a_run),
           device_test(top_768_needs_no_more_than_any_local_limit))
