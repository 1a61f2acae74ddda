/* A work-item for each row. It wins where k is small and rows are many, and short or side by side.
 * A solo work-item takes several rows abreast instead. */
#include "lanes_abreast.h"
#include "select.h"

enum { MOST_KEPT = 8, MOST_KEPT_ABREAST = 256 };

/* The kernel's constant: the least in its table that is enough. */
static uint32_t slots(const topsel_rank_job *job) {
    const uint32_t keep = job->planned_keep;
    return keep == 1 || (keep <= 5 && job->item_words == 1) ? keep | 1 : MOST_KEPT;
}

static const char *rejects(const void *job, const topsel_limits *limits) {
    const uint32_t keep = ((const topsel_rank_job *)job)->params.keep;
    if (topsel_is_solo(limits))
        return keep > MOST_KEPT_ABREAST ? "k is above 256" : NULL;
    return keep > MOST_KEPT ? "k is above 8" : NULL;
}

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    return topsel_is_solo(limits) ? topsel_abreast_problem(job) : topsel_rank_problem(job);
}

static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    const topsel_rank_job *job = any;
    if (topsel_is_solo(limits))
        return topsel_abreast_cost(job, tiling, limits);
    const topsel_rank_params *params = &job->params;
    const double work = job->item_words == 1
                            ? TOPSEL_LANES_KEY_COST + (double)TOPSEL_LANES_SLOT_COST * slots(job)
                            : 2 * TOPSEL_LANES_KEY_COST + (double)TOPSEL_LANES_WIDE_SLOT_COST *
                                                              slots(job) * job->item_words;
    /* Lanes that each walk a row of their own take a cache line each for every load. */
    const double line_share =
        TOPSEL_MIN(params->axis * params->key_bytes / (double)TOPSEL_LANES_LINE_BYTES, 1.0);
    const double reading =
        TOPSEL_MAX(topsel_read_cost(job, 32),
                   TOPSEL_LANES_LINE_COST * params->key_bytes * line_share / (double)job->inner);
    const double scattering = job->inner > 1 ? 0 : TOPSEL_LANES_STORE_COST * params->keep;
    const double per_row = params->axis * TOPSEL_MAX(work, reading) + TOPSEL_LANES_ROW_COST +
                           (TOPSEL_LANES_KEPT_COST + scattering) * params->keep;
    /* One row whose packed ranks tie is read again, and the launch waits for it. */
    const double ties =
        (double)params->rows * params->axis * params->keep / TOPSEL_LANES_KEYS_PER_TIE;
    const double again =
        params->key_bytes == 4 ? TOPSEL_MIN(ties, 1.0) * TOPSEL_LANES_AGAIN_COST : 0;
    const double waiting =
        params->axis * (TOPSEL_LANES_WAIT_COST + TOPSEL_LANES_SERIAL_COST * work + again);
    return TOPSEL_LAUNCH_COST +
           TOPSEL_MAX((double)params->rows * per_row / limits->compute_units, waiting);
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    topsel_rank_job step = *(const topsel_rank_job *)job;
    if (topsel_is_solo(schedule->limits))
        return topsel_select_abreast(schedule, &step, tiling);
    const uint64_t spread =
        step.params.rows / schedule->limits->compute_units / TOPSEL_RESIDENT_GROUPS;
    topsel_seat_teams(
        &step,
        topsel_group_size(schedule->limits, TOPSEL_MIN(spread, (uint64_t)TOPSEL_CELLS_GROUP)), 1);
    step.params.workers = 1;
    return topsel_rank_launch(schedule, &step, &topsel_kernel_topk_lanes, slots(&step), 0);
}

const topsel_strategy topsel_topk_lanes = {.name = "topk_lanes",
                                           .task = TOPSEL_TASK_TOPK,
                                           .runs_solo = true,
                                           .rejects = rejects,
                                           .problem = problem,
                                           .cost = cost,
                                           .schedule = run};
