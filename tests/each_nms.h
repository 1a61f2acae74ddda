/* Repeats a statement with each strategy of NMS forced in turn. */
#ifndef TOPSEL_EACH_NMS_H
#define TOPSEL_EACH_NMS_H

#include "suite.h"

/* Forces the next one from `*index` on. After the last, it forces none and returns false. */
static inline bool force_next_nms(size_t *index) {
    const char *name = topsel_strategy_at((*index)++);
    while (name && strncmp(name, "nms_", 4) != 0)
        name = topsel_strategy_at((*index)++);
    rig->switches.strategy = name;
    return name;
}

#define WITH_EACH_NMS for (size_t nms_index = 0; force_next_nms(&nms_index);)

#endif
