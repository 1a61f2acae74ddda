/* Top-k, sort and gather, by qsort and memcpy. */
#include "oracle.h"

#include <stdlib.h>

typedef struct {
    long double value; /* negated where the largest is best */
    int nan_side;      /* -1 or 1 for NaN, which is at one end */
    int64_t tie, position;
} entry;

static entry entry_of(const host_array *keys, const uint8_t *element, bool largest,
                      int64_t position) {
    const long double value = number_read(element, keys->type);
    if (isnan(value))
        return (entry){0, largest ? -1 : 1, position, position};
    return (entry){largest ? -value : value, 0, position, position};
}

static int compare_entries(const void *first, const void *second) {
    const entry *a = first, *b = second;
    if (a->nan_side != b->nan_side)
        return a->nan_side - b->nan_side;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    if (a->tie != b->tie)
        return a->tie < b->tie ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

static int64_t read_clamped(const host_array *array, int64_t index, int64_t least, int64_t most) {
    const int64_t value = (int64_t)number_read(array_at(array, index), array->type);
    return value < least ? least : (value > most ? most : value);
}

static int64_t rank_row(const topsel_topk_options *options, const oracle_topk_arrays *arrays,
                        int64_t row, entry *entries) {
    const int axis = options->axis;
    const int64_t n = arrays->input->shape[axis];
    const int64_t length = arrays->lengths ? read_clamped(arrays->lengths, row, 0, n) : n;
    int64_t count = 0;
    for (int64_t i = 0; i < length; ++i) {
        entries[count] =
            entry_of(arrays->input, array_in_row(arrays->input, axis, row, i), options->largest, i);
        if (arrays->input_indices)
            entries[count].tie = (int64_t)number_read(
                array_in_row(arrays->input_indices, axis, row, i), arrays->input_indices->type);
        count += entries[count].tie >= 0;
    }
    qsort(entries, (size_t)count, sizeof *entries, compare_entries);
    return count;
}

void oracle_topk(const topsel_topk_options *options, const oracle_topk_arrays *arrays) {
    const int axis = options->axis;
    const host_array *input = arrays->input;
    const int64_t k = arrays->indices->shape[axis];
    entry *entries = must_allocate((size_t)input->shape[axis], sizeof *entries);
    for (int64_t row = 0; row * k < array_count(arrays->indices); ++row) {
        const int64_t count = rank_row(options, arrays, row, entries);
        for (int64_t j = 0; j < k; ++j) {
            number_write(array_in_row(arrays->indices, axis, row, j), options->index_type,
                         j < count ? entries[j].tie : -1);
            uint8_t *value = arrays->values ? array_in_row(arrays->values, axis, row, j) : NULL;
            if (value && j < count)
                memcpy(value, array_in_row(input, axis, row, entries[j].position),
                       input->element_bytes);
            else if (value)
                number_write(value, input->type, type_extreme(input->type, !options->largest));
        }
    }
    free(entries);
}

static void permute_row(const host_array *from, const host_array *to, int axis, int64_t row,
                        const entry *entries) {
    if (!to)
        return;
    const size_t n = (size_t)from->shape[axis], bytes = from->element_bytes;
    uint8_t *moved = must_allocate(n, bytes);
    for (size_t j = 0; j < n; ++j)
        memcpy(moved + j * bytes, array_in_row(from, axis, row, entries[j].position), bytes);
    for (size_t j = 0; j < n; ++j)
        memcpy(array_in_row(to, axis, row, (int64_t)j), moved + j * bytes, bytes);
    free(moved);
}

void oracle_sort(const topsel_sort_options *options, const oracle_sort_arrays *arrays) {
    const int axis = options->axis;
    const host_array *keys = arrays->keys, *offsets = arrays->offsets;
    const int64_t n = keys->shape[axis];
    entry *entries = must_allocate((size_t)n, sizeof *entries);
    for (int64_t row = 0; row * n < array_count(keys); ++row) {
        for (int64_t i = 0; i < n; ++i)
            entries[i] = entry_of(keys, array_in_row(keys, axis, row, i), options->descending, i);
        int64_t begin = offsets ? read_clamped(offsets, 0, 0, n) : 0;
        for (int64_t next = 1; next < (offsets ? offsets->shape[0] : 2); ++next) {
            const int64_t end = offsets ? read_clamped(offsets, next, begin, n) : n;
            qsort(entries + begin, (size_t)(end - begin), sizeof *entries, compare_entries);
            begin = end;
        }
        permute_row(keys, arrays->sorted_keys, axis, row, entries);
        permute_row(arrays->payload, arrays->sorted_payload, axis, row, entries);
        for (int64_t j = 0; arrays->indices && j < n; ++j)
            number_write(array_in_row(arrays->indices, axis, row, j), options->index_type,
                         entries[j].position);
    }
    free(entries);
}

void oracle_gather(const host_array *table, const host_array *indices, const host_array *output) {
    const int64_t count = array_count(output), rows = table->shape[1];
    for (int64_t i = 0; i < count; ++i) {
        const int64_t width = count / array_count(indices), pick = i / width;
        const int64_t image = table->shape[0] == 1 ? 0 : pick / indices->shape[1];
        const int64_t index = read_clamped(indices, pick, -1, rows);
        memset(array_at(output, i), 0, output->element_bytes);
        if (index >= 0 && index < rows)
            memcpy(array_at(output, i), array_at(table, (image * rows + index) * width + i % width),
                   output->element_bytes);
    }
}
