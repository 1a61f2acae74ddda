/* What the top-k and sort kernels are told, and how they lay out local memory. */
#ifndef TOPSEL_RANK_PARAMS_H
#define TOPSEL_RANK_PARAMS_H

#include "number.h"
#include "split_params.h"

enum {
    TOPSEL_ROW_DIMS = 7,
    TOPSEL_VECTOR = 4,      /* neighbouring positions that one work-item holds */
    TOPSEL_HELD_RANKS = 32, /* a work-item holds this many narrow keys of a tensor, */
    TOPSEL_HELD_ITEMS = 8,  /* or this many whole items */
    TOPSEL_BOUND_CELLS = 64,
    TOPSEL_MAX_PARTS = 8,
    TOPSEL_NARROW_HAND =
        8, /* items of one word that a work-item ranks at once; of more, a vector */
    TOPSEL_SOLO_HANDS = 1024, /* that a solo work-item has, which is as many as the widest group */
    TOPSEL_MAX_WAYS = 256,    /* runs in a merge */
    TOPSEL_CROWDED_BUCKET = 160, /* more items than this are not ranked by counting */
    TOPSEL_BUCKET_COUNTERS = 16, /* their offset */
    TOPSEL_SPARE_SLOTS = 32,
    TOPSEL_SOLO_RIVALS = 4,
    TOPSEL_LANES = 16,       /* rows that a solo work-item takes abreast, */
    TOPSEL_LANE_PLACES = 32, /* and the places of each that it loads at a time */
    TOPSEL_LARGE_BIN = 16    /* slots, from which a bin has a pivot */
};

/* The kernels' buffers, in order. Any may be absent. */
enum {
    TOPSEL_RANK_KEYS,
    TOPSEL_RANK_LENGTHS,
    TOPSEL_RANK_TIES, /* top-k's input indices */
    TOPSEL_RANK_PAYLOAD,
    TOPSEL_RANK_KEYS_OUT,
    TOPSEL_RANK_INDICES_OUT,
    TOPSEL_RANK_PAYLOAD_OUT = TOPSEL_RANK_INDICES_OUT, /* no job has both */
    TOPSEL_RANK_TENSORS,
    TOPSEL_RANK_OFFSETS = TOPSEL_RANK_TENSORS, /* clamped, as uint32 */
    TOPSEL_RANK_ITEMS,   /* the list that a kernel writes; where a sort of a list starts and ends */
    TOPSEL_RANK_SPARE,   /* the list that a kernel reads */
    TOPSEL_RANK_COUNTS,  /* how many items the sieve found for each row of SPARE */
    TOPSEL_RANK_TALLIES, /* the same for ITEMS; a wide radix select's histograms; a merge's cuts */
    TOPSEL_RANK_BOUNDS,  /* TOPSEL_BOUND_CELLS items for each row; a merge's sorted samples */
    TOPSEL_RANK_BUFFERS,
    /* A splitting sort has no lists. Its table of bins is TALLIES. */
    TOPSEL_RANK_SAMPLE_KEYS = TOPSEL_RANK_BOUNDS,
    TOPSEL_RANK_SAMPLE_INDICES = TOPSEL_RANK_COUNTS,
    TOPSEL_RANK_PART_STARTS = TOPSEL_RANK_SPARE
};

/* Where each row notes the places of elements, and ranks a few items by counting. */
typedef struct {
    uint32_t picks, noted, items, places, bytes;
} topsel_notes_arena;

/* A radix select's own part of local memory, which follows the notes. */
typedef struct {
    uint32_t lows, highs, states, histograms, scan, bytes;
} topsel_select_arena;

/* `shared` has the counters, then the dealt items, then the results: items, or keys and `values`.
 */
typedef struct {
    uint32_t scan, pivots, prefixes, own, shared, values, bytes;
} topsel_places_arena;

/* Byte strides: along the ranked axis, and along the outermost dimension that numbers the rows. */
typedef struct {
    int64_t step, outer;
} topsel_walk;

