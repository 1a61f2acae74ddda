/* Long rows, read once: a sample gives a bound that a few times k elements reach, a pass lists
 * those, and another strategy finishes on the list.
 *
 * Whatever the keys, the list falls short of k, or overflows, with odds below 1e-6 each. The last
 * step then reads the row itself, so only time is lost. */
#include "hands.h"
#include "select.h"

typedef struct {
    uint32_t cells;   /* 1 for a plain sample */
    uint32_t samples; /* in each cell */
    uint32_t place;   /* of the bound, among the cells or the plain sample */
    uint32_t usual, room;
} sampling;

static const topsel_hands hands = {TOPSEL_VECTOR, NULL};

/* Of `trials`, the share that succeed strays from its mean p by more than this, on the scale of
 * asin(sqrt(p)), with odds below 1e-6 (Okamoto's bound). */
static double widened(double share, uint32_t trials) {
    const double angle = asin(sqrt(TOPSEL_MIN(share, 1.0))) + sqrt(7.0 / trials);
    return angle < acos(0) ? sin(angle) * sin(angle) : 1;
}

/* A share of the strata, and all that lies past the last. */
static uint32_t elements(double share, uint32_t length, uint32_t samples) {
    return (uint32_t)TOPSEL_MIN(ceil(share * length) + length % samples, length);
}

static sampling plain_sample(const topsel_rank_params *params, uint32_t samples) {
    const double covered = params->length - params->length % samples;
    const uint32_t place = (uint32_t)(widened(params->keep / covered, samples) * samples) + 1;
    const double share = (double)place / samples;
    return (sampling){1, samples, place, elements(share, params->length, samples),
                      elements(widened(share, samples), params->length, samples)};
}

/* More samples make a shorter list, until a cell too often has one of the best k. */
static sampling sample_by_cells(const topsel_rank_params *params, const topsel_limits *limits) {
    const double n = params->length, cells = TOPSEL_BOUND_CELLS;
    const double idle = TOPSEL_MAX(limits->compute_units / (double)params->rows, 1.0);
    const double balanced = sqrt(n * idle / (cells * TOPSEL_SIEVE_ITEMS_PER_SAMPLE));
    const double samples = ceil(TOPSEL_MIN(balanced, n / params->keep / 17));
    const double place = TOPSEL_MIN(
        floor(widened(params->keep / floor(n / samples), TOPSEL_BOUND_CELLS) * cells) + 1, cells);
    const double most = widened(place / cells, TOPSEL_BOUND_CELLS);
    return (sampling){
        TOPSEL_BOUND_CELLS, (uint32_t)samples, (uint32_t)place,
        elements(-log1p(-place / (cells + 1)) / samples, params->length, (uint32_t)samples),
        elements(most < 1 ? -log1p(-most) / samples : 1, params->length, (uint32_t)samples)};
}

/* The kind of sample is the plan's. Cells need a group. */
static sampling sampling_for(const topsel_rank_job *job, const topsel_limits *limits) {
    if (job->planned_length / job->planned_keep > TOPSEL_SIEVE_SPARSE && !topsel_is_solo(limits))
        return sample_by_cells(&job->params, limits);
    const uint32_t wanted =
        TOPSEL_MIN(topsel_ceil_pow2(job->params.length / TOPSEL_SIEVE_KEYS_PER_SAMPLE),
                   (uint32_t)TOPSEL_SIEVE_MAX_SAMPLES);
    return plain_sample(&job->params,
                        TOPSEL_MIN(wanted, topsel_most_in_hands(job, limits, 1, &hands)));
}

/* The cheaper way to finish on a list that is usually this long. */
static double finishing_cost(const topsel_rank_job *job, const topsel_limits *limits,
                             uint32_t usual, bool *by_digits) {
    topsel_rank_job list = *job;
    topsel_read_list(&list);
    list.params.sieved = true;
    const double in_teams = topsel_list_cost(&list, limits, usual),
                 digits = topsel_digits_cost(&list, limits, usual);
    *by_digits = digits < in_teams;
    return TOPSEL_MIN(in_teams, digits);
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)limits, (void)piece;
    const topsel_rank_job *job = problem->job;
    return topsel_notes_layout(TOPSEL_MAX(topsel_ceil_pow2(chunk), (uint32_t)TOPSEL_STREAM_CHUNK),
                               0, 0, job->item_words)
        .bytes;
}

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    (void)limits;
    topsel_tiling_problem result = topsel_rank_problem(job);
    result.min_piece = TOPSEL_STREAM_GROUP;
    result.local_bytes = local_bytes;
    return result;
}

