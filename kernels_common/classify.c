/* The whole of a classifier's head. A group holds an image's one row of scores in registers. The
 * best items of a few cells give a bound, and the few that reach it are placed by counting. */
#include "logits.h"
#include "results.h"

#define TOPSEL_EACH_CLASS(i)                                                                       \
    TOPSEL_UNROLL                                                                                  \
    for (uint32_t i = 0; (i) < TOPSEL_LOGIT_BATCH; ++(i))

TOPSEL_FUNC uint32_t topsel_own_class(uint32_t i) {
    return TOPSEL_LOCAL_ID + i * TOPSEL_GROUP_SIZE;
}

typedef struct {
    TOPSEL_LOCAL topsel_classify_facts *facts;
    TOPSEL_LOCAL topsel_item *scratch, *list;
    TOPSEL_LOCAL float *row;
} topsel_classes;

/* Each 32 work-items add all the terms. It has barriers. */
TOPSEL_FUNC void topsel_take_softmax(const topsel_classes *held, uint32_t classes, float *numbers) {
    const uint32_t id = TOPSEL_LOCAL_ID, lane = id % TOPSEL_SOFTMAX_LANES;
    TOPSEL_LOCAL float *lanes = TOPSEL_AS_LOCAL(float, held->scratch) + (id - lane);
    float most = -TOPSEL_INFINITY, sum = 0.0F;
    TOPSEL_EACH_CLASS (i)
        most = TOPSEL_MAX(most, numbers[i]);
    most = topsel_fold_lanes(most, false, lanes, lane, 1);
    if (lane == 0)
        held->facts->waves[id / TOPSEL_SOFTMAX_LANES] = most;
    topsel_barrier();
    TOPSEL_UNROLL_BY_EIGHT
    for (uint32_t wave = 0; wave < TOPSEL_GROUP_SIZE / TOPSEL_SOFTMAX_LANES; ++wave)
        most = TOPSEL_MAX(most, held->facts->waves[wave]);
    TOPSEL_EACH_CLASS (i)
        numbers[i] = topsel_softmax_term(numbers[i], most);
    TOPSEL_EACH_CLASS (i)
        if (topsel_own_class(i) < classes)
            held->row[topsel_own_class(i)] = numbers[i];
    topsel_barrier();
    TOPSEL_UNROLL_BY_EIGHT
    for (uint32_t c = lane; c < classes; c += TOPSEL_SOFTMAX_LANES)
        sum += held->row[c];
    sum = topsel_fold_lanes(sum, true, lanes, lane, 1);
    TOPSEL_EACH_CLASS (i)
        numbers[i] = topsel_softmax_score(numbers[i], sum);
    topsel_barrier();
}

/* Gives an item to each of a work-item's classes that passes, and counts those. */
TOPSEL_FUNC void topsel_make_class_items(const topsel_classify_params *params,
                                         const topsel_classes *held, const float *scores,
                                         topsel_item *items) {
    uint32_t passed = 0;
    TOPSEL_EACH_CLASS (i) {
        const uint32_t c = topsel_own_class(i), rank = topsel_score_rank(scores[i]);
        const bool passes = (c < params->classes) & !topsel_is_nan(scores[i]) &
                            (rank <= params->worst_rank) &
                            ((int32_t)(params->first_label + c) != params->ignore);
        items[i] = topsel_item_pick(passes, topsel_make_item(0, rank, c), topsel_no_item());
        passed += passes;
        if (passes)
            held->row[c] = scores[i];
    }
    topsel_atomic_add(&held->facts->passed, passed);
}

