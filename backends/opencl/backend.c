/* The OpenCL back end. */
#include "build.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    const topsel_opencl_quirks *quirks;
    uint32_t max_group_size;
    pthread_mutex_t arguments; /* a kernel holds its arguments until it is enqueued */
} opencl_session;

/* In the order of kernels_cl/dialect.h. The workspace follows the tensors. */
enum { PARAMS_ARGUMENT, OFFSETS_ARGUMENT, ARENA_ARGUMENT, FIRST_TENSOR };

/* Most tensors are absent, and need not be set again. A cl_mem always is, since a new one may have
 * an old one's address. */
typedef struct {
    cl_kernel kernel;
    cl_uint tensors;
    bool is_null[TOPSEL_MAX_LAUNCH_BUFFERS + 1];
} opencl_function;

static void close_session(void *any) {
    opencl_session *session = any;
    if (session->queue)
        topsel_cl.clReleaseCommandQueue(session->queue);
    if (session->context)
        topsel_cl.clReleaseContext(session->context);
    pthread_mutex_destroy(&session->arguments);
    free(session);
}

static topsel_status new_session(const topsel_device_record *device, opencl_session **session) {
    const topsel_opencl_quirks *quirks;
    TOPSEL_TRY(topsel_opencl_find_quirks(device->native.pointer, &quirks));
    *session = malloc(sizeof **session);
    if (!*session)
        return TOPSEL_OUT_OF_MEMORY();
    **session = (opencl_session){.device = device->native.pointer,
                                 .quirks = quirks,
                                 .max_group_size = device->info.max_group_size,
                                 .arguments = PTHREAD_MUTEX_INITIALIZER};
    return TOPSEL_OK;
}

static topsel_status start_session(opencl_session *session, bool timed) {
    cl_platform_id platform;
    TOPSEL_TRY(TOPSEL_OPENCL(clGetDeviceInfo, session->device, CL_DEVICE_PLATFORM,
                             sizeof(cl_platform_id), &platform, NULL));
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};
    cl_int error;
    session->context =
        topsel_cl.clCreateContext(properties, 1, &session->device, NULL, NULL, &error);
    TOPSEL_REQUIRE_OR(
        TOPSEL_ERROR_NO_DEVICE, error != CL_DEVICE_NOT_AVAILABLE,
        "the OpenCL device is not available; another process may have sole use of it");
    TOPSEL_TRY(topsel_opencl_status("clCreateContext", error));
    session->queue = topsel_cl.clCreateCommandQueue(session->context, session->device,
                                                    timed ? CL_QUEUE_PROFILING_ENABLE : 0, &error);
    return topsel_opencl_status("clCreateCommandQueue", error);
}

static topsel_status open_session(const topsel_device_record *device, bool timed, void **opened) {
    opencl_session *session;
    TOPSEL_TRY(new_session(device, &session));
    const topsel_status status = start_session(session, timed);
    if (status == TOPSEL_OK)
        *opened = session;
    else
        close_session(session);
    return status;
}

/* Kernels take a buffer's start to be aligned for their widest loads, so other memory is copied. */
static cl_mem_flags use_of(const void *host) {
    if (!host)
        return 0;
    return (uintptr_t)host % sizeof(cl_uint4) ? CL_MEM_COPY_HOST_PTR : CL_MEM_USE_HOST_PTR;
}

static topsel_status alloc(void *any, void *host, size_t size, void **handle) {
    const opencl_session *session = any;
    cl_int error;
    *handle = topsel_cl.clCreateBuffer(session->context, CL_MEM_READ_WRITE | use_of(host), size,
                                       host, &error);
    /* Other calls also give this error for a fault. */
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_MEMORY, error != CL_OUT_OF_RESOURCES,
                      "clCreateBuffer failed with OpenCL error %d: out of memory", error);
    return topsel_opencl_status("clCreateBuffer", error);
}

static void release(void *session, void *handle) {
    (void)session;
    topsel_cl.clReleaseMemObject(handle);
}

static topsel_status load(void *any, const topsel_program *program, const char *cache_dir,
                          void **module) {
    const opencl_session *session = any;
    cl_program built = NULL;
    const topsel_status status = topsel_opencl_build(session->context, session->device,
                                                     session->quirks, program, cache_dir, &built);
    *module = built;
    return status;
}

static void unload(void *session, void *module) {
    (void)session;
    topsel_cl.clReleaseProgram(module);
}

static void forget(void *function) {
    topsel_cl.clReleaseKernel(((opencl_function *)function)->kernel);
    free(function);
}

