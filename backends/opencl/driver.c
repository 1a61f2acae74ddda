/* Opens the ICD loader and lists its devices. */
#include "driver.h"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

topsel_opencl_api topsel_cl;
static topsel_device_list list;

#define NVIDIA_OPTIONS "-cl-nv-maxrregcount=64 -D TOPSEL_TAKES_PTX"

/* The last row is the baseline. */
static const topsel_opencl_quirks quirks[] = {
    /* NVIDIA has no sub-group extension, but takes PTX shuffles. It reports groups of 256 for every
     * kernel, though 1024 launch whenever the registers allow, which the option makes sure of. */
    {"cl_nv_device_attribute_query", CL_DEVICE_EXTENSIONS, TOPSEL_CAPABILITY_SHUFFLE,
     NVIDIA_OPTIONS " -D TOPSEL_HAS_BACKGROUND_COPIES", .understates_group_size = true,
     .nvidia_major = 8},
    {"cl_nv_compiler_options", CL_DEVICE_EXTENSIONS, TOPSEL_CAPABILITY_SHUFFLE, NVIDIA_OPTIONS,
     .understates_group_size = true},
    /* When it optimises, PoCL 7 miscompiles loops with barriers: wrong results, hangs and crashes.
     * PoCL 5 and 6 are worse for this option. */
    {"PoCL", CL_DEVICE_VERSION, 0, "-cl-opt-disable", .caches_itself = true, .driver = "7.",
     .solo_needs_no_options = true},
    /* PoCL 5 crashes or gives wrong results where a kernel's own branches adjoin a barrier. */
    {"PoCL", CL_DEVICE_VERSION, 0, "-D TOPSEL_ISOLATE_BARRIERS", .caches_itself = true,
     .driver = "5."},
    /* PoCL has a good disk cache, and compiles everything again when asked for a binary. */
    {"PoCL", CL_DEVICE_VERSION, 0, "", .caches_itself = true},
    {"pocl", CL_DEVICE_VERSION, 0, "", .caches_itself = true},
    /* Intel's CPU compiler crashes on unrolled chains of minima and maxima. */
    {"(Build ", CL_DEVICE_VERSION, .build_options = "-D TOPSEL_NO_UNROLLING"},
    /* Oclgrind cannot interpret the intrinsics that its own optimiser and inliner produce. */
    {"Oclgrind", CL_DEVICE_NAME, .build_options = "-cl-opt-disable -D TOPSEL_NO_INLINING"},
    {.build_options = ""}};

topsel_status topsel_opencl_loss(const char *call, cl_int error) {
    return TOPSEL_FAIL(TOPSEL_ERROR_LOST,
                       "%s failed with OpenCL error %d; the context is lost, so make a new one",
                       call, error);
}

