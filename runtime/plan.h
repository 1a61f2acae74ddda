/* Plans, and what a public operation gives to make and run one. */
#ifndef TOPSEL_PLAN_H
#define TOPSEL_PLAN_H

#include "context.h"
#include "strategy.h"

typedef struct {
    const char *name;
    /* Checks `args` and schedules the work. While planning, `args` is NULL. */
    topsel_status (*schedule)(topsel_schedule *schedule, const void *state, const void *args);
} topsel_operation;

/* What an operation has made of its options. */
typedef struct {
    const topsel_operation *operation;
    topsel_switches switches;
    const void *state;
    size_t state_bytes;
    const void *table; /* optional: constants for the plan to keep in device memory */
    size_t table_bytes;
} topsel_plan_request;

typedef struct {
    const topsel_strategy *strategy;
    topsel_tiling tiling;
} topsel_choice;

typedef struct {
    const topsel_kernel *kernel;
    const topsel_program *program;
    topsel_function function;
} topsel_plan_kernel;

enum { TOPSEL_MAX_PLAN_KERNELS = 32 };

struct topsel_plan {
    topsel_context *context;
    const topsel_operation *operation;
    topsel_limits limits;
    topsel_choice choices[TOPSEL_TASKS];
    topsel_plan_kernel kernels[TOPSEL_MAX_PLAN_KERNELS];
    size_t kernel_count, workspace_bytes;
    bool near_group_limit; /* so near that a run with other strides might pass it */
    topsel_buffer table;
    topsel_plan *shorter; /* optional: for runs far below the bounds, in the same workspace */
    char *description;
    max_align_t state[];
};

/* Checks the arguments that every plan call has, and sets `*plan` to NULL. */
#define TOPSEL_BEGIN_PLAN(context, options, plan)                                                  \
    do {                                                                                           \
        TOPSEL_REQUIRE_POINTER(plan);                                                              \
        *(plan) = NULL;                                                                            \
        TOPSEL_REQUIRE_POINTER(context);                                                           \
        TOPSEL_REQUIRE_STRUCT(options);                                                            \
    } while (0)

topsel_status topsel_plan_create(topsel_context *context, const topsel_plan_request *request,
                                 topsel_plan **plan);

topsel_status topsel_plan_run(const topsel_plan *plan, const topsel_operation *operation,
                              const void *args, topsel_buffer workspace,
                              const topsel_stream *stream);

#endif
