/* A context: an open device, its log, and the kernels built for it so far. */
#ifndef TOPSEL_CONTEXT_H
#define TOPSEL_CONTEXT_H

#include "profile.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct topsel_built_kernel topsel_built_kernel;

struct topsel_context {
    topsel_device_record device;
    void *session;
    uint64_t local_memory; /* the caller's limit, or 0 */
    topsel_log_level log_level;
    topsel_log_callback log;
    void *log_user;
    topsel_profile *profile; /* NULL unless launches are timed */
    char cache_dir[1024];
    atomic_size_t references; /* the caller's, and one for each plan */
    pthread_mutex_t lock;     /* guards `built` */
    topsel_built_kernel *built;
};

void topsel_log(const topsel_context *context, topsel_log_level level, const char *message);

/* Builds `kernel` in one of its programs, on its first use. The context owns the result. */
topsel_status topsel_context_function(topsel_context *context, const topsel_kernel *kernel,
                                      const topsel_program *program, topsel_function *function);
void topsel_context_drop_functions(topsel_context *context);

#endif
