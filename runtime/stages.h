/* From a caller's stages and caps to what a plan keeps of them. */
#ifndef TOPSEL_STAGES_H
#define TOPSEL_STAGES_H

#include "box_params.h"
#include "table.h"

/* A cap on a lone group has no need of a step: it only lowers a count. */
typedef struct {
    int64_t most;
    topsel_grouping grouping;
} topsel_cap;

static inline bool topsel_cap_is_a_step(const topsel_cap *cap) {
    return cap->grouping.kind != TOPSEL_ONE_GROUP && cap->most != TOPSEL_UNLIMITED;
}

typedef struct {
    topsel_rule rule;
    topsel_step_params step;
    topsel_cap cap;
} topsel_compiled_stage;

/* All that comes between the sort and `max_out`. */
typedef struct {
    topsel_cap first_cap;
    topsel_compiled_stage stages[TOPSEL_MAX_STAGES];
    int stage_count;
} topsel_selection;

/* What the stages are given. `labels` is 0 where any may come. */
typedef struct {
    int64_t box_width;
    int32_t labels, segments;
} topsel_population;

/* A cap may be TOPSEL_UNLIMITED, or any other count. */
topsel_status topsel_check_cap(const char *name, int64_t cap);

/* Checks that `scope` can split the population, by the stage's class map if it has to. */
topsel_status topsel_check_scope(topsel_scope scope, const topsel_stage *stage,
                                 topsel_population population);

/* Checks all but `max_kept`. */
topsel_status topsel_check_stage(const topsel_stage *stage, topsel_population population);

/* The rest take what has been checked. */
int32_t topsel_group_count(topsel_scope scope, const topsel_stage *stage,
                           topsel_population population);

topsel_status topsel_compile_grouping(topsel_scope scope, const topsel_stage *stage,
                                      topsel_population population, topsel_table *table,
                                      topsel_grouping *grouping);

/* Appends the stage to the selection. */
topsel_status topsel_compile_stage(const topsel_stage *stage, topsel_population population,
                                   topsel_table *table, topsel_selection *selection);

/* Applies a run's `overlap`, if there is one. */
topsel_status topsel_override_overlap(const float *overlap, topsel_compiled_stage *stage);

#endif
