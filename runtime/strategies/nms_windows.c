/* NMS by the whole device, which compares all the pairs in one window of the ranking at a time. The
 * count is known only on the device, so the host launches the windows that it expects a use for,
 * and the last one's group takes whatever follows in waves. */
#include "sort_levels.h"
#include "suppress.h"
#include "tuning.h"

static uint32_t usual_window(const topsel_result_job *job, const topsel_limits *limits) {
    const double size =
        sqrt((double)TOPSEL_WINDOW_SQUARE * limits->compute_units / TOPSEL_MAX(job->batch, 1U));
    return TOPSEL_MAX((uint32_t)size, (uint32_t)TOPSEL_WINDOW_LEAST);
}

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    (void)problem, (void)chunk;
    return topsel_least_stage_bytes(limits, piece);
}

static uint32_t window_bytes(uint32_t size, uint32_t member_vectors) {
    return topsel_lay_window(size, size * member_vectors).bytes;
}

/* The longest that leaves the plan within its budget, beside an index of every entrant. */
static uint32_t affordable_window(const topsel_result_job *job, uint32_t entrants) {
    const double index =
        (double)entrants * sizeof(topsel_shape) + (double)topsel_link_words(entrants) * 4;
    const double left =
        ((double)job->budget - (double)job->taken) / TOPSEL_MAX(job->batch, 1U) - index;
    uint32_t size = TOPSEL_LONGEST_WINDOW;
    while (size > TOPSEL_WINDOW_STEP && window_bytes(size, TOPSEL_WINDOW_LEAST_VECTORS) > left)
        size -= TOPSEL_WINDOW_STEP;
    return size;
}

/* The piece is the window. */
static topsel_tiling_problem problem(const void *any, const topsel_limits *limits) {
    const topsel_result_job *job = any;
    const uint32_t entrants = topsel_most_entrants(job), usual = usual_window(job, limits);
    const uint32_t longest =
        TOPSEL_MIN(limits->max_group * TOPSEL_WINDOW_SHARE, affordable_window(job, entrants));
    const bool whole = entrants <= (uint64_t)usual * TOPSEL_WINDOW_WHOLE_PERCENT / 100;
    return (topsel_tiling_problem){.outer = job->batch,
                                   .axis = entrants,
                                   .element_bytes = sizeof(topsel_shape),
                                   .min_piece = TOPSEL_MAX(entrants, 1U),
                                   .max_piece = whole ? longest : TOPSEL_MIN(usual, longest),
                                   .local_bytes = local_bytes};
}

/* For each candidate of an image. */
static double cost(const void *any, const topsel_tiling *tiling, const topsel_limits *limits) {
    const topsel_result_job *job = any;
    const double share = (double)job->batch / limits->compute_units;
    return ceil(share) * TOPSEL_WINDOW_BOX_COST +
           share * (TOPSEL_MEMBER_COST + tiling->piece / 2.0 * TOPSEL_PAIR_COST);
}

/* The lists get what the workspace has to spare. The slice is not rounded down to whole vectors,
 * which could make a smaller run take more. */
static topsel_status take_window(topsel_schedule *schedule, topsel_result_job *job) {
    const uint32_t size = job->params.window.size;
    const uint64_t batch = job->batch;
    const uint64_t start = topsel_schedule_next_slice(schedule);
    const uint64_t least = batch * window_bytes(size, TOPSEL_WINDOW_LEAST_VECTORS);
    const uint64_t most = batch * window_bytes(size, TOPSEL_WINDOW_MOST_VECTORS);
    const uint64_t bytes = TOPSEL_MIN(TOPSEL_MAX(job->budget, start + least) - start, most);
    job->params.window.vectors = (uint32_t)(bytes / batch - window_bytes(size, 0)) / 16;
    job->params.window.layout = topsel_lay_window(size, job->params.window.vectors);
    return topsel_schedule_slice(schedule, 1, bytes, &job->buffers[TOPSEL_RESULT_WINDOW]);
}

static topsel_status launch_bands(topsel_schedule *schedule, topsel_result_job *job,
                                  bool with_outputs, topsel_launch launch) {
    const uint32_t resident =
        topsel_ceil_div(schedule->limits->compute_units * TOPSEL_WINDOW_GROUPS, job->batch);
    job->params.workers =
        TOPSEL_MIN(topsel_ceil_div(job->params.window.size, TOPSEL_BAND), resident);
    launch.groups = (uint64_t)job->batch * job->params.workers;
    return topsel_launch_in_step(schedule, job, with_outputs, launch);
}

static const topsel_kernel *line_up_kernel(const topsel_window_params *window) {
    if (window->base)
        return &topsel_kernel_nms_line_up_later;
    return window->cap_grouping.count ? &topsel_kernel_nms_line_up_capped
                                      : &topsel_kernel_nms_line_up;
}

