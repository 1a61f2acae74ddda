/* A CUDA driver with one GPU, on a thread that has a context and a capture mode of its own. */
#include "mock.h"

#include "cuda/driver.h"

#include <topsel/topsel_cuda.h>

enum { DEEPEST = 8 };

static char callers_context, primary_context;
static CUcontext stack[DEEPEST] = {(CUcontext)&callers_context};
static int top;
static CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
static void *primary_references, *registration, *registered_host;

static CUresult outcome(const char *call) {
    if (!mock_fails(call))
        return CUDA_SUCCESS;
    return mock_is_lost() ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_ERROR_OUT_OF_MEMORY;
}

/* Many calls would also break a caller's capture, in any mode but the relaxed one. */
static void require_context(void) {
    MOCK_REQUIRE(top > 0 && mode == CU_STREAM_CAPTURE_MODE_RELAXED);
}

static CUresult in_context(const char *call) {
    require_context();
    return outcome(call);
}

static CUresult create(const char *call, mock_kind kind, void *handle) {
    const CUresult result = in_context(call);
    if (!result)
        memcpy(handle, &(void *){mock_create(kind)}, sizeof(void *));
    return result;
}

static CUresult release(mock_kind kind, void *handle) {
    require_context();
    mock_release(kind, handle);
    return CUDA_SUCCESS;
}

static CUresult answer(CUresult result, int *to, int value) {
    if (!result)
        *to = value;
    return result;
}

static CUresult mock_cuInit(unsigned flags) {
    return outcome(__func__);
}

static CUresult mock_cuDriverGetVersion(int *version) {
    return answer(outcome(__func__), version, CUDA_VERSION);
}

static CUresult mock_cuGetErrorString(CUresult error, const char **text) {
    *text = "a mock fault";
    return CUDA_SUCCESS;
}

static CUresult mock_cuDeviceGetCount(int *count) {
    return answer(outcome(__func__), count, 1);
}

static CUresult mock_cuDeviceGet(CUdevice *device, int ordinal) {
    return answer(outcome(__func__), device, ordinal);
}

static CUresult mock_cuDeviceGetName(char *name, int room, CUdevice device) {
    memcpy(name, "Mock", sizeof "Mock");
    return outcome(__func__);
}

static CUresult mock_cuDeviceGetAttribute(int *value, CUdevice_attribute name, CUdevice device) {
    static const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 99,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 4,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 256,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = 16384};
    return answer(outcome(__func__), value, values[name]);
}

static CUresult mock_cuDeviceTotalMem(size_t *bytes, CUdevice device) {
    *bytes = 1 << 30;
    return outcome(__func__);
}

static CUresult mock_cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    const CUresult result = outcome(__func__);
    if (!result) {
        primary_references = mock_create(MOCK_CONTEXT);
        *context = (CUcontext)&primary_context;
    }
    return result;
}

static CUresult mock_cuDevicePrimaryCtxRelease(CUdevice device) {
    mock_release(MOCK_CONTEXT, primary_references);
    return CUDA_SUCCESS;
}

/* It takes no memory, so only a loss makes it fail. */
static CUresult mock_cuCtxPushCurrent(CUcontext context) {
    if (mock.fault == MOCK_LOSES_DEVICE && mock_fails(__func__))
        return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    MOCK_REQUIRE(context && top + 1 < DEEPEST);
    stack[++top % DEEPEST] = context;
    return CUDA_SUCCESS;
}

static CUresult mock_cuCtxPopCurrent(CUcontext *context) {
    MOCK_REQUIRE(top > 0);
    top -= top > 0;
    return CUDA_SUCCESS;
}

static CUresult mock_cuCtxGetCurrent(CUcontext *context) {
    *context = stack[top];
    return outcome(__func__);
}

static CUresult mock_cuCtxGetDevice(CUdevice *device) {
    return answer(in_context(__func__), device, 0);
}

static CUresult mock_cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *other) {
    const CUstreamCaptureMode before = mode;
    mode = *other;
    *other = before;
    return CUDA_SUCCESS;
}

static CUresult mock_cuStreamCreate(CUstream *stream, unsigned flags) {
    return create(__func__, MOCK_QUEUE, stream);
}

static CUresult mock_cuStreamDestroy(CUstream stream) {
    return release(MOCK_QUEUE, stream);
}

static CUresult mock_cuStreamSynchronize(CUstream stream) {
    MOCK_REQUIRE(!mock.capturing);
    ++mock.waits;
    return in_context(__func__);
}

static CUresult mock_cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    *status = mock.capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return in_context(__func__);
}

