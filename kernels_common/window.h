/* A window of an image's ranking, which three launches suppress. The first lines its members up,
 * and beats those that conflict with boxes kept before. The second lists each member's rivals: the
 * better members that it conflicts with. The third settles it from those lists, in one group. */
#ifndef TOPSEL_WINDOW_H
#define TOPSEL_WINDOW_H

#include "kept_index.h"

/* A member's summary is 0 if it has no rival, or this, or its count of rivals and the best one. */
#define TOPSEL_BEATEN 0xFFFFU
#define TOPSEL_ONE_RIVAL 0x10000U
#define TOPSEL_RIVAL_COUNT(summary) ((summary) >> 16)
#define TOPSEL_BEST_RIVAL(summary) ((summary)&0xFFFFU)

typedef struct {
    TOPSEL_GLOBAL topsel_progress *progress;
    TOPSEL_GLOBAL topsel_shape *shapes; /* they follow those of the kept boxes */
    TOPSEL_GLOBAL topsel_bounds *cores; /* which meet if their members may conflict */
    TOPSEL_GLOBAL uint32_t *numbers, *summaries;
    TOPSEL_GLOBAL topsel_wide *lists; /* [vector][member] */
    uint32_t kept;                    /* before the window */
    uint32_t members, vectors;
} topsel_window;

TOPSEL_FUNC topsel_window topsel_open_window(const topsel_result_params *params,
                                             const topsel_result_buffers *buffers,
                                             const topsel_ranking *ranking) {
    const topsel_window_params own = params->window;
    const topsel_window_layout layout = own.layout;
    const topsel_pointer at =
        buffers->at[TOPSEL_RESULT_WINDOW] + (uint64_t)ranking->image * layout.bytes;
    const uint32_t kept = own.base ? TOPSEL_AS(topsel_progress, at)->kept : 0;
    const uint32_t left =
        kept < params->most_kept ? TOPSEL_MAX(ranking->size, own.base) - own.base : 0;
    const topsel_window window = {TOPSEL_AS(topsel_progress, at),
                                  TOPSEL_AS(topsel_shape, buffers->at[TOPSEL_RESULT_SHAPES]) +
                                      ((uint64_t)ranking->image * params->room + kept),
                                  TOPSEL_AS(topsel_bounds, at + layout.cores),
                                  TOPSEL_AS(uint32_t, at + layout.numbers),
                                  TOPSEL_AS(uint32_t, at + layout.summaries),
                                  TOPSEL_AS(topsel_wide, at + layout.lists),
                                  kept,
                                  TOPSEL_MIN(left, own.size),
                                  own.vectors};
    return window;
}

/* Whether each member's list has this slot. Its count also includes the rivals that did not fit. */
TOPSEL_FUNC bool topsel_list_holds(const topsel_window *window, uint32_t slot) {
    return (slot / TOPSEL_VECTOR_RIVALS + 1) * window->members <= window->vectors;
}

/* Says whether it had room. */
TOPSEL_FUNC bool topsel_list_rival(const topsel_window *window, uint32_t member, uint32_t slot,
                                   uint32_t rival) {
    TOPSEL_GLOBAL uint16_t *vector = TOPSEL_AS(
        uint16_t, window->lists + (slot / TOPSEL_VECTOR_RIVALS * window->members + member));
    const bool holds = topsel_list_holds(window, slot);
    if (holds)
        vector[slot % TOPSEL_VECTOR_RIVALS] = (uint16_t)rival;
    return holds;
}

/* A first test of both ends of each shape has all their loads start together. */
TOPSEL_FUNC bool topsel_members_conflict(const topsel_shape *better, const topsel_shape *worse,
                                         const topsel_step_params *step, topsel_pointer table) {
    return (topsel_bounds_meet(better->bounds, worse->bounds) & (better->group == worse->group)) &&
           topsel_conflict(better, worse, topsel_group_rule(step, table, worse->group));
}

/* Each 32 work-items take a stretch of the columns, so that the others have nothing to do where
 * there are few. A work-item's own are 32 apart. Each turn starts at another stretch. */
TOPSEL_FUNC uint32_t topsel_first_column(uint32_t turn) {
    const uint32_t seat = (TOPSEL_LOCAL_ID + 96 * turn) & (TOPSEL_GROUP_SIZE - 1);
    return seat / 32 * (32 * TOPSEL_BAND_COLUMNS) + seat % 32;
}

#endif
