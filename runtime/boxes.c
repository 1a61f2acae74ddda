#include "boxes.h"

#include "steps.h"

/* The workspace that a plan keeps within, less a margin for what its last steps take. */
enum { BYTES_PER_CANDIDATE = 128, SPARE_BYTES = 15 << 16 };

topsel_status topsel_bind_cells(topsel_access *access, const char *name, const topsel_form *form,
                                bool batched, topsel_data data, unsigned use, topsel_buffer *buffer,
                                topsel_strides *strides) {
    topsel_operand operand;
    TOPSEL_TRY(topsel_bind(access, name, form, data, use, &operand));
    *buffer = operand.buffer;
    *strides = (topsel_strides){batched ? operand.strides[0] : 0, operand.strides[batched],
                                operand.strides[batched + 1]};
    return TOPSEL_OK;
}

topsel_status topsel_bind_result(topsel_access *access, topsel_result_job *job, int output,
                                 bool batched, topsel_data data, unsigned use) {
    static const struct {
        const char *name;
        int rank;
    } outputs[] = {[TOPSEL_RESULT_BOXES] = {"boxes", 3},   [TOPSEL_RESULT_SCORES] = {"scores", 2},
                   [TOPSEL_RESULT_LABELS] = {"labels", 2}, [TOPSEL_RESULT_INDICES] = {"indices", 2},
                   [TOPSEL_RESULT_COUNT] = {"count", 1},   [TOPSEL_RESULT_PASSED] = {"passed", 1}};
    const int64_t shape[] = {job->batch, job->params.max_out, job->params.box_width};
    const topsel_form form =
        topsel_dense_form(output == TOPSEL_RESULT_INDICES ? job->params.index_bytes : 4,
                          outputs[output].rank - !batched, shape + !batched);
    return topsel_bind_cells(access, outputs[output].name, &form, batched, data, use | TOPSEL_WRITE,
                             &job->buffers[output], &job->params.strides[output]);
}

topsel_status topsel_start_candidates(topsel_schedule *schedule, topsel_candidates *candidates,
                                      bool empties) {
    const uint64_t slots = (uint64_t)candidates->batch * candidates->capacity;
    TOPSEL_TRY(
        topsel_schedule_slice(schedule, slots, sizeof(topsel_candidate), &candidates->records));
    TOPSEL_TRY(topsel_schedule_slice(schedule, slots, candidates->item_words * sizeof(uint64_t),
                                     &candidates->items));
    if (!empties)
        return topsel_schedule_slice(
            schedule, candidates->batch,
            TOPSEL_MAX(candidates->image_strands * sizeof(topsel_strand), sizeof(uint32_t)),
            &candidates->counters);
    const uint64_t keys = (uint64_t)candidates->batch * candidates->image_keys;
    TOPSEL_TRY(topsel_schedule_zeros(schedule, keys + candidates->batch, &candidates->keys));
    candidates->counters = (topsel_buffer){
        candidates->keys.handle, candidates->keys.offset + keys * 4, (size_t)candidates->batch * 4};
    return TOPSEL_OK;
}

topsel_status topsel_finish_candidates(topsel_schedule *schedule,
                                       const topsel_candidates *candidates,
                                       topsel_result_job *job) {
    topsel_result_params *params = &job->params;
    const topsel_cap *cap = &job->selection.first_cap;
    const bool by_group = topsel_cap_is_a_step(cap);
    params->capacity = candidates->capacity;
    params->item_words = candidates->item_words;
    params->max_in = (uint32_t)TOPSEL_MIN(by_group ? TOPSEL_UNLIMITED : cap->most,
                                          (int64_t)candidates->capacity);
    job->budget = (uint64_t)job->batch * params->capacity * BYTES_PER_CANDIDATE + SPARE_BYTES;
    job->taken = schedule->used;
    job->buffers[TOPSEL_RESULT_COUNTERS] = candidates->counters;
    if (!job->buffers[TOPSEL_RESULT_SIZES_IN].size)
        job->buffers[TOPSEL_RESULT_SIZES_IN] = candidates->counters;
    job->buffers[TOPSEL_RESULT_CANDIDATES] = candidates->records;
    job->buffers[TOPSEL_RESULT_ITEMS] = candidates->items;
    job->buffers[TOPSEL_RESULT_TABLE] = schedule->plan->table;
    if (job->selection.stage_count)
        return topsel_schedule_task(schedule, TOPSEL_TASK_NMS, job);
    TOPSEL_TRY(topsel_rank_step(schedule, job));
    return by_group ? TOPSEL_OK : topsel_emit_step(schedule, job);
}
