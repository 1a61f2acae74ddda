/* NMS by one group for each image: in waves against a spatial index of the better boxes, or under
 * a soft rule one box at a time. */
#include "suppress.h"
#include "tuning.h"

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)problem, (void)chunk, (void)piece;
    return topsel_least_stage_bytes(limits, 0);
}

static topsel_tiling_problem problem(const void *any, const topsel_limits *limits) {
    (void)limits;
    const topsel_result_job *job = any;
    return (topsel_tiling_problem){.outer = job->batch,
                                   .axis = topsel_most_entrants(job),
                                   .element_bytes = sizeof(topsel_shape),
                                   .local_bytes = local_bytes};
}

/* For each candidate of an image. */
static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)tiling;
    const topsel_result_job *job = any;
    return (double)topsel_ceil_div(job->batch, limits->compute_units) * TOPSEL_WAVE_BOX_COST;
}

/* A wave's members are compared in pairs, so a wide one pays only where they run together. */
static topsel_status launch_stage(topsel_schedule *schedule, topsel_result_job *job,
                                  topsel_rule rule, bool last) {
    topsel_limits limits = *schedule->limits;
    if (rule == TOPSEL_RULE_GREEDY &&
        schedule->plan->limits.capabilities & TOPSEL_CAPABILITY_SERIAL)
        limits.min_group = limits.max_group =
            TOPSEL_MIN(limits.max_group, (uint32_t)TOPSEL_SERIAL_WAVE);
    return topsel_launch_step(schedule, job, last, topsel_stage_launch(job, rule, &limits));
}

static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    (void)tiling;
    topsel_result_job job = *(const topsel_result_job *)any;
    TOPSEL_TRY(topsel_rank_step(schedule, &job));
    return topsel_launch_stages(schedule, &job, 0, launch_stage);
}

const topsel_strategy topsel_nms_waves = {.name = "nms_waves",
                                          .task = TOPSEL_TASK_NMS,
                                          .problem = problem,
                                          .cost = cost,
                                          .schedule = run};
