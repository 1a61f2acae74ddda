/* The detection plan, and filter-decode as that plan without its stages. */
#include "boxes.h"
#include "head.h"

#include <stdlib.h>

static topsel_status bind_outputs(topsel_access *access, const topsel_detect_args *args,
                                  topsel_result_job *job) {
    const topsel_data outputs[] = {
        [TOPSEL_RESULT_BOXES] = args->boxes,   [TOPSEL_RESULT_SCORES] = args->scores,
        [TOPSEL_RESULT_LABELS] = args->labels, [TOPSEL_RESULT_INDICES] = args->indices,
        [TOPSEL_RESULT_COUNT] = args->count,   [TOPSEL_RESULT_PASSED] = args->passed};
    TOPSEL_REQUIRE(job->params.box_width || !args->boxes.buffer.size,
                   "boxes is given, but the head's coding is TOPSEL_CODING_NONE");
    for (int i = 0; i < (int)TOPSEL_COUNT(outputs); ++i)
        TOPSEL_TRY(topsel_bind_result(access, job, i, true, outputs[i], TOPSEL_OPTIONAL));
    return TOPSEL_OK;
}

/* Each buffer must hold what the views reach of it for this batch. */
static topsel_status bind_tensors(topsel_access *access, const topsel_compiled_head *head,
                                  const topsel_buffer *tensors, int64_t batch) {
    int64_t elements[TOPSEL_MAX_HEAD_TENSORS];
    memset(elements, 0, (size_t)head->tensor_count * sizeof *elements);
    for (int i = 0; batch && i < head->reach_count; ++i) {
        const topsel_view_reach *reach = &head->reaches[i];
        const int64_t end =
            reach->first_image_end + TOPSEL_MAX(reach->image_stride, 0) * (batch - 1);
        elements[reach->tensor] = TOPSEL_MAX(elements[reach->tensor], end);
    }
    for (int i = 0; i < head->tensor_count; ++i) {
        const topsel_form form = topsel_dense_form(head->tensors[i].element_bytes, 1, &elements[i]);
        const topsel_data data = {tensors ? tensors[i] : (topsel_buffer){0}, NULL};
        topsel_operand operand;
        TOPSEL_TRY(topsel_bind(access, head->tensors[i].label, &form, data, TOPSEL_READ, &operand));
    }
    return TOPSEL_OK;
}

static void add_letterbox(const topsel_compiled_head *head, const topsel_buffer *tensors,
                          topsel_result_job *job) {
    const topsel_head_view *view = &head->letterbox.view;
    if (head->letterbox.tensor < 0 || !tensors)
        return;
    job->buffers[TOPSEL_RESULT_LETTERBOX] = tensors[head->letterbox.tensor];
    job->buffers[TOPSEL_RESULT_LETTERBOX].offset += (size_t)view->offset;
    job->params.strides[TOPSEL_RESULT_LETTERBOX] = view->strides;
    job->params.letterbox_format = view->format;
    job->params.letterbox_scale = view->scale;
    job->params.letterbox_zero_point = view->zero_point;
    job->params.clip = head->clip_after;
}

static topsel_status override_overlaps(const topsel_detect_args *args,
                                       topsel_selection *selection) {
    for (int i = 0; i < TOPSEL_MAX_STAGES; ++i) {
        TOPSEL_REQUIRE(!args->overlap[i] || i < selection->stage_count,
                       "overlap[%d] is given, but the plan has no such stage", i);
        TOPSEL_TRY(topsel_override_overlap(args->overlap[i], &selection->stages[i]));
    }
    return TOPSEL_OK;
}

static topsel_status find_results(topsel_schedule *schedule, topsel_filter_job filter,
                                  topsel_result_job *result) {
    const topsel_compiled_head *head = filter.head;
    topsel_candidates candidates = {
        .batch = result->batch, .capacity = head->params.capacity, .item_words = 1};
    filter.candidates = &candidates;
    filter.result = result;
    add_letterbox(head, filter.tensors, result);
    TOPSEL_TRY(topsel_schedule_task(schedule, TOPSEL_TASK_FILTER, &filter));
    if (!result->batch || result->written)
        return TOPSEL_OK;
    if (head->shortlists)
        TOPSEL_TRY(topsel_rank_shortlists(schedule, filter, result));
    return topsel_finish_candidates(schedule, &candidates, result);
}

