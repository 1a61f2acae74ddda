#include "spy.h"

#include <fnmatch.h>

enum { MOST_KERNELS = 32 };

static struct {
    const topsel_backend *real;
    topsel_backend twin;
    struct {
        const char *kernel;
        topsel_rank_params params;
    } seen[MOST_KERNELS];
    int count;
} spy;

void (*spy_listener)(const topsel_launch *launch);

const topsel_rank_params *spy_found(const char *kernel) {
    for (int i = 0; i < spy.count; ++i)
        if (fnmatch(kernel, spy.seen[i].kernel, 0) == 0)
            return &spy.seen[i].params;
    return NULL;
}

static topsel_status watch(const topsel_queue *queue, void *function, const topsel_launch *launch,
                           topsel_timer *timer) {
    if (spy_listener)
        spy_listener(launch);
    if (launch->params_bytes == sizeof(topsel_rank_params) && !spy_found(launch->kernel->name) &&
        spy.count < MOST_KERNELS) {
        spy.seen[spy.count].kernel = launch->kernel->name;
        spy.seen[spy.count++].params = *(const topsel_rank_params *)launch->params;
    }
    return spy.real->launch ? spy.real->launch(queue, function, launch, timer) : TOPSEL_OK;
}

static topsel_status begin_nothing(void *session, const topsel_stream *stream,
                                   topsel_queue *queue) {
    (void)session, (void)stream, (void)queue;
    return TOPSEL_OK;
}

static topsel_status end_nothing(const topsel_queue *queue, const topsel_stream *stream,
                                 topsel_status status) {
    (void)queue, (void)stream;
    return status;
}

void spy_enter(topsel_context *context) {
    spy.real = context->device.backend;
    spy.twin = *spy.real;
    spy.twin.launch = watch;
    if (spy.real == &topsel_imagined_backend) {
        spy.twin.begin = begin_nothing;
        spy.twin.end = end_nothing;
    }
    spy.count = 0;
    context->device.backend = &spy.twin;
}

void spy_leave(topsel_context *context) {
    context->device.backend = spy.real;
}
