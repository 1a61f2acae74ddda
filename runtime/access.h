/* Checks the buffers of a run: their sizes, their alignment, and that nothing written overlaps
 * anything else. Bind the outputs first, then the inputs. */
#ifndef TOPSEL_ACCESS_H
#define TOPSEL_ACCESS_H

#include "footprint.h"

typedef enum {
    TOPSEL_READ = 0,
    TOPSEL_WRITE = 1,
    TOPSEL_OPTIONAL = 2,
    TOPSEL_MAY_BE_OUTPUT = 4 /* an input that is copied before any output is written */
} topsel_use;

/* A tensor as kernels see it. An absent or empty one has a NULL handle. */
typedef struct {
    topsel_buffer buffer;             /* its offset is that of element zero */
    int64_t strides[TOPSEL_MAX_RANK]; /* in bytes */
} topsel_operand;

typedef struct {
    const char *name;
    const void *space; /* footprints of different spaces never overlap */
    topsel_footprint footprint;
} topsel_claim;

typedef struct {
    bool planning; /* there are no buffers yet, so only sizes are checked */
    bool flat_addresses;
    uint64_t max_allocation;
    int written_count;
    topsel_claim written[TOPSEL_MAX_TABLES + 1]; /* the workspace comes first */
} topsel_access;

/* Checks the caller's workspace, and trims `*workspace` to an aligned start. */
topsel_status topsel_bind_workspace(topsel_access *access, size_t needed, topsel_buffer *workspace);

/* `name` must outlive `access`. */
topsel_status topsel_bind(topsel_access *access, const char *name, const topsel_form *form,
                          topsel_data data, unsigned use, topsel_operand *operand);

enum { TOPSEL_WORKSPACE_ALIGNMENT = 128 };

#endif
