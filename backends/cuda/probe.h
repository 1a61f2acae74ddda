#ifndef TOPSEL_CUDA_PROBE_H
#define TOPSEL_CUDA_PROBE_H

#include <stdbool.h>

/* Whether NVIDIA's driver shows a GPU. It needs no toolkit, and works with a driver of any age. */
bool topsel_cuda_sees_gpu(void);

#endif
