/* Finding the bins of a tile's staged keys: between splitters, or by a digit of the rank. */
#ifndef TOPSEL_FENCE_H
#define TOPSEL_FENCE_H

#include "splitters.h"
#include "stage_in.h"

/* The splitters of a tile's segments, as that tile sees them. An element is past one if its rank is
 * above that rank, or equal while its slot is at least that slot. Most lie outside the tile, and
 * are given a slot that none reaches, so that ranks alone decide. */
typedef struct {
    uint32_t ranks, slots; /* offsets in local memory */
    topsel_range splitters;
    bool ragged; /* the tile has several segments */
} topsel_fence;

TOPSEL_FUNC topsel_range topsel_splitters_in(const topsel_split_params *split, topsel_range among,
                                             topsel_range places) {
    const topsel_range splitters = {
        topsel_clamp_to(among, topsel_splitters_before(split, places.begin)),
        topsel_clamp_to(among, topsel_splitters_before(split, places.end))};
    return splitters;
}

/* Uses the counters' memory, and ends in enough ranks that none is past for any search. Needs a
 * barrier after it. */
TOPSEL_FUNC topsel_fence topsel_build_fence(const topsel_rank_params *params,
                                            const topsel_rank_buffers *buffers,
                                            const topsel_duty *duty, topsel_range tile,
                                            TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_split_params *split = &params->how.split;
    topsel_fence fence = {split->arena.counters,
                          split->arena.counters + (3 * split->bins + TOPSEL_SPARE_POSTS) *
                                                      (uint32_t)sizeof(topsel_rank),
                          duty->splitters, false};
    if (!split->bin_span)
        return fence;
    if (params->offset_count) {
        topsel_range places = topsel_segment_of(params, buffers, tile.begin);
        fence.ragged = places.end < tile.end;
        places.end = topsel_segment_of(params, buffers, tile.end - 1).end;
        fence.splitters = topsel_splitters_in(split, duty->splitters, places);
    }
    TOPSEL_LOCAL topsel_rank *ranks = TOPSEL_AS_LOCAL(topsel_rank, local_memory + fence.ranks);
    const uint32_t count = fence.splitters.end - fence.splitters.begin;
    TOPSEL_EACH_SLOT (i, count + count / 8 + TOPSEL_SPARE_POSTS)
        ranks[count + i] = ~(topsel_rank)0;
    /* A work-item has at most two, and loads both before it uses either. */
    uint32_t places[2] = {0};
    topsel_rank keys[2] = {0};
    TOPSEL_UNROLL
    for (uint32_t i = 0, post = TOPSEL_LOCAL_ID; i < 2; ++i, post += TOPSEL_GROUP_SIZE) {
        const uint64_t sample = (uint64_t)duty->row * params->sample_pitch +
                                (fence.splitters.begin + post + 1) * params->bucket_samples;
        const topsel_pointer key =
            buffers->at[TOPSEL_RANK_SAMPLE_KEYS] + sample * params->key_bytes;
        if (post < count) {
            places[i] = TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_SAMPLE_INDICES])[sample];
            keys[i] = TOPSEL_ITEM_WORDS > 1 ? *TOPSEL_AS(topsel_rank, key)
                                            : topsel_load_narrow(key, params->key_bytes);
        }
    }
    TOPSEL_UNROLL
    for (uint32_t i = 0, post = TOPSEL_LOCAL_ID; i < 2; ++i, post += TOPSEL_GROUP_SIZE) {
        const topsel_rank rank = topsel_rank_of(params, keys[i] << topsel_spare_bits(params));
        const uint32_t place = places[i] * params->spacing;
        const bool behind = place < tile.begin;
        if (post < count) {
            ranks[post] = rank - (behind && rank);
            topsel_local_words(local_memory, fence.slots)[post] =
                behind ? (rank ? ~0U : 0) : place - tile.begin;
        }
    }
    return fence;
}

enum { TOPSEL_NEAR_POSTS = 3 };

/* The first of the fence's posts `among` that an element is not past. It is often among the very
 * first, which are tried in turn. */
TOPSEL_FUNC uint32_t topsel_find_post(const topsel_fence *fence, topsel_range among,
                                      topsel_rank rank, uint32_t slot,
                                      TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_NO_UNROLL
    for (uint32_t turn = 0; among.begin < among.end; ++turn) {
        const uint32_t probe =
            turn < TOPSEL_NEAR_POSTS ? among.begin : (among.begin + among.end) / 2;
        const topsel_rank post = TOPSEL_AS_LOCAL(topsel_rank, local_memory + fence->ranks)[probe];
        if (rank > post ||
            (rank == post && slot >= topsel_local_words(local_memory, fence->slots)[probe]))
            among.begin = probe + 1;
        else
            among.end = probe;
    }
    return among.begin;
}

/* `passed` is in bytes. */
TOPSEL_FUNC void topsel_probe(TOPSEL_LOCAL const uint8_t *posts, uint32_t *passed,
                              const topsel_rank *ranks, uint32_t step) {
    TOPSEL_EACH_FROM (0, i)
        if (TOPSEL_AS_LOCAL(const topsel_rank, posts + passed[i])[step - 1] < ranks[i])
            passed[i] += step * (uint32_t)sizeof(topsel_rank);
}

