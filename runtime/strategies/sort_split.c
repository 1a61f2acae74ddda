/* Sample sort. Splitters order each tile by bin, and a group then collects one bin from every tile
 * and sorts it: two passes over memory. A row too long for that is first scattered into parts. */
#include "sort_count.h"
#include "sort_levels.h"
#include "split_shape.h"
#include "tuning.h"

static double split_cost(const topsel_rank_job *job, const topsel_limits *limits) {
    const topsel_rank_params *params = &job->params;
    const bool scatters = topsel_split_shape_of(job, limits).parts > 1;
    const double each =
        TOPSEL_SPLIT_COST * (1 + (job->item_words - 1 + (params->offset_count > 0)) / 2.0) +
        topsel_stride_cost(job) + scatters * (1.0 + job->in_place) * TOPSEL_SCATTERED_COST;
    const double row = params->length * each + TOPSEL_SPLIT_ROW_COST;
    return TOPSEL_SPLIT_WAIT_COST * (1.0 + scatters) +
           row * (double)params->rows / limits->compute_units;
}

static topsel_status sort_rows(topsel_schedule *schedule, topsel_rank_job job,
                               const topsel_rank_job *spare, topsel_buffer scratch);

/* Copies `keep` of the job's elements to the front of `scratch`, and has the job read those. */
static topsel_status draw(topsel_schedule *schedule, topsel_rank_job *job, topsel_buffer *scratch) {
    const uint32_t group_size = topsel_group_size(schedule->limits, TOPSEL_SPLIT_DRAW_GROUP);
    TOPSEL_TRY(topsel_spare_columns(schedule, scratch, job));
    job->params.workers = topsel_ceil_div(job->params.keep, group_size);
    job->starts_early = true;
    topsel_seat_teams(job, group_size, group_size);
    TOPSEL_TRY(topsel_rank_launch(schedule, job, &topsel_kernel_sort_draw, 0, 0));
    topsel_read_back(job);
    job->params.length = job->params.axis = job->params.keep;
    return TOPSEL_OK;
}

/* Leaves the job with splitters for bins of at least `mean` elements, which are at the front of
 * `scratch`. */
// NOLINTNEXTLINE(misc-no-recursion): samples are a small part of what they are taken from
static topsel_status find_splitters(topsel_schedule *schedule, topsel_rank_job *job, uint32_t mean,
                                    uint32_t samples, topsel_buffer *scratch) {
    topsel_rank_params *params = &job->params;
    const uint32_t spacing = topsel_ceil_div(mean, samples);
    params->spacing = spacing;
    params->bucket_samples = samples;
    params->how.split.bin_span = spacing * samples;
    params->sample_pitch = topsel_ceil_div(params->length, spacing);

    topsel_rank_job samples_job = *job;
    topsel_rank_params *told = &samples_job.params;
    told->keep = params->sample_pitch;
    told->payload_bytes = told->index_bytes = sizeof(uint32_t);
    samples_job.tangled = false;
    samples_job.in_place = false;
    topsel_rank_job sorted = samples_job, spare = samples_job;
    TOPSEL_TRY(topsel_spare_columns(schedule, scratch, &sorted));
    topsel_buffer rest = *scratch;
    TOPSEL_TRY(topsel_spare_columns(schedule, &rest, &spare));
    told->payload_bytes = told->index_bytes = 0;
    TOPSEL_TRY(draw(schedule, &samples_job, &rest));
    told->thinning *= spacing;
    told->payload_bytes = sizeof(uint32_t);
    samples_job.inner = 1;
    topsel_aim(&samples_job, &sorted, true);
    TOPSEL_TRY(sort_rows(schedule, samples_job, &spare, rest));

    /* Where many tiles would read the splitters from among the samples, they are copied out. */
    if (params->rows * params->length > (uint64_t)params->how.split.tile *
                                            schedule->limits->compute_units *
                                            TOPSEL_SPLIT_THINNING_TURNS) {
        topsel_read_back(&samples_job);
        told->spacing = samples;
        told->keep = params->sample_pitch = topsel_ceil_div(told->length, samples);
        params->bucket_samples = 1;
        TOPSEL_TRY(draw(schedule, &samples_job, scratch));
    }
    job->buffers[TOPSEL_RANK_SAMPLE_KEYS] = samples_job.buffers[TOPSEL_RANK_KEYS_OUT];
    job->buffers[TOPSEL_RANK_SAMPLE_INDICES] = samples_job.buffers[TOPSEL_RANK_PAYLOAD_OUT];
    return TOPSEL_OK;
}

/* Leaves where the parts start at the front of `scratch`. */
// NOLINTNEXTLINE(misc-no-recursion): likewise
static topsel_status scatter_into_parts(topsel_schedule *schedule, topsel_rank_job *job,
                                        topsel_split_shape *shape, topsel_buffer *scratch) {
    topsel_split_params *split = &job->params.how.split;
    const uint32_t mean = topsel_ceil_div(job->params.length, shape->parts);
    TOPSEL_TRY(topsel_take_scratch(schedule, scratch, job, 4 * (shape->parts + UINT64_C(1)),
                                   &job->buffers[TOPSEL_RANK_PART_STARTS]));
    topsel_buffer rest = *scratch;
    *split = (topsel_split_params){.tile = shape->scattering.capacity};
    TOPSEL_TRY(find_splitters(schedule, job, mean, shape->part_samples, &rest));
    shape->parts = split->bins = topsel_ceil_div(job->params.length, split->bin_span);
    return topsel_scatter(schedule, job, shape->scattering.group_size, rest);
}

