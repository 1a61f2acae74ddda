/* Merge sort: tiles as long as a group can hold, then a level or two of merges of many runs. */
#include "lines.h"
#include "select.h"
#include "sort_levels.h"

/* Where a level leaves its rows: the job's outputs, or a twin of the job with others. */
typedef const topsel_rank_job *target;

/* Where groups would otherwise take turns at waiting for their searches. */
static topsel_status find_cuts(topsel_schedule *schedule, topsel_rank_job *job,
                               topsel_buffer scratch) {
    const topsel_limits *limits = schedule->limits;
    topsel_rank_params *params = &job->params;
    job->buffers[TOPSEL_RANK_TALLIES] = (topsel_buffer){0};
    if (params->counted ||
        params->rows * params->length <= (uint64_t)limits->compute_units * TOPSEL_SORT_CUTS_ITEMS)
        return TOPSEL_OK;
    const uint32_t cuts = params->buckets * params->ways;
    TOPSEL_TRY(topsel_take_scratch(schedule, &scratch, job, 4 * (uint64_t)cuts,
                                   &job->buffers[TOPSEL_RANK_TALLIES]));
    const uint32_t group_size =
        topsel_group_size(limits, TOPSEL_MIN(cuts, (uint32_t)TOPSEL_USUAL_GROUP));
    topsel_seat_teams(job, group_size, group_size);
    params->workers = topsel_is_solo(limits) ? params->ways : topsel_ceil_div(cuts, group_size);
    return topsel_rank_launch(schedule, job, &topsel_kernel_sort_cuts, 0, 0);
}

static topsel_status sort_levels(topsel_schedule *schedule, topsel_rank_job job, uint32_t chunk,
                                 topsel_sort_levels levels, const target targets[2], target last,
                                 topsel_buffer scratch);

/* Leaves them in the job's BOUNDS. `before` is the levels that made the job's runs. */
// NOLINTNEXTLINE(misc-no-recursion): samples are a small part of what they are taken from
static topsel_status sort_samples(topsel_schedule *schedule, topsel_rank_job *job,
                                  topsel_sort_levels before, topsel_buffer *scratch) {
    topsel_rank_job samples = *job;
    topsel_rank_params *params = &samples.params;
    params->length = params->keep = job->params.sample_pitch;
    params->spacing = job->params.sample_step;
    params->thinning *= params->spacing;
    params->by_columns = params->payload_bytes = 0;
    params->to_items = true;
    samples.buffers[TOPSEL_RANK_PAYLOAD] = (topsel_buffer){0};
    samples.inner = 1;
    const topsel_sort_levels levels = job->params.span < job->params.length
                                          ? before
                                          : topsel_levels_for(&samples, schedule->limits, 1);
    const uint64_t list_bytes = (uint64_t)params->length * job->item_words * 8;
    TOPSEL_TRY(topsel_take_scratch(schedule, scratch, job, list_bytes,
                                   &samples.buffers[TOPSEL_RANK_ITEMS]));
    job->buffers[TOPSEL_RANK_BOUNDS] = samples.buffers[TOPSEL_RANK_ITEMS];
    topsel_buffer rest = *scratch;
    topsel_rank_job spare = samples;
    TOPSEL_TRY(topsel_take_scratch(schedule, &rest, job, levels.merges ? list_bytes : 0,
                                   &spare.buffers[TOPSEL_RANK_ITEMS]));
    return sort_levels(schedule, samples, 1, levels, (target[]){&spare, &samples}, &samples, rest);
}

