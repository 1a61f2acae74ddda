/* The results as rows of (image, label, index), by a counting sort on the label. A group takes a
 * run of images in turn, or a share of the padding. */
#include "tallies.h"

TOPSEL_FUNC void topsel_put_triple(const topsel_triple_params *params, topsel_pointer triples,
                                   uint32_t row, uint32_t image, int64_t label, int64_t source) {
    if (!triples)
        return;
    *TOPSEL_AS(int64_t, topsel_cell(triples, params->strides, 0, row, 0)) = image;
    *TOPSEL_AS(int64_t, topsel_cell(triples, params->strides, 0, row, 1)) = label;
    *TOPSEL_AS(int64_t, topsel_cell(triples, params->strides, 0, row, 2)) = source;
}

/* Sets each label's tally to the row at which its results start. */
TOPSEL_FUNC void topsel_find_starts(const topsel_ranking *ranking, const topsel_tallies *tallies,
                                    uint32_t labels, uint32_t start) {
    for (uint32_t place = TOPSEL_LOCAL_ID; place < ranking->size; place += TOPSEL_GROUP_SIZE)
        topsel_atomic_add(tallies->counts + topsel_ranked_record(ranking, place)->label, 1U);
    topsel_barrier_global();
    for (uint32_t base = 0; base < labels; base += TOPSEL_GROUP_SIZE) {
        const uint32_t label = base + TOPSEL_LOCAL_ID;
        const topsel_prefix prefix = topsel_group_scan(
            TOPSEL_SCAN_SUM, label < labels ? tallies->counts[label] : 0, tallies->scan);
        if (label < labels)
            tallies->counts[label] = start + prefix.before;
        start += prefix.total;
    }
    topsel_barrier_global();
}

TOPSEL_FUNC void topsel_write_triples(const topsel_triple_params *params, topsel_pointer triples,
                                      const topsel_ranking *ranking, const topsel_tallies *tallies,
                                      uint32_t start) {
    topsel_find_starts(ranking, tallies, params->label_count, start);
    for (uint32_t base = 0; base < ranking->size; base += TOPSEL_GROUP_SIZE) {
        const uint32_t place = base + TOPSEL_LOCAL_ID;
        TOPSEL_GLOBAL const topsel_candidate *record =
            topsel_ranked_record(ranking, TOPSEL_MIN(place, ranking->size - 1));
        const uint32_t label = place < ranking->size ? (uint32_t)record->label : TOPSEL_NO_GROUP;
        const uint32_t row = topsel_take_turn(tallies, label, ~0U, true);
        if (place < ranking->size)
            topsel_put_triple(params, triples, row, ranking->image, label, record->source);
        topsel_barrier_global();
    }
}

/* The rows from `total` on, in memory order. */
TOPSEL_FUNC void topsel_pad_triples(const topsel_triple_params *params, topsel_pointer triples,
                                    uint32_t total, uint32_t padder) {
    const uint32_t step = TOPSEL_GROUP_SIZE / 3, column = TOPSEL_LOCAL_ID % 3;
    if (!triples || TOPSEL_LOCAL_ID >= 3 * step)
        return;
    for (uint32_t row = total + padder * step + TOPSEL_LOCAL_ID / 3;
         row < params->batch * params->max_out; row += params->padders * step)
        *TOPSEL_AS(int64_t, topsel_cell(triples, params->strides, 0, row, column)) =
            column == 2 ? -1 : 0;
}

#define TOPSEL_TRIPLE_LIST(tensor, slice)                                                          \
    tensor(triples) tensor(total) slice(records) slice(items) slice(sizes) slice(counts)
TOPSEL_DECLARE_BUFFERS(TOPSEL_TRIPLE_LIST);

TOPSEL_KERNEL void topsel_triples(TOPSEL_ARGUMENTS(topsel_triple_params, TOPSEL_TRIPLE_LIST)) {
    const uint32_t first = TOPSEL_MIN(TOPSEL_GROUP_ID * params.images, params.batch);
    const uint32_t end = TOPSEL_MIN(first + params.images, params.batch);
    topsel_await_last_launch();
    uint32_t start = 0;
    for (uint32_t image = TOPSEL_LOCAL_ID; image < first; image += TOPSEL_GROUP_SIZE)
        start += TOPSEL_AS(uint32_t, TOPSEL_SLICE(sizes))[image];
    start =
        topsel_group_scan(TOPSEL_SCAN_SUM, start, TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA)).total;
    for (uint32_t image = first; image < end; ++image) {
        const topsel_ranking ranking =
            topsel_open_ranking(TOPSEL_SLICE(records), TOPSEL_SLICE(items), TOPSEL_SLICE(sizes),
                                params.capacity, 1, image);
        const topsel_tallies tallies = topsel_new_tallies(
            TOPSEL_AS(uint32_t, TOPSEL_SLICE(counts)) + (uint64_t)image * params.label_count,
            params.label_count, TOPSEL_ARENA);
        topsel_write_triples(&params, TOPSEL_AT(triples), &ranking, &tallies, start);
        start += ranking.size;
    }
    const uint32_t padder = TOPSEL_GROUP_COUNT - 1 - TOPSEL_GROUP_ID;
    if (padder < params.padders)
        topsel_pad_triples(&params, TOPSEL_AT(triples), start, padder);
    if (TOPSEL_AT(total) && !padder && TOPSEL_LOCAL_ID == 0)
        *TOPSEL_AS(int64_t, TOPSEL_AT(total)) = start;
}
