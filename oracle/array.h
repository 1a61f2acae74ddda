/* Strided host tensors, and their elements as numbers. */
#ifndef TOPSEL_ORACLE_ARRAY_H
#define TOPSEL_ORACLE_ARRAY_H

#include <topsel/topsel.h>

typedef struct {
    uint8_t *zero;    /* element [0, 0, ...] */
    topsel_type type; /* 0 for opaque bytes */
    size_t element_bytes;
    int rank;
    int64_t shape[TOPSEL_MAX_RANK], strides[TOPSEL_MAX_RANK];
} host_array;

/* Zeroed memory. Checks have no use for a failure, so it ends the program. */
void *must_allocate(size_t count, size_t size);

int64_t array_count(const host_array *array);

/* Element `index`, counted in row-major order. */
uint8_t *array_at(const host_array *array, int64_t index);

/* Element `position` along `axis` of a row, the rows counted in row-major order. */
uint8_t *array_in_row(const host_array *array, int axis, int64_t row, int64_t position);

/* Exact for every type. */
long double number_read(const void *element, topsel_type type);

/* Rounds toward zero for the 16-bit floats and the integers, whose range `value` must be in. */
void number_write(void *element, topsel_type type, long double value);

bool type_is_float(topsel_type type);
long double type_extreme(topsel_type type, bool greatest);

#endif