/* Levels write to the two targets in turn, such that the one before the last has the first. */
// NOLINTNEXTLINE(misc-no-recursion): likewise
static topsel_status sort_levels(topsel_schedule *schedule, topsel_rank_job job, uint32_t chunk,
                                 topsel_sort_levels levels, const target targets[2], target last,
                                 topsel_buffer scratch) {
    for (uint32_t level = 0; level <= levels.merges; ++level) {
        const uint32_t left = levels.merges - level;
        topsel_aim(&job, left ? targets[(left - 1) % 2] : last, !left);
        if (level == 0) {
            TOPSEL_TRY(topsel_sort_tiles(schedule, &job, chunk, levels.tile));
            continue;
        }
        const bool finishes = !left && levels.finishes;
        const uint32_t capacity =
            topsel_size_merge(&job, schedule->limits, finishes ? UINT32_MAX : levels.ways);
        topsel_buffer rest = scratch;
        TOPSEL_TRY(sort_samples(schedule, &job,
                                (topsel_sort_levels){levels.tile, level - 1, levels.ways, false},
                                &rest));
        TOPSEL_TRY(find_cuts(schedule, &job, rest));
        job.params.workers = topsel_sort_workers(&job, schedule->limits, job.params.buckets);
        const uint32_t bytes = topsel_seat_hands(&job, schedule->limits, 0, capacity,
                                                 2 * job.params.ways, &topsel_sort_hands);
        TOPSEL_TRY(topsel_rank_launch(schedule, &job, &topsel_kernel_sort_merge, 0, bytes));
        topsel_read_back(&job);
        job.params.run = job.params.span;
    }
    return TOPSEL_OK;
}

/* The outputs, or the list that was given, serve as one of the two targets. */
static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    topsel_rank_job job = topsel_begin_sort(any);
    const topsel_rank_params *params = &job.params;
    const uint32_t chunk = topsel_chunk_rows(&job, tiling->chunk);
    const topsel_sort_levels levels =
        topsel_levels_for(&job, schedule->limits, topsel_ceil_pow2(tiling->chunk));
    const topsel_rank_job last = job;
    topsel_rank_job first = job, second = job;
    topsel_buffer scratch;
    /* A list's tiles are sorted where they lie, if the one merge then writes the outputs. */
    const bool stays = levels.merges == 1 && params->from_items && !params->to_items;
    if ((levels.merges && !stays) || job.tangled)
        TOPSEL_TRY(topsel_spare_rows(schedule, &first));
    if (levels.merges > 1 && !params->by_columns && !params->from_items)
        TOPSEL_TRY(topsel_spare_rows(schedule, &second));
    TOPSEL_TRY(topsel_schedule_slice(schedule, levels.merges ? params->rows : 0,
                                     topsel_merge_scratch(&job, schedule->limits), &scratch));
    /* Otherwise the first level would write the outputs while others still read the inputs. */
    if (job.tangled && levels.merges % 2 == 0) {
        topsel_aim(&job, &first, false);
        TOPSEL_TRY(topsel_sort_tiles(schedule, &job, chunk, levels.tile));
    }
    return sort_levels(schedule, job, chunk, levels, (target[]){&first, &second}, &last, scratch);
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    return topsel_hands_bytes(problem->job, limits, chunk, piece, &topsel_sort_hands);
}

/* A row that one group can hold is never split. */
static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    topsel_tiling_problem result = topsel_rank_problem(job);
    result.max_piece = topsel_most_in_hands(job, limits, 1, &topsel_sort_hands);
    result.min_piece = result.axis > result.max_piece ? TOPSEL_SORT_MIN_TILE : 0;
    result.local_bytes = local_bytes;
    return result;
}

/* Only tiles read rows side by side. */
static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)tiling;
    const topsel_rank_job *job = any;
    const double all = topsel_sort_cost(job, limits, job->params.length);
    return job->params.length > topsel_most_in_hands(job, limits, 1, &topsel_sort_hands)
               ? all + 2 * topsel_stride_cost(job) * job->params.length * (double)job->params.rows /
                           limits->compute_units
               : all;
}

const topsel_strategy topsel_sort_merge = {.name = "sort_merge",
                                           .task = TOPSEL_TASK_SORT,
                                           .runs_solo = true,
                                           .problem = problem,
                                           .cost = cost,
                                           .schedule = run};
