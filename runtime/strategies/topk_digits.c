/* Radix select by many groups for each row, with a launch for each digit; one that comes after the
 * cut is known does nothing. It wins where a few long rows have a large k. */
#include "select.h"

static uint32_t digits_in(uint32_t bits, uint32_t digit_bits) {
    const uint32_t low = TOPSEL_MIN(bits, 32U);
    return topsel_ceil_div(low, digit_bits) + topsel_ceil_div(bits - low, digit_bits);
}

static uint32_t passes_for(const topsel_rank_params *params, uint32_t digit_bits) {
    return digits_in(8 * params->key_bytes, digit_bits) +
           digits_in(8 * params->tie_bytes, digit_bits) +
           digits_in(topsel_ceil_log2(params->axis), digit_bits);
}

static uint32_t digit_bits_for(const topsel_limits *limits) {
    return topsel_digit_bits(limits, 1, UINT32_MAX);
}

topsel_status topsel_finish_by_digits(topsel_schedule *schedule, topsel_rank_job *job,
                                      uint32_t length) {
    topsel_rank_params *params = &job->params;
    const topsel_limits *limits = schedule->limits;
    params->digit_bits = digit_bits_for(limits);
    params->passes = passes_for(params, params->digit_bits);
    params->noted = params->staged = params->in_order = 0;
    const uint64_t bins = params->rows * params->passes << params->digit_bits;
    TOPSEL_TRY(
        topsel_rank_slice(schedule, job, TOPSEL_BOUND_CELLS, &job->buffers[TOPSEL_RANK_BOUNDS]));
    TOPSEL_TRY(topsel_before_selection(schedule, job));
    TOPSEL_TRY(
        topsel_schedule_zeros(schedule, bins + params->rows, &job->buffers[TOPSEL_RANK_TALLIES]));

    topsel_seat_stream(job, limits, 1, length);
    /* Each group adds a whole histogram to the row's, so there are no more than stay resident. */
    const uint64_t resident =
        (uint64_t)limits->compute_units * TOPSEL_WIDEST_GROUP / TOPSEL_STREAM_GROUP;
    params->workers =
        (uint32_t)TOPSEL_MIN(params->workers, TOPSEL_MAX(resident / params->rows, 1U));
    const uint32_t bytes = topsel_lay_out_selection(job);
    job->starts_early = true;
    for (params->pass = 0; params->pass <= params->passes; ++params->pass) {
        params->workers = params->pass < params->passes ? params->workers : 1;
        TOPSEL_TRY(
            topsel_rank_launch(schedule, job, &topsel_kernel_topk_digits, topsel_held(job), bytes));
    }

    job->buffers[TOPSEL_RANK_TALLIES].offset += bins * 4;
    job->buffers[TOPSEL_RANK_TALLIES].size -= bins * 4;
    TOPSEL_TRY(topsel_sieve_pass(schedule, job, 1, length, (double)params->keep / length));
    return topsel_after_selection(schedule, job);
}

double topsel_digits_cost(const topsel_rank_job *job, const topsel_limits *limits,
                          uint32_t length) {
    const topsel_rank_params *params = &job->params;
    const uint32_t passes = passes_for(params, digit_bits_for(limits)),
                   busy = TOPSEL_MIN(passes, 3U);
    const double rows = (double)params->rows / limits->compute_units;
    const double per_pass = TOPSEL_DIGITS_WAIT_COST +
                            rows * TOPSEL_STREAM_GROUP * (TOPSEL_SEAT_COST + TOPSEL_BINS_COST);
    const double digit_cost = topsel_is_solo(limits) ? TOPSEL_SOLO_DIGIT_COST : TOPSEL_DIGIT_COST;
    return (busy + 1) * topsel_stream_cost(job, limits, 1, length, digit_cost) +
           (passes + 2) * per_pass +
           rows * params->keep * (TOPSEL_SIEVED_COST + topsel_store_cost(job)) +
           (job->sorted ? topsel_sort_cost(job, limits, params->keep) : 0);
}

double topsel_digits_items(const topsel_rank_job *job, const topsel_limits *limits) {
    const uint32_t bins = passes_for(&job->params, digit_bits_for(limits))
                          << digit_bits_for(limits);
    return bins / 2.0 / job->item_words + TOPSEL_BOUND_CELLS + 1 +
           topsel_selection_items(job, limits);
}

static topsel_tiling_problem problem(const void *any, const topsel_limits *limits) {
    (void)limits;
    topsel_tiling_problem result = topsel_rank_problem(any);
    result.outer *= result.inner;
    result.inner = 1;
    result.min_piece = TOPSEL_STREAM_GROUP * topsel_held(any);
    return result;
}

static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)tiling;
    const topsel_rank_job *job = any;
    return topsel_digits_cost(job, limits, job->params.length) +
           topsel_workspace_cost(job, topsel_digits_items(job, limits));
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    (void)tiling;
    topsel_rank_job step = *(const topsel_rank_job *)job;
    return topsel_finish_by_digits(schedule, &step, step.params.length);
}

const topsel_strategy topsel_topk_digits = {.name = "topk_digits",
                                            .task = TOPSEL_TASK_TOPK,
                                            .runs_solo = true,
                                            .problem = problem,
                                            .cost = cost,
                                            .schedule = run};
