#include "split_shape.h"

#include "tuning.h"

static uint32_t least_spacing(const topsel_line_kit *widest) {
    return TOPSEL_MIN(TOPSEL_MAX(widest->capacity / 32, 4U), (uint32_t)TOPSEL_SPLIT_LEAST_SPACING);
}

static topsel_line_kit widest_kit(const topsel_rank_job *job, const topsel_limits *limits) {
    return topsel_line_kit_for(job, limits, topsel_widest_line_group(job, limits));
}

uint32_t topsel_least_spacing(const topsel_rank_job *job, const topsel_limits *limits) {
    const topsel_line_kit widest = widest_kit(job, limits);
    return least_spacing(&widest);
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

uint32_t topsel_longest_split(const topsel_rank_job *job, const topsel_limits *limits) {
    const topsel_line_kit kit = widest_kit(job, limits);
    const uint32_t spacing = least_spacing(&kit);
    const double part = reach(&kit, spacing, TOPSEL_SPLIT_LEAST_SHARE);
    return (uint32_t)TOPSEL_MIN(TOPSEL_MAX(kit.most_parts * part / slack(part / 2, spacing), part),
                                (double)TOPSEL_MAX_AXIS);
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
static topsel_split_shape parts_of(const topsel_rank_job *job, const topsel_limits *limits) {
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
            return (topsel_split_shape){.kit = kit, .parts = 1, .longest_part = length};
        const double needed = ceil(length * slack(good, spacing) / TOPSEL_MAX(good, 1.0));
        if (is_last || (!is_whole && needed <= widest.most_parts &&
                        needed * TOPSEL_SPLIT_LEAST_RUN <= widest.capacity)) {
            const uint32_t parts = (uint32_t)TOPSEL_MIN(needed, (double)widest.most_parts);
            const double mean = (double)length / parts;
            const double most = reach(&kit, spacing, TOPSEL_SPLIT_LEAST_SHARE);
            return (topsel_split_shape){
                .kit = kit,
                .scattering = scattering_kit(job, limits, parts),
                .parts = parts,
                .part_samples = part_samples(mean, spacing),
                .longest_part = (uint32_t)TOPSEL_MIN(mean * slack(mean, spacing), most)};
        }
    }
}

/* On an idle device buckets are small, and so need few samples to be sure of fitting. */
topsel_split_shape topsel_split_shape_of(const topsel_rank_job *job, const topsel_limits *limits) {
    topsel_split_shape shape = parts_of(job, limits);
    const topsel_line_kit *kit = &shape.kit;
    const uint32_t spacing = topsel_least_spacing(job, limits), longest = shape.longest_part;
    const uint32_t share = topsel_unit_share(job, limits);
    shape.tile =
        TOPSEL_MIN(TOPSEL_MAX(share, topsel_ceil_div(longest, kit->most_tiles)), kit->capacity);
    const uint32_t least =
        TOPSEL_MAX(topsel_ceil_div(longest, kit->most_bins - 2),
                   topsel_ceil_div(longest, shape.tile) * TOPSEL_SPLIT_LEAST_SHARE);
    shape.bucket = TOPSEL_MAX(TOPSEL_MIN(share, fullest_mean(kit, spacing)), least);
    const double room = TOPSEL_MAX(kit->capacity - (double)shape.bucket, 1.0);
    const double root = TOPSEL_SPLIT_MARGIN_TENTHS / 10.0 * shape.bucket / room;
    const double wanted = TOPSEL_MAX(root * root, TOPSEL_SPLIT_FEWEST_SAMPLES);
    shape.bucket_samples =
        (uint32_t)TOPSEL_MAX(TOPSEL_MIN(wanted, (double)shape.bucket / spacing), 1.0);
    return shape;
}
