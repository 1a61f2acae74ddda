/* Splits each tile of a row stably into bins: between splitters, or by a digit of the rank. */
#include "splitters.h"
#include "stage.h"

enum { TOPSEL_SEARCHES = 4 };

/* A part's splitters, as one tile sees them. An element comes after one if its rank is above that
 * rank, or equal while its slot is at least that slot. Most lie outside the tile, and are given a
 * slot that none reaches, so that ranks alone decide. */
typedef struct {
    TOPSEL_LOCAL topsel_rank *ranks;
    TOPSEL_LOCAL uint32_t *slots;
    uint32_t count;
} topsel_fence;

/* Uses the counters' memory. Needs a barrier after it. */
TOPSEL_FUNC topsel_fence topsel_build_fence(const topsel_rank_params *params,
                                            const topsel_rank_buffers *buffers, uint64_t row,
                                            topsel_range splitters, uint32_t tile_begin,
                                            TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL topsel_rank *ranks =
        TOPSEL_AS_LOCAL(topsel_rank, local_memory + params->split.arena.counters);
    const topsel_fence fence = {ranks, TOPSEL_AS_LOCAL(uint32_t, ranks + params->split.bins),
                                splitters.end - splitters.begin};
    TOPSEL_EACH_SLOT (i, params->split.bin_span ? fence.count + 1 : 0) {
        topsel_rank rank = ~(topsel_rank)0;
        uint32_t place = ~0U;
        if (i < fence.count) {
            const uint64_t sample =
                row * params->sample_pitch + (splitters.begin + i + 1) * params->bucket_samples;
            rank = topsel_rank_of(params,
                                  (topsel_rank)topsel_load(buffers->at[TOPSEL_RANK_SAMPLE_KEYS] +
                                                               sample * params->key_bytes,
                                                           params->key_bytes));
            place = TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_SAMPLE_INDICES])[sample] *
                    params->spacing;
        }
        const bool behind = place < tile_begin;
        fence.ranks[i] = rank - (behind && rank);
        fence.slots[i] = behind ? (rank ? ~0U : 0) : place - tile_begin;
    }
    return fence;
}

TOPSEL_FUNC bool topsel_is_past(const topsel_fence *fence, uint32_t splitter, topsel_rank rank,
                                uint32_t slot) {
    const topsel_rank bound = fence->ranks[splitter];
    return rank > bound || (rank == bound && slot >= fence->slots[splitter]);
}

/* The first of `among` that an element is not past. It is often the very first. */
TOPSEL_FUNC uint32_t topsel_find_bin(const topsel_fence *fence, topsel_range among,
                                     topsel_rank rank, uint32_t slot) {
    uint32_t probe = among.begin;
    TOPSEL_NO_UNROLL
    while (among.begin < among.end) {
        if (topsel_is_past(fence, probe, rank, slot))
            among.begin = probe + 1;
        else
            among.end = probe;
        probe = (among.begin + among.end) / 2;
    }
    return among.begin;
}

/* Four searches by rank side by side. Odd steps spread the probes over the banks. */
TOPSEL_FUNC void topsel_find_bins(const topsel_fence *fence, topsel_range among,
                                  const topsel_rank *ranks, uint32_t slot, uint32_t *bins) {
    TOPSEL_LOCAL const topsel_rank *at[TOPSEL_SEARCHES];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_SEARCHES; ++i)
        at[i] = fence->ranks + among.begin;
    TOPSEL_NO_UNROLL
    for (uint32_t left = among.end - among.begin, step; left; left -= step) {
        step = (left + 1) / 2;
        step = step > 32 ? (step - 1) | 1 : step;
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_SEARCHES; ++i)
            at[i] += at[i][(int32_t)step - 1] < ranks[i] ? step : 0;
    }
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_SEARCHES; ++i) {
        bins[i] = (uint32_t)(at[i] - fence->ranks);
        if (*at[i] == ranks[i] && slot + i * TOPSEL_GROUP_SIZE >= fence->slots[bins[i]]) {
            const topsel_range later = {TOPSEL_MIN(bins[i] + 1, among.end), among.end};
            bins[i] = topsel_find_bin(fence, later, ranks[i], slot + i * TOPSEL_GROUP_SIZE);
        }
    }
}

