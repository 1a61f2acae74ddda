/* The tiling planner: a pure function of a problem and a device's limits. See docs/planner.md. */
#ifndef TOPSEL_PLANNER_H
#define TOPSEL_PLANNER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t local_bytes, local_reserve, line_bytes;
    uint32_t compute_units;
    uint32_t min_group, max_group; /* powers of two */
    uint32_t capabilities;
} topsel_limits;

typedef struct topsel_tiling_problem topsel_tiling_problem;

/* A tensor [outer, axis, inner]. A tile is `piece` places of the axis by `chunk` of inner. */
struct topsel_tiling_problem {
    uint64_t outer, inner;
    uint32_t axis, element_bytes;
    uint32_t min_piece; /* the shortest worth a group of its own; 0 if the axis cannot be split */
    uint32_t max_piece; /* 0 if only local memory bounds it */
    /* A tile's peak; it never falls as the piece grows. NULL means none. */
    uint32_t (*local_bytes)(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece);
    const void *job; /* for `local_bytes` */
};

typedef struct {
    uint32_t chunk, piece, splits, local_bytes;
    uint64_t tiles;
} topsel_tiling;

/* The local bytes of a tile that is too large for another reason. */
#define TOPSEL_NEVER_FITS UINT32_MAX

enum { TOPSEL_MAX_TILINGS = 16 };

/* Every candidate that the planner weighed. */
typedef struct {
    struct {
        topsel_tiling tiling;
        bool fits;
    } candidates[TOPSEL_MAX_TILINGS];
    int count, best; /* best is -1 if none fits */
} topsel_tilings;

topsel_tilings topsel_plan_tiling(const topsel_tiling_problem *problem,
                                  const topsel_limits *limits);

static inline bool topsel_fits(const topsel_limits *limits, uint32_t local_bytes) {
    return (uint64_t)local_bytes + limits->local_reserve <= limits->local_bytes;
}

/* Whether these are the limits of solo kernels, whose groups are one work-item. */
static inline bool topsel_is_solo(const topsel_limits *limits) {
    return limits->max_group == 1;
}

/* The group size for work that could keep `wanted` work-items busy. */
uint32_t topsel_group_size(const topsel_limits *limits, uint64_t wanted);

static inline uint64_t topsel_ceil_div64(uint64_t count, uint64_t divisor) {
    return count ? (count - 1) / divisor + 1 : 0;
}

#endif
