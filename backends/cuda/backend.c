/* The CUDA back end. Each call makes its context current, and then restores the caller's. */
#include "driver.h"

#include <stdlib.h>
#include <topsel/topsel_cuda.h>

typedef struct {
    CUdevice device;
    CUcontext context;
    CUstream stream;
    int local_memory;
    bool adopted;
} cuda_session;

/* The thread's own capture mode, while topsel's is in force. A log callback may call topsel, so
 * calls nest. */
static _Thread_local CUstreamCaptureMode callers_mode;
static _Thread_local int depth;

/* The relaxed mode lets a plan be made while some stream is being captured. */
static topsel_status enter(const cuda_session *session) {
    TOPSEL_TRY(TOPSEL_CUDA(cuCtxPushCurrent, session->context));
    if (depth++ == 0) {
        callers_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
        topsel_cu.cuThreadExchangeStreamCaptureMode(&callers_mode);
    }
    return TOPSEL_OK;
}

static topsel_status leave(topsel_status status) {
    CUcontext popped;
    if (--depth == 0)
        topsel_cu.cuThreadExchangeStreamCaptureMode(&callers_mode);
    topsel_cu.cuCtxPopCurrent(&popped);
    return status;
}

static CUdeviceptr address(topsel_buffer buffer) {
    return (CUdeviceptr)(uintptr_t)buffer.handle + buffer.offset;
}

static void close_session(void *any) {
    cuda_session *session = any;
    if (!session->adopted && session->stream && enter(session) == TOPSEL_OK) {
        topsel_cu.cuStreamDestroy(session->stream);
        leave(TOPSEL_OK);
    }
    if (!session->adopted && session->context)
        topsel_cu.cuDevicePrimaryCtxRelease(session->device);
    free(session);
}

static cuda_session *new_session(const topsel_device_record *device) {
    cuda_session *session = malloc(sizeof *session);
    if (session)
        *session = (cuda_session){.device = device->native.number,
                                  .local_memory = (int)device->info.local_memory};
    return session;
}

/* A blocking stream, so that a caller's work on the default stream is ordered with ours. */
static topsel_status start_session(cuda_session *session) {
    TOPSEL_TRY(TOPSEL_CUDA(cuDevicePrimaryCtxRetain, &session->context, session->device));
    TOPSEL_TRY(enter(session));
    return leave(TOPSEL_CUDA(cuStreamCreate, &session->stream, CU_STREAM_DEFAULT));
}

static topsel_status open_session(const topsel_device_record *device, bool timed, void **opened) {
    (void)timed;
    cuda_session *session = new_session(device);
    if (!session)
        return TOPSEL_OUT_OF_MEMORY();
    const topsel_status status = start_session(session);
    if (status == TOPSEL_OK)
        *opened = session;
    else
        close_session(session);
    return status;
}

static topsel_status map_host(void *host, size_t size, CUdeviceptr *pointer) {
    TOPSEL_TRY(TOPSEL_CUDA(cuMemHostRegister, host, size, CU_MEMHOSTREGISTER_DEVICEMAP));
    const topsel_status status = TOPSEL_CUDA(cuMemHostGetDevicePointer, pointer, host, 0);
    if (status != TOPSEL_OK)
        topsel_cu.cuMemHostUnregister(host);
    return status;
}

static topsel_status alloc(void *session, void *host, size_t size, void **handle) {
    CUdeviceptr pointer = 0;
    TOPSEL_TRY(enter(session));
    TOPSEL_TRY(
        leave(host ? map_host(host, size, &pointer) : TOPSEL_CUDA(cuMemAlloc, &pointer, size)));
    memcpy(handle, &pointer, sizeof *handle);
    return TOPSEL_OK;
}

/* The host address of mapped memory, else NULL. */
static void *host_address(CUdeviceptr pointer) {
    void *host = NULL;
    return topsel_cu.cuPointerGetAttribute(&host, CU_POINTER_ATTRIBUTE_HOST_POINTER, pointer)
               ? NULL
               : host;
}

static bool is_mapped(CUdeviceptr pointer) {
    unsigned type = 0;
    topsel_cu.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pointer);
    return type == CU_MEMORYTYPE_HOST;
}

static void release(void *session, void *handle) {
    const CUdeviceptr pointer = (CUdeviceptr)(uintptr_t)handle;
    if (enter(session) != TOPSEL_OK)
        return;
    if (is_mapped(pointer))
        topsel_cu.cuMemHostUnregister(host_address(pointer));
    else
        topsel_cu.cuMemFree(pointer);
    leave(TOPSEL_OK);
}

