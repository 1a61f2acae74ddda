#include "suite.h"

#include "planner.h"

/* A strategy that holds a tile's keys, and a 4-byte index for each. */
static uint32_t holds_tile(const topsel_tiling_problem *problem, const topsel_limits *limits,
                           uint32_t chunk, uint32_t piece) {
    (void)limits;
    return chunk * piece * (problem->element_bytes + 4);
}

typedef struct {
    uint32_t outer, axis, inner, element_bytes, min_piece;
    uint32_t local_bytes, line_bytes, compute_units;
    uint32_t chunk, piece, tiles; /* expected; chunk 0 means that nothing fits */
} row;

static void check_rows(const row *rows, int64_t count) {
    for (const row *r = rows; r < rows + count; ++r) {
        const topsel_limits limits = {.local_bytes = r->local_bytes,
                                      .local_reserve = 1024,
                                      .line_bytes = r->line_bytes,
                                      .compute_units = r->compute_units};
        const topsel_tiling_problem problem = {.outer = r->outer,
                                               .axis = r->axis,
                                               .inner = r->inner,
                                               .element_bytes = r->element_bytes,
                                               .min_piece = r->min_piece,
                                               .local_bytes = holds_tile};
        const topsel_tilings result = topsel_plan_tiling(&problem, &limits);
        const topsel_tiling best =
            result.best < 0 ? (topsel_tiling){0} : result.candidates[result.best].tiling;
        if (best.chunk != r->chunk || best.piece != r->piece || best.tiles != r->tiles)
            fail_msg("row %d: chunk %u, piece %u, %d tiles", (int)(r - rows), best.chunk,
                     best.piece, (int)best.tiles);
    }
}

static void the_largest_chunk_that_fits_wins_on_a_busy_device(void **state) {
    (void)state;
    static const row rows[] = {{100, 100, 64, 4, 0, 49152, 32, 8, 8, 100, 800},
                               {100, 752, 64, 4, 0, 49152, 32, 8, 8, 752, 800},
                               {100, 753, 64, 4, 0, 49152, 32, 8, 4, 753, 1600},
                               {100, 3008, 64, 4, 0, 49152, 32, 8, 2, 3008, 3200},
                               {100, 6016, 64, 4, 0, 49152, 32, 8, 1, 6016, 6400},
                               {100, 6017, 64, 4, 0, 49152, 32, 8, 0, 0, 0},
                               {100, 100, 64, 4, 0, 4096, 32, 8, 2, 100, 3200}};
    check_rows(rows, COUNT(rows));
}

static void chunks_start_at_a_line_and_are_clamped_to_inner(void **state) {
    (void)state;
    static const row rows[] = {{100, 10, 64, 1, 0, 49152, 32, 8, 32, 10, 200},
                               {100, 10, 64, 2, 0, 49152, 32, 8, 16, 10, 400},
                               {100, 10, 64, 8, 0, 49152, 32, 8, 4, 10, 1600},
                               {100, 10, 64, 4, 0, 49152, 64, 8, 16, 10, 400},
                               {100, 10, 5, 4, 0, 49152, 32, 8, 5, 10, 100},
                               {100, 10, 1, 4, 0, 49152, 32, 8, 1, 10, 100},
                               {100, 10, 9, 4, 0, 49152, 32, 8, 8, 10, 200}};
    check_rows(rows, COUNT(rows));
}

static void busy_compute_units_win_and_ties_go_to_the_larger_chunk(void **state) {
    (void)state;
    static const row rows[] = {{1, 100, 64, 4, 0, 49152, 32, 8, 8, 100, 8},
                               {1, 100, 64, 4, 0, 49152, 32, 9, 4, 100, 16},
                               {1, 100, 64, 4, 0, 49152, 32, 32, 2, 100, 32},
                               {1, 100, 64, 4, 0, 49152, 32, 132, 1, 100, 64},
                               {3, 100, 7, 4, 0, 49152, 32, 12, 2, 100, 12}};
    check_rows(rows, COUNT(rows));
}

static void the_axis_splits_only_to_fit_or_to_fill_the_device(void **state) {
    (void)state;
    static const row rows[] = {{100, 6016, 64, 4, 256, 49152, 32, 8, 1, 6016, 6400},
                               {100, 6017, 64, 4, 256, 49152, 32, 8, 8, 752, 7200},
                               {100, 6017, 64, 4, 1000, 49152, 32, 8, 4, 1504, 8000},
                               {64, 6145, 1, 4, 1000, 4096, 32, 8, 1, 384, 1088},
                               {1, 1000000, 1, 4, 256, 49152, 32, 132, 1, 6016, 167},
                               {1, 100000, 1, 4, 256, 49152, 32, 132, 1, 758, 132},
                               {1, 4096, 1, 4, 1024, 49152, 32, 132, 1, 1024, 4},
                               {1, 2047, 1, 4, 1024, 49152, 32, 132, 1, 2047, 1},
                               {1, 4096, 16, 4, 64, 49152, 32, 32, 8, 256, 32},
                               {1, 0, 1, 4, 64, 49152, 32, 32, 1, 1, 1}};
    check_rows(rows, COUNT(rows));
}

static void group_sizes_are_powers_of_two_within_the_limits(void **state) {
    (void)state;
    const topsel_limits limits = {.min_group = 64, .max_group = 512};
    static const uint64_t sizes[][2] = {
        {0, 64}, {64, 64}, {65, 128}, {512, 512}, {1ULL << 40, 512}};
    for (int i = 0; i < COUNT(sizes); ++i)
        assert_int_equal(topsel_group_size(&limits, sizes[i][0]), sizes[i][1]);
}

TEST_GROUP(planner, cmocka_unit_test(the_largest_chunk_that_fits_wins_on_a_busy_device),
           cmocka_unit_test(chunks_start_at_a_line_and_are_clamped_to_inner),
           cmocka_unit_test(busy_compute_units_win_and_ties_go_to_the_larger_chunk),
           cmocka_unit_test(the_axis_splits_only_to_fit_or_to_fill_the_device),
           cmocka_unit_test(group_sizes_are_powers_of_two_within_the_limits))
