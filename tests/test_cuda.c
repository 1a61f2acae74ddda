/* topsel inside a program that uses the CUDA runtime API. */
#include "fixed_cases.h"
#include "suite.h"

#include "loader.h"

#ifdef TOPSEL_HAS_CUDA_RUNTIME
#include <cuda_runtime_api.h>
#include <topsel/topsel_cuda.h>

#define assert_cuda(call) assert_int_equal(call, cudaSuccess)

enum { ROWS = 3000, CHANNELS = 4 + 3, MAX_OUT = 50 };

/* All that one run reads and writes, as one allocation. */
typedef struct {
    float output[CHANNELS][ROWS];
    float boxes[MAX_OUT][4];
    int32_t indices[MAX_OUT], count;
} frame;

typedef enum { DEVICE, MANAGED, MAPPED } memory_kind;

static void *allocate(memory_kind kind, size_t size) {
    void *memory = NULL;
    if (kind == DEVICE)
        assert_cuda(cudaMalloc(&memory, size));
    else if (kind == MANAGED)
        assert_cuda(cudaMallocManaged(&memory, size, cudaMemAttachGlobal));
    else
        assert_cuda(cudaHostAlloc(&memory, size, cudaHostAllocMapped));
    return memory;
}

static void draw_frame(const topsel_head *head, double most_score, frame *made) {
    for (int channel = 0; channel < CHANNELS; ++channel)
        for (int row = 0; row < ROWS; ++row)
            made->output[channel][row] = (float)rig_uniform(rig, 0, channel < 4 ? 50 : most_score);
    const host_array boxes = {(uint8_t *)made->boxes, TOPSEL_F32, 4, 3, {1, MAX_OUT, 4}, {0, 4, 1}};
    const host_array indices = {(uint8_t *)made->indices, TOPSEL_I32, 4, 1, {MAX_OUT}, {1}};
    const host_array count = {(uint8_t *)&made->count, TOPSEL_I32, 4, 1, {1}, {1}};
    oracle_detect(head, &(const uint8_t *){(const uint8_t *)made->output},
                  &(oracle_results){.boxes = &boxes, .indices = &indices, .count = &count});
}

static cudaGraphExec_t capture(const topsel_plan *plan, frame *memory, void *workspace,
                               cudaStream_t stream) {
    const topsel_buffer output = topsel_cuda_buffer(memory->output, sizeof memory->output);
    topsel_detect_args args;
    topsel_detect_args_init(&args);
    args.tensors = &output;
    args.boxes.buffer = topsel_cuda_buffer(memory->boxes, sizeof memory->boxes);
    args.indices.buffer = topsel_cuda_buffer(memory->indices, sizeof memory->indices);
    args.count.buffer = topsel_cuda_buffer(&memory->count, sizeof memory->count);
    const topsel_stream target = topsel_cuda_stream(stream);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    assert_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    const topsel_status status = topsel_detect_run(
        plan, &args, topsel_cuda_buffer(workspace, topsel_plan_workspace_size(plan)), &target);
    assert_cuda(cudaStreamEndCapture(stream, &graph));
    assert_ok(status);
    assert_cuda(cudaGraphInstantiate(&executable, graph, 0));
    assert_cuda(cudaGraphDestroy(graph));
    return executable;
}

static void replay_in(memory_kind kind, topsel_context *context, cudaStream_t stream) {
    static frame expected, found;
    const topsel_head_tensor tensor = {"output", .tensor = {TOPSEL_F32, 2, {CHANNELS, ROWS}, NULL}};
    topsel_head head;
    topsel_plan *plan;
    topsel_head_init(&head);
    assert_ok(topsel_head_preset(&head, "yolov8", &tensor, 1));
    head.max_out = MAX_OUT;
    head.switches = rig->switches;
    assert_ok(topsel_detect_plan(context, &head, &plan));
    frame *memory = allocate(kind, sizeof *memory);
    void *workspace = allocate(kind, topsel_plan_workspace_size(plan));
    cudaGraphExec_t graph = capture(plan, memory, workspace, stream);
    /* Many candidates, a few, and none. */
    const double most_scores[] = {1, 0.2505, 0.2};
    for (int i = 0; i < COUNT(most_scores); ++i) {
        draw_frame(&head, most_scores[i], &expected);
        assert_int_equal(expected.count > 0, i < 2);
        assert_cuda(cudaMemcpyAsync(memory->output, expected.output, sizeof expected.output,
                                    cudaMemcpyDefault, stream));
        assert_cuda(cudaGraphLaunch(graph, stream));
        assert_cuda(cudaMemcpyAsync(&found, memory, sizeof found, cudaMemcpyDefault, stream));
        assert_cuda(cudaStreamSynchronize(stream));
        assert_memory_equal(&found, &expected, sizeof found);
    }
    assert_cuda(cudaGraphExecDestroy(graph));
    assert_cuda((kind == MAPPED ? cudaFreeHost : cudaFree)(memory));
    assert_cuda((kind == MAPPED ? cudaFreeHost : cudaFree)(workspace));
    topsel_plan_destroy(plan);
}

