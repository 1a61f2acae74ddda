#include "rank_job.h"
#include "tuning.h"

enum { MAX_PAYLOAD = 16 };

typedef struct {
    topsel_sort_options options; /* with a resolved axis; its pointers are not used */
    topsel_form keys;
} sort_state;

static topsel_status bind_all(topsel_access *access, const topsel_sort_options *options,
                              const topsel_sort_args *args, const topsel_form *keys,
                              topsel_operand *operands) {
    const topsel_form sorted = topsel_dense_form(keys->element_bytes, keys->rank, keys->shape);
    const topsel_form indices =
        topsel_dense_form(topsel_type_size(options->index_type), keys->rank, keys->shape);
    topsel_form payload = topsel_dense_form(options->payload_size, keys->rank, keys->shape);
    payload.alignment = 1;
    const unsigned input = options->in_place ? TOPSEL_MAY_BE_OUTPUT : TOPSEL_READ;
    /* Keys that are sorted onto themselves keep their layout. */
    const bool onto_keys = args->sorted_keys.buffer.handle == args->keys.buffer.handle &&
                           args->sorted_keys.buffer.offset == args->keys.buffer.offset &&
                           options->in_place;
    TOPSEL_TRY(topsel_bind(access, "sorted_keys", onto_keys ? keys : &sorted, args->sorted_keys,
                           TOPSEL_WRITE, &operands[TOPSEL_RANK_KEYS_OUT]));
    if (options->payload_size) {
        TOPSEL_REQUIRE(!args->indices.buffer.handle,
                       "indices is given, but the plan has a payload; sort with indices, and "
                       "gather the payload by them");
        TOPSEL_TRY(topsel_bind(access, "sorted_payload", &payload, args->sorted_payload,
                               TOPSEL_WRITE, &operands[TOPSEL_RANK_PAYLOAD_OUT]));
        TOPSEL_TRY(topsel_bind(access, "payload", &payload, args->payload, input,
                               &operands[TOPSEL_RANK_PAYLOAD]));
    } else {
        TOPSEL_REQUIRE(!args->payload.buffer.handle && !args->sorted_payload.buffer.handle,
                       "a payload is given, but the plan's payload_size is 0");
        TOPSEL_TRY(topsel_bind(access, "indices", &indices, args->indices,
                               TOPSEL_WRITE | TOPSEL_OPTIONAL, &operands[TOPSEL_RANK_PAYLOAD_OUT]));
    }
    return topsel_bind(access, "keys", keys, args->keys, input, &operands[TOPSEL_RANK_KEYS]);
}

static bool is_same_view(const topsel_operand *a, const topsel_operand *b) {
    return a->buffer.handle == b->buffer.handle && a->buffer.offset == b->buffer.offset &&
           memcmp(a->strides, b->strides, sizeof a->strides) == 0;
}

/* Outputs never overlap each other, so inputs that are their own outputs overlap no other. */
static bool is_plainly_in_place(const topsel_operand *operands) {
    return is_same_view(&operands[TOPSEL_RANK_KEYS], &operands[TOPSEL_RANK_KEYS_OUT]) &&
           (!operands[TOPSEL_RANK_PAYLOAD].buffer.handle ||
            is_same_view(&operands[TOPSEL_RANK_PAYLOAD], &operands[TOPSEL_RANK_PAYLOAD_OUT]));
}

static topsel_status clamp_offsets(topsel_schedule *schedule, topsel_rank_job *job,
                                   const topsel_form *form, const topsel_operand *offsets) {
    const uint32_t count = (uint32_t)form->shape[0];
    const uint32_t group_size = topsel_group_size(schedule->limits, count);
    const uint32_t groups = count <= TOPSEL_OFFSETS_LONE_SHARE * group_size
                                ? 1
                                : TOPSEL_MIN(topsel_ceil_div(count, group_size), group_size);
    const uint32_t last_post = topsel_last_signpost(count);
    job->params.post_shift = topsel_ceil_log2(job->params.axis / last_post + 1);
    topsel_offsets_params params = {offsets->strides[0],
                                    count,
                                    form->element_bytes,
                                    job->params.axis,
                                    topsel_ceil_div(count, groups * group_size),
                                    true,
                                    job->params.post_shift};
    TOPSEL_TRY(topsel_schedule_slice(
        schedule, (uint64_t)count + last_post + 2 + TOPSEL_MIN(count, schedule->limits->max_group),
        4, &job->buffers[TOPSEL_RANK_OFFSETS]));
    job->params.offset_count = count;
    const topsel_buffer buffers[] = {offsets->buffer, job->buffers[TOPSEL_RANK_OFFSETS]};
    const topsel_launch launch = {.kernel = &topsel_kernel_sort_offsets,
                                  .groups = groups,
                                  .group_size = group_size,
                                  .local_bytes = topsel_scan_bytes(group_size),
                                  TOPSEL_LAUNCH_ARGUMENTS(params, buffers)};
    if (groups > 1)
        TOPSEL_TRY(topsel_schedule_launch(schedule, &launch));
    params.surveys = false;
    return topsel_schedule_launch(schedule, &launch);
}

