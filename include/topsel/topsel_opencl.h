/* topsel with a caller's own OpenCL context, queues, buffers and events. */
#ifndef TOPSEL_OPENCL_H
#define TOPSEL_OPENCL_H

#include "topsel.h"

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes a topsel context on the OpenCL context and device of `queue`, which becomes its stream.
 * topsel holds its own references to them. `options` may be NULL, and names no device. */
TOPSEL_API topsel_status topsel_opencl_adopt(cl_command_queue queue,
                                             const topsel_context_options *options,
                                             topsel_context **context);

/* Any queue of the same context and device. Even on an out-of-order queue, a call starts after
 * the queue's earlier commands and the `wait` events, and ends before its later commands.
 * If `signal` is not NULL, a successful call stores there an event for you to release. */
static inline topsel_stream topsel_opencl_stream(cl_command_queue queue, cl_uint wait_count,
                                                 const cl_event *wait, cl_event *signal) {
    const topsel_stream result = {queue, wait_count, wait, signal};
    return result;
}

/* `size` bytes of `memory`, from any `offset` that suits the elements. No reference is taken. */
static inline topsel_buffer topsel_opencl_buffer(cl_mem memory, size_t offset, size_t size) {
    const topsel_buffer result = {memory, offset, size};
    return result;
}

#ifdef __cplusplus
}
#endif

#endif
