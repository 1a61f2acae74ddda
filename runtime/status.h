/* Failures and their messages. */
#ifndef TOPSEL_STATUS_H
#define TOPSEL_STATUS_H

#include <inttypes.h>
#include <topsel/topsel.h>

#define TOPSEL_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
// NOLINTNEXTLINE(bugprone-sizeof-expression): the elements may be pointers
#define TOPSEL_COUNT(array) (sizeof(array) / sizeof *(array))

enum { TOPSEL_MESSAGE_BYTES = 1024 };

void topsel_set_error(const char *format, ...) TOPSEL_PRINTF(1);

/* Sets this thread's message, and has the value `status`. */
#define TOPSEL_FAIL(status, ...) (topsel_set_error(__VA_ARGS__), (status))
#define TOPSEL_OUT_OF_MEMORY() TOPSEL_FAIL(TOPSEL_ERROR_MEMORY, "out of host memory")

/* Each of these returns from the calling function on failure. */
#define TOPSEL_TRY(call)                                                                           \
    do {                                                                                           \
        const topsel_status tried = (call);                                                        \
        if (tried != TOPSEL_OK)                                                                    \
            return tried;                                                                          \
    } while (0)
#define TOPSEL_REQUIRE_OR(status, condition, ...)                                                  \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return TOPSEL_FAIL(status, __VA_ARGS__);                                               \
    } while (0)
#define TOPSEL_REQUIRE(condition, ...)                                                             \
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_ARGUMENT, condition, __VA_ARGS__)
#define TOPSEL_REQUIRE_POINTER(pointer) TOPSEL_REQUIRE(pointer, "%s is NULL", #pointer)
#define TOPSEL_REQUIRE_STRUCT(pointer)                                                             \
    do {                                                                                           \
        TOPSEL_REQUIRE_POINTER(pointer);                                                           \
        TOPSEL_TRY(topsel_check_struct(#pointer, (pointer)->struct_size, sizeof *(pointer)));      \
    } while (0)

topsel_status topsel_check_struct(const char *name, size_t struct_size, size_t expected);

topsel_status topsel_check_range(const char *name, int64_t value, int64_t least, int64_t most);

/* A count of elements: not negative, and within the limit of an axis. */
topsel_status topsel_check_size(const char *name, int64_t value);

/* Applies a run's `override`, if there is one, to `*value`, which holds the plan's bound. */
topsel_status topsel_override(const char *name, const int64_t *override, int64_t *value);

#endif
