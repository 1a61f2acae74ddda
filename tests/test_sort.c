#include "spy.h"
#include "suite.h"

static sort_case sort_of(rig_array *keys) {
    sort_case c = {.keys = keys};
    topsel_sort_options_init(&c.options);
    return c;
}

static void the_two_zeros_tie_and_keep_their_signs(void **state) {
    (void)state;
    for (int descending = 0; descending < 2; ++descending) {
        rig_start(rig, 0);
        sort_case c = sort_of(array_of("keys", TOPSEL_F32, 0, VALUES(0.0, -0.0, 0.0, -0.0)));
        c.options.descending = descending;
        assert_check(check_sort(rig, &c));
        assert_found(c.indices, VALUES(0, 1, 2, 3));
        for (int i = 0; i < 4; ++i)
            assert_int_equal(signbit(rig_found(c.sorted_keys, i)) != 0, i % 2);
    }
}

static void an_empty_tensor_sorts(void **state) {
    (void)state;
    sort_case c = sort_of(rig_new(rig, "keys", TOPSEL_F32, RIG_SHAPE(0)));
    assert_check(check_sort(rig, &c));
}

static void there_may_be_more_than_65535_rows(void **state) {
    (void)state;
    skip_if_small();
    enum { ROWS = 70000 };
    sort_case c = sort_of(rig_new(rig, "keys", TOPSEL_F32, RIG_SHAPE(ROWS, 8)));
    for (int i = 0; i < ROWS * 8; ++i)
        rig_set(c.keys, i, (i % 8 + i / 8) % 8);
    assert_check(check_sort(rig, &c));
    for (int i = 0; i < ROWS * 8; ++i)
        assert_int_equal(rig_found(c.indices, i), (i % 8 + ROWS - i / 8) % 8);
}

static void assert_segments(int64_t count, const double *offsets, int64_t n, const double *sorted) {
    rig_start(rig, 0);
    sort_case c = sort_of(array_of("keys", TOPSEL_F32, 0, VALUES(9, 8, 7, 6, 5, 4, 3, 2)));
    c.offsets = array_of("offsets", TOPSEL_I32, 0, count, offsets);
    assert_check(check_sort(rig, &c));
    assert_found(c.sorted_keys, n, sorted);
}

static void gaps_are_copied_and_offsets_are_clamped(void **state) {
    (void)state;
    assert_segments(VALUES(2, 5), VALUES(9, 8, 5, 6, 7, 4, 3, 2));
    assert_segments(VALUES(-4, 3, 1, 99), VALUES(7, 8, 9, 2, 3, 4, 5, 6));
}

static void a_long_row_sorts_in_place_with_its_payload(void **state) {
    (void)state;
    skip_if_small();
    sort_case c = sort_of(rig_new(rig, "keys", TOPSEL_F32, RIG_SHAPE(300001)));
    c.payload = rig_new_bytes(rig, "payload", 12, RIG_SHAPE(300001));
    c.options.in_place = true;
    assert_check(check_sort(rig, &c));
}

/* The output starts half way through the input. The lengths take no merge, one and two. */
static void an_in_place_sort_may_overlap_its_input_anyhow(void **state) {
    (void)state;
    skip_if_small();
    static const int64_t lengths[] = {200, 2000, 20000};
    for (int draw = 0; draw < 2 * COUNT(lengths); ++draw) {
        const int64_t *n = &lengths[draw / 2];
        rig_start(rig, 0);
        rig->switches.strategy = draw % 2 ? "sort_merge" : NULL;
        rig_array *both = rig_new(rig, "keys", TOPSEL_I32, RIG_SHAPE(*n + *n / 2));
        for (int64_t i = 0; i < *n; ++i)
            rig_set(both, i, i * 7919 % *n);
        topsel_sort_options options;
        topsel_sort_options_init(&options);
        options.keys = (topsel_tensor){TOPSEL_I32, 1, {*n}, NULL};
        options.in_place = true;
        options.switches = rig->switches;
        options.switches.local_memory = 4096;
        topsel_sort_args args = {sizeof args, .keys = {both->data.buffer, NULL}};
        args.sorted_keys = args.keys;
        args.sorted_keys.buffer.offset += (size_t)*n * 2;
        args.sorted_keys.buffer.size -= (size_t)*n * 2;
        topsel_buffer workspace;
        assert_ok(topsel_sort_plan(rig->context, &options, &rig->plan));
        assert_check(rig_upload(rig, &workspace));
        assert_ok(topsel_sort_run(rig->plan, &args, workspace, NULL));
        assert_check(rig_download(rig));
        for (int64_t i = 0; i < *n; ++i)
            assert_int_equal(rig_found(both, *n / 2 + i), i);
    }
}

