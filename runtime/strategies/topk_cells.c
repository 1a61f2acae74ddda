/* Small k: a team holds a row, or a tile of it, in registers, and finds a bound from the best items
 * of its cells. Where a row has several tiles, radix select picks among their results. */
#include "select.h"

/* Enough that under twice k elements are expected to reach the bound. */
static uint32_t cells_for(uint32_t keep) {
    return topsel_ceil_pow2(TOPSEL_MAX(keep + keep / 2, (uint32_t)TOPSEL_VECTOR));
}

/* In a sorted row, a cell that is a whole vector brings all of it. */
static uint32_t noted_for(uint32_t keep, uint32_t team) {
    return keep * (cells_for(keep) > team ? 3 : TOPSEL_VECTOR) + 8;
}

static uint32_t least_team(const topsel_rank_job *job, uint32_t piece) {
    return topsel_ceil_pow2(TOPSEL_MAX(topsel_ceil_div(piece, topsel_held(job)),
                                       cells_for(job->params.keep) / TOPSEL_VECTOR));
}

/* The staged items are the cells, at least one for each member, and later those that were noted. */
static uint32_t staged_for(uint32_t keep, uint32_t team, uint32_t noted) {
    return TOPSEL_MAX(TOPSEL_MAX(cells_for(keep), team), noted);
}

/* Parts save counting, and loosen the bound unless each has several of the k. */
static uint32_t part_shift_for(uint32_t keep) {
    uint32_t shift = 0;
    while (cells_for(keep) >> shift > TOPSEL_CELLS_PART && keep >> shift >= 16 &&
           1U << shift < TOPSEL_MAX_PARTS)
        ++shift;
    return shift;
}

static uint32_t lay_out(topsel_rank_job *job, uint32_t group_size, uint32_t team) {
    topsel_seat_teams(job, group_size, team);
    job->params.noted = noted_for(job->params.keep, team);
    job->params.staged = staged_for(job->params.keep, team, job->params.noted);
    return topsel_lay_out_notes(job);
}

static const char *rejects(const void *job, const topsel_limits *limits) {
    (void)limits;
    return ((const topsel_rank_job *)job)->params.keep > TOPSEL_CELLS_MAX_K
               ? "k is too large to rank by counting"
               : NULL;
}

/* A run may give the chunk a group of any size. */
static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    const topsel_rank_job *job = problem->job;
    const uint32_t rows = topsel_ceil_pow2(chunk), keep = job->params.keep,
                   noted = noted_for(keep, UINT32_MAX);
    if (rows * least_team(job, piece) > limits->max_group)
        return TOPSEL_NEVER_FITS;
    return topsel_notes_layout(rows, noted, staged_for(keep, limits->max_group / rows, noted),
                               job->item_words)
        .bytes;
}

static topsel_tiling_problem problem(const void *any, const topsel_limits *limits) {
    (void)limits;
    const topsel_rank_job *job = any;
    topsel_tiling_problem result = topsel_rank_problem(job);
    result.max_piece = TOPSEL_CELLS_MAX_TEAM * topsel_held(job);
    result.min_piece = TOPSEL_MIN(
        TOPSEL_MAX(TOPSEL_CELLS_MIN_TILE / topsel_chunk_rows(job, 32), 16 * job->params.keep),
        result.max_piece);
    result.local_bytes = local_bytes;
    return result;
}

static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    topsel_rank_job job = *(const topsel_rank_job *)any;
    const double keep = job.params.keep, cells = cells_for(job.params.keep);
    const double survivors =
        TOPSEL_MIN(-cells * log1p(-keep / (cells + 1)) + 2, (double)tiling->piece);
    const double counting =
        (cells * (cells_for(job.params.keep) >> part_shift_for(job.params.keep)) +
         survivors * survivors) *
        TOPSEL_COMPARE_COST * job.item_words;
    const double team = least_team(&job, tiling->piece);
    const double work =
        tiling->piece * (TOPSEL_CELL_COST + (job.item_words - 1.0) * TOPSEL_WIDE_CELL_COST) +
        counting + survivors * TOPSEL_RESULT_COST + team * TOPSEL_CELLS_SEAT_COST;
    const double reading = tiling->piece * topsel_read_cost(&job, tiling->chunk);
    const double total = topsel_launch_cost(limits, (double)tiling->tiles, tiling->chunk * work,
                                            tiling->chunk * reading) +
                         TOPSEL_CELLS_WAIT_COST + counting / team * TOPSEL_SERIAL_COST;
    if (tiling->splits == 1)
        return total;
    topsel_read_list(&job);
    const double listed = tiling->splits * keep;
    return total + topsel_list_cost(&job, limits, (uint32_t)listed) +
           topsel_workspace_cost(&job, listed);
}

/* Short rows share a group while local memory allows, and an idle device gets larger teams. */
static uint32_t seat(topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                     uint32_t piece) {
    const uint64_t teams = job->params.rows * job->params.workers;
    uint32_t team = least_team(job, piece);
    while (2 * team * teams <= (uint64_t)limits->compute_units * TOPSEL_BUSY_ITEMS &&
           2 * team * chunk <= TOPSEL_MIN(limits->max_group, (uint32_t)TOPSEL_CELLS_MAX_TEAM) &&
           team * TOPSEL_VECTOR < piece)
        team *= 2;
    const uint32_t group_size =
        topsel_group_size(limits, TOPSEL_MAX(chunk * team, (uint32_t)TOPSEL_CELLS_GROUP));
    while (team * chunk < group_size && !topsel_fits(limits, lay_out(job, group_size, team)))
        team *= 2;
    job->params.vectors = topsel_ceil_div(piece, team * TOPSEL_VECTOR);
    /* The first members go through the others' bests one by one. */
    job->params.cells = TOPSEL_MAX(cells_for(job->params.keep), team / TOPSEL_CELLS_MAX_MEMBERS);
    job->params.part_shift = part_shift_for(job->params.keep);
    return lay_out(job, group_size, team);
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    topsel_rank_job step = *(const topsel_rank_job *)job;
    topsel_rank_params *params = &step.params;
    params->workers = topsel_ceil_div(params->length, tiling->piece);
    const uint32_t bytes = seat(&step, schedule->limits, topsel_chunk_rows(&step, tiling->chunk),
                                TOPSEL_MIN(tiling->piece, params->length));
    if (params->workers > 1)
        TOPSEL_TRY(topsel_write_list(schedule, &step, params->workers * params->keep));
    TOPSEL_TRY(
        topsel_rank_launch(schedule, &step, &topsel_kernel_topk_cells, topsel_held(&step), bytes));
    if (params->workers == 1)
        return TOPSEL_OK;
    topsel_read_list(&step);
    return topsel_finish_list(schedule, &step, params->listed);
}

const topsel_strategy topsel_topk_cells = {.name = "topk_cells",
                                           .task = TOPSEL_TASK_TOPK,
                                           .rejects = rejects,
                                           .problem = problem,
                                           .cost = cost,
                                           .schedule = run};
