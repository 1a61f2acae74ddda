#include "probe.h"

#include "../loader.h"
#include "status.h"

bool topsel_cuda_sees_gpu(void) {
    static const char *const names[] = {"cuInit", "cuDeviceGetCount"};
    struct {
        int (*init)(unsigned flags);
        int (*get_count)(int *count);
    } driver;
    int count = 0;
    return topsel_load_library("libcuda.so.1", names, TOPSEL_COUNT(names), &driver) &&
           driver.init(0) == 0 && driver.get_count(&count) == 0 && count > 0;
}
