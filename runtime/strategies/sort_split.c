/* Sample sort. Splitters order each tile by bin, and a group then collects one bin from every tile
 * and sorts it: two passes over memory. A row too long for that is first scattered into parts. */
#include "lines.h"
#include "sort_count.h"
#include "sort_levels.h"
#include "tuning.h"

typedef struct {
    topsel_line_kit kit, scattering;
    uint32_t parts;
    uint32_t longest_part; /* but for odds that are nil */
} split_shape;

/* How far apart samples are, at the least. */
static uint32_t least_spacing(const topsel_line_kit *widest) {
    return TOPSEL_MIN(TOPSEL_MAX(widest->capacity / 32, 4U), (uint32_t)TOPSEL_SPLIT_LEAST_SPACING);
}

static topsel_line_kit widest_kit(const topsel_rank_job *job, const topsel_limits *limits) {
    return topsel_line_kit_for(job, limits, topsel_widest_line_group(job, limits));
}

/* A bucket's size deviates by its mean over the root of its samples, which cannot be too dense. */
static uint32_t fullest_mean(const topsel_line_kit *kit, uint32_t spacing) {
    const double samples = TOPSEL_MIN(0.5 * kit->capacity / spacing, TOPSEL_SPLIT_MOST_SAMPLES);
    return (uint32_t)(kit->capacity / (1 + TOPSEL_SPLIT_MARGIN_TENTHS / 10.0 / sqrt(samples)));
}

/* The longest part whose tiles have at least `share` elements for each bucket. */
static double reach(const topsel_line_kit *kit, uint32_t spacing, uint32_t share) {
    const double mean = fullest_mean(kit, spacing), bins = TOPSEL_MAX(kit->most_bins, 3U) - 3;
    return TOPSEL_MIN(kit->capacity * TOPSEL_MIN(mean / share, (double)kit->most_tiles),
                      bins * mean);
}

static uint32_t part_samples(double length, uint32_t spacing) {
    return (uint32_t)TOPSEL_MAX(TOPSEL_MIN(length / spacing, TOPSEL_SPLIT_PART_SAMPLES), 1.0);
}

/* How much longer than their mean parts may be. */
static double slack(double length, uint32_t spacing) {
    return TOPSEL_MIN(1 + 8 / sqrt(part_samples(length, spacing)), 2.0);
}

static uint32_t longest_row(const topsel_rank_job *job, const topsel_limits *limits) {
    const topsel_line_kit kit = widest_kit(job, limits);
        const uint32_t spacing = least_spacing(&kit);
    const double part = reach(&kit, spacing, TOPSEL_SPLIT_LEAST_SHARE);
    return (uint32_t)TOPSEL_MIN(TOPSEL_MAX(kit.most_parts * part / slack(part / 2, spacing), part), (double)TOPSEL_MAX_AXIS);
}

/* The narrowest groups that scatter to this many parts in long writes, or else the widest. */
static topsel_line_kit scattering_kit(const topsel_rank_job *job, const topsel_limits *limits,
                                      double parts) {
    topsel_line_kit kit = widest_kit(job, limits);
    for (uint32_t size = kit.group_size / 2;
         size >= TOPSEL_MAX(limits->min_group, (uint32_t)TOPSEL_SPLIT_GROUP); size /= 2) {
        const topsel_line_kit narrower = topsel_line_kit_for(job, limits, size);
        if (parts <= narrower.most_parts && parts * TOPSEL_SPLIT_GOOD_RUN <= narrower.capacity)
            kit = narrower;
    }
    return kit;
}

/* The narrowest groups that keep reads and writes long, since more of those overlap their waits. An
 * idle device has groups as wide as their shares can use. */
