/* A detection head as the filter kernel sees it, and how that kernel lays out local memory. */
#ifndef TOPSEL_HEAD_PARAMS_H
#define TOPSEL_HEAD_PARAMS_H

#include "box_params.h"

/* The numbers that decoding reads. A box's, and an anchor's, are x y z dx dy dz yaw. */
enum {
    TOPSEL_VALUE_BOX = 0,
    TOPSEL_VALUE_ANCHOR = 7,
    TOPSEL_VALUE_MASK = 14,
    TOPSEL_VALUE_FIRST_BIN,
    TOPSEL_VALUE_SECOND_BIN,
    TOPSEL_ROW_VALUES,
    TOPSEL_VALUE_SCORE = TOPSEL_ROW_VALUES,
    TOPSEL_VALUES
};

enum {
    TOPSEL_HEAD_SEGMENTS = 16,
    TOPSEL_HEAD_SLOTS = 18 /* buffers in a launch: the table, and enough for any one segment */
};

enum {
    TOPSEL_HEAD_SIGMOID = 1 << 0,
    TOPSEL_HEAD_EVERY_CLASS = 1 << 1,
    TOPSEL_HEAD_GRID = 1 << 2,
    TOPSEL_HEAD_ANCHORS = 1 << 3,
    TOPSEL_HEAD_CORNERS = 1 << 4,
    TOPSEL_HEAD_EXP = 1 << 5,
    TOPSEL_HEAD_CORNER_ANCHORS = 1 << 6,
    TOPSEL_HEAD_BOTTOM_ANCHORS = 1 << 7,
    TOPSEL_HEAD_DIAGONAL = 1 << 8,
    TOPSEL_HEAD_FLIP = 1 << 9,
    TOPSEL_HEAD_BOTTOM_OUT = 1 << 10,
    TOPSEL_HEAD_WEIGHTED = 1 << 11,
    TOPSEL_HEAD_BY_CLASS = 1 << 12,
    TOPSEL_HEAD_BY_SEGMENT = 1 << 13
};

/* An absent view points at one of the table's constants, so no load needs a test. */
typedef struct {
    int64_t offset; /* in bytes, as the strides are */
    topsel_strides strides;
    float scale;
    int32_t zero_point;
    uint32_t slot, format;
} topsel_head_view;

typedef struct {
    topsel_head_view views[TOPSEL_VALUES];
    uint32_t rows, classes, first_row, first_label, first_candidate, grid_width;
    uint32_t all_f32; /* holds for every view but the scores */
    float cell[2], origin[2], unit;
} topsel_head_segment;

/* Lives in device memory that the plan owns, and takes slot 0. */
typedef struct {
    topsel_head_segment segments[TOPSEL_HEAD_SEGMENTS];
    float zero, one;
} topsel_head_table;

/* How a segment's scores are cut into tiles. */
typedef struct {
    uint32_t end; /* an image's tiles in this launch, up to and with this segment's */
    uint32_t rows, classes;
    uint32_t rows_adjacent; /* in memory, rather than classes */
} topsel_score_tiles;

typedef struct {
    topsel_score_tiles tiles[TOPSEL_HEAD_SEGMENTS];
    uint32_t first_segment, image_tiles, cells;
    uint32_t capacity, flags, box_width;
    int32_t ignore;
    uint32_t worst_rank; /* of a score that passes */
    float least_raw;     /* no lower number activates to a score that passes */
    float weights[4], clamp, yaw_map[2];
} topsel_filter_params;

/* A view with its buffer and image applied. `base` holds a global pointer. */
typedef struct {
    uint64_t base;
    int64_t row_stride, class_stride;
    float scale;
    int32_t zero_point;
    uint32_t format;
} topsel_open_view;

/* A cell is a possible candidate: a row, or with every class a single score. */
typedef struct {
    uint32_t views, first_class, last_class, hits, hit_count, bytes;
} topsel_filter_arena;

TOPSEL_FUNC topsel_filter_arena topsel_filter_layout(uint32_t cells) {
    topsel_filter_arena arena = {0, 0, 0, 0, 0, 0};
    arena.views = topsel_arena_take(&arena.bytes, TOPSEL_VALUES * sizeof(topsel_open_view));
    arena.first_class = topsel_arena_take(&arena.bytes, cells * 4);
    arena.last_class = topsel_arena_take(&arena.bytes, cells * 4);
    arena.hits = topsel_arena_take(&arena.bytes, cells * 4);
    arena.hit_count = topsel_arena_take(&arena.bytes, 4);
    return arena;
}

#endif
