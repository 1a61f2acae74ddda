/* The step after a TensorRT enqueueV3: a YOLOv8 output becomes boxes on the same stream, and one
 * CUDA graph holds the network and its post-process. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <topsel/topsel_cuda.h>

enum { CHANNELS = 4 + 80, ANCHORS = 8400, MAX_OUT = 100 };
typedef float network_output[CHANNELS][ANCHORS];

/* In mapped pinned memory, so the host reads it with no copy. */
typedef struct {
    float boxes[MAX_OUT][4], scores[MAX_OUT];
    int32_t labels[MAX_OUT], count;
} detections;

static void check(int status, const char *message) {
    if (status != 0) {
        fprintf(stderr, "%s\n", message);
        exit(EXIT_FAILURE);
    }
}
#define CUDA(call) check(call, #call " failed")
#define TOPSEL(call) ((call) == TOPSEL_OK ? (void)0 : check(1, topsel_last_error()))

int main(void) {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || !devices) {
        puts("there is no CUDA device");
        return 77;
    }
    cudaStream_t stream;
    network_output *frame, *output;
    detections *found;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA(cudaMallocHost((void **)&frame, sizeof *frame));
    CUDA(cudaMalloc((void **)&output, sizeof *output));
    CUDA(cudaHostAlloc((void **)&found, sizeof *found, cudaHostAllocMapped));

    const topsel_head_tensor tensor = {"output",
                                       .tensor = {TOPSEL_F32, 3, {1, CHANNELS, ANCHORS}, NULL}};
    topsel_context *context;
    topsel_plan *plan;
    topsel_buffer workspace;
    topsel_head head;
    topsel_head_init(&head);
    TOPSEL(topsel_cuda_adopt(NULL, stream, NULL, &context));
    TOPSEL(topsel_head_preset(&head, "yolov8", &tensor, 1));
    head.max_out = MAX_OUT;
    TOPSEL(topsel_detect_plan(context, &head, &plan));
    TOPSEL(topsel_plan_alloc_workspace(plan, &workspace));

    const topsel_buffer input = topsel_cuda_buffer(output, sizeof *output);
    topsel_detect_args args;
    topsel_detect_args_init(&args);
    args.tensors = &input;
    args.boxes.buffer = topsel_cuda_buffer(found->boxes, sizeof found->boxes);
    args.scores.buffer = topsel_cuda_buffer(found->scores, sizeof found->scores);
    args.labels.buffer = topsel_cuda_buffer(found->labels, sizeof found->labels);
    args.count.buffer = topsel_cuda_buffer(&found->count, sizeof found->count);

    cudaGraph_t graph;
    cudaGraphExec_t pipeline;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    /* This copy stands for `engine->enqueueV3(stream)`. */
    CUDA(cudaMemcpyAsync(output, frame, sizeof *output, cudaMemcpyDefault, stream));
    TOPSEL(topsel_detect_run(plan, &args, workspace, NULL));
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&pipeline, graph, 0));

    memset(frame, 0, sizeof *frame);
    for (int objects = 1; objects <= 3; ++objects) {
        for (int channel = 0; channel < 4; ++channel)
            (*frame)[channel][objects] = channel < 2 ? 100.0F * (float)objects : 50;
        (*frame)[4 + objects][objects] = 0.3F * (float)objects;
        CUDA(cudaGraphLaunch(pipeline, stream));
        CUDA(cudaStreamSynchronize(stream));
        printf("%d boxes; the best has label %d\n", found->count, found->labels[0]);
        check(found->count != objects || found->labels[0] != objects, "that is wrong");
    }

    CUDA(cudaGraphExecDestroy(pipeline));
    CUDA(cudaGraphDestroy(graph));
    topsel_free(context, workspace);
    topsel_plan_destroy(plan);
    topsel_context_destroy(context);
    return EXIT_SUCCESS;
}
