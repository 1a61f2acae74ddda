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

int64_t oracle_select(oracle_box *boxes, int64_t count, int64_t width, int64_t pre_nms_max,
                      const topsel_stage *stage, int64_t max_out) {
    qsort(boxes, (size_t)count, sizeof *boxes, compare_boxes);
    count = TOPSEL_MIN(count, pre_nms_max);
    if (!stage)
        return TOPSEL_MIN(count, max_out);
    const topsel_overlap_rule rule = {(uint32_t)width, stage->metric == TOPSEL_METRIC_ROTATED,
                                      stage->pixel_offset, stage->overlap};
    topsel_shape *shapes = must_allocate((size_t)count, sizeof *shapes);
    int64_t kept = 0;
    for (int64_t i = 0; i < count && kept < max_out; ++i) {
        boxes[kept] = boxes[i];
        shapes[kept] = topsel_make_shape(&boxes[i].box, rule);
        int64_t rival = 0;
        while (rival < kept &&
               (boxes[rival].group != boxes[kept].group ||
                topsel_overlap(&shapes[rival], &shapes[kept], rule) <= stage->overlap))
            ++rival;
        kept += rival == kept;
    }
    free(shapes);
    return kept;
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
                                         0, inputs->labels ? (int64_t)get(inputs->labels, row) : 0};
            passed += !isnan(boxes[passed].score) && topsel_box_is_finite(&boxes[passed].box);
        }
        const int64_t kept =
            oracle_select(boxes, passed, shape[1], options->pre_nms_max, &options->stage, max_out);
        oracle_report(results, image, boxes, kept, passed, max_out);
    }
    free(boxes);
}

void oracle_iou(const host_array *a, const host_array *b, const host_array *iou) {
    for (int64_t i = 0; i < array_count(iou); ++i) {
        const topsel_box first = read_box(a, i / b->shape[0]),
                         second = read_box(b, i % b->shape[0]);
        float overlap = 0;
        if (topsel_box_is_finite(&first) && topsel_box_is_finite(&second)) {
            topsel_overlap_rule rule = {(uint32_t)a->shape[1], true, 0, 0};
            const topsel_shape row = topsel_make_shape(&first, rule);
            rule.box_width = (uint32_t)b->shape[1];
            const topsel_shape column = topsel_make_shape(&second, rule);
            overlap = topsel_overlap(&row, &column, rule);
        }
        put(iou, i, overlap);
    }
}
