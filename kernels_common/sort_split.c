/* Splits each tile of a row stably into bins. */
#define TOPSEL_PACKS_KEYS (TOPSEL_ITEM_WORDS == 1)
#include "fence.h"
#include "stage_out.h"

/* A row's tallies are tile by tile within each bin, and then the bin's total. */
TOPSEL_FUNC TOPSEL_GLOBAL uint32_t *topsel_tallies_of(const topsel_rank_params *params,
                                                      const topsel_rank_buffers *buffers,
                                                      uint64_t row, uint32_t bin) {
    return TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_TALLIES]) +
           (row * params->how.split.bins + bin) * (params->how.split.tiles + 1);
}

TOPSEL_FUNC topsel_range topsel_tile_of(const topsel_rank_params *params, topsel_range places,
                                        uint32_t number) {
    const uint32_t begin = places.begin + number * params->how.split.tile;
    const topsel_range tile = {begin, TOPSEL_MIN(begin + params->how.split.tile, places.end)};
    return tile;
}

TOPSEL_KERNEL void topsel_sort_tally(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    TOPSEL_LOCAL uint32_t *tallies = topsel_local_words(TOPSEL_ARENA, params.how.split.arena.own);
    TOPSEL_EACH_SLOT (bin, params.how.split.bins)
        tallies[bin] = 0;
    topsel_await_last_launch();
    const topsel_duty duty = topsel_take_duty(&params, &buffers, params.how.split.tiles);
    if (!duty.places.end)
        return;
    const topsel_range tile = topsel_tile_of(&params, duty.places, duty.number);
    const topsel_sources sources = {0, 0, tile.begin, tile.end - tile.begin, false};
    topsel_stage_keys(&params, &buffers, duty.row, &sources, TOPSEL_ARENA);
    topsel_bin_tile(&params, &buffers, &duty, tile, true, TOPSEL_ARENA);
    TOPSEL_EACH_SLOT (bin, params.how.split.bins)
        topsel_tallies_of(&params, &buffers, duty.row, bin)[duty.number] = tallies[bin];
}

/* A group turns one bin's tallies into the sums of those before. */
TOPSEL_KERNEL void topsel_sort_sum(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_seat seat = topsel_take_seat(&params);
    TOPSEL_GLOBAL uint32_t *tallies = topsel_tallies_of(&params, &buffers, seat.index, seat.worker);
    topsel_await_last_launch();
    uint32_t total = 0, first = 0;
    do {
        const uint32_t tile = first + TOPSEL_LOCAL_ID;
        const topsel_prefix prefix =
            topsel_group_scan(TOPSEL_SCAN_SUM, tile < params.how.split.tiles ? tallies[tile] : 0,
                              TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA));
        if (tile <= params.how.split.tiles)
            tallies[tile] = total + prefix.before;
        total += prefix.total;
        first += TOPSEL_GROUP_SIZE;
    } while (first <= params.how.split.tiles);
}

/* Where this tile's share of the work-item's bin goes. There are no more bins than work-items. The
 * first tile also notes where the bins start, as the parts of the next split. Has barriers. */
TOPSEL_FUNC uint32_t topsel_find_bin_target(const topsel_rank_params *params,
                                            const topsel_rank_buffers *buffers,
                                            const topsel_duty *duty,
                                            TOPSEL_LOCAL uint8_t *local_memory) {
    const uint32_t bin = TOPSEL_LOCAL_ID;
    const uint32_t bins =
        params->how.split.mode == TOPSEL_SPLIT_SCATTERS ? params->how.split.bins : 0;
    uint32_t before = 0, total = 0;
    if (bin < bins) {
        before = topsel_tallies_of(params, buffers, duty->row, bin)[duty->number];
        total = topsel_tallies_of(params, buffers, duty->row, bin)[params->how.split.tiles];
    }
    const uint32_t start =
        topsel_scan_among((bins + 31) & ~31U, TOPSEL_SCAN_SUM, total,
                          topsel_local_words(local_memory, params->how.split.arena.scan))
            .before;
    if (bin < bins && duty->number == 0 && buffers->at[TOPSEL_RANK_PART_STARTS]) {
        TOPSEL_GLOBAL uint32_t *starts =
            TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_PART_STARTS]) + duty->row * (bins + 1);
        starts[bin + 1] = start + total;
        if (bin == 0)
            starts[0] = 0;
    }
    return start + before;
}