static topsel_status schedule_detect(topsel_schedule *schedule, const void *any,
                                     const void *given) {
    const topsel_compiled_head *head = any;
    const topsel_detect_args *args = given ? given : &(const topsel_detect_args){0};
    int64_t batch = head->batch, max_out = head->max_out;
    TOPSEL_TRY(topsel_override("batch", args->batch, &batch));
    TOPSEL_TRY(topsel_override("max_out", args->max_out, &max_out));
    const float threshold = args->threshold ? *args->threshold : head->threshold;
    TOPSEL_REQUIRE(!isnan(threshold), "the score threshold is NaN");
    TOPSEL_REQUIRE(!args->threshold || !head->params.worst_ranks,
                   "threshold is given, but the head has a threshold_table");

    topsel_result_job result = {.selection = head->selection,
                                .params = {.box_width = head->params.box_width,
                                           .max_out = (uint32_t)max_out,
                                           .index_bytes = head->index_bytes},
                                .batch = (uint32_t)batch,
                                .most_pass = topsel_most_pass(head)};
    topsel_late_outputs late;
    TOPSEL_TRY(override_overlaps(args, &result.selection));
    TOPSEL_TRY(bind_outputs(&schedule->access, args, &result));
    TOPSEL_TRY(topsel_bind_late_outputs(&schedule->access, head, args, &result, &late));
    TOPSEL_TRY(bind_tensors(&schedule->access, head, args->tensors, batch));
    TOPSEL_TRY(topsel_schedule_slice(schedule, late.wanted ? result.batch : 0, 4,
                                     &result.buffers[TOPSEL_RESULT_SIZES_OUT]));
    const topsel_filter_job filter = {
        .head = head, .tensors = args->tensors, .threshold = threshold};
    TOPSEL_TRY(find_results(schedule, filter, &result));
    return topsel_write_late_outputs(schedule, head, args->tensors, &result, &late);
}

static const topsel_operation detect = {"detect", schedule_detect};
static const topsel_operation decode = {"decode", schedule_detect};

static topsel_status plan_head(topsel_context *context, const topsel_head *head,
                               const topsel_operation *operation, topsel_plan **plan) {
    TOPSEL_BEGIN_PLAN(context, head, plan);
    const int stage_count = operation == &detect ? head->stage_count : 0;
    TOPSEL_TRY(topsel_check_head(head, stage_count));
    topsel_compiled_head *compiled = calloc(1, sizeof *compiled);
    if (!compiled)
        return TOPSEL_OUT_OF_MEMORY();
    topsel_table table = {0};
    topsel_status status = topsel_compile_head(head, stage_count, compiled, &table);
    const topsel_plan_request request = {operation,        head->switches, compiled,
                                         sizeof *compiled, table.bytes,    table.size};
    if (status == TOPSEL_OK)
        status = topsel_plan_create(context, &request, plan);
    free(table.bytes);
    free(compiled);
    return status;
}

static topsel_status run_head(const topsel_plan *plan, const topsel_operation *operation,
                              const topsel_detect_args *args, topsel_buffer workspace,
                              const topsel_stream *stream) {
    TOPSEL_REQUIRE_STRUCT(args);
    TOPSEL_REQUIRE_POINTER(args->tensors);
    return topsel_plan_run(plan, operation, args, workspace, stream);
}

topsel_status topsel_detect_plan(topsel_context *context, const topsel_head *head,
                                 topsel_plan **plan) {
    return plan_head(context, head, &detect, plan);
}

topsel_status topsel_detect_run(const topsel_plan *plan, const topsel_detect_args *args,
                                topsel_buffer workspace, const topsel_stream *stream) {
    return run_head(plan, &detect, args, workspace, stream);
}

topsel_status topsel_decode_plan(topsel_context *context, const topsel_head *head,
                                 topsel_plan **plan) {
    return plan_head(context, head, &decode, plan);
}

topsel_status topsel_decode_run(const topsel_plan *plan, const topsel_detect_args *args,
                                topsel_buffer workspace, const topsel_stream *stream) {
    return run_head(plan, &decode, args, workspace, stream);
}
