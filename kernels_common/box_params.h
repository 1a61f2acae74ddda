/* What the kernels on candidate boxes are told, and how they lay out local memory.
 *
 * Each image has `capacity` candidate records, indexed by a number that rises with the row and
 * then the class. A candidate that passes also gets an item, whose position is that number. In a
 * strand, its record and its item share a slot instead. */
#ifndef TOPSEL_BOX_PARAMS_H
#define TOPSEL_BOX_PARAMS_H

#include "number.h"
#include "overlap.h"

typedef struct TOPSEL_ALIGNED(16) {
    int64_t label;
    topsel_box box;
    float score;
    uint32_t segment;
    int32_t source;
} topsel_candidate;

/* A stretch of an image's slots that one tile of the filter fills, and so needs no clearing. */
typedef struct TOPSEL_ALIGNED(16) {
    uint32_t first, count, best_rank;
} topsel_strand;

/* Byte strides of a tensor [image, row, column]. */
typedef struct {
    int64_t image, row, column;
} topsel_strides;

typedef struct {
    topsel_strides strides;
    uint32_t format, width;
} topsel_box_tensor;

/* Candidates from NMS's own inputs. */
typedef struct {
    topsel_box_tensor boxes;
    topsel_strides scores, labels, lengths;
    topsel_key_order order;
    uint32_t capacity, workers, score_format, label_bytes, length_bytes;
    uint32_t label_count; /* 0 allows any label */
} topsel_collect_params;

enum { TOPSEL_SOLO_COLLECTED = 1024 }; /* boxes, which is as many as the widest group takes */

/* After the sort, a run is a chain of steps. Each shortens every image's ranking in place, and the
 * last one writes the results. These are a step's buffers, in order. */
enum {
    TOPSEL_RESULT_BOXES,
    TOPSEL_RESULT_SCORES,
    TOPSEL_RESULT_LABELS,
    TOPSEL_RESULT_INDICES,
    TOPSEL_RESULT_COUNT,
    TOPSEL_RESULT_PASSED,
    TOPSEL_RESULT_LETTERBOX,
    TOPSEL_RESULT_TENSORS,
    TOPSEL_RESULT_TABLE = TOPSEL_RESULT_TENSORS,
    TOPSEL_RESULT_COUNTERS,
    TOPSEL_RESULT_CANDIDATES,
    TOPSEL_RESULT_ITEMS,
    TOPSEL_RESULT_SIZES_IN, /* of each ranking */
    TOPSEL_RESULT_SIZES_OUT,
    TOPSEL_RESULT_SHAPES, /* the step's scratch, with the next two */
    TOPSEL_RESULT_WORDS,
    TOPSEL_RESULT_WINDOW,
    TOPSEL_RESULT_BUFFERS,
    /* What a pick makes the rankings from. */
    TOPSEL_RESULT_STRANDS = TOPSEL_RESULT_COUNTERS,
    TOPSEL_RESULT_STRAND_ITEMS = TOPSEL_RESULT_WORDS
};

enum { TOPSEL_ONE_GROUP, TOPSEL_GROUP_BY_LABEL, TOPSEL_GROUP_BY_SEGMENT, TOPSEL_GROUP_BY_MAP };

/* Here and below, an array is a byte offset into the plan's table, and 0 if it is absent. */
typedef struct {
    uint32_t kind, class_map;
    uint32_t count; /* above every group's number; 0 if they are any labels at all */
} topsel_grouping;

typedef struct {
    topsel_overlap_rule rule;
    topsel_grouping grouping;
    uint32_t group_thresholds;
    uint32_t group_cap;
    float sigma, floor; /* a sigma of 0 makes the soft rule linear */
} topsel_step_params;

typedef struct {
    uint32_t cores, numbers, summaries, lists, bytes;
} topsel_window_layout;

typedef struct {
    uint32_t levels, scan, facts, states, members, shapes, conflicts, kept, dropped, bytes;
} topsel_wave_arena;