topsel_status topsel_opencl_status(const char *call, cl_int error) {
    if (error == CL_SUCCESS)
        return TOPSEL_OK;
    /* A command that ends in an error may take its context with it. */
    if (error == CL_DEVICE_NOT_AVAILABLE || error == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        return topsel_opencl_loss(call, error);
    const bool memory = error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY;
    return TOPSEL_FAIL(memory ? TOPSEL_ERROR_MEMORY : TOPSEL_ERROR_DEVICE,
                       "%s failed with OpenCL error %d%s", call, error,
                       memory ? ": out of memory" : "");
}

#define QUERY(device, name, value)                                                                 \
    TOPSEL_OPENCL(clGetDeviceInfo, device, name, sizeof(value), &(value), NULL)

/* Whether the device's answer to `query`, which may have any length, contains `mark`. */
static topsel_status search(cl_device_id device, cl_device_info query, const char *mark,
                            bool *found) {
    size_t size;
    TOPSEL_TRY(TOPSEL_OPENCL(clGetDeviceInfo, device, query, 0, NULL, &size));
    char *answer = calloc(size + 1, 1);
    if (!answer)
        return TOPSEL_OUT_OF_MEMORY();
    const topsel_status status = TOPSEL_OPENCL(clGetDeviceInfo, device, query, size, answer, NULL);
    *found = strstr(answer, mark);
    free(answer);
    return status;
}

topsel_status topsel_opencl_find_quirks(cl_device_id device, const topsel_opencl_quirks **row) {
    for (*row = quirks; (*row)->mark; ++*row) {
        bool found;
        TOPSEL_TRY(search(device, (*row)->query, (*row)->mark, &found));
        if (found && (*row)->driver)
            TOPSEL_TRY(search(device, CL_DRIVER_VERSION, (*row)->driver, &found));
        cl_uint major = 0;
        if (found && (*row)->nvidia_major)
            TOPSEL_TRY(QUERY(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major));
        if (found && major >= (*row)->nvidia_major)
            break;
    }
    return TOPSEL_OK;
}

/* A device that fails these would crash in the loader, or give other bytes without a word. */
static topsel_status check_usable(cl_device_id device, const char *name,
                                  cl_device_fp_config arithmetic) {
    const cl_device_fp_config needed = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
    char version[1024];
    cl_bool available, compiles, little_endian;
    size_t argument_bytes;
    bool has_int64;
    TOPSEL_TRY(QUERY(device, CL_DEVICE_VERSION, version));
    TOPSEL_TRY(QUERY(device, CL_DEVICE_AVAILABLE, available));
    TOPSEL_TRY(QUERY(device, CL_DEVICE_COMPILER_AVAILABLE, compiles));
    TOPSEL_TRY(QUERY(device, CL_DEVICE_ENDIAN_LITTLE, little_endian));
    TOPSEL_TRY(QUERY(device, CL_DEVICE_MAX_PARAMETER_SIZE, argument_bytes));
    TOPSEL_TRY(search(device, CL_DEVICE_PROFILE, "FULL_PROFILE", &has_int64));
    if (!has_int64)
        TOPSEL_TRY(search(device, CL_DEVICE_EXTENSIONS, "cles_khr_int64", &has_int64));
    const struct {
        bool holds;
        const char *otherwise;
    } needs[] = {{strcmp(version, "OpenCL 1.2") >= 0, "lacks OpenCL 1.2"},
                 {available, "is not available"},
                 {compiles, "has no compiler"},
                 {little_endian, "is big-endian"},
                 {(arithmetic & needed) == needed, "lacks IEEE rounding or infinities"},
                 {argument_bytes >= TOPSEL_MAX_ARGUMENT_BYTES,
                  "lacks room for 1024 bytes of kernel arguments"},
                 {has_int64, "lacks 64-bit integers"}};
    for (size_t i = 0; i < TOPSEL_COUNT(needs); ++i)
        TOPSEL_REQUIRE_OR(TOPSEL_ERROR_NO_DEVICE, needs[i].holds, "%.127s %s", name,
                          needs[i].otherwise);
    return TOPSEL_OK;
}

topsel_status topsel_opencl_describe(cl_device_id device, topsel_device_record *record) {
    char name[1024];
    cl_device_type type;
    cl_device_fp_config arithmetic;
    cl_uint address_bits;
    size_t group_size, item_sizes[16];
    /* Drivers place the arena after a few bytes of their own, and align it. */
    *record = (topsel_device_record){
        .backend = &topsel_opencl_backend, .native.pointer = device, .local_reserve = 64};
    topsel_device *info = &record->info;
    TOPSEL_TRY(QUERY(device, CL_DEVICE_NAME, name));
    TOPSEL_TRY(QUERY(device, CL_DEVICE_TYPE, type));
    TOPSEL_TRY(QUERY(device, CL_DEVICE_SINGLE_FP_CONFIG, arithmetic));
    TOPSEL_TRY(QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size));
    TOPSEL_TRY(QUERY(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, item_sizes));
    TOPSEL_TRY(QUERY(device, CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units));
    TOPSEL_TRY(QUERY(device, CL_DEVICE_LOCAL_MEM_SIZE, info->local_memory));
    TOPSEL_TRY(QUERY(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->max_allocation));
    TOPSEL_TRY(QUERY(device, CL_DEVICE_ADDRESS_BITS, address_bits));
    TOPSEL_TRY(check_usable(device, name, arithmetic));
    /* A launch's size must fit the size_t of both the device and the host. */
    record->max_work_items = address_bits < 64 ? UINT32_MAX : SIZE_MAX;
    const topsel_opencl_quirks *own;
    TOPSEL_TRY(topsel_opencl_find_quirks(device, &own));
    snprintf(info->name, sizeof info->name, "%.127s", name);
    info->is_gpu = type & CL_DEVICE_TYPE_GPU;
    info->max_group_size = (uint32_t)(group_size < item_sizes[0] ? group_size : item_sizes[0]);
    info->capabilities =
        own->capabilities |
        (type & CL_DEVICE_TYPE_CPU && !info->is_gpu ? TOPSEL_CAPABILITY_SERIAL : 0) |
        (arithmetic & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? TOPSEL_CAPABILITY_EXACT_DIVIDE : 0);
    return TOPSEL_OK;
}

static void add_platform(cl_platform_id platform) {
    cl_device_id devices[TOPSEL_MAX_DEVICES];
    cl_uint count = 0;
    if (topsel_cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, TOPSEL_MAX_DEVICES, devices, &count))
        return;
    for (cl_uint i = 0; i < count && i < TOPSEL_MAX_DEVICES && list.count < TOPSEL_MAX_DEVICES;
         ++i) {
        topsel_device_record *record = &list.devices[list.count];
        if (topsel_opencl_describe(devices[i], record) == TOPSEL_OK)
            snprintf(record->info.id, sizeof record->info.id, "opencl:%d", (int)list.count++);
        else
            snprintf(list.advice, sizeof list.advice, "%s", topsel_last_error());
    }
}

static void find_devices(void) {
    static const char *const names[] = {TOPSEL_OPENCL_FUNCTIONS(TOPSEL_FUNCTION_NAME)};
    const char *path = getenv("TOPSEL_OPENCL_LIBRARY");
    path = path && *path ? path : "libOpenCL.so.1";
    if (!topsel_load_library(path, names, TOPSEL_COUNT(names), &topsel_cl)) {
        snprintf(list.advice, sizeof list.advice,
                 "%.100s was not found or lacks OpenCL 1.2; install ocl-icd-libopencl1, and your "
                 "GPU's OpenCL driver or pocl-opencl-icd for the CPU",
                 path);
        return;
    }
    cl_platform_id platforms[TOPSEL_MAX_DEVICES];
    cl_uint count = 0;
    if (topsel_cl.clGetPlatformIDs(TOPSEL_MAX_DEVICES, platforms, &count) == CL_SUCCESS)
        for (cl_uint i = 0; i < count && i < TOPSEL_MAX_DEVICES; ++i)
            add_platform(platforms[i]);
    if (!list.count && !*list.advice)
        snprintf(list.advice, sizeof list.advice,
                 "no platform has a device; install your GPU's OpenCL driver, or pocl-opencl-icd "
                 "for the CPU");
}

const topsel_device_list *topsel_opencl_devices(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_devices);
    return &list;
}
