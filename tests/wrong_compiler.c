/* An OpenCL library that is the real one, but for miscompiling the rank of wide keys in
 * top-1. The other kernels stay as they are, so the driver's cache still serves them. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
    __typeof__(clCreateProgramWithSource) *real;
    void *found = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clCreateProgramWithSource");
    memcpy(&real, &found, sizeof real);
    char *source = strdup(strings[0]);
    char *operation = strstr(source, "negative & order.magnitude");
    if (operation && strstr(source, "void topsel_topk_best("))
        operation[strlen("negative ")] = '^';
    cl_program program = real(context, count, &(const char *){source}, lengths, errcode_ret);
    free(source);
    return program;
}