// NOLINTNEXTLINE(misc-no-recursion): likewise
static topsel_status split_parts(topsel_schedule *schedule, topsel_rank_job *job,
                                 const topsel_split_shape *shape, topsel_buffer scratch) {
    topsel_split_params *split = &job->params.how.split;
    const uint32_t longest = shape->longest_part;
    *split = (topsel_split_params){.mode = TOPSEL_SPLIT_IN_TILE,
                                   .parts = shape->parts,
                                   .tile = shape->tile,
                                   .tiles = topsel_ceil_div(longest, shape->tile)};
    TOPSEL_TRY(find_splitters(schedule, job, shape->bucket, shape->bucket_samples, &scratch));
    split->bins = topsel_ceil_div(longest, split->bin_span) + (shape->parts > 1);
    TOPSEL_TRY(topsel_take_scratch(schedule, &scratch, job,
                                   2 * (uint64_t)split->parts * split->tiles * (split->bins + 1),
                                   &job->buffers[TOPSEL_RANK_TALLIES]));
    return topsel_split_tiles(schedule, job, shape->kit.group_size);
}

/* Only the device knows whether every segment is short. If so this does the whole job, and the
 * launches after it find nothing to do. An idle device takes the longest tiles, and has a group for
 * each even if a long segment leaves them close together. */
static topsel_status sort_short_segments(topsel_schedule *schedule, topsel_rank_job *job) {
    const uint32_t most = topsel_most_in_hands(job, schedule->limits, 1, &topsel_sort_hands);
    const uint32_t usual = TOPSEL_MIN(most, (uint32_t)TOPSEL_SEGMENTS_TILE);
    const uint32_t share = topsel_unit_share(job, schedule->limits);
    const uint32_t tile = share < usual ? most : usual;
    job->params.short_segment = tile - TOPSEL_MIN(share, tile / 2);
    topsel_rank_job tiles = *job;
    return topsel_sort_tiles(schedule, &tiles, 0, tile);
}

/* Samples and small runs may do better in one launch. */
// NOLINTNEXTLINE(misc-no-recursion): likewise
static topsel_status sort_rows(topsel_schedule *schedule, topsel_rank_job job,
                               const topsel_rank_job *spare, topsel_buffer scratch) {
    const topsel_limits *limits = schedule->limits;
    const topsel_rank_job last = job;
    const uint32_t length = job.params.length;
    topsel_split_shape shape = topsel_split_shape_of(&job, limits);
    const double lines =
        length <= topsel_longest_line(&job, limits) ? topsel_line_cost(&job, limits) : INFINITY;
    const double counting =
        length <= topsel_longest_count(&job, limits) ? topsel_count_cost(&job, limits) : INFINITY;
    const bool splits =
        length > TOPSEL_MIN(topsel_longest_line(&job, limits), 2U * TOPSEL_SPLIT_LEAST_TILE) &&
        split_cost(&job, limits) < TOPSEL_MIN(lines, counting);
    if (!splits && counting < lines)
        return topsel_sort_by_counting(schedule, job, spare);
    if (splits && job.params.offset_count && job.params.thinning == 1 && !job.tangled)
        TOPSEL_TRY(sort_short_segments(schedule, &job));
    if (splits ? job.in_place && shape.parts > 1 : job.tangled)
        TOPSEL_TRY(topsel_copy_rows(schedule, &job, spare));
    topsel_aim(&job, &last, !splits);
    if (!splits)
        return topsel_sort_lines(schedule, &job);
    if (shape.parts > 1)
        TOPSEL_TRY(scatter_into_parts(schedule, &job, &shape, &scratch));
    topsel_aim(&job, spare, false);
    TOPSEL_TRY(split_parts(schedule, &job, &shape, scratch));
    topsel_aim(&job, &last, true);
    return topsel_sort_buckets(schedule, &job, &shape.kit);
}

static topsel_status reserve_kernels(topsel_schedule *schedule, const topsel_rank_job *job) {
    const topsel_kernel *const kernels[] = {&topsel_kernel_sort_draw,  &topsel_kernel_sort_count,
                                            &topsel_kernel_sort_tally, &topsel_kernel_sort_sum,
                                            &topsel_kernel_sort_split, &topsel_kernel_sort_buckets};
    for (size_t i = 0; i < TOPSEL_COUNT(kernels); ++i)
        TOPSEL_TRY(topsel_schedule_reserve(
            schedule, &(topsel_launch){.kernel = kernels[i], .item_words = job->item_words}));
    return topsel_reserve_tiles(schedule, job);
}

/* The scratch serves any smaller run. It has samples, three times over and at each depth, and then
 * a table with two bytes for each share. */
static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    (void)tiling;
    const topsel_rank_job job = topsel_begin_sort(any);
    const double sampled =
        (job.params.key_bytes + 4.0) / (topsel_least_spacing(&job, schedule->limits) - 1);
    const double each = 3 * sampled + 3.0 / TOPSEL_SPLIT_LEAST_SHARE;
    topsel_rank_job spare = job;
    topsel_buffer scratch;
    TOPSEL_TRY(reserve_kernels(schedule, &job));
    TOPSEL_TRY(topsel_spare_pairs(schedule, NULL, &spare));
    TOPSEL_TRY(topsel_take_scratch(schedule, NULL, &job, (uint64_t)(each * job.params.length) + 256,
                                   &scratch));
    return sort_rows(schedule, job, &spare, scratch);
}

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    return topsel_rows_up_to(job, topsel_longest_split(job, limits));
}

static double cost(const void *job, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)tiling;
    return split_cost(job, limits);
}

const topsel_strategy topsel_sort_split = {.name = "sort_split",
                                           .task = TOPSEL_TASK_SORT,
                                           .rejects = topsel_lines_reject,
                                           .problem = problem,
                                           .cost = cost,
                                           .schedule = run};
