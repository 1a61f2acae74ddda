/* The kernels' scalar maths, compiled for the host, against float64. */
#include "suite.h"

#include "bit_range.h"

#include <float.h>

/* Every this-many-th float is tried; `--cases 0` tries them all. */
static uint64_t float_step(void) {
    return settings.cases ? 1021 : 1;
}

static void assert_ulps(const char *name, float x, float found, double exact) {
    const float rounded = (float)exact;
    const double ulp = ldexp(1, ilogb(fmax(fabs(exact), FLT_MIN)) - 23);
    if (isfinite(rounded) ? !(fabs(found - exact) <= 4 * ulp) : !isnan(exact) && found != rounded)
        fail_msg("%s(%a) is %a, not %a", name, (double)x, (double)found, exact);
    assert_int_equal(!isnan(found), !isnan(exact));
}

static void functions_are_within_four_ulp(void **state) {
    (void)state;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += float_step()) {
        const float x = topsel_bits_float((uint32_t)bits);
        assert_ulps("exp", x, topsel_exp(x), exp((double)x));
        const double sigmoid = 1 / (1 + exp(-(double)x));
        if (!(sigmoid < FLT_MIN * 1.000001))
            assert_ulps("sigmoid", x, topsel_sigmoid(x), sigmoid);
        else if (sigmoid < FLT_MIN * 0.999999)
            assert_int_equal(topsel_float_bits(topsel_sigmoid(x)), 0);
        if (isfinite(x)) {
            assert_ulps("sin", x, topsel_sincos(x).sine, sin((double)x));
            assert_ulps("cos", x, topsel_sincos(x).cosine, cos((double)x));
        }
    }
    for (int quarter = -16; quarter <= 16; ++quarter) {
        const float x = (float)(quarter * acos(0));
        assert_ulps("sin", x, topsel_sincos(x).sine, sin((double)x));
        assert_ulps("cos", x, topsel_sincos(x).cosine, cos((double)x));
    }
}

static void atan2_is_within_four_ulp(void **state) {
    (void)state;
    const float edges[] = {0, -0.0F, 1, -1, FLT_TRUE_MIN, FLT_MAX, INFINITY, -INFINITY, NAN};
    test_rig dice = {.random = settings.seed};
    for (int i = 0; i < 4000000; ++i) {
        float pair[2];
        for (int j = 0; j < 2; ++j) {
            pair[j] =
                i % 4 ? (float)rig_normal(&dice) : topsel_bits_float((uint32_t)rig_bits(&dice));
            pair[j] = rig_chance(&dice, 2) ? edges[rig_below(&dice, COUNT(edges))] : pair[j];
        }
        const float found = topsel_atan2(pair[0], pair[1]);
        assert_ulps("atan2 with y", pair[0], found, atan2((double)pair[0], (double)pair[1]));
        assert_true(isnan(found) || !signbit(found) == !signbit(pair[0]));
    }
}

static void the_bound_on_the_logarithm_is_below_it(void **state) {
    (void)state;
    for (uint64_t bits = 0x800000; bits < TOPSEL_INFINITY_BITS; bits += float_step()) {
        const float x = topsel_bits_float((uint32_t)bits);
        assert_near(log((double)x) - topsel_log_below(x), 0.045, 0.035);
    }
}

static void assert_rises(float x, int steps) {
    for (int i = 0; i < steps; ++i) {
        const float next = nextafterf(x, INFINITY);
        if (topsel_sigmoid(next) < topsel_sigmoid(x))
            fail_msg("the sigmoid falls after %a", (double)x);
        x = next;
    }
}

static void the_sigmoid_never_decreases(void **state) {
    (void)state;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += float_step())
        assert_rises(topsel_bits_float((uint32_t)bits), 1);
    /* Where exp changes octave. */
    for (int octave = -130; octave < 130; ++octave) {
        const float seam = (float)((octave + 0.5) * log(2));
        assert_rises(seam - 1e-4F, 8000);
    }
    assert_true(topsel_sigmoid(0) == 0.5F && topsel_sigmoid(INFINITY) == 1);
}

static void assert_same(float found, float expected) {
    if (topsel_float_bits(found) != topsel_float_bits(expected) &&
        !(isnan(found) && isnan(expected)))
        fail_msg("%a is not %a", (double)found, (double)expected);
}

