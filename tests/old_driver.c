/* A libcuda that has one GPU, and is too old for any build. */
#ifdef TOPSEL_CUDA_ARCHITECTURES
#include "driver.h"

/* The back end gets as far as the device count and the version, and both are 1. */
#define OLD_FUNCTION(name)                                                                         \
    int old_##name(int *result) __asm__(TOPSEL_QUOTE(name));                                       \
    int old_##name(int *result) {                                                                  \
        if (strcmp(#name, "cuInit") != 0)                                                          \
            *result = 1;                                                                           \
        return 0;                                                                                  \
    }
TOPSEL_CUDA_FUNCTIONS(OLD_FUNCTION)
#else
int cuInit(unsigned flags);
int cuDeviceGetCount(int *count);

int cuInit(unsigned flags) {
    return (int)flags;
}

int cuDeviceGetCount(int *count) {
    *count = 1;
    return 0;
}
#endif
