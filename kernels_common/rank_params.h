/* What the top-k and sort kernels are told, and how they lay out local memory. */
#ifndef TOPSEL_RANK_PARAMS_H
#define TOPSEL_RANK_PARAMS_H

#include "number.h"

enum {
    TOPSEL_ROW_DIMS = 7,
    TOPSEL_MERGE_ITEMS = 5,  /* for each work-item; odd, so that neighbours use different banks */
    TOPSEL_MERGE_PROBES = 32 /* work-items that look for each end of a merged tile */
};

/* The kernels' buffers, in order. Any may be absent. */
enum {
    TOPSEL_RANK_KEYS,
    TOPSEL_RANK_LENGTHS,
    TOPSEL_RANK_TIES, /* top-k's input indices */
    TOPSEL_RANK_PAYLOAD,
    TOPSEL_RANK_KEYS_OUT,
    TOPSEL_RANK_INDICES_OUT,
    TOPSEL_RANK_PAYLOAD_OUT,
    TOPSEL_RANK_TENSORS,
    TOPSEL_RANK_OFFSETS = TOPSEL_RANK_TENSORS, /* clamped, as uint32 */
    TOPSEL_RANK_ITEMS,
    TOPSEL_RANK_SPARE,
    TOPSEL_RANK_BUFFERS
};

/* Byte strides: along the ranked axis, and along the dimensions that number the rows. */
typedef struct {
    int64_t step;
    int64_t stride[TOPSEL_ROW_DIMS];
} topsel_walk;

typedef struct {
    uint64_t rows;
    uint64_t size[TOPSEL_ROW_DIMS]; /* innermost first */
    topsel_walk walk[TOPSEL_RANK_TENSORS];
    topsel_key_order order;
    uint64_t pad_bits; /* the key of a slot that no element fills */
    uint32_t dims;
    uint32_t axis;   /* elements in a row of the keys */
    uint32_t length; /* positions to rank in each row; those past the axis are empty */
    uint32_t keep;   /* only this many of the best are wanted */
    uint32_t key_bytes, length_bytes, tie_bytes, index_bytes, payload_bytes;
    uint32_t offset_count;
    uint32_t from_items; /* read items from the workspace, not keys from the tensor */
    uint32_t to_items;   /* leave items in the workspace, not results in the outputs */
    uint32_t counted;    /* rows end at their lengths, and nothing is padded */

    uint32_t chunk;      /* rows that are neighbours in memory, and are read side by side */
    uint32_t group_rows; /* rows that one group takes */
    uint32_t piece;      /* positions that it takes at a time */
    uint32_t workers;    /* groups that share the same rows */
    uint32_t digit_bits; /* radix select */
    uint32_t run, pass;  /* merge: the length of a sorted run before the first pass, and the pass */
} topsel_rank_params;

typedef struct {
    int64_t step;
    uint32_t count, bytes, most;
} topsel_offsets_params;

TOPSEL_FUNC uint32_t topsel_merge_passes(uint32_t length, uint32_t run) {
    return topsel_ceil_log2(topsel_ceil_div(length, run));
}

typedef struct {
    uint32_t front, back, counters, bytes;
} topsel_sort_arena;

TOPSEL_FUNC topsel_sort_arena topsel_sort_layout(uint32_t items, uint32_t item_words) {
    topsel_sort_arena arena = {0, 0, 0, 0};
    arena.front = topsel_arena_take(&arena.bytes, items * item_words * 8);
    arena.back = topsel_arena_take(&arena.bytes, items * item_words * 8);
    arena.counters = topsel_arena_take(&arena.bytes, 16);
    return arena;
}

/* A row's progress in radix select. */
typedef struct {
    uint32_t wanted; /* still to be found under the prefix; 0 once the cut is known */
    uint32_t base;   /* where the row starts in a scan of all the histograms */
    uint32_t taken;
} topsel_select_state;

typedef struct {
    uint32_t cuts, states, histograms, scan, bytes;
} topsel_select_arena;

/* Histograms are one word longer than their bins, so that rows use different banks. */
TOPSEL_FUNC topsel_select_arena topsel_select_layout(uint32_t rows, uint32_t digit_bits,
                                                     uint32_t item_words, uint32_t group_size) {
    topsel_select_arena arena = {0, 0, 0, 0, 0};
    arena.cuts = topsel_arena_take(&arena.bytes, rows * item_words * 8);
    arena.states = topsel_arena_take(&arena.bytes, rows * (uint32_t)sizeof(topsel_select_state));
    arena.histograms = topsel_arena_take(&arena.bytes, rows * ((1U << digit_bits) + 1) * 4);
    arena.scan = topsel_arena_take(&arena.bytes, topsel_scan_bytes(group_size));
    return arena;
}

#endif
