/* Merge sort: groups sort pieces in local memory, then each pass merges pairs of runs. With p
 * passes still to go a row lies in ITEMS if p is even, else in SPARE, so it ends in ITEMS however
 * many passes its own length needs. */
#include "collectives.h"
#include "local_sort.h"
#include "rows.h"

TOPSEL_FUNC TOPSEL_GLOBAL topsel_item *topsel_row_items(const topsel_rank_params *params,
                                                        const topsel_rank_buffers *buffers,
                                                        uint64_t row, uint32_t passes_left) {
    const topsel_pointer items =
        passes_left % 2 ? buffers->at[TOPSEL_RANK_SPARE] : buffers->at[TOPSEL_RANK_ITEMS];
    return TOPSEL_AS(topsel_item, items) + row * params->length;
}

/* The positions to sort. Counted rows are never grouped, so one length serves a whole group. */
TOPSEL_FUNC uint32_t topsel_sorted_length(const topsel_rank_params *params,
                                          const topsel_rank_buffers *buffers, uint64_t index) {
    if (!params->counted)
        return params->length;
    const topsel_row row = topsel_find_row(params, index);
    return topsel_row_length(params, buffers, &row);
}

TOPSEL_FUNC topsel_item topsel_sort_load(const topsel_rank_params *params,
                                         const topsel_rank_buffers *buffers, uint64_t index,
                                         uint32_t position) {
    if (params->from_items)
        return topsel_row_items(params, buffers, index, 0)[position];
    const topsel_row row = topsel_find_row(params, index);
    if (position >= topsel_row_length(params, buffers, &row))
        return topsel_no_item();
    return topsel_key_item(params, buffers, &row, position,
                           topsel_load_key(params, buffers, &row, position));
}

TOPSEL_FUNC void topsel_sort_store(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, uint64_t index,
                                   uint32_t slot, topsel_item item, uint32_t passes_left) {
    if (passes_left || params->to_items) {
        topsel_row_items(params, buffers, index, passes_left)[slot] = item;
    } else {
        const topsel_row row = topsel_find_row(params, index);
        topsel_store_result(params, buffers, &row, slot, item);
    }
}

typedef struct {
    uint32_t row, position;
} topsel_place;

/* Numbers a tile's elements in memory order: across a chunk, along the axis, then chunk by chunk.
 */
TOPSEL_FUNC topsel_place topsel_tile_place(const topsel_rank_params *params, uint32_t element,
                                           uint32_t length) {
    topsel_place place = {0, element};
    if (params->group_rows > 1) {
        const uint32_t line = element / params->chunk, stack = line / length;
        place.row = stack * params->chunk + (element - line * params->chunk);
        place.position = line - stack * length;
    }
    return place;
}

TOPSEL_KERNEL void topsel_sort_pieces(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_sort_arena arena =
        topsel_sort_layout(params.group_rows * params.piece, TOPSEL_ITEM_WORDS);
    TOPSEL_LOCAL topsel_item *front = TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + arena.front);
    TOPSEL_LOCAL topsel_item *back = TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + arena.back);
    const uint64_t first_row = (uint64_t)(TOPSEL_GROUP_ID / params.workers) * params.group_rows;
    const uint32_t rows = (uint32_t)TOPSEL_MIN(params.rows - first_row, params.group_rows);
    const uint32_t length = topsel_sorted_length(&params, &buffers, first_row);
    const uint32_t pieces = topsel_ceil_div(length, params.piece);
    const uint32_t passes = topsel_merge_passes(length, params.piece);

    for (uint32_t piece = TOPSEL_GROUP_ID % params.workers; piece < pieces;
         piece += params.workers) {
        const uint32_t begin = piece * params.piece;
        const uint32_t count = TOPSEL_MIN(length - begin, params.piece);
        for (uint32_t e = TOPSEL_LOCAL_ID; e < params.group_rows * count; e += TOPSEL_GROUP_SIZE) {
            const topsel_place place = topsel_tile_place(&params, e, count);
            if (place.row < rows)
                front[place.row * count + place.position] = topsel_sort_load(
                    &params, &buffers, first_row + place.row, begin + place.position);
        }
        topsel_barrier_global();
        TOPSEL_LOCAL const topsel_item *sorted = topsel_local_sort(front, back, rows, count);
        const uint32_t kept = TOPSEL_MIN(count, params.keep);
        for (uint32_t e = TOPSEL_LOCAL_ID; e < params.group_rows * kept; e += TOPSEL_GROUP_SIZE) {
            const topsel_place place = topsel_tile_place(&params, e, kept);
            if (place.row < rows)
                topsel_sort_store(&params, &buffers, first_row + place.row, begin + place.position,
                                  sorted[place.row * count + place.position], passes);
        }
        topsel_barrier();
    }
}

/* Two sorted runs in global memory. */
typedef struct {
    TOPSEL_GLOBAL const topsel_item *left, *right;
    uint32_t left_count, right_count;
} topsel_run_pair;

/* Stores in cuts[0] and cuts[1] how many items of the left run come before places `begin` and
 * `end` of the merge. Each round narrows both searches by the number of probes. */
