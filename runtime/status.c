#include "status.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last_error[TOPSEL_MESSAGE_BYTES];

const char *topsel_last_error(void) {
    return last_error;
}

const char *topsel_version(void) {
    return TOPSEL_VERSION;
}

void topsel_set_error(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(last_error, sizeof last_error, format, values);
    va_end(values);
}

topsel_status topsel_check_struct(const char *name, size_t struct_size, size_t expected) {
    TOPSEL_REQUIRE(struct_size == expected,
                   "%s->struct_size is %zu, not %zu: fill the struct with its _init call, from "
                   "headers no newer than this library (" TOPSEL_VERSION ")",
                   name, struct_size, expected);
    return TOPSEL_OK;
}

topsel_status topsel_check_range(const char *name, int64_t value, int64_t least, int64_t most) {
    TOPSEL_REQUIRE(value >= least && value <= most,
                   "%s is %" PRId64 ", outside [%" PRId64 ", %" PRId64 "]", name, value, least,
                   most);
    return TOPSEL_OK;
}

topsel_status topsel_check_size(const char *name, int64_t value) {
    TOPSEL_REQUIRE(value >= 0, "%s is %" PRId64 ", and must not be negative", name, value);
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT, value <= TOPSEL_MAX_AXIS,
                      "%s is %" PRId64 ", above the limit of %d", name, value, TOPSEL_MAX_AXIS);
    return TOPSEL_OK;
}

topsel_status topsel_override(const char *name, const int64_t *override, int64_t *value) {
    if (override) {
        TOPSEL_REQUIRE(*override >= 0 && *override <= *value,
                       "%s is %" PRId64 ", outside the plan's range [0, %" PRId64 "]", name,
                       *override, *value);
        *value = *override;
    }
    return TOPSEL_OK;
}