static void a_captured_detection_replays_in_every_kind_of_memory(void **state) {
    (void)state;
    const char *id = topsel_context_device(rig->context)->id;
    if (strncmp(id, "cuda:", 5) != 0)
        skip();
    cudaStream_t stream;
    topsel_context *adopted;
    assert_cuda(cudaSetDevice(id[5] - '0'));
    assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    assert_ok(topsel_cuda_adopt(NULL, stream, NULL, &adopted));
    assert_string_equal(topsel_context_device(adopted)->id, id);
    for (memory_kind kind = DEVICE; kind <= MAPPED; ++kind) {
        replay_in(kind, rig->context, stream);
        replay_in(kind, adopted, stream);
    }
    topsel_context_destroy(adopted);
    assert_cuda(cudaStreamDestroy(stream));
}

static void assert_works_and_keeps_current(topsel_context *context, struct CUctx_st *expected,
                                           int (*get_current)(struct CUctx_st **current)) {
    static test_rig own;
    own.context = context;
    if (!check_fixed_case(&own, "yolov8"))
        fail_msg("%s", own.failure);
    rig_start(&own, 0);
    topsel_context_destroy(context);
    struct CUctx_st *current;
    assert_int_equal(get_current(&current), 0);
    assert_ptr_equal(current, expected);
}

/* The caller has a context of its own, and then none. topsel works in that one, and in the primary.
 */
static void the_current_context_stays_as_it_was(void **state) {
    (void)state;
    static const char *const names[] = {"cuCtxCreate_v2", "cuCtxDestroy_v2", "cuCtxGetCurrent",
                                        "cuCtxSetCurrent"};
    struct {
        int (*create)(struct CUctx_st **made, unsigned flags, int device);
        int (*destroy)(struct CUctx_st *made);
        int (*get_current)(struct CUctx_st **current);
        int (*set_current)(struct CUctx_st *current);
    } driver;
    const topsel_context_options timed = {sizeof timed, .profile = true};
    topsel_context_options primary = timed;
    primary.device = topsel_context_device(rig->context)->id;
    if (strncmp(primary.device, "cuda:", 5) != 0)
        skip();
    assert_true(topsel_load_library("libcuda.so.1", names, COUNT(names), &driver));
    struct CUctx_st *callers;
    assert_int_equal(driver.create(&callers, 0, primary.device[5] - '0'), 0);
    for (int has_one = 1; has_one >= 0; --has_one) {
        struct CUctx_st *current = has_one ? callers : NULL;
        topsel_context *created, *adopted;
        while (!has_one && driver.get_current(&current) == 0 && current)
            assert_int_equal(driver.set_current(NULL), 0);
        assert_ok(topsel_context_create(&primary, &created));
        assert_ok(topsel_cuda_adopt(callers, NULL, &timed, &adopted));
        assert_works_and_keeps_current(created, current, driver.get_current);
        assert_works_and_keeps_current(adopted, current, driver.get_current);
    }
    assert_int_equal(driver.destroy(callers), 0);
}

TEST_GROUP(cuda, device_test(a_captured_detection_replays_in_every_kind_of_memory),
           device_test(the_current_context_stays_as_it_was))
#else
static void needs_a_build_with_nvcc(void **state) {
    (void)state;
    skip();
}

TEST_GROUP(cuda, cmocka_unit_test(needs_a_build_with_nvcc))
#endif
