/* A head's extras and triples. */
#include "boxes.h"
#include "head.h"
#include "tuning.h"

static topsel_status bind_triples(topsel_access *access, const topsel_detect_args *args,
                                  const topsel_result_job *job, topsel_late_outputs *outputs) {
    const int64_t rows = (int64_t)job->batch * job->params.max_out;
    TOPSEL_TRY(topsel_check_size("batch x max_out, the number of triples,", rows));
    const topsel_form triples = topsel_dense_form(8, 2, (int64_t[]){rows, 3});
    const topsel_form total = topsel_dense_form(8, 1, (int64_t[]){1});
    topsel_strides unused;
    TOPSEL_TRY(topsel_bind_cells(access, "triples", &triples, false, args->triples,
                                 TOPSEL_WRITE | TOPSEL_OPTIONAL, &outputs->triples,
                                 &outputs->triple_strides));
    return topsel_bind_cells(access, "total", &total, false,
                             (topsel_data){args->total.buffer, NULL},
                             TOPSEL_WRITE | TOPSEL_OPTIONAL, &outputs->total, &unused);
}

topsel_status topsel_bind_late_outputs(topsel_access *access, const topsel_compiled_head *head,
                                       const topsel_detect_args *args, const topsel_result_job *job,
                                       topsel_late_outputs *outputs) {
    static const char *const names[TOPSEL_MAX_EXTRAS] = {"extras[0]", "extras[1]", "extras[2]",
                                                         "extras[3]", "extras[4]", "extras[5]",
                                                         "extras[6]", "extras[7]"};
    *outputs = (topsel_late_outputs){.wanted = head->triples};
    for (int e = 0; e < TOPSEL_MAX_EXTRAS; ++e) {
        TOPSEL_REQUIRE(head->extra_channels[e] || !args->extras[e].buffer.handle,
                       "%s is given, but the head has no such extra", names[e]);
        if (!head->extra_channels[e])
            continue;
        const int64_t shape[] = {job->batch, job->params.max_out, head->extra_channels[e]};
        TOPSEL_TRY(topsel_check_size("max_out x an extra's channels", shape[1] * shape[2]));
        const topsel_form form =
            topsel_dense_form(head->extras[e][0].view.format & TOPSEL_FORMAT_BYTES, 3, shape);
        TOPSEL_TRY(topsel_bind_cells(access, names[e], &form, true, args->extras[e],
                                     TOPSEL_WRITE | TOPSEL_OPTIONAL, &outputs->extras[e],
                                     &outputs->extra_strides[e]));
        outputs->wanted = true;
    }
    TOPSEL_REQUIRE(head->triples || !(args->triples.buffer.handle || args->total.buffer.handle),
                   "triples or total is given, but the layout is not TOPSEL_LAYOUT_TRIPLES");
    return head->triples ? bind_triples(access, args, job, outputs) : TOPSEL_OK;
}

typedef struct {
    topsel_extra_params params;
    topsel_buffer buffers[2 * TOPSEL_EXTRA_PIECES + 3];
    uint32_t most_channels;
} extra_launch;

static topsel_status flush_extras(topsel_schedule *schedule, const topsel_result_job *job,
                                  extra_launch *pending) {
    topsel_extra_params *params = &pending->params;
    const uint32_t group_size = topsel_group_size(schedule->limits, TOPSEL_USUAL_GROUP);
    params->capacity = job->params.capacity;
    params->max_out = job->params.max_out;
    params->workers = topsel_ceil_div(params->max_out * pending->most_channels, group_size);
    pending->buffers[2 * TOPSEL_EXTRA_PIECES] = job->buffers[TOPSEL_RESULT_CANDIDATES];
    pending->buffers[2 * TOPSEL_EXTRA_PIECES + 1] = job->buffers[TOPSEL_RESULT_ITEMS];
    pending->buffers[2 * TOPSEL_EXTRA_PIECES + 2] = job->buffers[TOPSEL_RESULT_SIZES_OUT];
    const topsel_launch launch = {.kernel = &topsel_kernel_extras,
                                  .groups =
                                      (uint64_t)job->batch * params->piece_count * params->workers,
                                  .group_size = group_size,
                                  .starts_early = topsel_starts_early(schedule),
                                  TOPSEL_LAUNCH_ARGUMENTS(pending->params, pending->buffers)};
    TOPSEL_TRY(topsel_schedule_launch(schedule, &launch));
    params->piece_count = pending->most_channels = 0;
    return TOPSEL_OK;
}

