/* Devices, contexts, memory, logs and plans. */
#include "fixed_cases.h"
#include "spy.h"
#include "suite.h"

#include "context.h"

#include <stdio.h>
#include <stdlib.h>

static topsel_context_options same_device(void) {
    return (topsel_context_options){sizeof(topsel_context_options),
                                    .device = topsel_context_device(rig->context)->id};
}

static topk_case top_three(void) {
    topk_case c = {.input = rig_new(rig, "keys", TOPSEL_F32, RIG_SHAPE(2, 700, 3))};
    topsel_topk_options_init(&c.options);
    c.options.axis = 1;
    c.options.k = 3;
    return c;
}

static void a_missing_device_is_an_error_and_never_a_fallback(void **state) {
    (void)state;
    static const char *const names[] = {"cuda:77", "opencl:77", "opencl:", "vulkan:0", "cuda"};
    for (int i = 0; i < COUNT(names); ++i) {
        topsel_context *context;
        const topsel_context_options options = {sizeof options, .device = names[i]};
        assert_int_equal(topsel_context_create(&options, &context),
                         i < 3 ? TOPSEL_ERROR_NO_DEVICE : TOPSEL_ERROR_ARGUMENT);
        assert_contains(topsel_last_error(), names[i]);
        assert_null(context);
    }
}

static void the_open_device_is_listed(void **state) {
    (void)state;
    int matches = 0;
    for (size_t i = 0; topsel_device_at(i); ++i)
        matches += strcmp(topsel_device_at(i)->id, topsel_context_device(rig->context)->id) == 0;
    assert_int_equal(matches, 1);
}

static void a_plan_says_what_it_chose_and_why(void **state) {
    (void)state;
    topk_case c = top_three();
    rig->switches.local_memory = 4096;
    rig->switches.strategy = "topk_radix";
    rig->switches.capabilities_off |= TOPSEL_CAPABILITY_SERIAL;
    assert_check(check_topk(rig, &c));
    const char *text = topsel_plan_describe(rig->plan);
    assert_contains(text, "4096 local bytes");
    assert_contains(text, "strategy topk_radix: chunk ");
    assert_contains(text, "not chunk 3, 1 x 700 along the axis, 2 tiles: ");
    assert_contains(text, " local bytes do not fit");
    assert_contains(text, "not topk_best: k is above 1");
    assert_contains(text, "not topk_sort: another is forced");
    assert_contains(text, "launch topsel_topk_radix: ");
}

static void append_log(void *user, topsel_log_level level, const char *message) {
    fprintf(user, "%d %s\n", level, message);
}

static void the_log_gets_plans_and_launches_and_the_environment_sets_defaults(void **state) {
    (void)state;
    static char text[8192];
    static test_rig own;
    topsel_context_options options = same_device();
    options.log = append_log;
    options.log_user = fmemopen(text, sizeof text, "w");
    setenv("TOPSEL_LOG", "launches", 1);
    setenv("TOPSEL_LOCAL_MEMORY", "5k", 1);
    assert_int_equal(topsel_context_create(&options, &own.context), TOPSEL_ERROR_ARGUMENT);
    assert_contains(topsel_last_error(), "TOPSEL_LOCAL_MEMORY is \"5k\"");
    setenv("TOPSEL_LOCAL_MEMORY", "5000", 1);
    const topsel_status status = topsel_context_create(&options, &own.context);
    unsetenv("TOPSEL_LOG");
    unsetenv("TOPSEL_LOCAL_MEMORY");
    assert_ok(status);
    sort_case c = {.keys = rig_new(&own, "keys", TOPSEL_F32, RIG_SHAPE(9))};
    topsel_sort_options_init(&c.options);
    assert_true(check_sort(&own, &c));
    rig_start(&own, 0);
    topsel_context_destroy(own.context);
    fclose(options.log_user);
    assert_contains(text, "2 sort on ");
    assert_contains(text, "5000 local bytes");
    assert_contains(text, "3 launch topsel_sort_");
}

static const topsel_backend *real;

static topsel_status find_cramped(void *session, void *module, const char *name,
                                  topsel_function *function) {
    const topsel_status status = real->find(session, module, name, function);
    function->max_group_size = 100;
    function->static_local_bytes = 1000;
    return status;
}