/* A window is a stretch of each ranking whose pairs the whole device compares. See window.h. */
typedef struct {
    uint32_t size;     /* 0 if the step has no windows */
    uint32_t base;     /* its first place */
    uint32_t followed; /* by another window of the same step */
    uint32_t counted;  /* a list up to this long is in no order, and is ranked by counting */
    uint32_t vectors;  /* that hold one image's lists of rivals */
    uint32_t queue;    /* pairs that a group can put by for the exact test */
    uint32_t team;     /* work-items that share a search of the kept boxes */
    topsel_window_layout layout;
    /* The first cap, if it is by group: a list that is ranked by counting has yet to face it. */
    topsel_grouping cap_grouping;
    uint32_t cap;
} topsel_window_params;

typedef struct {
    topsel_strides strides[TOPSEL_RESULT_TENSORS];
    topsel_wave_arena arena;
    topsel_window_params window;
    topsel_step_params step;
    uint32_t capacity, item_words, box_width;
    uint32_t max_in, most_kept; /* of each ranking, before the step and after it */
    uint32_t max_out;           /* the slots of the outputs */
    uint32_t index_bytes, clip;
    uint32_t letterbox_format;
    float letterbox_scale;
    int32_t letterbox_zero_point;
    uint32_t workers; /* groups for each image */
    uint32_t room;    /* shapes that the scratch holds for each image */
    uint32_t block;   /* boxes that greedy NMS settles at a time: a multiple of 32 */
    uint32_t strands; /* of each image, for a pick */
} topsel_result_params;

/* Words for one image's index of kept boxes: a link for each box, then the buckets. */
TOPSEL_FUNC uint64_t topsel_link_words(uint32_t most_kept) {
    return (uint64_t)most_kept + topsel_ceil_pow2(most_kept);
}

enum { TOPSEL_SIZE_LEVELS = 64 };

/* The bits of the least and the greatest area among the kept boxes of each size. */
typedef struct {
    uint32_t least_area[TOPSEL_SIZE_LEVELS], most_area[TOPSEL_SIZE_LEVELS];
    uint32_t lowest, highest;
} topsel_size_levels;

/* What a window leaves for the next. */
typedef struct TOPSEL_ALIGNED(16) {
    topsel_size_levels levels;
    uint32_t kept;
} topsel_progress;

enum {
    TOPSEL_BAND = 8,          /* members of a window that a group compares with the rest */
    TOPSEL_BANDS = 8,         /* that a group takes at once */
    TOPSEL_BAND_COLUMNS = 4,  /* of those others, for each work-item at a time */
    TOPSEL_VECTOR_RIVALS = 8, /* 16-bit numbers in a vector */
    TOPSEL_WINDOW_SHARE = 16, /* members for each work-item that settles a window */
    TOPSEL_LONGEST_WINDOW = 16384
};

/* One image's part of the workspace, which starts with its progress. */
TOPSEL_FUNC topsel_window_layout topsel_lay_window(uint32_t size, uint32_t vectors) {
    topsel_window_layout layout = {0, 0, 0, 0, (uint32_t)sizeof(topsel_progress)};
    /* Loads may run past the last core, which spares them a test. */
    layout.cores = topsel_arena_take(&layout.bytes, (size + 32 * TOPSEL_BAND_COLUMNS) *
                                                        (uint32_t)sizeof(topsel_bounds));
    layout.numbers = topsel_arena_take(&layout.bytes, size * 4);
    layout.summaries = topsel_arena_take(&layout.bytes, size * 4);
    layout.lists = topsel_arena_take(&layout.bytes, vectors * 16);
    return layout;
}

/* The size levels, then a word for each member that the group lines up at a time. */
TOPSEL_FUNC uint32_t topsel_line_up_bytes(uint32_t group_size) {
    return (uint32_t)sizeof(topsel_size_levels) + group_size * 4;
}

/* The queue follows this in local memory. */
typedef struct {
    uint32_t rivals[TOPSEL_BANDS * TOPSEL_BAND], best_rival[TOPSEL_BANDS * TOPSEL_BAND];
    uint32_t sated[TOPSEL_BANDS]; /* a bit for each row that needs no more rivals */
    uint32_t queued;
} topsel_band_facts;

