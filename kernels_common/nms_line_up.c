/* Lines up the members of a window: their numbers, shapes and cores, in rank order. The first
 * window also pads the results and empties the index, which would be slow for one group. */
#include "window.h"

/* Adds to the tally of each item of a band the items that are better. */
TOPSEL_FUNC void topsel_count_band(TOPSEL_GLOBAL const uint64_t *items, uint32_t count,
                                   uint32_t first, uint32_t column,
                                   TOPSEL_LOCAL uint32_t *tallies) {
    if (column >= count)
        return;
    uint64_t band[TOPSEL_BAND];
    float better[TOPSEL_BAND]; /* which spares a GPU's integer unit */
    TOPSEL_UNROLL
    for (uint32_t row = 0; row < TOPSEL_BAND; ++row) {
        band[row] = items[TOPSEL_MIN(first + row, count - 1)];
        better[row] = 0;
    }
    TOPSEL_NO_UNROLL
    for (; column < count; column += TOPSEL_GROUP_SIZE * TOPSEL_BAND_COLUMNS) {
        uint64_t others[TOPSEL_BAND_COLUMNS];
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_BAND_COLUMNS; ++i)
            others[i] = items[TOPSEL_MIN(column + 32 * i, count - 1)];
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_BAND_COLUMNS; ++i) {
            const float weight = column + 32 * i < count ? 1.0F : 0.0F;
            TOPSEL_UNROLL
            for (uint32_t row = 0; row < TOPSEL_BAND; ++row)
                if (others[i] < band[row])
                    better[row] += weight;
        }
    }
    TOPSEL_UNROLL
    for (uint32_t row = 0; row < TOPSEL_BAND; row += 2)
        topsel_atomic_add(tallies + row / 2,
                          (uint32_t)better[row] | (uint32_t)better[row + 1] << 16);
}

/* Groups are moved apart, so that few cores of different ones meet. Rounding is monotonic, so cores
 * of one group that met still do. Adding also leaves no negative zero. */
TOPSEL_FUNC topsel_bounds topsel_member_core(const topsel_shape *shape, topsel_overlap_rule rule,
                                             bool beaten) {
    const topsel_bounds core = topsel_core_bounds(shape, rule, rule.threshold * 0.5F);
    const float x = (float)(shape->group % 16) * 2048, y = (float)(shape->group / 16 % 16) * 2048;
    topsel_bounds moved = {core.x1 + x, core.y1 + y, core.x2 + x, core.y2 + y};
    if (beaten || topsel_shape_is_inert(shape)) {
        moved.x1 = TOPSEL_INFINITY;
        moved.x2 = -TOPSEL_INFINITY;
    }
    return moved;
}

TOPSEL_KERNEL void topsel_nms_line_up(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    const uint32_t image = topsel_shared_image(&params);
    const uint32_t worker = TOPSEL_GROUP_ID - image * params.workers;
    const topsel_ranking ranking = topsel_begin_step(&params, &buffers, image);
    const topsel_window window = topsel_open_window(&params, &buffers, &ranking);
    const topsel_kept_index index = topsel_open_index(&params, &buffers, &ranking, TOPSEL_ARENA);
    TOPSEL_LOCAL uint32_t *tallies = TOPSEL_AS_LOCAL(uint32_t, index.levels + 1);
    const uint32_t listed = TOPSEL_AS(uint32_t, TOPSEL_AT(sizes_in))[image];
    const bool unsorted = listed <= params.window.counted;
    const uint32_t count = unsorted ? listed : window.members, team = params.window.team;
    uint32_t rows = TOPSEL_BAND;
    while (rows * params.workers * 3 < count * 2 && rows * team < TOPSEL_GROUP_SIZE)
        rows *= 2;
    /* From the end, since the first work-items have the most to count. */
    const uint32_t seat = TOPSEL_GROUP_SIZE - 1 - TOPSEL_LOCAL_ID;
    const uint32_t row = seat & (rows - 1), member = seat >> topsel_ceil_log2(rows);
    if (window.kept)
        TOPSEL_COPY_LEVELS(TOPSEL_AS_LOCAL, index.levels, TOPSEL_AS, &window.progress->levels);
    TOPSEL_NO_UNROLL
    for (uint32_t first = worker * rows; first < count; first += params.workers * rows) {
        if (seat < rows)
            tallies[seat] = 0;
        topsel_barrier();
        const bool works = member < (window.kept ? team : 1) && first + row < count;
        const uint32_t number =
            works ? (uint32_t)*topsel_ranked(&ranking, params.window.base + first + row) : 0;
        TOPSEL_NO_UNROLL
        for (uint32_t band = 0; unsorted && band * TOPSEL_BAND < TOPSEL_MIN(rows, count - first);
             ++band)
            topsel_count_band(ranking.last_words, count, first + band * TOPSEL_BAND,
                              topsel_first_column(band), tallies + band * (TOPSEL_BAND / 2));
        topsel_overlap_rule rule = params.step.rule;
        topsel_shape shape = {{0, 0, 0, 0}, 0, 0, 0, 0, 0, 0, 0};
        if (works)
            shape = topsel_candidate_shape(&params.step, TOPSEL_AT(table), ranking.records + number,
                                           &rule);
        if (works && window.kept &&
            topsel_index_conflicts(&index, window.kept, false, &shape, rule, member, team))
            topsel_atomic_or(tallies + row, 1U);
        topsel_barrier();
        const uint32_t place = unsorted ? tallies[row / 2] >> row % 2 * 16 & 0xFFFFU : first + row;
        if (works && !member && place < window.members) {
            const bool beaten = !unsorted && tallies[row];
            window.numbers[place] = number;
            window.shapes[place] = shape;
            window.cores[place] = topsel_member_core(&shape, rule, beaten);
            window.summaries[place] = beaten ? TOPSEL_BEATEN : 0;
        }
        topsel_barrier();
    }
    const uint32_t spare = (params.workers - 1 - worker) * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID;
    topsel_put_results(&params, &buffers, &ranking, 0, params.max_out, spare,
                       params.workers * TOPSEL_GROUP_SIZE);
    if (!params.window.base)
        topsel_empty_buckets(&index, spare, params.workers * TOPSEL_GROUP_SIZE);
}