static void a_kernel_with_lower_limits_makes_the_plan_start_again(void **state) {
    (void)state;
    topsel_context *shared = rig->context, *own;
    const topsel_context_options options = same_device();
    assert_ok(topsel_context_create(&options, &own));
    real = own->device.backend;
    topsel_backend cramped = *real;
    cramped.find = find_cramped;
    own->device.backend = &cramped;
    rig->context = own;
    topk_case c = top_three();
    rig->switches.capabilities_off |= TOPSEL_CAPABILITY_SERIAL;
    const bool good = check_topk(rig, &c);
    const bool lowered =
        strstr(topsel_plan_describe(rig->plan), "(1000 reserved), groups up to 64");
    rig_start(rig, 0);
    rig->context = shared;
    topsel_context_destroy(own);
    assert_true(good && lowered);
}

static bool run_in_wrapped_workspace(test_rig *own, const rig_call *call) {
    rig_call moved = *call;
    uint8_t *host = must_allocate(call->workspace.size + 1, 1);
    const bool good =
        rig_ok(own, topsel_wrap(own->context, host + 1, call->workspace.size, &moved.workspace)) &&
        rig_ok(own, rig_enqueue(own->plan, &moved, NULL)) &&
        rig_ok(own, topsel_wait(own->context, NULL));
    topsel_free(own->context, moved.workspace);
    free(host);
    return good;
}

static void a_wrapped_workspace_may_have_any_address(void **state) {
    (void)state;
    rig->runner = run_in_wrapped_workspace;
    assert_check(check_fixed_case(rig, "pointpillars-openpcdet"));
    assert_check(check_fixed_case(rig, "top-k with ties"));
}

static int launches_left;

static topsel_status launch_a_few(const topsel_queue *queue, void *function,
                                  const topsel_launch *launch, topsel_timer *timer) {
    return launches_left-- ? real->launch(queue, function, launch, timer)
                           : TOPSEL_FAIL(TOPSEL_ERROR_MEMORY, "no room");
}

static bool run_after_a_failure(test_rig *own, const rig_call *call) {
    real = own->context->device.backend;
    topsel_backend failing = *real;
    failing.launch = launch_a_few;
    own->context->device.backend = &failing;
    const topsel_status status = rig_enqueue(own->plan, call, NULL);
    own->context->device.backend = real;
    assert_int_equal(status, launches_left < 0 ? TOPSEL_ERROR_MEMORY : TOPSEL_OK);
    return rig_ok(own, rig_enqueue(own->plan, call, NULL));
}

static void a_run_that_fails_at_any_launch_does_not_spoil_the_next(void **state) {
    (void)state;
    rig->runner = run_after_a_failure;
    int failing = 0;
    do {
        launches_left = failing++;
        assert_check(check_fixed_case(rig, "yolov8"));
    } while (launches_left < 0);
    assert_true(failing > 2);
}

static void wrapped_host_memory_is_read_and_written(void **state) {
    (void)state;
    int32_t *host = must_allocate(9, sizeof *host), *keys = host + 1;
    topsel_buffer buffer, workspace;
    assert_ok(topsel_wrap(rig->context, keys, 32, &buffer));
    const topsel_sort_options options = {sizeof options,
                                         {TOPSEL_I32, 1, {4}, NULL},
                                         .index_type = TOPSEL_I32,
                                         .offset_type = TOPSEL_I32,
                                         .switches = rig->switches};
    const topsel_sort_args args = {sizeof args, .keys = {{buffer.handle, 0, 16}, NULL},
                                   .sorted_keys = {{buffer.handle, 16, 16}, NULL}};
    assert_ok(topsel_sort_plan(rig->context, &options, &rig->plan));
    assert_ok(topsel_plan_alloc_workspace(rig->plan, &workspace));
    for (int32_t round = 0; round < 2; ++round) {
        memcpy(keys, (int32_t[]){7, round, -5, 3}, 16);
        assert_ok(topsel_write(rig->context, buffer, keys, 32, NULL));
        assert_ok(topsel_sort_run(rig->plan, &args, workspace, NULL));
        assert_ok(topsel_read(rig->context, keys, buffer, 32, NULL));
        assert_memory_equal(keys + 4, ((int32_t[]){-5, round, 3, 7}), 16);
    }
    topsel_free(rig->context, workspace);
    topsel_free(rig->context, buffer);
    free(host);
}

