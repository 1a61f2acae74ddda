#include "build.h"

#include "cache.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    cl_context context;
    cl_device_id device;
    const topsel_program *program;
    char options[512];
} recipe;

/* All that a binary depends on, for the caller to free; NULL if some of it is unknown. */
static char *cache_key(const recipe *job) {
    static const cl_device_info facts[] = {CL_DEVICE_VENDOR, CL_DEVICE_NAME, CL_DEVICE_VERSION,
                                           CL_DRIVER_VERSION};
    char *key = NULL, fact[1024];
    size_t size;
    FILE *text = open_memstream(&key, &size);
    if (!text)
        return NULL;
    bool known = true;
    for (size_t i = 0; known && i < TOPSEL_COUNT(facts); ++i)
        known = !topsel_cl.clGetDeviceInfo(job->device, facts[i], sizeof fact, fact, NULL) &&
                fprintf(text, "%s\n", fact) > 0;
    known = known && fprintf(text, "%s\n%s", job->options, job->program->opencl_source) > 0;
    if (fclose(text) == 0 && known)
        return key;
    free(key);
    return NULL;
}

static cl_int compile(const recipe *job, cl_program program) {
    return topsel_cl.clBuildProgram(program, 1, &job->device, job->options, NULL, NULL);
}

static cl_program from_cache(const recipe *job, const char *cache_dir, const char *key) {
    size_t size;
    unsigned char *binary = topsel_cache_read(cache_dir, key, &size);
    if (!binary)
        return NULL;
    cl_program program = topsel_cl.clCreateProgramWithBinary(
        job->context, 1, &job->device, &size, &(const unsigned char *){binary}, NULL, NULL);
    free(binary);
    if (!program || compile(job, program) == CL_SUCCESS)
        return program;
    topsel_cl.clReleaseProgram(program);
    return NULL;
}

/* A program has a binary for each device of its context; only ours is not empty. */
static void to_cache(const recipe *job, cl_program program, const char *cache_dir,
                     const char *key) {
    cl_device_id devices[TOPSEL_MAX_DEVICES] = {0};
    size_t sizes[TOPSEL_MAX_DEVICES] = {0}, own = 0, list_bytes;
    unsigned char *binaries[TOPSEL_MAX_DEVICES] = {0};
    if (topsel_cl.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices,
                                   &list_bytes) ||
        topsel_cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL))
        return;
    while (own + 1 < TOPSEL_MAX_DEVICES && devices[own] != job->device)
        ++own;
    unsigned char *binary = binaries[own] = sizes[own] ? malloc(sizes[own]) : NULL;
    if (binary &&
        !topsel_cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, list_bytes, binaries, NULL))
        topsel_cache_write(cache_dir, key, binary, sizes[own]);
    free(binary);
}

static void quote_log(const recipe *job, cl_program program) {
    size_t size = 0;
    topsel_cl.clGetProgramBuildInfo(program, job->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        topsel_cl.clGetProgramBuildInfo(program, job->device, CL_PROGRAM_BUILD_LOG, size, log,
                                        NULL);
    topsel_set_error("building %s failed: %s", job->program->file, log ? log : "");
    free(log);
}

static topsel_status from_source(const recipe *job, cl_program *built) {
    const char *source = job->program->opencl_source;
    cl_int error;
    cl_program program =
        topsel_cl.clCreateProgramWithSource(job->context, 1, &source, NULL, &error);
    TOPSEL_TRY(topsel_opencl_status("clCreateProgramWithSource", error));
    error = compile(job, program);
    if (error == CL_SUCCESS) {
        *built = program;
        return TOPSEL_OK;
    }
    const topsel_status status = topsel_opencl_status("clBuildProgram", error);
    if (error == CL_BUILD_PROGRAM_FAILURE)
        quote_log(job, program);
    topsel_cl.clReleaseProgram(program);
    return status;
}

topsel_status topsel_opencl_build(cl_context context, cl_device_id device,
                                  const topsel_opencl_quirks *quirks, const topsel_program *program,
                                  const char *cache_dir, cl_program *built) {
    const bool exact = program->capabilities & TOPSEL_CAPABILITY_EXACT_DIVIDE;
    const bool plain =
        quirks->solo_needs_no_options && program->capabilities == TOPSEL_CAPABILITY_SERIAL;
    recipe job = {context, device, program, ""};
    /* Without -w, some drivers print their warnings on stderr. */
    snprintf(job.options, sizeof job.options, "-cl-std=CL1.2 -w %s %s %s", program->opencl_options,
             plain ? "" : quirks->build_options,
             exact ? "-cl-fp32-correctly-rounded-divide-sqrt" : "");
    char *key = *cache_dir && !quirks->caches_itself ? cache_key(&job) : NULL;
    topsel_status status = TOPSEL_OK;
    *built = key ? from_cache(&job, cache_dir, key) : NULL;
    if (!*built) {
        status = from_source(&job, built);
        if (status == TOPSEL_OK && key)
            to_cache(&job, *built, cache_dir, key);
    }
    free(key);
    return status;
}
