/* Opens the driver and lists its devices. */
#include "driver.h"

#include "probe.h"

#include <pthread.h>
#include <stdio.h>

topsel_cuda_api topsel_cu;
static topsel_device_list list;

/* After these, the driver fails every later call in the context. */
static bool is_lasting(CUresult result) {
    switch (result) {
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_EXTERNAL_DEVICE:
#if CUDA_VERSION >= 13000
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
#endif
        return true;
    default:
        return false;
    }
}

topsel_status topsel_cuda_status(const char *call, CUresult result) {
    if (result == CUDA_SUCCESS)
        return TOPSEL_OK;
    const char *text = NULL;
    topsel_cu.cuGetErrorString(result, &text);
    const bool lost = is_lasting(result);
    topsel_set_error("%s failed with CUDA error %d: %s%s", call, (int)result,
                     text ? text : "unknown",
                     lost ? "; the context is lost, so restart the process" : "");
    if (lost)
        return TOPSEL_ERROR_LOST;
    return result == CUDA_ERROR_OUT_OF_MEMORY ? TOPSEL_ERROR_MEMORY : TOPSEL_ERROR_DEVICE;
}

#define QUERY(device, name, value)                                                                 \
    TOPSEL_CUDA(cuDeviceGetAttribute, &(value), CU_DEVICE_ATTRIBUTE_##name, device)

/* Machine code runs on later minor versions of its architecture, and the PTX on any later one. */
static bool has_kernels_for(uint32_t architecture) {
    static const uint32_t built[] = {TOPSEL_CUDA_ARCHITECTURES};
    for (size_t i = 0; i < TOPSEL_COUNT(built); ++i)
        if (built[i] <= architecture)
            return true;
    return false;
}

static topsel_status add_device(int ordinal, int driver_version) {
    CUdevice device;
    size_t memory;
    int major, minor, compute_units, group_size, local_memory;
    TOPSEL_TRY(TOPSEL_CUDA(cuDeviceGet, &device, ordinal));
    TOPSEL_TRY(TOPSEL_CUDA(cuDeviceTotalMem, &memory, device));
    TOPSEL_TRY(QUERY(device, COMPUTE_CAPABILITY_MAJOR, major));
    TOPSEL_TRY(QUERY(device, COMPUTE_CAPABILITY_MINOR, minor));
    TOPSEL_TRY(QUERY(device, MULTIPROCESSOR_COUNT, compute_units));
    TOPSEL_TRY(QUERY(device, MAX_THREADS_PER_BLOCK, group_size));
    TOPSEL_TRY(QUERY(device, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, local_memory));
    const uint32_t architecture = (uint32_t)(major * 10 + minor);
    TOPSEL_REQUIRE_OR(
        TOPSEL_ERROR_NO_DEVICE, has_kernels_for(architecture),
        "this build has no kernels for cuda:%d; rebuild with -Dgpu_architectures=%u, or "
        "install NVIDIA's OpenCL driver",
        ordinal, architecture);
    topsel_device_record *record = &list.devices[list.count];
    *record = (topsel_device_record){
        .info = {.is_gpu = true,
                 .compute_units = (uint32_t)compute_units,
                 .max_group_size = (uint32_t)group_size,
                 .capabilities = TOPSEL_CAPABILITY_SHUFFLE | TOPSEL_CAPABILITY_EXACT_DIVIDE,
                 .local_memory = (uint64_t)local_memory,
                 .max_allocation = memory},
        .backend = &topsel_cuda_backend,
        .native.number = device,
        .max_work_items = UINT64_MAX};
    /* Earlier drivers cannot capture such launches in a graph. */
    if (architecture >= TOPSEL_EARLY_START_ARCHITECTURE && driver_version >= 12030)
        record->info.capabilities |= TOPSEL_CAPABILITY_EARLY_START;
    snprintf(record->info.id, sizeof record->info.id, "cuda:%d", ordinal % 1000);
    TOPSEL_TRY(TOPSEL_CUDA(cuDeviceGetName, record->info.name, sizeof record->info.name, device));
    ++list.count;
    return TOPSEL_OK;
}

static void blame_old_driver(void) {
    list.wasted_gpu = true;
    snprintf(list.advice, sizeof list.advice,
             "the driver is older than this build's CUDA %d.%d; update the driver, or rebuild with "
             "an older toolkit",
             CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);
}

static void find_devices(void) {
    static const char *const names[] = {TOPSEL_CUDA_FUNCTIONS(TOPSEL_FUNCTION_NAME)};
    if (!topsel_load_library("libcuda.so.1", names, TOPSEL_COUNT(names), &topsel_cu)) {
        /* A driver that lacks a function may still have a GPU. */
        if (topsel_cuda_sees_gpu())
            blame_old_driver();
        else
            snprintf(list.advice, sizeof list.advice,
                     "libcuda.so.1 was not found; for an NVIDIA GPU, install its driver");
        return;
    }
    int count = 0, version = 0;
    const CUresult result = topsel_cu.cuInit(0);
    if (result || topsel_cu.cuDeviceGetCount(&count) || topsel_cu.cuDriverGetVersion(&version)) {
        list.wasted_gpu = result != CUDA_ERROR_NO_DEVICE && result != CUDA_ERROR_STUB_LIBRARY;
        snprintf(list.advice, sizeof list.advice,
                 "the NVIDIA driver shows no GPU (CUDA error %d); check nvidia-smi", (int)result);
        return;
    }
    if (count && version / 1000 < CUDA_VERSION / 1000) {
        blame_old_driver();
        return;
    }
    for (int ordinal = 0; ordinal < count && ordinal < TOPSEL_MAX_DEVICES; ++ordinal) {
        if (add_device(ordinal, version) != TOPSEL_OK) {
            list.wasted_gpu = true;
            snprintf(list.advice, sizeof list.advice, "%s", topsel_last_error());
        }
    }
}

const topsel_device_list *topsel_cuda_devices(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_devices);
    return &list;
}