static topsel_status query_kernel(const opencl_session *session, opencl_function *own,
                                  topsel_function *function) {
    cl_kernel kernel = own->kernel;
    cl_uint arguments;
    TOPSEL_TRY(TOPSEL_OPENCL(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof arguments,
                             &arguments, NULL));
    own->tensors = arguments - FIRST_TENSOR - 1;
    size_t group_size;
    cl_ulong local_bytes;
    TOPSEL_TRY(TOPSEL_OPENCL(clGetKernelWorkGroupInfo, kernel, session->device,
                             CL_KERNEL_WORK_GROUP_SIZE, sizeof group_size, &group_size, NULL));
    TOPSEL_TRY(TOPSEL_OPENCL(clGetKernelWorkGroupInfo, kernel, session->device,
                             CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL));
    function->max_group_size =
        session->quirks->understates_group_size ? session->max_group_size : (uint32_t)group_size;
    function->static_local_bytes = (uint32_t)local_bytes;
    return TOPSEL_OK;
}

static topsel_status find(void *session, void *module, const char *name,
                          topsel_function *function) {
    cl_int error;
    opencl_function *own = calloc(1, sizeof *own);
    if (!own)
        return TOPSEL_OUT_OF_MEMORY();
    own->kernel = topsel_cl.clCreateKernel(module, name, &error);
    if (error != CL_SUCCESS) {
        free(own);
        return topsel_opencl_status("clCreateKernel", error);
    }
    function->handle = own;
    const topsel_status status = query_kernel(session, own, function);
    if (status != TOPSEL_OK)
        forget(own);
    return status;
}

static topsel_status keep_order(const topsel_queue *queue) {
    return queue->unordered
               ? TOPSEL_OPENCL(clEnqueueBarrierWithWaitList, queue->handle, 0, NULL, NULL)
               : TOPSEL_OK;
}

static topsel_status begin(void *any, const topsel_stream *stream, topsel_queue *queue) {
    opencl_session *session = any;
    TOPSEL_REQUIRE(!stream || stream->handle, "the stream's queue is NULL");
    *queue = (topsel_queue){session, stream ? stream->handle : session->queue, false};
    cl_command_queue_properties properties;
    TOPSEL_TRY(TOPSEL_OPENCL(clGetCommandQueueInfo, queue->handle, CL_QUEUE_PROPERTIES,
                             sizeof properties, &properties, NULL));
    queue->unordered = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (stream && stream->wait_count) {
        TOPSEL_REQUIRE(stream->wait, "the stream's wait list is NULL");
        TOPSEL_TRY(TOPSEL_OPENCL(clEnqueueBarrierWithWaitList, queue->handle, stream->wait_count,
                                 stream->wait, NULL));
    }
    return keep_order(queue);
}

/* The flush starts the work, and lets another queue wait for the event. */
static topsel_status end(const topsel_queue *queue, const topsel_stream *stream,
                         topsel_status status) {
    TOPSEL_TRY(status);
    cl_event done = NULL;
    if (stream && stream->signal)
        TOPSEL_TRY(TOPSEL_OPENCL(clEnqueueMarkerWithWaitList, queue->handle, 0, NULL, &done));
    status = TOPSEL_OPENCL(clFlush, queue->handle);
    if (done && status == TOPSEL_OK)
        *(cl_event *)stream->signal = done;
    else if (done)
        topsel_cl.clReleaseEvent(done);
    return status;
}

static topsel_status set_memory(opencl_function *function, cl_uint number, cl_mem memory) {
    if (!memory && function->is_null[number])
        return TOPSEL_OK;
    function->is_null[number] = false;
    TOPSEL_TRY(TOPSEL_OPENCL(clSetKernelArg, function->kernel, FIRST_TENSOR + number,
                             sizeof(cl_mem), &memory));
    function->is_null[number] = !memory;
    return TOPSEL_OK;
}

static topsel_status set_buffers(opencl_function *function, const topsel_launch *launch) {
    cl_ulong offsets[TOPSEL_MAX_LAUNCH_BUFFERS];
    cl_mem workspace = NULL;
    for (cl_uint i = 0; i < launch->buffer_count; ++i) {
        const topsel_buffer *buffer = &launch->buffers[i];
        offsets[i] = buffer->offset;
        if (i < function->tensors)
            TOPSEL_TRY(set_memory(function, i, buffer->handle));
        else if (buffer->handle)
            workspace = buffer->handle;
        else
            offsets[i] = CL_ULONG_MAX;
    }
    TOPSEL_TRY(set_memory(function, function->tensors, workspace));
    return TOPSEL_OPENCL(clSetKernelArg, function->kernel, OFFSETS_ARGUMENT,
                         launch->buffer_count * sizeof *offsets, offsets);
}

