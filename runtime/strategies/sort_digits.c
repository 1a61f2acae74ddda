/* A scatter for each digit of the keys, least significant first. It suits narrow ones. */
#include "lines.h"
#include "stretches.h"
#include "tuning.h"

static const char *rejects(const void *any, const topsel_limits *limits) {
    const topsel_rank_job *job = any;
    return job->params.offset_count ? "it takes no segments" : topsel_lines_reject(job, limits);
}

/* The longest tiles make the longest writes. */
static topsel_line_kit kit_of(const topsel_rank_job *job, const topsel_limits *limits) {
    const uint32_t widest = topsel_widest_line_group(job, limits);
    topsel_line_kit kit =
        topsel_line_kit_for(job, limits, TOPSEL_MIN(widest, (uint32_t)TOPSEL_DIGITS_GROUP));
    kit.digit_bits = kit.most_parts >= 256 ? 8 : 4;
    return kit;
}

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    if (topsel_is_solo(limits))
        return topsel_rows_up_to(job, TOPSEL_MAX_AXIS);
    const topsel_line_kit kit = kit_of(job, limits);
    return topsel_rows_up_to(job, kit.capacity && kit.most_parts >= 16 ? TOPSEL_MAX_AXIS : 0);
}

static uint32_t digit_bits(const topsel_rank_job *job, const topsel_limits *limits) {
    return topsel_is_solo(limits) ? TOPSEL_STRETCH_DIGIT_BITS : kit_of(job, limits).digit_bits;
}

static uint32_t passes_of(const topsel_rank_job *job, const topsel_limits *limits) {
    return 8 * job->params.key_bytes / digit_bits(job, limits);
}

static double pass_cost(const topsel_rank_job *job, const topsel_limits *limits) {
    if (topsel_is_solo(limits))
        return topsel_stretches_cost(job, limits);
    const double row = TOPSEL_MAX(job->params.length, kit_of(job, limits).capacity) *
                           (TOPSEL_SCATTERED_COST + topsel_stride_cost(job)) +
                       TOPSEL_DIGITS_ROW_COST;
    return TOPSEL_SCATTER_WAIT_COST + row * (double)job->params.rows / limits->compute_units;
}

static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)tiling;
    const topsel_rank_job *job = any;
    const uint32_t passes = passes_of(job, limits);
    return (passes + (job->in_place && passes % 2)) * pass_cost(job, limits);
}

/* The most tiles or stretches that have tallies. */
static uint64_t most_tallied(const topsel_rank_job *job, const topsel_limits *limits) {
    if (topsel_is_solo(limits))
        return topsel_most_stretches(limits);
    return job->params.rows * (job->params.length / kit_of(job, limits).capacity + 2) +
           2 * (uint64_t)limits->compute_units;
}

static topsel_status copy(topsel_schedule *schedule, topsel_rank_job *job,
                          const topsel_rank_job *target, topsel_buffer scratch) {
    if (!topsel_is_solo(schedule->limits))
        return topsel_copy_rows(schedule, job, target);
    topsel_aim(job, target, false);
    job->params.how.split = (topsel_split_params){.bins = 1};
    return topsel_scatter_stretches(schedule, job, scratch);
}

static topsel_status scatter(topsel_schedule *schedule, topsel_rank_job *job,
                             topsel_buffer scratch) {
    const topsel_limits *limits = schedule->limits;
    if (topsel_is_solo(limits))
        return topsel_scatter_stretches(schedule, job, scratch);
    const topsel_line_kit kit = kit_of(job, limits);
    job->params.how.split.tile = TOPSEL_MIN(kit.capacity, topsel_unit_share(job, limits));
    return topsel_scatter(schedule, job, kit.group_size, scratch);
}

/* The passes write to the spare columns and to the outputs in turn. */
static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    (void)tiling;
    const topsel_limits *limits = schedule->limits;
    const topsel_rank_job last = topsel_begin_sort(any);
    topsel_rank_job job = last, spare = last;
    const uint32_t passes = passes_of(&job, limits), bits = digit_bits(&job, limits);
    if (passes > 1 || job.in_place)
        TOPSEL_TRY(topsel_spare_columns(schedule, NULL, &spare));
    topsel_buffer scratch;
    TOPSEL_TRY(topsel_schedule_slice(schedule, most_tallied(&job, limits), 4U << bits, &scratch));
    if (job.in_place && passes % 2)
        TOPSEL_TRY(copy(schedule, &job, &spare, scratch));
    for (uint32_t left = passes; left; --left) {
        topsel_aim(&job, left % 2 ? &last : &spare, left == 1);
        job.params.how.split = (topsel_split_params){
            .bins = 1U << bits, .digit_shift = 32 * job.item_words - left * bits};
        TOPSEL_TRY(scatter(schedule, &job, scratch));
    }
    return TOPSEL_OK;
}

const topsel_strategy topsel_sort_digits = {.name = "sort_digits",
                                            .task = TOPSEL_TASK_SORT,
                                            .runs_solo = true,
                                            .rejects = rejects,
                                            .problem = problem,
                                            .cost = cost,
                                            .schedule = run};
