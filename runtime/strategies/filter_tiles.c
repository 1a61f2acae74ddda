/* A group scans one tile of a segment's scores, and decodes the few that pass. */
#include "boxes.h"
#include "head.h"
#include "tuning.h"

enum { LINE_ROWS = 32 }; /* adjacent rows that make a load worth its memory lines */

/* A candidate is the best of this many scores, in the segment that has the fewest. */
static uint32_t scores_per_cell(const topsel_compiled_head *head) {
    uint32_t fewest = UINT32_MAX;
    for (int i = 0; i < head->segment_count; ++i)
        fewest = TOPSEL_MIN(fewest, head->table.segments[i].classes);
    return head->params.flags & TOPSEL_HEAD_EVERY_CLASS ? 1 : fewest;
}

/* The most that a tile has. */
typedef struct {
    uint32_t scores, cells, rows;
} tile_size;

/* Also lays local memory out for it. */
static tile_size size_tiles(const topsel_compiled_head *head, uint32_t piece,
                            topsel_filter_params *params) {
    const bool every_class = params->flags & TOPSEL_HEAD_EVERY_CLASS;
    for (int i = 0; i < head->segment_count; ++i)
        params->spans |=
            !every_class && head->table.segments[i].classes > TOPSEL_FILTER_FEW_CLASSES;
    const uint32_t cells = topsel_ceil_div(piece / scores_per_cell(head), LINE_ROWS) * LINE_ROWS;
    tile_size size = {piece, TOPSEL_MAX(cells, (uint32_t)LINE_ROWS), 0};
    params->listed = TOPSEL_MIN(size.cells, (uint32_t)TOPSEL_FILTER_MAX_CELLS);
    size.rows =
        params->spans || params->flags & TOPSEL_HEAD_ROW_BOUNDS ? params->listed : size.cells;
    params->arena = topsel_filter_layout(params, size.cells, size.rows);
    return size;
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)limits, (void)chunk;
    const topsel_compiled_head *head = problem->job;
    topsel_filter_params params = head->params;
    size_tiles(head, piece, &params);
    return params.arena.bytes;
}

/* Where most pass, a work-item decodes few, since it waits for each. */
static double longest_tile(const topsel_compiled_head *head) {
    const double cells = head->params.flags & TOPSEL_HEAD_PEAK ? TOPSEL_FILTER_PEAK_CELLS
                                                               : TOPSEL_FILTER_DENSE_CELLS;
    return TOPSEL_MIN(topsel_most_pass(head) ? cells * scores_per_cell(head) : INFINITY,
                      TOPSEL_FILTER_LONGEST_TILE);
}

/* The axis is all of an image's scores. A group waits at its start and its end, so the tiles are
 * as large as lets them all run at once. */
static topsel_tiling_problem problem(const void *any, const topsel_limits *limits) {
    const topsel_filter_job *job = any;
    const double each_unit =
        (double)job->candidates->batch * job->head->image_scores / limits->compute_units;
    const double share = TOPSEL_MAX(each_unit / TOPSEL_FILTER_GROUPS,
                                    TOPSEL_MIN(each_unit, TOPSEL_FILTER_USUAL_TILE));
    const double most = TOPSEL_MIN(
        TOPSEL_MAX(share * (TOPSEL_FILTER_SHARE_PERCENT / 100.0), TOPSEL_FILTER_LEAST_TILE),
        longest_tile(job->head));
    return (topsel_tiling_problem){.outer = job->candidates->batch,
                                   .axis = job->head->image_scores,
                                   .element_bytes = sizeof(float),
                                   .min_piece = (uint32_t)most,
                                   .max_piece = (uint32_t)most,
                                   .local_bytes = local_bytes,
                                   .job = job->head};
}

/* At least one more launch follows it. */
static double cost(const void *job, const topsel_tiling *tiling, const topsel_limits *limits) {
    (void)job, (void)tiling, (void)limits;
    return 2.0 * TOPSEL_LAUNCH_COST;
}

static bool rows_are_adjacent(const topsel_head_table *table, int index) {
    const topsel_head_segment *segment = &table->segments[index];
    const topsel_strides *strides = &table->views[index][TOPSEL_VALUE_SCORE].strides;
    return segment->classes == 1 ||
           (segment->rows > 1 && imaxabs(strides->row) < imaxabs(strides->column));
}

