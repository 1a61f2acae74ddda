/* Repeats a statement with each strategy of an operation forced in turn. */
#ifndef TOPSEL_EACH_STRATEGY_H
#define TOPSEL_EACH_STRATEGY_H

#include "suite.h"

/* Forces the next one from `*index` on. After the last, it forces none and returns false. */
static inline bool force_next(const char *prefix, size_t *index) {
    const char *name = topsel_strategy_at((*index)++);
    while (name && strncmp(name, prefix, strlen(prefix)) != 0)
        name = topsel_strategy_at((*index)++);
    rig->switches.strategy = name;
    return name;
}

/* Takes a check's result. False if the forced strategy declined the case; any other failure fails
 * the test. */
static inline bool was_taken(bool right) {
    if (strstr(rig->failure, "switches.strategy is"))
        return false;
    assert_check(right);
    return true;
}

#define WITH_EACH_STRATEGY(prefix) for (size_t forced = 0; force_next(prefix, &forced);)
#define WITH_EACH_NMS WITH_EACH_STRATEGY("nms_")

#endif
