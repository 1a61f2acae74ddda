/* Whether strided tensors share bytes. */
#ifndef TOPSEL_FOOTPRINT_H
#define TOPSEL_FOOTPRINT_H

#include "tensor.h"

/* The bytes start + i[0] * strides[0] + ..., for each i[d] below sizes[d]. Strides are positive
 * and rising; one of the dimensions is the bytes of an element. */
typedef struct {
    uint64_t start;
    int dims;
    int64_t sizes[TOPSEL_MAX_RANK + 1], strides[TOPSEL_MAX_RANK + 1];
} topsel_footprint;

/* For a tensor that is not empty, and whose lowest address is `start`. */
topsel_footprint topsel_footprint_of(const topsel_form *form, const topsel_extent *extent,
                                     uint64_t start);

/* Each says yes for nested layouts that are distinct, as arrays of structs and slices are, and no
 * where it cannot tell. */
bool topsel_elements_are_distinct(const topsel_form *form, const topsel_extent *extent);
bool topsel_footprints_are_disjoint(const topsel_footprint *a, const topsel_footprint *b);

#endif
