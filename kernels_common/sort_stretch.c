/* The solo form of a scatter by one digit. A work-item takes its stretch of a row in order, so that
 * a cursor for each bin makes it stable. */
#include "batch.h"

typedef struct {
    topsel_seat seat;
    topsel_row row;
    uint32_t begin, end;
    TOPSEL_LOCAL uint32_t *bins;
} topsel_stretch;

TOPSEL_FUNC topsel_stretch topsel_open_stretch(const topsel_rank_params *params,
                                               TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_stretch stretch;
    stretch.seat = topsel_take_seat(params);
    stretch.row = topsel_find_row(params, stretch.seat.index);
    stretch.begin = TOPSEL_MIN(stretch.seat.worker * params->run, params->length);
    stretch.end = TOPSEL_MIN(stretch.begin + params->run, params->length);
    stretch.bins = TOPSEL_AS_LOCAL(uint32_t, local_memory);
    return stretch;
}

TOPSEL_FUNC TOPSEL_GLOBAL uint32_t *topsel_stretch_tallies(const topsel_rank_params *params,
                                                           const topsel_rank_buffers *buffers,
                                                           uint64_t row, uint32_t worker) {
    return TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_TALLIES]) +
           (row * params->workers + worker) * params->how.split.bins;
}

TOPSEL_FUNC uint32_t topsel_key_bin(const topsel_rank_params *params, uint64_t key,
                                    uint32_t bytes) {
    const uint64_t rank = bytes == 8
                              ? topsel_rank64(key, params->order)
                              : topsel_rank32((uint32_t)key << (32 - 8 * bytes), params->order);
    return (uint32_t)(rank >> params->how.split.digit_shift) & (params->how.split.bins - 1);
}

TOPSEL_FUNC void topsel_find_bins_of(const topsel_rank_params *params, topsel_pointer at,
                                     uint32_t count, uint32_t bytes, uint8_t *bins) {
    const int64_t step = params->walk[TOPSEL_RANK_KEYS].step;
    if (step == bytes) {
        for (uint32_t i = 0; i < count; ++i)
            bins[i] =
                (uint8_t)topsel_key_bin(params, topsel_load(at + (size_t)i * bytes, bytes), bytes);
    } else {
        for (uint32_t i = 0; i < count; ++i)
            bins[i] = (uint8_t)topsel_key_bin(params, topsel_load(at + i * step, bytes), bytes);
    }
}

/* Finds the bins of the batch at `first`, and returns its size. */
TOPSEL_FUNC uint32_t topsel_find_bins(const topsel_rank_params *params,
                                      const topsel_rank_buffers *buffers,
                                      const topsel_stretch *stretch, uint32_t first,
                                      uint8_t *bins) {
    const topsel_pointer at =
        topsel_element(params, buffers, &stretch->row, TOPSEL_RANK_KEYS, first);
    const uint32_t count = TOPSEL_MIN(stretch->end - first, (uint32_t)TOPSEL_BATCH);
    if (TOPSEL_ITEM_WORDS > 1)
        topsel_find_bins_of(params, at, count, 8, bins);
    else if (params->key_bytes == 4)
        topsel_find_bins_of(params, at, count, 4, bins);
    else if (params->key_bytes == 2)
        topsel_find_bins_of(params, at, count, 2, bins);
    else
        topsel_find_bins_of(params, at, count, 1, bins);
    return count;
}

TOPSEL_FUNC void topsel_tally_stretch(const topsel_rank_params *params,
                                      const topsel_rank_buffers *buffers,
                                      const topsel_stretch *stretch) {
    for (uint32_t bin = 0; bin < params->how.split.bins; ++bin)
        stretch->bins[bin] = 0;
    for (uint32_t first = stretch->begin; first < stretch->end; first += TOPSEL_BATCH) {
        uint8_t bins[TOPSEL_BATCH];
        const uint32_t count = topsel_find_bins(params, buffers, stretch, first, bins);
        for (uint32_t i = 0; i < count; ++i)
            ++stretch->bins[bins[i]];
    }
}

TOPSEL_KERNEL void topsel_sort_tally_stretch(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_stretch stretch = topsel_open_stretch(&params, TOPSEL_ARENA);
    TOPSEL_GLOBAL uint32_t *tallies =
        topsel_stretch_tallies(&params, &buffers, stretch.seat.index, stretch.seat.worker);
    topsel_tally_stretch(&params, &buffers, &stretch);
    for (uint32_t bin = 0; bin < params.how.split.bins; ++bin)
        tallies[bin] = stretch.bins[bin];
}

/* Leaves where the stretch's share of each bin goes. A whole row is tallied here. */
TOPSEL_FUNC void topsel_start_cursors(const topsel_rank_params *params,
                                      const topsel_rank_buffers *buffers,
                                      const topsel_stretch *stretch) {
    if (params->workers == 1)
        topsel_tally_stretch(params, buffers, stretch);
    uint32_t start = 0;
    for (uint32_t bin = 0; bin < params->how.split.bins; ++bin)
        for (uint32_t worker = 0; worker < params->workers; ++worker) {
            const uint32_t tally =
                params->workers == 1
                    ? stretch->bins[bin]
                    : topsel_stretch_tallies(params, buffers, stretch->seat.index, worker)[bin];
            if (worker == stretch->seat.worker)
                stretch->bins[bin] = start;
            start += tally;
        }
}

/* Gives the batch's elements their turns bin by bin, and each turn its place. Bins whose cursors
 * are a power of two apart would otherwise evict each other's cache lines at every write. */
TOPSEL_FUNC void topsel_take_turns(const topsel_rank_params *params, const topsel_stretch *stretch,
                                   const uint8_t *bins, uint32_t count, uint16_t *order,
                                   uint32_t *places) {
    uint32_t turns[1 << TOPSEL_STRETCH_DIGIT_BITS], tickets[TOPSEL_BATCH];
    for (uint32_t bin = 0; bin < params->how.split.bins; ++bin)
        turns[bin] = stretch->bins[bin];
    for (uint32_t i = 0; i < count; ++i)
        tickets[i] = stretch->bins[bins[i]]++;
    for (uint32_t bin = 0, turn = 0; bin < params->how.split.bins; ++bin) {
        const uint32_t first = turns[bin];
        turns[bin] = turn - first;
        turn += stretch->bins[bin] - first;
    }
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t turn = tickets[i] + turns[bins[i]];
        order[turn] = (uint16_t)i;
        places[turn] = tickets[i];
    }
}

TOPSEL_KERNEL void topsel_sort_scatter_stretch(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_stretch stretch = topsel_open_stretch(&params, TOPSEL_ARENA);
    topsel_start_cursors(&params, &buffers, &stretch);
    for (uint32_t first = stretch.begin; first < stretch.end; first += TOPSEL_BATCH) {
        uint8_t bins[TOPSEL_BATCH];
        uint16_t order[TOPSEL_BATCH];
        uint32_t places[TOPSEL_BATCH];
        const uint32_t count = topsel_find_bins(&params, &buffers, &stretch, first, bins);
        topsel_take_turns(&params, &stretch, bins, count, order, places);
        const topsel_batch batch = {&stretch.row, first, count, places, 1, order};
        topsel_move_batch(&params, &buffers, &batch);
    }
}
