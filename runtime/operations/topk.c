#include "rank_job.h"
#include "tuning.h"

typedef struct {
    topsel_topk_options options; /* with a resolved axis; its pointers are not used */
    topsel_form input;
} topk_state;

/* Binds the lengths, and gives them a stride of 0 along the axis that they lack. */
static topsel_status bind_lengths(topsel_access *access, const topk_state *state,
                                  const topsel_form *input, topsel_data data,
                                  topsel_operand *operand) {
    const int axis = state->options.axis;
    const size_t after = (size_t)(input->rank - 1 - axis) * sizeof(int64_t);
    topsel_form form = topsel_dense_form(topsel_type_size(state->options.length_type),
                                         input->rank - 1, input->shape);
    memcpy(form.shape + axis, input->shape + axis + 1, after);
    TOPSEL_TRY(topsel_bind(access, "lengths", &form, data, TOPSEL_OPTIONAL, operand));
    memmove(operand->strides + axis + 1, operand->strides + axis, after);
    operand->strides[axis] = 0;
    return TOPSEL_OK;
}

static topsel_status bind_all(topsel_access *access, const topk_state *state,
                              const topsel_topk_args *args, const topsel_form *input, int64_t k,
                              topsel_operand *operands) {
    const size_t index_bytes = topsel_type_size(state->options.index_type);
    const topsel_form ties = topsel_dense_form(topsel_type_size(state->options.input_index_type),
                                               input->rank, input->shape);
    topsel_form indices = topsel_dense_form(index_bytes, input->rank, input->shape);
    indices.shape[state->options.axis] = k;
    const topsel_form values = topsel_dense_form(input->element_bytes, input->rank, indices.shape);
    TOPSEL_TRY(topsel_bind(access, "indices", &indices, args->indices, TOPSEL_WRITE,
                           &operands[TOPSEL_RANK_INDICES_OUT]));
    TOPSEL_TRY(topsel_bind(access, "values", &values, args->values, TOPSEL_WRITE | TOPSEL_OPTIONAL,
                           &operands[TOPSEL_RANK_KEYS_OUT]));
    TOPSEL_TRY(
        topsel_bind(access, "input", input, args->input, TOPSEL_READ, &operands[TOPSEL_RANK_KEYS]));
    TOPSEL_TRY(bind_lengths(access, state, input, args->lengths, &operands[TOPSEL_RANK_LENGTHS]));
    if (state->options.input_index_type)
        return topsel_bind(access, "input_indices", &ties, args->input_indices, TOPSEL_READ,
                           &operands[TOPSEL_RANK_TIES]);
    TOPSEL_REQUIRE(!args->input_indices.buffer.handle,
                   "input_indices is given, but the plan has no input_index_type");
    return TOPSEL_OK;
}

static topsel_status schedule_topk(topsel_schedule *schedule, const void *any, const void *given) {
    const topk_state *state = any;
    const topsel_topk_options *options = &state->options;
    const topsel_topk_args *args = given ? given : &(const topsel_topk_args){0};
    topsel_form input = state->input;
    int64_t k = options->k;
    TOPSEL_TRY(topsel_override_shape(args->shape, &input));
    TOPSEL_TRY(topsel_override("k", args->k, &k));
    const int64_t n = input.shape[options->axis];
    TOPSEL_REQUIRE(k <= n || options->pad,
                   "k is %" PRId64 ", but the axis has %" PRId64 " elements and pad is off", k, n);
    topsel_operand operands[TOPSEL_RANK_TENSORS] = {0};
    TOPSEL_TRY(bind_all(&schedule->access, state, args, &input, k, operands));

    topsel_rank_job job = topsel_rank_job_of(&input, options->axis, operands);
    if (k == 0 || job.params.rows == 0)
        return TOPSEL_OK;
    topsel_order_keys(&job, options->input.type, options->largest);
    job.params.keep = (uint32_t)k;
    job.params.length = (uint32_t)TOPSEL_MAX(n, k);
    job.params.index_bytes = (uint32_t)topsel_type_size(options->index_type);
    job.params.length_bytes = (uint32_t)topsel_type_size(options->length_type);
    job.params.tie_bytes = (uint32_t)topsel_type_size(options->input_index_type);
    job.item_words += job.params.tie_bytes > 0;
    job.params.may_pad = k > n || job.params.tie_bytes || args->lengths.buffer.handle;
    job.sorted = options->sorted;
    job.planned_keep = (uint32_t)options->k;
    job.planned_length = (uint32_t)TOPSEL_MAX(state->input.shape[options->axis], options->k);
    job.planned_rows = 1;
    for (int d = 0; d < input.rank; ++d)
        job.planned_rows *= d == options->axis ? 1 : (uint64_t)state->input.shape[d];
    return topsel_schedule_task(schedule, TOPSEL_TASK_TOPK, &job);
}

