/* Lists the candidates among the inputs of NMS. */
#include "candidates.h"

#define TOPSEL_COLLECT_LIST(tensor, slice)                                                         \
    tensor(boxes) tensor(scores) tensor(labels) tensor(lengths) slice(counters) slice(records)     \
        slice(items)
TOPSEL_DECLARE_BUFFERS(TOPSEL_COLLECT_LIST);

TOPSEL_KERNEL void topsel_collect(TOPSEL_ARGUMENTS(topsel_collect_params, TOPSEL_COLLECT_LIST)) {
    topsel_admit_next_launch();
    const uint32_t image = topsel_shared_image(params.workers);
    const uint32_t row =
        (TOPSEL_GROUP_ID - image * params.workers) * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID;
    /* A group that has an image to itself is the run's first launch, and empties the list. */
    if (params.workers == 1 && row == 0)
        TOPSEL_AS(uint32_t, TOPSEL_SLICE(counters))[image] = 0;
    topsel_barrier_global();
    uint32_t length = params.capacity;
    if (TOPSEL_AT(lengths))
        length = topsel_load_length(topsel_cell(TOPSEL_AT(lengths), params.lengths, image, 0, 0),
                                    params.length_bytes, length);
    if (row >= length) {
        topsel_await_last_launch();
        return;
    }
    const uint64_t score = topsel_load(topsel_cell(TOPSEL_AT(scores), params.scores, image, row, 0),
                                       params.score_format & TOPSEL_FORMAT_BYTES);
    const int64_t label =
        TOPSEL_AT(labels)
            ? topsel_load_index(topsel_cell(TOPSEL_AT(labels), params.labels, image, row, 0),
                                params.label_bytes)
            : 0;
    const topsel_candidate candidate = {
        label, topsel_load_box(TOPSEL_AT(boxes), params.boxes, image, row),
        topsel_to_float(score, params.score_format, 1.0F, 0), 0, (int32_t)row};
    const uint64_t rank = topsel_rank64(score << params.order.shift, params.order);
    const bool is_nan = params.order.negation && (rank ^ params.order.flip) == params.order.cap;
    const bool stray = params.label_count && (uint64_t)candidate.label >= params.label_count;
    topsel_await_last_launch();
    if (is_nan || stray || !topsel_box_is_finite(&candidate.box))
        return;
    const topsel_candidate_list list = topsel_open_list(
        TOPSEL_SLICE(counters), TOPSEL_SLICE(records), TOPSEL_SLICE(items), image, params.capacity);
    const uint32_t place = topsel_atomic_add(list.count, 1U);
    list.records[row] = candidate;
    list.items[place] = topsel_make_item(0, rank >> params.order.shift, row);
}
