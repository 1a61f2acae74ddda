/* The shortest whole program: three YOLOv8 candidates in, two boxes out. It is also C++. */
#include <stdio.h>
#include <topsel/topsel.h>

int main(void) {
    /* The rows are cx, cy, w, h and two classes; each column is a candidate. */
    const float output[6][3] = {{50, 52, 200}, {50, 50, 80},    {40, 40, 20},
                                {40, 40, 60},  {0.9F, 0.8F, 0}, {0, 0, 0.7F}};
    const topsel_head_tensor tensor = {"output", {TOPSEL_F32, 2, {6, 3}, NULL}, 0, 0};
    float boxes[300][4];
    int32_t count = 0;

    topsel_context *context = NULL;
    topsel_plan *plan = NULL;
    topsel_buffer input = {NULL, 0, 0}, workspace = input;
    topsel_head head;
    topsel_detect_args args;
    topsel_head_init(&head);
    topsel_detect_args_init(&args);
    args.tensors = &input;
    const bool failed = topsel_context_create(NULL, &context) ||
                        topsel_head_preset(&head, "yolov8", &tensor, 1) ||
                        topsel_detect_plan(context, &head, &plan) ||
                        topsel_plan_alloc_workspace(plan, &workspace) ||
                        topsel_alloc(context, sizeof output, &input) ||
                        topsel_alloc(context, sizeof boxes, &args.boxes.buffer) ||
                        topsel_alloc(context, sizeof count, &args.count.buffer) ||
                        topsel_write(context, input, output, sizeof output, NULL) ||
                        topsel_detect_run(plan, &args, workspace, NULL) ||
                        topsel_read(context, boxes, args.boxes.buffer, sizeof boxes, NULL) ||
                        topsel_read(context, &count, args.count.buffer, sizeof count, NULL);
    if (failed)
        fprintf(stderr, "%s\n", topsel_last_error());
    for (int i = 0; i < count; ++i)
        printf("%g %g %g %g\n", boxes[i][0], boxes[i][1], boxes[i][2], boxes[i][3]);

    topsel_free(context, args.count.buffer);
    topsel_free(context, args.boxes.buffer);
    topsel_free(context, input);
    topsel_free(context, workspace);
    topsel_plan_destroy(plan);
    topsel_context_destroy(context);
    return count != 2;
}
