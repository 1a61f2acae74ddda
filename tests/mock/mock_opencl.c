/* An OpenCL library whose queues are out of order, so that every barrier is asked for. Its usable
 * device has the embedded profile and 32-bit addresses. */
#include "mock.h"

#include "opencl/driver.h"

const char *mock_build_log;

enum {
    OLD,
    UNAVAILABLE,
    NO_COMPILER,
    BIG_ENDIAN_DEVICE,
    TRUNCATING,
    FEW_ARGUMENTS,
    NO_INT64,
    USABLE,
    DEVICES
};

static char devices[DEVICES];
static cl_context context_of_queue;
static cl_device_id device_of_queue;

static cl_int outcome(const char *call) {
    if (!mock_fails(call))
        return CL_SUCCESS;
    if (mock.opencl_error)
        return mock.opencl_error;
    return mock_is_lost() ? CL_DEVICE_NOT_AVAILABLE : CL_OUT_OF_HOST_MEMORY;
}

static void *create(const char *call, mock_kind kind, cl_int *error) {
    const cl_int result = outcome(call);
    if (error)
        *error = result;
    return result ? NULL : mock_create(kind);
}

static cl_int answer(const char *call, const void *value, size_t size, size_t room, void *to,
                     size_t *size_out) {
    const cl_int result = outcome(call);
    MOCK_REQUIRE(!to || room >= size);
    if (!result && to && room >= size)
        memcpy(to, value, size);
    if (!result && size_out)
        *size_out = size;
    return result;
}

#define QUERY_ARGUMENTS cl_uint name, size_t room, void *to, size_t *size_out
#define ANSWER(type, value) answer(__func__, &(type){value}, sizeof(type), room, to, size_out)
#define ANSWER_TEXT(text) answer(__func__, text, strlen(text) + 1, room, to, size_out)

static cl_int mock_clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    *count = 1;
    *platforms = (cl_platform_id)devices;
    return outcome(__func__);
}

static cl_int mock_clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                                  cl_device_id *found, cl_uint *count) {
    for (*count = 0; *count < DEVICES; ++*count)
        found[*count] = (cl_device_id)&devices[*count];
    return outcome(__func__);
}

static cl_int mock_clGetDeviceInfo(cl_device_id device, QUERY_ARGUMENTS) {
    const ptrdiff_t index = (char *)device - devices;
    switch (name) {
    case CL_DEVICE_VERSION:
        return ANSWER_TEXT(index == OLD ? "OpenCL 1.1 Mock" : "OpenCL 1.2 Mock");
    case CL_DEVICE_AVAILABLE:
        return ANSWER(cl_bool, index != UNAVAILABLE);
    case CL_DEVICE_COMPILER_AVAILABLE:
        return ANSWER(cl_bool, index != NO_COMPILER);
    case CL_DEVICE_ENDIAN_LITTLE:
        return ANSWER(cl_bool, index != BIG_ENDIAN_DEVICE);
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return ANSWER(cl_device_fp_config,
                      CL_FP_INF_NAN |
                          (index == TRUNCATING ? CL_FP_ROUND_TO_ZERO : CL_FP_ROUND_TO_NEAREST));
    case CL_DEVICE_MAX_PARAMETER_SIZE:
        return ANSWER(size_t, index == FEW_ARGUMENTS ? 256 : 1024);
    case CL_DEVICE_PROFILE:
        return ANSWER_TEXT("EMBEDDED_PROFILE");
    case CL_DEVICE_EXTENSIONS:
        return ANSWER_TEXT(index == NO_INT64 ? "" : "cles_khr_int64");
    case CL_DEVICE_ADDRESS_BITS:
        return ANSWER(cl_uint, 32);
    case CL_DEVICE_PLATFORM:
        return ANSWER(cl_platform_id, (cl_platform_id)devices);
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return ANSWER(size_t, 256);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return ANSWER(cl_uint, 4);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return ANSWER(cl_ulong, 16384);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return ANSWER(cl_ulong, UINT32_MAX);
    default:
        return ANSWER_TEXT("Mock");
    }
}

static cl_context mock_clCreateContext(const cl_context_properties *properties, cl_uint count,
                                       const cl_device_id *members,
                                       void (*notify)(const char *, const void *, size_t, void *),
                                       void *user, cl_int *error) {
    return create(__func__, MOCK_CONTEXT, error);
}

static cl_command_queue mock_clCreateCommandQueue(cl_context context, cl_device_id device,
                                                  cl_command_queue_properties properties,
                                                  cl_int *error) {
    MOCK_REQUIRE(mock_is(MOCK_CONTEXT, context));
    return create(__func__, MOCK_QUEUE, error);
}

