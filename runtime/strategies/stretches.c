#include "stretches.h"

#include "lines.h"
#include "select.h"

uint32_t topsel_most_stretches(const topsel_limits *limits) {
    return limits->compute_units * TOPSEL_STRETCHES_PER_UNIT;
}

static uint32_t stretches_in_row(const topsel_rank_job *job, const topsel_limits *limits) {
    const uint64_t wanted = topsel_most_stretches(limits) / job->params.rows;
    return (uint32_t)TOPSEL_MAX(TOPSEL_MIN(wanted, job->params.length / TOPSEL_SOLO_STRETCH), 1U);
}

double topsel_stretches_cost(const topsel_rank_job *job, const topsel_limits *limits) {
    const uint32_t stretches = stretches_in_row(job, limits);
    const double work = (double)job->params.length / stretches *
                            (TOPSEL_STRETCH_KEY_COST + topsel_stride_cost(job)) +
                        TOPSEL_STRETCH_BINS_COST;
    return topsel_launch_cost(limits, (double)job->params.rows * stretches, work, 0) +
           (stretches > 1) * TOPSEL_LAUNCH_COST;
}

topsel_status topsel_scatter_stretches(topsel_schedule *schedule, topsel_rank_job *job,
                                       topsel_buffer tallies) {
    topsel_rank_params *params = &job->params;
    const topsel_launch tally = {.kernel = &topsel_kernel_sort_tally_stretch,
                                 .item_words = job->item_words};
    const uint32_t bytes = 4 * params->how.split.bins;
    topsel_seat_teams(job, 1, 1);
    params->workers = stretches_in_row(job, schedule->limits);
    params->run = topsel_ceil_div(params->length, params->workers);
    job->buffers[TOPSEL_RANK_TALLIES] = tallies;
    TOPSEL_TRY(topsel_schedule_reserve(schedule, &tally));
    if (params->workers > 1)
        TOPSEL_TRY(topsel_rank_launch(schedule, job, tally.kernel, 0, bytes));
    TOPSEL_TRY(topsel_rank_launch(schedule, job, &topsel_kernel_sort_scatter_stretch, 0, bytes));
    topsel_read_back(job);
    return TOPSEL_OK;
}
