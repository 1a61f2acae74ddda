/* Opens the driver and lists its devices. */
#include "driver.h"

#include <pthread.h>
#include <stdio.h>

topsel_cuda_api topsel_cu;
static topsel_device_list list;

topsel_status topsel_cuda_status(const char *call, CUresult result) {
    if (result == CUDA_SUCCESS)
        return TOPSEL_OK;
    const char *text = NULL;
    topsel_cu.cuGetErrorString(result, &text);
    return TOPSEL_FAIL(
        result == CUDA_ERROR_OUT_OF_MEMORY ? TOPSEL_ERROR_MEMORY : TOPSEL_ERROR_DEVICE,
        "%s failed with CUDA error %d: %s", call, (int)result, text ? text : "unknown");
}

static uint32_t attribute(CUdevice device, CUdevice_attribute name) {
    int value = 0;
    topsel_cu.cuDeviceGetAttribute(&value, name, device);
    return (uint32_t)value;
}

/* Machine code runs on later minor versions of its architecture, and the PTX on any later one. */
static bool has_kernels_for(uint32_t architecture) {
    static const uint32_t built[] = {TOPSEL_CUDA_ARCHITECTURES};
    for (size_t i = 0; i < TOPSEL_COUNT(built); ++i)
        if (built[i] <= architecture)
            return true;
    return false;
}

static void add_device(int ordinal, int driver_version) {
    CUdevice device;
    size_t memory;
    if (topsel_cu.cuDeviceGet(&device, ordinal) || topsel_cu.cuDeviceTotalMem(&memory, device))
        return;
    const uint32_t architecture =
        attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
        attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (!has_kernels_for(architecture)) {
        list.wasted_gpu = true;
        snprintf(list.advice, sizeof list.advice,
                 "this build has no kernels for cuda:%d; rebuild with -Dgpu_architectures=%u, or "
                 "install NVIDIA's OpenCL driver",
                 ordinal, architecture);
        return;
    }
    topsel_device_record *record = &list.devices[list.count++];
    *record = (topsel_device_record){
        .info = {.is_gpu = true,
                 .compute_units = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                 .max_group_size = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                 .capabilities = TOPSEL_CAPABILITY_SHUFFLE | TOPSEL_CAPABILITY_EXACT_DIVIDE,
                 .local_memory =
                     attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                 .max_allocation = memory},
        .backend = &topsel_cuda_backend,
        .native.number = device};
    /* Earlier drivers cannot capture such launches in a graph. */
    if (architecture >= TOPSEL_EARLY_START_ARCHITECTURE && driver_version >= 12030)
        record->info.capabilities |= TOPSEL_CAPABILITY_EARLY_START;
    snprintf(record->info.id, sizeof record->info.id, "cuda:%d", ordinal % 1000);
    topsel_cu.cuDeviceGetName(record->info.name, sizeof record->info.name, device);
}

static void find_devices(void) {
    static const char *const names[] = {TOPSEL_CUDA_FUNCTIONS(TOPSEL_FUNCTION_NAME)};
    if (!topsel_load_library("libcuda.so.1", names, TOPSEL_COUNT(names), &topsel_cu)) {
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
    if (version / 1000 < CUDA_VERSION / 1000) {
        list.wasted_gpu = count > 0;
        snprintf(list.advice, sizeof list.advice,
                 "the driver supports CUDA %d, but this build used CUDA %d; update the driver, or "
                 "rebuild with an older toolkit",
                 version / 1000, CUDA_VERSION / 1000);
        return;
    }
    for (int ordinal = 0; ordinal < count && ordinal < TOPSEL_MAX_DEVICES; ++ordinal)
        add_device(ordinal, version);
}

const topsel_device_list *topsel_cuda_devices(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_devices);
    return &list;
}
