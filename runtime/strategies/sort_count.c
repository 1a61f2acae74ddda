/* The whole device counts, for each element of a few short rows, those that come before it. Longer
 * rows are first sorted in runs, so that counting is a search in each. */
#include "sort_count.h"

#include "lines.h"
#include "select.h"
#include "sort_levels.h"

static const char *rejects(const void *any, const topsel_limits *limits) {
    (void)limits;
    const topsel_rank_job *job = any;
    return job->params.to_items ? "it leaves no list" : NULL;
}

static uint32_t local_bytes(const topsel_rank_job *job, uint32_t length, uint32_t piece) {
    return 4 * piece + length * 8 * job->item_words;
}

uint32_t topsel_longest_count(const topsel_rank_job *job, const topsel_limits *limits) {
    const uint32_t taken = limits->local_reserve + local_bytes(job, 0, limits->max_group);
    return (limits->local_bytes - TOPSEL_MIN(taken, limits->local_bytes)) / local_bytes(job, 1, 0);
}

/* The elements that one group places. */
static uint32_t piece_of(const topsel_rank_job *job, const topsel_limits *limits) {
    const uint64_t cuts = TOPSEL_MAX(limits->compute_units / job->params.rows, (uint64_t)1);
    const uint32_t piece = topsel_ceil_pow2((uint32_t)topsel_ceil_div64(job->params.length, cuts));
    return TOPSEL_MIN(TOPSEL_MAX(piece, (uint32_t)TOPSEL_COUNT_LEAST_PIECE), limits->max_group);
}

static uint32_t group_size_for(const topsel_limits *limits, uint32_t piece, uint32_t length) {
    return topsel_group_size(limits, TOPSEL_MAX(TOPSEL_MAX(piece, length / TOPSEL_VECTOR),
                                                piece * length / TOPSEL_COUNT_STRETCH));
}

/* Of the second launch, or with no runs of the only one. */
static double placing_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t run) {
    const uint32_t piece = piece_of(job, limits), length = job->params.length;
    const double pairs = run ? topsel_ceil_div(length, run) * TOPSEL_COUNT_SEARCH_COST
                             : length * TOPSEL_COUNT_PAIR_TENTHS / 10.0;
    const double group = length * (TOPSEL_COUNT_READ_COST + topsel_stride_cost(job)) +
                         piece * job->item_words * pairs +
                         group_size_for(limits, piece, length) * TOPSEL_SEAT_COST;
    return TOPSEL_LAUNCH_COST +
           group * (double)topsel_ceil_div64(job->params.rows * topsel_ceil_div(length, piece),
                                             limits->compute_units);
}

static double cost_with(const topsel_rank_job *job, const topsel_limits *limits, uint32_t run) {
    const double share = (double)job->params.rows * job->params.length / limits->compute_units;
    return placing_cost(job, limits, run) +
           (run ? TOPSEL_LAUNCH_COST + TOPSEL_HANDS_WAIT_COST +
                      topsel_hands_cost(job, TOPSEL_MAX(share, run), 0)
                : 0);
}

/* 0 for none. A sort in place needs the first launch, to get its input out of the way. */
static uint32_t run_of(const topsel_rank_job *job, const topsel_limits *limits) {
    const uint32_t run = TOPSEL_MIN(TOPSEL_MIN(job->params.length, (uint32_t)TOPSEL_COUNT_RUN),
                                    topsel_most_in_hands(job, limits, 1, &topsel_sort_hands));
    return job->in_place || cost_with(job, limits, run) < cost_with(job, limits, 0) ? run : 0;
}

double topsel_count_cost(const topsel_rank_job *job, const topsel_limits *limits) {
    return cost_with(job, limits, run_of(job, limits));
}

topsel_status topsel_sort_by_counting(topsel_schedule *schedule, topsel_rank_job job,
                                      const topsel_rank_job *spare) {
    const topsel_limits *limits = schedule->limits;
    const topsel_rank_job last = job;
    const uint32_t piece = piece_of(&job, limits), length = job.params.length,
                   run = run_of(&job, limits);
    job.params.run = 0;
    if (run) {
        topsel_aim(&job, spare, false);
        TOPSEL_TRY(topsel_sort_tiles(schedule, &job, 0, run));
    }
    topsel_aim(&job, &last, true);
    const uint32_t group_size = group_size_for(limits, piece, length);
    job.params.piece = piece;
    job.params.workers = topsel_ceil_div(length, piece);
    job.starts_early = true;
    topsel_seat_teams(&job, group_size, group_size);
    return topsel_rank_launch(schedule, &job, &topsel_kernel_sort_count, 0,
                              local_bytes(&job, length, piece));
}

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    return topsel_rows_up_to(job, topsel_longest_count(job, limits));
}

static double cost(const void *job, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)tiling;
    return topsel_count_cost(job, limits);
}

/* A smaller run may sort runs where the plan would not. */
static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    (void)tiling;
    const topsel_rank_job job = topsel_begin_sort(any);
    topsel_rank_job spare = job;
    TOPSEL_TRY(topsel_reserve_tiles(schedule, &job));
    TOPSEL_TRY(topsel_spare_rows(schedule, &spare));
    return topsel_sort_by_counting(schedule, job, &spare);
}

const topsel_strategy topsel_sort_count = {.name = "sort_count",
                                           .task = TOPSEL_TASK_SORT,
                                           .rejects = rejects,
                                           .problem = problem,
                                           .cost = cost,
                                           .schedule = run};
