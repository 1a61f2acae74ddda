#include "plan.h"

#include "schedule.h"
#include "tuning.h"

#include <stdlib.h>

static uint32_t floor_pow2(uint32_t value) {
    return value ? 1U << (31 - topsel_leading_zeros(value)) : 0;
}

static topsel_status check_switches(const topsel_switches *switches,
                                    const topsel_strategy **forced) {
    TOPSEL_REQUIRE(!switches->local_memory || switches->local_memory >= TOPSEL_LEAST_LOCAL_MEMORY,
                   "switches.local_memory is %" PRIu64 ", below the least of %d",
                   switches->local_memory, TOPSEL_LEAST_LOCAL_MEMORY);
    TOPSEL_REQUIRE(!switches->max_group_size || switches->max_group_size >= TOPSEL_LEAST_GROUP_SIZE,
                   "switches.max_group_size is %u, below the least of %d", switches->max_group_size,
                   TOPSEL_LEAST_GROUP_SIZE);
    *forced = NULL;
    for (size_t i = 0; switches->strategy && topsel_strategies[i]; ++i)
        if (strcmp(topsel_strategies[i]->name, switches->strategy) == 0)
            *forced = topsel_strategies[i];
    TOPSEL_REQUIRE(*forced || !switches->strategy,
                   "switches.strategy is \"%s\", which topsel_strategy_at() does not list",
                   switches->strategy);
    return TOPSEL_OK;
}

static uint64_t lowered(uint64_t value, uint64_t limit) {
    return limit && limit < value ? limit : value;
}

static topsel_limits limits_of(const topsel_context *context, const topsel_switches *switches) {
    const topsel_device *device = &context->device.info;
    const uint64_t local_bytes =
        lowered(lowered(lowered(device->local_memory, INT32_MAX), context->local_memory),
                switches->local_memory);
    uint64_t group = device->is_gpu ? TOPSEL_WIDEST_GROUP : TOPSEL_USUAL_GROUP;
    group = lowered(lowered(group, device->max_group_size), switches->max_group_size);
    group = floor_pow2((uint32_t)lowered(group, local_bytes / TOPSEL_LOCAL_BYTES_PER_ITEM));
    /* A CPU's driver compiles each kernel again for each group size, and gains nothing by it. */
    return (topsel_limits){.local_bytes = (uint32_t)local_bytes,
                           .local_reserve = context->device.local_reserve,
                           .line_bytes =
                               device->is_gpu ? TOPSEL_GPU_LINE_BYTES : TOPSEL_CPU_LINE_BYTES,
                           .compute_units = device->compute_units,
                           .min_group = device->is_gpu ? TOPSEL_LEAST_GROUP_SIZE : (uint32_t)group,
                           .max_group = (uint32_t)group,
                           .capabilities = device->capabilities & ~switches->capabilities_off};
}

/* Says whether a built kernel allows less than the plan assumed, and lowers the limits to suit. */
static bool tighten_limits(topsel_plan *plan) {
    topsel_limits *limits = &plan->limits;
    const topsel_limits assumed = *limits;
    for (size_t i = 0; i < plan->kernel_count; ++i) {
        const topsel_function *function = &plan->kernels[i].function;
        if (plan->kernels[i].program->capabilities != TOPSEL_CAPABILITY_SERIAL)
            limits->max_group = TOPSEL_MIN(limits->max_group, floor_pow2(function->max_group_size));
        limits->local_reserve = TOPSEL_MAX(limits->local_reserve, function->static_local_bytes);
    }
    limits->min_group = TOPSEL_MIN(limits->min_group, limits->max_group);
    return limits->max_group != assumed.max_group || limits->local_reserve != assumed.local_reserve;
}

static topsel_status schedule_bounds(topsel_plan *plan, topsel_schedule *schedule) {
    const topsel_limits *limits = &plan->limits;
    const topsel_device *device = &plan->context->device.info;
    fprintf(schedule->description,
            "%s on %s: %u compute units, %u local bytes (%u reserved), groups up to %u, "
            "capabilities 0x%x",
            plan->operation->name, device->id, limits->compute_units, limits->local_bytes,
            limits->local_reserve, limits->max_group, limits->capabilities);
    TOPSEL_TRY(plan->operation->schedule(schedule, plan->state, NULL));
    plan->workspace_bytes = schedule->peak ? schedule->peak + TOPSEL_WORKSPACE_ALIGNMENT - 1 : 0;
    fprintf(schedule->description, "\nworkspace: %zu bytes", plan->workspace_bytes);
    const topsel_strategy *forced = schedule->forced;
    TOPSEL_REQUIRE(!forced || !plan->kernel_count || plan->choices[forced->task].strategy == forced,
                   "switches.strategy is \"%s\", which this %s plan has no use for", forced->name,
                   plan->operation->name);
    return TOPSEL_OK;
}