static const topsel_operation topk = {"topk", schedule_topk};

static topsel_status create(topsel_context *context, const topk_state *state, topsel_plan **plan) {
    const topsel_plan_request request = {&topk, state->options.switches, state, sizeof *state, NULL,
                                         0};
    return topsel_plan_create(context, &request, plan);
}

/* Rows that are much shorter than planned often have another best strategy. */
static topsel_status add_shorter(topsel_plan *plan, topk_state state) {
    int64_t *length = &state.input.shape[state.options.axis];
    *length /= TOPSEL_SHORTER_PLAN_DIVISOR;
    state.options.k = TOPSEL_MIN(state.options.k, *length);
    if (state.options.switches.strategy || !state.options.k)
        return TOPSEL_OK;
    TOPSEL_TRY(create(plan->context, &state, &plan->shorter));
    if (plan->shorter->workspace_bytes > plan->workspace_bytes) {
        topsel_plan_destroy(plan->shorter);
        plan->shorter = NULL;
    }
    return TOPSEL_OK;
}

static const topsel_plan *plan_for(const topsel_plan *plan, const topsel_topk_args *args) {
    if (!plan || !plan->shorter || !args->shape)
        return plan;
    const topk_state *whole = (const topk_state *)plan->state,
                     *part = (const topk_state *)plan->shorter->state;
    const int axis = whole->options.axis;
    const bool fits = args->shape[axis] <= part->input.shape[axis] &&
                      (args->k ? *args->k : whole->options.k) <= part->options.k;
    return fits ? plan->shorter : plan;
}

topsel_status topsel_topk_plan(topsel_context *context, const topsel_topk_options *options,
                               topsel_plan **plan) {
    TOPSEL_BEGIN_PLAN(context, options, plan);
    topk_state state = {.options = *options};
    TOPSEL_TRY(topsel_form_of("input", &options->input, 1, TOPSEL_MAX_RANK, &state.input));
    TOPSEL_TRY(topsel_resolve_axis(&state.input, &state.options.axis));
    TOPSEL_TRY(topsel_check_size("k", options->k));
    TOPSEL_TRY(topsel_check_index_type("index_type", options->index_type));
    TOPSEL_TRY(topsel_check_index_type("length_type", options->length_type));
    TOPSEL_REQUIRE(!options->input_index_type || options->input_index_type == TOPSEL_I32 ||
                       options->input_index_type == options->index_type,
                   "input_index_type is %d, not 0, TOPSEL_I32 or the index_type",
                   (int)options->input_index_type);
    TOPSEL_TRY(create(context, &state, plan));
    const topsel_status status = add_shorter(*plan, state);
    if (status != TOPSEL_OK) {
        topsel_plan_destroy(*plan);
        *plan = NULL;
    }
    return status;
}

topsel_status topsel_topk_run(const topsel_plan *plan, const topsel_topk_args *args,
                              topsel_buffer workspace, const topsel_stream *stream) {
    TOPSEL_REQUIRE_STRUCT(args);
    return topsel_plan_run(plan_for(plan, args), &topk, args, workspace, stream);
}