static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    const topsel_rank_job *job = any;
    const sampling sample = sampling_for(job, limits);
    const double rows = (double)job->params.rows;
    const double drawing =
        sample.cells > 1 ? topsel_launch_cost(limits, rows * sample.cells,
                                              (double)sample.samples * TOPSEL_CELL_DRAW_COST, 0) +
                               TOPSEL_SAMPLE_WAIT_COST
                         : topsel_launch_cost(limits, rows,
                                              topsel_hands_cost(job, sample.samples, 0) +
                                                  (double)sample.samples * TOPSEL_DRAW_COST,
                                              0) +
                               TOPSEL_HANDS_WAIT_COST;
    bool by_digits;
    const double finishing = finishing_cost(job, limits, sample.usual, &by_digits);
    const double items =
        sample.room + TOPSEL_BOUND_CELLS + 1.0 +
        (by_digits ? topsel_digits_items(job, limits) : topsel_selection_items(job, limits));
    return drawing +
           topsel_stream_cost(job, limits, tiling->chunk, job->params.length, TOPSEL_SCAN_COST) +
           rows * (sample.usual * (double)TOPSEL_SIEVED_COST + TOPSEL_SIEVE_ROW_COST) /
               limits->compute_units +
           finishing + topsel_workspace_cost(job, items);
}

static topsel_status draw_plain(topsel_schedule *schedule, topsel_rank_job *job) {
    const uint32_t bytes =
        topsel_seat_hands(job, schedule->limits, 0, job->params.samples, 1, &hands);
    return topsel_rank_launch(schedule, job, &topsel_kernel_topk_sample_cut, TOPSEL_VECTOR, bytes);
}

/* One group draws all of a row's cells if it can soon, or if the other rows keep the device busy.
 */
static topsel_status draw_cells(topsel_schedule *schedule, topsel_rank_job *job) {
    topsel_rank_params *params = &job->params;
    const topsel_limits *limits = schedule->limits;
    const uint32_t per_cell =
        topsel_ceil_pow2(TOPSEL_MAX(topsel_ceil_div(params->samples, TOPSEL_VECTOR), 4U));
    const bool alone = per_cell * TOPSEL_BOUND_CELLS <= TOPSEL_SIEVE_LONE_ITEMS ||
                       params->rows * 2 >= limits->compute_units;
    const uint32_t group_size =
        topsel_group_size(limits, (uint64_t)per_cell * (alone ? TOPSEL_BOUND_CELLS : 1));
    topsel_seat_teams(job, group_size, group_size);
    params->cells = alone ? TOPSEL_BOUND_CELLS : TOPSEL_MAX(group_size / per_cell, 1U);
    params->workers = TOPSEL_BOUND_CELLS / params->cells;
    params->staged = TOPSEL_BOUND_CELLS;
    const uint32_t notes = topsel_lay_out_notes(job),
                   reduction = topsel_reduce_bytes(group_size, job->item_words);
    return topsel_rank_launch(schedule, job, &topsel_kernel_topk_sample_cells, TOPSEL_VECTOR,
                              TOPSEL_MAX(notes, reduction));
}

static topsel_status draw(topsel_schedule *schedule, topsel_rank_job job, const sampling *sample) {
    topsel_rank_params *params = &job.params;
    params->samples = sample->samples;
    params->stratum = params->length / sample->samples;
    params->keep = sample->place;
    params->vectors = params->workers = 1;
    if (sample->cells == 1)
        return draw_plain(schedule, &job);
    TOPSEL_TRY(draw_cells(schedule, &job));
    params->samples = 0;
    job.starts_early = true;
    return params->workers > 1 ? draw_cells(schedule, &job) : TOPSEL_OK;
}

static topsel_status run(topsel_schedule *schedule, const void *job, const topsel_tiling *tiling) {
    const topsel_limits *limits = schedule->limits;
    topsel_rank_job step = *(const topsel_rank_job *)job;
    topsel_rank_params *params = &step.params;
    const topsel_rank_job planned = topsel_as_planned(&step);
    const sampling sample = sampling_for(&step, limits), largest = sampling_for(&planned, limits);
    bool by_digits;
    finishing_cost(&planned, limits, largest.usual, &by_digits);

    TOPSEL_TRY(
        topsel_rank_slice(schedule, &step, TOPSEL_BOUND_CELLS, &step.buffers[TOPSEL_RANK_BOUNDS]));
    TOPSEL_TRY(
        topsel_schedule_slice(schedule, params->rows, 4, &step.buffers[TOPSEL_RANK_TALLIES]));
    TOPSEL_TRY(topsel_write_list(schedule, &step, largest.room));
    TOPSEL_TRY(draw(schedule, step, &sample));
    step.starts_early = true;
    TOPSEL_TRY(topsel_sieve_pass(schedule, &step, tiling->chunk, params->length,
                                 (double)sample.usual / params->length));
    topsel_read_list(&step);
    params->sieved = true;
    return by_digits ? topsel_finish_by_digits(schedule, &step, sample.usual)
                     : topsel_finish_list(schedule, &step, sample.usual);
}

const topsel_strategy topsel_topk_sieve = {.name = "topk_sieve",
                                           .task = TOPSEL_TASK_TOPK,
                                           .runs_solo = true,
                                           .problem = problem,
                                           .cost = cost,
                                           .schedule = run};
