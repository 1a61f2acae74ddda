/* The back ends under every fault, and what a run asks of the driver. */
#include "fixed_cases.h"
#include "mock.h"
#include "suite.h"

#include "context.h"

#include <CL/cl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static test_rig own;
test_rig *const rig = &own;

static const mock_driver *driver;
static const rig_call *call_in_hand;

#define WITH_EACH_DRIVER for (size_t driver_index = 0; (driver = mock_drivers[driver_index++]);)

static void arm(mock_fault fault, long countdown) {
    mock.fault = fault;
    mock.countdown = countdown;
    mock.failed = NULL;
    mock.launches = 0;
}

static topsel_status open_context(topsel_context_options options, bool adopted) {
    options.struct_size = sizeof options;
    options.cache_dir = options.cache_dir ? options.cache_dir : "";
    options.device = adopted ? NULL : driver->device;
    return (adopted ? driver->adopt : topsel_context_create)(&options, &rig->context);
}

/* A lost CUDA context takes its objects with it. */
static void close_and_assert_tidy(void) {
    rig_start(rig, 0);
    topsel_context_destroy(rig->context);
    rig->context = NULL;
    if (mock_is_lost() && driver != &mock_opencl)
        mock_release_all();
    if (mock.blocks || mock.objects || mock.broken_rule)
        fail_msg("on %s, after %s failed: %ld blocks and %ld objects are left; broken rule: %s",
                 driver->device, mock.failed ? mock.failed : "nothing", mock.blocks, mock.objects,
                 mock.broken_rule ? mock.broken_rule : "none");
    assert_true(!driver->is_undisturbed || driver->is_undisturbed());
    arm(MOCK_FAILS_ONCE, 0);
}

static topsel_status enqueue(const topsel_stream *stream) {
    return rig_enqueue(rig->plan, call_in_hand, stream);
}

/* The runners return false, which ends a check before its oracle. */
static bool use_every_call(test_rig *same, const rig_call *call) {
    static _Alignas(16) char host[32];
    topsel_launch_time time;
    topsel_buffer wrapped = {0};
    size_t count;
    call_in_hand = call;
    if (rig_ok(same, driver->on_stream(enqueue)) &&
        rig_ok(same, topsel_profile_read(same->context, &time, 1, &count)) &&
        rig_ok(same, topsel_wrap(same->context, host + 1, 16, &wrapped)))
        rig_ok(same, topsel_read(same->context, host + 1, wrapped, 16, NULL));
    topsel_free(same->context, wrapped);
    rig_download(same);
    return false;
}

typedef struct {
    const char *name, *cache_dir;
    bool adopted;
} trial;

static topsel_status attempt(const trial *t) {
    if (!rig->context)
        TOPSEL_TRY(open_context(
            (topsel_context_options){.profile = true, .cache_dir = t->cache_dir}, t->adopted));
    rig->runner = use_every_call;
    check_fixed_case(rig, t->name);
    return rig->status;
}

/* Says whether there was such a call. A fault may pass unreported, as the cache's do, only if all
 * the launches are still made. */
static bool survives(const trial *t, mock_fault fault, long number, long launches) {
    arm(fault, number);
    const topsel_status status = attempt(t);
    const char *failed = mock.failed;
    const bool never_opened = failed && strcmp(failed, "mock_clCreateContext") == 0;
    const topsel_status loss = never_opened ? TOPSEL_ERROR_NO_DEVICE : TOPSEL_ERROR_LOST;
    const topsel_status expected = fault == MOCK_LOSES_DEVICE ? loss : TOPSEL_ERROR_MEMORY;
    if (status == TOPSEL_OK ? mock.launches != launches : status != expected || !failed)
        fail_msg("%s on %s, fault %d in call %ld (%s): status %d, %ld launches: %s", t->name,
                 driver->device, fault, number, failed ? failed : "none", status, mock.launches,
                 topsel_last_error());
    if (mock_is_lost() && rig->context) {
        assert_int_equal(topsel_wait(rig->context, NULL), TOPSEL_ERROR_LOST);
        assert_contains(topsel_last_error(), "the context is lost");
    } else if (!mock_is_lost()) {
        arm(fault, 0);
        assert_int_equal(attempt(t), TOPSEL_OK);
        assert_int_equal(mock.launches, launches);
        mock.failed = failed;
        mock.fault = MOCK_FAILS_ONCE;
    }
    close_and_assert_tidy();
    return failed;
}

static void fail_each_call(const trial *t) {
    WITH_EACH_DRIVER {
        assert_int_equal(attempt(t), TOPSEL_OK);
        const long launches = mock.launches;
        close_and_assert_tidy();
        for (mock_fault fault = 0; fault < MOCK_FAULTS; ++fault) {
            long number = 1;
            while (survives(t, fault, number, launches))
                ++number;
            assert_true(launches > 0 && number > 20);
        }
    }
}

