/* Strategies: the ways to do a task. Each has its own file, and a row in strategies.c. */
#ifndef TOPSEL_STRATEGY_H
#define TOPSEL_STRATEGY_H

#include "planner.h"
#include "status.h"

/* jobs.h says what each task is given. */
typedef enum {
    TOPSEL_TASK_TOPK,
    TOPSEL_TASK_SORT,
    TOPSEL_TASK_GATHER,
    TOPSEL_TASK_FILTER,
    TOPSEL_TASK_NMS,
    TOPSEL_TASK_IOU,
    TOPSEL_TASKS
} topsel_task;

typedef struct topsel_schedule topsel_schedule;

typedef struct {
    const char *name;
    topsel_task task;
    bool runs_solo; /* on a serial device; there, no strategy that does not is its rival */
    /* Why it cannot do the job, or NULL if it can. May be left out. */
    const char *(*rejects)(const void *job, const topsel_limits *limits);
    topsel_tiling_problem (*problem)(const void *job, const topsel_limits *limits);
    /* The cheapest of a task's strategies wins. The only one of its task may leave this out. */
    double (*cost)(const void *job, const topsel_tiling *tiling, const topsel_limits *limits);
    /* From sizes to workspace slices and launches. Planning calls it with the upper bounds, and
     * each run with the same tiling and the real sizes, for which it must need no more workspace
     * and no other kernel. */
    topsel_status (*schedule)(topsel_schedule *schedule, const void *job,
                              const topsel_tiling *tiling);
} topsel_strategy;

/* What kernels may use of a plan's limits, if they can run solo and if not. */
topsel_limits topsel_kernel_limits(topsel_limits limits, bool runs_solo);

/* Ends in NULL. */
extern const topsel_strategy *const topsel_strategies[];

#endif
