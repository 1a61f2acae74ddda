/* Reads a tile's raw scores in memory order, and notes those that reach a bound. */
#ifndef TOPSEL_TILE_SCAN_H
#define TOPSEL_TILE_SCAN_H

#include "bit_range.h"
#include "tile.h"

/* Loads that a work-item has in flight. */
enum { TOPSEL_SCORE_BATCH = 8, TOPSEL_VECTOR_BATCH = 4 };

/* The tile as lines of `width` units, which are scores or vectors of them. */
typedef struct {
    topsel_pointer start;
    int64_t near, far; /* the byte strides of a unit and of a line */
    uint32_t width, lines;
} topsel_lines;

/* A work-item steps through the lines by the group size, carrying from column to line, so that it
 * divides only on a hit. */
typedef struct {
    topsel_pointer at;
    int64_t step, wrapped_step;
    uint32_t column, carry, width;
} topsel_cursor;

TOPSEL_FUNC topsel_cursor topsel_start_cursor(const topsel_lines *lines) {
    const uint32_t width = lines->width, line = TOPSEL_LOCAL_ID / width;
    const uint32_t column = TOPSEL_LOCAL_ID - line * width, passed = TOPSEL_GROUP_SIZE / width;
    const uint32_t carry = TOPSEL_GROUP_SIZE - passed * width;
    const int64_t step = passed * lines->far + carry * lines->near;
    const topsel_cursor cursor = {lines->start + (line * lines->far + column * lines->near),
                                  step,
                                  step + lines->far - width * lines->near,
                                  column,
                                  carry,
                                  width};
    return cursor;
}

TOPSEL_FUNC topsel_pointer topsel_advance_cursor(topsel_cursor *cursor) {
    const topsel_pointer at = cursor->at;
    cursor->column += cursor->carry;
    cursor->at += cursor->column >= cursor->width ? cursor->wrapped_step : cursor->step;
    cursor->column -= cursor->column >= cursor->width ? cursor->width : 0;
    return at;
}

/* Score number `index` of lines that are `pitch` scores apart. It may lie between two rows. */
TOPSEL_FUNC void topsel_note_score(const topsel_filter_params *params, const topsel_tile *tile,
                                   uint32_t index, uint32_t pitch) {
    const uint32_t line = index / pitch, place = index - line * pitch;
    if (tile->rows_adjacent || place < tile->classes)
        topsel_note_hit(params, tile, tile->rows_adjacent ? place : line, 0,
                        tile->rows_adjacent ? line : place);
}

TOPSEL_FUNC void topsel_scan_scores(const topsel_filter_params *params, const topsel_tile *tile,
                                    const topsel_lines *lines, float least_raw, bool is_f32) {
    TOPSEL_LOCAL const topsel_open_view *view = tile->views + TOPSEL_VALUE_SCORE;
    const uint32_t count = lines->width * lines->lines;
    /* Other formats take two registers each. */
    const uint32_t batch = is_f32 ? TOPSEL_SCORE_BATCH : TOPSEL_SCORE_BATCH / 2;
    const uint32_t format = is_f32 ? TOPSEL_FORMAT_F32 : view->format;
    topsel_cursor cursor = topsel_start_cursor(lines);
    TOPSEL_NO_UNROLL
    for (uint32_t first = TOPSEL_LOCAL_ID; first < count; first += TOPSEL_GROUP_SIZE * batch) {
        uint64_t bits[TOPSEL_SCORE_BATCH];
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < batch; ++i) {
            const topsel_pointer at = topsel_advance_cursor(&cursor);
            bits[i] = topsel_load(first + i * TOPSEL_GROUP_SIZE < count ? at : lines->start,
                                  format & TOPSEL_FORMAT_BYTES);
        }
        uint32_t hits = 0;
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < batch; ++i)
            if (topsel_to_float(bits[i], format, view->scale, view->zero_point) >= least_raw)
                hits |= 1U << i;
        TOPSEL_NO_UNROLL
        for (; hits; hits &= hits - 1) {
            const uint32_t index = first + topsel_lowest_bit(hits) * TOPSEL_GROUP_SIZE;
            if (index < count)
                topsel_note_score(params, tile, index, lines->width);
        }
    }
}

