/* A tile of one segment's scores, and the notes of those that may pass. */
#ifndef TOPSEL_TILE_H
#define TOPSEL_TILE_H

#include "consider.h"

typedef struct {
    TOPSEL_LOCAL topsel_open_view *views;
    TOPSEL_LOCAL topsel_tile_facts *facts;
    TOPSEL_LOCAL uint32_t *marks, *hits; /* a bit for each cell with a hit; the first such cells */
    /* For each row: the span of its classes that may pass, and its least raw score that may. */
    TOPSEL_LOCAL uint32_t *first_class, *last_class;
    TOPSEL_LOCAL float *least_raw;
    uint32_t segment_index, image, top, left, rows, classes;
    bool rows_adjacent, every_class;
} topsel_tile;

TOPSEL_FUNC topsel_tile topsel_open_tile(const topsel_filter_params *params,
                                         TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_tile tile;
    tile.image = topsel_shared_image(params->image_tiles);
    uint32_t index = TOPSEL_GROUP_ID - tile.image * params->image_tiles;
    topsel_score_tiles tiles = params->tiles[0];
    tile.segment_index = params->first_segment;
    TOPSEL_UNROLL
    for (uint32_t i = 1; i < TOPSEL_HEAD_SEGMENTS; ++i) {
        if (index < tiles.count)
            break;
        index -= tiles.count;
        tiles = params->tiles[i];
        ++tile.segment_index;
    }
    tile.top = index * tiles.rows;
    tile.left = 0;
    if (tiles.classes < tiles.all_classes) {
        const uint32_t across = topsel_ceil_div(tiles.all_classes, tiles.classes);
        tile.top = index / across * tiles.rows;
        tile.left = index % across * tiles.classes;
    }
    tile.rows = TOPSEL_MIN(tiles.all_rows - tile.top, tiles.rows);
    tile.classes = TOPSEL_MIN(tiles.all_classes - tile.left, tiles.classes);
    tile.rows_adjacent = tiles.rows_adjacent;
    tile.every_class = params->flags & TOPSEL_HEAD_EVERY_CLASS;
    tile.facts = TOPSEL_AS_LOCAL(topsel_tile_facts, local_memory);
    tile.views = tile.facts->views;
    tile.marks = TOPSEL_AS_LOCAL(uint32_t, tile.facts + 1);
    tile.hits = TOPSEL_AS_LOCAL(uint32_t, local_memory + params->arena.hits);
    tile.first_class = TOPSEL_AS_LOCAL(uint32_t, local_memory + params->arena.first_class);
    tile.last_class = TOPSEL_AS_LOCAL(uint32_t, local_memory + params->arena.last_class);
    tile.least_raw = TOPSEL_AS_LOCAL(float, local_memory + params->arena.least_raw);
    return tile;
}

TOPSEL_FUNC uint32_t topsel_tile_cells(const topsel_tile *tile) {
    return tile->every_class ? tile->rows * tile->classes : tile->rows;
}

/* Most heads have few tensors, and are spared the later tests. */
TOPSEL_FUNC topsel_pointer topsel_slot_buffer(const topsel_pointer *slots, uint32_t count,
                                              uint32_t wanted) {
    enum { FEW = 6 };
    topsel_pointer buffer = slots[0];
    TOPSEL_UNROLL
    for (uint32_t slot = 1; slot < FEW; ++slot)
        buffer = wanted == slot ? slots[slot] : buffer;
    if (count > FEW) {
        TOPSEL_UNROLL
        for (uint32_t slot = FEW; slot < TOPSEL_HEAD_SLOTS; ++slot)
            buffer = wanted == slot ? slots[slot] : buffer;
    }
    return buffer;
}