/* The fence's numbers for the splitters of a segment. */
TOPSEL_FUNC topsel_range topsel_splitters_in(const topsel_rank_params *params,
                                             topsel_range splitters, topsel_range segment) {
    const topsel_range among = {
        topsel_clamp_to(splitters, topsel_splitters_before(&params->split, segment.begin)) -
            splitters.begin,
        topsel_clamp_to(splitters, topsel_splitters_before(&params->split, segment.end)) -
            splitters.begin};
    return among;
}

/* Tallies an element's bin, or puts its word in the line. */
TOPSEL_FUNC void topsel_enter_bin(const topsel_rank_params *params, uint32_t slot, uint32_t bin,
                                  TOPSEL_LOCAL uint8_t *local_memory) {
    if (params->split.mode == TOPSEL_SPLIT_COUNTS)
        topsel_atomic_add(topsel_local_words(local_memory, params->split.arena.own) + bin, 1U);
    else
        topsel_local_words(local_memory, params->split.arena.line)[slot] =
            bin << TOPSEL_SLOT_BITS | slot;
}

TOPSEL_FUNC void topsel_bin_ragged_tile(const topsel_rank_params *params,
                                        const topsel_rank_buffers *buffers,
                                        const topsel_fence *fence, topsel_range splitters,
                                        topsel_range tile, topsel_range numbers,
                                        TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_NO_UNROLL
    TOPSEL_EACH_SLOT (slot, tile.end - tile.begin) {
        const topsel_range among = topsel_splitters_in(
            params, splitters, topsel_segment_of(params, buffers, tile.begin + slot, numbers));
        topsel_enter_bin(
            params, slot,
            topsel_find_bin(fence, among, topsel_staged_rank(params, local_memory, slot), slot),
            local_memory);
    }
}

TOPSEL_FUNC void topsel_bin_tile(const topsel_rank_params *params,
                                 const topsel_rank_buffers *buffers, const topsel_fence *fence,
                                 topsel_range splitters, topsel_range tile,
                                 TOPSEL_LOCAL uint8_t *local_memory) {
    const uint32_t count = tile.end - tile.begin;
    topsel_range among = {0, fence->count};
    if (params->offset_count && params->split.bin_span) {
        const topsel_range numbers = topsel_segments_in(params, buffers, tile);
        const topsel_range segment = topsel_segment_of(params, buffers, tile.begin, numbers);
        if (segment.end < tile.end) {
            topsel_bin_ragged_tile(params, buffers, fence, splitters, tile, numbers, local_memory);
            return;
        }
        among = topsel_splitters_in(params, splitters, segment);
    }
    TOPSEL_NO_UNROLL
    for (uint32_t slot = TOPSEL_LOCAL_ID; slot < count;
         slot += TOPSEL_SEARCHES * TOPSEL_GROUP_SIZE) {
        topsel_rank ranks[TOPSEL_SEARCHES];
        uint32_t bins[TOPSEL_SEARCHES];
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_SEARCHES; ++i) {
            ranks[i] = topsel_staged_rank(params, local_memory,
                                          TOPSEL_MIN(slot + i * TOPSEL_GROUP_SIZE, count - 1));
            bins[i] = (uint32_t)(ranks[i] >> params->split.digit_shift) & (params->split.bins - 1);
        }
        if (params->split.bin_span)
            topsel_find_bins(fence, among, ranks, slot, bins);
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_SEARCHES; ++i)
            if (slot + i * TOPSEL_GROUP_SIZE < count)
                topsel_enter_bin(params, slot + i * TOPSEL_GROUP_SIZE, bins[i], local_memory);
    }
}

/* A row's tallies are tile by tile within each bin, and then the bin's total. */
TOPSEL_FUNC TOPSEL_GLOBAL uint32_t *topsel_tallies_of(const topsel_rank_params *params,
                                                      const topsel_rank_buffers *buffers,
                                                      uint64_t row, uint32_t bin) {
    return TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_TALLIES]) +
           (row * params->split.bins + bin) * (params->split.tiles + 1);
}

/* Enters in its bin each of a tile's keys, which are on their way. Ends in a barrier. */
TOPSEL_FUNC void topsel_read_tile(const topsel_rank_params *params,
                                  const topsel_rank_buffers *buffers, uint64_t row,
                                  topsel_range splitters, topsel_range tile,
                                  TOPSEL_LOCAL uint8_t *local_memory) {
    const topsel_fence fence =
        topsel_build_fence(params, buffers, row, splitters, tile.begin, local_memory);
    topsel_await_copies();
    topsel_barrier();
    topsel_bin_tile(params, buffers, &fence, splitters, tile, local_memory);
    topsel_barrier();
}