/* Words at the start of the arena, which are set if the line is out of order. */
enum { TOPSEL_UNORDERED, TOPSEL_MISDEALT, TOPSEL_SPLIT_FLAGS };

/* Whether any of the first `count` words belongs after the next. The flag must be clear. Ends in a
 * barrier. */
TOPSEL_FUNC bool topsel_line_falls(const topsel_rank_params *params, uint32_t count, int flag,
                                   TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL uint32_t *fell = topsel_local_words(local_memory, 0) + flag;
    TOPSEL_LOCAL const uint32_t *line =
        topsel_local_words(local_memory, params->how.split.arena.line);
    bool falls = false;
    if (count)
        TOPSEL_FOR_SLOTS(slot, count - 1, falls |= line[slot] > line[slot + 1]);
    if (falls)
        topsel_atomic_or(fell, 1U);
    topsel_barrier();
    return *fell;
}

/* The bins of sorted or equal keys need no deal. A few words tell most others apart. */
TOPSEL_FUNC bool topsel_needs_deal(const topsel_rank_params *params, uint32_t count,
                                   TOPSEL_LOCAL uint8_t *local_memory) {
    enum { GLANCES = 4 };
    TOPSEL_LOCAL const uint32_t *line =
        topsel_local_words(local_memory, params->how.split.arena.line);
    const uint32_t step = (count - 1) / GLANCES;
    bool falls = false;
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < GLANCES; ++i)
        falls |= line[i * step] > line[(i + 1) * step];
    return (falls && !TOPSEL_ONE_PATH) ||
           topsel_line_falls(params, count, TOPSEL_UNORDERED, local_memory);
}

/* Deals the words, and says whether that went wrong. Ends in a barrier. */
TOPSEL_FUNC bool topsel_try_deal(const topsel_rank_params *params, topsel_words *words,
                                 uint32_t count, uint32_t bins, bool in_turn,
                                 TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_deal_line(&params->how.split.arena, words, TOPSEL_SLOT_BITS, ~0U, bins, in_turn,
                     local_memory);
    return topsel_line_falls(params, in_turn ? 0 : count, TOPSEL_MISDEALT, local_memory) &&
           !in_turn;
}

/* Ends in a barrier. */
TOPSEL_FUNC void topsel_order_by_bin(const topsel_rank_params *params, uint32_t count,
                                     uint32_t bins, TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_words words;
    topsel_share_line(count, &words);
    topsel_read_line(topsel_local_words(local_memory, params->how.split.arena.line), &words);
    if (TOPSEL_ONE_PATH) {
        bool in_turn = false;
        while (topsel_try_deal(params, &words, count, bins, in_turn, local_memory))
            in_turn = true;
    } else if (topsel_try_deal(params, &words, count, bins, false, local_memory)) {
        topsel_try_deal(params, &words, count, bins, true, local_memory);
    }
}

/* A work-item's entries in the table, of which there are at most two. A line that was not `dealt`
 * has left no counters, and is searched. */
TOPSEL_FUNC void topsel_read_starts(const topsel_rank_params *params, uint32_t count, uint32_t bins,
                                    bool dealt, uint32_t *starts,
                                    TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL const uint32_t *line =
        topsel_local_words(local_memory, params->how.split.arena.line);
    TOPSEL_UNROLL
    for (uint32_t i = 0, bin = TOPSEL_LOCAL_ID; i < 2; ++i, bin += TOPSEL_GROUP_SIZE) {
        starts[i] = bin < bins ? 0 : count;
        if (bin < bins && dealt)
            starts[i] = topsel_bin_start(&params->how.split.arena, bin, local_memory);
        TOPSEL_NO_UNROLL
        for (uint32_t left = bin < bins && !dealt ? count : 0; left; left /= 2)
            if (TOPSEL_DIGITS_OF(line[starts[i] + (left - 1) / 2]) < bin)
                starts[i] += (left + 1) / 2;
    }
}