/* Fetches the segment, opens its views and empties the notes. Ends in a barrier. */
TOPSEL_FUNC void topsel_prepare_tile(const topsel_filter_params *params, const topsel_tile *tile,
                                     const topsel_pointer *slots) {
    TOPSEL_GLOBAL const topsel_head_table *table = TOPSEL_AS(topsel_head_table, slots[0]);
    /* From the end, since the first work-items are waiting for the views. */
    const uint32_t seat = TOPSEL_GROUP_SIZE - 1 - TOPSEL_LOCAL_ID;
    if (TOPSEL_LOCAL_ID < TOPSEL_VALUES) {
        const topsel_head_view view = table->views[tile->segment_index][TOPSEL_LOCAL_ID];
        tile->views[TOPSEL_LOCAL_ID] =
            topsel_open(&view, topsel_slot_buffer(slots, params->slots, view.slot), tile->image);
    } else if (seat < sizeof(topsel_head_segment) / 4) {
        TOPSEL_LOCAL uint32_t *words = TOPSEL_AS_LOCAL(uint32_t, &tile->facts->segment);
        words[seat] = TOPSEL_AS(uint32_t, table->segments + tile->segment_index)[seat];
    }
    TOPSEL_NO_UNROLL
    for (uint32_t word = seat; !params->dense && word * 32 < topsel_tile_cells(tile);
         word += TOPSEL_GROUP_SIZE)
        tile->marks[word] = 0;
    TOPSEL_NO_UNROLL
    for (uint32_t row = seat; params->spans && row < tile->rows; row += TOPSEL_GROUP_SIZE) {
        tile->first_class[row] = TOPSEL_NO_CLASS;
        tile->last_class[row] = 0;
    }
    if (seat == 0) {
        tile->facts->hits = 0;
        tile->facts->worst_bound = topsel_score_rank(TOPSEL_INFINITY);
    }
    topsel_barrier();
}

/* An image's slots are shared out tile by tile, and a tile's among its strands. A strand takes the
 * candidates of every so many work-items, which consider no more than that share of the cells. */
TOPSEL_FUNC uint32_t topsel_strand_start(const topsel_filter_params *params,
                                         const topsel_tile *tile, uint32_t strand) {
    TOPSEL_LOCAL const topsel_head_segment *segment = &tile->facts->segment;
    const uint32_t cells = topsel_tile_cells(tile);
    const uint32_t before =
        tile->every_class ? tile->top * segment->classes + tile->left * tile->rows : tile->top;
    return segment->first_candidate + before +
           strand * (cells >> topsel_ceil_log2(params->strands)) +
           TOPSEL_MIN(strand, cells & (params->strands - 1));
}

/* Needs a barrier after it. */
TOPSEL_FUNC void topsel_open_strands(const topsel_filter_params *params, const topsel_tile *tile) {
    if (TOPSEL_LOCAL_ID < params->strands) {
        const topsel_open_strand empty = {topsel_strand_start(params, tile, TOPSEL_LOCAL_ID), ~0U};
        tile->facts->strands[TOPSEL_LOCAL_ID] = empty;
    }
}

/* Needs a barrier before it. */
TOPSEL_FUNC void topsel_close_strands(const topsel_filter_params *params, const topsel_tile *tile,
                                      TOPSEL_GLOBAL topsel_strand *strands) {
    const uint32_t id = TOPSEL_LOCAL_ID;
    if (id < params->strands) {
        const uint32_t first = topsel_strand_start(params, tile, id);
        const uint32_t index = TOPSEL_GROUP_ID - tile->image * params->image_tiles;
        const topsel_open_strand open = tile->facts->strands[id];
        const topsel_strand strand = {first, open.next_slot - first, open.best_rank};
        strands[(uint64_t)tile->image * params->image_strands +
                (params->first_tile + index) * params->strands + id] = strand;
    }
}