TOPSEL_FUNC topsel_range topsel_tile_of(const topsel_rank_params *params, topsel_range places,
                                        uint32_t number) {
    const uint32_t begin = places.begin + number * params->split.tile;
    const topsel_range tile = {begin, TOPSEL_MIN(begin + params->split.tile, places.end)};
    return tile;
}

TOPSEL_KERNEL void topsel_sort_tally(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_seat seat = topsel_take_seat(&params);
    const topsel_part part = topsel_open_part(&params, &buffers, seat.index, 0);
    TOPSEL_LOCAL uint32_t *tallies = topsel_local_words(TOPSEL_ARENA, params.split.arena.own);
    TOPSEL_EACH_SLOT (bin, params.split.bins)
        tallies[bin] = 0;
    topsel_follow_last_launch();
    const topsel_range tile = topsel_tile_of(&params, part.places, seat.worker);
    const topsel_sources sources = {0, tile.begin, tile.end - tile.begin, false};
    topsel_stage_keys(&params, &buffers, &sources, TOPSEL_ARENA);
    topsel_read_tile(&params, &buffers, seat.index, part.splitters, tile, TOPSEL_ARENA);
    TOPSEL_EACH_SLOT (bin, params.split.bins)
        topsel_tallies_of(&params, &buffers, seat.index, bin)[seat.worker] = tallies[bin];
}

/* A group turns one bin's tallies into the sums of those before. */
TOPSEL_KERNEL void topsel_sort_sum(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_seat seat = topsel_take_seat(&params);
    TOPSEL_GLOBAL uint32_t *tallies = topsel_tallies_of(&params, &buffers, seat.index, seat.worker);
    topsel_follow_last_launch();
    uint32_t total = 0, tile = TOPSEL_LOCAL_ID;
    do {
        const topsel_prefix prefix =
            topsel_group_scan(TOPSEL_SCAN_SUM, tile < params.split.tiles ? tallies[tile] : 0,
                              TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA));
        if (tile <= params.split.tiles)
            tallies[tile] = total + prefix.before;
        total += prefix.total;
        tile += TOPSEL_GROUP_SIZE;
    } while (tile - TOPSEL_LOCAL_ID <= params.split.tiles);
}

/* Where this tile's share of the work-item's bin goes. There are no more bins than work-items. The
 * first tile also notes where the bins start, as the parts of the next split. Has barriers. */
TOPSEL_FUNC uint32_t topsel_find_bin_target(const topsel_rank_params *params,
                                            const topsel_rank_buffers *buffers,
                                            const topsel_seat *seat,
                                            TOPSEL_LOCAL uint8_t *local_memory) {
    const uint32_t bin = TOPSEL_LOCAL_ID, bins = params->split.bins;
    const bool scatters = params->split.mode == TOPSEL_SPLIT_SCATTERS;
    TOPSEL_GLOBAL const uint32_t *sums = topsel_tallies_of(params, buffers, seat->index, bin);
    const uint32_t before = scatters && bin < bins ? sums[seat->worker] : 0;
    const uint32_t total = scatters && bin < bins ? sums[params->split.tiles] : 0;
    const uint32_t start =
        topsel_scan_among(scatters ? (bins + 31) & ~31U : 0, TOPSEL_SCAN_SUM, total,
                          topsel_local_words(local_memory, params->split.arena.scan))
            .before;
    if (scatters && seat->worker == 0 && bin < bins && buffers->at[TOPSEL_RANK_PART_STARTS]) {
        TOPSEL_GLOBAL uint32_t *starts =
            TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_PART_STARTS]) + seat->index * (bins + 1);
        starts[bin + 1] = start + total;
        if (bin == 0)
            starts[0] = 0;
    }
    return start + before;
}

