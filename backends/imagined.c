/* The back end of a device that is not there: every kernel builds, and nothing runs. */
#include "backend.h"

#include <stdio.h>

static topsel_status refuse(void) {
    return TOPSEL_FAIL(TOPSEL_ERROR_NO_DEVICE, "an imagined device only plans");
}

static topsel_status alloc(void *session, void *host, size_t size, void **handle) {
    (void)session, (void)host, (void)size, (void)handle;
    return refuse();
}

static topsel_status begin(void *session, const topsel_stream *stream, topsel_queue *queue) {
    (void)session, (void)stream, (void)queue;
    return refuse();
}

static topsel_status load(void *session, const topsel_program *program, const char *cache_dir,
                          void **module) {
    (void)session, (void)program, (void)cache_dir;
    *module = NULL;
    return TOPSEL_OK;
}

static topsel_status find(void *session, void *module, const char *name,
                          topsel_function *function) {
    (void)session, (void)module, (void)name;
    *function = (topsel_function){.max_group_size = UINT32_MAX};
    return TOPSEL_OK;
}

static void keep(void *object) {
    (void)object;
}

static void keep_in(void *session, void *object) {
    (void)session, (void)object;
}

const topsel_backend topsel_imagined_backend = {.name = "imagined",
                                                .close = keep,
                                                .alloc = alloc,
                                                .free = keep_in,
                                                .load = load,
                                                .unload = keep_in,
                                                .find = find,
                                                .forget = keep,
                                                .begin = begin};

topsel_status topsel_context_imagine(const topsel_device *device,
                                     const topsel_context_options *options,
                                     topsel_context **context) {
    TOPSEL_TRY(topsel_check_adoption(options, context));
    TOPSEL_REQUIRE_POINTER(device);
    TOPSEL_TRY(topsel_check_range("compute_units", device->compute_units, 1, 1 << 20));
    TOPSEL_TRY(topsel_check_range("max_group_size", device->max_group_size, TOPSEL_LEAST_GROUP_SIZE,
                                  UINT32_MAX));
    TOPSEL_TRY(topsel_check_range("local_memory", (int64_t)device->local_memory,
                                  TOPSEL_LEAST_LOCAL_MEMORY, INT64_MAX));
    TOPSEL_TRY(
        topsel_check_range("max_allocation", (int64_t)device->max_allocation, 1 << 20, INT64_MAX));
    topsel_device_record record = {
        .info = *device, .backend = &topsel_imagined_backend, .max_work_items = UINT64_MAX};
    snprintf(record.info.id, sizeof record.info.id, "imagined");
    record.info.name[sizeof record.info.name - 1] = '\0';
    return topsel_context_adopt(&record, NULL, options, context);
}
