#include "rig.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { GUARD_BYTES = 64 };

void rig_start(test_rig *rig, uint64_t seed) {
    for (int i = 0; i < rig->array_count; ++i) {
        topsel_free(rig->context, rig->arrays[i]->block);
        free(rig->arrays[i]->expected_block);
        free(rig->arrays[i]->found_block);
        free(rig->arrays[i]);
    }
    topsel_plan_destroy(rig->plan);
    rig->plan = NULL;
    rig->array_count = 0;
    rig->random = seed;
    rig->scramble = false;
    rig->failure[0] = '\0';
    rig->status = TOPSEL_OK;
}

/* SplitMix64. */
uint64_t rig_bits(test_rig *rig) {
    uint64_t mixed = rig->random += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ mixed >> 31;
}

int64_t rig_below(test_rig *rig, int64_t bound) {
    return bound > 0 ? (int64_t)(rig_bits(rig) % (uint64_t)bound) : 0;
}

bool rig_chance(test_rig *rig, int percent) {
    return rig_below(rig, 100) < percent;
}

double rig_uniform(test_rig *rig, double least, double most) {
    return least + (most - least) * ldexp((double)(rig_bits(rig) >> 11), -53);
}

/* A sum of four uniform numbers, which is near enough and the same on every machine. */
double rig_normal(test_rig *rig) {
    double sum = 0;
    for (int i = 0; i < 4; ++i)
        sum += rig_uniform(rig, -0.866, 0.866);
    return sum;
}

int64_t rig_size(test_rig *rig, int64_t most) {
    while (most > 1 && rig_chance(rig, 60))
        most /= 3;
    return rig_chance(rig, 2) ? 0 : most - rig_below(rig, (2 * most + 2) / 3);
}

topsel_type rig_type(test_rig *rig) {
    return (topsel_type)(TOPSEL_F32 + rig_below(rig, TOPSEL_U64));
}

topsel_type rig_index_type(test_rig *rig) {
    return rig_chance(rig, 50) ? TOPSEL_I32 : TOPSEL_I64;
}

bool rig_fail(test_rig *rig, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (!rig->failure[0])
        vsnprintf(rig->failure, sizeof rig->failure, format, values);
    va_end(values);
    return false;
}

bool rig_blame(test_rig *rig, const char *name) {
    const size_t used = strlen(rig->failure);
    snprintf(rig->failure + used, sizeof rig->failure - used, " (%s)", name);
    return false;
}

bool rig_ok(test_rig *rig, topsel_status status) {
    rig->status = rig->failure[0] ? rig->status : status;
    return status == TOPSEL_OK ? !rig->failure[0]
                               : rig_fail(rig, "status %d: %s", status, topsel_last_error());
}

/* Sets the strides, and returns the elements spanned. `origin` gets the place of element zero. */
static int64_t lay_out(test_rig *rig, host_array *array, int64_t *origin) {
    int order[TOPSEL_MAX_RANK] = {0};
    for (int i = 0; i < array->rank; ++i) {
        const int place = rig->scramble ? (int)rig_below(rig, i + 1) : i;
        order[i] = order[place];
        order[place] = i;
    }
    int64_t stride = rig->scramble && rig_chance(rig, 30) ? 2 : 1, span = 1;
    *origin = 0;
    for (int i = array->rank - 1; i >= 0; --i) {
        const int64_t size = array->shape[order[i]];
        const bool reversed = rig->scramble && rig_chance(rig, 20);
        array->strides[order[i]] = reversed ? -stride : stride;
        *origin += reversed ? (size - 1) * stride : 0;
        span += (size - 1) * stride;
        stride = stride * size + (rig->scramble && rig_chance(rig, 30));
    }
    *origin = array_count(array) ? *origin : 0;
    return array_count(array) ? span : 0;
}

static rig_array *add_array(test_rig *rig, const char *name, topsel_type type, size_t element_bytes,
                            int rank, const int64_t *shape) {
    rig_array *array = rig->arrays[rig->array_count++] = must_allocate(1, sizeof *array);
    array->name = name;
    array->expected = (host_array){.type = type, .element_bytes = element_bytes, .rank = rank};
    memcpy(array->expected.shape, shape, (size_t)rank * sizeof *shape);
    int64_t origin;
    const size_t bytes = (size_t)lay_out(rig, &array->expected, &origin) * element_bytes;
    const size_t start = GUARD_BYTES + (size_t)rig_below(rig, 5) * (type ? element_bytes : 1);
    const size_t size = (start + bytes + GUARD_BYTES) / 8 * 8;
    array->expected_block = must_allocate(size, 1);
    array->found_block = must_allocate(size, 1);
    for (size_t i = 0; i < size; i += 8)
        memcpy(array->expected_block + i, &(uint64_t){rig_bits(rig)}, 8);
    array->found = array->expected;
    array->expected.zero = array->expected_block + start + (size_t)origin * element_bytes;
    array->found.zero = array->found_block + start + (size_t)origin * element_bytes;
    rig_ok(rig, topsel_alloc(rig->context, size, &array->block));
    array->data = (topsel_data){{array->block.handle, start, bytes},
                                rig->scramble ? array->expected.strides : NULL};
    return array;
}