static split_shape shape_of(const topsel_rank_job *job, const topsel_limits *limits) {
    const topsel_line_kit widest = widest_kit(job, limits);
    const uint32_t spacing = least_spacing(&widest), length = job->params.length;
    const uint32_t share = topsel_unit_share(job, limits);
    const bool is_whole = length <= reach(&widest, spacing, TOPSEL_SPLIT_LEAST_SHARE);
    const bool is_idle = share <= fullest_mean(&widest, spacing);
    const uint32_t wanted = is_idle ? share / TOPSEL_SPLIT_IDLE_DEPTH : 0;
    const uint32_t least = is_whole ? TOPSEL_SPLIT_GROUP : TOPSEL_SPLIT_PART_GROUP;
    uint32_t size = topsel_group_size(limits, TOPSEL_MAX(wanted, least));
    for (size = TOPSEL_MIN(size, widest.group_size);; size *= 2) {
        const topsel_line_kit kit = topsel_line_kit_for(job, limits, size);
        const double good =
            reach(&kit, spacing, is_whole ? TOPSEL_SPLIT_FAIR_SHARE : TOPSEL_SPLIT_GOOD_SHARE);
        const bool is_last = size == widest.group_size;
        if (is_whole && (is_last || length <= good))
            return (split_shape){kit, kit, 1, length};
        const double needed = ceil(length * slack(good, spacing) / TOPSEL_MAX(good, 1.0));
        if (is_last || (!is_whole && needed <= widest.most_parts &&
                        needed * TOPSEL_SPLIT_LEAST_RUN <= widest.capacity)) {
            const uint32_t parts = (uint32_t)TOPSEL_MIN(needed, (double)widest.most_parts);
            const double mean = (double)length / parts;
            const double most = reach(&kit, spacing, TOPSEL_SPLIT_LEAST_SHARE);
            return (split_shape){kit, scattering_kit(job, limits, parts), parts,
                                 (uint32_t)TOPSEL_MIN(mean * slack(mean, spacing), most)};
        }
    }
}

