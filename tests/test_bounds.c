/* Plans of any size on imagined devices: their workspaces, and that every smaller run fits them. */
#include "spy.h"
#include "suite.h"

enum { MIB = 1 << 20, DRAWS = 3000 };

/* The first two have room for the promised workspaces. */
static topsel_context *imagine(int draw) {
    static const topsel_device devices[] = {
        {.is_gpu = true, .compute_units = 132, .max_group_size = 1024, .local_memory = 232448},
        {.is_gpu = true, .compute_units = 132, .max_group_size = 1024, .local_memory = 49152},
        {.is_gpu = true, .compute_units = 4, .max_group_size = 256, .local_memory = 16384},
        {.is_gpu = true, .compute_units = 16, .max_group_size = 64, .local_memory = 4096},
        {.compute_units = 8, .max_group_size = 4096, .local_memory = MIB}};
    topsel_device device = devices[draw % COUNT(devices)];
    device.max_allocation = UINT64_C(1) << 42;
    topsel_context *context;
    assert_int_equal(topsel_context_imagine(&device, NULL, &context), TOPSEL_OK);
    return context;
}

static bool is_roomy(int draw) {
    return draw % 5 < 2;
}

/* [outer, axis, inner], of up to 2^33 elements. */
static topsel_tensor random_tensor(void) {
    const int64_t axis = 1 + rig_size(rig, INT32_MAX - 1), rows = (INT64_C(1) << 33) / axis;
    const int64_t outer = 1 + rig_size(rig, TOPSEL_MIN(rows, 1 << 24) - 1);
    const int64_t inner =
        rig_chance(rig, 30) ? 1 + rig_size(rig, TOPSEL_MIN(rows / outer, 4096) - 1) : 1;
    return (topsel_tensor){rig_type(rig), 3, {outer, axis, inner}, NULL};
}

static double elements(const topsel_tensor *tensor) {
    return (double)(tensor->shape[0] * tensor->shape[1] * tensor->shape[2]);
}

/* Often only a little lower, where a rule is most likely to flip. */
static int64_t lower(int64_t size) {
    return rig_chance(rig, 50) ? size - rig_size(rig, size - 1) : 1 + rig_size(rig, size - 1);
}

/* A buffer that is never touched. */
static topsel_buffer anywhere(int number, size_t size) {
    static char handles[8];
    return (topsel_buffer){&handles[number], 0, size};
}

static topsel_data tensor_data(int number) {
    return (topsel_data){anywhere(number, (size_t)1 << 42), NULL};
}

static void assert_fine(bool fine, const topsel_plan *plan, const topsel_tensor *tensor,
                        int64_t k) {
    if (!fine)
        fail_msg("type %d, %ld x %ld x %ld, k %ld: %s\n%s", tensor->type, tensor->shape[0],
                 tensor->shape[1], tensor->shape[2], k, topsel_last_error(),
                 topsel_plan_describe(plan));
}

/* Its hands hold a piece, which is all of a row or else leaves room beside k. */
static bool funnel_has_room(void) {
    const topsel_rank_params *told = spy_found(SPY_FUNNELS);
    return !told || (told->piece <= (uint32_t)TOPSEL_VECTOR << told->team_shift &&
                     told->samples <= told->piece &&
                     (told->pooled ? told->keep < told->piece : told->run <= told->piece));
}

static void top_k_keeps_to_a_quarter_of_its_input_and_serves_smaller_runs(void **state) {
    (void)state;
    rig_start(rig, settings.seed);
    for (int draw = 0; draw < DRAWS; ++draw) {
        topsel_context *context = imagine(draw);
        topsel_topk_options options;
        topsel_topk_options_init(&options);
        const topsel_tensor input = options.input = random_tensor();
        options.axis = 1;
        options.k = 1 + rig_size(rig, input.shape[1] - 1);
        options.sorted = rig_chance(rig, 70);
        options.input_index_type = draw % 7 ? 0 : TOPSEL_I32;
        topsel_plan *plan;
        const topsel_status status = topsel_topk_plan(context, &options, &plan);
        assert_fine(status == TOPSEL_OK, plan, &input, options.k);
        const size_t bytes = topsel_plan_workspace_size(plan);
        /* A sort of the results takes over 17 bytes for each, which is too many for 8-bit keys. */
        const int64_t share = topsel_type_size(input.type) == 1 && options.sorted ? 72 : 64;
        if (is_roomy(draw) && !options.input_index_type && options.k <= input.shape[1] / share)
            assert_fine((double)bytes <=
                            elements(&input) * (double)topsel_type_size(input.type) / 4 + MIB,
                        plan, &input, options.k);
        const topsel_data ties = options.input_index_type ? tensor_data(3) : (topsel_data){0};
        for (int run = 0; run < 8; ++run) {
            const topsel_tensor less = {
                input.type,
                3,
                {lower(input.shape[0]), lower(input.shape[1]), lower(input.shape[2])},
                NULL};
            const int64_t k = lower(TOPSEL_MIN(options.k, less.shape[1]));
            const topsel_topk_args args = {
                sizeof args,           .input = tensor_data(0), .indices = tensor_data(1),
                .input_indices = ties, .shape = less.shape,     .k = &k};
            spy_enter(context);
            const bool ran = !topsel_topk_run(plan, &args, anywhere(2, bytes), NULL);
            spy_leave(context);
            assert_fine(ran && funnel_has_room(), plan, &less, k);
        }
        topsel_plan_destroy(plan);
        topsel_context_destroy(context);
    }
}

