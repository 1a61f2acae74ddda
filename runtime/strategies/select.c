#include "select.h"

uint32_t topsel_held(const topsel_rank_job *job) {
    return job->params.from_items || job->item_words > 1 ? TOPSEL_HELD_ITEMS : TOPSEL_HELD_RANKS;
}

uint32_t topsel_source_length(const topsel_rank_job *job) {
    return job->params.from_items ? job->params.listed : job->params.length;
}

topsel_rank_job topsel_as_planned(const topsel_rank_job *job) {
    topsel_rank_job planned = *job;
    planned.params.rows = job->planned_rows;
    planned.params.axis = planned.params.length = job->planned_length;
    planned.params.keep = job->planned_keep;
    return planned;
}

topsel_status topsel_write_list(topsel_schedule *schedule, topsel_rank_job *job, uint32_t room) {
    job->params.to_items = true;
    job->params.room = room;
    return topsel_rank_slice(schedule, job, room, &job->buffers[TOPSEL_RANK_ITEMS]);
}

void topsel_read_list(topsel_rank_job *job) {
    job->buffers[TOPSEL_RANK_SPARE] = job->buffers[TOPSEL_RANK_ITEMS];
    job->buffers[TOPSEL_RANK_COUNTS] = job->buffers[TOPSEL_RANK_TALLIES];
    job->params.listed = job->params.room;
    job->params.from_items = true;

    job->params.sieved = false;
    job->params.to_items = false;
    job->inner = 1;
}

topsel_status topsel_before_selection(topsel_schedule *schedule, topsel_rank_job *job) {
    job->params.room = job->params.keep;
    const bool needs_sort = job->sorted && job->params.keep > 1 && !job->params.in_order;
    return needs_sort ? topsel_write_list(schedule, job, job->params.keep) : TOPSEL_OK;
}

topsel_status topsel_after_selection(topsel_schedule *schedule, topsel_rank_job *job) {
    if (!job->params.to_items)
        return TOPSEL_OK;
    topsel_read_list(job);
    job->params.length = job->params.keep;
    job->starts_early = false;
    return topsel_schedule_task(schedule, TOPSEL_TASK_SORT, job);
}

void topsel_seat_stream(topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                        uint32_t length) {
    topsel_rank_params *params = &job->params;
    /* Wider chunks than the planner's cost no local memory here, and read whole cache lines. */
    const uint32_t rows =
        topsel_chunk_rows(job, chunk > 1 ? TOPSEL_MAX(chunk, (uint32_t)TOPSEL_STREAM_CHUNK) : 1);
    const uint32_t group_size =
        topsel_group_size(limits, TOPSEL_MIN((uint64_t)TOPSEL_STREAM_GROUP,
                                             (uint64_t)length * rows / topsel_held(job)));
    const uint32_t team = group_size / rows;
    topsel_seat_teams(job, group_size, team);
    const uint32_t vectors = topsel_ceil_div(TOPSEL_MAX(length, 1U), team * TOPSEL_VECTOR);
    const uint64_t spare =
        params->rows * vectors * team / limits->compute_units / TOPSEL_BUSY_ITEMS;
    params->vectors = (uint32_t)TOPSEL_MIN(TOPSEL_MIN(TOPSEL_MAX(spare, 2U), vectors),
                                           topsel_held(job) / TOPSEL_VECTOR);
    params->workers = topsel_ceil_div(
        vectors, topsel_is_solo(limits) ? TOPSEL_SOLO_STRETCH / TOPSEL_VECTOR : params->vectors);
}

uint32_t topsel_lay_out_notes(topsel_rank_job *job) {
    topsel_rank_params *params = &job->params;
    params->notes =
        topsel_notes_layout(params->group_rows, params->noted, params->staged, job->item_words);
    return params->notes.bytes;
}

uint32_t topsel_lay_out_selection(topsel_rank_job *job) {
    topsel_lay_out_notes(job);
    job->params.selection = topsel_select_layout(&job->params, job->item_words);
    return job->params.selection.bytes;
}

topsel_status topsel_sieve_pass(topsel_schedule *schedule, topsel_rank_job *job, uint32_t chunk,
                                uint32_t length, double share) {
    topsel_rank_params *params = &job->params;
    topsel_seat_stream(job, schedule->limits, chunk, length);
    const uint32_t most = TOPSEL_MAX_NOTED / params->group_rows;
    params->noted = (uint32_t)TOPSEL_MIN(2 * share * length / params->workers + most / 8.0, most);
    params->staged = 0;
    while (params->noted && !topsel_fits(schedule->limits, topsel_lay_out_notes(job)))
        params->noted /= 2;
    return topsel_rank_launch(schedule, job, &topsel_kernel_topk_sieve, topsel_held(job),
                              topsel_lay_out_notes(job));
}

/* Wide digits save a pass, where one long row pays for clearing and scanning them. */
uint32_t topsel_digit_bits(const topsel_limits *limits, uint32_t rows, uint32_t length) {
    const uint32_t bins = 1U << TOPSEL_RADIX_WIDE_DIGIT;
    const bool wide = rows == 1 && length >= bins / 4 && limits->local_bytes >= 4 * 4 * bins;
    return wide ? TOPSEL_RADIX_WIDE_DIGIT : TOPSEL_RADIX_NARROW_DIGIT;
}