static topsel_status load(void *session, const topsel_program *program, const char *cache_dir,
                          void **module) {
    (void)cache_dir;
    CUmodule loaded = NULL;
    TOPSEL_TRY(enter(session));
    TOPSEL_TRY(leave(TOPSEL_CUDA(cuModuleLoadData, &loaded, program->fatbin)));
    *module = loaded;
    return TOPSEL_OK;
}

static void unload(void *session, void *module) {
    if (enter(session) == TOPSEL_OK) {
        topsel_cu.cuModuleUnload(module);
        leave(TOPSEL_OK);
    }
}

/* A function gets more than 48 KiB only once it has asked. */
static topsel_status prepare(const cuda_session *session, CUmodule module, const char *name,
                             topsel_function *function) {
    CUfunction found;
    int threads, local_bytes;
    TOPSEL_TRY(TOPSEL_CUDA(cuModuleGetFunction, &found, module, name));
    TOPSEL_TRY(
        TOPSEL_CUDA(cuFuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, found));
    TOPSEL_TRY(
        TOPSEL_CUDA(cuFuncGetAttribute, &local_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, found));
    *function = (topsel_function){found, (uint32_t)threads, (uint32_t)local_bytes};
    return TOPSEL_CUDA(cuFuncSetAttribute, found, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                       session->local_memory - local_bytes);
}

static topsel_status find(void *session, void *module, const char *name,
                          topsel_function *function) {
    TOPSEL_TRY(enter(session));
    return leave(prepare(session, module, name, function));
}

/* A function goes with its module. */
static void forget(void *function) {
    (void)function;
}

static topsel_status begin(void *any, const topsel_stream *stream, topsel_queue *queue) {
    cuda_session *session = any;
    TOPSEL_REQUIRE(!stream || !(stream->wait_count || stream->signal),
                   "stream has OpenCL events, but the device is a CUDA one");
    *queue = (topsel_queue){session, stream ? stream->handle : session->stream, false};
    return enter(session);
}

static topsel_status end(const topsel_queue *queue, const topsel_stream *stream,
                         topsel_status status) {
    (void)queue, (void)stream;
    return leave(status);
}

/* Code from an older architecture's PTX has no instruction with which to await a launch. */
static bool can_start_early(CUfunction function) {
    int architecture = 0;
    topsel_cu.cuFuncGetAttribute(&architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION, function);
    return architecture >= TOPSEL_EARLY_START_ARCHITECTURE;
}

static topsel_status enqueue(const topsel_queue *queue, void *function,
                             const topsel_launch *launch) {
    CUdeviceptr pointers[TOPSEL_MAX_LAUNCH_BUFFERS];
    int arena = 0;
    void *arguments[TOPSEL_MAX_LAUNCH_BUFFERS + 2] = {(void *)launch->params};
    for (size_t i = 0; i < launch->buffer_count; ++i) {
        pointers[i] = address(launch->buffers[i]);
        arguments[1 + i] = &pointers[i];
    }
    arguments[1 + launch->buffer_count] = &arena;
    CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
    const CUlaunchConfig config = {.gridDimX = (unsigned)launch->groups,
                                   .gridDimY = 1,
                                   .gridDimZ = 1,
                                   .blockDimX = launch->group_size,
                                   .blockDimY = 1,
                                   .blockDimZ = 1,
                                   .sharedMemBytes = launch->local_bytes,
                                   .hStream = queue->handle,
                                   .attrs = &early,
                                   .numAttrs = launch->starts_early && can_start_early(function)};
    return TOPSEL_CUDA(cuLaunchKernelEx, &config, function, arguments, NULL);
}

static void drop_timer(void *session, topsel_timer timer) {
    if (!timer.start || enter(session) != TOPSEL_OK)
        return;
    topsel_cu.cuEventDestroy(timer.start);
    if (timer.end)
        topsel_cu.cuEventDestroy(timer.end);
    leave(TOPSEL_OK);
}

