/* topsel with a caller's own CUDA context, streams and pointers. Needs no CUDA header.
 *
 * A context of topsel_context_create() uses the device's primary context, as the CUDA runtime API
 * does, so most programs need only topsel_cuda_stream() and topsel_cuda_buffer(). */
#ifndef TOPSEL_CUDA_H
#define TOPSEL_CUDA_H

#include "topsel.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUctx_st;    /* CUcontext points to this */
struct CUstream_st; /* CUstream and cudaStream_t point to this */

/* Makes a topsel context inside `cuda_context`, with `stream` as its stream. Both are borrowed,
 * and must outlive the topsel context and its plans. A NULL `cuda_context` means the calling
 * thread's current one. `options` may be NULL, and names no device. No topsel call changes which
 * CUDA context is current. */
TOPSEL_API topsel_status topsel_cuda_adopt(struct CUctx_st *cuda_context,
                                           struct CUstream_st *stream,
                                           const topsel_context_options *options,
                                           topsel_context **context);

/* Any stream of the same CUDA context, the default ones included. */
static inline topsel_stream topsel_cuda_stream(struct CUstream_st *stream) {
    const topsel_stream result = {stream, 0, NULL, NULL};
    return result;
}

/* Any memory that the device can reach: device, managed or mapped pinned. */
static inline topsel_buffer topsel_cuda_buffer(const void *pointer, size_t size) {
    const topsel_buffer result = {(void *)pointer, 0, size};
    return result;
}

#ifdef __cplusplus
}
#endif

#endif
