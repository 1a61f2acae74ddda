/* The constants that a plan keeps in device memory, as the host gathers them. */
#ifndef TOPSEL_TABLE_H
#define TOPSEL_TABLE_H

#include "status.h"

/* Starts as zeros. Its owner frees `bytes`. */
typedef struct {
    uint8_t *bytes;
    size_t size;
} topsel_table;

/* Appends `count` 32-bit words, and gives their offset. That is never 0, which means "absent". */
topsel_status topsel_table_add(topsel_table *table, const void *words, size_t count,
                               uint32_t *offset);

#endif
