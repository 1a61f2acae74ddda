/* A team ranks a row in its hands, or what reaches a sampled bound if the row is longer. It also
 * finishes the lists of other strategies. Where a few long rows would leave the device idle, a
 * first launch takes the k best of each piece. */
#include "hands.h"
#include "sample.h"
#include "select.h"

static uint32_t own_bytes(const topsel_rank_params *params) {
    return 4 + 4 * params->group_rows * topsel_pool_pitch(params);
}

static const topsel_hands hands = {TOPSEL_VECTOR, own_bytes};

static uint32_t capacity(const topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                         bool pooled) {
    topsel_rank_job trial = *job;
    trial.params.pooled = pooled;
    return topsel_most_in_hands(&trial, limits, chunk, &hands);
}

/* A full pool makes room by dropping all but k. */
static uint32_t least_pool(uint32_t keep) {
    return keep + keep / 3 + TOPSEL_FUNNEL_MIN_POOL;
}

typedef struct {
    uint32_t piece, samples; /* no samples if the row is ranked whole */
    double usual;            /* items that are ranked last */
} funnel_shape;

/* For a source that usually has `length` elements in each piece, and never more than `most`. */
static funnel_shape shape_for(const topsel_rank_job *job, const topsel_limits *limits,
                              uint32_t chunk, uint32_t length, uint32_t most) {
    const uint32_t keep = job->params.keep, room = capacity(job, limits, chunk, true);
    if (least_pool(keep) > room)
        return (funnel_shape){most, 0, length};
    /* This balances the samples against the elements that they let through. */
    const double balanced = sqrt(4.0 * length) + cbrt(4.0 * keep * length);
    const uint32_t samples = TOPSEL_MIN(
        topsel_ceil_pow2((uint32_t)(balanced * (TOPSEL_FUNNEL_SAMPLE_PERCENT / 100.0)) + 1), room);
    const uint32_t stratum = TOPSEL_MAX(length / samples, 1U),
                   place = topsel_samples_for(keep, stratum);
    const double usual = TOPSEL_MIN((double)place * stratum, length);
    const double needed =
        TOPSEL_MAX(usual * (1 + 3 / sqrt(place)), TOPSEL_MAX(samples, least_pool(keep)));
    const uint32_t pool = TOPSEL_MIN(topsel_ceil_pow2((uint32_t)TOPSEL_MIN(needed, room)), room);
    const bool idle =
        job->params.rows * job->params.workers <= (uint64_t)chunk * limits->compute_units;
    const bool whole =
        length <= (idle ? TOPSEL_FUNNEL_IDLE_WHOLE : pool * (TOPSEL_FUNNEL_WHOLE_PERCENT / 100.0));
    if (whole && most == length && most <= capacity(job, limits, chunk, false))
        return (funnel_shape){most, 0, length};
    if (whole && most > length) {
        const uint32_t piece =
            TOPSEL_MIN(TOPSEL_MAX(topsel_ceil_pow2(length + length / 2), pool), room);
        return (funnel_shape){piece, samples, length <= piece ? length : usual};
    }
    return (funnel_shape){pool, samples, usual};
}

static double funnel_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                          uint32_t length, const funnel_shape *shape) {
    const double teams = (double)job->params.rows * job->params.workers;
    double work = topsel_hands_cost(job, TOPSEL_MIN(shape->usual, shape->piece), job->params.keep),
           wait = TOPSEL_HANDS_WAIT_COST;
    if (length > shape->piece) {
        work += topsel_hands_cost(job, shape->samples, 0) +
                (double)shape->samples * TOPSEL_DRAW_COST +
                length * topsel_scan_cost(job, limits) * (TOPSEL_POUR_PERCENT / 100.0);
        const double drains =
            TOPSEL_MAX(shape->usual * 1.2 - shape->piece, 0) / (shape->piece - job->params.keep);
        work += drains * topsel_hands_cost(job, shape->piece, 0);
        wait += TOPSEL_FUNNEL_WAIT_COST * (1 + drains);
    }
    return topsel_launch_cost(limits, teams / chunk, chunk * work,
                              chunk * length * topsel_read_cost(job, chunk)) +
           wait;
}

static uint32_t bucket_group(const topsel_rank_job *job, const topsel_limits *limits,
                             uint32_t length) {
    const bool idle = job->params.rows * job->params.workers <= limits->compute_units;
    const uint32_t thinly = idle ? TOPSEL_VECTOR : TOPSEL_BUCKETS_BUSY_KEYS;
    return topsel_group_size(
        limits, TOPSEL_MAX(topsel_ceil_div(length, TOPSEL_MIN(thinly, topsel_held(job))),
                           job->params.keep / (idle ? 1 : 4)));
}

