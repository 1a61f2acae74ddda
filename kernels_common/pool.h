/* Gathers a superset of an image's best candidates from its strands into local memory.
 *
 * The k-th best of the strands' best scores is a bound that few candidates reach, and only strands
 * that reach it are read. If the pool fills all the same, its own items give a tighter bound. */
#ifndef TOPSEL_POOL_H
#define TOPSEL_POOL_H

#include "candidates.h"

enum { TOPSEL_POUR_BATCH = 8 }; /* loads that a work-item has in flight */

typedef struct {
    TOPSEL_LOCAL topsel_pool_facts *facts;
    TOPSEL_LOCAL topsel_item *items;
    TOPSEL_LOCAL uint32_t *slots;
    TOPSEL_LOCAL uint32_t *notes; /* two words for each strand that is to be read */
} topsel_pool;

#define TOPSEL_GOLDEN_HASH 0x9E3779B9U /* its multiples spread evenly */
#define TOPSEL_POOL_ROOM (TOPSEL_GROUP_SIZE * TOPSEL_POOL_SHARE)

#define TOPSEL_EACH_SHARE(i)                                                                       \
    TOPSEL_UNROLL                                                                                  \
    for (uint32_t i = 0; (i) < TOPSEL_POOL_SHARE; ++(i))

/* Ends in a barrier. */
TOPSEL_FUNC topsel_pool topsel_empty_pool(TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_pool_arena arena = topsel_pool_layout(TOPSEL_GROUP_SIZE);
    const topsel_pool pool = {TOPSEL_AS_LOCAL(topsel_pool_facts, local_memory),
                              TOPSEL_AS_LOCAL(topsel_item, local_memory + arena.items),
                              TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.slots),
                              TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.notes)};
    if (TOPSEL_LOCAL_ID < sizeof(topsel_pool_facts) / 4)
        TOPSEL_AS_LOCAL(uint32_t, local_memory)[TOPSEL_LOCAL_ID] = 0;
    topsel_barrier();
    return pool;
}

/* The count also includes the items that found no room. */
TOPSEL_FUNC bool topsel_pool_add(const topsel_pool *pool, topsel_item item, uint32_t slot) {
    const uint32_t at = topsel_atomic_add(&pool->facts->count, 1U);
    if (at < TOPSEL_POOL_ROOM) {
        pool->items[at] = item;
        pool->slots[at] = slot;
    }
    return at < TOPSEL_POOL_ROOM;
}

/* The work-items whose ids agree modulo TOPSEL_PIVOTS together count one item's betters. */
TOPSEL_FUNC void topsel_tally_betters(const topsel_pool *pool, uint32_t count, topsel_item item,
                                      TOPSEL_LOCAL uint32_t *tally) {
    const uint32_t share = (count * TOPSEL_PIVOTS >> topsel_ceil_log2(TOPSEL_GROUP_SIZE)) + 1;
    const uint32_t first = TOPSEL_LOCAL_ID / TOPSEL_PIVOTS * share;
    if (first < count)
        topsel_atomic_add(tally, topsel_count_better(pool->items + first,
                                                     TOPSEL_MIN(count - first, share), item));
}

/* The best of a few entries, so many that about half of the pivots have `keep` betters. Each round
 * draws others. */
TOPSEL_FUNC topsel_item topsel_draw_pivot(const topsel_pool *pool, uint32_t count, uint32_t keep,
                                          uint32_t round) {
    enum { MOST_DRAWS = 12 };
    const uint32_t draws = TOPSEL_MIN(count * 2 / (keep * 3 + 1), (uint32_t)MOST_DRAWS);
    uint32_t hash =
        (round * MOST_DRAWS * TOPSEL_PIVOTS + TOPSEL_LOCAL_ID % TOPSEL_PIVOTS) * TOPSEL_GOLDEN_HASH;
    topsel_item pivot = topsel_no_item();
    TOPSEL_NO_UNROLL
    for (uint32_t i = 0; count > keep && i < TOPSEL_MAX(draws, 1U); ++i) {
        pivot = topsel_item_min(pivot, pool->items[topsel_multiply_high(hash, count)]);
        hash += TOPSEL_PIVOTS * TOPSEL_GOLDEN_HASH;
    }
    return pivot;
}

/* The best of a few pivots that has `keep` betters in the pool, or else `bound`. Leaves the pool's
 * count at 0, and ends in a barrier. */
TOPSEL_FUNC topsel_item topsel_tighten(const topsel_pool *pool, uint32_t count, uint32_t keep,
                                       uint32_t round, topsel_item bound) {
    TOPSEL_LOCAL topsel_pool_facts *facts = pool->facts;
    const uint32_t id = TOPSEL_LOCAL_ID;
    const topsel_item pivot = topsel_draw_pivot(pool, count, keep, round);
    if (id == 1)
        facts->winner = ~0U;
    topsel_tally_betters(pool, count > keep ? count : 0, pivot,
                         facts->tallies + id % TOPSEL_PIVOTS);
    topsel_barrier();
    if (id < TOPSEL_PIVOTS && count > keep) {
        facts->pivots[id] = pivot.word[0];
        if (facts->tallies[id] >= keep)
            topsel_atomic_min(&facts->winner, facts->tallies[id] * TOPSEL_PIVOTS + id);
        facts->tallies[id] = 0;
    }
    if (id == TOPSEL_PIVOTS)
        facts->count = 0;
    topsel_barrier();
    if (facts->winner != ~0U)
        bound.word[0] = facts->pivots[facts->winner % TOPSEL_PIVOTS];
    return bound;
}

