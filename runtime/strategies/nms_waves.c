/* NMS by one group for each image: in waves against a spatial index of the better boxes, or under
 * a soft rule one box at a time. */
#include "steps.h"
#include "tuning.h"

static uint32_t whole_words(uint32_t block) {
    return topsel_ceil_div(block, 32) * 32;
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)problem, (void)chunk;
    return topsel_wave_layout(whole_words(piece), limits->max_group).bytes;
}

/* The piece is the block. Each of its members needs a work-item. */
static topsel_tiling_problem problem(const void *any, const topsel_limits *limits) {
    const topsel_result_job *job = any;
    const uint32_t block = TOPSEL_MIN((uint32_t)TOPSEL_NMS_BLOCK, limits->max_group);
    return (topsel_tiling_problem){.outer = job->batch,
                                   .axis = TOPSEL_MIN(job->params.max_in, block),
                                   .element_bytes = sizeof(topsel_shape),
                                   .min_piece = block,
                                   .local_bytes = local_bytes};
}

/* The first stage's serves the second, which sees no more boxes than the first keeps. */
static topsel_status take_scratch(topsel_schedule *schedule, topsel_result_job *job,
                                  uint32_t boxes) {
    TOPSEL_TRY(topsel_schedule_slice(schedule, job->batch, boxes * sizeof(topsel_shape),
                                     &job->buffers[TOPSEL_RESULT_SHAPES]));
    return topsel_schedule_slice(schedule, job->batch, topsel_link_words(boxes) * 4,
                                 &job->buffers[TOPSEL_RESULT_WORDS]);
}

static const topsel_kernel *greedy_kernel(const topsel_step_params *step) {
    if (step->group_thresholds || step->rule.squared_reach != INFINITY ||
        step->rule.measure > TOPSEL_BY_ROTATED_IOU)
        return &topsel_kernel_nms_greedy;
    return step->rule.measure == TOPSEL_BY_ROTATED_IOU ? &topsel_kernel_nms_rotated
                                                       : &topsel_kernel_nms_upright;
}

static topsel_launch launch_for(topsel_rule rule, const topsel_result_job *job,
                                const topsel_limits *limits) {
    const topsel_result_params *params = &job->params;
    topsel_launch launch = {.groups = job->batch,
                            .group_size = topsel_group_size(limits, params->max_in)};
    if (rule == TOPSEL_RULE_GREEDY) {
        launch.kernel = greedy_kernel(&params->step);
        launch.group_size =
            topsel_group_size(limits, TOPSEL_MAX((uint64_t)params->max_in * 4, params->block));
        launch.local_bytes = topsel_wave_layout(params->block, launch.group_size).bytes;
    } else if (rule == TOPSEL_RULE_FAST) {
        launch.kernel = &topsel_kernel_nms_fast;
        launch.local_bytes = topsel_wave_layout(0, launch.group_size).bytes;
    } else {
        launch.kernel = &topsel_kernel_nms_soft;
        launch.local_bytes = topsel_soft_bytes(launch.group_size);
    }
    return launch;
}

static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    topsel_result_job job = *(const topsel_result_job *)any;
    const int stages = job.selection.stage_count;
    job.params.block = whole_words(tiling->piece);
    for (int i = 0; i < stages; ++i) {
        const topsel_compiled_stage *stage = &job.selection.stages[i];
        const bool last = topsel_prepare_step(&job, &stage->step, &stage->cap, i + 1 == stages);
        const bool holds_all = stage->rule != TOPSEL_RULE_GREEDY;
        if (i == 0)
            TOPSEL_TRY(
                take_scratch(schedule, &job, holds_all ? job.params.max_in : job.params.most_kept));
        TOPSEL_TRY(topsel_launch_step(schedule, &job, last,
                                      launch_for(stage->rule, &job, schedule->limits)));
        TOPSEL_TRY(topsel_cap_step(schedule, &job, &stage->cap, i + 1 == stages));
    }
    return TOPSEL_OK;
}

const topsel_strategy topsel_nms_waves = {
    .name = "nms_waves", .task = TOPSEL_TASK_NMS, .problem = problem, .schedule = run};