static topsel_status find_rivals(topsel_schedule *schedule, topsel_result_job *job, bool last) {
    const topsel_limits *limits = schedule->limits;
    topsel_window_params *window = &job->params.window;
    const uint32_t group_size = topsel_group_size(limits, TOPSEL_WINDOW_GROUP);
    const uint32_t facts = sizeof(topsel_band_facts);
    window->team = TOPSEL_WINDOW_TEAM;
    window->queue = TOPSEL_MIN((uint32_t)TOPSEL_WINDOW_QUEUE,
                               (limits->local_bytes - limits->local_reserve - facts) / 4);
    TOPSEL_TRY(launch_bands(schedule, job, last && !window->base,
                            (topsel_launch){.kernel = line_up_kernel(window),
                                            .group_size = group_size,
                                            .local_bytes = topsel_line_up_bytes(group_size)}));
    return launch_bands(schedule, job, false,
                        (topsel_launch){.kernel = &topsel_kernel_nms_pairs,
                                        .group_size = group_size,
                                        .local_bytes = facts + window->queue * 4});
}

/* The places that are worth their windows' launches. A threshold usually leaves fewer candidates
 * than there are slots for results. */
static uint64_t likely_places(const topsel_result_job *job) {
    const topsel_result_params *params = &job->params;
    const uint64_t wanted = TOPSEL_MIN(params->most_kept, params->max_out);
    const uint64_t thinned = TOPSEL_MIN(wanted * TOPSEL_WINDOW_FILLED_PERCENT / 100,
                                        (uint64_t)params->window.size * TOPSEL_WINDOW_MOST_IDLE);
    return TOPSEL_MIN(job->most_pass ? (uint64_t)params->most_kept * TOPSEL_WINDOW_PER_KEPT
                                     : thinned,
                      params->max_in);
}

enum { MOST_WINDOWS = 2048 }; /* in a stage, which bounds the launches of a run */

static topsel_status launch_stage(topsel_schedule *schedule, topsel_result_job *job,
                                  topsel_rule rule, bool last) {
    topsel_window_params *window = &job->params.window;
    const topsel_launch settle = topsel_stage_launch(job, rule, schedule->limits);
    /* One group would take long to write what many windows keep. */
    const bool emits = last && window->size && job->params.most_kept > TOPSEL_WINDOW_OWN_RESULTS;
    if (window->size && !window->vectors)
        TOPSEL_TRY(take_window(schedule, job));
    for (; window->size; window->base += window->size) {
        window->followed = rule == TOPSEL_RULE_GREEDY &&
                           window->base + window->size < likely_places(job) &&
                           window->base / window->size + 1 < MOST_WINDOWS;
        TOPSEL_TRY(find_rivals(schedule, job, last && !emits));
        if (!window->followed)
            break;
        TOPSEL_TRY(topsel_launch_in_step(schedule, job, false, settle));
        window->counted = 0;
    }
    TOPSEL_TRY(topsel_launch_step(schedule, job, last && !emits, settle));
    window->size = 0;
    return emits ? topsel_emit_step(schedule, job) : TOPSEL_OK;
}

/* The longest list that the first window is to rank as it lines up, sparing the sort. */
static uint32_t counted_length(const topsel_result_job *job, const topsel_limits *limits,
                               uint32_t window) {
    if (job->params.item_words > 1 || job->selection.stages[0].rule > TOPSEL_RULE_FAST ||
        job->ranked)
        return 0;
    /* Where few are likely to pass, it is worth more to have no sort launched at all. */
    const uint32_t cheap = usual_window(job, limits) * TOPSEL_WINDOW_COUNTED_PERCENT / 100;
    const uint32_t wanted =
        job->params.capacity <= window && !job->most_pass ? window : TOPSEL_MIN(cheap, window);
    if (job->params.capacity <= wanted)
        return wanted;
    /* The sort can pass over a list only if that is within one of its tiles. */
    const topsel_rank_job list = {.item_words = 1};
    return TOPSEL_MIN(wanted, topsel_most_in_hands(&list, limits, 1, &topsel_sort_hands));
}

static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    topsel_result_job job = *(const topsel_result_job *)any;
    job.params.window.counted = counted_length(&job, schedule->limits, tiling->piece);
    TOPSEL_TRY(topsel_rank_step(schedule, &job));
    return topsel_launch_stages(schedule, &job, tiling->piece, launch_stage);
}

const topsel_strategy topsel_nms_windows = {.name = "nms_windows",
                                            .task = TOPSEL_TASK_NMS,
                                            .problem = problem,
                                            .cost = cost,
                                            .schedule = run};
