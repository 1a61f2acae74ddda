/* Lines up the members of a window: their numbers, shapes and cores, in rank order. The first
 * window also pads the results and empties the index, which would be slow for one group. */
#include "collectives.h"
#include "window.h"

/* A band's tallies are 16 bits each: of all the better items, then of those in the same group. */
enum { TOPSEL_TALLY_WORDS = TOPSEL_BAND / 2 };

/* Each 32 work-items call this together, for the same tallies. */
TOPSEL_FUNC void topsel_add_tallies(TOPSEL_LOCAL uint32_t *tallies, const topsel_wins *counts) {
    TOPSEL_UNROLL
    for (uint32_t row = 0; row < TOPSEL_BAND; row += 2) {
        uint32_t pair = (uint32_t)counts[row] | (uint32_t)counts[row + 1] << 16;
#if TOPSEL_HAS_SHUFFLE
        pair = topsel_wave_reduce(TOPSEL_SCAN_SUM, pair);
        pair = TOPSEL_LOCAL_ID % 32 ? 0 : pair;
#endif
        if (pair)
            topsel_atomic_add(tallies + row / 2, pair);
    }
}

TOPSEL_FUNC uint32_t topsel_tally(TOPSEL_LOCAL const uint32_t *tallies, uint32_t row,
                                  bool in_group) {
    const uint32_t word = row / TOPSEL_BAND * TOPSEL_BAND + row % TOPSEL_BAND / 2;
    return tallies[word + (in_group ? TOPSEL_TALLY_WORDS : 0)] >> row % 2 * 16 & 0xFFFFU;
}

/* Loads `size` items that are `step` apart, and with `capped` their groups. Those past the list's
 * end rank after all. */
TOPSEL_FUNC void topsel_load_entrants(const topsel_result_params *params, topsel_pointer table,
                                      const topsel_ranking *list, uint32_t first, uint32_t step,
                                      uint32_t size, bool capped, uint64_t *items,
                                      uint32_t *groups) {
    TOPSEL_GLOBAL const uint64_t *at = list->last_words + first;
    topsel_pin(at);
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < size; ++i)
        items[i] = first + i * step < list->size ? at[i * step] : ~(uint64_t)0;
    /* One load for each, of the segment or the label's low word, so that all start together. */
    const topsel_grouping grouping = params->window.cap_grouping;
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < size; ++i) {
        const uint32_t number = (uint32_t)(first + i * step < list->size ? items[i] : items[0]);
        TOPSEL_GLOBAL const topsel_candidate *record = list->records + number;
        const bool by_segment = grouping.kind == TOPSEL_GROUP_BY_SEGMENT;
        groups[i] =
            capped ? *(by_segment ? &record->segment : TOPSEL_AS(uint32_t, &record->label)) : 0;
    }
    if (capped && grouping.kind == TOPSEL_GROUP_BY_MAP) {
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < size; ++i)
            groups[i] = (uint32_t)topsel_group_of(grouping, table, groups[i], 0);
    }
}

/* Adds to the tallies of each of `rows` items those that are better. Each 32 work-items take one
 * band of them, and a share of the list. */
TOPSEL_FUNC void topsel_count_rows(const topsel_result_params *params, topsel_pointer table,
                                   const topsel_ranking *list, uint32_t first, uint32_t rows,
                                   bool capped, TOPSEL_LOCAL uint32_t *tallies) {
    const uint32_t shift = topsel_ceil_log2(rows / TOPSEL_BAND), wave = TOPSEL_LOCAL_ID / 32;
    const uint32_t skipped = wave * TOPSEL_BAND & (rows - 1);
    uint32_t column = (wave >> shift) * 32 * TOPSEL_BAND_COLUMNS + TOPSEL_LOCAL_ID % 32;
    first += skipped;
    tallies += skipped;
    if ((column & ~31U) >= list->size || first >= list->size)
        return;
    uint64_t band[TOPSEL_BAND];
    uint32_t band_groups[TOPSEL_BAND];
    topsel_wins better[TOPSEL_BAND] = {0}, better_in_group[TOPSEL_BAND] = {0};
    topsel_load_entrants(params, table, list, first, 1, TOPSEL_BAND, capped, band, band_groups);
    TOPSEL_NO_UNROLL
    for (; column < list->size; column += (TOPSEL_GROUP_SIZE >> shift) * TOPSEL_BAND_COLUMNS) {
        uint64_t others[TOPSEL_BAND_COLUMNS];
        uint32_t groups[TOPSEL_BAND_COLUMNS];
        topsel_load_entrants(params, table, list, column, 32, TOPSEL_BAND_COLUMNS, capped, others,
                             groups);
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_BAND_COLUMNS; ++i) {
            TOPSEL_UNROLL
            for (uint32_t row = 0; row < TOPSEL_BAND; ++row) {
                if (others[i] < band[row])
                    better[row] += 1.0F;
                if ((others[i] < band[row]) & (groups[i] == band_groups[row]))
                    better_in_group[row] += 1.0F;
            }
        }
    }
    topsel_add_tallies(tallies, better);
    if (capped)
        topsel_add_tallies(tallies + TOPSEL_TALLY_WORDS, better_in_group);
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

