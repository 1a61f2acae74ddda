/* A group selects and sorts a row of narrow keys by buckets. It has the fewest steps, so it wins
 * where rows are few, and it finishes the lists of other strategies. Where that leaves the device
 * idle, a first launch takes the k best of each tile. */
#include "select.h"

static uint32_t group_size_for(const topsel_rank_job *job, const topsel_limits *limits,
                               uint32_t length) {
    const bool idle = job->params.rows * job->params.workers <= limits->compute_units;
    const uint32_t wanted =
        topsel_ceil_div(length, idle ? TOPSEL_BUCKETS_IDLE_KEYS : TOPSEL_BUCKETS_BUSY_KEYS);
    return topsel_group_size(limits, TOPSEL_MAX(wanted, job->params.keep / (idle ? 1 : 4)));
}

/* The merge of crowded results needs the second list. */
static topsel_bucket_arena arena_for(uint32_t keep, bool sorts, uint32_t group_size) {
    return topsel_bucket_layout(keep + TOPSEL_CROWDED_BUCKET, sorts ? keep : 0, 4 * group_size,
                                group_size);
}

static const char *rejects(const void *any) {
    const topsel_rank_job *job = any;
    if (job->item_words > 1)
        return "its items are wider than a word";
    return job->planned_keep > TOPSEL_BUCKETS_MAX_K ? "k is too large for one group to sort" : NULL;
}

static uint32_t most_bytes(const topsel_rank_job *job, const topsel_limits *limits) {
    return arena_for(job->planned_keep, job->sorted, limits->max_group).bytes;
}

static bool can_finish(const topsel_rank_job *job, const topsel_limits *limits) {
    return !rejects(job) && topsel_fits(limits, most_bytes(job, limits));
}

/* For a job that has its workers. With several, each has one tile of `length`. */
static topsel_status launch(topsel_schedule *schedule, topsel_rank_job *job, uint32_t length) {
    topsel_rank_params *params = &job->params;
    const topsel_limits *limits = schedule->limits;
    const bool split = params->workers > 1;
    const uint32_t group_size = TOPSEL_MAX(
        group_size_for(job, limits, length),
        split ? topsel_group_size(limits, topsel_ceil_div(length, TOPSEL_HELD_ITEMS)) : 0);
    const uint32_t crowded_bytes = topsel_lay_out_radix(job, limits, 1, length, group_size);
    params->vectors = TOPSEL_MIN(topsel_ceil_div(length, group_size * TOPSEL_VECTOR),
                                 (uint32_t)TOPSEL_HELD_ITEMS / TOPSEL_VECTOR);
    params->sorts = job->sorted && !split;
    params->bins = 4 * group_size;
    params->buckets = arena_for(params->keep, params->sorts, group_size);
    params->room = params->keep;
    if (split || params->sorts)
        TOPSEL_TRY(topsel_write_list(schedule, job, params->workers * params->keep));
    params->to_items = split;
    return topsel_rank_launch(schedule, job, &topsel_kernel_topk_buckets, TOPSEL_HELD_ITEMS,
                              TOPSEL_MAX(params->buckets.bytes, crowded_bytes));
}

static double launch_cost(topsel_rank_job job, const topsel_limits *limits, uint32_t workers,
                          uint32_t length) {
    job.params.workers = workers;
    const double per_key =
        TOPSEL_BUCKETS_KEY_COST / (job.params.from_items ? 1.5 : 1) + topsel_read_cost(&job, 1) / 2;
    const double per_group =
        length * per_key + (double)group_size_for(&job, limits, length) * TOPSEL_BUCKETS_SEAT_COST +
        2.0 * job.params.keep * TOPSEL_RESULT_COST;
    return topsel_launch_cost(limits, (double)job.params.rows * workers, per_group) +
           TOPSEL_LOAD_COST;
}

topsel_status topsel_finish_list(topsel_schedule *schedule, topsel_rank_job *job, uint32_t length) {
    job->params.workers = 1;
    return can_finish(job, schedule->limits) ? launch(schedule, job, length)
                                             : topsel_finish_in_teams(schedule, job, 1, length);
}

double topsel_list_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t length) {
    return can_finish(job, limits) ? launch_cost(*job, limits, 1, length)
                                   : topsel_teams_cost(job, limits, 1, length);
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)piece;
    return chunk > 1 ? TOPSEL_NEVER_FITS : most_bytes(problem->job, limits);
}

static topsel_tiling_problem problem(const void *any, const topsel_limits *limits) {
    const topsel_rank_job *job = any;
    topsel_tiling_problem result = topsel_rank_problem(job);
    const uint32_t tile = TOPSEL_HELD_ITEMS * limits->max_group;
    if (result.axis > TOPSEL_BUCKETS_WHOLE_TILES * tile && 8 * job->params.keep <= tile &&
        job->params.rows < limits->compute_units) {
        result.min_piece = tile / 2;
        result.max_piece = tile;
    }
    result.local_bytes = local_bytes;
    return result;
}

static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    topsel_rank_job job = *(const topsel_rank_job *)any;
    const double first = launch_cost(job, limits, tiling->splits, tiling->piece);
    if (tiling->splits == 1)
        return first;
    const uint32_t listed = tiling->splits * job.params.keep;
    const double memory = topsel_workspace_cost(&job, listed);
    topsel_read_list(&job);
    return first + launch_cost(job, limits, 1, listed) + memory;
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    topsel_rank_job step = *(const topsel_rank_job *)job;
    topsel_rank_params *params = &step.params;
    params->workers = topsel_ceil_div(params->length, tiling->piece);
    TOPSEL_TRY(launch(schedule, &step, TOPSEL_MIN(params->length, tiling->piece)));
    if (params->workers == 1)
        return TOPSEL_OK;
    topsel_read_list(&step);
    return topsel_finish_list(schedule, &step, params->listed);
}

const topsel_strategy topsel_topk_buckets = {.name = "topk_buckets",
                                             .task = TOPSEL_TASK_TOPK,
                                             .rejects = rejects,
                                             .problem = problem,
                                             .cost = cost,
                                             .schedule = run};
