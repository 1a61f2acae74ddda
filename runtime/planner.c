#include "planner.h"

#include "basics.h"

static uint32_t local_bytes(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint32_t piece) {
    return problem->local_bytes ? problem->local_bytes(problem, limits, chunk, piece) : 0;
}

static bool fits(const topsel_tiling_problem *problem, const topsel_limits *limits, uint32_t chunk,
                 uint32_t piece) {
    return (!problem->max_piece || piece <= problem->max_piece) &&
           topsel_fits(limits, local_bytes(problem, limits, chunk, piece));
}

/* The longest piece of the axis that fits beside `chunk`; 0 if none does. */
static uint32_t longest_piece(const topsel_tiling_problem *problem, const topsel_limits *limits,
                              uint32_t chunk) {
    uint32_t longest = 0, most = problem->axis;
    while (longest < most) {
        const uint32_t piece = most - (most - longest) / 2;
        if (fits(problem, limits, chunk, piece))
            longest = piece;
        else
            most = piece - 1;
    }
    return longest;
}

static uint64_t busy_units(const topsel_tiling *tiling, const topsel_limits *limits) {
    return TOPSEL_MIN(tiling->tiles, limits->compute_units);
}

/* Splits as often as local memory demands, and then as often as idle compute units justify. Only
 * a chunk of 1 may be squeezed below the strategy's shortest piece. */
static uint32_t split_piece(const topsel_tiling_problem *problem, const topsel_limits *limits,
                            uint32_t chunk, uint64_t whole_tiles) {
    const uint32_t longest = longest_piece(problem, limits, chunk);
    if (chunk > 1 && longest < TOPSEL_MIN(problem->min_piece, problem->axis))
        return 0;
    const uint64_t wanted = topsel_ceil_div64(limits->compute_units, whole_tiles);
    const uint32_t worthwhile = TOPSEL_MAX(problem->axis / problem->min_piece, 1U);
    const uint32_t even = topsel_ceil_div(problem->axis, (uint32_t)TOPSEL_MIN(wanted, worthwhile));
    return TOPSEL_MIN(longest, even);
}

/* A later candidate must do better to win, so ties go to whole axes and then to larger chunks. */
static void weigh_chunks(const topsel_tiling_problem *problem, const topsel_limits *limits,
                         bool split, topsel_tilings *result) {
    uint32_t previous = 0;
    for (uint32_t line = TOPSEL_MAX(limits->line_bytes / problem->element_bytes, 1U); line;
         line /= 2) {
        const uint32_t chunk = (uint32_t)TOPSEL_MIN(line, problem->inner);
        if (chunk == previous)
            continue;
        previous = chunk;
        const uint64_t whole_tiles = problem->outer * topsel_ceil_div64(problem->inner, chunk);
        const uint32_t piece =
            split ? split_piece(problem, limits, chunk, whole_tiles) : problem->axis;
        if (split && (piece == 0 || piece == problem->axis))
            continue;
        const uint32_t splits = topsel_ceil_div(problem->axis, piece);
        const bool bounded = !problem->max_piece || piece <= problem->max_piece;
        const topsel_tiling tiling = {chunk, piece, splits,
                                      bounded ? local_bytes(problem, limits, chunk, piece) : 0,
                                      whole_tiles * splits};
        const bool fitting = fits(problem, limits, chunk, piece);
        if (fitting &&
            (result->best < 0 || busy_units(&tiling, limits) >
                                     busy_units(&result->candidates[result->best].tiling, limits)))
            result->best = result->count;
        result->candidates[result->count].tiling = tiling;
        result->candidates[result->count++].fits = fitting;
    }
}

topsel_tilings topsel_plan_tiling(const topsel_tiling_problem *problem,
                                  const topsel_limits *limits) {
    topsel_tiling_problem filled = *problem;
    filled.outer = TOPSEL_MAX(problem->outer, 1U);
    filled.axis = TOPSEL_MAX(problem->axis, 1U);
    filled.inner = TOPSEL_MAX(problem->inner, 1U);
    topsel_tilings result = {.best = -1};
    weigh_chunks(&filled, limits, false, &result);
    const bool device_is_busy =
        result.best >= 0 && result.candidates[result.best].tiling.tiles >= limits->compute_units;
    if (filled.min_piece && !device_is_busy)
        weigh_chunks(&filled, limits, true, &result);
    return result;
}

uint32_t topsel_group_size(const topsel_limits *limits, uint64_t wanted) {
    const uint32_t size = topsel_ceil_pow2((uint32_t)TOPSEL_MIN(wanted, limits->max_group));
    return TOPSEL_MAX(size, limits->min_group);
}