static double split_cost(const topsel_rank_job *job, const topsel_limits *limits) {
    const topsel_rank_params *params = &job->params;
    const bool scatters = shape_of(job, limits).parts > 1;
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
    params->split.bin_span = spacing * samples;
    params->sample_pitch = topsel_ceil_div(params->length, spacing);

    topsel_rank_job samples_job = *job;
    topsel_rank_params *told = &samples_job.params;
    told->keep = params->sample_pitch;
    told->payload_bytes = told->index_bytes = sizeof(uint32_t);
    told->tangled = told->short_segment = 0;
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
    if (params->rows * params->length > (uint64_t)params->split.tile *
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
                                        split_shape *shape, uint32_t spacing,
                                        topsel_buffer *scratch) {
    topsel_split_params *split = &job->params.split;
    const uint32_t mean = topsel_ceil_div(job->params.length, shape->parts);
    TOPSEL_TRY(topsel_take_scratch(schedule, scratch, job, 4 * (shape->parts + UINT64_C(1)),
                                   &job->buffers[TOPSEL_RANK_PART_STARTS]));
    topsel_buffer rest = *scratch;
    *split = (topsel_split_params){.tile = shape->scattering.capacity};
    TOPSEL_TRY(find_splitters(schedule, job, mean, part_samples(mean, spacing), &rest));
    shape->parts = split->bins = topsel_ceil_div(job->params.length, split->bin_span);
    return topsel_scatter(schedule, job, shape->scattering.group_size, rest);
}

/* On an idle device buckets are small, and so need few samples to be sure of fitting. */
// NOLINTNEXTLINE(misc-no-recursion): likewise
static topsel_status split_parts(topsel_schedule *schedule, topsel_rank_job *job,
                                 const split_shape *shape, uint32_t spacing,
                                 topsel_buffer scratch) {
    const topsel_line_kit *kit = &shape->kit;
    topsel_split_params *split = &job->params.split;
    const uint32_t longest = shape->longest_part, share = topsel_unit_share(job, schedule->limits);
    const uint32_t tile =
        TOPSEL_MIN(TOPSEL_MAX(share, topsel_ceil_div(longest, kit->most_tiles)), kit->capacity);
    *split = (topsel_split_params){.mode = TOPSEL_SPLIT_IN_TILE,
                                   .parts = shape->parts,
                                   .tile = tile,
                                   .tiles = topsel_ceil_div(longest, tile)};
    const uint32_t least = TOPSEL_MAX(topsel_ceil_div(longest, kit->most_bins - 2),
                                      split->tiles * TOPSEL_SPLIT_LEAST_SHARE);
    const uint32_t mean = TOPSEL_MAX(TOPSEL_MIN(share, fullest_mean(kit, spacing)), least);
    const double root =
        TOPSEL_SPLIT_MARGIN_TENTHS / 10.0 * mean / TOPSEL_MAX(kit->capacity - (double)mean, 1.0);
    const double samples =
        TOPSEL_MIN(TOPSEL_MAX(root * root, TOPSEL_SPLIT_FEWEST_SAMPLES), (double)mean / spacing);
    TOPSEL_TRY(find_splitters(schedule, job, mean, TOPSEL_MAX((uint32_t)samples, 1U), &scratch));
    split->bins = topsel_ceil_div(longest, split->bin_span) + (shape->parts > 1);
    TOPSEL_TRY(topsel_take_scratch(schedule, &scratch, job,
                                   2 * (uint64_t)split->parts * split->tiles * (split->bins + 1),
                                   &job->buffers[TOPSEL_RANK_TALLIES]));
    return topsel_split_tiles(schedule, job, kit->group_size);
}

/* Only the device knows whether every segment is short. If so this does the whole job, and the
 * launches after it find nothing to do. */
static topsel_status sort_short_segments(topsel_schedule *schedule, topsel_rank_job *job) {
    const uint32_t tile =
        TOPSEL_MIN(topsel_most_in_hands(job, schedule->limits, 1, &topsel_sort_hands),
                   (uint32_t)TOPSEL_SEGMENTS_TILE);
    job->params.short_segment = tile / 2;
    topsel_rank_job tiles = *job;
    return topsel_sort_tiles(schedule, &tiles, 0, tile);
}

/* Samples and small runs may do better in one launch. */
// NOLINTNEXTLINE(misc-no-recursion): likewise
static topsel_status sort_rows(topsel_schedule *schedule, topsel_rank_job job,
                               const topsel_rank_job *spare, topsel_buffer scratch) {
    const topsel_limits *limits = schedule->limits;
    const topsel_rank_job last = job;
    const topsel_line_kit widest = widest_kit(&job, limits);
    const uint32_t length = job.params.length, spacing = least_spacing(&widest);
    split_shape shape = shape_of(&job, limits);
    const double lines =
        length <= topsel_longest_line(&job, limits) ? topsel_line_cost(&job, limits) : INFINITY;
    const double counting =
        length <= topsel_longest_count(&job, limits) ? topsel_count_cost(&job, limits) : INFINITY;
    const bool splits = length > TOPSEL_MIN(widest.capacity, 2U * TOPSEL_SPLIT_LEAST_TILE) &&
                        split_cost(&job, limits) < TOPSEL_MIN(lines, counting);
    if (!splits && counting < lines)
        return topsel_sort_by_counting(schedule, job, spare);
    if (splits && job.params.offset_count && job.params.thinning == 1 && !job.params.tangled)
        TOPSEL_TRY(sort_short_segments(schedule, &job));
    if (splits ? job.in_place && shape.parts > 1 : job.params.tangled)
        TOPSEL_TRY(topsel_copy_rows(schedule, &job, spare));
    topsel_aim(&job, &last, !splits);
    if (!splits)
        return topsel_sort_lines(schedule, &job);
    if (shape.parts > 1)
        TOPSEL_TRY(scatter_into_parts(schedule, &job, &shape, spacing, &scratch));
    topsel_aim(&job, spare, false);
    TOPSEL_TRY(split_parts(schedule, &job, &shape, spacing, scratch));
    topsel_aim(&job, &last, true);
    return topsel_sort_buckets(schedule, &job, &shape.kit);
}

static topsel_status reserve_kernels(topsel_schedule *schedule, const topsel_rank_job *job) {
    const topsel_kernel *const kernels[] = {&topsel_kernel_sort_draw,  &topsel_kernel_sort_count,
                                            &topsel_kernel_sort_tally, &topsel_kernel_sort_sum,
                                            &topsel_kernel_sort_split, &topsel_kernel_sort_buckets,
                                            &topsel_kernel_sort_tiles};
    for (size_t i = 0; i < TOPSEL_COUNT(kernels); ++i)
        TOPSEL_TRY(topsel_schedule_reserve(
            schedule, &(topsel_launch){.kernel = kernels[i], .item_words = job->item_words}));
    return TOPSEL_OK;
}

/* The scratch serves any smaller run. It has samples, three times over and at each depth, and then
 * a table with two bytes for each share. */
static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    (void)tiling;
    const topsel_rank_job job = topsel_begin_sort(any);
    const topsel_line_kit widest = widest_kit(&job, schedule->limits);
    const double sampled = (job.params.key_bytes + 4.0) / (least_spacing(&widest) - 1);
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
    return topsel_rows_up_to(job, longest_row(job, limits));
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
