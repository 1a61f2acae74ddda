#include "suite.h"

static test_rig own;
static int times_logged;

static void count_times(void *user, topsel_log_level level, const char *message) {
    (void)user;
    times_logged += level == TOPSEL_LOG_TIMES && strstr(message, "time topsel_gather: ") &&
                    !strstr(message, "nan");
}

/* Gathers `runs` times, with one launch each, in a new context. */
static void gather_in(topsel_context_options options, int runs) {
    options.struct_size = sizeof options;
    options.device = topsel_context_device(rig->context)->id;
    options.log = count_times;
    times_logged = 0;
    assert_ok(topsel_context_create(&options, &own.context));
    rig_array *table = rig_new(&own, "table", TOPSEL_F32, RIG_SHAPE(1, 4));
    rig_array *indices = rig_new(&own, "indices", TOPSEL_I32, RIG_SHAPE(1, 3));
    assert_true(check_gather(&own, indices, &table, 1, 0));
    const topsel_gather_args args = {sizeof args, indices->data, &table->data,
                                     .outputs = &own.arrays[2]->data};
    for (int i = 1; i < runs; ++i)
        assert_ok(topsel_gather_run(own.plan, &args, (topsel_buffer){0}, NULL));
}

static int close_own(void **state) {
    (void)state;
    topsel_wait(own.context, NULL);
    rig_start(&own, 0);
    topsel_context_destroy(own.context);
    return 0;
}

static topsel_launch_time times[5000];
static size_t count;

static void each_launch_is_read_once(void **state) {
    (void)state;
    gather_in((topsel_context_options){.profile = true}, 3);
    assert_ok(topsel_profile_read(own.context, times, 2, &count));
    assert_int_equal(count, 2);
    assert_ok(topsel_profile_read(own.context, times + 2, 100, &count));
    assert_int_equal(count, 1);
    for (int i = 0; i < 3; ++i) {
        assert_string_equal(times[i].kernel, "topsel_gather");
        assert_int_equal(times[i].groups, 1);
        assert_true(times[i].microseconds > 0 && times[i].microseconds < 6e7);
    }
    assert_int_equal(times_logged, 0);
}

static void only_the_latest_launches_are_kept(void **state) {
    (void)state;
    gather_in((topsel_context_options){.profile = true}, 4200);
    assert_ok(topsel_profile_read(own.context, times, COUNT(times), &count));
    assert_int_equal(count, 4096);
}

static void the_log_has_times_without_the_profile_option(void **state) {
    (void)state;
    gather_in((topsel_context_options){.log_level = TOPSEL_LOG_TIMES}, 3);
    assert_ok(topsel_wait(own.context, NULL));
    assert_int_equal(times_logged, 3);
    assert_int_equal(topsel_profile_read(own.context, times, 1, &count), TOPSEL_ERROR_ARGUMENT);
    assert_contains(topsel_last_error(), "profile option");
}

#define profile_test(function) cmocka_unit_test_setup_teardown(function, start_rig, close_own)
TEST_GROUP(profile, profile_test(each_launch_is_read_once),
           profile_test(only_the_latest_launches_are_kept),
           profile_test(the_log_has_times_without_the_profile_option))