/* How many steps it takes to pass this many posts. */
TOPSEL_FUNC uint32_t topsel_search_steps(uint32_t count) {
    return count < 32 ? topsel_ceil_log2(count + 1) : topsel_ceil_log2(count + count / 22 + 1);
}

/* Four searches by rank side by side, for slots that are 32 apart. The long steps are odd, which
 * spreads the probes over the banks. */
TOPSEL_FUNC void topsel_find_posts(const topsel_fence *fence, uint32_t steps,
                                   const topsel_rank *ranks, uint32_t slot, uint32_t *posts,
                                   TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL const uint8_t *first = local_memory + fence->ranks;
    topsel_pin_local(first);
    uint32_t passed[4] = {0};
    if (steps > 6) {
        if (steps > 8) {
            if (steps > 10)
                topsel_probe(first, passed, ranks, 981);
            if (steps > 9)
                topsel_probe(first, passed, ranks, 491);
            topsel_probe(first, passed, ranks, 245);
        }
        if (steps > 7)
            topsel_probe(first, passed, ranks, 123);
        topsel_probe(first, passed, ranks, 61);
    }
    if (steps > 5)
        topsel_probe(first, passed, ranks, 31);
    if (steps > 4)
        topsel_probe(first, passed, ranks, 16);
    topsel_probe(first, passed, ranks, 8);
    topsel_probe(first, passed, ranks, 4);
    topsel_probe(first, passed, ranks, 2);
    topsel_probe(first, passed, ranks, 1);
    bool ties = false;
    TOPSEL_EACH_FROM (0, i) {
        posts[i] = passed[i] / (uint32_t)sizeof(topsel_rank);
        ties |= *TOPSEL_AS_LOCAL(const topsel_rank, first + passed[i]) == ranks[i];
    }
    if (ties) {
        TOPSEL_EACH_FROM (0, i) {
            const topsel_range later = {posts[i], fence->splitters.end - fence->splitters.begin};
            posts[i] = topsel_find_post(fence, later, ranks[i], slot + 32 * i, local_memory);
        }
    }
}

/* Every element is past the first posts, if those have the least rank and lie behind the tile. */
TOPSEL_FUNC void topsel_drop_lowest_posts(topsel_fence *fence, TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_range all = {0, fence->splitters.end - fence->splitters.begin};
    const uint32_t dropped = topsel_find_post(fence, all, 0, 0, local_memory);
    fence->splitters.begin += dropped;
    fence->ranks += dropped * (uint32_t)sizeof(topsel_rank);
    fence->slots += dropped * 4;
}

/* Tallies an element's bin, or puts its word in the line. */
TOPSEL_FUNC void topsel_enter_bin(const topsel_rank_params *params, uint32_t slot, uint32_t bin,
                                  bool tallies, TOPSEL_LOCAL uint8_t *local_memory) {
    if (tallies)
        topsel_atomic_add(topsel_local_words(local_memory, params->how.split.arena.own) + bin, 1U);
    else
        topsel_local_words(local_memory, params->how.split.arena.line)[slot] =
            bin * (1U << TOPSEL_SLOT_BITS) + slot;
}

/* For keys that are on their way to local memory. The line gets whole fours of words. Ends in a
 * barrier. */
TOPSEL_FUNC void topsel_bin_tile(const topsel_rank_params *params,
                                 const topsel_rank_buffers *buffers, const topsel_duty *duty,
                                 topsel_range tile, bool tallies,
                                 TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_split_params *split = &params->how.split;
    topsel_fence fence = topsel_build_fence(params, buffers, duty, tile, local_memory);
    topsel_await_copies();
    topsel_barrier();
    if (split->bin_span && !fence.ragged)
        topsel_drop_lowest_posts(&fence, local_memory);
    const uint32_t count = tile.end - tile.begin,
                   skipped = fence.splitters.begin - duty->splitters.begin;
    const uint32_t steps = topsel_search_steps(fence.splitters.end - fence.splitters.begin);
    TOPSEL_EACH_SLOT (slot, fence.ragged ? count : 0) {
        topsel_range among = topsel_splitters_in(
            split, fence.splitters, topsel_segment_of(params, buffers, tile.begin + slot));
        among.begin -= fence.splitters.begin;
        among.end -= fence.splitters.begin;
        const topsel_rank rank = topsel_staged_rank(params, local_memory, slot);
        topsel_enter_bin(params, slot,
                         skipped + topsel_find_post(&fence, among, rank, slot, local_memory),
                         tallies, local_memory);
    }
    TOPSEL_EACH_FOUR (four, fence.ragged ? 0 : count) {
        topsel_rank ranks[4];
        uint32_t bins[4];
        topsel_four_ranks(params, local_memory, four, ranks);
        if (split->bin_span) {
            topsel_find_posts(&fence, steps, ranks, four, bins, local_memory);
        } else {
            TOPSEL_EACH_FROM (0, i)
                bins[i] = (uint32_t)(ranks[i] >> split->digit_shift) & (split->bins - 1);
        }
        TOPSEL_EACH_FROM (0, i)
            if (!tallies || four + 32 * i < count)
                topsel_enter_bin(params, four + 32 * i, skipped + bins[i], tallies, local_memory);
    }
    topsel_barrier();
}

#endif