static topsel_status write_extras(topsel_schedule *schedule, const topsel_compiled_head *head,
                                  const topsel_buffer *tensors, const topsel_result_job *job,
                                  const topsel_late_outputs *outputs) {
    extra_launch pending = {0};
    for (int i = 0; i < TOPSEL_MAX_EXTRAS * head->segment_count; ++i) {
        const int e = i / head->segment_count, s = i % head->segment_count;
        const topsel_head_segment *segment = &head->table.segments[s];
        /* Exactly one piece of an extra starts at row 0, and so writes its padding. */
        const bool has_work = segment->rows || (s == 0 && !head->params.image_rows);
        if (!head->extra_channels[e] || !has_work || (tensors && !outputs->extras[e].handle))
            continue;
        const topsel_lone_view *extra = &head->extras[e][s];
        const uint32_t place = pending.params.piece_count++;
        pending.params.pieces[place] =
            (topsel_extra_piece){extra->view.strides,     outputs->extra_strides[e],
                                 extra->view.line_gap,    segment->first_row,
                                 segment->rows,           segment->grid_width,
                                 head->extra_channels[e], extra->view.format & TOPSEL_FORMAT_BYTES};
        pending.most_channels = TOPSEL_MAX(pending.most_channels, head->extra_channels[e]);
        pending.buffers[place] = tensors ? tensors[extra->tensor] : (topsel_buffer){0};
        pending.buffers[place].offset += (size_t)extra->view.offset;
        pending.buffers[TOPSEL_EXTRA_PIECES + place] = outputs->extras[e];
        if (place + 1 == TOPSEL_EXTRA_PIECES)
            TOPSEL_TRY(flush_extras(schedule, job, &pending));
    }
    return flush_extras(schedule, job, &pending);
}

static topsel_status write_triples(topsel_schedule *schedule, const topsel_compiled_head *head,
                                   const topsel_result_job *job,
                                   const topsel_late_outputs *outputs) {
    const topsel_limits *limits = schedule->limits;
    const uint32_t group_size = topsel_group_size(limits, TOPSEL_USUAL_GROUP);
    const uint32_t resident = limits->compute_units * TOPSEL_RESIDENT_GROUPS;
    /* An empty batch still has a total, which the last group writes. */
    const topsel_triple_params params = {
        outputs->triple_strides,
        job->batch,
        job->params.capacity,
        job->params.max_out,
        head->params.labels,
        TOPSEL_MAX(topsel_ceil_div(job->batch, resident), 1U),
        TOPSEL_MIN(job->batch * job->params.max_out / group_size + 1, limits->compute_units)};
    topsel_buffer counts;
    TOPSEL_TRY(
        topsel_schedule_slice(schedule, job->batch, (uint64_t)params.label_count * 4, &counts));
    const topsel_buffer buffers[] = {outputs->triples,
                                     outputs->total,
                                     job->buffers[TOPSEL_RESULT_CANDIDATES],
                                     job->buffers[TOPSEL_RESULT_ITEMS],
                                     job->buffers[TOPSEL_RESULT_SIZES_OUT],
                                     counts};
    const topsel_launch launch = {.kernel = &topsel_kernel_triples,
                                  .groups =
                                      topsel_ceil_div(job->batch, params.images) + params.padders,
                                  .group_size = group_size,
                                  .local_bytes = topsel_tally_bytes(group_size),
                                  .starts_early = topsel_starts_early(schedule),
                                  TOPSEL_LAUNCH_ARGUMENTS(params, buffers)};
    return topsel_schedule_launch(schedule, &launch);
}

topsel_status topsel_write_late_outputs(topsel_schedule *schedule, const topsel_compiled_head *head,
                                        const topsel_buffer *tensors, const topsel_result_job *job,
                                        const topsel_late_outputs *outputs) {
    if (!outputs->wanted)
        return TOPSEL_OK;
    TOPSEL_TRY(write_extras(schedule, head, tensors, job, outputs));
    const bool asked = !tensors || outputs->triples.handle || outputs->total.handle;
    return head->triples && asked ? write_triples(schedule, head, job, outputs) : TOPSEL_OK;
}
