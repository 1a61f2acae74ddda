#include "suppress.h"

#include "tuning.h"

enum { LEAST_BLOCK = 32 };

uint32_t topsel_least_stage_bytes(const topsel_limits *limits, uint32_t window) {
    return topsel_wave_layout(LEAST_BLOCK, window, limits->max_group).bytes;
}

/* Each of its members needs a work-item. */
static uint32_t longest_block(const topsel_limits *limits, uint32_t boxes) {
    uint32_t block = TOPSEL_MIN((uint32_t)TOPSEL_NMS_BLOCK, limits->max_group);
    while (block > LEAST_BLOCK &&
           (block - LEAST_BLOCK >= boxes ||
            !topsel_fits(limits, topsel_wave_layout(block, 0, limits->max_group).bytes)))
        block -= LEAST_BLOCK;
    return block;
}

static const topsel_kernel *greedy_kernel(const topsel_step_params *step) {
    if (step->group_thresholds || step->rule.squared_reach != INFINITY ||
        step->rule.measure > TOPSEL_BY_ROTATED_IOU)
        return &topsel_kernel_nms_greedy;
    return step->rule.measure == TOPSEL_BY_ROTATED_IOU ? &topsel_kernel_nms_rotated
                                                       : &topsel_kernel_nms_upright;
}

topsel_launch topsel_stage_launch(topsel_result_job *job, topsel_rule rule,
                                  const topsel_limits *limits) {
    topsel_result_params *params = &job->params;
    topsel_launch launch = {.groups = job->batch,
                            .group_size = topsel_group_size(limits, params->max_in)};
    if (rule == TOPSEL_RULE_GREEDY) {
        params->block = longest_block(limits, params->max_in);
        launch.kernel = greedy_kernel(&params->step);
        const uint64_t busy = params->window.size
                                  ? topsel_ceil_div(params->max_in, TOPSEL_WINDOW_SETTLE_SHARE)
                                  : (uint64_t)params->max_in * 4;
        launch.group_size = topsel_group_size(limits, TOPSEL_MAX(busy, params->block));
        params->arena = topsel_wave_layout(params->block, params->window.size, launch.group_size);
        launch.local_bytes = params->arena.bytes;
    } else if (rule == TOPSEL_RULE_FAST) {
        launch.kernel = &topsel_kernel_nms_fast;
        params->arena = topsel_wave_layout(0, 0, launch.group_size);
        launch.local_bytes = params->arena.bytes;
    } else {
        launch.kernel = &topsel_kernel_nms_soft;
        launch.local_bytes = topsel_soft_bytes(launch.group_size);
    }
    return launch;
}

/* The first stage's serves the second, which sees no more boxes than the first keeps. */
static topsel_status take_scratch(topsel_schedule *schedule, topsel_result_job *job) {
    const uint32_t room = job->params.room;
    TOPSEL_TRY(topsel_schedule_slice(schedule, job->batch, room * sizeof(topsel_shape),
                                     &job->buffers[TOPSEL_RESULT_SHAPES]));
    return topsel_schedule_slice(schedule, job->batch, topsel_link_words(room) * 4,
                                 &job->buffers[TOPSEL_RESULT_WORDS]);
}

topsel_status topsel_launch_stages(topsel_schedule *schedule, topsel_result_job *job,
                                   uint32_t window, topsel_stage_launcher launch_stage) {
    topsel_result_params *params = &job->params;
    const int stages = job->selection.stage_count;
    for (int i = 0; i < stages; ++i) {
        const topsel_compiled_stage *stage = &job->selection.stages[i];
        const bool last = topsel_prepare_step(job, &stage->step, &stage->cap, i + 1 == stages);
        params->room = stage->rule == TOPSEL_RULE_GREEDY
                           ? TOPSEL_MIN(params->most_kept + window, params->max_in)
                           : params->max_in;
        if (i == 0)
            TOPSEL_TRY(take_scratch(schedule, job));
        params->window.size =
            stage->rule <= TOPSEL_RULE_FAST ? TOPSEL_MIN(window, params->max_in) : 0;
        TOPSEL_TRY(launch_stage(schedule, job, stage->rule, last));
        params->window = (topsel_window_params){.vectors = params->window.vectors,
                                                .layout = params->window.layout};
        TOPSEL_TRY(topsel_cap_step(schedule, job, &stage->cap, i + 1 == stages));
    }
    return TOPSEL_OK;
}
