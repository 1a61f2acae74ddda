/* What the package adds to the library: the header's inline `_init` calls as exports, and a run
 * that stores its own addresses, since Python is slow to set a field. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define TOPSEL_INIT_API TOPSEL_API
#include "_binding.h"

#include <pthread.h>
#include <stdlib.h>

/* Apart from the binding, since cffi does not know a mutex's size. */
typedef struct locked_binding {
    topsel_binding binding;
    pthread_mutex_t lock;
} locked_binding;

topsel_binding *topsel_binding_create(void) {
    locked_binding *made = calloc(1, sizeof *made);
    if (made)
        pthread_mutex_init(&made->lock, NULL);
    return (topsel_binding *)made;
}

void topsel_binding_destroy(topsel_binding *binding) {
    pthread_mutex_destroy(&((locked_binding *)binding)->lock);
    free(binding);
}

topsel_status topsel_binding_run(topsel_binding *binding, const void *words) {
    pthread_mutex_t *lock = &((locked_binding *)binding)->lock;
    const intptr_t *word = words;
    pthread_mutex_lock(lock);
    for (size_t i = 0; i < binding->slot_count; ++i)
        binding->slots[i].buffer->handle = (void *)(*word++ - binding->slots[i].origin);
    binding->workspace.handle = (void *)*word++;
    binding->stream.handle = (void *)*word;
    const topsel_status status = binding->run(binding->plan, binding->args, binding->workspace,
                                              *word == -1 ? NULL : &binding->stream);
    pthread_mutex_unlock(lock);
    return status;
}
