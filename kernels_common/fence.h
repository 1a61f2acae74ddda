/* Finding the bins of a tile's staged keys: between splitters, or by a digit of the rank. */
#ifndef TOPSEL_FENCE_H
#define TOPSEL_FENCE_H

#include "splitters.h"
#include "stage.h"

/* The splitters of a tile's segments, as that tile sees them. An element is past one if its rank is
 * above that rank, or equal while its slot is at least that slot. Most lie outside the tile, and
 * are given a slot that none reaches, so that ranks alone decide. */
typedef struct {
    uint32_t ranks, slots; /* offsets in local memory */
    topsel_range splitters, segments;
    bool ragged; /* the tile has several segments */
} topsel_fence;

TOPSEL_FUNC topsel_range topsel_splitters_in(const topsel_split_params *split, topsel_range among,
                                             topsel_range places) {
    const topsel_range splitters = {
        topsel_clamp_to(among, topsel_splitters_before(split, places.begin)),
        topsel_clamp_to(among, topsel_splitters_before(split, places.end))};
    return splitters;
}

/* Uses the counters' memory, and has as many ranks again that none is past. Needs a barrier after
 * it. */
TOPSEL_FUNC topsel_fence topsel_build_fence(const topsel_rank_params *params,
                                            const topsel_rank_buffers *buffers,
                                            const topsel_duty *duty, topsel_range tile,
                                            TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_split_params *split = &params->split;
    topsel_fence fence = {split->arena.counters,
                          split->arena.counters + 2 * split->bins * (uint32_t)sizeof(topsel_rank),
                          duty->splitters,
                          {0, 0},
                          false};
    if (!split->bin_span)
        return fence;
    if (params->offset_count) {
        fence.segments = topsel_segments_in(params, buffers, tile);
        topsel_range places = topsel_segment_of(params, buffers, tile.begin, fence.segments);
        fence.ragged = places.end < tile.end;
        places.end = topsel_segment_of(params, buffers, tile.end - 1, fence.segments).end;
        fence.splitters = topsel_splitters_in(split, duty->splitters, places);
    }
    TOPSEL_LOCAL topsel_rank *ranks = TOPSEL_AS_LOCAL(topsel_rank, local_memory + fence.ranks);
    const uint32_t count = fence.splitters.end - fence.splitters.begin;
    TOPSEL_EACH_SLOT (i, count + 1)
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

/* The first of the fence's posts `among` that an element is not past. It is often the very first.
 */
TOPSEL_FUNC uint32_t topsel_find_post(const topsel_fence *fence, topsel_range among,
                                      topsel_rank rank, uint32_t slot,
                                      TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_NO_UNROLL
    for (uint32_t probe = among.begin; among.begin < among.end;
         probe = (among.begin + among.end) / 2) {
        const topsel_rank post = TOPSEL_AS_LOCAL(topsel_rank, local_memory + fence->ranks)[probe];
        if (rank > post ||
            (rank == post && slot >= topsel_local_words(local_memory, fence->slots)[probe]))
            among.begin = probe + 1;
        else
            among.end = probe;
    }
    return among.begin;
}

/* Four searches by rank side by side, for slots that are 32 apart. */
TOPSEL_FUNC void topsel_find_posts(const topsel_fence *fence, const topsel_rank *ranks,
                                   uint32_t slot, uint32_t *posts,
                                   TOPSEL_LOCAL uint8_t *local_memory) {
    const uint32_t count = fence->splitters.end - fence->splitters.begin,
                   size = sizeof(topsel_rank);
    uint32_t at[4], reach = TOPSEL_MOST_SPLITTERS;
    bool ties = false;
    TOPSEL_EACH_FROM (0, i) {
        at[i] = fence->ranks;
        topsel_afresh(at[i]);
    }
    TOPSEL_UNROLL
    for (uint32_t level = TOPSEL_SEARCH_LEVELS; level--;) {
        /* Odd steps spread the probes over the banks. */
        const uint32_t step = level < 5 ? 1U << level : (23U << level) / 24 | 1;
        reach -= step;
        if (count > reach) {
            TOPSEL_EACH_FROM (0, i) {
                const topsel_rank post =
                    *TOPSEL_AS_LOCAL(const topsel_rank, local_memory + at[i] + (step - 1) * size);
                if (post < ranks[i])
                    at[i] += step * size;
                ties |= post == ranks[i];
            }
        }
    }
    TOPSEL_EACH_FROM (0, i)
        posts[i] = (at[i] - fence->ranks) / size;
    if (ties) {
        TOPSEL_EACH_FROM (0, i) {
            const topsel_range later = {posts[i], count};
            posts[i] = topsel_find_post(fence, later, ranks[i], slot + 32 * i, local_memory);
        }
    }
}

/* Tallies an element's bin, or puts its word in the line. */
TOPSEL_FUNC void topsel_enter_bin(const topsel_rank_params *params, uint32_t slot, uint32_t bin,
                                  bool tallies, TOPSEL_LOCAL uint8_t *local_memory) {
    if (tallies)
        topsel_atomic_add(topsel_local_words(local_memory, params->split.arena.own) + bin, 1U);
    else
        topsel_local_words(local_memory, params->split.arena.line)[slot] =
            bin * (1U << TOPSEL_SLOT_BITS) + slot;
}

/* For keys that are on their way to local memory. Ends in a barrier. */
TOPSEL_FUNC void topsel_bin_tile(const topsel_rank_params *params,
                                 const topsel_rank_buffers *buffers, const topsel_duty *duty,
                                 topsel_range tile, bool tallies,
                                 TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_split_params *split = &params->split;
    const topsel_fence fence = topsel_build_fence(params, buffers, duty, tile, local_memory);
    const uint32_t count = tile.end - tile.begin,
                   skipped = fence.splitters.begin - duty->splitters.begin;
    topsel_await_copies();
    topsel_barrier();
    TOPSEL_EACH_SLOT (slot, fence.ragged ? count : 0) {
        topsel_range among = topsel_splitters_in(
            split, fence.splitters,
            topsel_segment_of(params, buffers, tile.begin + slot, fence.segments));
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
        TOPSEL_EACH_FROM (0, i)
            ranks[i] = topsel_staged_rank(params, local_memory, four + 32 * i);
        if (split->bin_span) {
            topsel_find_posts(&fence, ranks, four, bins, local_memory);
        } else {
            TOPSEL_EACH_FROM (0, i)
                bins[i] = (uint32_t)(ranks[i] >> split->digit_shift) & (split->bins - 1);
        }
        TOPSEL_EACH_FROM (0, i)
            if (four + 32 * i < count)
                topsel_enter_bin(params, four + 32 * i, skipped + bins[i], tallies, local_memory);
    }
    topsel_barrier();
}

#endif
