#include "rank_job.h"

#include "tuning.h"

#include <stdlib.h>

/* The dimensions that number rows, by rising stride of the keys. */
static int order_dimensions(const topsel_form *keys, int axis, const int64_t *strides, int *order) {
    int count = 0;
    for (int d = keys->rank - 1; d >= 0; --d) {
        if (d == axis || keys->shape[d] == 1)
            continue;
        int place = count++;
        for (; place > 0 && llabs(strides[order[place - 1]]) > llabs(strides[d]); --place)
            order[place] = order[place - 1];
        order[place] = d;
    }
    return count;
}

/* Adds dimension `d` outside the others, as part of the last where every tensor allows that. */
static void add_dimension(topsel_rank_params *params, const topsel_operand *operands, int d,
                          uint64_t size) {
    bool continues = params->dims > 0;
    for (int t = 0; continues && t < TOPSEL_RANK_TENSORS; ++t) {
        int64_t next;
        continues =
            !__builtin_mul_overflow(params->walk[t].outer, params->size[params->dims - 1], &next) &&
            operands[t].strides[d] == next;
    }
    if (continues) {
        params->size[params->dims - 1] *= size;
        return;
    }
    for (int t = 0; t < TOPSEL_RANK_TENSORS; ++t) {
        if (params->dims)
            params->stride[params->dims - 1][t] = params->walk[t].outer;
        params->walk[t].outer = operands[t].strides[d];
    }
    params->size[params->dims++] = size;
}

topsel_rank_job topsel_rank_job_of(const topsel_form *keys, int axis,
                                   const topsel_operand operands[TOPSEL_RANK_TENSORS]) {
    const uint32_t length = (uint32_t)keys->shape[axis];
    topsel_rank_job job = {.params = {.rows = 1,
                                      .axis = length,
                                      .length = length,
                                      .keep = length,
                                      .key_bytes = keys->element_bytes},
                           .inner = 1,
                           .item_words = keys->element_bytes > 4 ? 2 : 1};
    for (int t = 0; t < TOPSEL_RANK_TENSORS; ++t) {
        job.buffers[t] = operands[t].buffer;
        job.params.walk[t].step = operands[t].strides[axis];
    }
    const int64_t *strides = operands[TOPSEL_RANK_KEYS].strides;
    int order[TOPSEL_MAX_RANK];
    const int count = order_dimensions(keys, axis, strides, order);
    job.params.aligned = strides[axis] == keys->element_bytes;
    for (int i = 0; i < count; ++i) {
        job.params.aligned &= strides[order[i]] % (keys->element_bytes * TOPSEL_VECTOR) == 0;
        const uint64_t size = (uint64_t)keys->shape[order[i]];
        add_dimension(&job.params, operands, order[i], size);
        job.params.rows *= size;
        if (llabs(strides[order[i]]) < llabs(strides[axis]))
            job.inner *= size;
    }
    return job;
}

/* The filler is the padding value, but for a NaN where the smallest is best. */
void topsel_order_keys(topsel_rank_job *job, topsel_type type, bool largest) {
    topsel_rank_params *params = &job->params;
    const topsel_key_order order = params->order = topsel_type_order(type, largest);
    params->pad_bits = topsel_type_worst(type, largest);
    if (params->key_bytes > 4)
        return;
    const uint32_t last = (uint32_t)params->pad_bits + (order.negation && !order.flip);
    params->filler = last * (UINT32_MAX / (UINT32_MAX >> (order.shift - 32)));
    params->last_rank = topsel_rank32(last << (order.shift - 32), order);
}

topsel_tiling_problem topsel_rank_problem(const topsel_rank_job *job) {
    return (topsel_tiling_problem){.outer = job->params.rows / job->inner,
                                   .axis = job->params.length,
                                   .inner = job->inner,
                                   .element_bytes = job->params.from_items ? job->item_words * 8
                                                                           : job->params.key_bytes,
                                   .job = job};
}

static uint32_t never_fits(const topsel_tiling_problem *problem, const topsel_limits *limits,
                           uint32_t chunk, uint32_t piece) {
    (void)problem, (void)limits, (void)chunk, (void)piece;
    return TOPSEL_NEVER_FITS;
}

topsel_tiling_problem topsel_rows_up_to(const topsel_rank_job *job, uint32_t longest) {
    topsel_tiling_problem problem = topsel_rank_problem(job);
    problem.outer = job->params.rows;
    problem.inner = 1;
    problem.local_bytes = problem.axis > longest ? never_fits : NULL;
    return problem;
}

void topsel_seat_teams(topsel_rank_job *job, uint32_t group_size, uint32_t team) {
    topsel_rank_params *params = &job->params;
    params->group_rows = group_size / team;
    params->team_shift = topsel_ceil_log2(team);
    params->chunk_shift = topsel_ceil_log2((uint32_t)TOPSEL_MIN(job->inner, params->group_rows));
}

void topsel_seat_abreast(topsel_rank_job *job, uint32_t length) {
    const uint32_t turns = topsel_ceil_div(TOPSEL_ABREAST_PLACES, TOPSEL_MAX(length, 1U));
    topsel_seat_teams(job, turns * TOPSEL_LANES, 1);
}

uint32_t topsel_chunk_rows(const topsel_rank_job *job, uint32_t chunk) {
    return topsel_ceil_pow2((uint32_t)TOPSEL_MIN(job->inner, chunk));
}

topsel_status topsel_rank_launch(topsel_schedule *schedule, const topsel_rank_job *job,
                                 const topsel_kernel *kernel, uint32_t items,
                                 uint32_t local_bytes) {
    const topsel_launch launch = {
        .kernel = kernel,
        .item_words = job->item_words,
        .items = items,
        .groups = topsel_ceil_div64(job->params.rows, job->params.group_rows) * job->params.workers,
        .group_size =
            topsel_is_solo(schedule->limits) ? 1 : job->params.group_rows << job->params.team_shift,
        .local_bytes = local_bytes,
        .starts_early = (job->params.counted || job->starts_early) && topsel_starts_early(schedule),
        TOPSEL_LAUNCH_ARGUMENTS(job->params, job->buffers)};
    return topsel_schedule_launch(schedule, &launch);
}

topsel_status topsel_rank_slice(topsel_schedule *schedule, const topsel_rank_job *job,
                                uint64_t length, topsel_buffer *slice) {
    return topsel_schedule_slice(schedule, job->params.rows, length * job->item_words * 8, slice);
}
