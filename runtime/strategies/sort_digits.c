/* A scatter for each digit of the keys, least significant first. It suits narrow ones. */
#include "lines.h"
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
    const topsel_line_kit kit = kit_of(job, limits);
    return topsel_rows_up_to(job, kit.capacity && kit.most_parts >= 16 ? TOPSEL_MAX_AXIS : 0);
}

static uint32_t passes_of(const topsel_rank_job *job, const topsel_line_kit *kit) {
    return 8 * job->params.key_bytes / kit->digit_bits;
}

static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)tiling;
    const topsel_rank_job *job = any;
    const topsel_line_kit kit = kit_of(job, limits);
    const uint32_t passes = passes_of(job, &kit);
    const double row = TOPSEL_MAX(job->params.length, kit.capacity) *
                           (TOPSEL_SCATTERED_COST + topsel_stride_cost(job)) +
                       TOPSEL_DIGITS_ROW_COST;
    return (passes + (job->in_place && passes % 2)) *
           (TOPSEL_SCATTER_WAIT_COST + row * (double)job->params.rows / limits->compute_units);
}

/* The passes write to the spare columns and to the outputs in turn. */
static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    (void)tiling;
    const topsel_limits *limits = schedule->limits;
    const topsel_rank_job last = topsel_begin_sort(any);
    topsel_rank_job job = last, spare = last;
    const topsel_line_kit kit = kit_of(&job, limits);
    const uint32_t passes = passes_of(&job, &kit), bins = 1U << kit.digit_bits;
    if (passes > 1 || job.in_place)
        TOPSEL_TRY(topsel_spare_columns(schedule, NULL, &spare));
    topsel_buffer scratch;
    TOPSEL_TRY(topsel_schedule_slice(schedule,
                                     job.params.rows * (job.params.length / kit.capacity + 2) +
                                         2 * (uint64_t)limits->compute_units,
                                     4 * (uint64_t)bins, &scratch));
    if (job.in_place && passes % 2)
        TOPSEL_TRY(topsel_copy_rows(schedule, &job, &spare));
    for (uint32_t left = passes; left; --left) {
        topsel_aim(&job, left % 2 ? &last : &spare, left == 1);
        job.params.how.split =
            (topsel_split_params){.tile = TOPSEL_MIN(kit.capacity, topsel_unit_share(&job, limits)),
                                  .bins = bins,
                                  .digit_shift = 32 * job.item_words - left * kit.digit_bits};
        TOPSEL_TRY(topsel_scatter(schedule, &job, kit.group_size, scratch));
    }
    return TOPSEL_OK;
}

const topsel_strategy topsel_sort_digits = {.name = "sort_digits",
                                            .task = TOPSEL_TASK_SORT,
                                            .rejects = rejects,
                                            .problem = problem,
                                            .cost = cost,
                                            .schedule = run};