/* What most launches read lies together, since a kernel starts with a cold cache. */
typedef struct {
    uint64_t rows;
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
    uint32_t offset_count, post_shift;
    uint32_t from_items; /* read items from the workspace, not keys from the tensor */
    uint32_t to_items;   /* leave items in the workspace, not results in the outputs */
    uint32_t counted;    /* rows end at their lengths, and nothing is padded */

    uint32_t aligned; /* the keys of every row are adjacent, and the rows a vector apart */

    /* A group has a team of work-items for each of its rows. Neighbouring work-items are in the
     * teams of one chunk: rows that are neighbours in memory. */
    uint32_t group_rows, chunk_shift, team_shift;
    uint32_t workers; /* groups that share the same rows */
    uint32_t vectors; /* that a work-item holds at a time; its team's are a tile */

    uint32_t listed;   /* the pitch of SPARE */
    uint32_t room;     /* the pitch of ITEMS */
    uint32_t may_pad;  /* some of the source's places may have no element */
    uint32_t in_order; /* the kernel sorts what it selects */
    uint32_t noted;    /* places that a row can note in local memory */
    uint32_t sieved;   /* the list has a count, and may have overflowed or fallen short */
    uint32_t pooled;   /* a row has room for `piece` places in local memory */
    uint32_t samples;  /* in a row, in each of its cells, or in a merge */

    uint32_t piece; /* the most items that a team ranks in its hands */
    uint32_t depth; /* slots for each work-item: 4 or 8 */
    uint32_t slots; /* for the group */
    uint32_t run;   /* the length of a worker's part of a row, or of a sorted run */
    /* The host works the arenas out, which saves each work-item doing so. */
    union {
        topsel_places_arena places;
        topsel_split_params split;
    } how;

    uint32_t by_columns;   /* a sort moves keys and values, not items */
    uint32_t spacing;      /* it takes every so many of its source's elements, */
    uint32_t thinning;     /* which is every so many of the caller's */
    uint32_t done_by_tile; /* a counted row this short needs no merge */
    uint32_t
        short_segment;   /* if none is longer, tiles of whole segments do the job, and no split */
    uint32_t ways, span; /* the runs in a merge, and its length */
    uint32_t buckets, merge_buckets, bucket_samples;
    uint32_t sample_step, sample_pitch;

    uint32_t staged;     /* items that a row can rank by counting */
    uint32_t cells;      /* the parts of a tile or a sample whose best items give a bound */
    uint32_t part_shift; /* cells are ranked within 2^this parts, each for its share of k */
    uint32_t stratum;    /* the elements that a sample stands for */
    topsel_notes_arena notes;
    topsel_select_arena selection;
    uint32_t digit_bits, passes, pass;

    /* Of the dimensions inside the outermost, innermost first. */
    uint64_t size[TOPSEL_ROW_DIMS];
    int64_t stride[TOPSEL_ROW_DIMS - 1][TOPSEL_RANK_TENSORS];
} topsel_rank_params;

typedef struct {
    int64_t step;
    uint32_t count, bytes, most;
    uint32_t share;   /* of each work-item */
    uint32_t surveys; /* this is the first of two launches */
    uint32_t post_shift;
} topsel_offsets_params;

/* After the clamped offsets come the longest segment's length, and then signposts. Each counts the
 * offsets at or before a multiple of 2^post_shift, and the last counts them all. */
TOPSEL_FUNC uint32_t topsel_last_signpost(uint32_t offset_count) {
    return offset_count / 8 + 2;
}

/* The longest row that a team ranks by counting alone. */
TOPSEL_FUNC uint32_t topsel_counted_row(uint32_t item_words) {
    return 32 / item_words;
}

/* Whether a sort of tiles is the one that takes whole segments, rather than one of samples. */
TOPSEL_FUNC bool topsel_snaps(const topsel_rank_params *params) {
    return params->short_segment && params->thinning == 1;
}

/* Slots come in fours. */
TOPSEL_FUNC uint32_t topsel_solo_slots(uint32_t items) {
    return (TOPSEL_MAX(items, 1U) + 3) & ~3U;
}

/* `own_bytes` are for the kernel's own use. Rows are an odd number of entries apart, so that they
 * use different banks. */
TOPSEL_FUNC topsel_places_arena topsel_places_layout(const topsel_rank_params *params,
                                                     uint32_t item_words, uint32_t own_bytes) {
    const uint32_t group_size = params->group_rows << params->team_shift;
    const uint32_t entries = params->group_rows * (params->piece | 1);
    const uint32_t pivots = entries / TOPSEL_LARGE_BIN + 1;
    topsel_places_arena arena = {0, 0, 0, 0, 0, 0, 32};
    arena.scan = topsel_arena_take(&arena.bytes, topsel_scan_bytes(group_size));
    arena.pivots = topsel_arena_take(&arena.bytes, pivots * item_words * 8);
    arena.prefixes = topsel_arena_take(&arena.bytes, pivots * 4);
    arena.own = topsel_arena_take(&arena.bytes, own_bytes);
    arena.shared = topsel_arena_take(&arena.bytes, entries * params->key_bytes);
    arena.values = topsel_arena_take(&arena.bytes, entries * params->payload_bytes);
    const uint32_t dealt = group_size == 1 ? params->slots + TOPSEL_SOLO_RIVALS : entries;
    const uint32_t dealing = 8 * TOPSEL_MAX(params->slots + TOPSEL_SPARE_SLOTS, dealt * item_words);
    arena.bytes = TOPSEL_MAX(arena.bytes, arena.shared + dealing);
    return arena;
}

/* Of all the merges of a row of this length. */
TOPSEL_FUNC uint32_t topsel_buckets_in(const topsel_rank_params *params, uint32_t length) {
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): a merge is never empty
    const uint32_t whole = length / params->span;
    return whole * params->merge_buckets +
           topsel_ceil_div(length - whole * params->span,
                           params->sample_step * params->bucket_samples);
}

/* The funnel's own part is a flag, then a count and a pool for each row. */
TOPSEL_FUNC uint32_t topsel_pool_pitch(const topsel_rank_params *params) {
    return params->pooled ? (params->piece + 1) | 1 : 1;
}

typedef struct {
    uint32_t scan, dealt, bytes;
} topsel_bucket_arena;

TOPSEL_FUNC topsel_bucket_arena topsel_bucket_layout(uint32_t keep, uint32_t group_size) {
    topsel_bucket_arena arena = {0, 0, TOPSEL_BUCKET_COUNTERS + 16 * group_size + 16};
    arena.scan = topsel_arena_take(&arena.bytes, topsel_scan_bytes(group_size));
    arena.dealt = topsel_arena_take(&arena.bytes, (keep + TOPSEL_CROWDED_BUCKET) * 8);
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