/* Narrow keys tie often. Floats that are wanted on both sides of 0 leave the buckets wide. A solo
 * work-item would have only four. */
static double bucket_cost(const topsel_rank_job *job, const topsel_limits *limits,
                          uint32_t length) {
    const topsel_rank_params *params = &job->params;
    const uint32_t group_size = bucket_group(job, limits, length);
    const bool is_float = params->order.negation;
    const double values = params->key_bytes == 1 ? 256 : (params->key_bytes == 2 ? 65536 : 4e9);
    double crowd = params->length / values;
    if (is_float && params->keep > params->length / 3)
        crowd = params->length * (TOPSEL_BUCKETS_FLOAT_CROWD / (double)group_size);
    else if (is_float && params->key_bytes == 2)
        crowd = params->keep / (double)TOPSEL_BUCKETS_HALF_VALUES;
    if (job->item_words > 1 || topsel_is_solo(limits) || crowd > TOPSEL_CROWDED_BUCKET * 0.7 ||
        !topsel_fits(limits, topsel_bucket_layout(params->keep, group_size).bytes))
        return INFINITY;
    const double reads = length > group_size * topsel_held(job) ? 3 : 1;
    const double work = length * (TOPSEL_BUCKETS_KEY_COST +
                                  reads * TOPSEL_BUCKETS_READ_COST * (1 + params->from_items)) +
                        (double)group_size * TOPSEL_BUCKETS_SEAT_COST +
                        params->keep * (TOPSEL_BUCKETS_KEPT_COST + topsel_store_cost(job) +
                                        job->sorted * crowd * TOPSEL_COMPARE_COST);
    return topsel_launch_cost(limits, (double)params->rows * params->workers, work,
                              (reads + 1) / 2 * length * topsel_read_cost(job, 1)) +
           TOPSEL_BUCKETS_WAIT_COST;
}

static double launch_cost(topsel_rank_job job, const topsel_limits *limits, uint32_t chunk,
                          uint32_t workers, uint32_t length, uint32_t most) {
    job.params.workers = workers;
    const funnel_shape shape = shape_for(&job, limits, chunk, length, most);
    return fmin(funnel_cost(&job, limits, chunk, length, &shape),
                bucket_cost(&job, limits, length));
}

/* For a job that has its workers. The teams that stream are as large as stay resident together. */
static topsel_status launch(topsel_schedule *schedule, topsel_rank_job *job, uint32_t chunk,
                            uint32_t length, uint32_t most) {
    topsel_rank_params *params = &job->params;
    const topsel_limits *limits = schedule->limits;
    const funnel_shape shape = shape_for(job, limits, chunk, length, most);
    const uint64_t resident = (uint64_t)limits->compute_units * TOPSEL_FUNNEL_RESIDENT_ITEMS /
                              (params->rows * params->workers);
    const uint32_t useful = length > shape.piece ? length / TOPSEL_FUNNEL_MIN_KEYS : 0;
    bool by_buckets =
        bucket_cost(job, limits, length) < funnel_cost(job, limits, chunk, length, &shape);
    const uint32_t team = by_buckets
                              ? bucket_group(job, limits, length)
                              : topsel_ceil_pow2((uint32_t)TOPSEL_MIN(resident, useful) / 2 + 1);
    params->samples = shape.samples;
    params->pooled = shape.samples > 0;
    params->run = most;
    params->in_order = job->sorted && params->workers == 1;
    const uint32_t bytes = topsel_seat_hands(job, limits, by_buckets ? 0 : chunk,
                                             TOPSEL_MAX(shape.piece, 1U), team, &hands);
    const uint32_t bucket_bytes =
        topsel_bucket_layout(params->keep, 1U << params->team_shift).bytes;
    by_buckets &= topsel_fits(limits, bucket_bytes);
    params->vectors = TOPSEL_MIN(topsel_ceil_div(most, TOPSEL_VECTOR << params->team_shift),
                                 topsel_held(job) / TOPSEL_VECTOR);
    const topsel_kernel *kernels[] = {&topsel_kernel_topk_funnel, &topsel_kernel_topk_buckets};
    const topsel_launch other = {
        .kernel = kernels[!by_buckets], .item_words = 1, .items = topsel_held(job)};
    if (job->item_words == 1 && !topsel_is_solo(limits))
        TOPSEL_TRY(topsel_schedule_reserve(schedule, &other));
    return topsel_rank_launch(schedule, job, kernels[by_buckets], topsel_held(job),
                              TOPSEL_MAX(bytes, by_buckets * bucket_bytes));
}

