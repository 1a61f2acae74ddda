#include "boxes.h"

typedef struct {
    topsel_form a, b;
    topsel_iou_params params; /* formats and widths */
} iou_state;

static topsel_status schedule_iou(topsel_schedule *schedule, const void *any, const void *given) {
    iou_state state = *(const iou_state *)any;
    const topsel_iou_args *args = given ? given : &(const topsel_iou_args){0};
    TOPSEL_TRY(topsel_override("n", args->n, &state.a.shape[0]));
    TOPSEL_TRY(topsel_override("m", args->m, &state.b.shape[0]));
    topsel_iou_job job = {.params = state.params};
    job.params.n = (uint32_t)state.a.shape[0];
    job.params.m = (uint32_t)state.b.shape[0];
    const topsel_form matrix =
        topsel_dense_form(sizeof(float), 2, (int64_t[]){job.params.n, job.params.m});
    TOPSEL_TRY(topsel_bind_cells(&schedule->access, "iou", &matrix, false, args->iou, TOPSEL_WRITE,
                                 &job.buffers[2], &job.params.iou));
    TOPSEL_TRY(topsel_bind_cells(&schedule->access, "a", &state.a, false, args->a, TOPSEL_READ,
                                 &job.buffers[0], &job.params.a.strides));
    TOPSEL_TRY(topsel_bind_cells(&schedule->access, "b", &state.b, false, args->b, TOPSEL_READ,
                                 &job.buffers[1], &job.params.b.strides));
    return topsel_schedule_task(schedule, TOPSEL_TASK_IOU, &job);
}

static const topsel_operation iou = {"iou", schedule_iou};

static topsel_status describe_boxes(const char *name, const topsel_tensor *tensor,
                                    topsel_form *form, topsel_box_tensor *boxes) {
    TOPSEL_TRY(topsel_form_of(name, tensor, 2, 2, form));
    TOPSEL_REQUIRE(form->shape[1] == TOPSEL_BOX_ROTATED || form->shape[1] == TOPSEL_BOX_3D,
                   "the boxes of %s have %" PRId64 " numbers, not 5 or 7", name, form->shape[1]);
    boxes->format = topsel_type_format(tensor->type);
    boxes->width = (uint32_t)form->shape[1];
    return TOPSEL_OK;
}

topsel_status topsel_iou_plan(topsel_context *context, const topsel_iou_options *options,
                              topsel_plan **plan) {
    TOPSEL_BEGIN_PLAN(context, options, plan);
    iou_state state = {0};
    TOPSEL_TRY(describe_boxes("a", &options->a, &state.a, &state.params.a));
    TOPSEL_TRY(describe_boxes("b", &options->b, &state.b, &state.params.b));
    const topsel_plan_request request = {&iou, options->switches, &state, sizeof state, NULL, 0};
    return topsel_plan_create(context, &request, plan);
}

topsel_status topsel_iou_run(const topsel_plan *plan, const topsel_iou_args *args,
                             topsel_buffer workspace, const topsel_stream *stream) {
    TOPSEL_REQUIRE_STRUCT(args);
    return topsel_plan_run(plan, &iou, args, workspace, stream);
}