/* Events that are captured into a graph have no times. */
static topsel_status launch_kernel(const topsel_queue *queue, void *function,
                                   const topsel_launch *launch, topsel_timer *timer) {
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    if (timer)
        TOPSEL_TRY(TOPSEL_CUDA(cuStreamIsCapturing, queue->handle, &capture));
    if (!timer || capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return enqueue(queue, function, launch);
    CUevent start, finish;
    TOPSEL_TRY(TOPSEL_CUDA(cuEventCreate, &start, CU_EVENT_DEFAULT));
    timer->start = start;
    TOPSEL_TRY(TOPSEL_CUDA(cuEventCreate, &finish, CU_EVENT_DEFAULT));
    timer->end = finish;
    TOPSEL_TRY(TOPSEL_CUDA(cuEventRecord, start, queue->handle));
    TOPSEL_TRY(enqueue(queue, function, launch));
    return TOPSEL_CUDA(cuEventRecord, finish, queue->handle);
}

static bool read_timer(void *session, topsel_timer timer, bool wait, double *microseconds) {
    if (enter(session) != TOPSEL_OK)
        return true;
    const CUresult state =
        (wait ? topsel_cu.cuEventSynchronize : topsel_cu.cuEventQuery)(timer.end);
    float milliseconds;
    if (!state && !topsel_cu.cuEventElapsedTime(&milliseconds, timer.start, timer.end))
        *microseconds = milliseconds * 1e3;
    leave(TOPSEL_OK);
    return state != CUDA_ERROR_NOT_READY;
}

/* Waiting would invalidate the capture. */
static topsel_status refuse_capture(const topsel_queue *queue) {
    CUstreamCaptureStatus capture;
    TOPSEL_TRY(TOPSEL_CUDA(cuStreamIsCapturing, queue->handle, &capture));
    TOPSEL_REQUIRE(capture == CU_STREAM_CAPTURE_STATUS_NONE,
                   "the stream is being captured, so topsel cannot copy on it or wait for it; make "
                   "this call outside the capture");
    return TOPSEL_OK;
}

static topsel_status wait_for(const topsel_queue *queue) {
    TOPSEL_TRY(refuse_capture(queue));
    return TOPSEL_CUDA(cuStreamSynchronize, queue->handle);
}

/* Addresses are unified, so the driver knows which side is the host. */
static topsel_status copy(const topsel_queue *queue, CUdeviceptr device, const void *host,
                          size_t size, bool upload) {
    const CUdeviceptr other = (CUdeviceptr)(uintptr_t)host;
    TOPSEL_TRY(refuse_capture(queue));
    if (!is_mapped(device) || host_address(device) != host)
        TOPSEL_TRY(TOPSEL_CUDA(cuMemcpyAsync, upload ? device : other, upload ? other : device,
                               size, queue->handle));
    return TOPSEL_CUDA(cuStreamSynchronize, queue->handle);
}

static topsel_status write_to(const topsel_queue *queue, topsel_buffer to, const void *from,
                              size_t size) {
    return copy(queue, address(to), from, size, true);
}

static topsel_status read_from(const topsel_queue *queue, void *to, topsel_buffer from,
                               size_t size) {
    return copy(queue, address(from), to, size, false);
}

const topsel_backend topsel_cuda_backend = {.name = "cuda",
                                            .flat_addresses = true,
                                            .list = topsel_cuda_devices,
                                            .open = open_session,
                                            .close = close_session,
                                            .alloc = alloc,
                                            .free = release,
                                            .load = load,
                                            .unload = unload,
                                            .find = find,
                                            .forget = forget,
                                            .begin = begin,
                                            .end = end,
                                            .launch = launch_kernel,
                                            .write = write_to,
                                            .read = read_from,
                                            .wait = wait_for,
                                            .read_timer = read_timer,
                                            .drop_timer = drop_timer};

topsel_status topsel_cuda_adopt(CUcontext cuda_context, CUstream stream,
                                const topsel_context_options *options, topsel_context **context) {
    TOPSEL_TRY(topsel_check_adoption(options, context));
    const topsel_device_list *list = topsel_cuda_devices();
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_NO_DEVICE, list->count, "no usable CUDA device: %s",
                      list->advice);
    if (!cuda_context)
        TOPSEL_TRY(TOPSEL_CUDA(cuCtxGetCurrent, &cuda_context));
    TOPSEL_REQUIRE(cuda_context, "cuda_context is NULL, and this thread has no current one");
    CUdevice device;
    TOPSEL_TRY(enter(&(cuda_session){.context = cuda_context}));
    TOPSEL_TRY(leave(TOPSEL_CUDA(cuCtxGetDevice, &device)));
    for (size_t i = 0; i < list->count; ++i) {
        if (list->devices[i].native.number != device)
            continue;
        cuda_session *session = new_session(&list->devices[i]);
        if (!session)
            return TOPSEL_OUT_OF_MEMORY();
        session->context = cuda_context;
        session->stream = stream;
        session->adopted = true;
        return topsel_context_adopt(&list->devices[i], session, options, context);
    }
    return TOPSEL_FAIL(TOPSEL_ERROR_NO_DEVICE, "the device of cuda_context is not usable: %s",
                       list->advice);
}