static void a_sort_keeps_near_its_keys_and_values_and_serves_smaller_runs(void **state) {
    (void)state;
    rig_start(rig, settings.seed);
    for (int draw = 0; draw < DRAWS; ++draw) {
        topsel_context *context = imagine(draw);
        topsel_sort_options options;
        topsel_sort_options_init(&options);
        const topsel_tensor keys = options.keys = random_tensor();
        options.axis = 1;
        options.in_place = rig_chance(rig, 30);
        options.payload_size = (size_t)(4 * rig_below(rig, 5));
        topsel_plan *plan;
        const topsel_status status = topsel_sort_plan(context, &options, &plan);
        assert_fine(status == TOPSEL_OK, plan, &keys, 0);
        const size_t bytes = topsel_plan_workspace_size(plan);
        const size_t pair = topsel_type_size(keys.type) + TOPSEL_MAX(options.payload_size, 4U);
        if (is_roomy(draw))
            assert_fine((double)bytes <= 1.25 * elements(&keys) * (double)pair + MIB, plan, &keys,
                        0);
        spy_enter(context);
        for (int run = 0; run < 8; ++run) {
            const topsel_tensor less = {
                keys.type,
                3,
                {lower(keys.shape[0]), lower(keys.shape[1]), lower(keys.shape[2])},
                NULL};
            topsel_sort_args args = {sizeof args, .keys = tensor_data(0),
                                     .sorted_keys = tensor_data(1), .shape = less.shape};
            if (options.payload_size) {
                args.payload = tensor_data(3);
                args.sorted_payload = tensor_data(4);
            } else if (run % 2) {
                args.indices = tensor_data(3);
            }
            assert_fine(!topsel_sort_run(plan, &args, anywhere(2, bytes), NULL), plan, &less, 0);
        }
        spy_leave(context);
        topsel_plan_destroy(plan);
        topsel_context_destroy(context);
    }
}

static void a_short_run_has_a_strategy_of_its_own(void **state) {
    (void)state;
    topsel_context *context = imagine(0);
    topsel_topk_options options;
    topsel_topk_options_init(&options);
    options.input = (topsel_tensor){TOPSEL_F32, 2, {16, 1 << 20}, NULL};
    options.k = 50000;
    topsel_plan *plan;
    assert_int_equal(topsel_topk_plan(context, &options, &plan), TOPSEL_OK);
    const topsel_buffer workspace = anywhere(2, topsel_plan_workspace_size(plan));
    for (int is_short = 0; is_short < 2; ++is_short) {
        const topsel_topk_args args = {sizeof args, .input = tensor_data(0),
                                       .indices = tensor_data(1),
                                       .shape = (int64_t[]){2, is_short ? 60000 : 1 << 20}};
        spy_enter(context);
        assert_int_equal(topsel_topk_run(plan, &args, workspace, NULL), TOPSEL_OK);
        spy_leave(context);
        assert_int_equal(!spy_found("topsel_topk_sample_cut"), is_short);
    }
    topsel_plan_destroy(plan);
    topsel_context_destroy(context);
}

TEST_GROUP(bounds, cmocka_unit_test(a_short_run_has_a_strategy_of_its_own),
           cmocka_unit_test(top_k_keeps_to_a_quarter_of_its_input_and_serves_smaller_runs),
           cmocka_unit_test(a_sort_keeps_near_its_keys_and_values_and_serves_smaller_runs))
