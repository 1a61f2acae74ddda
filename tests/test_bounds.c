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
        {.compute_units = 8, .max_group_size = 4096, .local_memory = MIB},
        {.compute_units = 8,
         .max_group_size = 4096,
         .local_memory = MIB,
         .capabilities = TOPSEL_CAPABILITY_SERIAL}};
    topsel_device device = devices[draw % COUNT(devices)];
    device.max_allocation = UINT64_C(1) << 42;
    topsel_context *context;
    assert_int_equal(topsel_context_imagine(&device, NULL, &context), TOPSEL_OK);
    return context;
}

static bool is_roomy(int draw) {
    return draw % 6 < 2;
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
    const uint32_t hands =
        told && told->group_rows << told->team_shift == 1 ? TOPSEL_SOLO_HANDS : 1;
    return !told || (told->piece <= hands * TOPSEL_VECTOR << told->team_shift &&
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
        /* Two levels of merges take over 17 bytes a result, which is too many for 8-bit keys. */
        const int64_t share =
            topsel_type_size(input.type) == 1 && options.sorted && options.k > 500000 ? 72 : 64;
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

static void assert_within_budget(int draw, const topsel_plan *plan, const topsel_tensor *tensor,
                                 double candidates, int64_t max_out) {
    if (is_roomy(draw))
        assert_fine((double)topsel_plan_workspace_size(plan) <= 128 * candidates + MIB, plan,
                    tensor, max_out);
}

static void nms_keeps_to_128_bytes_a_box_and_serves_smaller_runs(void **state) {
    (void)state;
    rig_start(rig, settings.seed);
    for (int draw = 0; draw < DRAWS; ++draw) {
        topsel_context *context = imagine(draw);
        topsel_nms_options options;
        topsel_nms_options_init(&options);
        const int64_t n =
            rig_chance(rig, 50) ? 1 + rig_below(rig, 9000) : 1 + rig_size(rig, 300000);
        const topsel_tensor boxes = options.boxes =
            (topsel_tensor){TOPSEL_F32, 3, {1 + rig_size(rig, 300), n, 4}, NULL};
        options.score_type = rig_chance(rig, 30) ? TOPSEL_F64 : TOPSEL_F32;
        options.stage.rule =
            rig_chance(rig, 70) ? TOPSEL_RULE_GREEDY : (topsel_rule)rig_below(rig, 4);
        options.max_out = lower(n);
        topsel_plan *plan;
        const topsel_status status = topsel_nms_plan(context, &options, &plan);
        assert_fine(status == TOPSEL_OK, plan, &boxes, options.max_out);
        assert_within_budget(draw, plan, &boxes, elements(&boxes) / 4, options.max_out);
        const topsel_buffer workspace = anywhere(2, topsel_plan_workspace_size(plan));
        spy_enter(context);
        for (int run = 0; run < 4; ++run) {
            const topsel_tensor less = {TOPSEL_F32, 3, {lower(boxes.shape[0]), lower(n), 4}, NULL};
            const int64_t max_out = lower(options.max_out);
            const topsel_nms_args args = {sizeof args,
                                          .boxes = tensor_data(0),
                                          .scores = tensor_data(1),
                                          .indices = tensor_data(3),
                                          .batch = &less.shape[0],
                                          .n = &less.shape[1],
                                          .max_out = &max_out};
            assert_fine(!topsel_nms_run(plan, &args, workspace, NULL), plan, &less, max_out);
        }
        spy_leave(context);
        topsel_plan_destroy(plan);
        topsel_context_destroy(context);
    }
}

/* Two levels, with or without a threshold, a softmax, a stage, and a cap of any scope. */
static void draw_pyramid(topsel_head *head, topsel_head_tensor tensors[7]) {
    static const char *const names[] = {"scores_0", "boxes_0", "anchors_0",
                                        "scores_1", "boxes_1", "anchors_1"};
    const int64_t batch = 1 + rig_size(rig, 40), classes = 1 + rig_size(rig, 20);
    const int64_t rows[] = {1 + rig_size(rig, 200000), 1 + rig_below(rig, 2000)};
    for (int i = 0; i < COUNT(names); ++i)
        tensors[i] = (topsel_head_tensor){
            names[i], .tensor = {TOPSEL_F32, 3, {batch, rows[i / 3], i % 3 ? 4 : classes}, NULL}};
    tensors[6] = (topsel_head_tensor){"image", .tensor = {TOPSEL_F32, 2, {batch, 6}, NULL}};
    topsel_head_init(head);
    assert_int_equal(topsel_head_preset(head, "retinanet", tensors, 7), TOPSEL_OK);
    head->threshold = rig_chance(rig, 50) ? head->threshold : -INFINITY;
    head->activation = (topsel_activation)rig_below(rig, 3);
    head->mode = (topsel_mode)rig_below(rig, 2);
    head->stage_count = rig_chance(rig, 70);
    head->pre_nms_max = rig_chance(rig, 70) ? 1 + rig_size(rig, 10000) : TOPSEL_UNLIMITED;
    head->pre_nms_scope = (topsel_scope)rig_below(rig, 3);
    head->max_out = 1 + rig_size(rig, 10000);
}

static void detection_keeps_to_128_bytes_a_candidate_and_serves_smaller_runs(void **state) {
    (void)state;
    static topsel_head head;
    rig_start(rig, settings.seed);
    for (int draw = 0; draw < DRAWS; ++draw) {
        topsel_context *context = imagine(draw);
        topsel_head_tensor tensors[7];
        topsel_buffer buffers[COUNT(tensors)];
        for (int i = 0; i < COUNT(buffers); ++i)
            buffers[i] = tensor_data(0).buffer;
        draw_pyramid(&head, tensors);
        const topsel_tensor *scores = &tensors[0].tensor;
        topsel_plan *plan;
        const topsel_status status = topsel_detect_plan(context, &head, &plan);
        assert_fine(status == TOPSEL_OK, plan, scores, head.max_out);
        const double all_scores = elements(scores) + elements(&tensors[3].tensor);
        assert_within_budget(draw, plan, scores,
                             all_scores /
                                 (head.mode == TOPSEL_MODE_EVERY ? 1 : (double)scores->shape[2]),
                             head.max_out);
        const topsel_buffer workspace = anywhere(2, topsel_plan_workspace_size(plan));
        spy_enter(context);
        for (int run = 0; run < 4; ++run) {
            const int64_t batch = lower(head.batch), max_out = lower(head.max_out);
            const topsel_detect_args args = {sizeof args, .tensors = buffers,
                                             .indices = tensor_data(1), .batch = &batch,
                                             .max_out = &max_out};
            assert_fine(!topsel_detect_run(plan, &args, workspace, NULL), plan, scores, max_out);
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
           cmocka_unit_test(nms_keeps_to_128_bytes_a_box_and_serves_smaller_runs),
           cmocka_unit_test(detection_keeps_to_128_bytes_a_candidate_and_serves_smaller_runs),
           cmocka_unit_test(a_sort_keeps_near_its_keys_and_values_and_serves_smaller_runs))
