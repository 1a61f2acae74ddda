/* A spatial hash of the kept boxes, so that a new box meets only those near it.
 *
 * A box whose bounds have sides below 2^level lies in that level's grid of cells 2^(level + 1)
 * wide, under its least corner. Scaling by a power of two and rounding are monotonic, so a search
 * misses no box whose bounds meet its own. */
#ifndef TOPSEL_KEPT_INDEX_H
#define TOPSEL_KEPT_INDEX_H

#include "results.h"

#define TOPSEL_NO_LINK 0xFFFFFFFFU
enum { TOPSEL_LEVEL_BIAS = 32 };

typedef struct {
    TOPSEL_GLOBAL topsel_shape *shapes;
    TOPSEL_GLOBAL uint32_t *links, *buckets;
    TOPSEL_LOCAL topsel_size_levels *levels;
    uint32_t bucket_mask;
} topsel_kept_index;

/* The index in the step's scratch. */
TOPSEL_FUNC topsel_kept_index topsel_open_index(const topsel_result_params *params,
                                                const topsel_result_buffers *buffers,
                                                const topsel_ranking *ranking,
                                                TOPSEL_LOCAL uint8_t *levels) {
    const uint32_t room = params->room;
    TOPSEL_GLOBAL uint32_t *links = TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RESULT_WORDS]) +
                                    ranking->image * topsel_link_words(room);
    const topsel_kept_index index = {TOPSEL_AS(topsel_shape, buffers->at[TOPSEL_RESULT_SHAPES]) +
                                         (uint64_t)ranking->image * room,
                                     links, links + room,
                                     TOPSEL_AS_LOCAL(topsel_size_levels, levels),
                                     topsel_ceil_pow2(TOPSEL_MIN(ranking->size, room)) - 1};
    return index;
}

TOPSEL_FUNC void topsel_empty_buckets(const topsel_kept_index *index, uint32_t first,
                                      uint32_t stride) {
    TOPSEL_NO_UNROLL
    for (uint32_t i = first; i <= index->bucket_mask; i += stride)
        index->buckets[i] = TOPSEL_NO_LINK;
}

/* A step's first window has emptied the buckets. Needs a global barrier after it. */
TOPSEL_FUNC void topsel_empty_index(const topsel_kept_index *index, bool windowed) {
    if (!windowed)
        topsel_empty_buckets(index, TOPSEL_LOCAL_ID, TOPSEL_GROUP_SIZE);
    if (TOPSEL_LOCAL_ID < TOPSEL_SIZE_LEVELS) {
        index->levels->least_area[TOPSEL_LOCAL_ID] = TOPSEL_INFINITY_BITS;
        index->levels->most_area[TOPSEL_LOCAL_ID] = 0;
    }
    if (TOPSEL_LOCAL_ID == 0) {
        index->levels->lowest = TOPSEL_SIZE_LEVELS;
        index->levels->highest = 0;
    }
}

/* Between local and global memory, either way. */
#define TOPSEL_COPY_LEVELS(to_space, to, from_space, from)                                         \
    for (uint32_t word = TOPSEL_LOCAL_ID; word < sizeof(topsel_size_levels) / 4;                   \
         word += TOPSEL_GROUP_SIZE)                                                                \
    to_space(uint32_t, to)[word] = from_space(uint32_t, from)[word]

TOPSEL_FUNC float topsel_level_side(uint32_t level) {
    return topsel_pow2((int32_t)level - TOPSEL_LEVEL_BIAS);
}

/* The top level takes boxes of every greater size, so it has a single cell. */
TOPSEL_FUNC int32_t topsel_level_cell(float coordinate, uint32_t level) {
    if (level == TOPSEL_SIZE_LEVELS - 1)
        return 0;
    const float scaled = topsel_clamp(
        coordinate * topsel_pow2(TOPSEL_LEVEL_BIAS - 1 - (int32_t)level), -0x1p29F, 0x1p29F);
    return (int32_t)scaled - (scaled < 0.0F);
}

TOPSEL_FUNC TOPSEL_GLOBAL uint32_t *topsel_bucket(const topsel_kept_index *index, uint64_t group,
                                                  uint32_t level, int32_t x, int32_t y) {
    uint32_t hash = (uint32_t)x * 0x9E3779B1U + (uint32_t)y * 0x85EBCA77U + level * 0xC2B2AE3DU +
                    ((uint32_t)group ^ (uint32_t)(group >> 32)) * 0x27D4EB2FU;
    hash = (hash ^ hash >> 15) * 0x2C1B3C6DU;
    return index->buckets + ((hash ^ hash >> 13) & index->bucket_mask);
}

TOPSEL_FUNC void topsel_index_add(const topsel_kept_index *index, uint32_t place,
                                  const topsel_shape *shape, topsel_overlap_rule rule) {
    index->shapes[place] = *shape;
    if (topsel_shape_is_inert(shape))
        return;
    const topsel_bounds bounds = shape->bounds;
    const float side = TOPSEL_MAX(bounds.x2 - bounds.x1, bounds.y2 - bounds.y1);
    const int32_t exponent = (int32_t)(topsel_magnitude_bits(side) >> 23) - 126 + TOPSEL_LEVEL_BIAS;
    const uint32_t level = (uint32_t)TOPSEL_MIN(TOPSEL_MAX(exponent, 0), TOPSEL_SIZE_LEVELS - 1);
    const uint32_t area = topsel_float_bits(topsel_shape_area(shape, rule));
    topsel_atomic_min(&index->levels->least_area[level], area);
    topsel_atomic_max(&index->levels->most_area[level], area);
    topsel_atomic_min(&index->levels->lowest, level);
    topsel_atomic_max(&index->levels->highest, level);
    index->links[place] = topsel_atomic_exchange(topsel_bucket(index, shape->group, level,
                                                               topsel_level_cell(bounds.x1, level),
                                                               topsel_level_cell(bounds.y1, level)),
                                                 place);
}