static bool can_finish(const topsel_rank_job *job, const topsel_limits *limits) {
    return least_pool(job->planned_keep) <= capacity(job, limits, 1, true);
}

/* A list with a count may give way to the row itself. */
static uint32_t most_listed(const topsel_rank_job *job, uint32_t length) {
    return job->params.sieved ? TOPSEL_MAX(job->params.length, length + 1) : length;
}

topsel_status topsel_finish_list(topsel_schedule *schedule, topsel_rank_job *job, uint32_t length) {
    job->params.workers = 1;
    /* Many narrow groups would crowd where the last launch leaves room. */
    job->starts_early |= job->params.rows == 1;
    /* A worker with fewer than k elements pads its part of a list. */
    job->params.may_pad |= !job->params.sieved;
    return can_finish(job, schedule->limits)
               ? launch(schedule, job, 1, length, most_listed(job, length))
               : topsel_finish_in_teams(schedule, job, 1, length);
}

double topsel_list_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t length) {
    return can_finish(job, limits)
               ? launch_cost(*job, limits, 1, 1, length, most_listed(job, length))
               : topsel_teams_cost(job, limits, 1, length);
}

/* Of the least that will do: a pool, or the whole piece. */
static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    topsel_rank_job job = *(const topsel_rank_job *)problem->job;
    job.params.pooled = least_pool(job.params.keep) <= capacity(&job, limits, chunk, true);
    if (!job.params.pooled && piece > capacity(&job, limits, chunk, false))
        return TOPSEL_NEVER_FITS;
    return topsel_hands_bytes(&job, limits, chunk,
                              job.params.pooled ? least_pool(job.params.keep) : piece, &hands);
}

static uint32_t least_piece(const topsel_rank_job *job, uint32_t chunk) {
    return TOPSEL_MAX(TOPSEL_FUNNEL_MIN_PIECE / chunk, TOPSEL_FUNNEL_MIN_SHARE * job->params.keep);
}

static bool is_worth_splitting(const topsel_rank_job *job, uint32_t chunk) {
    return job->params.length > TOPSEL_FUNNEL_WHOLE_ROW / chunk / job->item_words;
}

static topsel_tiling_problem problem(const void *any, const topsel_limits *limits) {
    const topsel_rank_job *job = any;
    topsel_tiling_problem result = topsel_rank_problem(job);
    const uint32_t chunk = topsel_chunk_rows(job, 8);
    if (can_finish(job, limits) && is_worth_splitting(job, chunk))
        result.min_piece = least_piece(job, chunk);
    result.local_bytes = local_bytes;
    return result;
}

static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    topsel_rank_job job = *(const topsel_rank_job *)any;
    const double first = launch_cost(job, limits, topsel_ceil_pow2(tiling->chunk), tiling->splits,
                                     tiling->piece, tiling->piece);
    if (tiling->splits == 1)
        return first;
    const uint32_t listed = tiling->splits * job.params.keep;
    const double memory = topsel_workspace_cost(&job, listed);
    topsel_read_list(&job);
    return first + topsel_list_cost(&job, limits, listed) + memory;
}

/* A run with fewer rows may split each more often, in the same workspace. */
static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    topsel_rank_job step = *(const topsel_rank_job *)job;
    topsel_rank_params *params = &step.params;
    const uint32_t chunk = topsel_chunk_rows(&step, tiling->chunk);
    uint32_t piece = params->length;
    if (tiling->splits > 1) {
        const uint64_t splits =
            TOPSEL_MIN(tiling->splits * step.planned_rows / params->rows, INT32_MAX / params->keep);
        TOPSEL_TRY(topsel_write_list(schedule, &step, (uint32_t)splits * params->keep));
        if (is_worth_splitting(&step, topsel_chunk_rows(&step, 8)))
            piece = TOPSEL_MAX((uint32_t)topsel_ceil_div64(piece, splits),
                               TOPSEL_MIN(least_piece(&step, chunk), tiling->piece));
        piece = topsel_ceil_div(piece, TOPSEL_VECTOR) * TOPSEL_VECTOR;
    }
    params->workers = topsel_ceil_div(params->length, piece);
    params->to_items = params->workers > 1;
    params->room = params->workers * params->keep;
    TOPSEL_TRY(launch(schedule, &step, chunk, piece, piece));
    if (params->workers == 1)
        return TOPSEL_OK;
    topsel_read_list(&step);
    return topsel_finish_list(schedule, &step, params->listed);
}

const topsel_strategy topsel_topk_funnel = {.name = "topk_funnel",
                                            .task = TOPSEL_TASK_TOPK,
                                            .runs_solo = true,
                                            .problem = problem,
                                            .cost = cost,
                                            .schedule = run};