/* Lists the items that are no worse than the best of the `keep`-th cell. Ends in a barrier. */
TOPSEL_FUNC void topsel_list_best_classes(const topsel_classes *held, const topsel_item *items,
                                          uint32_t keep) {
    TOPSEL_LOCAL topsel_classify_facts *facts = held->facts;
    TOPSEL_LOCAL topsel_item *cells = TOPSEL_AS_LOCAL(topsel_item, facts->cells);
    const uint32_t id = TOPSEL_LOCAL_ID;
    topsel_item best = items[0];
    TOPSEL_EACH_CLASS (i)
        best = topsel_item_min(best, items[i]);
    held->scratch[id] = best;
    topsel_barrier();
    if (id < TOPSEL_CLASS_CELLS) {
        TOPSEL_UNROLL_BY_EIGHT
        for (uint32_t other = id; other < TOPSEL_GROUP_SIZE; other += TOPSEL_CLASS_CELLS)
            best = topsel_item_min(best, held->scratch[other]);
        cells[id] = best;
    }
    topsel_barrier();
    if (id < TOPSEL_CLASS_CELLS && topsel_item_less(best, topsel_no_item()) &&
        topsel_count_better(cells, TOPSEL_CLASS_CELLS, best) + 1 == TOPSEL_MAX(keep, 1U))
        facts->bound = best.word[0] + 1;
    topsel_barrier();
    TOPSEL_EACH_CLASS (i)
        if (items[i].word[0] < facts->bound)
            held->list[topsel_atomic_add(&facts->listed, 1U)] = items[i];
    topsel_barrier();
}

#define TOPSEL_CLASSIFY_LIST(tensor, slice)                                                        \
    tensor(logits) tensor(scores) tensor(labels) tensor(indices) tensor(count) tensor(passed)
TOPSEL_DECLARE_BUFFERS(TOPSEL_CLASSIFY_LIST);

TOPSEL_KERNEL void topsel_classify(TOPSEL_ARGUMENTS(topsel_classify_params, TOPSEL_CLASSIFY_LIST)) {
    const topsel_result_buffers buffers = {{0, TOPSEL_AT(scores), TOPSEL_AT(labels),
                                            TOPSEL_AT(indices), TOPSEL_AT(count),
                                            TOPSEL_AT(passed)}};
    const uint32_t image = TOPSEL_GROUP_ID, id = TOPSEL_LOCAL_ID, keep = params.results.most_kept;
    const topsel_open_view view = topsel_open(&params.view, TOPSEL_AT(logits), image);
    float numbers[TOPSEL_LOGIT_BATCH];
    topsel_read_logits(&view, 0, 0, TOPSEL_MIN(id, params.classes - 1), TOPSEL_GROUP_SIZE,
                       params.classes, numbers);
    topsel_classes held;
    held.facts = TOPSEL_AS_LOCAL(topsel_classify_facts, TOPSEL_ARENA);
    held.scratch = TOPSEL_AS_LOCAL(topsel_item, held.facts + 1);
    held.list = held.scratch + TOPSEL_GROUP_SIZE;
    held.row = TOPSEL_AS_LOCAL(float, held.list + params.classes);
    if (id == 1) {
        held.facts->bound = topsel_no_item().word[0];
        held.facts->passed = held.facts->listed = 0;
    }
    topsel_barrier();
    if (params.flags & TOPSEL_HEAD_SOFTMAX)
        topsel_take_softmax(&held, params.classes, numbers);
    if (params.flags & TOPSEL_HEAD_SIGMOID) {
        TOPSEL_EACH_CLASS (i)
            numbers[i] = topsel_sigmoid(numbers[i]);
    }
    topsel_item items[TOPSEL_LOGIT_BATCH];
    topsel_make_class_items(&params, &held, numbers, items);
    topsel_list_best_classes(&held, items, keep);

    const uint32_t listed = held.facts->listed, count = TOPSEL_MIN(listed, keep);
    TOPSEL_NO_UNROLL
    for (uint32_t i = id; i < TOPSEL_MAX(listed, params.results.max_out); i += TOPSEL_GROUP_SIZE) {
        if (i >= count && i < params.results.max_out)
            topsel_put_fields(&params.results, &buffers, image, i, topsel_fields_of(0));
        if (i >= listed)
            continue;
        const uint32_t c = topsel_item_position(held.list[i]);
        const topsel_fields fields = {held.row[c], params.first_label + c, 0};
        const uint32_t place = topsel_count_better(held.list, listed, held.list[i]);
        if (place < count)
            topsel_put_fields(&params.results, &buffers, image, place, fields);
    }
    if (id == TOPSEL_GROUP_SIZE - 1)
        topsel_put_counts(&params.results, &buffers, image, count, held.facts->passed);
}
