/* Radix select on (key, index). A group streams its slice once for each digit and keeps only
 * histograms, so neither the axis nor k is bounded by local memory. */
#include "select.h"
#include "tuning.h"

/* Wide digits save a pass, where one row's long slice pays for clearing and scanning them. */
static uint32_t digit_bits(const topsel_limits *limits, uint32_t rows, uint32_t piece) {
    const uint32_t bins = 1U << TOPSEL_SELECT_WIDE_DIGIT;
    const bool wide = rows == 1 && piece > bins && limits->local_bytes >= 2 * 4 * bins;
    return wide ? TOPSEL_SELECT_WIDE_DIGIT : TOPSEL_SELECT_NARROW_DIGIT;
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    const topsel_rank_job *job = problem->job;
    const uint32_t rows = topsel_ceil_pow2(chunk);
    return topsel_select_layout(rows, digit_bits(limits, rows, piece), job->item_words,
                                limits->max_group)
        .bytes;
}

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    (void)limits;
    topsel_tiling_problem result = topsel_select_problem(job);
    result.local_bytes = local_bytes;
    return result;
}

static double cost(const void *job, const topsel_tiling *tiling, const topsel_limits *limits) {
    return topsel_select_cost(job, tiling, limits, (double)TOPSEL_SELECT_GROUP_COST * tiling->chunk,
                              TOPSEL_SELECT_ITEM_COST);
}

static topsel_status launch(topsel_schedule *schedule, topsel_rank_job *job, uint32_t group_size) {
    topsel_rank_params *params = &job->params;
    params->digit_bits = digit_bits(schedule->limits, params->group_rows, params->piece);
    const topsel_select_arena arena =
        topsel_select_layout(params->group_rows, params->digit_bits, job->item_words, group_size);
    return topsel_rank_launch(schedule, job, &topsel_kernel_topk_radix, group_size, arena.bytes);
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    return topsel_select_schedule(schedule, job, tiling, launch);
}

const topsel_strategy topsel_topk_radix = {.name = "topk_radix",
                                           .task = TOPSEL_TASK_TOPK,
                                           .problem = problem,
                                           .cost = cost,
                                           .schedule = run};