rig_array *rig_new(test_rig *rig, const char *name, topsel_type type, int rank,
                   const int64_t *shape) {
    return add_array(rig, name, type, topsel_type_size(type), rank, shape);
}

rig_array *rig_new_bytes(test_rig *rig, const char *name, size_t element_bytes, int rank,
                         const int64_t *shape) {
    return add_array(rig, name, 0, element_bytes, rank, shape);
}

void rig_set(rig_array *array, int64_t index, long double value) {
    number_write(array_at(&array->expected, index), array->expected.type, value);
}

long double rig_found(const rig_array *array, int64_t index) {
    return number_read(array_at(&array->found, index), array->found.type);
}

topsel_data rig_data(const rig_array *array) {
    return array ? array->data : (topsel_data){0};
}

const host_array *rig_host(const rig_array *array) {
    return array ? &array->expected : NULL;
}

topsel_tensor rig_tensor(const rig_array *array) {
    topsel_tensor tensor = {0};
    if (array) {
        tensor =
            (topsel_tensor){array->expected.type, array->expected.rank, {0}, array->data.strides};
        memcpy(tensor.shape, array->expected.shape, sizeof tensor.shape);
    }
    return tensor;
}

bool rig_upload(test_rig *rig, topsel_buffer *workspace) {
    const bool scramble = rig->scramble;
    rig->scramble = false;
    rig_array *scratch = rig_new_bytes(rig, "workspace", 1,
                                       RIG_SHAPE((int64_t)topsel_plan_workspace_size(rig->plan)));
    rig->scramble = scramble;
    scratch->scratch = true;
    *workspace = scratch->data.buffer;
    for (int i = 0; i < rig->array_count; ++i) {
        const rig_array *array = rig->arrays[i];
        rig_ok(rig, topsel_write(rig->context, array->block, array->expected_block,
                                 array->block.size, NULL));
    }
    return !rig->failure[0];
}

topsel_status rig_enqueue(const topsel_plan *plan, const rig_call *call,
                          const topsel_stream *stream) {
    if (call->topk)
        return topsel_topk_run(plan, call->topk, call->workspace, stream);
    if (call->sort)
        return topsel_sort_run(plan, call->sort, call->workspace, stream);
    if (call->gather)
        return topsel_gather_run(plan, call->gather, call->workspace, stream);
    if (call->nms)
        return topsel_nms_run(plan, call->nms, call->workspace, stream);
    if (call->iou)
        return topsel_iou_run(plan, call->iou, call->workspace, stream);
    if (call->decode)
        return topsel_decode_run(plan, call->decode, call->workspace, stream);
    return topsel_detect_run(plan, call->detect, call->workspace, stream);
}

bool rig_run(test_rig *rig, rig_call call) {
    if (!rig_upload(rig, &call.workspace))
        return false;
    return rig->runner ? rig->runner(rig, &call) : rig_ok(rig, rig_enqueue(rig->plan, &call, NULL));
}

bool rig_download(test_rig *rig) {
    for (int i = 0; i < rig->array_count; ++i) {
        const rig_array *array = rig->arrays[i];
        const topsel_buffer inside = array->data.buffer;
        rig_ok(rig, topsel_read(rig->context, array->found_block, array->block, array->block.size,
                                NULL));
        if (array->scratch)
            memcpy(array->found_block + inside.offset, array->expected_block + inside.offset,
                   inside.size);
    }
    return !rig->failure[0];
}

static bool report_difference(test_rig *rig, const rig_array *array) {
    const topsel_type type = array->expected.type;
    for (int64_t i = 0; i < array_count(&array->expected); ++i) {
        const uint8_t *expected = array_at(&array->expected, i),
                      *found = array_at(&array->found, i);
        if (memcmp(expected, found, array->expected.element_bytes) != 0)
            return rig_fail(rig, "%s[%" PRId64 "] is %.10Lg, not %.10Lg", array->name, i,
                            number_read(found, type ? type : TOPSEL_U8),
                            number_read(expected, type ? type : TOPSEL_U8));
    }
    return rig_fail(rig, "bytes outside the elements of %s were written", array->name);
}

bool rig_compare(test_rig *rig) {
    for (int i = 0; i < rig->array_count; ++i) {
        const rig_array *array = rig->arrays[i];
        if (memcmp(array->expected_block, array->found_block, array->block.size) != 0)
            return report_difference(rig, array);
    }
    return !rig->failure[0];
}