/* Ends in a barrier. */
TOPSEL_FUNC void topsel_order_by_bin(const topsel_rank_params *params, uint32_t count,
                                     uint32_t bins, TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL uint32_t *misdealt = topsel_local_words(local_memory, 0);
    TOPSEL_LOCAL const uint32_t *line = topsel_local_words(local_memory, params->split.arena.line);
    topsel_words words;
    topsel_share_line(count, &words);
    topsel_read_line(line, &words);
    if (TOPSEL_LOCAL_ID == 0)
        *misdealt = 0;
    bool in_turn = params->split.serial, again;
    do {
        topsel_deal_line(&params->split.arena, &words, TOPSEL_SLOT_BITS, ~0U, bins, in_turn,
                         local_memory);
        bool disordered = false;
        TOPSEL_UNROLL_BY_FOUR
        TOPSEL_EACH_SLOT (slot, in_turn || !count ? 0 : count - 1)
            disordered |= line[slot] > line[slot + 1];
        if (disordered)
            topsel_atomic_or(misdealt, 1U);
        topsel_barrier();
        again = !in_turn && *misdealt;
        in_turn = true;
    } while (again);
}

/* Notes where the bins start: in the tile's row of the table, or as the shift to their targets. */
TOPSEL_FUNC void topsel_note_bins(const topsel_rank_params *params, topsel_pointer table_row,
                                  uint32_t count, uint32_t bins, uint32_t target,
                                  TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL const uint32_t *starts =
        topsel_local_words(local_memory, params->split.arena.counters);
    if (params->split.mode == TOPSEL_SPLIT_IN_TILE) {
        TOPSEL_EACH_SLOT (bin, table_row ? bins + 1 : 0)
            TOPSEL_AS(uint16_t, table_row)
        [bin] = (uint16_t)(bin == bins ? count : (bin ? starts[bin] : 0));
    } else if (TOPSEL_LOCAL_ID < bins) {
        topsel_local_words(local_memory, params->split.arena.own)[TOPSEL_LOCAL_ID] =
            target - (TOPSEL_LOCAL_ID ? starts[TOPSEL_LOCAL_ID] & 0xFFFFU : 0);
    }
}

/* A group takes more than one tile only of a part that is longer than was allowed for. */
TOPSEL_KERNEL void topsel_sort_split(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_seat seat = topsel_take_seat(&params);
    const topsel_split_params *split = &params.split;
    topsel_follow_last_launch();
    const topsel_part part =
        topsel_open_part(&params, &buffers, seat.index, seat.worker / split->tiles);
    const uint32_t tiles = topsel_ceil_div(part.places.end - part.places.begin, split->tile);
    const uint32_t bins = part.splitters.end - part.splitters.begin + 1;
    uint32_t number = seat.worker % split->tiles;
    if (number >= tiles)
        return;
    do {
        const topsel_range tile = topsel_tile_of(&params, part.places, number);
        const uint32_t count = tile.end - tile.begin;
        const topsel_sources sources = {0, tile.begin, count, false};
        topsel_stage_keys(&params, &buffers, &sources, TOPSEL_ARENA);
        const uint32_t target = topsel_find_bin_target(&params, &buffers, &seat, TOPSEL_ARENA);
        topsel_read_tile(&params, &buffers, seat.index, part.splitters, tile, TOPSEL_ARENA);
        topsel_order_by_bin(&params, bins > 1 ? count : 0, bins, TOPSEL_ARENA);
        const uint64_t table_row = part.table + (uint64_t)number * (split->bins + 1);
        topsel_note_bins(&params,
                         number < split->tiles && buffers.at[TOPSEL_RANK_TALLIES]
                             ? buffers.at[TOPSEL_RANK_TALLIES] + 2 * table_row
                             : 0,
                         count, bins, target, TOPSEL_ARENA);
        topsel_barrier();
        const topsel_targets targets = {topsel_local_words(TOPSEL_ARENA, split->arena.line),
                                        topsel_local_words(TOPSEL_ARENA, split->arena.own),
                                        tile.begin, count, split->mode == TOPSEL_SPLIT_SCATTERS};
        topsel_stage_values(&params, &buffers, &sources, TOPSEL_ARENA);
        topsel_copy_out(&params, &buffers, TOPSEL_RANK_KEYS_OUT, &targets, TOPSEL_ARENA);
        topsel_await_copies();
        topsel_barrier();
        topsel_copy_out(&params, &buffers, TOPSEL_RANK_PAYLOAD_OUT, &targets, TOPSEL_ARENA);
        topsel_barrier();
        number += split->tiles;
    } while (number < tiles);
}
