/* A detection head as its kernels see it, and how they lay out local memory. */
#ifndef TOPSEL_HEAD_PARAMS_H
#define TOPSEL_HEAD_PARAMS_H

#include "box_params.h"

/* The numbers that a head reads. A box's, and an anchor's, are x y z dx dy dz yaw. Decoding loads
 * the first TOPSEL_ROW_VALUES together. */
enum {
    TOPSEL_VALUE_BOX = 0,
    TOPSEL_VALUE_ANCHOR = 7,
    TOPSEL_VALUE_MASK = 14,
    TOPSEL_VALUE_FIRST_BIN,
    TOPSEL_VALUE_YAW_COS,
    TOPSEL_VALUE_SECOND_BIN,
    TOPSEL_ROW_VALUES,
    TOPSEL_VALUE_FACTOR = TOPSEL_ROW_VALUES,
    TOPSEL_VALUE_LABEL,
    TOPSEL_VALUE_SCORE,
    TOPSEL_VALUE_IMAGE,
    TOPSEL_VALUES
};

enum {
    TOPSEL_HEAD_SEGMENTS = 16,
    TOPSEL_HEAD_SLOTS = 22 /* buffers in a launch: the table, and enough for any one segment */
};

enum {
    TOPSEL_HEAD_SIGMOID = 1 << 0,
    TOPSEL_HEAD_SOFTMAX = 1 << 1,
    TOPSEL_HEAD_FACTOR = 1 << 2,
    TOPSEL_HEAD_EVERY_CLASS = 1 << 3,
    TOPSEL_HEAD_GIVEN_CLASS = 1 << 4,
    TOPSEL_HEAD_GRID = 1 << 5,
    TOPSEL_HEAD_ANCHORS = 1 << 6,
    TOPSEL_HEAD_CORNERS = 1 << 7,
    TOPSEL_HEAD_EXP = 1 << 8,
    TOPSEL_HEAD_CORNER_ANCHORS = 1 << 9,
    TOPSEL_HEAD_BOTTOM_ANCHORS = 1 << 10,
    TOPSEL_HEAD_DIAGONAL = 1 << 11,
    TOPSEL_HEAD_WEIGHTED = 1 << 12,
    TOPSEL_HEAD_SINCOS = 1 << 13,
    TOPSEL_HEAD_FLIP = 1 << 14,
    TOPSEL_HEAD_BINS = 1 << 15,
    TOPSEL_HEAD_PEAK = 1 << 16,
    TOPSEL_HEAD_CLIP = 1 << 17,
    TOPSEL_HEAD_BOTTOM_OUT = 1 << 18,
    /* With either, the least raw score that passes differs from row to row. */
    TOPSEL_HEAD_ROW_BOUNDS = TOPSEL_HEAD_SOFTMAX | TOPSEL_HEAD_FACTOR
};

/* An absent view points at one of the table's constants, so a load needs no test. */
typedef struct {
    int64_t offset; /* in bytes, as the strides and the gap are */
    topsel_strides strides;
    int64_t line_gap;
    float scale;
    int32_t zero_point;
    uint32_t slot, format;
} topsel_head_view;

typedef struct {
    int64_t bin_stride;
    uint32_t rows, classes, first_row, first_label, first_candidate;
    uint32_t candidates, first_key;
    uint32_t given_classes; /* where a row has one score, and `classes` is 1 */
    uint32_t grid_width;    /* 0 if nothing needs a row's line */
    uint32_t plain;         /* scores and row values are float32, with 32-bit strides and no gaps */
    float cell[2], origin[2], unit;
} topsel_head_segment;

/* Starts the device memory that the plan owns, which takes slot 0. The head's arrays follow it. */
typedef struct {
    topsel_head_segment segments[TOPSEL_HEAD_SEGMENTS];
    topsel_head_view views[TOPSEL_HEAD_SEGMENTS][TOPSEL_VALUES];
    float zero, one;
} topsel_head_table;

TOPSEL_FUNC uint32_t topsel_line_of(uint32_t row, uint32_t grid_width) {
    return grid_width ? row / grid_width : 0;
}

/* How a segment's scores are cut into tiles. */
typedef struct {
    uint32_t count; /* for each image */
    uint32_t all_rows, all_classes;
    uint32_t rows, classes;
    uint32_t rows_adjacent; /* in memory, rather than classes */
} topsel_score_tiles;

/* These follow the tile's facts and its marks. */
typedef struct {
    uint32_t hits, first_class, last_class, least_raw, bytes;
} topsel_filter_arena;

/* Records that lie far apart are slow to write. Where few are wanted, a first pass writes only the
 * keys, and a second the records of the ranking that follows from those. */
enum { TOPSEL_ONLY_PASS, TOPSEL_KEYS_PASS, TOPSEL_RECORDS_PASS };

/* Where a launch that starts early awaits the last. The launches of a head with many tensors share
 * only counters, so the first lets the others start once those are clear, and all run together. */
enum {
    TOPSEL_AWAITS_TO_ADMIT,
    TOPSEL_AWAITS_TO_BOUND, /* which takes the softmax */
    TOPSEL_AWAITS_TO_LIST,
    TOPSEL_AWAITS_TO_END
};