static CUresult mock_cuMemAlloc(CUdeviceptr *pointer, size_t size) {
    MOCK_REQUIRE(size > 0);
    return create(__func__, MOCK_MEMORY, pointer);
}

static CUresult mock_cuMemFree(CUdeviceptr pointer) {
    MOCK_REQUIRE((void *)pointer != registration);
    ++mock.waits;
    return release(MOCK_MEMORY, (void *)pointer);
}

static CUresult mock_cuMemHostRegister(void *host, size_t size, unsigned flags) {
    registered_host = host;
    return create(__func__, MOCK_MEMORY, &registration);
}

static CUresult mock_cuMemHostUnregister(void *host) {
    MOCK_REQUIRE(host == registered_host);
    void *ended = registration;
    registration = NULL;
    return release(MOCK_MEMORY, ended);
}

static CUresult mock_cuMemHostGetDevicePointer(CUdeviceptr *pointer, void *host, unsigned flags) {
    *pointer = (CUdeviceptr)registration;
    return in_context(__func__);
}

static CUresult mock_cuPointerGetAttribute(void *value, CUpointer_attribute name,
                                           CUdeviceptr pointer) {
    require_context();
    if (name == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        *(unsigned *)value =
            (void *)pointer == registration ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    else
        *(void **)value = registered_host;
    return CUDA_SUCCESS;
}

/* A copy to or from pageable memory may wait. */
static CUresult mock_cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    MOCK_REQUIRE(!mock.capturing);
    ++mock.waits;
    return in_context(__func__);
}

static CUresult mock_cuModuleLoadData(CUmodule *module, const void *image) {
    MOCK_REQUIRE(image && (uintptr_t)image % 8 == 0);
    return create(__func__, MOCK_PROGRAM, module);
}

static CUresult mock_cuModuleUnload(CUmodule module) {
    return release(MOCK_PROGRAM, module);
}

static CUresult mock_cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    *function = (CUfunction)module;
    return in_context(__func__);
}

static CUresult mock_cuFuncGetAttribute(int *value, CUfunction_attribute name,
                                        CUfunction function) {
    return answer(in_context(__func__), value,
                  name == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? 0 : 256);
}

static CUresult mock_cuFuncSetAttribute(CUfunction function, CUfunction_attribute name, int value) {
    MOCK_REQUIRE(value <= 16384);
    return in_context(__func__);
}

static CUresult mock_cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function,
                                      void **arguments, void **extra) {
    MOCK_REQUIRE(mock_is(MOCK_PROGRAM, function) && config->gridDimX > 0);
    MOCK_REQUIRE(config->blockDimX <= 256 && config->sharedMemBytes <= 16384);
    const CUresult result = in_context(__func__);
    mock.launches += !result;
    return result;
}

static CUresult mock_cuEventCreate(CUevent *event, unsigned flags) {
    return create(__func__, MOCK_EVENT, event);
}

static CUresult mock_cuEventDestroy(CUevent event) {
    return release(MOCK_EVENT, event);
}

static CUresult mock_cuEventRecord(CUevent event, CUstream stream) {
    MOCK_REQUIRE(mock_is(MOCK_EVENT, event));
    return in_context(__func__);
}

static CUresult mock_cuEventQuery(CUevent event) {
    const CUresult result = in_context(__func__);
    return result ? result : CUDA_ERROR_NOT_READY;
}

static CUresult mock_cuEventSynchronize(CUevent event) {
    ++mock.waits;
    return in_context(__func__);
}

static CUresult mock_cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    MOCK_REQUIRE(mock_is(MOCK_EVENT, start) && mock_is(MOCK_EVENT, end));
    *milliseconds = 1;
    return in_context(__func__);
}

static topsel_status adopt(const topsel_context_options *options, topsel_context **context) {
    return topsel_cuda_adopt(NULL, NULL, options, context);
}

static topsel_status on_stream(topsel_status (*work)(const topsel_stream *stream)) {
    const topsel_stream stream = topsel_cuda_stream(CU_STREAM_PER_THREAD);
    return work(&stream);
}

static bool is_undisturbed(void) {
    return top == 0 && mode == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
}

#define MOCK_FUNCTION(name) mock_##name,
static const topsel_cuda_api functions = {TOPSEL_CUDA_FUNCTIONS(MOCK_FUNCTION)};
static const char *const names[] = {TOPSEL_CUDA_FUNCTIONS(TOPSEL_FUNCTION_NAME)};

const mock_driver mock_cuda = {"libcuda.so.1", "cuda:0", names,     TOPSEL_COUNT(names),
                               &functions,     adopt,    on_stream, is_undisturbed};
