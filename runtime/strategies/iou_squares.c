/* A group prepares the boxes of one square of the matrix once, and compares them all. */
#include "jobs.h"
#include "tuning.h"

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)problem, (void)limits, (void)chunk;
    return topsel_iou_bytes(piece);
}

/* The piece is the square's side, and each column needs a work-item. */
static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    const topsel_iou_params *params = &((const topsel_iou_job *)job)->params;
    return (topsel_tiling_problem){
        .outer = topsel_ceil_div(TOPSEL_MIN(params->n, params->m), TOPSEL_IOU_SIDE),
        .axis = TOPSEL_MAX(params->n, params->m),
        .element_bytes = sizeof(float),
        .min_piece = TOPSEL_IOU_MIN_SIDE,
        .max_piece = TOPSEL_MIN(limits->max_group, (uint32_t)TOPSEL_IOU_SIDE),
        .local_bytes = local_bytes};
}

static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    const topsel_iou_job *job = any;
    topsel_iou_params params = job->params;
    params.side = tiling->piece;
    const topsel_launch launch = {
        .kernel = &topsel_kernel_iou,
        .groups = topsel_ceil_div64(params.n, params.side) * topsel_ceil_div(params.m, params.side),
        .group_size = topsel_group_size(schedule->limits, TOPSEL_USUAL_GROUP),
        .local_bytes = topsel_iou_bytes(params.side),
        TOPSEL_LAUNCH_ARGUMENTS(params, job->buffers)};
    return topsel_schedule_launch(schedule, &launch);
}

const topsel_strategy topsel_iou_squares = {
    .name = "iou_squares", .task = TOPSEL_TASK_IOU, .problem = problem, .schedule = run};
