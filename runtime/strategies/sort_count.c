/* The whole device counts, for each element of a few short rows, those that come before it. */
#include "sort_count.h"

#include "lines.h"
#include "tuning.h"

static const char *rejects(const void *any) {
    const topsel_rank_job *job = any;
    return job->params.to_items ? "it does not sort a list in place" : NULL;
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

double topsel_count_cost(const topsel_rank_job *job, const topsel_limits *limits) {
    const uint32_t piece = piece_of(job, limits), length = job->params.length;
    const double group = length * (TOPSEL_COUNT_READ_COST + topsel_stride_cost(job) +
                                   piece * job->item_words * TOPSEL_COUNT_PAIR_TENTHS / 10.0) +
                         TOPSEL_COUNT_GROUP_COST;
    return TOPSEL_LAUNCH_COST +
           group * (double)topsel_ceil_div64(job->params.rows * topsel_ceil_div(length, piece),
                                             limits->compute_units);
}

topsel_status topsel_sort_by_counting(topsel_schedule *schedule, topsel_rank_job *job) {
    const uint32_t piece = piece_of(job, schedule->limits), length = job->params.length;
    const uint32_t group_size =
        topsel_group_size(schedule->limits, TOPSEL_MAX(TOPSEL_MAX(piece, length / TOPSEL_VECTOR),
                                                       piece * length / TOPSEL_COUNT_STRETCH));
    job->params.piece = piece;
    job->params.workers = topsel_ceil_div(length, piece);
    job->starts_early = true;
    topsel_seat_teams(job, group_size, group_size);
    return topsel_rank_launch(schedule, job, &topsel_kernel_sort_count, 0,
                              local_bytes(job, length, piece));
}

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    return topsel_rows_up_to(job, topsel_longest_count(job, limits));
}

static double cost(const void *job, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)tiling;
    return topsel_count_cost(job, limits) +
           (((const topsel_rank_job *)job)->in_place ? TOPSEL_LAUNCH_COST : 0);
}

static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    (void)tiling;
    const topsel_rank_job last = topsel_begin_sort(any);
    topsel_rank_job job = last, spare = last;
    if (job.in_place) {
        TOPSEL_TRY(topsel_spare_columns(schedule, NULL, &spare));
        TOPSEL_TRY(topsel_copy_rows(schedule, &job, &spare));
    }
    topsel_aim(&job, &last, true);
    return topsel_sort_by_counting(schedule, &job);
}

const topsel_strategy topsel_sort_count = {.name = "sort_count",
                                           .task = TOPSEL_TASK_SORT,
                                           .rejects = rejects,
                                           .problem = problem,
                                           .cost = cost,
                                           .schedule = run};