static void an_imagined_device_plans_and_runs_nothing(void **state) {
    (void)state;
    topsel_device device = {.is_gpu = true,
                            .compute_units = 3,
                            .max_group_size = 128,
                            .local_memory = 8192,
                            .max_allocation = 1 << 30};
    topsel_context *context;
    topsel_plan *plan;
    topsel_buffer buffer;
    topsel_sort_options options;
    topsel_sort_options_init(&options);
    options.keys = (topsel_tensor){TOPSEL_F32, 1, {1000}, NULL};
    assert_int_equal(topsel_context_imagine(&device, NULL, &context), TOPSEL_OK);
    assert_int_equal(topsel_sort_plan(context, &options, &plan), TOPSEL_OK);
    assert_contains(topsel_plan_describe(plan), "imagined: 3 compute units, 8192 local bytes");
    assert_int_equal(topsel_alloc(context, 8, &buffer), TOPSEL_ERROR_NO_DEVICE);
    assert_int_equal(topsel_wait(context, NULL), TOPSEL_ERROR_NO_DEVICE);
    topsel_plan_destroy(plan);
    topsel_context_destroy(context);
    device.compute_units = 0;
    assert_int_equal(topsel_context_imagine(&device, NULL, &context), TOPSEL_ERROR_ARGUMENT);
    assert_contains(topsel_last_error(), "compute_units is 0");
}

static topsel_context *imagine_vast(void) {
    const topsel_device device = {.is_gpu = true,
                                  .compute_units = 64,
                                  .max_group_size = 64,
                                  .local_memory = 4096,
                                  .max_allocation = UINT64_C(1) << 40};
    topsel_context *context;
    assert_int_equal(topsel_context_imagine(&device, NULL, &context), TOPSEL_OK);
    return context;
}

static void the_largest_nms_has_a_bounded_number_of_launches(void **state) {
    (void)state;
    topsel_context *context = imagine_vast();
    topsel_plan *plan;
    topsel_nms_options options;
    topsel_nms_options_init(&options);
    options.boxes = (topsel_tensor){TOPSEL_F32, 2, {1 << 28, 4}, NULL};
    options.switches.strategy = "nms_windows";
    assert_int_equal(topsel_nms_plan(context, &options, &plan), TOPSEL_OK);
    int lines = 0;
    for (const char *text = topsel_plan_describe(plan); *text; ++text)
        lines += *text == '\n';
    assert_in_range(lines, 1000, 10000);
    topsel_plan_destroy(plan);
    topsel_context_destroy(context);
}

static void count_launch(const topsel_launch *launch) {
    (void)launch;
    --launches_left;
}

/* The second table's gaps turn scraps of 16 bytes into single ones. */
static void a_run_that_needs_too_many_groups_enqueues_nothing(void **state) {
    (void)state;
    topsel_context *context = imagine_vast();
    topsel_plan *plan;
    const topsel_tensor tables[] = {{TOPSEL_U8, 2, {1, 2}, NULL},
                                    {TOPSEL_U8, 3, {1, 2, 1024}, NULL}};
    const topsel_gather_options options = {
        sizeof options, {TOPSEL_I32, 2, {1, 1 << 30}, NULL}, tables, .table_count = 2};
    assert_int_equal(topsel_gather_plan(context, &options, &plan), TOPSEL_OK);
    char handles[5];
    topsel_data data[5];
    for (int i = 0; i < 5; ++i)
        data[i] = (topsel_data){{&handles[i], 0, SIZE_MAX}, NULL};
    data[2].strides = (int64_t[]){0, 2048, 2};
    const topsel_gather_args args = {sizeof args, data[0], data + 1, .outputs = data + 3};
    launches_left = 0;
    spy_listener = count_launch;
    spy_enter(context);
    assert_int_equal(topsel_gather_run(plan, &args, (topsel_buffer){0}, NULL), TOPSEL_ERROR_LIMIT);
    spy_leave(context);
    spy_listener = NULL;
    assert_contains(topsel_last_error(), "groups, above the limit");
    assert_int_equal(launches_left, 0);
    topsel_plan_destroy(plan);
    topsel_context_destroy(context);
}

TEST_GROUP(runtime, cmocka_unit_test(a_run_that_needs_too_many_groups_enqueues_nothing),
           cmocka_unit_test(the_largest_nms_has_a_bounded_number_of_launches),
           cmocka_unit_test(an_imagined_device_plans_and_runs_nothing),
           cmocka_unit_test(a_missing_device_is_an_error_and_never_a_fallback),
           device_test(the_open_device_is_listed), device_test(a_plan_says_what_it_chose_and_why),
           device_test(the_log_gets_plans_and_launches_and_the_environment_sets_defaults),
           device_test(a_kernel_with_lower_limits_makes_the_plan_start_again),
           device_test(a_wrapped_workspace_may_have_any_address),
           device_test(a_run_that_fails_at_any_launch_does_not_spoil_the_next),
           device_test(wrapped_host_memory_is_read_and_written))
