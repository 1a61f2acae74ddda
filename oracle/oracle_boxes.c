/* NMS and the IoU matrix, by comparing every pair. */
#include "oracle_boxes.h"

#include <stdlib.h>

static int compare_boxes(const void *first, const void *second) {
    const oracle_box *a = first, *b = second;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    return a->label < b->label ? -1 : 1;
}

void oracle_sort_boxes(oracle_box *boxes, int64_t count) {
    qsort(boxes, (size_t)count, sizeof *boxes, compare_boxes);
}

static int64_t group_of(const oracle_box *box, topsel_scope scope, const topsel_stage *stage) {
    if (scope == TOPSEL_SCOPE_MAP)
        return stage->class_map[box->label];
    if (scope == TOPSEL_SCOPE_ALL)
        return 0;
    return scope == TOPSEL_SCOPE_CLASS ? box->label : box->segment;
}

int64_t oracle_cap(oracle_box *boxes, int64_t count, int64_t cap, topsel_scope scope,
                   const topsel_stage *stage) {
    if (cap >= count)
        return count;
    int64_t kept = 0;
    for (int64_t i = 0; i < count; ++i) {
        int64_t before = 0;
        for (int64_t j = 0; j < kept && before < cap; ++j)
            before += group_of(&boxes[j], scope, stage) == group_of(&boxes[i], scope, stage);
        if (before < cap)
            boxes[kept++] = boxes[i];
    }
    return kept;
}

typedef struct {
    oracle_box box;
    topsel_shape shape;
    int64_t group;
    float threshold;
    bool dropped;
} entrant;

static topsel_overlap_rule rule_of(const topsel_stage *stage, int64_t width) {
    static const uint32_t measures[] = {TOPSEL_BY_UPRIGHT_IOU, TOPSEL_BY_UPRIGHT_IOU,
                                        TOPSEL_BY_ROTATED_IOU, TOPSEL_BY_DISTANCE,
                                        TOPSEL_BY_PROBIOU};
    return (topsel_overlap_rule){(uint32_t)width, measures[stage->metric], stage->pixel_offset, 0,
                                 0};
}

/* The overlap, or the squared distance for that metric; NaN for a pair that is never compared. */
static float measure(const topsel_stage *stage, int64_t width, const entrant *better,
                     const entrant *worse) {
    const float dx = worse->shape.x - better->shape.x, dy = worse->shape.y - better->shape.y;
    if (better->group != worse->group || dx * dx + dy * dy > stage->reach * stage->reach)
        return NAN;
    if (stage->metric == TOPSEL_METRIC_DISTANCE)
        return dx * dx + dy * dy;
    return topsel_overlap(&better->shape, &worse->shape, rule_of(stage, width));
}

static bool conflict(const topsel_stage *stage, int64_t width, const entrant *better,
                     const entrant *worse) {
    const float value = measure(stage, width, better, worse), threshold = worse->threshold;
    return stage->metric == TOPSEL_METRIC_DISTANCE ? value < threshold * threshold
                                                   : value > threshold;
}

/* Rivals gather at the front: the kept boxes, or under the fast rule all. */
static int64_t suppress_hard(entrant *all, int64_t count, int64_t width, const topsel_stage *stage,
                             int64_t enough, oracle_box *kept) {
    int64_t kept_count = 0, rivals = 0;
    for (int64_t i = 0; i < count && kept_count < enough; ++i) {
        int64_t rival = 0;
        while (rival < rivals && !conflict(stage, width, &all[rival], &all[i]))
            ++rival;
        if (rival == rivals)
            kept[kept_count++] = all[i].box;
        if (rival == rivals || stage->rule == TOPSEL_RULE_FAST)
            all[rivals++] = all[i];
    }
    return kept_count;
}

static int64_t suppress_softly(entrant *all, int64_t count, int64_t width,
                               const topsel_stage *stage, int64_t enough, oracle_box *kept) {
    int64_t kept_count = 0;
    while (kept_count < enough) {
        entrant *best = NULL;
        for (entrant *each = all; each < all + count; ++each) {
            each->box.score = (float)each->box.score;
            each->dropped |= !(each->box.score > stage->floor);
            if (!each->dropped && (!best || compare_boxes(&each->box, &best->box) < 0))
                best = each;
        }
        if (!best)
            break;
        kept[kept_count++] = best->box;
        best->dropped = true;
        for (entrant *each = all; each < all + count; ++each) {
            const float overlap = each->dropped ? 0 : measure(stage, width, best, each);
            const bool linear = stage->rule == TOPSEL_RULE_SOFT_LINEAR;
            if (overlap > (linear ? each->threshold : 0))
                each->box.score = topsel_score_product(
                    (float)each->box.score,
                    linear ? 1 - overlap : topsel_exp(-(overlap * overlap / stage->sigma)));
        }
    }
    return kept_count;
}

