/* Device memory, and copies to and from it. */
#include "context.h"

static topsel_status make_buffer(topsel_context *context, void *host, size_t size,
                                 topsel_buffer *buffer) {
    TOPSEL_REQUIRE_POINTER(context);
    TOPSEL_REQUIRE_POINTER(buffer);
    *buffer = (topsel_buffer){0};
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT, size <= context->device.info.max_allocation,
                      "size is %zu, above the device's largest allocation of %" PRIu64 " bytes",
                      size, context->device.info.max_allocation);
    void *handle = NULL;
    if (size)
        TOPSEL_TRY(context->device.backend->alloc(context->session, host, size, &handle));
    *buffer = (topsel_buffer){handle, 0, size};
    return TOPSEL_OK;
}

topsel_status topsel_alloc(topsel_context *context, size_t size, topsel_buffer *buffer) {
    return make_buffer(context, NULL, size, buffer);
}

topsel_status topsel_wrap(topsel_context *context, void *host, size_t size, topsel_buffer *buffer) {
    TOPSEL_REQUIRE(host || !size, "host is NULL");
    return make_buffer(context, host, size, buffer);
}

void topsel_free(topsel_context *context, topsel_buffer buffer) {
    if (context && buffer.handle)
        context->device.backend->free(context->session, buffer.handle);
}

static topsel_status begin_copy(topsel_context *context, const void *host, topsel_buffer buffer,
                                size_t size, const topsel_stream *stream, topsel_queue *queue) {
    TOPSEL_REQUIRE_POINTER(context);
    TOPSEL_REQUIRE(host || !size, "the host pointer is NULL");
    TOPSEL_REQUIRE(buffer.handle || !size, "the buffer's handle is NULL");
    TOPSEL_REQUIRE(size <= buffer.size, "size is %zu, but the buffer has %zu bytes", size,
                   buffer.size);
    return context->device.backend->begin(context->session, stream, queue);
}

topsel_status topsel_write(topsel_context *context, topsel_buffer to, const void *from, size_t size,
                           const topsel_stream *stream) {
    topsel_queue queue;
    TOPSEL_TRY(begin_copy(context, from, to, size, stream, &queue));
    const topsel_backend *backend = context->device.backend;
    return backend->end(&queue, stream,
                        size ? backend->write(&queue, to, from, size) : backend->wait(&queue));
}

topsel_status topsel_read(topsel_context *context, void *to, topsel_buffer from, size_t size,
                          const topsel_stream *stream) {
    topsel_queue queue;
    TOPSEL_TRY(begin_copy(context, to, from, size, stream, &queue));
    const topsel_backend *backend = context->device.backend;
    TOPSEL_TRY(backend->end(&queue, stream,
                            size ? backend->read(&queue, to, from, size) : backend->wait(&queue)));
    topsel_profile_poll(context);
    return TOPSEL_OK;
}

topsel_status topsel_wait(topsel_context *context, const topsel_stream *stream) {
    return topsel_read(context, NULL, (topsel_buffer){0}, 0, stream);
}