static void every_operation_survives_every_fault(void **state) {
    static const char *const names[] = {"top-k of one", "sort with a payload", "gather", "soft NMS",
                                        "IoU",          "centerpoint"};
    for (int i = 0; i < COUNT(names); ++i)
        fail_each_call(&(trial){names[i], "", false});
}

static void an_adopted_context_survives_every_fault(void **state) {
    fail_each_call(&(trial){"gather", "", true});
}

static void the_cache_survives_every_fault(void **state) {
    char folder[] = "/tmp/topsel-cache-XXXXXX", pattern[sizeof folder + 2];
    fail_each_call(&(trial){"gather", "/dev/null/unwritable", false});
    assert_non_null(mkdtemp(folder));
    fail_each_call(&(trial){"gather", folder, false});
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_int_equal(unlink(found.gl_pathv[0]), 0);
    globfree(&found);
    assert_int_equal(rmdir(folder), 0);
}

static void ignore_message(void *user, topsel_log_level level, const char *message) {}

static bool watch_a_run(test_rig *same, const rig_call *call) {
    const mock_state before = mock;
    assert_ok(rig_enqueue(same->plan, call, NULL));
    assert_true(mock.launches > before.launches);
    assert_int_equal(mock.allocations, before.allocations);
    assert_int_equal(mock.waits, before.waits);
    if (!same->context->profile)
        assert_int_equal(mock.objects, before.objects);
    return false;
}

static void a_run_allocates_nothing_and_never_waits(void **state) {
    rig->runner = watch_a_run;
    WITH_EACH_DRIVER {
        for (topsel_log_level level = TOPSEL_LOG_OFF; level <= TOPSEL_LOG_TIMES; ++level) {
            assert_ok(open_context(
                (topsel_context_options){.log_level = level, .log = ignore_message}, false));
            for (size_t i = 0; fixed_case_at(i); ++i) {
                check_fixed_case(rig, fixed_case_at(i));
                assert_int_equal(rig->status, TOPSEL_OK);
            }
            close_and_assert_tidy();
        }
    }
}

static void call_from_the_log(void *user, topsel_log_level level, const char *message) {
    topsel_launch_time time;
    size_t count;
    if (level == TOPSEL_LOG_LAUNCHES)
        assert_int_equal(topsel_wait(rig->context, NULL), TOPSEL_OK);
    if (level == TOPSEL_LOG_TIMES) {
        assert_int_equal(topsel_profile_read(rig->context, &time, 1, &count), TOPSEL_OK);
        *(size_t *)user += count;
    }
}

static void a_log_callback_may_call_topsel(void **state) {
    WITH_EACH_DRIVER {
        size_t read_in_the_log = 0;
        const topsel_context_options options = {.log_level = TOPSEL_LOG_TIMES,
                                                .log = call_from_the_log,
                                                .log_user = &read_in_the_log,
                                                .profile = true};
        assert_ok(open_context(options, false));
        assert_int_equal(attempt(&(trial){.name = "yolov8"}), TOPSEL_OK);
        /* The case itself reads the first. */
        assert_int_equal(read_in_the_log + 1, mock.launches);
        close_and_assert_tidy();
    }
}

static void a_failed_build_quotes_the_compiler(void **state) {
    driver = &mock_opencl;
    mock_build_log = "line 7: no such type";
    const topsel_status status = attempt(&(trial){.name = "gather"});
    mock_build_log = NULL;
    assert_int_equal(status, TOPSEL_ERROR_DEVICE);
    assert_contains(rig->failure, "building gather.c failed: line 7: no such type");
    close_and_assert_tidy();
}

static void an_unfit_opencl_device_is_left_out_with_its_reason(void **state) {
    static const char *const reasons[] = {"lacks OpenCL 1.2",     "is not available",
                                          "has no compiler",      "is big-endian",
                                          "lacks IEEE",           "1024 bytes of kernel arguments",
                                          "lacks 64-bit integers"};
    driver = &mock_opencl;
    assert_int_equal(topsel_opencl_backend.list()->count, 1);
    for (int i = 0; i < COUNT(reasons); ++i) {
        assert_int_equal(mock_opencl_adopt(i, NULL, &rig->context), TOPSEL_ERROR_NO_DEVICE);
        assert_contains(topsel_last_error(), reasons[i]);
    }
    close_and_assert_tidy();
}

static void a_buffer_that_lacks_resources_is_out_of_memory(void **state) {
    topsel_buffer buffer;
    driver = &mock_opencl;
    assert_ok(open_context((topsel_context_options){0}, false));
    arm(MOCK_FAILS_ONCE, 1);
    mock.opencl_error = CL_OUT_OF_RESOURCES;
    const topsel_status status = topsel_alloc(rig->context, 16, &buffer);
    mock.opencl_error = 0;
    assert_int_equal(status, TOPSEL_ERROR_MEMORY);
    close_and_assert_tidy();
}