static topsel_status draft(topsel_plan *plan, const topsel_strategy *forced) {
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT, plan->limits.max_group >= TOPSEL_LEAST_GROUP_SIZE,
                      "the device allows groups of %u, and topsel needs %d", plan->limits.max_group,
                      TOPSEL_LEAST_GROUP_SIZE);
    free(plan->description);
    plan->description = NULL;
    plan->kernel_count = 0;
    memset(plan->choices, 0, sizeof plan->choices);
    size_t length;
    topsel_schedule schedule = {
        .plan = plan,
        .limits = &plan->limits,
        .access = {.planning = true, .max_allocation = plan->context->device.info.max_allocation},
        .draft = plan,
        .forced = forced,
        .description = open_memstream(&plan->description, &length)};
    if (!schedule.description)
        return TOPSEL_OUT_OF_MEMORY();
    const topsel_status status = schedule_bounds(plan, &schedule);
    if ((fclose(schedule.description) != 0 || !plan->description) && status == TOPSEL_OK)
        return TOPSEL_OUT_OF_MEMORY();
    return status;
}

static topsel_status draft_within_limits(topsel_plan *plan, const topsel_strategy *forced) {
    do
        TOPSEL_TRY(draft(plan, forced));
    while (tighten_limits(plan));
    return TOPSEL_OK;
}

static topsel_status complete(topsel_plan *plan, const topsel_plan_request *request) {
    const topsel_strategy *forced;
    TOPSEL_TRY(check_switches(&request->switches, &forced));
    plan->limits = limits_of(plan->context, &request->switches);
    topsel_status status = draft_within_limits(plan, forced);
    /* A solo group takes only one row, and a launch has a limit on groups. */
    if (status == TOPSEL_ERROR_LIMIT && plan->limits.capabilities & TOPSEL_CAPABILITY_SERIAL) {
        plan->limits.capabilities ^= TOPSEL_CAPABILITY_SERIAL;
        status = draft_within_limits(plan, forced);
    }
    TOPSEL_TRY(status);
    if (request->table_bytes && plan->context->device.backend != &topsel_imagined_backend) {
        TOPSEL_TRY(topsel_alloc(plan->context, request->table_bytes, &plan->table));
        TOPSEL_TRY(
            topsel_write(plan->context, plan->table, request->table, request->table_bytes, NULL));
    }
    topsel_log(plan->context, TOPSEL_LOG_PLANS, plan->description);
    return TOPSEL_OK;
}

topsel_status topsel_plan_create(topsel_context *context, const topsel_plan_request *request,
                                 topsel_plan **plan) {
    topsel_plan *made = calloc(1, sizeof *made + request->state_bytes);
    if (!made)
        return TOPSEL_OUT_OF_MEMORY();
    atomic_fetch_add(&context->references, 1);
    made->context = context;
    made->operation = request->operation;
    memcpy(made->state, request->state, request->state_bytes);
    const topsel_status status = complete(made, request);
    if (status == TOPSEL_OK)
        *plan = made;
    else
        topsel_plan_destroy(made);
    return status;
}

topsel_status topsel_plan_run(const topsel_plan *plan, const topsel_operation *operation,
                              const void *args, topsel_buffer workspace,
                              const topsel_stream *stream) {
    TOPSEL_REQUIRE_POINTER(plan);
    TOPSEL_REQUIRE(plan->operation == operation, "plan is for %s, not %s", plan->operation->name,
                   operation->name);
    topsel_schedule schedule = {
        .plan = plan,
        .limits = &plan->limits,
        .access = {.flat_addresses = plan->context->device.backend->flat_addresses},
        .workspace = workspace,
        .stream = stream};
    TOPSEL_TRY(topsel_bind_workspace(&schedule.access, plan->workspace_bytes, &schedule.workspace));
    /* A refusal must come before the first launch. */
    if (plan->near_group_limit) {
        topsel_schedule trial = schedule;
        trial.only_checks = true;
        TOPSEL_TRY(operation->schedule(&trial, plan->state, args));
    }
    topsel_profile_poll(plan->context);
    return topsel_schedule_finish(&schedule, operation->schedule(&schedule, plan->state, args));
}

size_t topsel_plan_workspace_size(const topsel_plan *plan) {
    return plan ? plan->workspace_bytes : 0;
}

topsel_status topsel_plan_alloc_workspace(const topsel_plan *plan, topsel_buffer *workspace) {
    TOPSEL_REQUIRE_POINTER(plan);
    return topsel_alloc(plan->context, plan->workspace_bytes, workspace);
}

const char *topsel_plan_describe(const topsel_plan *plan) {
    return plan ? plan->description : "";
}

// NOLINTNEXTLINE(misc-no-recursion): one level deep
void topsel_plan_destroy(topsel_plan *plan) {
    if (!plan)
        return;
    topsel_plan_destroy(plan->shorter);
    topsel_free(plan->context, plan->table);
    topsel_context_destroy(plan->context);
    free(plan->description);
    free(plan);
}