/* No lower raw score of the tile passes. It has a barrier. */
TOPSEL_FUNC float topsel_bound_tile(const topsel_filter_params *params, const topsel_source *source,
                                    const topsel_tile *tile) {
    const uint32_t rows =
        (params->flags & TOPSEL_HEAD_ROW_BOUNDS) && !params->dense ? tile->rows : 0;
    TOPSEL_NO_UNROLL
    for (uint32_t row = TOPSEL_LOCAL_ID; row < rows; row += TOPSEL_GROUP_SIZE) {
        const float rival = topsel_least_rival(params, source, tile->top + row);
        const float passing = topsel_least_raw(params, source, tile->top + row);
        const float least = tile->least_raw[row] = TOPSEL_MAX(passing, rival);
        topsel_atomic_max(&tile->facts->worst_bound, topsel_score_rank(least));
    }
    topsel_barrier();
    return rows ? topsel_ranked_score(tile->facts->worst_bound) : params->least_raw;
}

/* For a score that has reached the tile's bound. The row and column are within the tile. */
TOPSEL_FUNC void topsel_note_hit(const topsel_filter_params *params, const topsel_tile *tile,
                                 uint32_t row, uint32_t line, uint32_t column) {
    if ((params->flags & TOPSEL_HEAD_ROW_BOUNDS) &&
        !(topsel_view_read(tile->views + TOPSEL_VALUE_SCORE, tile->top + row, line,
                           tile->left + column) >= tile->least_raw[row]))
        return;
    if (params->spans) {
        topsel_atomic_min(&tile->first_class[row], column);
        topsel_atomic_max(&tile->last_class[row], column);
    }
    const uint32_t cell = tile->every_class ? row * tile->classes + column : row;
    if (topsel_atomic_or(&tile->marks[cell / 32], 1U << cell % 32) >> cell % 32 & 1)
        return;
    const uint32_t hit = topsel_atomic_add(&tile->facts->hits, 1U);
    if (hit < params->listed)
        tile->hits[hit] = cell;
}

/* A row of the segment, and the span of its classes to choose from. */
typedef struct {
    uint32_t row, first, last;
} topsel_class_span;

TOPSEL_FUNC topsel_class_span topsel_cell_span(const topsel_filter_params *params,
                                               const topsel_tile *tile, uint32_t cell) {
    topsel_class_span span = {tile->top + cell, 0, tile->classes - 1};
    if (tile->every_class) {
        span.row = tile->top + cell / tile->classes;
        span.first = span.last = tile->left + cell % tile->classes;
    } else if (params->spans) {
        span.first = tile->first_class[cell];
        span.last = tile->last_class[cell];
    }
    return span;
}

/* In a pass for records, a tile's rows are places of the ranking, and the list's count is its size.
 * Says whether the place has a candidate of this segment. */
TOPSEL_FUNC bool topsel_ranked_span(const topsel_source *source, const topsel_candidate_list *list,
                                    uint32_t place, topsel_class_span *span) {
    TOPSEL_LOCAL const topsel_head_segment *segment = source->segment;
    if (place >= *list->count)
        return false;
    const uint32_t number = topsel_item_position(list->items[place]) - segment->first_candidate;
    if (number >= segment->candidates)
        return false;
    span->row = number / segment->classes;
    span->first = span->last = number % segment->classes;
    return true;
}

/* Where the hits were too many to list, it goes through the marks. */
TOPSEL_FUNC void topsel_consider_hits(const topsel_filter_params *params,
                                      const topsel_source *source, const topsel_tile *tile,
                                      const topsel_candidate_list *list) {
    const bool listed = !params->dense && tile->facts->hits <= params->listed;
    const uint32_t count = listed ? tile->facts->hits : topsel_tile_cells(tile);
    TOPSEL_NO_UNROLL
    for (uint32_t i = TOPSEL_LOCAL_ID; i < count; i += TOPSEL_GROUP_SIZE) {
        if (!listed && !params->dense && !(tile->marks[i / 32] >> i % 32 & 1))
            continue;
        topsel_class_span span = topsel_cell_span(params, tile, listed ? tile->hits[i] : i);
        if (params->pass != TOPSEL_RECORDS_PASS ||
            topsel_ranked_span(source, list, tile->top + i, &span))
            topsel_consider(params, source, span.row, span.first, span.last, list);
    }
}

#endif
