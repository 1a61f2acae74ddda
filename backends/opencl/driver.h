/* The OpenCL 1.2 API, opened at run time, and what is known of each device. */
#ifndef TOPSEL_OPENCL_DRIVER_H
#define TOPSEL_OPENCL_DRIVER_H

#include "../loader.h"
#include "backend.h"

#include <topsel/topsel_opencl.h>

// clang-format off
#define TOPSEL_OPENCL_FUNCTIONS(f)                                                                 \
    f(clGetPlatformIDs) f(clGetDeviceIDs) f(clGetDeviceInfo) f(clCreateContext)                    \
    f(clRetainContext) f(clReleaseContext) f(clCreateCommandQueue) f(clRetainCommandQueue)         \
    f(clReleaseCommandQueue) f(clGetCommandQueueInfo) f(clCreateBuffer) f(clReleaseMemObject)      \
    f(clCreateProgramWithSource) f(clCreateProgramWithBinary) f(clBuildProgram)                    \
    f(clGetProgramInfo) f(clGetProgramBuildInfo) f(clReleaseProgram) f(clCreateKernel)             \
    f(clReleaseKernel) f(clGetKernelInfo) f(clGetKernelWorkGroupInfo) f(clSetKernelArg)            \
    f(clEnqueueNDRangeKernel) f(clEnqueueBarrierWithWaitList) f(clEnqueueMarkerWithWaitList)       \
    f(clEnqueueWriteBuffer) f(clEnqueueReadBuffer) f(clFlush) f(clFinish) f(clGetEventInfo)        \
    f(clGetEventProfilingInfo) f(clWaitForEvents) f(clReleaseEvent)
// clang-format on

typedef struct {
    TOPSEL_OPENCL_FUNCTIONS(TOPSEL_FUNCTION_POINTER)
} topsel_opencl_api;

/* Filled by the first topsel_opencl_devices(). */
extern topsel_opencl_api topsel_cl;

typedef struct {
    const char *mark; /* the row is for devices whose answer to `query` contains this */
    cl_device_info query;
    uint32_t capabilities;
    const char *build_options;
    bool understates_group_size, caches_itself, solo_needs_no_options;
    cl_uint nvidia_major; /* if set, the least compute capability */
    const char *driver;   /* if set, the driver's version must contain this too */
} topsel_opencl_quirks;

const topsel_device_list *topsel_opencl_devices(void);

/* Fills all of `record` but its id. Fails if topsel cannot use the device. */
topsel_status topsel_opencl_describe(cl_device_id device, topsel_device_record *record);

topsel_status topsel_opencl_find_quirks(cl_device_id device, const topsel_opencl_quirks **row);

topsel_status topsel_opencl_status(const char *call, cl_int error);

/* The same, for an error that is known to have ended the context. */
topsel_status topsel_opencl_loss(const char *call, cl_int error);

#define TOPSEL_OPENCL(function, ...)                                                               \
    topsel_opencl_status(#function, topsel_cl.function(__VA_ARGS__))

#endif
