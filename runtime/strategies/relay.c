#include "relay.h"
#include "select.h"

topsel_status topsel_take_scratch(topsel_schedule *schedule, topsel_buffer *scratch,
                                  const topsel_rank_job *job, uint64_t row_bytes,
                                  topsel_buffer *part) {
    if (!scratch)
        return topsel_schedule_slice(schedule, job->params.rows, row_bytes, part);
    const uint64_t bytes = (job->params.rows * row_bytes + 7) / 8 * 8;
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT, bytes <= scratch->size, "a sort's scratch is too small");
    *part = bytes ? (topsel_buffer){scratch->handle, scratch->offset, bytes} : (topsel_buffer){0};
    scratch->offset += bytes;
    scratch->size -= bytes;
    return TOPSEL_OK;
}

static topsel_status spare_column(topsel_schedule *schedule, topsel_buffer *scratch,
                                  topsel_rank_job *job, int tensor, uint32_t bytes) {
    topsel_rank_params *params = &job->params;
    int64_t stride = (int64_t)params->keep * bytes;
    for (uint32_t d = 0; d + 1 < params->dims; stride *= (int64_t)params->size[d++])
        params->stride[d][tensor] = stride;
    params->walk[tensor] = (topsel_walk){bytes, stride};
    return topsel_take_scratch(schedule, scratch, job, (uint64_t)params->keep * bytes,
                               &job->buffers[tensor]);
}

topsel_status topsel_spare_columns(topsel_schedule *schedule, topsel_buffer *scratch,
                                   topsel_rank_job *job) {
    TOPSEL_TRY(spare_column(schedule, scratch, job, TOPSEL_RANK_KEYS_OUT, job->params.key_bytes));
    return spare_column(schedule, scratch, job, TOPSEL_RANK_PAYLOAD_OUT, job->params.payload_bytes);
}

static void copy_tensor(topsel_rank_job *to, int as, const topsel_rank_job *from, int tensor) {
    to->buffers[as] = from->buffers[tensor];
    to->params.walk[as] = from->params.walk[tensor];
    for (uint32_t d = 0; d + 1 < from->params.dims; ++d)
        to->params.stride[d][as] = from->params.stride[d][tensor];
}

topsel_status topsel_spare_pairs(topsel_schedule *schedule, topsel_buffer *scratch,
                                 topsel_rank_job *job) {
    if (job->params.key_bytes != 4 || job->params.payload_bytes != 4)
        return topsel_spare_columns(schedule, scratch, job);
    TOPSEL_TRY(spare_column(schedule, scratch, job, TOPSEL_RANK_KEYS_OUT, 8));
    copy_tensor(job, TOPSEL_RANK_PAYLOAD_OUT, job, TOPSEL_RANK_KEYS_OUT);
    job->buffers[TOPSEL_RANK_PAYLOAD_OUT].offset += 4;
    job->buffers[TOPSEL_RANK_PAYLOAD_OUT].size -= 4;
    return TOPSEL_OK;
}

topsel_status topsel_spare_rows(topsel_schedule *schedule, topsel_rank_job *job) {
    return job->params.by_columns ? topsel_spare_columns(schedule, NULL, job)
                                  : topsel_write_list(schedule, job, job->params.length);
}

void topsel_aim(topsel_rank_job *job, const topsel_rank_job *target, bool last) {
    copy_tensor(job, TOPSEL_RANK_KEYS_OUT, target, TOPSEL_RANK_KEYS_OUT);
    copy_tensor(job, TOPSEL_RANK_PAYLOAD_OUT, target, TOPSEL_RANK_PAYLOAD_OUT);
    job->buffers[TOPSEL_RANK_ITEMS] = target->buffers[TOPSEL_RANK_ITEMS];
    job->params.room = job->params.length;
    job->params.to_items = last ? target->params.to_items : !job->params.by_columns;
    job->params.keep = last ? target->params.keep : job->params.length;
    job->params.index_bytes = last ? target->params.index_bytes : 0;
}

void topsel_read_back(topsel_rank_job *job) {
    job->params.spacing = 1;
    if (job->params.by_columns) {
        copy_tensor(job, TOPSEL_RANK_KEYS, job, TOPSEL_RANK_KEYS_OUT);
        copy_tensor(job, TOPSEL_RANK_PAYLOAD, job, TOPSEL_RANK_PAYLOAD_OUT);
    } else {
        job->buffers[TOPSEL_RANK_SPARE] = job->buffers[TOPSEL_RANK_ITEMS];
        job->params.listed = job->params.room;
        job->params.from_items = true;
    }
}

topsel_rank_job topsel_begin_sort(const void *given) {
    topsel_rank_job job = *(const topsel_rank_job *)given;
    job.params.spacing = job.params.thinning = 1;
    job.params.listed = job.params.length;
    job.buffers[TOPSEL_RANK_SPARE] = job.buffers[TOPSEL_RANK_ITEMS];
    return job;
}
