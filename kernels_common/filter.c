/* Filter-decode. A group reads one tile of raw scores in memory order and notes the few that may
 * pass. Only then does it activate those, read their other tensors and decode them. */
#include "consider.h"

enum { TOPSEL_SCORE_BATCH = 8 }; /* loads that a work-item has in flight */

typedef struct {
    TOPSEL_GLOBAL const topsel_head_segment *segment;
    TOPSEL_LOCAL topsel_open_view *views;
    /* For each cell, the span of its classes that may pass; and the cells that have one. */
    TOPSEL_LOCAL uint32_t *first_class, *last_class, *hits, *hit_count;
    uint32_t segment_index, image, top, left, rows, classes;
    bool rows_adjacent, every_class;
} topsel_tile;

TOPSEL_FUNC topsel_tile topsel_open_tile(const topsel_filter_params *params, topsel_pointer table,
                                         TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_tile tile;
    tile.image = TOPSEL_GROUP_ID / params->image_tiles;
    const uint32_t index = TOPSEL_GROUP_ID - tile.image * params->image_tiles;
    topsel_score_tiles tiles = params->tiles[0];
    uint32_t first = 0;
    tile.segment_index = params->first_segment;
    TOPSEL_UNROLL
    for (uint32_t i = 1; i < TOPSEL_HEAD_SEGMENTS; ++i) {
        if (index < tiles.end)
            break;
        first = tiles.end;
        tiles = params->tiles[i];
        ++tile.segment_index;
    }
    tile.segment = TOPSEL_AS(topsel_head_table, table)->segments + tile.segment_index;
    const uint32_t across = topsel_ceil_div(tile.segment->classes, tiles.classes);
    tile.top = (index - first) / across * tiles.rows;
    tile.left = (index - first) % across * tiles.classes;
    tile.rows = TOPSEL_MIN(tile.segment->rows - tile.top, tiles.rows);
    tile.classes = TOPSEL_MIN(tile.segment->classes - tile.left, tiles.classes);
    tile.rows_adjacent = tiles.rows_adjacent;
    tile.every_class = params->flags & TOPSEL_HEAD_EVERY_CLASS;
    const topsel_filter_arena arena = topsel_filter_layout(params->cells);
    tile.views = TOPSEL_AS_LOCAL(topsel_open_view, local_memory + arena.views);
    tile.first_class = TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.first_class);
    tile.last_class = TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.last_class);
    tile.hits = TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.hits);
    tile.hit_count = TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.hit_count);
    return tile;
}

/* Opens the segment's views and empties the notes. Ends in a barrier. */
TOPSEL_FUNC void topsel_prepare_tile(const topsel_tile *tile, const topsel_pointer *slots) {
    if (TOPSEL_LOCAL_ID < TOPSEL_VALUES) {
        const topsel_head_view view = tile->segment->views[TOPSEL_LOCAL_ID];
        topsel_pointer base = slots[0];
        TOPSEL_UNROLL
        for (uint32_t slot = 1; slot < TOPSEL_HEAD_SLOTS; ++slot)
            base = view.slot == slot ? slots[slot] : base;
        tile->views[TOPSEL_LOCAL_ID] = topsel_open(&view, base, tile->image);
    }
    const uint32_t cells = tile->every_class ? tile->rows * tile->classes : tile->rows;
    for (uint32_t cell = TOPSEL_LOCAL_ID; cell < cells; cell += TOPSEL_GROUP_SIZE) {
        tile->first_class[cell] = TOPSEL_NO_CLASS;
        tile->last_class[cell] = 0;
    }
    if (TOPSEL_LOCAL_ID == 0)
        *tile->hit_count = 0;
    topsel_barrier();
}

TOPSEL_FUNC void topsel_note_hit(const topsel_tile *tile, uint32_t row, uint32_t column) {
    const uint32_t cell = tile->every_class ? row * tile->classes + column : row;
    topsel_atomic_max(&tile->last_class[cell], tile->left + column);
    if (topsel_atomic_min(&tile->first_class[cell], tile->left + column) == TOPSEL_NO_CLASS)
        tile->hits[topsel_atomic_add(tile->hit_count, 1U)] = cell;
}

/* The tile is lines of `width` scores that are adjacent in memory. A work-item steps through it
 * by the group size, carrying from column to line, so the loop divides only on a hit. */