int64_t oracle_stage(oracle_box *boxes, int64_t count, int64_t width, const topsel_stage *stage,
                     int64_t enough) {
    entrant *all = must_allocate((size_t)count, sizeof *all);
    for (int64_t i = 0; i < count; ++i) {
        const int64_t group = group_of(&boxes[i], stage->scope, stage);
        topsel_overlap_rule rule = rule_of(stage, width);
        if (stage->rule != TOPSEL_RULE_SOFT_GAUSSIAN)
            rule.threshold = stage->group_overlaps ? stage->group_overlaps[group] : stage->overlap;
        all[i] = (entrant){boxes[i], topsel_make_shape(&boxes[i].box, rule), group, rule.threshold,
                           false};
    }
    count = (stage->rule <= TOPSEL_RULE_FAST ? suppress_hard : suppress_softly)(
        all, count, width, stage, stage->max_kept == TOPSEL_UNLIMITED ? enough : count, boxes);
    free(all);
    return oracle_cap(boxes, count, stage->max_kept, stage->scope, stage);
}

static void put(const host_array *array, int64_t index, long double value) {
    if (array)
        number_write(array_at(array, index), array->type, value);
}

void oracle_report(const oracle_results *results, int64_t image, const oracle_box *kept,
                   int64_t count, int64_t passed, int64_t max_out) {
    put(results->count, image, count);
    put(results->passed, image, passed);
    const int64_t width = results->boxes ? results->boxes->shape[2] : 0;
    for (int64_t j = 0; j < max_out; ++j) {
        const oracle_box found = j < count ? kept[j] : (oracle_box){.source = -1};
        const int64_t slot = image * max_out + j;
        put(results->scores, slot, found.score);
        put(results->labels, slot, found.label);
        put(results->indices, slot, found.source);
        for (int64_t i = 0; i < width; ++i)
            put(results->boxes, slot * width + i, found.box.at[i]);
    }
}

static long double get(const host_array *array, int64_t index) {
    return number_read(array_at(array, index), array->type);
}

static topsel_box read_box(const host_array *boxes, int64_t row) {
    const int64_t width = boxes->shape[boxes->rank - 1];
    topsel_box box = {{0}};
    for (int64_t i = 0; i < width; ++i)
        box.at[i] = (float)get(boxes, row * width + i);
    return box;
}

static bool label_is_known(const topsel_stage *stage, int64_t label) {
    const bool counted = stage->group_overlaps || stage->max_kept != TOPSEL_UNLIMITED;
    if (stage->scope == TOPSEL_SCOPE_MAP)
        return label >= 0 && label < stage->class_count;
    return stage->scope != TOPSEL_SCOPE_CLASS || !counted ||
           (label >= 0 && label < stage->group_count);
}

void oracle_nms(const topsel_nms_options *options, const oracle_nms_inputs *inputs,
                const oracle_results *results) {
    const int batched = inputs->boxes->rank == 3;
    const int64_t *shape = inputs->boxes->shape + batched, n = shape[0];
    const int64_t max_out = results->indices->shape[batched];
    oracle_box *boxes = must_allocate((size_t)n, sizeof *boxes);
    for (int64_t image = 0; image < (batched ? inputs->boxes->shape[0] : 1); ++image) {
        const long double length = inputs->lengths ? get(inputs->lengths, image) : n;
        int64_t passed = 0;
        for (int64_t i = 0; i < n && i < length; ++i) {
            const int64_t row = image * n + i;
            boxes[passed] = (oracle_box){get(inputs->scores, row), read_box(inputs->boxes, row), i,
                                         inputs->labels ? (int64_t)get(inputs->labels, row) : 0, 0};
            passed += !isnan(boxes[passed].score) && topsel_box_is_finite(&boxes[passed].box) &&
                      label_is_known(&options->stage, boxes[passed].label);
        }
        oracle_sort_boxes(boxes, passed);
        const int64_t kept = oracle_stage(boxes, TOPSEL_MIN(passed, options->pre_nms_max), shape[1],
                                          &options->stage, max_out);
        oracle_report(results, image, boxes, TOPSEL_MIN(kept, max_out), passed, max_out);
    }
    free(boxes);
}

void oracle_iou(const host_array *a, const host_array *b, const host_array *iou) {
    for (int64_t i = 0; i < array_count(iou); ++i) {
        const topsel_box first = read_box(a, i / b->shape[0]),
                         second = read_box(b, i % b->shape[0]);
        float overlap = 0;
        if (topsel_box_is_finite(&first) && topsel_box_is_finite(&second)) {
            topsel_overlap_rule rule = {(uint32_t)a->shape[1], TOPSEL_BY_ROTATED_IOU, 0, 0, 0};
            const topsel_shape row = topsel_make_shape(&first, rule);
            rule.box_width = (uint32_t)b->shape[1];
            const topsel_shape column = topsel_make_shape(&second, rule);
            overlap = topsel_overlap(&row, &column, rule);
        }
        put(iou, i, overlap);
    }
}