static topsel_score_tiles cut_segment(const topsel_head_table *table, int index, bool every_class,
                                      tile_size size) {
    const topsel_head_segment *segment = &table->segments[index];
    topsel_score_tiles tiles = {.all_rows = segment->rows,
                                .all_classes = segment->classes,
                                .rows_adjacent = rows_are_adjacent(table, index)};
    if (!every_class) {
        const uint32_t fitting = size.scores / segment->classes;
        tiles.classes = segment->classes;
        tiles.rows = tiles.rows_adjacent ? TOPSEL_MAX(fitting / LINE_ROWS, 1U) * LINE_ROWS
                                         : TOPSEL_MAX(fitting, 1U);
        tiles.rows = TOPSEL_MIN(tiles.rows, size.rows);
    } else if (tiles.rows_adjacent) {
        /* Lines of equal length leave no tile nearly empty. */
        const uint32_t rows = TOPSEL_MAX(segment->rows, 1U);
        const uint32_t even = topsel_ceil_div(rows, topsel_ceil_div(rows, size.rows));
        tiles.rows = TOPSEL_MIN(topsel_ceil_div(even, LINE_ROWS) * LINE_ROWS, rows);
        tiles.classes = size.cells / tiles.rows;
    } else {
        tiles.classes = TOPSEL_MIN(segment->classes, size.cells);
        tiles.rows = TOPSEL_MIN(size.cells / tiles.classes, size.rows);
    }
    tiles.count = topsel_ceil_div(segment->rows, tiles.rows) *
                  topsel_ceil_div(segment->classes, tiles.classes);
    return tiles;
}

/* The first segment's softmax comes before any filter, and empties lists that have no keys. */
static bool softmax_empties(const topsel_compiled_head *head) {
    return (head->params.flags & TOPSEL_HEAD_SOFTMAX) && !head->params.image_keys &&
           head->table.segments[0].rows;
}

static topsel_status launch_softmax(topsel_schedule *schedule, const topsel_filter_job *job,
                                    const topsel_head_pack *pack, int index, topsel_buffer sums) {
    const topsel_head_table *table = &job->head->table;
    const uint32_t group_size = topsel_group_size(schedule->limits, TOPSEL_USUAL_GROUP);
    const topsel_softmax_params params = {
        (uint32_t)index, job->head->params.image_rows,
        topsel_ceil_div(table->segments[index].rows, group_size / TOPSEL_SOFTMAX_LANES),
        rows_are_adjacent(table, index),
        job->head->params.flags & TOPSEL_HEAD_EVERY_CLASS ? -1 : job->head->params.ignore};
    const int tensor = pack->slot_tensors[table->views[index][TOPSEL_VALUE_SCORE].slot];
    const bool empties = !index && softmax_empties(job->head) && !job->candidates->image_strands;
    const topsel_buffer buffers[] = {schedule->plan->table,
                                     job->tensors ? job->tensors[tensor] : (topsel_buffer){0}, sums,
                                     empties ? job->candidates->counters : (topsel_buffer){0}};
    const topsel_launch launch = {.kernel = &topsel_kernel_softmax,
                                  .groups = (uint64_t)job->candidates->batch * params.workers,
                                  .group_size = group_size,
                                  .local_bytes = 3 * group_size * sizeof(float),
                                  .starts_early = topsel_starts_early(schedule),
                                  TOPSEL_LAUNCH_ARGUMENTS(params, buffers)};
    return topsel_schedule_launch(schedule, &launch);
}

static uint32_t await_point(const topsel_filter_job *job, uint32_t first_tile) {
    const topsel_compiled_head *head = job->head;
    if (head->params.flags & TOPSEL_HEAD_SOFTMAX)
        return TOPSEL_AWAITS_TO_BOUND;
    if (head->pack_count == 1 || job->ranked)
        return TOPSEL_AWAITS_TO_LIST;
    return first_tile ? TOPSEL_AWAITS_TO_END : TOPSEL_AWAITS_TO_ADMIT;
}

