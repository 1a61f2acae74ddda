/* What the top-k and sort kernels are told, and how they lay out local memory. */
#ifndef TOPSEL_RANK_PARAMS_H
#define TOPSEL_RANK_PARAMS_H

#include "number.h"

enum {
    TOPSEL_ROW_DIMS = 7,
    TOPSEL_VECTOR = 4,      /* neighbouring positions that one work-item holds */
    TOPSEL_HELD_RANKS = 32, /* a work-item holds this many narrow keys of a tensor, */
    TOPSEL_HELD_ITEMS = 8,  /* or this many whole items */
    TOPSEL_BOUND_CELLS = 64,
    TOPSEL_MAX_PARTS = 8,
    TOPSEL_CROWDED_BUCKET = 160, /* more items than this are not ranked by counting */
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
    TOPSEL_RANK_ITEMS,   /* the list that a top-k kernel writes; where a sort starts and ends */
    TOPSEL_RANK_SPARE,   /* the list that a top-k kernel reads; a sort's second buffer */
    TOPSEL_RANK_COUNTS,  /* how many items the sieve found for each row of SPARE */
    TOPSEL_RANK_TALLIES, /* the same for ITEMS, or the histograms of a wide radix select */
    TOPSEL_RANK_BOUNDS,  /* TOPSEL_BOUND_CELLS items for each row */
    TOPSEL_RANK_BUFFERS
};

/* Where each row notes the places of elements, and ranks a few items by counting. */
typedef struct {
    uint32_t picks, noted, items, places, bytes;
} topsel_notes_arena;

/* A radix select's own part of local memory, which follows the notes. */
typedef struct {
    uint32_t lows, highs, states, histograms, scan, bytes;
} topsel_select_arena;

typedef struct {
    uint32_t facts, counters, scan, front, back, bytes;
} topsel_bucket_arena;

/* Byte strides: along the ranked axis, and along the dimensions that number the rows. */
typedef struct {
    int64_t step, outer;
    int64_t stride[TOPSEL_ROW_DIMS - 1]; /* of the dimensions inside the outermost */
} topsel_walk;

