/* The CUDA driver API, opened at run time. */
#ifndef TOPSEL_CUDA_DRIVER_H
#define TOPSEL_CUDA_DRIVER_H

#include "../loader.h"
#include "backend.h"

#include <cuda.h>

/* cuda.h maps several of these names to versioned ones, in this table as at each call. */
// clang-format off
#define TOPSEL_CUDA_FUNCTIONS(f)                                                                   \
    f(cuInit) f(cuDriverGetVersion) f(cuGetErrorString) f(cuDeviceGetCount) f(cuDeviceGet)         \
    f(cuDeviceGetName) f(cuDeviceGetAttribute) f(cuDeviceTotalMem) f(cuDevicePrimaryCtxRetain)     \
    f(cuDevicePrimaryCtxRelease) f(cuCtxPushCurrent) f(cuCtxPopCurrent) f(cuCtxGetCurrent)         \
    f(cuCtxGetDevice) f(cuThreadExchangeStreamCaptureMode) f(cuStreamCreate) f(cuStreamDestroy)    \
    f(cuStreamSynchronize) f(cuStreamIsCapturing) f(cuMemAlloc) f(cuMemFree)                       \
    f(cuMemHostRegister) f(cuMemHostUnregister) f(cuMemHostGetDevicePointer)                       \
    f(cuPointerGetAttribute) f(cuMemcpyAsync) f(cuModuleLoadData) f(cuModuleUnload)                \
    f(cuModuleGetFunction) f(cuFuncGetAttribute) f(cuFuncSetAttribute) f(cuLaunchKernelEx)         \
    f(cuEventCreate) f(cuEventDestroy) f(cuEventRecord) f(cuEventQuery) f(cuEventSynchronize)      \
    f(cuEventElapsedTime)
// clang-format on

enum { TOPSEL_EARLY_START_ARCHITECTURE = 90 };

typedef struct {
    TOPSEL_CUDA_FUNCTIONS(TOPSEL_FUNCTION_POINTER)
} topsel_cuda_api;

/* Filled by the first topsel_cuda_devices(). */
extern topsel_cuda_api topsel_cu;

const topsel_device_list *topsel_cuda_devices(void);

topsel_status topsel_cuda_status(const char *call, CUresult result);

#define TOPSEL_CUDA(function, ...) topsel_cuda_status(#function, topsel_cu.function(__VA_ARGS__))

#endif