static cl_int mock_clGetCommandQueueInfo(cl_command_queue queue, QUERY_ARGUMENTS) {
    MOCK_REQUIRE(mock_is(MOCK_QUEUE, queue));
    if (name == CL_QUEUE_PROPERTIES)
        return ANSWER(cl_command_queue_properties, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    return name == CL_QUEUE_DEVICE ? ANSWER(cl_device_id, device_of_queue)
                                   : ANSWER(cl_context, context_of_queue);
}

static cl_mem mock_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                                  cl_int *error) {
    MOCK_REQUIRE(size > 0);
    MOCK_REQUIRE(!host == !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)));
    MOCK_REQUIRE(!(flags & CL_MEM_USE_HOST_PTR) || (uintptr_t)host % sizeof(cl_uint4) == 0);
    return create(__func__, MOCK_MEMORY, error);
}

static cl_program mock_clCreateProgramWithSource(cl_context context, cl_uint count,
                                                 const char **sources, const size_t *lengths,
                                                 cl_int *error) {
    return create(__func__, MOCK_PROGRAM, error);
}

static cl_program mock_clCreateProgramWithBinary(cl_context context, cl_uint count,
                                                 const cl_device_id *members, const size_t *sizes,
                                                 const unsigned char **binaries, cl_int *statuses,
                                                 cl_int *error) {
    MOCK_REQUIRE(sizes[0] == 1 && binaries[0][0] == 'b');
    return create(__func__, MOCK_PROGRAM, error);
}

static cl_int mock_clBuildProgram(cl_program program, cl_uint count, const cl_device_id *members,
                                  const char *options, void (*notify)(cl_program, void *),
                                  void *user) {
    MOCK_REQUIRE(mock_is(MOCK_PROGRAM, program));
    MOCK_REQUIRE(!strstr(options, "-cl-fp32-correctly-rounded-divide-sqrt"));
    return mock_build_log ? CL_BUILD_PROGRAM_FAILURE : outcome(__func__);
}

static cl_int mock_clGetProgramInfo(cl_program program, QUERY_ARGUMENTS) {
    if (name == CL_PROGRAM_DEVICES)
        return ANSWER(cl_device_id, (cl_device_id)&devices[USABLE]);
    if (name == CL_PROGRAM_BINARY_SIZES)
        return ANSWER(size_t, 1);
    **(unsigned char **)to = 'b';
    return outcome(__func__);
}

static cl_int mock_clGetProgramBuildInfo(cl_program program, cl_device_id device, QUERY_ARGUMENTS) {
    return ANSWER_TEXT(mock_build_log);
}

static cl_kernel mock_clCreateKernel(cl_program program, const char *name, cl_int *error) {
    MOCK_REQUIRE(mock_is(MOCK_PROGRAM, program));
    return create(__func__, MOCK_KERNEL, error);
}

/* As if every kernel took one tensor. */
static cl_int mock_clGetKernelInfo(cl_kernel kernel, QUERY_ARGUMENTS) {
    MOCK_REQUIRE(mock_is(MOCK_KERNEL, kernel) && name == CL_KERNEL_NUM_ARGS);
    return ANSWER(cl_uint, 5);
}

static cl_int mock_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                            QUERY_ARGUMENTS) {
    return name == CL_KERNEL_WORK_GROUP_SIZE ? ANSWER(size_t, 256) : ANSWER(cl_ulong, 0);
}

static cl_int mock_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    MOCK_REQUIRE(mock_is(MOCK_KERNEL, kernel) && size > 0);
    return outcome(__func__);
}

#define EVENT_ARGUMENTS cl_uint wait_count, const cl_event *waits, cl_event *event
#define ENQUEUE() enqueue(__func__, queue, wait_count, waits, event)

static cl_int enqueue(const char *call, cl_command_queue queue, EVENT_ARGUMENTS) {
    MOCK_REQUIRE(mock_is(MOCK_QUEUE, queue) && !wait_count == !waits);
    const cl_int result = outcome(call);
    if (!result && event)
        *event = mock_create(MOCK_EVENT);
    return result;
}

static bool launch_is_unfenced;

static cl_int mock_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                          const size_t *offset, const size_t *total,
                                          const size_t *group, EVENT_ARGUMENTS) {
    MOCK_REQUIRE(*total > 0 && *group <= 256 && *total % *group == 0);
    MOCK_REQUIRE(*total <= UINT32_MAX && !launch_is_unfenced);
    const cl_int result = ENQUEUE();
    mock.launches += !result;
    launch_is_unfenced = !result;
    return result;
}

static cl_int mock_clEnqueueBarrierWithWaitList(cl_command_queue queue, EVENT_ARGUMENTS) {
    const cl_int result = ENQUEUE();
    launch_is_unfenced &= result || wait_count;
    return result;
}

