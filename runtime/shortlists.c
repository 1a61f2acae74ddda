/* Where most candidates pass and a cap keeps few, a top-k of their keys takes the place of the
 * sort. An image has one shortlist, or one for each segment, which a launch then joins. */
#include "head.h"
#include "rank_job.h"
#include "tuning.h"

static int64_t shortlist_length(const topsel_selection *selection, int64_t max_out) {
    const int64_t most = selection->first_cap.most;
    return selection->stage_count ? most : TOPSEL_MIN(most, max_out);
}

void topsel_compile_shortlists(topsel_compiled_head *head) {
    const topsel_cap *cap = &head->selection.first_cap;
    const bool by_segment = topsel_cap_is_a_step(cap);
    const uint64_t capacity = head->params.capacity, lists = by_segment ? head->segment_count : 1;
    uint64_t pitch = by_segment ? 0 : capacity;
    for (int s = 0; s < head->segment_count; ++s)
        pitch = TOPSEL_MAX(pitch, head->table.segments[s].candidates);
    pitch = topsel_ceil_div64(pitch, TOPSEL_VECTOR) * TOPSEL_VECTOR;
    const uint64_t keep = (uint64_t)shortlist_length(&head->selection, head->max_out);
    if (!topsel_most_pass(head) || (by_segment && cap->grouping.kind != TOPSEL_GROUP_BY_SEGMENT) ||
        !keep || keep > capacity / lists / TOPSEL_SHORTLIST_DIVISOR ||
        lists * pitch > TOPSEL_MIN(capacity * TOPSEL_SHORTLIST_KEYS, INT32_MAX))
        return;
    head->shortlists = (uint32_t)lists;
    head->params.image_keys = (uint32_t)(lists * pitch);
    if ((head->params.flags & (TOPSEL_HEAD_EVERY_CLASS | TOPSEL_HEAD_SOFTMAX)) ==
            TOPSEL_HEAD_EVERY_CLASS &&
        capacity * (uint64_t)head->batch > TOPSEL_SHORTLIST_CACHED_RECORDS)
        head->params.pass = TOPSEL_KEYS_PASS;
    for (int s = 0; s < head->segment_count; ++s) {
        topsel_head_segment *segment = &head->table.segments[s];
        segment->first_key = by_segment ? (uint32_t)(s * pitch) : segment->first_candidate;
    }
}

/* The operands are [image, list, entry]. */
static topsel_status take_best(topsel_schedule *schedule, const topsel_compiled_head *head,
                               const topsel_candidates *candidates, uint32_t keep,
                               topsel_operand operands[TOPSEL_RANK_TENSORS]) {
    const int64_t lists = head->shortlists, pitch = head->params.image_keys / lists;
    const topsel_form form = topsel_dense_form(4, 3, (int64_t[]){candidates->batch, lists, pitch});
    operands[TOPSEL_RANK_KEYS] =
        (topsel_operand){candidates->keys, {lists * pitch * 4, pitch * 4, 4}};
    topsel_rank_job job = topsel_rank_job_of(&form, 2, operands);
    topsel_order_keys(&job, TOPSEL_U32, true);
    job.params.keep = keep;
    job.params.index_bytes = (uint32_t)operands[TOPSEL_RANK_INDICES_OUT].strides[2];
    job.params.length_bytes = 4;
    job.params.may_pad = lists > 1;
    job.sorted = true;
    job.planned_rows = (uint64_t)(head->batch * lists);
    job.planned_length = (uint32_t)pitch;
    job.planned_keep = (uint32_t)shortlist_length(&head->selection, head->max_out);
    return topsel_schedule_task(schedule, TOPSEL_TASK_TOPK, &job);
}

static topsel_status join_segments(topsel_schedule *schedule, const topsel_compiled_head *head,
                                   const topsel_candidates *candidates, uint32_t keep,
                                   topsel_buffer *sizes) {
    const uint32_t lists = head->shortlists;
    topsel_operand operands[TOPSEL_RANK_TENSORS] = {
        [TOPSEL_RANK_LENGTHS] = {schedule->plan->table, {0, sizeof(topsel_head_segment)}}};
    operands[TOPSEL_RANK_LENGTHS].buffer.offset +=
        offsetof(topsel_head_table, segments[0].candidates);
    topsel_operand *keys = &operands[TOPSEL_RANK_KEYS_OUT],
                   *places = &operands[TOPSEL_RANK_INDICES_OUT];
    *keys = *places =
        (topsel_operand){.strides = {(int64_t)lists * keep * 4, (int64_t)keep * 4, 4}};
    const uint64_t image_bytes = (uint64_t)keys->strides[0];
    TOPSEL_TRY(topsel_schedule_slice(schedule, candidates->batch, image_bytes, &keys->buffer));
    TOPSEL_TRY(topsel_schedule_slice(schedule, candidates->batch, image_bytes, &places->buffer));
    TOPSEL_TRY(topsel_schedule_slice(schedule, candidates->batch, 4, sizes));
    TOPSEL_TRY(take_best(schedule, head, candidates, keep, operands));
    const uint32_t group_size = topsel_group_size(schedule->limits, TOPSEL_USUAL_GROUP);
    const topsel_join_params params = {lists, keep, candidates->capacity,
                                       topsel_ceil_div(lists * keep + 1, group_size / lists)};
    const topsel_buffer buffers[] = {schedule->plan->table, keys->buffer, places->buffer,
                                     candidates->items, *sizes};
    const topsel_launch launch = {.kernel = &topsel_kernel_join,
                                  .groups = (uint64_t)candidates->batch * params.workers,
                                  .group_size = group_size,
                                  .local_bytes = group_size * 4,
                                  .starts_early = topsel_starts_early(schedule),
                                  TOPSEL_LAUNCH_ARGUMENTS(params, buffers)};
    return topsel_schedule_launch(schedule, &launch);
}

/* A key's place is its candidate's number, which is all that a ranking needs. */
static topsel_status rank_image(topsel_schedule *schedule, const topsel_compiled_head *head,
                                const topsel_candidates *candidates, uint32_t keep) {
    topsel_operand operands[TOPSEL_RANK_TENSORS] = {
        [TOPSEL_RANK_INDICES_OUT] = {candidates->items, {(int64_t)candidates->capacity * 8, 0, 8}}};
    return take_best(schedule, head, candidates, keep, operands);
}

topsel_status topsel_rank_shortlists(topsel_schedule *schedule, topsel_filter_job filter,
                                     topsel_result_job *job) {
    const topsel_compiled_head *head = filter.head;
    const uint32_t keep = (uint32_t)shortlist_length(&job->selection, job->params.max_out);
    filter.ranked = head->shortlists * keep;
    filter.sizes = filter.candidates->counters;
    job->ranked = true;
    job->selection.first_cap = (topsel_cap){filter.ranked, {TOPSEL_ONE_GROUP, 0, 1}};
    if (!keep)
        return TOPSEL_OK;
    TOPSEL_TRY(head->shortlists > 1
                   ? join_segments(schedule, head, filter.candidates, keep, &filter.sizes)
                   : rank_image(schedule, head, filter.candidates, keep));
    job->buffers[TOPSEL_RESULT_SIZES_IN] = filter.sizes;
    return head->params.pass == TOPSEL_KEYS_PASS
               ? topsel_schedule_task(schedule, TOPSEL_TASK_FILTER, &filter)
               : TOPSEL_OK;
}
