/* The right answers, found naively. Of the kernels, only scalar maths and overlap are shared.
 * An optional array that is absent is NULL. */
#ifndef TOPSEL_ORACLE_H
#define TOPSEL_ORACLE_H

#include "array.h"

typedef struct {
    const host_array *input, *lengths, *input_indices, *values, *indices;
} oracle_topk_arrays;

/* Always sorted. `options->axis` counts from the front, and k is the outputs' size. */
void oracle_topk(const topsel_topk_options *options, const oracle_topk_arrays *arrays);

typedef struct {
    const host_array *keys, *payload, *offsets, *sorted_keys, *sorted_payload, *indices;
} oracle_sort_arrays;

/* The outputs may be the inputs. */
void oracle_sort(const topsel_sort_options *options, const oracle_sort_arrays *arrays);

void oracle_gather(const host_array *table, const host_array *indices, const host_array *output);

typedef struct {
    const host_array *boxes, *scores, *labels, *indices, *count, *passed;
    const host_array *extras[TOPSEL_MAX_EXTRAS], *triples, *total;
} oracle_results;

typedef struct {
    const host_array *boxes, *scores, *labels, *lengths;
} oracle_nms_inputs;

void oracle_nms(const topsel_nms_options *options, const oracle_nms_inputs *inputs,
                const oracle_results *results);

void oracle_iou(const host_array *a, const host_array *b, const host_array *iou);

/* `buffers` holds the start of each of the head's tensors. */
void oracle_detect(const topsel_head *head, const uint8_t *const *buffers,
                   const oracle_results *results);

#endif
