#include "array.h"

#include <stdio.h>
#include <stdlib.h>

void *must_allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory) {
        fputs("out of host memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

int64_t array_count(const host_array *array) {
    int64_t count = 1;
    for (int d = 0; d < array->rank; ++d)
        count *= array->shape[d];
    return count;
}

uint8_t *array_in_row(const host_array *array, int axis, int64_t row, int64_t position) {
    int64_t offset = 0;
    for (int d = array->rank - 1; d >= 0; --d) {
        offset += array->strides[d] * (d == axis ? position : row % array->shape[d]);
        row /= d == axis ? 1 : array->shape[d];
    }
    return array->zero + offset * (int64_t)array->element_bytes;
}

uint8_t *array_at(const host_array *array, int64_t index) {
    return array_in_row(array, -1, index, 0);
}

bool type_is_float(topsel_type type) {
    return type <= TOPSEL_F64;
}

long double type_extreme(topsel_type type, bool greatest) {
    const int bits = 8 * (int)topsel_type_size(type);
    if (type_is_float(type))
        return greatest ? INFINITY : -INFINITY;
    if (type >= TOPSEL_U8)
        return greatest ? ldexpl(1, bits) - 1 : 0;
    return greatest ? ldexpl(1, bits - 1) - 1 : -ldexpl(1, bits - 1);
}

static long double read_short_float(uint64_t bits, int fraction_bits) {
    const int top = 0x7FFF >> fraction_bits, exponent = (int)(bits & 0x7FFF) >> fraction_bits;
    const int fraction = (int)bits & ((1 << fraction_bits) - 1);
    long double magnitude = fraction ? NAN : INFINITY;
    if (exponent < top)
        magnitude = ldexpl(exponent ? fraction + (1 << fraction_bits) : fraction,
                           (exponent ? exponent : 1) - top / 2 - fraction_bits);
    return bits & 0x8000 ? -magnitude : magnitude;
}

/* Magnitudes rise with their bits, so each bit can be tried in turn. */
static uint64_t write_short_float(long double value, int fraction_bits) {
    uint64_t bits = isnan(value) ? 0x7FFF : 0;
    for (uint64_t bit = 0x4000; bit; bit /= 2)
        if (read_short_float(bits | bit, fraction_bits) <= fabsl(value))
            bits |= bit;
    return bits | (signbit(value) ? 0x8000 : 0);
}

typedef union {
    uint64_t bits;
    float f32;
    double f64;
} any_number;

long double number_read(const void *element, topsel_type type) {
    any_number number = {0};
    memcpy(&number, element, topsel_type_size(type));
    if (type == TOPSEL_F32)
        return number.f32;
    if (type == TOPSEL_F64)
        return number.f64;
    if (type_is_float(type))
        return read_short_float(number.bits, type == TOPSEL_F16 ? 10 : 7);
    const uint64_t sign = UINT64_C(1) << (8 * topsel_type_size(type) - 1);
    return type < TOPSEL_U8 && (number.bits & sign) ? (long double)number.bits - 2.0L * sign
                                                    : (long double)number.bits;
}

void number_write(void *element, topsel_type type, long double value) {
    any_number number;
    if (type == TOPSEL_F32)
        number.f32 = (float)value;
    else if (type == TOPSEL_F64)
        number.f64 = (double)value;
    else if (type_is_float(type))
        number.bits = write_short_float(value, type == TOPSEL_F16 ? 10 : 7);
    else
        number.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    memcpy(element, &number, topsel_type_size(type));
}
