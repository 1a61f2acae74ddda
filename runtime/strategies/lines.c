#include "lines.h"

#include "tuning.h"

enum {
    FIXED_BYTES = TOPSEL_SPLIT_FACTS_BYTES + TOPSEL_SLICE_BOUNDS_BYTES,
    /* The counters come last, and their memory also has a fence's spare posts or a bucket's heads.
     */
    TAIL_BYTES = 256,
    /* What rounding up the arena's parts may add. */
    PADDING_BYTES = 7 * 16 + 128 * (8 + 4)
};

/* Keys and the line are read a wave's fours at a time, even past the last. */
static uint32_t whole_fours(uint32_t elements) {
    return topsel_ceil_div(elements, 128) * 128;
}

static uint32_t rank_bytes(const topsel_rank_job *job) {
    return 4 * job->item_words;
}

/* A bucket that is sorted in slices has places for values. */
static uint32_t value_bytes(const topsel_rank_job *job) {
    return TOPSEL_MAX(job->params.payload_bytes, 4U);
}

static uint32_t element_bytes(const topsel_rank_job *job) {
    return rank_bytes(job) + 4 + value_bytes(job);
}

/* For each bin. */
static uint32_t fence_bytes(const topsel_rank_job *job) {
    return 3 * rank_bytes(job) + 4;
}

/* Its counters, which take the place of its splitter. */
static uint32_t bin_bytes(const topsel_rank_job *job, uint32_t group_size) {
    return TOPSEL_MAX(topsel_counter_bytes(group_size, 1), fence_bytes(job));
}

static uint32_t less(uint32_t bytes, uint32_t taken) {
    return bytes - TOPSEL_MIN(taken, bytes);
}

uint32_t topsel_widest_line_group(const topsel_rank_job *job, const topsel_limits *limits) {
    uint32_t size = limits->max_group;
    while (size > limits->min_group &&
           !topsel_fits(limits, size * (TOPSEL_LINE_LEAST_DEPTH * element_bytes(job) + 48)))
        size /= 2;
    return size;
}

/* What the arenas leave for elements, counters and their kernel's own use. */
static uint32_t free_bytes(const topsel_limits *limits, uint32_t local_bytes, uint32_t group_size) {
    return less(local_bytes, limits->local_reserve + FIXED_BYTES + PADDING_BYTES + TAIL_BYTES +
                                 topsel_scan_bytes(group_size));
}

static uint32_t digit_bits(uint32_t most, uint32_t group_size, uint32_t bytes) {
    while (most > 1 && topsel_counter_bytes(group_size, 1U << most) > bytes / 4)
        --most;
    return most;
}

/* Two deals must be able to order a line by segment. */
static uint32_t capacity_in(const topsel_rank_job *job, uint32_t group_size, uint32_t bits,
                            uint32_t bytes) {
    const uint32_t fitting =
        less(bytes, topsel_counter_bytes(group_size, 1U << bits)) / element_bytes(job);
    return TOPSEL_MIN(TOPSEL_MIN(fitting, group_size * TOPSEL_LINE_DEPTH), 1U << 2 * bits) & ~15U;
}

/* Narrower groups take less, so that as many work-items are resident. */
topsel_line_kit topsel_line_kit_for(const topsel_rank_job *job, const topsel_limits *limits,
                                    uint32_t group_size) {
    const uint32_t sharing = topsel_widest_line_group(job, limits) / group_size;
    const uint32_t room =
        (limits->local_bytes + TOPSEL_GROUP_LOCAL_BYTES) / TOPSEL_MAX(sharing, 1U);
    const uint32_t bytes = free_bytes(limits, room - TOPSEL_GROUP_LOCAL_BYTES, group_size);
    topsel_line_kit kit = {.group_size = group_size,
                           .digit_bits = digit_bits(TOPSEL_MAX_DIGIT_BITS, group_size, bytes)};
    kit.most_tiles = TOPSEL_MIN(group_size * 3 / 2, bytes / 128);
    kit.capacity = capacity_in(job, group_size, kit.digit_bits,
                               less(bytes, 4 * TOPSEL_MAX(2 * kit.most_tiles + 2, group_size)));
    kit.most_bins = less(bytes, kit.capacity * (rank_bytes(job) + 4)) / bin_bytes(job, group_size);
    kit.most_bins =
        TOPSEL_MIN(kit.most_bins, TOPSEL_MIN((uint32_t)TOPSEL_MOST_SPLITTERS, 2 * group_size - 1));
    kit.most_parts = TOPSEL_MIN(kit.most_bins * 2 / 3, group_size);
    return kit;
}

