/* A context's built kernels. */
#include "context.h"

#include <stdlib.h>

struct topsel_built_kernel {
    topsel_built_kernel *next; /* older, so a module's owner comes after its other users */
    const topsel_kernel *kernel;
    const topsel_program *program;
    void *module;
    bool owns_module;
    topsel_function function;
};

static topsel_status build(const topsel_context *context, topsel_built_kernel *built) {
    const topsel_backend *backend = context->device.backend;
    built->owns_module = !built->module;
    if (built->owns_module)
        TOPSEL_TRY(
            backend->load(context->session, built->program, context->cache_dir, &built->module));
    const topsel_status status =
        backend->find(context->session, built->module, built->kernel->name, &built->function);
    if (status != TOPSEL_OK && built->owns_module)
        backend->unload(context->session, built->module);
    return status;
}

static topsel_status find_or_build(topsel_context *context, const topsel_kernel *kernel,
                                   const topsel_program *program, topsel_function *function) {
    void *module = NULL;
    for (const topsel_built_kernel *built = context->built; built; built = built->next) {
        if (built->program != program)
            continue;
        module = built->module;
        if (built->kernel == kernel) {
            *function = built->function;
            return TOPSEL_OK;
        }
    }
    topsel_built_kernel *built = malloc(sizeof *built);
    if (!built)
        return TOPSEL_OUT_OF_MEMORY();
    *built = (topsel_built_kernel){
        .next = context->built, .kernel = kernel, .program = program, .module = module};
    const topsel_status status = build(context, built);
    if (status != TOPSEL_OK) {
        free(built);
        return status;
    }
    context->built = built;
    *function = built->function;
    return TOPSEL_OK;
}

topsel_status topsel_context_function(topsel_context *context, const topsel_kernel *kernel,
                                      const topsel_program *program, topsel_function *function) {
    pthread_mutex_lock(&context->lock);
    const topsel_status status = find_or_build(context, kernel, program, function);
    pthread_mutex_unlock(&context->lock);
    return status;
}

void topsel_context_drop_functions(topsel_context *context) {
    const topsel_backend *backend = context->device.backend;
    while (context->built) {
        topsel_built_kernel *built = context->built;
        context->built = built->next;
        backend->forget(built->function.handle);
        if (built->owns_module)
            backend->unload(context->session, built->module);
        free(built);
    }
}