/* How far a work-item has come through the noted strands. A team reads one at a time. */
typedef struct {
    uint32_t team_shift, strand, place;
    uint32_t pending; /* a bit for each item of its batch that is yet to be pooled */
} topsel_pour_cursor;

TOPSEL_FUNC uint32_t topsel_items_within(TOPSEL_GLOBAL const topsel_item *list, uint32_t first,
                                         uint32_t step, uint32_t last, topsel_item bound) {
    uint32_t within = 0;
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_POUR_BATCH; ++i)
        if ((first + i * step <= last) &
            topsel_item_less(list[TOPSEL_MIN(first + i * step, last)], bound))
            within |= 1U << i;
    return within;
}

/* Goes on until the strands end or the pool is full. */
TOPSEL_FUNC void topsel_pour_strands(const topsel_pool *pool, TOPSEL_GLOBAL const topsel_item *list,
                                     topsel_item bound, topsel_pour_cursor *cursor) {
    const uint32_t team = 1U << cursor->team_shift, noted = pool->facts->noted;
    TOPSEL_NO_UNROLL
    while (cursor->strand < noted) {
        const uint32_t first = pool->notes[2 * cursor->strand] + cursor->place;
        const uint32_t last = pool->notes[2 * cursor->strand + 1];
        if (!cursor->pending)
            cursor->pending = topsel_items_within(list, first, team, last, bound);
        TOPSEL_NO_UNROLL
        for (; cursor->pending; cursor->pending &= cursor->pending - 1) {
            const uint32_t slot = first + topsel_lowest_bit(cursor->pending) * team;
            if (topsel_item_less(list[slot], bound) && !topsel_pool_add(pool, list[slot], slot))
                return;
        }
        const bool ends = first + TOPSEL_POUR_BATCH * team > last;
        cursor->place =
            ends ? TOPSEL_LOCAL_ID & (team - 1) : cursor->place + TOPSEL_POUR_BATCH * team;
        cursor->strand += ends ? TOPSEL_GROUP_SIZE >> cursor->team_shift : 0;
    }
}

/* Pools a stand-in for the best item of each strand, which ranks after every tie of that. Keeps the
 * work-item's share of the strands, and ends in a barrier. */
TOPSEL_FUNC void topsel_pool_strands(const topsel_pool *pool,
                                     TOPSEL_GLOBAL const topsel_strand *strands, uint32_t count,
                                     topsel_strand *own) {
    TOPSEL_EACH_SHARE (i)
        own[i] = strands[TOPSEL_MIN(TOPSEL_LOCAL_ID + i * TOPSEL_GROUP_SIZE, count - 1)];
    uint32_t passed = 0;
    TOPSEL_EACH_SHARE (i) {
        const uint32_t strand = TOPSEL_LOCAL_ID + i * TOPSEL_GROUP_SIZE;
        own[i].count = strand < count ? own[i].count : 0;
        passed += own[i].count;
        if (own[i].count)
            topsel_pool_add(pool, topsel_make_item(0, own[i].best_rank, ~strand), 0);
    }
    topsel_atomic_add(&pool->facts->passed, passed);
    topsel_barrier();
}

/* For a `keep` of at most half the pool. Ends in a barrier. */
TOPSEL_FUNC void topsel_fill_pool(const topsel_pool *pool,
                                  TOPSEL_GLOBAL const topsel_strand *strands, uint32_t strand_count,
                                  TOPSEL_GLOBAL const topsel_item *list, uint32_t keep) {
    TOPSEL_LOCAL topsel_pool_facts *facts = pool->facts;
    topsel_strand own[TOPSEL_POOL_SHARE];
    topsel_pool_strands(pool, strands, strand_count, own);
    uint32_t count = facts->count, round = 0;
    const uint32_t usual = facts->passed / TOPSEL_MAX(count, 1U);
    const uint32_t shift =
        TOPSEL_MIN(topsel_ceil_log2(topsel_ceil_div(usual, TOPSEL_POUR_BATCH)), 5U);
    topsel_pour_cursor cursor = {shift, TOPSEL_LOCAL_ID >> shift,
                                 TOPSEL_LOCAL_ID & ((1U << shift) - 1), 0};
    topsel_item bound = topsel_no_item();
    do {
        topsel_item items[TOPSEL_POOL_SHARE];
        uint32_t slots[TOPSEL_POOL_SHARE];
        TOPSEL_EACH_SHARE (i) {
            const uint32_t entry = TOPSEL_LOCAL_ID + i * TOPSEL_GROUP_SIZE;
            items[i] = round && entry < count ? pool->items[entry] : topsel_no_item();
            slots[i] = round && entry < count ? pool->slots[entry] : 0;
        }
        bound = topsel_tighten(pool, TOPSEL_MIN(count, TOPSEL_POOL_ROOM), keep, round, bound);
        TOPSEL_EACH_SHARE (i) {
            if (topsel_item_less(items[i], bound))
                topsel_pool_add(pool, items[i], slots[i]);
            if (!round && own[i].count &&
                topsel_item_less(topsel_make_item(0, own[i].best_rank, 0), bound)) {
                const uint32_t note = 2 * topsel_atomic_add(&facts->noted, 1U);
                pool->notes[note] = own[i].first;
                pool->notes[note + 1] = own[i].first + own[i].count - 1;
            }
        }
        topsel_barrier();
        topsel_pour_strands(pool, list, bound, &cursor);
        topsel_barrier();
        count = facts->count;
        /* A loose first bound is worth one more round, since ranking the pool is quadratic. */
    } while (count > (round++ ? TOPSEL_POOL_ROOM
                              : TOPSEL_MIN(2 * keep + TOPSEL_GROUP_SIZE / 2, TOPSEL_POOL_ROOM)));
}

#endif
