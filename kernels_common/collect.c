/* Lists the candidates among the inputs of NMS. */
#include "candidates.h"

/* Says whether the row is a candidate. It awaits the last launch once its loads are under way. */
TOPSEL_FUNC bool topsel_read_candidate(const topsel_collect_params *params, topsel_pointer boxes,
                                       topsel_pointer scores, topsel_pointer labels, uint32_t image,
                                       uint32_t row, topsel_candidate *record, uint64_t *ranked) {
    const uint64_t score = topsel_load(topsel_cell(scores, params->scores, image, row, 0),
                                       params->score_format & TOPSEL_FORMAT_BYTES);
    const int64_t label =
        labels ? topsel_load_index(topsel_cell(labels, params->labels, image, row, 0),
                                   params->label_bytes)
               : 0;
    const topsel_candidate candidate = {label, topsel_load_box(boxes, params->boxes, image, row),
                                        topsel_to_float(score, params->score_format, 1.0F, 0), 0,
                                        (int32_t)row};
    const uint64_t rank = topsel_rank64(score << params->order.shift, params->order);
    const bool is_nan = params->order.negation && (rank ^ params->order.flip) == params->order.cap;
    const bool stray = params->label_count && (uint64_t)candidate.label >= params->label_count;
    topsel_await_last_launch();
    *record = candidate;
    *ranked = rank;
    return !(is_nan || stray || !topsel_box_is_finite(&candidate.box));
}

#define TOPSEL_COLLECT_LIST(tensor, slice)                                                         \
    tensor(boxes) tensor(scores) tensor(labels) tensor(lengths) slice(counters) slice(records)     \
        slice(items)
TOPSEL_DECLARE_BUFFERS(TOPSEL_COLLECT_LIST);

TOPSEL_KERNEL void topsel_collect(TOPSEL_ARGUMENTS(topsel_collect_params, TOPSEL_COLLECT_LIST)) {
    topsel_admit_next_launch();
    const uint32_t image = topsel_shared_image(params.workers);
    const uint32_t share = TOPSEL_SOLO ? TOPSEL_SOLO_COLLECTED : TOPSEL_GROUP_SIZE;
    const uint32_t first = (TOPSEL_GROUP_ID - image * params.workers) * share + TOPSEL_LOCAL_ID;
    /* A group that has an image to itself is the run's first launch, and empties the list. */
    if (params.workers == 1 && first == 0)
        TOPSEL_AS(uint32_t, TOPSEL_SLICE(counters))[image] = 0;
    topsel_barrier_global();
    uint32_t length = params.capacity;
    if (TOPSEL_AT(lengths))
        length = topsel_load_length(topsel_cell(TOPSEL_AT(lengths), params.lengths, image, 0, 0),
                                    params.length_bytes, length);
    if (first >= length) {
        topsel_await_last_launch();
        return;
    }
    topsel_candidate candidate;
    uint64_t rank;
#if TOPSEL_SOLO
    /* One atomic serves them all, since cores would take turns at the counter's cache line. */
    const topsel_candidate_list list = topsel_open_list(
        TOPSEL_SLICE(counters), TOPSEL_SLICE(records), TOPSEL_SLICE(items), image, params.capacity);
    topsel_item found[TOPSEL_SOLO_COLLECTED];
    uint32_t count = 0;
    for (uint32_t row = first; row < TOPSEL_MIN(first + share, length); ++row) {
        if (!topsel_read_candidate(&params, TOPSEL_AT(boxes), TOPSEL_AT(scores), TOPSEL_AT(labels),
                                   image, row, &candidate, &rank))
            continue;
        list.records[row] = candidate;
        found[count++] = topsel_make_item(0, rank >> params.order.shift, row);
    }
    const uint32_t place = topsel_global_add(list.count, count);
    for (uint32_t i = 0; i < count; ++i)
        list.items[place + i] = found[i];
#else
    if (!topsel_read_candidate(&params, TOPSEL_AT(boxes), TOPSEL_AT(scores), TOPSEL_AT(labels),
                               image, first, &candidate, &rank))
        return;
    const topsel_candidate_list list = topsel_open_list(
        TOPSEL_SLICE(counters), TOPSEL_SLICE(records), TOPSEL_SLICE(items), image, params.capacity);
    const uint32_t place = topsel_atomic_add(list.count, 1U);
    list.records[first] = candidate;
    list.items[place] = topsel_make_item(0, rank >> params.order.shift, first);
#endif
}
