/* Merge sort: teams sort pieces in local memory, then each pass merges pairs of runs. */
#include "collectives.h"
#include "local_sort.h"
#include "pieces.h"

TOPSEL_KERNEL void topsel_sort_pieces(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_seat seat = topsel_take_seat(&params);
    const topsel_row row = topsel_find_row(&params, seat.index);
    const topsel_sort_arena arena =
        topsel_sort_layout(params.group_rows, params.piece, TOPSEL_ITEM_WORDS);
    const uint32_t own = seat.column * (params.piece | 1);
    TOPSEL_LOCAL topsel_item *front =
        TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + arena.front) + own;
    TOPSEL_LOCAL topsel_item *back = TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + arena.back) + own;
    const uint32_t length = topsel_sorted_length(&params, &buffers, &row);
    const uint32_t passes = topsel_passes_after(&params, length);

    TOPSEL_EACH_PIECE (params, seat, begin, length) {
        const uint32_t count = TOPSEL_MIN(length - begin, params.piece);
        topsel_load_piece(&params, &buffers, &seat, &row, begin, count, front);
        topsel_barrier_global();
        TOPSEL_LOCAL const topsel_item *sorted =
            topsel_local_sort(front, back, count, seat.member, seat.team);
        topsel_store_piece(&params, &buffers, &seat, &row, begin,
                           seat.exists ? TOPSEL_MIN(count, params.keep) : 0, sorted, passes);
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
    const topsel_sort_arena arena = topsel_sort_layout(1, params.piece, TOPSEL_ITEM_WORDS);
    TOPSEL_LOCAL topsel_item *front = TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + arena.front);
    TOPSEL_LOCAL topsel_item *back = TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + arena.back);
    TOPSEL_LOCAL uint32_t *cuts = TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA + arena.counters);
    const topsel_seat seat = topsel_take_seat(&params);
    const topsel_row row = topsel_find_row(&params, seat.index);
    const uint32_t length = topsel_sorted_length(&params, &buffers, &row);
    const uint32_t run = params.run << params.pass;
    const uint32_t pairs = length > run ? topsel_ceil_div(length, 2 * run) : 0;
    const uint32_t passes_left = topsel_merge_passes(length, params.run) - params.pass - 1;
    const uint32_t useful = TOPSEL_MIN(run, params.keep);
    const uint32_t pair_tiles =
        topsel_ceil_div(TOPSEL_MIN(TOPSEL_MIN(2 * run, params.keep), length), params.piece);

    for (uint32_t tile = seat.worker; tile < pairs * pair_tiles; tile += params.workers) {
        const uint32_t start = tile / pair_tiles * 2 * run, rest = length - start;
        TOPSEL_GLOBAL const topsel_item *items =
            topsel_row_items(&params, &buffers, seat.index, passes_left + 1) + start;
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
        topsel_store_piece(&params, &buffers, &seat, &row, start + begin, count, back, passes_left);
    }
}

/* Copies the keys and payload to the outputs in their present order. */
TOPSEL_KERNEL void topsel_sort_copy(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    for (uint64_t e = (uint64_t)TOPSEL_GROUP_ID * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID;
         e < params.rows * params.axis; e += (uint64_t)TOPSEL_GROUP_COUNT * TOPSEL_GROUP_SIZE) {
        const uint32_t position = (uint32_t)(e % params.axis);
        const topsel_row row = topsel_find_row(&params, e / params.axis);
        const uint64_t bits = topsel_load_key(&params, &buffers, &row, position);
        topsel_store_result(&params, &buffers, &row, position,
                            topsel_key_item(&params, &buffers, &row, position, bits));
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