/* The units are vectors, and `skipped` scores come before the first. */
TOPSEL_FUNC void topsel_scan_vectors(const topsel_filter_params *params, const topsel_tile *tile,
                                     const topsel_lines *lines, topsel_bit_range range,
                                     uint32_t size_shift, uint32_t skipped, uint32_t pitch) {
    const uint32_t count = lines->width * lines->lines;
    topsel_cursor cursor = topsel_start_cursor(lines);
    TOPSEL_NO_UNROLL
    for (uint32_t first = TOPSEL_LOCAL_ID; first < count;
         first += TOPSEL_GROUP_SIZE * TOPSEL_VECTOR_BATCH) {
        topsel_wide vectors[TOPSEL_VECTOR_BATCH];
        uint32_t inside = 0;
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_VECTOR_BATCH; ++i) {
            const topsel_pointer at = topsel_advance_cursor(&cursor);
            const bool exists = first + i * TOPSEL_GROUP_SIZE < count;
            if (params->streams)
                topsel_load_once(vectors[i], exists ? at : lines->start);
            else
                vectors[i] = *TOPSEL_AS(topsel_wide, exists ? at : lines->start);
            inside |= exists ? 0xFU << 4 * i : 0;
        }
        TOPSEL_NO_UNROLL
        for (uint32_t byte = 0; byte < 4; byte += 1U << size_shift) {
            const uint32_t to_top = 1U << 8 * (4 - byte - (1U << size_shift));
            uint32_t hits = 0;
            TOPSEL_UNROLL
            for (uint32_t i = 0; i < 4 * TOPSEL_VECTOR_BATCH; ++i)
                if (topsel_in_bit_range(vectors[i / 4].word[i % 4] * to_top, range))
                    hits |= 1U << i;
            TOPSEL_NO_UNROLL
            for (hits &= inside; hits; hits &= hits - 1) {
                const uint32_t i = topsel_lowest_bit(hits);
                const uint32_t offset = (first + i / 4 * TOPSEL_GROUP_SIZE) * 16 + i % 4 * 4 + byte;
                topsel_note_score(params, tile, skipped + (offset >> size_shift), pitch);
            }
        }
    }
}

/* Does so if the lines are whole vectors, or lie close enough to be read as one. */
TOPSEL_FUNC bool topsel_try_vectors(const topsel_filter_params *params, const topsel_tile *tile,
                                    topsel_lines lines, float least_raw) {
    TOPSEL_LOCAL const topsel_open_view *view = tile->views + TOPSEL_VALUE_SCORE;
    const uint32_t bytes = view->format & TOPSEL_FORMAT_BYTES, size_shift = bytes / 2;
    const uint32_t line_bytes = lines.width * bytes, start = (uint32_t)(size_t)lines.start;
    const bool close =
        !tile->rows_adjacent && lines.far >= line_bytes && lines.far <= (int64_t)line_bytes + 32;
    const bool as_one = close || lines.lines == 1;
    if (!topsel_has_bit_range(view->format) || lines.near != bytes ||
        (!as_one && (start | line_bytes | (uint32_t)lines.far) % 16))
        return false;
    const uint32_t pitch = close ? (uint32_t)lines.far >> size_shift : lines.width;
    const uint32_t length = as_one ? (lines.lines - 1) * pitch + lines.width : lines.width;
    const uint32_t skipped = TOPSEL_MIN((0U - start) % 16 >> size_shift, length);
    const uint32_t vectors = (length - skipped) * bytes / 16;
    /* Some work-items from the end take the scores before and after the vectors. */
    const uint32_t seat = TOPSEL_GROUP_SIZE - 1 - TOPSEL_LOCAL_ID;
    const uint32_t odd = seat < skipped ? seat : seat + (vectors * 16 >> size_shift);
    if (odd < length && topsel_load_float(lines.start + odd * bytes, view->format, view->scale,
                                          view->zero_point) >= least_raw)
        topsel_note_score(params, tile, odd, pitch);
    const topsel_lines wide = {lines.start + skipped * bytes, 16, lines.far,
                               TOPSEL_MAX(vectors, 1U), as_one ? vectors != 0 : lines.lines};
    topsel_scan_vectors(params, tile, &wide,
                        topsel_bits_from(least_raw, view->format, view->scale, view->zero_point),
                        size_shift, skipped, pitch);
    return true;
}