/* The constants `later` and `may_cap` spare each kernel the registers of the others. */
TOPSEL_FUNC void topsel_line_up(const topsel_result_params *params,
                                const topsel_result_buffers *buffers, bool later, bool may_cap,
                                TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_pointer table = buffers->at[TOPSEL_RESULT_TABLE];
    const uint32_t image = topsel_shared_image(params->workers);
    const uint32_t worker = TOPSEL_GROUP_ID - image * params->workers;
    const topsel_ranking ranking = topsel_begin_step(params, buffers, image, false);
    const topsel_window window = topsel_open_window(params, buffers, &ranking);
    const topsel_kept_index index = topsel_open_index(params, buffers, &ranking, local_memory);
    TOPSEL_LOCAL uint32_t *tallies = TOPSEL_AS_LOCAL(uint32_t, index.levels + 1);
    topsel_ranking list = ranking;
    list.size = TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RESULT_COUNTERS])[image];
    const bool unsorted = !later && list.size <= params->window.counted;
    const bool capped = may_cap && list.size > params->window.cap;
    const uint32_t count = unsorted ? list.size : window.members, team = params->window.team;
    const bool searches = later && window.kept;
    uint32_t rows = TOPSEL_BAND;
    while (rows * params->workers * 3 < count * 2 && rows * team < TOPSEL_GROUP_SIZE)
        rows *= 2;
    /* From the end, since the first work-items have the most to count. */
    const uint32_t seat = TOPSEL_GROUP_SIZE - 1 - TOPSEL_LOCAL_ID;
    const uint32_t row = seat & (rows - 1), member = seat >> topsel_ceil_log2(rows);
    if (searches)
        TOPSEL_COPY_LEVELS(TOPSEL_AS_LOCAL, index.levels, TOPSEL_AS, &window.progress->levels);
    TOPSEL_NO_UNROLL
    for (uint32_t first = worker * rows; first < count; first += params->workers * rows) {
        if (seat < rows)
            tallies[seat] = 0;
        topsel_barrier();
        const bool works = member < (searches ? team : 1) && first + row < count;
        const uint32_t number =
            works ? (uint32_t)*topsel_ranked(&ranking, params->window.base + first + row) : 0;
        if (unsorted && capped) /* the constant gives it a loop of its own */
            topsel_count_rows(params, table, &list, first, rows, true, tallies);
        else if (unsorted)
            topsel_count_rows(params, table, &list, first, rows, false, tallies);
        topsel_overlap_rule rule = params->step.rule;
        topsel_shape shape = {{0, 0, 0, 0}, 0, 0, 0, 0, 0, 0, 0};
        if (works)
            shape = topsel_candidate_shape(&params->step, table, ranking.records + number, &rule);
        if (works && searches &&
            topsel_index_conflicts(&index, window.kept, false, &shape, rule, member, team))
            topsel_atomic_or(tallies + row, 1U);
        topsel_barrier();
        const uint32_t place = unsorted ? topsel_tally(tallies, row, false) : first + row;
        if (works && !member && place < window.members) {
            const bool beaten =
                unsorted ? capped && topsel_tally(tallies, row, true) >= params->window.cap
                         : tallies[row] != 0;
            window.numbers[place] = number;
            window.shapes[place] = shape;
            window.cores[place] = topsel_member_core(&shape, rule, beaten);
            window.summaries[place] = beaten ? TOPSEL_BEATEN : 0;
        }
        topsel_barrier();
    }
    if (later)
        return;
    /* Half way round, since the first groups have the members. */
    const uint32_t seats = params->workers * TOPSEL_GROUP_SIZE, middle = params->workers / 2;
    const uint32_t spare = (worker < middle ? worker + params->workers - middle : worker - middle) *
                               TOPSEL_GROUP_SIZE +
                           TOPSEL_LOCAL_ID;
    topsel_put_results(params, buffers, &ranking, 0, params->max_out, spare, seats);
    topsel_empty_buckets(&index, spare, seats);
}

TOPSEL_KERNEL void topsel_nms_line_up(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    topsel_line_up(&params, &buffers, false, false, TOPSEL_ARENA);
}

TOPSEL_KERNEL void topsel_nms_line_up_capped(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    topsel_line_up(&params, &buffers, false, true, TOPSEL_ARENA);
}

TOPSEL_KERNEL void topsel_nms_line_up_later(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    topsel_line_up(&params, &buffers, true, false, TOPSEL_ARENA);
}
