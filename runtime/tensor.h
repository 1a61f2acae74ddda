/* Element types, and a plan's own copy of a tensor's description. */
#ifndef TOPSEL_TENSOR_H
#define TOPSEL_TENSOR_H

#include "number.h"
#include "status.h"

typedef struct {
    uint32_t element_bytes, alignment;
    int rank;
    int64_t shape[TOPSEL_MAX_RANK];
    bool strided; /* else dense, whatever the shape becomes */
    int64_t strides[TOPSEL_MAX_RANK];
} topsel_form;

typedef struct {
    char text[TOPSEL_MAX_RANK * 22 + 3];
} topsel_shape_text;

topsel_shape_text topsel_print_shape(int rank, const int64_t *shape);

/* TOPSEL_FORMAT_* for a valid type. */
uint32_t topsel_type_format(topsel_type type);
topsel_key_order topsel_type_order(topsel_type type, bool largest);
uint64_t topsel_type_worst(topsel_type type, bool largest);

topsel_status topsel_check_type(const char *name, topsel_type type);
topsel_status topsel_check_index_type(const char *name, topsel_type type);

/* Checks `tensor`, whose rank must be in the given range, and copies it. */
topsel_status topsel_form_of(const char *name, const topsel_tensor *tensor, int least_rank,
                             int most_rank, topsel_form *form);

topsel_form topsel_dense_form(size_t element_bytes, int rank, const int64_t *shape);

/* Checks `*axis` against the form's rank, and makes it count from the front. */
topsel_status topsel_resolve_axis(const topsel_form *form, int *axis);

/* Applies a run's `shape`, if there is one, to the plan's form. */
topsel_status topsel_override_shape(const int64_t *shape, topsel_form *form);

/* Where a tensor's elements lie, in bytes. A dimension of one element has stride 0. */
typedef struct {
    int64_t strides[TOPSEL_MAX_RANK];
    int64_t origin; /* of element zero, from the lowest address */
    int64_t span;   /* from the lowest address to the end of the highest element; 0 if empty */
} topsel_extent;

/* `strides` overrides the form's, and may be NULL. Fails if a size overflows. */
topsel_status topsel_extent_of(const char *name, const topsel_form *form, const int64_t *strides,
                               topsel_extent *extent);

#endif
