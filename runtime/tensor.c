#include "tensor.h"

#include <stdio.h>

static const struct {
    uint32_t format;
    uint64_t infinity;
} types[] = {
    [TOPSEL_F32] = {TOPSEL_FORMAT_FLOAT | 4, 0x7F800000},
    [TOPSEL_F16] = {TOPSEL_FORMAT_FLOAT | 2, 0x7C00},
    [TOPSEL_BF16] = {TOPSEL_FORMAT_BFLOAT | 2, 0x7F80},
    [TOPSEL_F64] = {TOPSEL_FORMAT_FLOAT | 8, 0x7FF0000000000000},
    [TOPSEL_I8] = {TOPSEL_FORMAT_SIGNED | 1, 0},
    [TOPSEL_I16] = {TOPSEL_FORMAT_SIGNED | 2, 0},
    [TOPSEL_I32] = {TOPSEL_FORMAT_SIGNED | 4, 0},
    [TOPSEL_I64] = {TOPSEL_FORMAT_SIGNED | 8, 0},
    [TOPSEL_U8] = {TOPSEL_FORMAT_UNSIGNED | 1, 0},
    [TOPSEL_U16] = {TOPSEL_FORMAT_UNSIGNED | 2, 0},
    [TOPSEL_U32] = {TOPSEL_FORMAT_UNSIGNED | 4, 0},
    [TOPSEL_U64] = {TOPSEL_FORMAT_UNSIGNED | 8, 0},
};

size_t topsel_type_size(topsel_type type) {
    return (size_t)type < TOPSEL_COUNT(types) ? types[type].format & TOPSEL_FORMAT_BYTES : 0;
}

uint32_t topsel_type_format(topsel_type type) {
    return types[type].format;
}

topsel_key_order topsel_type_order(topsel_type type, bool largest) {
    const uint32_t shift = 64 - 8 * (types[type].format & TOPSEL_FORMAT_BYTES);
    const uint64_t unit = UINT64_C(1) << shift, infinity = types[type].infinity << shift;
    const uint64_t flip = largest ? 0 - unit : 0;
    const uint32_t direction = largest ? ~0U : 1;
    if (infinity)
        return (topsel_key_order){INT64_MAX, infinity, 2 * infinity + unit, flip, ~0U,
                                  direction, shift};
    const uint64_t sign = types[type].format & TOPSEL_FORMAT_SIGNED ? UINT64_C(1) << 63 : 0;
    return (topsel_key_order){0, sign, UINT64_MAX, flip, 0, direction, shift};
}

uint64_t topsel_type_worst(topsel_type type, bool largest) {
    const topsel_key_order order = topsel_type_order(type, true);
    const uint64_t least = order.negation ? order.bias | UINT64_C(1) << 63 : order.bias;
    const uint64_t greatest = order.negation ? order.bias : ~order.bias;
    return (largest ? least : greatest) >> order.shift;
}

topsel_status topsel_check_type(const char *name, topsel_type type) {
    TOPSEL_REQUIRE(topsel_type_size(type), "the type of %s is %d, which is no topsel_type", name,
                   (int)type);
    return TOPSEL_OK;
}

topsel_status topsel_check_index_type(const char *name, topsel_type type) {
    TOPSEL_REQUIRE(type == TOPSEL_I32 || type == TOPSEL_I64,
                   "%s is %d, not TOPSEL_I32 or TOPSEL_I64", name, (int)type);
    return TOPSEL_OK;
}

topsel_shape_text topsel_print_shape(int rank, const int64_t *shape) {
    topsel_shape_text printed = {"["};
    size_t used = 1;
    for (int d = 0; d < rank; ++d)
        used += (size_t)snprintf(printed.text + used, sizeof printed.text - used, "%s%" PRId64,
                                 d ? ", " : "", shape[d]);
    printed.text[used] = ']';
    return printed;
}

topsel_form topsel_dense_form(size_t element_bytes, int rank, const int64_t *shape) {
    topsel_form form = {.element_bytes = (uint32_t)element_bytes,
                        .alignment = (uint32_t)element_bytes,
                        .rank = rank};
    memcpy(form.shape, shape, (size_t)rank * sizeof *shape);
    return form;
}

topsel_status topsel_form_of(const char *name, const topsel_tensor *tensor, int least_rank,
                             int most_rank, topsel_form *form) {
    TOPSEL_TRY(topsel_check_type(name, tensor->type));
    TOPSEL_REQUIRE(tensor->rank >= least_rank && tensor->rank <= most_rank,
                   "the rank of %s is %d, outside [%d, %d]", name, tensor->rank, least_rank,
                   most_rank);
    *form = topsel_dense_form(topsel_type_size(tensor->type), tensor->rank, tensor->shape);
    form->strided = tensor->strides != NULL;
    for (int d = 0; d < tensor->rank; ++d) {
        char label[96];
        snprintf(label, sizeof label, "shape[%d] of %s", d, name);
        TOPSEL_TRY(topsel_check_size(label, tensor->shape[d]));
        form->strides[d] = tensor->strides ? tensor->strides[d] : 0;
    }
    return TOPSEL_OK;
}

topsel_status topsel_resolve_axis(const topsel_form *form, int *axis) {
    TOPSEL_TRY(topsel_check_range("axis", *axis, -form->rank, form->rank - 1));
    *axis += *axis < 0 ? form->rank : 0;
    return TOPSEL_OK;
}

topsel_status topsel_override_shape(const int64_t *shape, topsel_form *form) {
    static const char *const names[TOPSEL_MAX_RANK] = {"shape[0]", "shape[1]", "shape[2]",
                                                       "shape[3]", "shape[4]", "shape[5]",
                                                       "shape[6]", "shape[7]"};
    for (int d = 0; shape && d < form->rank; ++d)
        TOPSEL_TRY(topsel_override(names[d], &shape[d], &form->shape[d]));
    return TOPSEL_OK;
}

topsel_status topsel_extent_of(const char *name, const topsel_form *form, const int64_t *strides,
                               topsel_extent *extent) {
    /* Leaves room to add and compare offsets, and to size workspaces, without further checks. */
    const int64_t most = INT64_C(1) << 56;
    *extent = (topsel_extent){0};
    for (int d = 0; d < form->rank; ++d)
        if (form->shape[d] == 0)
            return TOPSEL_OK;
    if (!strides && form->strided)
        strides = form->strides;
    int64_t dense = 1;
    extent->span = form->element_bytes;
    for (int d = form->rank - 1; d >= 0; --d) {
        const int64_t stride = form->shape[d] == 1 ? 0 : (strides ? strides[d] : dense);
        int64_t reach = 0;
        const bool overflows =
            __builtin_mul_overflow(stride, (int64_t)form->element_bytes, &extent->strides[d]) ||
            __builtin_mul_overflow(extent->strides[d], form->shape[d] - 1, &reach) ||
            __builtin_mul_overflow(dense, form->shape[d], &dense);
        TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT,
                          !overflows && dense <= most && reach <= most && reach >= -most,
                          "%s, of shape %s, is too large for 64-bit offsets", name,
                          topsel_print_shape(form->rank, form->shape).text);
        extent->origin += reach < 0 ? -reach : 0;
        extent->span += reach < 0 ? -reach : reach;
    }
    return TOPSEL_OK;
}