/* The rows are all the same memory, so they fit the largest allocation. Each takes a group. */
static topsel_status plan_topk(int64_t rows) {
    topsel_topk_options options;
    topsel_topk_options_init(&options);
    options.input = (topsel_tensor){TOPSEL_F32, 2, {rows, 1 << 14}, (int64_t[]){0, 1}};
    options.k = 4;
    options.switches.strategy = "topk_radix";
    rig_start(rig, 0);
    return topsel_topk_plan(rig->context, &options, &rig->plan);
}

static void a_launch_must_fit_a_32_bit_device(void **state) {
    driver = &mock_opencl;
    assert_ok(open_context((topsel_context_options){0}, false));
    assert_int_equal(plan_topk(1 << 20), TOPSEL_OK);
    assert_int_equal(plan_topk(1 << 27), TOPSEL_ERROR_LIMIT);
    assert_contains(topsel_last_error(), "groups, above the limit");
    close_and_assert_tidy();
}

static void a_captured_stream_is_never_copied_on_or_waited_for(void **state) {
    char host[16] = {0};
    topsel_buffer buffer;
    if (!mock_drivers[1]) {
        skip();
        return;
    }
    driver = mock_drivers[1];
    assert_ok(open_context((topsel_context_options){0}, false));
    assert_ok(topsel_alloc(rig->context, sizeof host, &buffer));
    mock.capturing = true;
    const topsel_status statuses[] = {topsel_write(rig->context, buffer, host, sizeof host, NULL),
                                      topsel_read(rig->context, host, buffer, sizeof host, NULL),
                                      topsel_wait(rig->context, NULL)};
    mock.capturing = false;
    for (int i = 0; i < COUNT(statuses); ++i)
        assert_int_equal(statuses[i], TOPSEL_ERROR_ARGUMENT);
    assert_contains(topsel_last_error(), "the stream is being captured");
    topsel_free(rig->context, buffer);
    close_and_assert_tidy();
}

/* A process lists its devices once, so each listing has a child, before this one has listed. */
static int in_child(int (*work)(void)) {
    const pid_t child = fork();
    if (!child)
        _exit(work());
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

enum { WRONG = 1, LISTED_OR_EXPLAINED, UNHARMED };

static int list_devices(void) {
    const topsel_device_list *list =
        (driver == &mock_opencl ? &topsel_opencl_backend : &topsel_cuda_backend)->list();
    const topsel_device *info = &list->devices[0].info;
    const bool whole =
        info->compute_units == 4 && info->max_group_size == 256 && info->local_memory == 16384;
    if (mock.blocks || mock.broken_rule || (list->count ? !whole : !*list->advice))
        return WRONG;
    return mock.failed ? LISTED_OR_EXPLAINED : UNHARMED;
}

static void the_device_list_survives_every_fault(void **state) {
    WITH_EACH_DRIVER {
        long number = 0;
        int result;
        do
            arm(MOCK_FAILS_ONCE, ++number);
        while ((result = in_child(list_devices)) == LISTED_OR_EXPLAINED);
        arm(MOCK_FAILS_ONCE, 0);
        assert_int_equal(result, UNHARMED);
        assert_true(number > 10);
    }
}

static int keeps_the_last_error(void) {
    topsel_context_create(NULL, NULL);
    for (size_t i = 0; topsel_device_at(i); ++i)
        continue;
    return strcmp(topsel_last_error(), "context is NULL") == 0;
}

static void listing_unfit_devices_keeps_the_last_error(void **state) {
    assert_true(in_child(keeps_the_last_error));
}

static int blames_the_driver(void) {
    mock.absent = "cuLaunchKernelEx";
    const topsel_device_list *list = topsel_cuda_backend.list();
    return list->wasted_gpu && strstr(list->advice, "update the driver");
}

static void a_cuda_driver_that_lacks_a_function_is_called_old(void **state) {
    if (!mock_drivers[1])
        skip();
    assert_true(in_child(blames_the_driver));
}

int main(void) {
    unsetenv("TOPSEL_OPENCL_LIBRARY");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_list_survives_every_fault),
        cmocka_unit_test(listing_unfit_devices_keeps_the_last_error),
        cmocka_unit_test(a_cuda_driver_that_lacks_a_function_is_called_old),
        cmocka_unit_test(an_unfit_opencl_device_is_left_out_with_its_reason),
        cmocka_unit_test(a_buffer_that_lacks_resources_is_out_of_memory),
        cmocka_unit_test(a_launch_must_fit_a_32_bit_device),
        cmocka_unit_test(a_captured_stream_is_never_copied_on_or_waited_for),
        cmocka_unit_test(every_operation_survives_every_fault),
        cmocka_unit_test(an_adopted_context_survives_every_fault),
        cmocka_unit_test(the_cache_survives_every_fault),
        cmocka_unit_test(a_run_allocates_nothing_and_never_waits),
        cmocka_unit_test(a_log_callback_may_call_topsel),
        cmocka_unit_test(a_failed_build_quotes_the_compiler)};
    return cmocka_run_group_tests_name("mocked", tests, NULL, NULL);
}