typedef struct {
    uint64_t rows;
    uint64_t size[TOPSEL_ROW_DIMS]; /* innermost first */
    topsel_walk walk[TOPSEL_RANK_TENSORS];
    topsel_key_order order;
    uint64_t pad_bits; /* the key of a slot that no element fills */
    /* For narrow keys: a word full of the key that none ranks after, and that key's rank. */
    uint32_t filler, last_rank;
    uint32_t dims;
    uint32_t axis;   /* elements in a row of the keys */
    uint32_t length; /* positions to rank in each row; those past the axis are empty */
    uint32_t keep;   /* only this many of the best are wanted */
    uint32_t key_bytes, length_bytes, tie_bytes, index_bytes, payload_bytes;
    uint32_t offset_count;
    uint32_t from_items; /* read items from the workspace, not keys from the tensor */
    uint32_t to_items;   /* leave items in the workspace, not results in the outputs */
    uint32_t counted;    /* rows end at their lengths, and nothing is padded */

    uint32_t aligned; /* the keys of every row are adjacent, and the rows a vector apart */

    /* A group has a team of work-items for each of its rows. Neighbouring work-items are in the
     * teams of one chunk: rows that are neighbours in memory. */
    uint32_t group_rows, chunk_shift, team_shift;
    uint32_t workers; /* groups that share the same rows */
    uint32_t vectors; /* that a work-item holds at a time; its team's are a tile */

    uint32_t listed;     /* the pitch of SPARE, for top-k */
    uint32_t room;       /* the pitch of ITEMS, for top-k */
    uint32_t noted;      /* places that a row can note in local memory */
    uint32_t staged;     /* items that it can rank there by counting */
    uint32_t in_order;   /* radix select sorts what it selects */
    uint32_t sorts;      /* so do buckets */
    uint32_t cells;      /* the parts of a tile or a sample whose best items give a bound */
    uint32_t part_shift; /* cells are ranked within 2^this parts, each for its share of k */
    uint32_t samples;    /* in a row, or in each of its cells */
    uint32_t stratum;    /* 2^32 over the samples */
    /* The host works these out, which saves each work-item doing so. */
    topsel_notes_arena notes;
    topsel_select_arena selection;
    topsel_bucket_arena buckets;
    uint32_t digit_bits, passes, may_pad;

    uint32_t piece;     /* sort: positions that a team takes at a time */
    uint32_t bins;      /* buckets: a multiple of four for each work-item */
    uint32_t run, pass; /* merge: the length of a sorted run before the first pass, and the pass */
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

/* Rows are an odd number of items apart, so that they use different banks. */
TOPSEL_FUNC topsel_sort_arena topsel_sort_layout(uint32_t rows, uint32_t length,
                                                 uint32_t item_words) {
    topsel_sort_arena arena = {0, 0, 0, 0};
    arena.front = topsel_arena_take(&arena.bytes, rows * (length | 1) * item_words * 8);
    arena.back = topsel_arena_take(&arena.bytes, rows * (length | 1) * item_words * 8);
    arena.counters = topsel_arena_take(&arena.bytes, 16);
    return arena;
}

/* Two lists of items, and the buckets. The counters have four more words at each end. */
TOPSEL_FUNC topsel_bucket_arena topsel_bucket_layout(uint32_t front, uint32_t back, uint32_t bins,
                                                     uint32_t group_size) {
    topsel_bucket_arena arena = {0, 0, 0, 0, 0, 0};
    arena.facts = topsel_arena_take(&arena.bytes, 32);
    arena.counters = topsel_arena_take(&arena.bytes, (bins + 8) * 4) + 16;
    arena.scan = topsel_arena_take(&arena.bytes, topsel_scan_bytes(group_size));
    arena.front = topsel_arena_take(&arena.bytes, front * 8);
    arena.back = topsel_arena_take(&arena.bytes, back * 8);
    return arena;
}

/* A row's progress in radix select. */
typedef struct {
    uint32_t wanted;           /* still to be found under the prefix; 0 once the cut is known */
    uint32_t base;             /* where the row starts in a scan of all the histograms */
    uint32_t chosen, doubtful; /* found so far */
} topsel_select_state;

/* Rows are an odd number of entries apart, so that they use different banks. */
TOPSEL_FUNC topsel_notes_arena topsel_notes_layout(uint32_t rows, uint32_t noted, uint32_t staged,
                                                   uint32_t item_words) {
    topsel_notes_arena arena = {0, 0, 0, 0, 16};
    arena.picks = topsel_arena_take(&arena.bytes, rows * (TOPSEL_MAX_PARTS + 1) * 4);
    arena.noted = topsel_arena_take(&arena.bytes, rows * (noted | 1) * 4);
    arena.items = topsel_arena_take(&arena.bytes, rows * (staged | 1) * item_words * 8);
    arena.places = topsel_arena_take(&arena.bytes, rows * (staged | 1) * 4);
    return arena;
}

/* A histogram has four more words than bins: one counts the items that are not
 * under the prefix, and they put rows in different banks. */
TOPSEL_FUNC topsel_select_arena topsel_select_layout(const topsel_rank_params *params,
                                                     uint32_t item_words) {
    const uint32_t rows = params->group_rows;
    topsel_select_arena arena = {0, 0, 0, 0, 0, params->notes.bytes};
    arena.states = topsel_arena_take(&arena.bytes, rows * (uint32_t)sizeof(topsel_select_state));
    arena.lows = topsel_arena_take(&arena.bytes, rows * item_words * 8);
    arena.highs = topsel_arena_take(&arena.bytes, rows * item_words * 8);
    arena.histograms = topsel_arena_take(&arena.bytes, rows * ((1U << params->digit_bits) + 4) * 4);
    arena.scan = topsel_arena_take(&arena.bytes, topsel_scan_bytes(rows << params->team_shift));
    return arena;
}

#endif