/* A cell is a possible candidate: a row, or with every class a single score. */
typedef struct {
    topsel_filter_arena arena;
    uint32_t listed;  /* the cells with hits that a tile has room to list */
    uint32_t spans;   /* it notes which of a row's classes have hits */
    uint32_t dense;   /* no score is too low, so every cell is considered */
    uint32_t streams; /* the scores would push all else out of the cache */
    uint32_t first_segment, first_tile, image_tiles, slots;
    uint32_t capacity, image_rows, flags, box_width;
    uint32_t image_keys; /* 0 unless the candidates get keys for a top-k, in place of items */
    uint32_t pass, awaits;
    uint32_t strands, image_strands; /* of a tile and of an image; 0 if there is one list */
    uint32_t present;                /* a bit for each value that some segment has a view of */
    int32_t ignore;
    uint32_t worst_rank; /* of a score that passes */
    float least_score;
    float least_raw; /* no lower number passes, in a head with neither softmax nor factor */
    float weights[4], clamp, yaw_map[2];
    uint32_t bins;
    float bin_period, bin_offset, bin_limit;
    /* The arrays of the filters. `worst_ranks` has a row of `labels` for each distance bin. */
    uint32_t worst_ranks, distance_limits, yaw_norms, range, min_side;
    uint32_t labels, distance_bins;
    topsel_score_tiles tiles[TOPSEL_HEAD_SEGMENTS];
} topsel_filter_params;

/* `base` holds a global pointer. The strides are cut to 32 bits. */
typedef struct TOPSEL_ALIGNED(16) {
    uint64_t base;
    int32_t row_stride, class_stride;
} topsel_plain_view;

/* A view with its buffer and image applied. */
typedef struct {
    topsel_plain_view plain;
    int64_t row_stride, class_stride, line_gap;
    float scale;
    int32_t zero_point;
    uint32_t format;
} topsel_open_view;

enum { TOPSEL_MOST_STRANDS = 64 }; /* of a tile; they are a power of two */

typedef struct {
    uint32_t next_slot, best_rank;
} topsel_open_strand;

/* Starts a group's local memory. */
typedef struct {
    topsel_open_view views[TOPSEL_VALUES];
    topsel_head_segment segment;
    uint32_t hits, worst_bound;
    topsel_open_strand strands[TOPSEL_MOST_STRANDS];
} topsel_tile_facts;

TOPSEL_FUNC topsel_filter_arena topsel_filter_layout(const topsel_filter_params *params,
                                                     uint32_t cells, uint32_t rows) {
    topsel_filter_arena arena = {0, 0, 0, 0, 0};
    topsel_arena_take(&arena.bytes, sizeof(topsel_tile_facts) + topsel_ceil_div(cells, 32) * 4);
    arena.hits = topsel_arena_take(&arena.bytes, params->listed * 4);
    arena.first_class = topsel_arena_take(&arena.bytes, params->spans ? rows * 4 : 0);
    arena.last_class = topsel_arena_take(&arena.bytes, params->spans ? rows * 4 : 0);
    arena.least_raw =
        topsel_arena_take(&arena.bytes, params->flags & TOPSEL_HEAD_ROW_BOUNDS ? rows * 4 : 0);
    return arena;
}

TOPSEL_FUNC float topsel_ranked_score(uint32_t rank) {
    uint32_t bits;
    topsel_unrank32(rank, topsel_score_order(), &bits);
    return topsel_bits_float(bits);
}

/* A key is greater for a better score, and 0 where there is no candidate. No score has rank 0. */
TOPSEL_FUNC uint32_t topsel_rank_key(uint32_t rank) {
    return 0U - rank;
}

/* Each image has `lists` sorted shortlists of `keep` keys, with their places in the segments. */
typedef struct {
    uint32_t lists, keep, capacity, workers;
} topsel_join_params;

/* Softmax adds class c to partial sum c % TOPSEL_SOFTMAX_LANES, in rising order. It then adds the
 * upper half of those to the lower until one is left. */
enum { TOPSEL_SOFTMAX_LANES = 32 };

typedef struct {
    float most, best; /* of all its logits, and of those that are not ignored */
    float sum;
} topsel_softmax_row;

TOPSEL_FUNC float topsel_softmax_term(float logit, float most) {
    return topsel_flush(topsel_exp(logit - most));
}

TOPSEL_FUNC float topsel_softmax_score(float term, float sum) {
    return topsel_flush(topsel_divide(term, sum));
}

typedef struct {
    uint32_t segment, image_rows, workers, rows_adjacent;
    int32_t ignore; /* below 0 unless a row's best class is wanted */
} topsel_softmax_params;

/* A head whose images have one row of scores each, and no box. */
typedef struct {
    topsel_result_params results;
    topsel_head_view view;
    uint32_t classes, first_label, flags, worst_rank;
    int32_t ignore;
} topsel_classify_params;

enum {
    TOPSEL_LOGIT_BATCH = 4, /* that a work-item loads at once; in a classifier, all that it has */
    TOPSEL_CLASS_CELLS = 32 /* that a classifier's row is dealt into; it has no more results */
};

typedef struct {
    uint64_t cells[TOPSEL_CLASS_CELLS], bound;
    float waves[32]; /* the greatest logit of each 32 work-items */
    uint32_t passed, listed;
} topsel_classify_facts;

/* The facts, an item for each work-item, and an item and a number for each class. */
TOPSEL_FUNC uint32_t topsel_classify_bytes(uint32_t group_size, uint32_t classes) {
    return (uint32_t)sizeof(topsel_classify_facts) + group_size * 8 + classes * 12;
}

enum { TOPSEL_EXTRA_PIECES = 8 };

typedef struct {
    topsel_strides from, to;
    int64_t line_gap;
    uint32_t first_row, rows, grid_width, channels, bytes;
} topsel_extra_piece;

typedef struct {
    topsel_extra_piece pieces[TOPSEL_EXTRA_PIECES];
    uint32_t piece_count, workers, capacity, max_out;
} topsel_extra_params;

#endif
