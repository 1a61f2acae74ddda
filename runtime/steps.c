#include "steps.h"

#include "tuning.h"

/* The most that a cap leaves of `count`. */
static uint32_t capped(uint32_t count, const topsel_cap *cap) {
    if (cap->most >= count)
        return count;
    return (uint32_t)TOPSEL_MIN((uint64_t)count, (uint64_t)cap->most * cap->grouping.count);
}

bool topsel_prepare_step(topsel_result_job *job, const topsel_step_params *step,
                         const topsel_cap *cap, bool nothing_follows) {
    topsel_result_params *params = &job->params;
    const bool last = nothing_follows && !topsel_cap_is_a_step(cap);
    params->step = *step;
    params->most_kept = topsel_cap_is_a_step(cap) ? params->max_in : capped(params->max_in, cap);
    if (last)
        params->most_kept = TOPSEL_MIN(params->most_kept, params->max_out);
    return last;
}

uint32_t topsel_most_entrants(const topsel_result_job *job) {
    return capped(job->params.capacity, &job->selection.first_cap);
}

topsel_status topsel_launch_in_step(topsel_schedule *schedule, const topsel_result_job *job,
                                    bool with_outputs, topsel_launch launch) {
    topsel_result_params params = job->params;
    topsel_buffer buffers[TOPSEL_RESULT_BUFFERS];
    memcpy(buffers, job->buffers, sizeof buffers);
    if (!with_outputs) {
        params.max_out = 0;
        memset(buffers, 0, TOPSEL_RESULT_TENSORS * sizeof *buffers);
    }
    launch.starts_early = topsel_starts_early(schedule);
    launch.params = &params;
    launch.params_bytes = sizeof params;
    launch.buffers = buffers;
    launch.buffer_count = TOPSEL_COUNT(buffers);
    return topsel_schedule_launch(schedule, &launch);
}

topsel_status topsel_launch_step(topsel_schedule *schedule, topsel_result_job *job, bool last,
                                 topsel_launch launch) {
    topsel_buffer *sizes = &job->buffers[TOPSEL_RESULT_SIZES_OUT];
    const topsel_buffer final_sizes = *sizes;
    if (!last)
        TOPSEL_TRY(topsel_schedule_slice(schedule, job->batch, 4, sizes));
    TOPSEL_TRY(topsel_launch_in_step(schedule, job, last, launch));
    job->buffers[TOPSEL_RESULT_SIZES_IN] = *sizes;
    *sizes = final_sizes;
    job->params.max_in = job->params.most_kept;
    return TOPSEL_OK;
}

topsel_status topsel_rank_step(topsel_schedule *schedule, topsel_result_job *job) {
    topsel_result_params *params = &job->params;
    const topsel_cap *cap = &job->selection.first_cap;
    const bool last = !job->selection.stage_count;
    const uint32_t keep = last && !topsel_cap_is_a_step(cap)
                              ? TOPSEL_MIN(params->max_in, params->max_out)
                              : params->max_in;
    topsel_rank_job sort = {
        .params = {.rows = job->batch,
                   .walk[TOPSEL_RANK_LENGTHS].outer = 4,
                   .dims = 1,
                   .axis = params->capacity,
                   .length = params->capacity,
                   .keep = keep,
                   .length_bytes = 4,
                   .from_items = true,
                   .to_items = true,
                   .counted = true},
        .buffers = {[TOPSEL_RANK_LENGTHS] = job->buffers[TOPSEL_RESULT_COUNTERS],
                    [TOPSEL_RANK_ITEMS] = job->buffers[TOPSEL_RESULT_ITEMS]},
        .inner = 1,
        .item_words = params->item_words};
    if (keep && !job->ranked && params->capacity > params->window.counted) {
        sort.params.done_by_tile = params->window.counted;
        const size_t before = schedule->used;
        TOPSEL_TRY(topsel_schedule_task(schedule, TOPSEL_TASK_SORT, &sort));
        schedule->used = before;
    }
    if (params->window.counted && topsel_cap_is_a_step(cap)) {
        params->window.cap_grouping = cap->grouping;
        params->window.cap = (uint32_t)TOPSEL_MIN(cap->most, INT32_MAX);
        if (params->capacity <= params->window.counted)
            return TOPSEL_OK;
    }
    return topsel_cap_step(schedule, job, cap, last);
}

topsel_status topsel_cap_step(topsel_schedule *schedule, topsel_result_job *job,
                              const topsel_cap *cap, bool last) {
    if (!topsel_cap_is_a_step(cap))
        return TOPSEL_OK;
    topsel_result_params *params = &job->params;
    params->step = (topsel_step_params){.grouping = cap->grouping,
                                        .group_cap = (uint32_t)TOPSEL_MIN(cap->most, INT32_MAX)};
    params->most_kept =
        TOPSEL_MIN(capped(params->max_in, cap), last ? params->max_out : UINT32_MAX);
    const topsel_buffer words = job->buffers[TOPSEL_RESULT_WORDS];
    TOPSEL_TRY(topsel_schedule_slice(schedule, job->batch, (uint64_t)cap->grouping.count * 4,
                                     &job->buffers[TOPSEL_RESULT_WORDS]));
    const uint32_t group_size = topsel_group_size(schedule->limits, params->max_in);
    const bool emits = last && params->max_out > TOPSEL_LONE_SLOTS;
    TOPSEL_TRY(topsel_launch_step(schedule, job, last && !emits,
                                  (topsel_launch){.kernel = &topsel_kernel_cap,
                                                  .groups = job->batch,
                                                  .group_size = group_size,
                                                  .local_bytes = topsel_tally_bytes(group_size)}));
    job->buffers[TOPSEL_RESULT_WORDS] = words;
    return emits ? topsel_emit_step(schedule, job) : TOPSEL_OK;
}

topsel_status topsel_emit_step(topsel_schedule *schedule, topsel_result_job *job) {
    topsel_result_params *params = &job->params;
    const uint32_t group_size = topsel_group_size(schedule->limits, TOPSEL_USUAL_GROUP);
    params->workers =
        TOPSEL_MAX(topsel_ceil_div(params->max_out, group_size / TOPSEL_EMIT_SHARE), 1U);
    params->most_kept = TOPSEL_MIN(params->max_in, params->max_out);
    return topsel_launch_step(schedule, job, true,
                              (topsel_launch){.kernel = &topsel_kernel_emit,
                                              .groups = (uint64_t)job->batch * params->workers,
                                              .group_size = group_size});
}