static void integer_division_and_roots_round_correctly(void **state) {
    (void)state;
    const float edges[] = {0,       -0.0F,   1,        -3, 2, FLT_TRUE_MIN, 3 * FLT_TRUE_MIN,
                           FLT_MIN, FLT_MAX, INFINITY, NAN};
    test_rig dice = {.random = settings.seed};
    for (int i = 0; i < 3000000; ++i) {
        float pair[2];
        for (int j = 0; j < 2; ++j)
            pair[j] = rig_chance(&dice, 5) ? edges[rig_below(&dice, COUNT(edges))]
                                           : topsel_bits_float((uint32_t)rig_bits(&dice));
        assert_same(topsel_integer_divide(pair[0], pair[1]), pair[0] / pair[1]);
        assert_same(topsel_integer_sqrt(pair[0]), sqrtf(pair[0]));
    }
}

static void other_floats_convert_exactly(void **state) {
    (void)state;
    for (uint32_t bits = 0; bits <= UINT16_MAX; ++bits) {
        assert_same(topsel_to_float(bits, TOPSEL_FORMAT_FLOAT | 2, 1, 0),
                    (float)number_read(&bits, TOPSEL_F16));
        assert_same(topsel_to_float(bits, TOPSEL_FORMAT_BFLOAT | 2, 1, 0),
                    (float)number_read(&bits, TOPSEL_BF16));
    }
    assert_same(topsel_widen_half(0x3C00), 1);
    assert_same(topsel_widen_half(0xFBFF), -65504);
    test_rig dice = {.random = settings.seed};
    for (int i = 0; i < 2000000; ++i) {
        /* Clearing low bits makes ties. */
        const uint64_t bits = rig_bits(&dice) & UINT64_MAX << (i % 2 * 28);
        assert_same(topsel_narrow_double(bits), (float)number_read(&bits, TOPSEL_F64));
    }
}

/* Tries each element of up to 16 bits, and each 65536th float32, above random bits. */
static void a_bit_range_holds_all_that_reach_its_bound_and_few_others(void **state) {
    (void)state;
    const uint32_t formats[] = {TOPSEL_FORMAT_F32,
                                TOPSEL_FORMAT_FLOAT | 2,
                                TOPSEL_FORMAT_BFLOAT | 2,
                                TOPSEL_FORMAT_SIGNED | 2,
                                TOPSEL_FORMAT_SIGNED | 1,
                                2,
                                1};
    const float bounds[] = {0, 1e-40F, 3e-6F, 0x1p-14F, 0.25F, 0.3F, 2.9F, 65504, 7e4F, INFINITY};
    test_rig dice = {.random = settings.seed};
    for (int64_t i = 0; i < COUNT(formats) * COUNT(bounds) * 2; ++i) {
        const uint32_t format = formats[i / 2 / COUNT(bounds)];
        const uint32_t shift = 32 - 8 * (format & TOPSEL_FORMAT_BYTES);
        const float least = bounds[i / 2 % COUNT(bounds)] * (i % 2 ? -1.0F : 1.0F);
        const topsel_bit_range range = topsel_bits_from(least, format, 0.05F, 7);
        for (uint32_t top = 0; top <= UINT16_MAX; ++top) {
            const uint32_t word = top << 16 | (uint32_t)rig_below(&dice, top % 2 ? 65536 : 1);
            const float value = topsel_to_float(word >> shift, format, 0.05F, 7);
            if (value >= least)
                assert_true(topsel_in_bit_range(word, range));
            else if (value < least - 0.06F - fabsf(least) / 64 && fabsf(least) < 3)
                assert_false(topsel_in_bit_range(word, range));
        }
    }
}

TEST_GROUP(maths, cmocka_unit_test(a_bit_range_holds_all_that_reach_its_bound_and_few_others),
           cmocka_unit_test(functions_are_within_four_ulp),
           cmocka_unit_test(atan2_is_within_four_ulp),
           cmocka_unit_test(the_bound_on_the_logarithm_is_below_it),
           cmocka_unit_test(the_sigmoid_never_decreases),
           cmocka_unit_test(integer_division_and_roots_round_correctly),
           cmocka_unit_test(other_floats_convert_exactly))