static topsel_status enqueue(cl_command_queue queue, opencl_function *function,
                             const topsel_launch *launch, cl_event *event) {
    cl_kernel kernel = function->kernel;
    TOPSEL_TRY(TOPSEL_OPENCL(clSetKernelArg, kernel, PARAMS_ARGUMENT, launch->params_bytes,
                             launch->params));
    TOPSEL_TRY(set_buffers(function, launch));
    /* A local argument may not be empty. */
    TOPSEL_TRY(TOPSEL_OPENCL(clSetKernelArg, kernel, ARENA_ARGUMENT,
                             launch->local_bytes ? launch->local_bytes : sizeof(cl_uint4), NULL));
    const size_t group = launch->group_size, total = launch->groups * group;
    return TOPSEL_OPENCL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &total, &group, 0, NULL,
                         event);
}

static topsel_status launch_kernel(const topsel_queue *queue, void *function,
                                   const topsel_launch *launch, topsel_timer *timer) {
    opencl_session *session = queue->session;
    cl_event event = NULL;
    pthread_mutex_lock(&session->arguments);
    const topsel_status status = enqueue(queue->handle, function, launch, timer ? &event : NULL);
    pthread_mutex_unlock(&session->arguments);
    TOPSEL_TRY(status);
    if (timer)
        timer->end = event;
    return keep_order(queue);
}

static bool read_timer(void *session, topsel_timer timer, bool wait, double *microseconds) {
    (void)session;
    cl_event event = timer.end;
    cl_int progress = CL_COMPLETE;
    cl_ulong start, finish;
    if (wait)
        topsel_cl.clWaitForEvents(1, &event);
    else
        topsel_cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress,
                                 &progress, NULL);
    if (progress == CL_COMPLETE &&
        !topsel_cl.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                           NULL) &&
        !topsel_cl.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof finish, &finish,
                                           NULL))
        *microseconds = (double)(finish - start) / 1e3;
    return progress <= CL_COMPLETE;
}

static void drop_timer(void *session, topsel_timer timer) {
    (void)session;
    if (timer.end)
        topsel_cl.clReleaseEvent(timer.end);
}

/* Each driver has its own error for a kernel that faulted. The queue was good at `begin`, so any
 * but a lack of memory means that. */
static topsel_status wait_for(const topsel_queue *queue) {
    const cl_int error = topsel_cl.clFinish(queue->handle);
    const topsel_status status = topsel_opencl_status("clFinish", error);
    return status == TOPSEL_ERROR_DEVICE ? topsel_opencl_loss("clFinish", error) : status;
}

/* A blocking write may return once the host's bytes are staged, so this waits as well. After a
 * failure, the wait tells whether the context is lost. */
static topsel_status write_to(const topsel_queue *queue, topsel_buffer to, const void *from,
                              size_t size) {
    const topsel_status status = TOPSEL_OPENCL(clEnqueueWriteBuffer, queue->handle, to.handle,
                                               CL_TRUE, to.offset, size, from, 0, NULL, NULL);
    TOPSEL_TRY(wait_for(queue));
    return status;
}

static topsel_status read_from(const topsel_queue *queue, void *to, topsel_buffer from,
                               size_t size) {
    const topsel_status status = TOPSEL_OPENCL(clEnqueueReadBuffer, queue->handle, from.handle,
                                               CL_TRUE, from.offset, size, to, 0, NULL, NULL);
    if (status != TOPSEL_OK)
        TOPSEL_TRY(wait_for(queue));
    return status;
}

const topsel_backend topsel_opencl_backend = {.name = "opencl",
                                              .list = topsel_opencl_devices,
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

static topsel_status borrow(opencl_session *session, cl_context context, cl_command_queue queue) {
    TOPSEL_TRY(TOPSEL_OPENCL(clRetainContext, context));
    session->context = context;
    TOPSEL_TRY(TOPSEL_OPENCL(clRetainCommandQueue, queue));
    session->queue = queue;
    return TOPSEL_OK;
}

topsel_status topsel_opencl_adopt(cl_command_queue queue, const topsel_context_options *options,
                                  topsel_context **context) {
    TOPSEL_TRY(topsel_check_adoption(options, context));
    TOPSEL_REQUIRE_POINTER(queue);
    const topsel_device_list *list = topsel_opencl_devices();
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_NO_DEVICE, list->count, "no usable OpenCL device: %s",
                      list->advice);
    cl_device_id device;
    cl_context owner;
    TOPSEL_TRY(TOPSEL_OPENCL(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                             &device, NULL));
    TOPSEL_TRY(TOPSEL_OPENCL(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
                             &owner, NULL));
    /* A sub-device is in no list. */
    topsel_device_record record;
    TOPSEL_TRY(topsel_opencl_describe(device, &record));
    snprintf(record.info.id, sizeof record.info.id, "opencl");
    for (size_t i = 0; i < list->count; ++i)
        if (list->devices[i].native.pointer == device)
            record = list->devices[i];
    opencl_session *session;
    TOPSEL_TRY(new_session(&record, &session));
    const topsel_status status = borrow(session, owner, queue);
    if (status == TOPSEL_OK)
        return topsel_context_adopt(&record, session, options, context);
    close_session(session);
    return status;
}
