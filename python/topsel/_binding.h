/* A run's arguments, complete but for their addresses. cffi reads this header too. */
#ifndef TOPSEL_BINDING_H
#define TOPSEL_BINDING_H

#include <topsel/topsel.h>

typedef struct topsel_slot {
    topsel_buffer *buffer;
    size_t origin; /* bytes from the buffer's start to element zero */
} topsel_slot;

/* Any `topsel_X_run`: they differ only in the struct that `args` points at. */
typedef topsel_status (*topsel_any_run)(const topsel_plan *plan, const void *args,
                                        topsel_buffer workspace, const topsel_stream *stream);

typedef struct topsel_binding {
    topsel_any_run run;
    const topsel_plan *plan;
    const void *args;
    const topsel_slot *slots; /* the buffers in `args` */
    size_t slot_count;
    topsel_buffer workspace;
    topsel_stream stream;
} topsel_binding;

/* All zeros, or NULL if memory ran out. */
TOPSEL_API topsel_binding *topsel_binding_create(void);
TOPSEL_API void topsel_binding_destroy(topsel_binding *binding);

/* Stores the addresses and runs; threads take turns. `words` are intptr_t: the address of element
 * zero for each slot, the workspace's address, and the stream, or -1 for the context's own. */
TOPSEL_API topsel_status topsel_binding_run(topsel_binding *binding, const void *words);

#endif