static topsel_status launch_pack(topsel_schedule *schedule, const topsel_filter_job *job,
                                 const topsel_head_pack *pack, topsel_filter_params *params,
                                 tile_size size, topsel_buffer sums) {
    params->first_tile += params->image_tiles;
    params->image_tiles = 0;
    params->awaits = await_point(job, params->first_tile);
    params->first_segment = (uint32_t)pack->first_segment;
    params->slots = (uint32_t)pack->slot_count;
    const uint32_t group_size = topsel_group_size(schedule->limits, TOPSEL_USUAL_GROUP);
    const topsel_score_tiles places = {
        topsel_ceil_div(job->ranked, group_size), job->ranked, 1, group_size, 1, true};
    for (int i = 0; i < pack->segment_count; ++i) {
        params->tiles[i] = job->ranked ? places
                                       : cut_segment(&job->head->table, pack->first_segment + i,
                                                     params->flags & TOPSEL_HEAD_EVERY_CLASS, size);
        params->image_tiles += params->tiles[i].count;
        if (params->flags & TOPSEL_HEAD_SOFTMAX)
            TOPSEL_TRY(launch_softmax(schedule, job, pack, pack->first_segment + i, sums));
    }
    topsel_buffer buffers[] = {[0] = schedule->plan->table,
                               [TOPSEL_HEAD_SLOTS] = sums,
                               job->ranked ? job->sizes : job->candidates->counters,
                               job->candidates->records,
                               job->candidates->items,
                               job->candidates->keys};
    for (int slot = 1; job->tensors && slot < pack->slot_count; ++slot)
        buffers[slot] = job->tensors[pack->slot_tensors[slot]];
    const topsel_launch launch = {.kernel = &topsel_kernel_filter,
                                  .groups = (uint64_t)job->candidates->batch * params->image_tiles,
                                  .group_size = group_size,
                                  .local_bytes = params->arena.bytes,
                                  .starts_early = topsel_starts_early(schedule),
                                  TOPSEL_LAUNCH_ARGUMENTS(*params, buffers)};
    return topsel_schedule_launch(schedule, &launch);
}

/* In strands where a pick is to follow, and otherwise one for each image. */
static topsel_status start_lists(topsel_schedule *schedule, const topsel_filter_job *job,
                                 topsel_filter_params *params, tile_size size) {
    const topsel_compiled_head *head = job->head;
    uint32_t tiles = 0;
    for (int i = 0; i < head->segment_count; ++i)
        tiles += cut_segment(&head->table, i, params->flags & TOPSEL_HEAD_EVERY_CLASS, size).count;
    params->strands = topsel_tile_strands(head, schedule->limits, tiles);
    if (params->strands) {
        params->image_keys = 0;
        params->pass = TOPSEL_ONLY_PASS;
    }
    job->candidates->image_keys = params->image_keys;
    job->candidates->image_strands = params->image_strands = tiles * params->strands;
    return topsel_start_candidates(schedule, job->candidates,
                                   !params->strands && !softmax_empties(head));
}

static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    const topsel_filter_job *job = any;
    topsel_filter_params params = job->head->params;
    const tile_size size = size_tiles(job->head, tiling->piece, &params);
    if (job->threshold != job->head->threshold)
        topsel_set_threshold(&params, job->threshold, job->head->inclusive);
    params.dense =
        job->threshold == -INFINITY && !params.spans && !(params.flags & TOPSEL_HEAD_PEAK);
    params.streams =
        (uint64_t)job->candidates->batch * job->head->image_scores > TOPSEL_FILTER_CACHED_SCORES;
    if (job->ranked) {
        params.pass = TOPSEL_RECORDS_PASS;
        params.dense = true;
        params.flags &= ~(uint32_t)TOPSEL_HEAD_PEAK;
    } else {
        TOPSEL_TRY(start_lists(schedule, job, &params, size));
    }
    topsel_buffer sums = {0};
    if (params.flags & TOPSEL_HEAD_SOFTMAX)
        TOPSEL_TRY(topsel_schedule_slice(schedule, job->candidates->batch,
                                         params.image_rows * sizeof(topsel_softmax_row), &sums));
    for (int i = 0; i < job->head->pack_count; ++i)
        TOPSEL_TRY(launch_pack(schedule, job, &job->head->packs[i], &params, size, sums));
    return params.strands ? topsel_pick_results(schedule, job->head, job->candidates, job->result)
                          : TOPSEL_OK;
}

const topsel_strategy topsel_filter_tiles = {.name = "filter_tiles",
                                             .task = TOPSEL_TASK_FILTER,
                                             .problem = problem,
                                             .cost = cost,
                                             .schedule = run};
