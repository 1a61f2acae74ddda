/* What every test file shares. */
#ifndef TOPSEL_SUITE_H
#define TOPSEL_SUITE_H

#include "checks.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// NOLINTNEXTLINE(bugprone-sizeof-expression): the elements may be pointers
#define COUNT(array) ((int64_t)(sizeof(array) / sizeof *(array)))

typedef struct {
    uint64_t seed;
    int cases;    /* random ones for each strategy */
    int64_t runs; /* of the soak test */
    bool small;   /* for tools that run kernels slowly */
} suite_settings;

extern suite_settings settings;

/* One rig and context serve every test, so each kernel is built once. */
extern test_rig *const rig;

/* The set-up of a test that needs the device. */
int start_rig(void **state);

#define device_test(function) cmocka_unit_test_setup(function, start_rig)

#define assert_check(call)                                                                         \
    do {                                                                                           \
        if (!(call))                                                                               \
            fail_msg("%s\n%s", rig->failure, topsel_plan_describe(rig->plan));                     \
    } while (0)

#define assert_ok(call) assert_check(rig_ok(rig, (call)))

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" lacks \"%s\"", text, part);                                           \
    } while (0)

#define assert_near(found, expected, tolerance)                                                    \
    do {                                                                                           \
        const double found_ = (double)(found), expected_ = (double)(expected);                     \
        if (!(fabs(found_ - expected_) <= (tolerance)))                                            \
            fail_msg("%s is %.10g, not %.10g", #found, found_, expected_);                         \
    } while (0)

#define skip_if_small()                                                                            \
    do {                                                                                           \
        if (settings.small)                                                                        \
            skip();                                                                                \
    } while (0)

/* A count and an array of numbers, as two arguments. */
#define VALUES(...)                                                                                \
    COUNT(((double[]){__VA_ARGS__})), (double[]) {                                                 \
        __VA_ARGS__                                                                                \
    }

/* An array of `width` columns, or of one dimension if that is 0. */
rig_array *array_of(const char *name, topsel_type type, int64_t width, int64_t count,
                    const double *values);

/* The first elements that the device left in `array`. */
void assert_found(const rig_array *array, int64_t count, const double *values);

// clang-format off
#define TEST_GROUPS(f)                                                                             \
    f(planner) f(bounds) f(footprint) f(maths) f(overlap) f(cache) f(collectives) f(strategies)    \
    f(topk) f(sort) f(gather) f(overflow) f(nms) f(detect) f(recorded) f(errors) f(runtime)        \
    f(profile) f(cuda) f(opencl) f(digest) f(garbage) f(threads) f(soak)
// clang-format on

#define DECLARE_GROUP(name) int run_##name##_tests(void);
TEST_GROUPS(DECLARE_GROUP)

#define TEST_GROUP(name, ...)                                                                      \
    int run_##name##_tests(void) {                                                                 \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests_name(#name, tests, NULL, NULL);                              \
    }

#endif
