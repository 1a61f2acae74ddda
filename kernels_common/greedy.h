/* Greedy NMS in linear memory, one group for each image.
 *
 * The group takes the ranked candidates a wave at a time, one for each work-item. Boxes kept in
 * earlier waves thin the wave through a spatial index. The best survivors then form a block that
 * is settled from its own small conflict matrix, and the boxes it keeps thin the rest.
 * Where the step has windows, the waves take only what those leave. */
#ifndef TOPSEL_GREEDY_H
#define TOPSEL_GREEDY_H

#include "settle.h"

typedef struct {
    TOPSEL_LOCAL topsel_shape *shapes;
    TOPSEL_LOCAL uint32_t *conflicts; /* [word][member]: its better rivals */
    TOPSEL_LOCAL uint32_t *kept, *dropped;
    uint32_t capacity;
} topsel_block;

/* A bit for each of up to 32 better shapes that conflicts with `shape`; with `any`, at most one.
 * Bounds are tested first, so that work-items in lock-step do the costly comparisons together. */
TOPSEL_FUNC uint32_t topsel_conflict_bits(TOPSEL_LOCAL const topsel_shape *better, uint32_t count,
                                          const topsel_shape *shape, topsel_overlap_rule rule,
                                          bool any) {
    uint32_t near = 0, conflicts = 0;
    for (uint32_t first = 0; first < count; first += 8) {
        uint32_t bits = 0;
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < 8; ++i)
            bits |= topsel_bounds_meet(better[first + i].bounds, shape->bounds) ? 1U << i : 0;
        near |= bits << first;
    }
    near &= ~0U >> (32 - count);
    while (near && !(any && conflicts)) {
        const uint32_t bit = near & (0U - near);
        const topsel_shape other = better[31 - topsel_leading_zeros(bit)];
        conflicts |= topsel_conflict(&other, shape, rule) ? bit : 0;
        near ^= bit;
    }
    return conflicts;
}

TOPSEL_FUNC void topsel_compare_block(const topsel_block *block, uint32_t members,
                                      const topsel_step_params *step, topsel_pointer table) {
    const uint32_t words = topsel_ceil_div(members, 32);
    if (TOPSEL_LOCAL_ID < words)
        block->dropped[TOPSEL_LOCAL_ID] = 0;
    /* Each 32 tasks take one square of the lower triangle. */
    for (uint32_t task = TOPSEL_LOCAL_ID; task < words * (words + 1) * 16;
         task += TOPSEL_GROUP_SIZE) {
        uint32_t word = task / 32, band = 0;
        while (word > band)
            word -= ++band;
        const uint32_t member = band * 32 + task % 32;
        if (member < members) {
            const topsel_shape shape = block->shapes[member];
            const topsel_overlap_rule rule = topsel_group_rule(step, table, shape.group);
            const uint32_t count = TOPSEL_MIN(member - word * 32, 32U);
            block->conflicts[word * block->capacity + member] =
                count ? topsel_conflict_bits(block->shapes + word * 32, count, &shape, rule, false)
                      : 0;
        }
    }
    topsel_barrier();
}

/* Fills `kept`, a word at a time: one work-item walks down it, and those that it keeps then drop
 * their rivals in later words. A chain takes no longer than anything else. */
TOPSEL_FUNC void topsel_settle_block(const topsel_block *block, uint32_t members) {
    const uint32_t member = TOPSEL_LOCAL_ID;
    uint32_t word = 0;
    do {
        TOPSEL_LOCAL const uint32_t *rivals = block->conflicts + word * block->capacity;
        if (member == word * 32) {
            const uint32_t open =
                ~block->dropped[word] & ~0U >> (32 - TOPSEL_MIN(members - member, 32U));
            uint32_t kept = 0;
            TOPSEL_UNROLL_BY_EIGHT
            for (uint32_t i = 0; i < 32; ++i)
                kept |= rivals[member + i] & kept ? 0 : open & 1U << i;
            block->kept[word] = kept;
        }
        topsel_barrier();
        if (member / 32 > word && member < members && (rivals[member] & block->kept[word]))
            topsel_atomic_or(block->dropped + member / 32, 1U << member % 32);
        topsel_barrier();
    } while (++word * 32 < members);
}

/* How many of the first `members` were kept. */
TOPSEL_FUNC uint32_t topsel_kept_among(const topsel_block *block, uint32_t members) {
    uint32_t count = 0;
    for (uint32_t word = 0; word * 32 < members; ++word)
        count += topsel_popcount(block->kept[word] << (32 - TOPSEL_MIN(members - word * 32, 32U)));
    return count;
}

/* The places that the waves take: those that a window left open, then those after it. */
typedef struct {
    uint32_t begin, gap_begin, gap_end, end;
} topsel_wave_places;

/* Moves the kept candidates up to those before `places`, and returns how many there then are. They
 * enter the index while the ranking has more to come. */
