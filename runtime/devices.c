#include "devices.h"

#include <stdio.h>

static const topsel_backend *const backends[] = {&topsel_cuda_backend, &topsel_opencl_backend};

/* A back end's driver is opened only when the walk reaches it. */
static const topsel_device_record *record_at(size_t index) {
    for (size_t i = 0; i < TOPSEL_COUNT(backends); ++i) {
        const topsel_device_list *list = backends[i]->list();
        if (index < list->count)
            return &list->devices[index];
        index -= list->count;
    }
    return NULL;
}

/* A device that is left out of the list is no failure of the caller's. */
const topsel_device *topsel_device_at(size_t index) {
    char last_error[TOPSEL_MESSAGE_BYTES];
    snprintf(last_error, sizeof last_error, "%s", topsel_last_error());
    const topsel_device_record *record = record_at(index);
    topsel_set_error("%s", last_error);
    return record ? &record->info : NULL;
}

static topsel_status find_default(const topsel_device_record **device) {
    for (size_t i = 0; (*device = record_at(i)); ++i)
        if ((*device)->info.is_gpu)
            return TOPSEL_OK;
    const topsel_device_list *cuda = topsel_cuda_backend.list();
    *device = record_at(0);
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_NO_DEVICE, *device, "no device was found. CUDA: %s. OpenCL: %s",
                      cuda->advice, topsel_opencl_backend.list()->advice);
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_NO_DEVICE, !cuda->wasted_gpu,
                      "this machine's NVIDIA GPU cannot be used: %s. To run on the CPU instead, "
                      "set TOPSEL_DEVICE=%s",
                      cuda->advice, (*device)->info.id);
    return TOPSEL_OK;
}

static topsel_status find_named(const topsel_device_list *list, const char *id,
                                const topsel_device_record **device) {
    for (size_t i = 0; i < list->count; ++i) {
        *device = &list->devices[i];
        if (strcmp((*device)->info.id, id) == 0)
            return TOPSEL_OK;
    }
    return TOPSEL_FAIL(TOPSEL_ERROR_NO_DEVICE, "device \"%s\" is not among the %zu usable ones%s%s",
                       id, list->count, *list->advice ? ": " : "", list->advice);
}

topsel_status topsel_find_device(const char *id, const topsel_device_record **device) {
    if (!id)
        return find_default(device);
    for (size_t i = 0; i < TOPSEL_COUNT(backends); ++i) {
        const size_t length = strlen(backends[i]->name);
        if (strncmp(id, backends[i]->name, length) == 0 && id[length] == ':')
            return find_named(backends[i]->list(), id, device);
    }
    return TOPSEL_FAIL(TOPSEL_ERROR_ARGUMENT, "device is \"%s\", not \"cuda:N\" or \"opencl:N\"",
                       id);
}