/* For a grid whose lines have gaps. */
TOPSEL_FUNC void topsel_scan_grid(const topsel_filter_params *params, const topsel_tile *tile,
                                  float least_raw) {
    const uint32_t width = tile->rows_adjacent ? tile->rows : tile->classes;
    TOPSEL_NO_UNROLL
    for (uint32_t i = TOPSEL_LOCAL_ID; i < tile->rows * tile->classes; i += TOPSEL_GROUP_SIZE) {
        const uint32_t row = tile->rows_adjacent ? i % width : i / width;
        const uint32_t column = tile->rows_adjacent ? i / width : i % width;
        const uint32_t line = (tile->top + row) / tile->facts->segment.grid_width;
        if (topsel_view_read(tile->views + TOPSEL_VALUE_SCORE, tile->top + row, line,
                             tile->left + column) >= least_raw)
            topsel_note_hit(params, tile, row, line, column);
    }
}

/* Notes only what may be a peak. A work-item takes `run` cells of one column of the grid. */
TOPSEL_FUNC void topsel_scan_peaks(const topsel_filter_params *params, const topsel_tile *tile,
                                   uint32_t run) {
    const topsel_open_view view = tile->views[TOPSEL_VALUE_SCORE];
    const uint32_t all_rows = tile->facts->segment.rows, width = tile->facts->segment.grid_width;
    const uint32_t runs = run > 1 ? topsel_ceil_div(tile->rows, run * width) * width : tile->rows;
    const uint32_t inner = tile->rows_adjacent ? runs : tile->classes;
    TOPSEL_NO_UNROLL
    for (uint32_t i = TOPSEL_LOCAL_ID; i < runs * tile->classes; i += TOPSEL_GROUP_SIZE) {
        const uint32_t own = tile->rows_adjacent ? i % inner : i / inner;
        const uint32_t column = tile->rows_adjacent ? i / inner : i % inner;
        const uint32_t row = own + own / width * width * (run - 1);
        if (row >= tile->rows)
            continue;
        const topsel_spot spot = {tile->top + row, (tile->top + row) / width, tile->left + column};
        topsel_glance glances[TOPSEL_GLANCE_RUN];
        topsel_glance_down(&view, all_rows, width, spot, run, glances);
        uint32_t hits = 0;
        TOPSEL_UNROLL
        for (uint32_t down = 0; down < run; ++down)
            if (row + down * width < tile->rows && topsel_may_be_peak(glances[down]))
                hits |= 1U << down;
        TOPSEL_NO_UNROLL
        for (; hits; hits &= hits - 1)
            topsel_note_hit(params, tile, row + topsel_lowest_bit(hits) * width, 0, column);
    }
}

TOPSEL_FUNC void topsel_scan_tile(const topsel_filter_params *params, const topsel_source *source,
                                  const topsel_tile *tile, float least_raw) {
    TOPSEL_LOCAL const topsel_open_view *view = tile->views + TOPSEL_VALUE_SCORE;
    const bool adjacent = tile->rows_adjacent;
    const topsel_lines lines = {TOPSEL_VIEW_AT(view, tile->top, 0, tile->left),
                                adjacent ? view->row_stride : view->class_stride,
                                adjacent ? view->class_stride : view->row_stride,
                                adjacent ? tile->rows : tile->classes,
                                adjacent ? tile->classes : tile->rows};
    const bool peaks = least_raw == -TOPSEL_INFINITY && tile->every_class &&
                       (params->flags & TOPSEL_HEAD_PEAK) &&
                       topsel_can_glance(source, params->flags);
    if (peaks && tile->rows / 2 > tile->facts->segment.grid_width)
        topsel_scan_peaks(params, tile, TOPSEL_GLANCE_RUN);
    else if (peaks)
        topsel_scan_peaks(params, tile, 1);
    else if (view->line_gap)
        topsel_scan_grid(params, tile, least_raw);
    else if (topsel_try_vectors(params, tile, lines, least_raw))
        return;
    else if (view->format == TOPSEL_FORMAT_F32) /* the constant gives it a loop of its own */
        topsel_scan_scores(params, tile, &lines, least_raw, true);
    else
        topsel_scan_scores(params, tile, &lines, least_raw, false);
}

#endif