typedef struct {
    uint32_t doubtful, stuck, first_open;
    uint32_t changed, waiting; /* the latest round in which a member was settled; was not */
} topsel_settle_facts;

/* A window is settled before any block, so they share their room. Fast NMS needs neither. */
TOPSEL_FUNC topsel_wave_arena topsel_wave_layout(uint32_t block, uint32_t window,
                                                 uint32_t group_size) {
    const uint32_t words = topsel_ceil_div(block, 32);
    topsel_wave_arena arena = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    arena.levels = topsel_arena_take(&arena.bytes, (uint32_t)sizeof(topsel_size_levels));
    arena.facts = topsel_arena_take(&arena.bytes, (uint32_t)sizeof(topsel_settle_facts));
    arena.scan = topsel_arena_take(&arena.bytes, topsel_scan_bytes(group_size));
    uint32_t window_end = arena.bytes;
    arena.states = topsel_arena_take(&window_end, window);
    arena.members = topsel_arena_take(&window_end, window * 2);
    arena.shapes = topsel_arena_take(&arena.bytes, block * (uint32_t)sizeof(topsel_shape));
    arena.conflicts = topsel_arena_take(&arena.bytes, block * words * 4);
    arena.kept = topsel_arena_take(&arena.bytes, words * 4);
    arena.dropped = topsel_arena_take(&arena.bytes, words * 4);
    arena.bytes = TOPSEL_MAX(arena.bytes, window_end);
    return arena;
}

enum {
    TOPSEL_POOL_SHARE = 2, /* a pool's entries, and an image's strands, for each work-item */
    TOPSEL_PIVOTS = 16     /* entries whose betters a group counts at once */
};

typedef struct {
    uint64_t pivots[TOPSEL_PIVOTS];
    uint32_t tallies[TOPSEL_PIVOTS];
    uint32_t count, passed, winner, noted, owned;
} topsel_pool_facts;

/* These follow the facts. */
typedef struct {
    uint32_t items, slots, notes, bytes;
} topsel_pool_arena;

TOPSEL_FUNC topsel_pool_arena topsel_pool_layout(uint32_t group_size) {
    const uint32_t room = group_size * TOPSEL_POOL_SHARE;
    topsel_pool_arena arena = {0, 0, 0, 0};
    topsel_arena_take(&arena.bytes, sizeof(topsel_pool_facts));
    arena.items = topsel_arena_take(&arena.bytes, room * 8);
    arena.slots = topsel_arena_take(&arena.bytes, room * 4);
    arena.notes = topsel_arena_take(&arena.bytes, room * 8);
    return arena;
}

/* The latest kept shape, then the scratch of a reduction. */
TOPSEL_FUNC uint32_t topsel_soft_bytes(uint32_t group_size) {
    return (uint32_t)sizeof(topsel_shape) + topsel_reduce_bytes(group_size, 1);
}

/* A word for each work-item, then the scratch of a scan. */
TOPSEL_FUNC uint32_t topsel_tally_bytes(uint32_t group_size) {
    return group_size * 4 + topsel_scan_bytes(group_size);
}

typedef struct {
    topsel_strides strides; /* of the triples, whose rows run on through the images */
    uint32_t batch, capacity, max_out, label_count;
    uint32_t images;  /* for each group, */
    uint32_t padders; /* but for this many at the end, which write the padding */
} topsel_triple_params;

typedef struct {
    topsel_box_tensor a, b;
    topsel_strides iou;
    uint32_t n, m;
    uint32_t side; /* of a group's square of the matrix */
} topsel_iou_params;

/* The shapes of the rows and the columns, a count, and a queue with room for every pair. */
TOPSEL_FUNC uint32_t topsel_iou_bytes(uint32_t side) {
    return 2 * side * (uint32_t)sizeof(topsel_shape) + 4 + side * side * 2;
}

#endif