/* In this little local memory, these rows are scattered into parts before their tiles are split. */
static void rows_in_parts_sort_with_any_keys_segments_and_payload(void **state) {
    (void)state;
    skip_if_small();
    for (int draw = 0; draw < 24; ++draw) {
        rig_start(rig, (uint64_t)draw);
        rig->switches.strategy = "sort_split";
        rig->switches.local_memory = 8192;
        const int64_t n = 30000 + rig_below(rig, 10000);
        sort_case c = sort_of(rig_new(rig, "keys", rig_type(rig), RIG_SHAPE(1 + draw % 2, n)));
        fill_keys(rig, c.keys, (key_pattern)(draw % KEY_PATTERNS));
        c.options.descending = rig_chance(rig, 50);
        c.options.in_place = rig_chance(rig, 40);
        if (rig_chance(rig, 50))
            c.payload = rig_new_bytes(rig, "payload", 4 + 4 * (size_t)rig_below(rig, 2),
                                      RIG_SHAPE(1 + draw % 2, n));
        if (rig_chance(rig, 40))
            c.offsets = array_of("offsets", TOPSEL_I32, 0,
                                 VALUES(700, 705, 705, 900, 5000, 5001, 24000, 24100, 29000));
        spy_enter(rig->context);
        const bool right = check_sort(rig, &c);
        spy_leave(rig->context);
        assert_check(right);
        assert_true(spy_found("topsel_sort_tally"));
    }
}

/* Their lengths reach up to, and then just past, what tiles of whole segments can take. Some
 * offsets fall back, which empties hundreds, or leap past hundreds of signposts. */
static void many_short_segments_sort_in_long_rows(void **state) {
    (void)state;
    skip_if_small();
    enum { N = 40000, SEGMENTS = 5000 };
    const int64_t leaps[] = {0, 0, -N / 8, N / 3};
    for (int draw = 0; draw < 12; ++draw) {
        rig_start(rig, (uint64_t)draw);
        rig->switches.strategy = "sort_split";
        rig->switches.local_memory = 8192;
        sort_case c = sort_of(rig_new(rig, "keys", rig_type(rig), RIG_SHAPE(2, N)));
        c.options.in_place = draw % 2;
        c.offsets = rig_new(rig, "offsets", TOPSEL_I32, RIG_SHAPE(SEGMENTS));
        for (int64_t i = 0, offset = 300; i < SEGMENTS; ++i) {
            rig_set(c.offsets, i, offset);
            offset += i % 100 ? rig_below(rig, 8) : 25 * draw;
            offset += i == SEGMENTS / 3 ? leaps[draw % 4] : 0;
        }
        assert_check(check_sort(rig, &c));
    }
}

/* On a serial device, each of these rows is several stretches. */
static void long_rows_sort_by_digits(void **state) {
    (void)state;
    skip_if_small();
    for (int draw = 0; draw < 12; ++draw) {
        rig_start(rig, (uint64_t)draw);
        rig->switches.strategy = "sort_digits";
        rig->scramble = draw % 3 == 0;
        const int64_t rows = 1 + draw % 2, n = 66000 + rig_below(rig, 40000);
        sort_case c = sort_of(rig_new(rig, "keys", rig_type(rig), RIG_SHAPE(rows, n)));
        fill_keys(rig, c.keys, (key_pattern)(draw % KEY_PATTERNS));
        c.options.descending = rig_chance(rig, 50);
        c.options.in_place = rig_chance(rig, 50);
        c.options.index_type = rig_index_type(rig);
        if (rig_chance(rig, 40))
            c.payload =
                rig_new_bytes(rig, "payload", 1 + (size_t)rig_below(rig, 16), RIG_SHAPE(rows, n));
        assert_check(check_sort(rig, &c));
    }
}

/* On a serial device, they go abreast. Few random cases have so many. */
static void many_short_rows_sort_along_any_axis(void **state) {
    (void)state;
    skip_if_small();
    for (int draw = 0; draw < 24; ++draw) {
        rig_start(rig, (uint64_t)draw);
        rig->switches.strategy = "sort_merge";
        rig->scramble = rig_chance(rig, 50);
        const int64_t inner = draw % 2 ? 1 : 2 + rig_below(rig, 40);
        const int64_t shape[] = {1 + 300 / inner, 33 - draw * 4 / 3, inner};
        sort_case c = sort_of(rig_new(rig, "keys", rig_type(rig), 3, shape));
        fill_keys(rig, c.keys, (key_pattern)rig_below(rig, KEY_PATTERNS));
        c.options.axis = 1;
        c.options.in_place = rig_chance(rig, 50);
        c.options.index_type = rig_index_type(rig);
        if (rig_chance(rig, 50))
            c.payload = rig_new_bytes(rig, "payload", 1 + (size_t)rig_below(rig, 16), 3, shape);
        assert_check(check_sort(rig, &c));
    }
}

TEST_GROUP(sort, device_test(long_rows_sort_by_digits),
           device_test(many_short_rows_sort_along_any_axis),
           device_test(many_short_segments_sort_in_long_rows),
           device_test(rows_in_parts_sort_with_any_keys_segments_and_payload),
           device_test(an_in_place_sort_may_overlap_its_input_anyhow),
           device_test(the_two_zeros_tie_and_keep_their_signs), device_test(an_empty_tensor_sorts),
           device_test(there_may_be_more_than_65535_rows),
           device_test(gaps_are_copied_and_offsets_are_clamped),
           device_test(a_long_row_sorts_in_place_with_its_payload))
