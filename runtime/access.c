#include "access.h"

static uint64_t address(const topsel_access *access, topsel_buffer buffer) {
    return (access->flat_addresses ? (uintptr_t)buffer.handle : 0) + buffer.offset;
}

static topsel_status check_buffer(const topsel_access *access, const char *name,
                                  const topsel_form *form, const topsel_extent *extent,
                                  topsel_buffer buffer) {
    TOPSEL_REQUIRE(buffer.handle, "the buffer of %s is NULL", name);
    TOPSEL_REQUIRE(buffer.size >= (uint64_t)extent->span,
                   "the buffer of %s has %zu bytes, but needs %" PRId64, name, buffer.size,
                   extent->span);
    TOPSEL_REQUIRE(buffer.offset < UINT64_C(1) << 56, "the buffer of %s has an offset of %zu", name,
                   buffer.offset);
    TOPSEL_REQUIRE(address(access, buffer) % form->alignment == 0,
                   "the buffer of %s is not aligned to its %u-byte elements", name,
                   form->alignment);
    return TOPSEL_OK;
}

static topsel_status claim(topsel_access *access, const char *name, const topsel_form *form,
                           const topsel_extent *extent, topsel_buffer buffer, unsigned use) {
    const topsel_claim own = {name, access->flat_addresses ? NULL : buffer.handle,
                              topsel_footprint_of(form, extent, address(access, buffer))};
    const int rivals = use & TOPSEL_MAY_BE_OUTPUT ? 1 : access->written_count;
    for (int i = 0; i < rivals; ++i) {
        const topsel_claim *other = &access->written[i];
        TOPSEL_REQUIRE(!other->name || other->space != own.space ||
                           topsel_footprints_are_disjoint(&other->footprint, &own.footprint),
                       "%s overlaps %s", name, other->name);
    }
    if (use & TOPSEL_WRITE) {
        TOPSEL_REQUIRE(topsel_elements_are_distinct(form, extent),
                       "the strides of %s make its elements overlap", name);
        access->written[access->written_count++] = own;
    }
    return TOPSEL_OK;
}

topsel_status topsel_bind(topsel_access *access, const char *name, const topsel_form *form,
                          topsel_data data, unsigned use, topsel_operand *operand) {
    *operand = (topsel_operand){0};
    if ((use & TOPSEL_OPTIONAL) && !data.buffer.handle) {
        TOPSEL_REQUIRE(!data.buffer.size, "the buffer of %s is NULL, but has a size", name);
        return TOPSEL_OK;
    }
    topsel_extent extent;
    TOPSEL_TRY(topsel_extent_of(name, form, data.strides, &extent));
    memcpy(operand->strides, extent.strides, sizeof extent.strides);
    if (access->planning) {
        TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT, (uint64_t)extent.span <= access->max_allocation,
                          "%s takes %" PRId64 " bytes, above the device's largest allocation of "
                          "%" PRIu64,
                          name, extent.span, access->max_allocation);
    } else if (extent.span) {
        TOPSEL_TRY(check_buffer(access, name, form, &extent, data.buffer));
        TOPSEL_TRY(claim(access, name, form, &extent, data.buffer, use));
        operand->buffer = data.buffer;
        operand->buffer.offset += (size_t)extent.origin;
    }
    return TOPSEL_OK;
}

topsel_status topsel_bind_workspace(topsel_access *access, size_t needed,
                                    topsel_buffer *workspace) {
    const topsel_form form = topsel_dense_form(1, 1, (int64_t[]){(int64_t)needed});
    topsel_operand operand;
    access->written_count = 0;
    access->written[0].name = NULL;
    TOPSEL_TRY(topsel_bind(access, "workspace", &form, (topsel_data){*workspace, NULL},
                           TOPSEL_WRITE, &operand));
    access->written_count = 1;
    const size_t slack =
        needed ? (0 - address(access, *workspace)) % TOPSEL_WORKSPACE_ALIGNMENT : 0;
    *workspace =
        (topsel_buffer){operand.buffer.handle, operand.buffer.offset + slack, needed - slack};
    return TOPSEL_OK;
}
