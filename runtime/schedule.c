#include "schedule.h"

#include "basics.h"
#include "tuning.h"

topsel_status topsel_schedule_task(topsel_schedule *schedule, topsel_task task, const void *job) {
    if (schedule->draft)
        TOPSEL_TRY(topsel_choose(schedule, task, job, &schedule->draft->choices[task]));
    const topsel_choice *choice = &schedule->plan->choices[task];
    const topsel_limits *callers = schedule->limits,
                        own = topsel_kernel_limits(schedule->plan->limits,
                                                   choice->strategy->runs_solo);
    schedule->limits = &own;
    const topsel_status status = choice->strategy->schedule(schedule, job, &choice->tiling);
    schedule->limits = callers;
    return status;
}

uint64_t topsel_schedule_next_slice(const topsel_schedule *schedule) {
    return topsel_ceil_div64(schedule->used, TOPSEL_WORKSPACE_ALIGNMENT) *
           TOPSEL_WORKSPACE_ALIGNMENT;
}

topsel_status topsel_schedule_slice(topsel_schedule *schedule, uint64_t rows, uint64_t row_bytes,
                                    topsel_buffer *slice) {
    const uint64_t room = schedule->draft
                              ? schedule->access.max_allocation - TOPSEL_WORKSPACE_ALIGNMENT
                              : schedule->workspace.size;
    const uint64_t start = topsel_schedule_next_slice(schedule);
    uint64_t bytes;
    const bool overflows = __builtin_mul_overflow(rows, row_bytes, &bytes);
    *slice = (topsel_buffer){0};
    if (!overflows && !bytes)
        return TOPSEL_OK;
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT, !overflows && start <= room && bytes <= room - start,
                      "the workspace would take at least %.0f bytes, above the largest allocation "
                      "of %" PRIu64,
                      (double)start + (double)rows * (double)row_bytes, room);
    *slice = (topsel_buffer){schedule->workspace.handle, schedule->workspace.offset + start, bytes};
    schedule->used = start + bytes;
    schedule->peak = TOPSEL_MAX(schedule->peak, schedule->used);
    return TOPSEL_OK;
}

static bool serves(const topsel_program *program, const topsel_launch *launch,
                   const topsel_limits *limits) {
    return program->item_words == TOPSEL_MAX(launch->item_words, 1U) &&
           program->items == launch->items &&
           program->capabilities == (limits->capabilities & launch->kernel->capabilities);
}

static const topsel_plan_kernel *planned_kernel(const topsel_schedule *schedule,
                                                const topsel_launch *launch) {
    const topsel_plan *plan = schedule->plan;
    for (size_t i = 0; i < plan->kernel_count; ++i)
        if (plan->kernels[i].kernel == launch->kernel &&
            serves(plan->kernels[i].program, launch, schedule->limits))
            return &plan->kernels[i];
    return NULL;
}

/* Strides can cost a launch its 1024 rows in a group, or its 16 bytes in a scrap. */
enum { MOST_GROWTH_IN_GROUPS = 1024 };

static uint64_t most_groups(const topsel_schedule *schedule, const topsel_launch *launch) {
    const uint64_t work_items = schedule->plan->context->device.max_work_items;
    return TOPSEL_MIN(work_items / launch->group_size, (uint64_t)INT32_MAX);
}

static topsel_status check_launch(const topsel_schedule *schedule, const topsel_launch *launch) {
    const topsel_limits *limits = schedule->limits;
    /* On OpenCL a buffer is at most a handle and an offset. The arena and the workspace are
     * pointers. */
    const size_t argument_bytes = launch->params_bytes + 16 * launch->buffer_count + 16;
    const char *name = launch->kernel->name;
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT,
                      argument_bytes <= TOPSEL_MAX_ARGUMENT_BYTES &&
                          launch->buffer_count <= TOPSEL_MAX_LAUNCH_BUFFERS,
                      "%s has %zu buffers and %zu bytes of arguments; the limits are %d and %d",
                      name, launch->buffer_count, argument_bytes, TOPSEL_MAX_LAUNCH_BUFFERS,
                      TOPSEL_MAX_ARGUMENT_BYTES);
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT, launch->groups <= most_groups(schedule, launch),
                      "%s needs %" PRIu64 " groups, above the limit of %" PRIu64, name,
                      launch->groups, most_groups(schedule, launch));
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT, topsel_fits(limits, launch->local_bytes),
                      "%s needs %u bytes of local memory and %u are reserved, but the limit is %u",
                      name, launch->local_bytes, limits->local_reserve, limits->local_bytes);
    return TOPSEL_OK;
}