TOPSEL_FUNC void topsel_write_starts(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, const topsel_duty *duty,
                                     uint32_t bins, const uint32_t *starts) {
    TOPSEL_GLOBAL uint16_t *table =
        TOPSEL_AS(uint16_t, buffers->at[TOPSEL_RANK_TALLIES]) + (duty->table + duty->number);
    TOPSEL_UNROLL
    for (uint32_t i = 0, bin = TOPSEL_LOCAL_ID; i < 2; ++i, bin += TOPSEL_GROUP_SIZE)
        if (bin <= bins)
            table[bin * params->how.split.tiles] = (uint16_t)starts[i];
}

/* Of a part that is longer than was allowed for, the tiles past the table's are only copied. */
TOPSEL_FUNC void topsel_copy_surplus(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, const topsel_duty *duty) {
    const uint32_t tiles = params->how.split.tiles;
    const topsel_row row = topsel_find_row(params, duty->row);
    TOPSEL_NO_UNROLL
    for (uint32_t place = duty->places.begin + tiles * params->how.split.tile +
                          duty->number * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID;
         place < duty->places.end; place += tiles * TOPSEL_GROUP_SIZE)
        topsel_move_columns(params, buffers, &row, place, place,
                            topsel_load_key(params, buffers, &row, place));
}

TOPSEL_KERNEL void topsel_sort_split(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_split_params *split = &params.how.split;
    topsel_await_last_launch();
    const topsel_duty duty = topsel_take_duty(&params, &buffers, split->tiles);
    const uint32_t length = duty.places.end - duty.places.begin;
    if (duty.number * split->tile >= length)
        return;
    if (length > split->tiles * split->tile)
        topsel_copy_surplus(&params, &buffers, &duty);
    const topsel_range tile = topsel_tile_of(&params, duty.places, duty.number);
    const uint32_t count = tile.end - tile.begin;
    const topsel_sources sources = {0, 0, tile.begin, count, false};
    topsel_stage_keys(&params, &buffers, duty.row, &sources, TOPSEL_ARENA);
    if (TOPSEL_LOCAL_ID < TOPSEL_SPLIT_FLAGS)
        topsel_local_words(TOPSEL_ARENA, 0)[TOPSEL_LOCAL_ID] = 0;
    const uint32_t target = topsel_find_bin_target(&params, &buffers, &duty, TOPSEL_ARENA);
    topsel_bin_tile(&params, &buffers, &duty, tile, false, TOPSEL_ARENA);
    const uint32_t bins = duty.splitters.end - duty.splitters.begin + 1;
    const bool deals = topsel_needs_deal(&params, count, TOPSEL_ARENA);
    if (deals || TOPSEL_ONE_PATH)
        topsel_order_by_bin(&params, deals ? count : 0, bins, TOPSEL_ARENA);
    uint32_t starts[2];
    topsel_read_starts(&params, count, bins, deals, starts, TOPSEL_ARENA);
    if (split->mode == TOPSEL_SPLIT_SCATTERS && TOPSEL_LOCAL_ID < bins)
        topsel_local_words(TOPSEL_ARENA, split->arena.own)[TOPSEL_LOCAL_ID] = target - starts[0];
    topsel_barrier();
    topsel_stage_values(&params, &buffers, duty.row, &sources, TOPSEL_ARENA);
    topsel_await_copies();
    topsel_barrier();
    const topsel_targets targets = {topsel_local_words(TOPSEL_ARENA, split->arena.line),
                                    topsel_local_words(TOPSEL_ARENA, split->arena.own), tile.begin,
                                    count, split->mode == TOPSEL_SPLIT_SCATTERS};
    topsel_write_line(&params, &buffers, duty.row, targets, true, TOPSEL_ARENA);
    if (split->mode == TOPSEL_SPLIT_IN_TILE)
        topsel_write_starts(&params, &buffers, &duty, bins, starts);
}