/* IoU is at most the smaller area over the larger. The slack covers rounding. Other measures have
 * no use for areas. */
TOPSEL_FUNC bool topsel_level_matters(const topsel_kept_index *index, uint32_t level, float area,
                                      topsel_overlap_rule rule) {
    const uint32_t most = index->levels->most_area[level];
    const float ratio = rule.measure <= TOPSEL_BY_ROTATED_IOU ? rule.threshold * 0.999F : 0.0F;
    return most && !(topsel_bits_float(most) < ratio * area) &&
           !(area < ratio * topsel_bits_float(index->levels->least_area[level]));
}

/* An upright IoU above the threshold covers more than that share of each side of both boxes. So
 * their bounds still meet once they have lost two shares that add up to it; the slack covers
 * rounding. */
TOPSEL_FUNC topsel_bounds topsel_core_bounds(const topsel_shape *shape, topsel_overlap_rule rule,
                                             float share) {
    topsel_bounds core = shape->bounds;
    if (rule.measure == TOPSEL_BY_UPRIGHT_IOU && rule.pixel_offset == 0.0F) {
        const float x = (core.x2 - core.x1) * (share * 0.99F);
        const float y = (core.y2 - core.y1) * (share * 0.99F);
        core.x1 += x;
        core.y1 += y;
        core.x2 -= x;
        core.y2 -= y;
    }
    return core;
}

/* The members of a team take a search's cells in turn. */
typedef struct {
    uint32_t member, size;
} topsel_search_team;

/* A search in progress. It reads all the kept boxes in turn once that is less work than a level's
 * cells would be. */
typedef struct {
    topsel_bounds core;
    topsel_search_team team;
    uint32_t next_level, link, cell, cells, width;
    int32_t first_x, first_y;
    bool linear;
} topsel_search;

/* Moves to the next cell worth a look, and says whether there is one. */
TOPSEL_FUNC bool topsel_search_advance(const topsel_kept_index *index, uint32_t kept,
                                       const topsel_shape *shape, topsel_overlap_rule rule,
                                       topsel_search *search) {
    while (search->cell >= search->cells) {
        const float area = topsel_shape_area(shape, rule);
        uint32_t level = search->next_level;
        while (level <= index->levels->highest && !topsel_level_matters(index, level, area, rule))
            ++level;
        if (search->linear || level > index->levels->highest)
            return false;
        const float side = topsel_level_side(level);
        search->next_level = level + 1;
        search->first_x = topsel_level_cell(search->core.x1 - side, level);
        search->first_y = topsel_level_cell(search->core.y1 - side, level);
        search->width = (uint32_t)(topsel_level_cell(search->core.x2, level) - search->first_x + 1);
        const uint64_t cells =
            (uint64_t)search->width *
            (uint32_t)(topsel_level_cell(search->core.y2, level) - search->first_y + 1);
        search->linear = cells > kept;
        search->cell = search->linear ? search->team.member : search->cell - search->cells;
        search->cells = search->linear ? TOPSEL_MIN(search->team.size, kept) : (uint32_t)cells;
    }
    const uint32_t line = search->cell / search->width;
    search->link =
        search->linear
            ? kept - 1 - search->cell
            : *topsel_bucket(index, shape->group, search->next_level - 1,
                             search->first_x + (int32_t)(search->cell - line * search->width),
                             search->first_y + (int32_t)line);
    search->cell += search->team.size;
    return true;
}

/* The next kept box whose bounds meet the core of `shape`, or TOPSEL_NO_LINK. */
TOPSEL_FUNC uint32_t topsel_search_next(const topsel_kept_index *index, uint32_t kept,
                                        const topsel_shape *shape, topsel_overlap_rule rule,
                                        topsel_search *search) {
    uint32_t found = TOPSEL_NO_LINK;
    while (found == TOPSEL_NO_LINK && (search->link != TOPSEL_NO_LINK ||
                                       topsel_search_advance(index, kept, shape, rule, search))) {
        const uint32_t place = search->link;
        if (place != TOPSEL_NO_LINK) {
            const uint32_t step = search->team.size;
            search->link = search->linear ? (place < step ? TOPSEL_NO_LINK : place - step)
                                          : index->links[place];
            if (topsel_bounds_meet(index->shapes[place].bounds, search->core))
                found = place;
        }
    }
    return found;
}

/* Whether this member finds that one of the first `kept` boxes conflicts with `shape`; the index
 * holds no others unless `has_later`. Searching and comparing take turns, so that work-items in
 * lock-step do the costly comparison together. */
TOPSEL_FUNC bool topsel_index_conflicts(const topsel_kept_index *index, uint32_t kept,
                                        bool has_later, const topsel_shape *shape,
                                        topsel_overlap_rule rule, uint32_t member, uint32_t team) {
    if (topsel_shape_is_inert(shape))
        return false;
    topsel_search search = {topsel_core_bounds(shape, rule, TOPSEL_MIN(rule.threshold, 0.5F)),
                            {member, team},
                            index->levels->lowest,
                            TOPSEL_NO_LINK,
                            member,
                            0,
                            0,
                            0,
                            0,
                            false};
    for (;;) {
        const uint32_t place = topsel_search_next(index, kept, shape, rule, &search);
        if (place == TOPSEL_NO_LINK)
            return false;
        if (has_later && place >= kept)
            continue;
        const topsel_shape better = index->shapes[place];
        if (topsel_conflict(&better, shape, rule))
            return true;
    }
}

#endif
