#include "boxes.h"

#include "tuning.h"

static topsel_status check_overlap(float overlap) {
    TOPSEL_REQUIRE(overlap >= 0 && overlap <= 1, "the overlap threshold is %g, outside [0, 1]",
                   (double)overlap);
    return TOPSEL_OK;
}

static topsel_status refuse_reserved(const topsel_stage *stage) {
    TOPSEL_RESERVED(stage->rule == TOPSEL_RULE_FAST, "rule TOPSEL_RULE_FAST");
    TOPSEL_RESERVED(stage->rule == TOPSEL_RULE_SOFT_LINEAR, "rule TOPSEL_RULE_SOFT_LINEAR");
    TOPSEL_RESERVED(stage->rule == TOPSEL_RULE_SOFT_GAUSSIAN, "rule TOPSEL_RULE_SOFT_GAUSSIAN");
    TOPSEL_RESERVED(stage->metric == TOPSEL_METRIC_DISTANCE, "metric TOPSEL_METRIC_DISTANCE");
    TOPSEL_RESERVED(stage->metric == TOPSEL_METRIC_PROBIOU, "metric TOPSEL_METRIC_PROBIOU");
    TOPSEL_RESERVED(stage->scope == TOPSEL_SCOPE_MAP, "scope TOPSEL_SCOPE_MAP");
    TOPSEL_RESERVED(stage->class_map, "class_map");
    TOPSEL_RESERVED(stage->group_overlaps, "group_overlaps");
    TOPSEL_RESERVED(stage->reach != INFINITY, "reach");
    TOPSEL_RESERVED(stage->max_kept != TOPSEL_UNLIMITED, "max_kept");
    return TOPSEL_OK;
}

topsel_status topsel_check_stage(const topsel_stage *stage, int64_t box_width) {
    TOPSEL_TRY(topsel_check_range("rule", stage->rule, 0, TOPSEL_RULE_SOFT_GAUSSIAN));
    TOPSEL_TRY(topsel_check_range("metric", stage->metric, 0, TOPSEL_METRIC_PROBIOU));
    TOPSEL_TRY(topsel_check_range("scope", stage->scope, 0, TOPSEL_SCOPE_MAP));
    TOPSEL_TRY(refuse_reserved(stage));
    TOPSEL_TRY(check_overlap(stage->overlap));
    if (stage->metric == TOPSEL_METRIC_IOU)
        TOPSEL_REQUIRE(box_width == TOPSEL_BOX_2D,
                       "metric TOPSEL_METRIC_IOU needs boxes of 4 numbers, not %" PRId64
                       "; for 5 or 7, use TOPSEL_METRIC_ROTATED or TOPSEL_METRIC_HULL",
                       box_width);
    else
        TOPSEL_REQUIRE(box_width == TOPSEL_BOX_ROTATED || box_width == TOPSEL_BOX_3D,
                       "a rotated or hull metric needs boxes of 5 or 7 numbers, not %" PRId64,
                       box_width);
    TOPSEL_REQUIRE(stage->pixel_offset >= 0 && isfinite(stage->pixel_offset),
                   "pixel_offset is %g, and must be finite and not negative",
                   (double)stage->pixel_offset);
    TOPSEL_REQUIRE(stage->pixel_offset == 0 || stage->metric != TOPSEL_METRIC_ROTATED,
                   "pixel_offset is %g, but TOPSEL_METRIC_ROTATED has none",
                   (double)stage->pixel_offset);
    return TOPSEL_OK;
}

topsel_status topsel_check_cap(const char *name, int64_t cap) {
    return topsel_check_range(name, cap, 0, TOPSEL_UNLIMITED);
}

topsel_status topsel_stage_rule(const topsel_stage *stage, uint32_t box_width, const float *overlap,
                                topsel_overlap_rule *rule) {
    *rule = (topsel_overlap_rule){box_width, stage->metric == TOPSEL_METRIC_ROTATED,
                                  stage->pixel_offset, overlap ? *overlap : stage->overlap};
    return overlap ? check_overlap(*overlap) : TOPSEL_OK;
}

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
    const int64_t shape[] = {job->batch, job->params.max_out, job->params.rule.box_width};
    const topsel_form form =
        topsel_dense_form(output == TOPSEL_RESULT_INDICES ? job->params.index_bytes : 4,
                          outputs[output].rank - !batched, shape + !batched);
    return topsel_bind_cells(access, outputs[output].name, &form, batched, data, use | TOPSEL_WRITE,
                             &job->buffers[output], &job->params.strides[output]);
}

topsel_status topsel_start_candidates(topsel_schedule *schedule, topsel_candidates *candidates) {
    const uint64_t slots = (uint64_t)candidates->batch * candidates->capacity;
    TOPSEL_TRY(
        topsel_schedule_slice(schedule, slots, sizeof(topsel_candidate), &candidates->records));
    TOPSEL_TRY(topsel_schedule_slice(schedule, slots, candidates->item_words * sizeof(uint64_t),
                                     &candidates->items));
    return topsel_schedule_zeros(schedule, candidates->batch, &candidates->counters);
}

static topsel_status sort_candidates(topsel_schedule *schedule, const topsel_candidates *candidates,
                                     uint32_t keep) {
    const topsel_rank_job job = {
        .params = {.rows = candidates->batch,

                   .walk[TOPSEL_RANK_LENGTHS].outer = 4,
                   .dims = 1,
                   .axis = candidates->capacity,
                   .length = candidates->capacity,
                   .keep = keep,
                   .length_bytes = 4,
                   .from_items = true,
                   .to_items = true,
                   .counted = true},
        .buffers =
            {[TOPSEL_RANK_LENGTHS] = candidates->counters, [TOPSEL_RANK_ITEMS] = candidates->items},
        .inner = 1,
        .item_words = candidates->item_words};
    return keep ? topsel_schedule_task(schedule, TOPSEL_TASK_SORT, &job) : TOPSEL_OK;
}

static topsel_status emit(topsel_schedule *schedule, topsel_result_job *job) {
    const uint32_t group_size = topsel_group_size(schedule->limits, TOPSEL_USUAL_GROUP);
    job->params.workers = TOPSEL_MAX(topsel_ceil_div(job->params.max_out, group_size), 1U);
    const topsel_launch launch = {.kernel = &topsel_kernel_emit,
                                  .groups = (uint64_t)job->batch * job->params.workers,
                                  .group_size = group_size,
                                  TOPSEL_LAUNCH_ARGUMENTS(job->params, job->buffers)};
    return topsel_schedule_launch(schedule, &launch);
}

topsel_status topsel_finish_candidates(topsel_schedule *schedule,
                                       const topsel_candidates *candidates, int64_t pre_nms_max,
                                       bool suppress, topsel_result_job *job) {
    topsel_result_params *params = &job->params;
    params->capacity = candidates->capacity;
    params->item_words = candidates->item_words;
    params->max_in = (uint32_t)TOPSEL_MIN(pre_nms_max, (int64_t)candidates->capacity);
    job->buffers[TOPSEL_RESULT_COUNTERS] = candidates->counters;
    job->buffers[TOPSEL_RESULT_CANDIDATES] = candidates->records;
    job->buffers[TOPSEL_RESULT_ITEMS] = candidates->items;
    TOPSEL_TRY(sort_candidates(schedule, candidates,
                               suppress ? params->max_in : topsel_most_kept(params)));
    return suppress ? topsel_schedule_task(schedule, TOPSEL_TASK_NMS, job) : emit(schedule, job);
}