TOPSEL_FUNC void topsel_cut_runs(const topsel_run_pair *pair, uint32_t begin, uint32_t end,
                                 TOPSEL_LOCAL uint32_t *cuts) {
    const uint32_t side = TOPSEL_LOCAL_ID / TOPSEL_MERGE_PROBES;
    const uint32_t place = side ? end : begin, most = TOPSEL_MIN(place, pair->left_count);
    if (TOPSEL_LOCAL_ID % TOPSEL_MERGE_PROBES == 0 && side < 2)
        cuts[side] = place > pair->right_count ? place - pair->right_count : 0;
    topsel_barrier();
    /* The cut is in [cuts[side], cuts[side] + range]. */
    for (uint32_t range = TOPSEL_MIN(pair->left_count, pair->right_count); range;) {
        const uint32_t step = topsel_ceil_div(range, TOPSEL_MERGE_PROBES);
        const uint32_t probe = cuts[side % 2] + (TOPSEL_LOCAL_ID % TOPSEL_MERGE_PROBES + 1) * step;
        const bool reached = side < 2 && probe <= most &&
                             !topsel_item_less(pair->right[place - probe], pair->left[probe - 1]);
        topsel_barrier();
        if (reached)
            topsel_atomic_max(&cuts[side], probe);
        topsel_barrier();
        range = step - 1;
    }
}

/* Here `piece` is how many merged items a group makes at a time. */
TOPSEL_KERNEL void topsel_sort_merge(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_sort_arena arena = topsel_sort_layout(params.piece, TOPSEL_ITEM_WORDS);
    TOPSEL_LOCAL topsel_item *front = TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + arena.front);
    TOPSEL_LOCAL topsel_item *back = TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + arena.back);
    TOPSEL_LOCAL uint32_t *cuts = TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA + arena.counters);
    const uint64_t row = TOPSEL_GROUP_ID / params.workers;
    const uint32_t length = topsel_sorted_length(&params, &buffers, row);
    const uint32_t run = params.run << params.pass;
    const uint32_t pairs = length > run ? topsel_ceil_div(length, 2 * run) : 0;
    const uint32_t passes_left = topsel_merge_passes(length, params.run) - params.pass - 1;
    const uint32_t useful = TOPSEL_MIN(run, params.keep);
    const uint32_t pair_tiles =
        topsel_ceil_div(TOPSEL_MIN(TOPSEL_MIN(2 * run, params.keep), length), params.piece);

    for (uint32_t tile = TOPSEL_GROUP_ID % params.workers; tile < pairs * pair_tiles;
         tile += params.workers) {
        const uint32_t start = tile / pair_tiles * 2 * run, rest = length - start;
        TOPSEL_GLOBAL const topsel_item *items =
            topsel_row_items(&params, &buffers, row, passes_left + 1) + start;
        const topsel_run_pair pair = {items, items + TOPSEL_MIN(run, rest),
                                      TOPSEL_MIN(rest, useful),
                                      TOPSEL_MIN(rest - TOPSEL_MIN(run, rest), useful)};
        const uint32_t total = TOPSEL_MIN(pair.left_count + pair.right_count, params.keep);
        const uint32_t begin = TOPSEL_MIN(tile % pair_tiles * params.piece, total);
        const uint32_t count = TOPSEL_MIN(total - begin, params.piece);
        topsel_cut_runs(&pair, begin, begin + count, cuts);
        const uint32_t cut = cuts[0], middle = cuts[1] - cut;
        for (uint32_t i = TOPSEL_LOCAL_ID; i < count; i += TOPSEL_GROUP_SIZE)
            front[i] =
                *(i < middle ? pair.left + (cut + i) : pair.right + (begin - cut + i - middle));
        topsel_barrier();
        for (uint32_t first = TOPSEL_LOCAL_ID * TOPSEL_MERGE_ITEMS; first < count;
             first += TOPSEL_GROUP_SIZE * TOPSEL_MERGE_ITEMS)
            topsel_merge_share(front, middle, count, first, back);
        topsel_barrier();
        for (uint32_t i = TOPSEL_LOCAL_ID; i < count; i += TOPSEL_GROUP_SIZE)
            topsel_sort_store(&params, &buffers, row, start + begin + i, back[i], passes_left);
    }
}

/* Copies the keys and payload to the outputs in their present order. */
TOPSEL_KERNEL void topsel_sort_copy(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    for (uint64_t e = (uint64_t)TOPSEL_GROUP_ID * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID;
         e < params.rows * params.axis; e += (uint64_t)TOPSEL_GROUP_COUNT * TOPSEL_GROUP_SIZE) {
        const uint32_t position = (uint32_t)(e % params.axis);
        topsel_sort_store(&params, &buffers, e / params.axis, position,
                          topsel_make_item(0, 0, position), 0);
    }
}

/* One group clamps each offset to between the largest before it and the axis length. */
TOPSEL_KERNEL void topsel_sort_offsets(TOPSEL_PARAMS(topsel_offsets_params) params,
                                       TOPSEL_BUFFER(raw), TOPSEL_BUFFER(clamped),
                                       TOPSEL_ARENA_ARGUMENT) {
    const uint32_t share = TOPSEL_MIN(topsel_ceil_div(params.count, TOPSEL_GROUP_SIZE), 8U);
    TOPSEL_GLOBAL uint32_t *clamped = TOPSEL_AS(uint32_t, TOPSEL_AT(clamped));
    uint32_t largest = 0;
    for (uint32_t base = 0; base < params.count; base += TOPSEL_GROUP_SIZE * share) {
        const uint32_t first = base + TOPSEL_LOCAL_ID * share;
        const uint32_t end = TOPSEL_MIN(first + share, params.count);
        uint32_t running = largest;
        for (uint32_t i = first; i < end; ++i) {
            const uint32_t offset =
                topsel_load_length(TOPSEL_AT(raw) + i * params.step, params.bytes, params.most);
            clamped[i] = running = TOPSEL_MAX(running, offset);
        }
        const topsel_prefix prefix =
            topsel_group_scan(TOPSEL_SCAN_MAX, running, TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA));
        for (uint32_t i = first; i < end; ++i)
            clamped[i] = TOPSEL_MAX(clamped[i], prefix.before);
        largest = prefix.total;
    }
}