uint32_t topsel_unit_share(const topsel_rank_job *job, const topsel_limits *limits) {
    const uint64_t groups = limits->compute_units;
    const uint64_t cuts = TOPSEL_MAX(groups / job->params.rows, (uint64_t)1);
    const uint64_t share = job->params.rows > groups
                               ? job->params.rows * job->params.length / groups
                               : topsel_ceil_div64(job->params.length, cuts);
    return (uint32_t)TOPSEL_MIN(TOPSEL_MAX(share, (uint64_t)TOPSEL_SPLIT_LEAST_TILE), 1U << 30);
}

const char *topsel_lines_reject(const void *job, const topsel_limits *limits) {
    (void)limits;
    return ((const topsel_rank_job *)job)->params.by_columns ? NULL : "it sorts only tensors";
}

/* Returns the bytes so far. */
static uint32_t begin_arena(topsel_rank_job *job, uint32_t group_size, uint32_t elements,
                            uint32_t own_bytes) {
    topsel_line_arena *arena = &job->params.how.split.arena;
    uint32_t end = FIXED_BYTES;
    arena->scan = topsel_arena_take(&end, topsel_scan_bytes(group_size));
    arena->own = topsel_arena_take(&end, own_bytes);
    arena->keys = topsel_arena_take(&end, whole_fours(elements) * rank_bytes(job));
    return end;
}

static topsel_status launch(topsel_schedule *schedule, topsel_rank_job *job,
                            const topsel_kernel *kernel, uint32_t workers, uint32_t group_size,
                            uint32_t local_bytes) {
    job->params.workers = workers;
    job->starts_early = true;
    topsel_seat_teams(job, group_size, group_size);
    return topsel_rank_launch(schedule, job, kernel, 0, local_bytes + TAIL_BYTES);
}

/* The values are staged once the counters are spent. */
topsel_status topsel_split_tiles(topsel_schedule *schedule, topsel_rank_job *job,
                                 uint32_t group_size) {
    topsel_split_params *split = &job->params.how.split;
    uint32_t end = begin_arena(job, group_size, split->tile,
                               split->mode == TOPSEL_SPLIT_SCATTERS ? 4 * split->bins : 0);
    split->arena.line = topsel_arena_take(&end, 4 * whole_fours(split->tile));
    split->arena.values = split->arena.counters =
        topsel_arena_take(&end, TOPSEL_MAX(split->bins * bin_bytes(job, group_size),
                                           split->tile * job->params.payload_bytes));
    TOPSEL_TRY(launch(schedule, job, &topsel_kernel_sort_split, split->parts * split->tiles,
                      group_size, end));
    topsel_read_back(job);
    return TOPSEL_OK;
}

topsel_status topsel_scatter(topsel_schedule *schedule, topsel_rank_job *job, uint32_t group_size,
                             topsel_buffer scratch) {
    topsel_split_params *split = &job->params.how.split;
    split->parts = 1;
    split->tiles = topsel_ceil_div(job->params.length, split->tile);
    TOPSEL_TRY(topsel_take_scratch(schedule, &scratch, job,
                                   4 * (uint64_t)split->bins * (split->tiles + 1),
                                   &job->buffers[TOPSEL_RANK_TALLIES]));
    const uint32_t counting = topsel_group_size(schedule->limits, split->tile / TOPSEL_TALLY_DEPTH);
    uint32_t end = begin_arena(job, 0, split->tile, 4 * split->bins);
    split->arena.counters = topsel_arena_take(&end, split->bins * fence_bytes(job));
    TOPSEL_TRY(launch(schedule, job, &topsel_kernel_sort_tally, split->tiles, counting, end));
    const uint32_t summing = topsel_group_size(schedule->limits, split->tiles + 1);
    TOPSEL_TRY(launch(schedule, job, &topsel_kernel_sort_sum, split->bins, summing,
                      topsel_scan_bytes(summing)));
    split->mode = TOPSEL_SPLIT_SCATTERS;
    return topsel_split_tiles(schedule, job, group_size);
}

