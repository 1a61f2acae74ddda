/* Greedy NMS by one group for each image, in waves against a spatial index of the kept boxes. */
#include "jobs.h"
#include "tuning.h"

static uint32_t whole_words(uint32_t block) {
    return topsel_ceil_div(block, 32) * 32;
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)problem, (void)chunk;
    return topsel_greedy_layout(whole_words(piece), limits->max_group).bytes;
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

static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    topsel_result_job job = *(const topsel_result_job *)any;
    const uint32_t most_kept = topsel_most_kept(&job.params);
    TOPSEL_TRY(topsel_schedule_slice(schedule, job.batch, most_kept * sizeof(topsel_shape),
                                     &job.buffers[TOPSEL_RESULT_KEPT_SHAPES]));
    TOPSEL_TRY(topsel_schedule_slice(schedule, job.batch, topsel_link_words(most_kept) * 4,
                                     &job.buffers[TOPSEL_RESULT_KEPT_LINKS]));
    job.params.block = whole_words(tiling->piece);
    const uint32_t group_size = topsel_group_size(
        schedule->limits, TOPSEL_MAX((uint64_t)job.params.max_in * 4, job.params.block));
    const topsel_launch launch = {.kernel = &topsel_kernel_nms_greedy,
                                  .groups = job.batch,
                                  .group_size = group_size,
                                  .local_bytes =
                                      topsel_greedy_layout(job.params.block, group_size).bytes,
                                  TOPSEL_LAUNCH_ARGUMENTS(job.params, job.buffers)};
    return topsel_schedule_launch(schedule, &launch);
}

const topsel_strategy topsel_nms_waves = {
    .name = "nms_waves", .task = TOPSEL_TASK_NMS, .problem = problem, .schedule = run};
