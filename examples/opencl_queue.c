/* Top-k on a program's own OpenCL queue and buffers, ordered by events. */
#include <stdio.h>
#include <topsel/topsel_opencl.h>

enum { COUNT = 1000, K = 3 };

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
        puts("there is no OpenCL device");
        return 77;
    }
    cl_context owner = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(owner, device, 0, NULL);

    topsel_context *context = NULL;
    topsel_plan *plan = NULL;
    topsel_buffer workspace = {0};
    topsel_topk_options options;
    topsel_topk_options_init(&options);
    options.input = (topsel_tensor){.type = TOPSEL_F32, .rank = 1, .shape = {COUNT}};
    options.k = K;
    if (topsel_opencl_adopt(queue, NULL, &context) || topsel_topk_plan(context, &options, &plan) ||
        topsel_plan_alloc_workspace(plan, &workspace)) {
        fprintf(stderr, "%s\n", topsel_last_error());
        return 1;
    }

    float scores[COUNT];
    int32_t best[K];
    for (int i = 0; i < COUNT; ++i)
        scores[i] = (float)(i % 400);
    cl_mem input = clCreateBuffer(owner, CL_MEM_READ_ONLY, sizeof scores, NULL, NULL);
    cl_mem output = clCreateBuffer(owner, CL_MEM_WRITE_ONLY, sizeof best, NULL, NULL);
    cl_event written, ranked;
    clEnqueueWriteBuffer(queue, input, CL_FALSE, 0, sizeof scores, scores, 0, NULL, &written);

    topsel_topk_args args;
    topsel_topk_args_init(&args);
    args.input.buffer = topsel_opencl_buffer(input, 0, sizeof scores);
    args.indices.buffer = topsel_opencl_buffer(output, 0, sizeof best);
    const topsel_stream stream = topsel_opencl_stream(queue, 1, &written, &ranked);
    if (topsel_topk_run(plan, &args, workspace, &stream)) {
        fprintf(stderr, "%s\n", topsel_last_error());
        return 1;
    }
    clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof best, best, 1, &ranked, NULL);
    printf("the best are at %d, %d and %d\n", best[0], best[1], best[2]);

    topsel_free(context, workspace);
    topsel_plan_destroy(plan);
    topsel_context_destroy(context);
    clReleaseEvent(written);
    clReleaseEvent(ranked);
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    clReleaseCommandQueue(queue);
    clReleaseContext(owner);
    return !(best[0] == 399 && best[1] == 799 && best[2] == 398);
}