TOPSEL_FUNC void topsel_scan_scores(const topsel_tile *tile, float least_raw, uint32_t format) {
    const topsel_open_view view = tile->views[TOPSEL_VALUE_SCORE];
    const uint32_t width = tile->rows_adjacent ? tile->rows : tile->classes;
    const uint32_t count = tile->rows * tile->classes, carry = TOPSEL_GROUP_SIZE % width;
    const int64_t near = tile->rows_adjacent ? view.row_stride : view.class_stride;
    const int64_t far = tile->rows_adjacent ? view.class_stride : view.row_stride;
    const int64_t step = TOPSEL_GROUP_SIZE / width * far + carry * near;
    const int64_t wrapped_step = step + far - width * near;
    uint32_t column = TOPSEL_LOCAL_ID % width;
    topsel_pointer at = TOPSEL_VIEW_AT(&view, tile->top, 0, tile->left) +
                        (TOPSEL_LOCAL_ID / width * far + column * near);
    for (uint32_t first = TOPSEL_LOCAL_ID; first < count;
         first += TOPSEL_GROUP_SIZE * TOPSEL_SCORE_BATCH) {
        uint64_t bits[TOPSEL_SCORE_BATCH];
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_SCORE_BATCH; ++i) {
            const bool inside = first + i * TOPSEL_GROUP_SIZE < count;
            bits[i] = inside ? topsel_load(at, format & TOPSEL_FORMAT_BYTES) : 0;
            column += carry;
            at += column >= width ? wrapped_step : step;
            column -= column >= width ? width : 0;
        }
        uint32_t hits = 0;
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_SCORE_BATCH; ++i)
            if (topsel_to_float(bits[i], format, view.scale, view.zero_point) >= least_raw)
                hits |= 1U << i;
        for (uint32_t score = first; hits && score < count; score += TOPSEL_GROUP_SIZE, hits /= 2) {
            if (hits & 1) {
                const uint32_t line = score / width, place = score - line * width;
                topsel_note_hit(tile, tile->rows_adjacent ? place : line,
                                tile->rows_adjacent ? line : place);
            }
        }
    }
}

/* The same, where each row has a bound of its own, or the lines of a grid have gaps. A row has a
 * power of two of work-items, which take every so-many-th of its classes. */
TOPSEL_FUNC void topsel_scan_rows(const topsel_filter_params *params, const topsel_source *source,
                                  const topsel_tile *tile) {
    const topsel_open_view view = tile->views[TOPSEL_VALUE_SCORE];
    const uint32_t seats = TOPSEL_MIN(topsel_ceil_pow2(tile->rows), TOPSEL_GROUP_SIZE);
    const uint32_t team = TOPSEL_GROUP_SIZE / seats, id = TOPSEL_LOCAL_ID;
    const uint32_t member = tile->rows_adjacent ? id / seats : id % team;
    for (uint32_t r = tile->rows_adjacent ? id % seats : id / team; r < tile->rows; r += seats) {
        const uint32_t row = tile->top + r;
        const float least_raw = topsel_least_raw(params, source, row);
        const topsel_pointer at =
            TOPSEL_VIEW_AT(&view, row, topsel_line_of(row, tile->segment->grid_width), tile->left);
        for (uint32_t c = member; c < tile->classes; c += team)
            if (topsel_load_float(at + c * view.class_stride, view.format, view.scale,
                                  view.zero_point) >= least_raw)
                topsel_note_hit(tile, r, c);
    }
}

#define TOPSEL_EACH_TENSOR_SLOT(f)                                                                 \
    f(s1), f(s2), f(s3), f(s4), f(s5), f(s6), f(s7), f(s8), f(s9), f(s10), f(s11), f(s12), f(s13), \
        f(s14), f(s15), f(s16), f(s17), f(s18), f(s19), f(s20), f(s21)

TOPSEL_KERNEL void topsel_filter(TOPSEL_PARAMS(topsel_filter_params) params, TOPSEL_BUFFER(table),
                                 TOPSEL_EACH_TENSOR_SLOT(TOPSEL_BUFFER), TOPSEL_BUFFER(sums),
                                 TOPSEL_BUFFER(counters), TOPSEL_BUFFER(records),
                                 TOPSEL_BUFFER(items), TOPSEL_ARENA_ARGUMENT) {
    const topsel_pointer slots[TOPSEL_HEAD_SLOTS] = {TOPSEL_AT(table),
                                                     TOPSEL_EACH_TENSOR_SLOT(TOPSEL_AT)};
    const topsel_tile tile = topsel_open_tile(&params, TOPSEL_AT(table), TOPSEL_ARENA);
    /* Not a member of the tile: nvcc 13.0 takes a nested struct's global pointers for local ones.
     */
    const topsel_source source = {
        tile.segment, tile.views,
        TOPSEL_AS(topsel_softmax_row, TOPSEL_AT(sums)) +
            ((uint64_t)tile.image * params.image_rows + tile.segment->first_row),
        TOPSEL_AT(table), tile.segment_index};
    topsel_prepare_tile(&tile, slots);
    TOPSEL_LOCAL const topsel_open_view *scores = tile.views + TOPSEL_VALUE_SCORE;
    if (scores->line_gap || (params.flags & (TOPSEL_HEAD_SOFTMAX | TOPSEL_HEAD_FACTOR)))
        topsel_scan_rows(&params, &source, &tile);
    else if (scores->format == TOPSEL_FORMAT_F32) /* the constant gives it a loop of its own */
        topsel_scan_scores(&tile, params.least_raw, TOPSEL_FORMAT_F32);
    else
        topsel_scan_scores(&tile, params.least_raw, scores->format);
    topsel_barrier();
    const topsel_candidate_list list = topsel_open_list(
        TOPSEL_AT(counters), TOPSEL_AT(records), TOPSEL_AT(items), tile.image, params.capacity);
    for (uint32_t hit = TOPSEL_LOCAL_ID; hit < *tile.hit_count; hit += TOPSEL_GROUP_SIZE) {
        const uint32_t cell = tile.hits[hit];
        topsel_consider(&params, &source,
                        tile.top + (tile.every_class ? cell / tile.classes : cell),
                        tile.first_class[cell], tile.last_class[cell], &list);
    }
}
