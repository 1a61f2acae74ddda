/* What the gather kernel is told. */
#ifndef TOPSEL_GATHER_PARAMS_H
#define TOPSEL_GATHER_PARAMS_H

#include "basics.h"

enum {
    TOPSEL_GATHER_TABLES = 4,
    TOPSEL_GATHER_DIMS = 6,
    TOPSEL_GATHER_WIDEST = 16,
    TOPSEL_GATHER_SCRAPS = 3,
    TOPSEL_GATHER_UNITS = 4 /* in a scrap, at most */
};

/* Byte strides. */
typedef struct {
    int64_t batch, row, inner[TOPSEL_GATHER_DIMS];
} topsel_gather_strides;

/* A row is runs of units that are contiguous in both tensors. A run is dealt into scraps, a unit to
 * each in turn, so that neighbouring work-items move neighbours. */
typedef struct {
    topsel_gather_strides from, to;
    uint64_t run_units, run_scraps, row_scraps;
    uint32_t size[TOPSEL_GATHER_DIMS]; /* these number the runs, innermost first */
    uint32_t dims, rows;
    uint32_t unit;                   /* the widest access that the strides allow */
    uint32_t group_rows, row_groups; /* one of them is 1 */
    uint32_t width_inverse;          /* of the scraps that a group has in each row */
} topsel_gather_table;

typedef struct {
    int64_t index_batch_stride, index_pick_stride;
    uint32_t batch, picks, picks_inverse, index_bytes;
    uint32_t depth; /* scraps for each work-item: 1, or the most */
    uint32_t first_group[TOPSEL_GATHER_TABLES];
    topsel_gather_table tables[TOPSEL_GATHER_TABLES];
} topsel_gather_params;

TOPSEL_FUNC uint32_t topsel_scrap_units(uint32_t unit) {
    return TOPSEL_MIN(TOPSEL_GATHER_WIDEST / unit, (uint32_t)TOPSEL_GATHER_UNITS);
}

/* Multiplying by this divides any number whose product with the divisor is below 2^31. */
TOPSEL_FUNC uint32_t topsel_inverse(uint32_t divisor) {
    return topsel_ceil_div(1U << 31, divisor);
}

#endif