TOPSEL_FUNC uint32_t topsel_suppress_greedy(const topsel_ranking *ranking,
                                            topsel_wave_places places, uint32_t most_kept,
                                            const topsel_step_params *step, topsel_pointer table,
                                            const topsel_block *block,
                                            const topsel_kept_index *index,
                                            TOPSEL_LOCAL uint32_t *scan) {
    const uint32_t gap = places.gap_end - places.gap_begin, end = places.end - gap;
    uint32_t kept = places.begin;
    for (uint32_t base = kept; base < end && kept < most_kept; base += TOPSEL_GROUP_SIZE) {
        const uint32_t own = TOPSEL_MIN(base + TOPSEL_LOCAL_ID, end - 1);
        const uint64_t number = *topsel_ranked(ranking, own < places.gap_begin ? own : own + gap);
        topsel_overlap_rule rule;
        const topsel_shape shape =
            topsel_candidate_shape(step, table, ranking->records + (uint32_t)number, &rule);
        /* A CPU then loads the whole wave in one loop, so that its cache misses overlap. */
        if (TOPSEL_ONE_PATH)
            topsel_barrier();
        bool alive = base + TOPSEL_LOCAL_ID < end &&
                     !(kept && topsel_index_conflicts(index, kept, false, &shape, rule, 0, 1));
        topsel_barrier_global();
        topsel_prefix queue = topsel_group_scan(TOPSEL_SCAN_SUM, alive, scan);
        while (queue.total && kept < most_kept) {
            const uint32_t members = TOPSEL_MIN(queue.total, block->capacity);
            const bool is_member = alive && queue.before < members;
            if (is_member)
                block->shapes[queue.before] = shape;
            topsel_barrier();
            topsel_compare_block(block, members, step, table);
            topsel_settle_block(block, members);
            const uint32_t fresh = topsel_kept_among(block, members);
            if (is_member && (block->kept[queue.before / 32] >> queue.before % 32 & 1)) {
                const uint32_t place = topsel_kept_among(block, queue.before);
                block->shapes[place] = shape;
                if (kept + place < most_kept) {
                    *topsel_ranked(ranking, kept + place) = number;
                    if (base + TOPSEL_GROUP_SIZE < end || places.end < ranking->size)
                        topsel_index_add(index, kept + place, &shape, rule);
                }
            }
            topsel_barrier_global();
            kept += fresh;
            alive = alive && !is_member && kept < most_kept;
            for (uint32_t first = 0; alive && first < fresh; first += 32)
                alive = !topsel_conflict_bits(block->shapes + first, TOPSEL_MIN(fresh - first, 32U),
                                              &shape, rule, true);
            queue = topsel_group_scan(TOPSEL_SCAN_SUM, alive, scan);
        }
    }
    return TOPSEL_MIN(kept, most_kept);
}

/* The same step for a kernel that is built for one measure, with one threshold and no reach. */
TOPSEL_FUNC topsel_step_params topsel_plain_step(topsel_step_params step, uint32_t measure) {
    step.rule.measure = measure;
    step.rule.squared_reach = TOPSEL_INFINITY;
    step.group_thresholds = 0;
    return step;
}

TOPSEL_FUNC void topsel_greedy_step(const topsel_result_params *params,
                                    const topsel_step_params *step,
                                    const topsel_result_buffers *buffers,
                                    TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_wave_arena arena = params->arena;
    const topsel_ranking ranking =
        topsel_begin_step(params, buffers, TOPSEL_GROUP_ID, !params->window.followed);
    const topsel_block block = {TOPSEL_AS_LOCAL(topsel_shape, local_memory + arena.shapes),
                                TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.conflicts),
                                TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.kept),
                                TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.dropped),
                                params->block};
    const topsel_kept_index index =
        topsel_open_index(params, buffers, &ranking, local_memory + arena.levels);
    const topsel_window window = topsel_open_window(params, buffers, &ranking);
    const topsel_pointer table = buffers->at[TOPSEL_RESULT_TABLE];
    const topsel_survivors survivors =
        topsel_settle_window(&window, step, table, &arena, local_memory);
    const uint32_t after = TOPSEL_MIN(params->window.base + params->window.size, ranking.size);
    const topsel_wave_places places = {window.kept + survivors.settled,
                                       window.kept + survivors.count, after,
                                       params->window.followed ? after : ranking.size};
    const bool searched = places.begin < params->most_kept &&
                          (after < ranking.size || survivors.settled < survivors.count);
    topsel_rank_survivors(&window, &ranking, survivors.count,
                          TOPSEL_AS_LOCAL(uint16_t, local_memory + arena.members));
    if (searched) {
        if (params->window.base)
            TOPSEL_COPY_LEVELS(TOPSEL_AS_LOCAL, index.levels, TOPSEL_AS, &window.progress->levels);
        else
            topsel_empty_index(&index, params->window.size);
    }
    topsel_barrier_global();
    uint32_t kept = TOPSEL_MIN(places.begin, params->most_kept);
    if (searched) {
        topsel_index_survivors(&window, &index, step, table, survivors.settled,
                               TOPSEL_AS_LOCAL(uint16_t, local_memory + arena.members));
        kept = topsel_suppress_greedy(&ranking, places, params->most_kept, step, table, &block,
                                      &index, TOPSEL_AS_LOCAL(uint32_t, local_memory + arena.scan));
    }
    if (!params->window.followed) {
        topsel_end_step(params, buffers, &ranking, kept, TOPSEL_LOCAL_ID, TOPSEL_GROUP_SIZE);
    } else {
        TOPSEL_COPY_LEVELS(TOPSEL_AS, &window.progress->levels, TOPSEL_AS_LOCAL, index.levels);
        if (TOPSEL_LOCAL_ID == TOPSEL_GROUP_SIZE - 1)
            window.progress->kept = kept;
    }
}

#endif