static topsel_status schedule_sort(topsel_schedule *schedule, const void *any, const void *given) {
    const sort_state *state = any;
    const topsel_sort_options *options = &state->options;
    const topsel_sort_args *args = given ? given : &(const topsel_sort_args){0};
    topsel_form keys = state->keys;
    int64_t segments = options->segments;
    TOPSEL_TRY(topsel_override_shape(args->shape, &keys));
    TOPSEL_TRY(topsel_override("segments", args->segments, &segments));
    TOPSEL_REQUIRE(options->segmented || !args->offsets.buffer.handle,
                   "offsets is given, but the plan's segmented option is off");
    const topsel_form offsets_form =
        topsel_dense_form(topsel_type_size(options->offset_type), 1,
                          (int64_t[]){options->segmented ? segments + 1 : 0});
    topsel_operand operands[TOPSEL_RANK_TENSORS] = {0}, offsets;
    TOPSEL_TRY(bind_all(&schedule->access, options, args, &keys, operands));
    TOPSEL_TRY(topsel_bind(&schedule->access, "offsets", &offsets_form, args->offsets, TOPSEL_READ,
                           &offsets));

    topsel_rank_job job = topsel_rank_job_of(&keys, options->axis, operands);
    if (job.params.axis == 0 || job.params.rows == 0)
        return TOPSEL_OK;
    job.params.order = topsel_type_order(options->keys.type, options->descending);
    job.params.by_columns = true;
    job.params.payload_bytes = (uint32_t)options->payload_size;
    if (!options->payload_size && (!given || args->indices.buffer.handle)) {
        job.params.payload_bytes = sizeof(uint32_t);
        job.params.index_bytes = (uint32_t)topsel_type_size(options->index_type);
    }
    job.in_place = options->in_place;
    job.tangled = options->in_place && !(given && is_plainly_in_place(operands));
    if (options->segmented)
        TOPSEL_TRY(clamp_offsets(schedule, &job, &offsets_form, &offsets));
    return topsel_schedule_task(schedule, TOPSEL_TASK_SORT, &job);
}

static const topsel_operation sort = {"sort", schedule_sort};

topsel_status topsel_sort_plan(topsel_context *context, const topsel_sort_options *options,
                               topsel_plan **plan) {
    TOPSEL_BEGIN_PLAN(context, options, plan);
    sort_state state = {.options = *options};
    TOPSEL_TRY(topsel_form_of("keys", &options->keys, 1, TOPSEL_MAX_RANK, &state.keys));
    TOPSEL_TRY(topsel_resolve_axis(&state.keys, &state.options.axis));
    TOPSEL_TRY(topsel_check_range("payload_size", (int64_t)options->payload_size, 0, MAX_PAYLOAD));
    TOPSEL_TRY(topsel_check_range("segments", options->segments, 0, TOPSEL_MAX_AXIS - 1));
    TOPSEL_REQUIRE(options->segmented || !options->segments,
                   "segments is %" PRId64 ", but segmented is off", options->segments);
    TOPSEL_TRY(topsel_check_index_type("index_type", options->index_type));
    TOPSEL_TRY(topsel_check_index_type("offset_type", options->offset_type));
    const topsel_plan_request request = {&sort, options->switches, &state, sizeof state, NULL, 0};
    return topsel_plan_create(context, &request, plan);
}

topsel_status topsel_sort_run(const topsel_plan *plan, const topsel_sort_args *args,
                              topsel_buffer workspace, const topsel_stream *stream) {
    TOPSEL_REQUIRE_STRUCT(args);
    return topsel_plan_run(plan, &sort, args, workspace, stream);
}