topsel_status topsel_sort_buckets(topsel_schedule *schedule, topsel_rank_job *job,
                                  const topsel_line_kit *kit) {
    topsel_split_params *split = &job->params.how.split;
    job->params.piece = kit->capacity;
    job->params.digit_bits = kit->digit_bits;
    uint32_t end = begin_arena(job, kit->group_size, kit->capacity, 4 * (2 * split->tiles + 2));
    split->arena.line = topsel_arena_take(&end, 4 * whole_fours(kit->capacity));
    split->arena.values = topsel_arena_take(&end, kit->capacity * value_bytes(job));
    split->arena.counters =
        topsel_arena_take(&end, topsel_counter_bytes(kit->group_size, 1U << kit->digit_bits));
    /* A group prefetches for the one that will start as it ends. */
    const uint32_t resident =
        schedule->limits->compute_units * (TOPSEL_WIDEST_GROUP / kit->group_size);
    split->ahead = resident < split->bins ? resident * split->tile / split->bins : 0;
    return launch(schedule, job, &topsel_kernel_sort_buckets, split->parts * split->bins,
                  kit->group_size, end);
}

topsel_status topsel_copy_rows(topsel_schedule *schedule, topsel_rank_job *job,
                               const topsel_rank_job *target) {
    const topsel_limits *limits = schedule->limits;
    const topsel_line_kit kit = topsel_line_kit_for(
        job, limits,
        TOPSEL_MIN(topsel_widest_line_group(job, limits), (uint32_t)TOPSEL_USUAL_GROUP));
    const uint32_t tile = TOPSEL_MIN(kit.capacity, topsel_unit_share(job, limits));
    job->params.how.split =
        (topsel_split_params){.mode = TOPSEL_SPLIT_COPIES,
                              .parts = 1,
                              .tile = tile,
                              .tiles = topsel_ceil_div(job->params.length, tile),
                              .bins = 1};
    topsel_aim(job, target, false);
    return topsel_split_tiles(schedule, job, kit.group_size);
}

/* The keys of a whole row usually differ in every byte. */
static topsel_line_kit row_kit(const topsel_rank_job *job, const topsel_limits *limits,
                               uint32_t group_size) {
    const uint32_t bytes = less(free_bytes(limits, limits->local_bytes, group_size), 16);
    topsel_line_kit kit = {.group_size = group_size,
                           .digit_bits = digit_bits(8, group_size, bytes)};
    kit.capacity = capacity_in(job, group_size, kit.digit_bits, bytes);
    return kit;
}

uint32_t topsel_longest_line(const topsel_rank_job *job, const topsel_limits *limits) {
    return row_kit(job, limits, topsel_widest_line_group(job, limits)).capacity;
}

double topsel_stride_cost(const topsel_rank_job *job) {
    const double apart = (double)job->inner * job->params.key_bytes / TOPSEL_GPU_LINE_BYTES;
    return job->inner > 1 ? TOPSEL_STRIDED_COST * TOPSEL_MIN(apart, 1.0) : 0;
}

double topsel_line_cost(const topsel_rank_job *job, const topsel_limits *limits) {
    const topsel_rank_params *params = &job->params;
    const double deals = params->key_bytes + (params->offset_count ? 3 : 0);
    const double places = TOPSEL_MAX(params->length, (uint32_t)TOPSEL_LINE_LEAST_PLACES);
    const double row =
        places * (TOPSEL_STAGED_COST + topsel_stride_cost(job) + deals * TOPSEL_DEAL_COST) +
        TOPSEL_LINE_ROW_COST;
    return TOPSEL_LAUNCH_COST + deals * TOPSEL_DEAL_WAIT_COST +
           row * (double)topsel_ceil_div64(params->rows, limits->compute_units);
}

topsel_status topsel_sort_lines(topsel_schedule *schedule, topsel_rank_job *job) {
    const topsel_limits *limits = schedule->limits;
    const uint32_t length = job->params.length, widest = topsel_widest_line_group(job, limits);
    const uint32_t depth = job->params.rows <= limits->compute_units ? 4 : TOPSEL_LINE_DEPTH;
    topsel_line_kit kit = row_kit(
        job, limits, TOPSEL_MIN(topsel_group_size(limits, topsel_ceil_div(length, depth)), widest));
    kit.capacity = length;
    job->params.how.split =
        (topsel_split_params){.parts = 1, .tile = length, .tiles = 1, .bins = 1};
    return topsel_sort_buckets(schedule, job, &kit);
}
