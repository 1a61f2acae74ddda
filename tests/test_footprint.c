#include "suite.h"

#include "footprint.h"

typedef struct {
    uint64_t start;
    int64_t shape[3], strides[3];
} layout;

static topsel_footprint footprint(const layout *given, bool *distinct) {
    const topsel_form form = topsel_dense_form(4, 3, given->shape);
    topsel_extent extent;
    assert_int_equal(topsel_extent_of("tensor", &form, given->strides, &extent), TOPSEL_OK);
    *distinct = topsel_elements_are_distinct(&form, &extent);
    return topsel_footprint_of(&form, &extent, given->start * 4);
}

static bool disjoint(const layout *a, const layout *b) {
    bool distinct;
    const topsel_footprint first = footprint(a, &distinct), second = footprint(b, &distinct);
    return topsel_footprints_are_disjoint(&first, &second);
}

/* struct { int count; struct { float box[4], score; int label; } found[100]; } frames[8]; */
static void the_fields_of_nested_structs_are_disjoint(void **state) {
    (void)state;
    const layout fields[] = {{0, {8, 1, 1}, {601, 0, 0}},
                             {1, {8, 100, 4}, {601, 6, 1}},
                             {5, {8, 100, 1}, {601, 6, 0}},
                             {6, {8, 100, 1}, {601, 6, 0}}};
    for (int i = 0; i < COUNT(fields); ++i)
        for (int j = 0; j < COUNT(fields); ++j)
            assert_int_equal(disjoint(&fields[i], &fields[j]), i != j);
    assert_false(disjoint(&fields[1], &(layout){4, {8, 100, 1}, {601, 6, 0}}));
}

/* Marks the layout's elements, and says whether any was marked already. */
static bool mark(const layout *given, bool *cells) {
    bool clash = false;
    for (int64_t i = 0; i < given->shape[0] * given->shape[1] * given->shape[2]; ++i) {
        bool *cell = cells + given->start + i % given->shape[0] * given->strides[0] +
                     i / given->shape[0] % given->shape[1] * given->strides[1] +
                     i / given->shape[0] / given->shape[1] * given->strides[2];
        clash |= *cell;
        *cell = true;
    }
    return clash;
}

static void no_overlap_is_ever_missed(void **state) {
    (void)state;
    test_rig dice = {.random = settings.seed};
    int proved = 0;
    for (int round = 0; round < 100000; ++round) {
        layout pair[2];
        bool cells[2][128] = {{0}}, shared = false, distinct;
        for (int i = 0; i < 2; ++i) {
            pair[i].start = (uint64_t)rig_below(&dice, 12);
            for (int d = 0; d < 3; ++d) {
                pair[i].shape[d] = 1 + rig_below(&dice, 3);
                pair[i].strides[d] = rig_below(&dice, 13);
            }
            footprint(&pair[i], &distinct);
            assert_false(mark(&pair[i], cells[i]) && distinct);
        }
        for (int c = 0; c < COUNT(cells[0]); ++c)
            shared |= cells[0][c] && cells[1][c];
        assert_false(shared && disjoint(&pair[0], &pair[1]));
        proved += disjoint(&pair[0], &pair[1]);
    }
    assert_true(proved > 10000);
}

TEST_GROUP(footprint, cmocka_unit_test(the_fields_of_nested_structs_are_disjoint),
           cmocka_unit_test(no_overlap_is_ever_missed))