static topsel_status plan_kernel(const topsel_schedule *schedule, const topsel_launch *launch) {
    topsel_plan *plan = schedule->draft;
    const topsel_kernel *kernel = launch->kernel;
    const topsel_program *program = kernel->programs, *end = program + kernel->program_count;
    while (program < end && !serves(program, launch, schedule->limits))
        ++program;
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_UNSUPPORTED, program < end,
                      "the kernel table has no %s of shape [%u, %u]", kernel->name,
                      launch->item_words, launch->items);
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT, plan->kernel_count < TOPSEL_MAX_PLAN_KERNELS,
                      "a plan has at most %d kernels", TOPSEL_MAX_PLAN_KERNELS);
    topsel_plan_kernel *planned = &plan->kernels[plan->kernel_count];
    *planned = (topsel_plan_kernel){.kernel = kernel, .program = program};
    TOPSEL_TRY(topsel_context_function(plan->context, kernel, program, &planned->function));
    ++plan->kernel_count;
    return TOPSEL_OK;
}

topsel_status topsel_schedule_reserve(topsel_schedule *schedule, const topsel_launch *launch) {
    return !schedule->draft || planned_kernel(schedule, launch) ? TOPSEL_OK
                                                                : plan_kernel(schedule, launch);
}

static topsel_status begin(topsel_schedule *schedule) {
    const topsel_context *context = schedule->plan->context;
    if (!schedule->begun)
        TOPSEL_TRY(
            context->device.backend->begin(context->session, schedule->stream, &schedule->queue));
    schedule->begun = true;
    return TOPSEL_OK;
}

topsel_status topsel_schedule_launch(topsel_schedule *schedule, const topsel_launch *launch) {
    if (!launch->groups)
        return TOPSEL_OK;
    TOPSEL_TRY(check_launch(schedule, launch));
    const topsel_context *context = schedule->plan->context;
    char line[128];
    if (schedule->draft || context->log_level >= TOPSEL_LOG_LAUNCHES)
        snprintf(line, sizeof line, "launch %s: %" PRIu64 " groups of %u, %u local bytes",
                 launch->kernel->name, launch->groups, launch->group_size, launch->local_bytes);
    const topsel_plan_kernel *planned = planned_kernel(schedule, launch);
    if (schedule->draft) {
        fprintf(schedule->description, "\n%s", line);
        schedule->draft->near_group_limit |=
            launch->groups > most_groups(schedule, launch) / MOST_GROWTH_IN_GROUPS;
        return planned ? TOPSEL_OK : plan_kernel(schedule, launch);
    }
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT, planned, "the plan did not build %s",
                      launch->kernel->name);
    if (schedule->only_checks)
        return TOPSEL_OK;
    topsel_log(context, TOPSEL_LOG_LAUNCHES, line);
    TOPSEL_TRY(begin(schedule));
    if (context->profile)
        return topsel_profile_launch(context, &schedule->queue, planned->function.handle, launch);
    return context->device.backend->launch(&schedule->queue, planned->function.handle, launch,
                                           NULL);
}

topsel_status topsel_schedule_zeros(topsel_schedule *schedule, uint64_t words,
                                    topsel_buffer *slice) {
    TOPSEL_TRY(topsel_schedule_slice(schedule, words, 4, slice));
    const topsel_buffer buffers[] = {*slice};
    const uint64_t vectors = topsel_ceil_div64(words, 4);
    const uint32_t group_size = topsel_group_size(
        &schedule->plan->limits, TOPSEL_MIN(vectors, (uint64_t)TOPSEL_USUAL_GROUP));
    const topsel_launch launch = {.kernel = &topsel_kernel_clear,
                                  .groups = topsel_ceil_div64(vectors, group_size),
                                  .group_size = group_size,
                                  TOPSEL_LAUNCH_ARGUMENTS(words, buffers)};
    return topsel_schedule_launch(schedule, &launch);
}

topsel_status topsel_schedule_finish(topsel_schedule *schedule, topsel_status status) {
    /* A run with nothing to launch still passes its events on. */
    if (status == TOPSEL_OK)
        status = begin(schedule);
    if (!schedule->begun)
        return status;
    return schedule->plan->context->device.backend->end(&schedule->queue, schedule->stream, status);
}