static cl_int mock_clEnqueueMarkerWithWaitList(cl_command_queue queue, EVENT_ARGUMENTS) {
    return ENQUEUE();
}

/* As on NVIDIA's driver, a wait does not name the loss of the device. */
static cl_int waited(cl_int result) {
    ++mock.waits;
    return result == CL_DEVICE_NOT_AVAILABLE ? CL_OUT_OF_RESOURCES : result;
}

static cl_int mock_clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                                        size_t offset, size_t size, const void *from,
                                        EVENT_ARGUMENTS) {
    MOCK_REQUIRE(mock_is(MOCK_MEMORY, memory) && size > 0 && !launch_is_unfenced);
    return waited(ENQUEUE());
}

static cl_int mock_clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                                       size_t offset, size_t size, void *to, EVENT_ARGUMENTS) {
    MOCK_REQUIRE(mock_is(MOCK_MEMORY, memory) && size > 0 && !launch_is_unfenced);
    return waited(ENQUEUE());
}

static cl_int mock_clFlush(cl_command_queue queue) {
    return outcome(__func__);
}

static cl_int mock_clFinish(cl_command_queue queue) {
    return waited(outcome(__func__));
}

static cl_int mock_clWaitForEvents(cl_uint count, const cl_event *events) {
    return waited(outcome(__func__));
}

static cl_int mock_clGetEventInfo(cl_event event, QUERY_ARGUMENTS) {
    MOCK_REQUIRE(mock_is(MOCK_EVENT, event));
    return ANSWER(cl_int, CL_RUNNING);
}

static cl_int mock_clGetEventProfilingInfo(cl_event event, QUERY_ARGUMENTS) {
    MOCK_REQUIRE(mock_is(MOCK_EVENT, event));
    return ANSWER(cl_ulong, name);
}

#define RETAIN(name, type, kind)                                                                   \
    static cl_int mock_clRetain##name(type object) {                                               \
        const cl_int result = outcome(__func__);                                                   \
        if (!result)                                                                               \
            mock_retain(kind, object);                                                             \
        return result;                                                                             \
    }
#define RELEASE(name, type, kind)                                                                  \
    static cl_int mock_clRelease##name(type object) {                                              \
        mock_release(kind, object);                                                                \
        return CL_SUCCESS;                                                                         \
    }
RETAIN(Context, cl_context, MOCK_CONTEXT)
RETAIN(CommandQueue, cl_command_queue, MOCK_QUEUE)
RELEASE(Context, cl_context, MOCK_CONTEXT)
RELEASE(CommandQueue, cl_command_queue, MOCK_QUEUE)
RELEASE(MemObject, cl_mem, MOCK_MEMORY)
RELEASE(Program, cl_program, MOCK_PROGRAM)
RELEASE(Kernel, cl_kernel, MOCK_KERNEL)
RELEASE(Event, cl_event, MOCK_EVENT)

topsel_status mock_opencl_adopt(int device, const topsel_context_options *options,
                                topsel_context **context) {
    device_of_queue = (cl_device_id)&devices[device];
    context_of_queue = mock_create(MOCK_CONTEXT);
    cl_command_queue queue = mock_create(MOCK_QUEUE);
    const topsel_status status = topsel_opencl_adopt(queue, options, context);
    mock_release(MOCK_QUEUE, queue);
    mock_release(MOCK_CONTEXT, context_of_queue);
    return status;
}

static topsel_status adopt(const topsel_context_options *options, topsel_context **context) {
    return mock_opencl_adopt(USABLE, options, context);
}

static topsel_status on_stream(topsel_status (*work)(const topsel_stream *stream)) {
    cl_event ready = mock_create(MOCK_EVENT), done = NULL;
    cl_command_queue queue = mock_create(MOCK_QUEUE);
    const topsel_stream stream = topsel_opencl_stream(queue, 1, &ready, &done);
    const topsel_status status = work(&stream);
    if (status == TOPSEL_OK)
        mock_release(MOCK_EVENT, done);
    mock_release(MOCK_EVENT, ready);
    mock_release(MOCK_QUEUE, queue);
    return status;
}

#define MOCK_FUNCTION(name) mock_##name,
static const topsel_opencl_api functions = {TOPSEL_OPENCL_FUNCTIONS(MOCK_FUNCTION)};
static const char *const names[] = {TOPSEL_OPENCL_FUNCTIONS(TOPSEL_FUNCTION_NAME)};

const mock_driver mock_opencl = {"libOpenCL.so.1", "opencl:0", names,     TOPSEL_COUNT(names),
                                 &functions,       adopt,      on_stream, NULL};
