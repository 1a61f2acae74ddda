/* Stands in for the CUDA back end in a build without nvcc. It has no devices, but notices a GPU. */
#include "backend.h"
#include "probe.h"

#include <pthread.h>
#include <topsel/topsel_cuda.h>

static topsel_device_list list = {
    .advice = "this build has no CUDA kernels; install the CUDA toolkit and rebuild with nvcc on "
              "PATH, or install NVIDIA's OpenCL driver"};

static void look_for_gpu(void) {
    list.wasted_gpu = topsel_cuda_sees_gpu();
}

static const topsel_device_list *list_devices(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_for_gpu);
    return &list;
}

const topsel_backend topsel_cuda_backend = {.name = "cuda", .list = list_devices};

topsel_status topsel_cuda_adopt(struct CUctx_st *cuda_context, struct CUstream_st *stream,
                                const topsel_context_options *options, topsel_context **context) {
    (void)cuda_context, (void)stream;
    TOPSEL_TRY(topsel_check_adoption(options, context));
    return TOPSEL_FAIL(TOPSEL_ERROR_NO_DEVICE, "%s", list.advice);
}
