/* Bad input gets a status and a message that names it, and nothing reaches the device. */
#include "suite.h"

#include "context.h"

static topsel_backend spy;
static const topsel_backend *real;
static int streams_begun;

static topsel_status counting_begin(void *session, const topsel_stream *stream,
                                    topsel_queue *queue) {
    ++streams_begun;
    return real->begin(session, stream, queue);
}

static int start_spy(void **state) {
    if (start_rig(state) != 0)
        return -1;
    real = rig->context->device.backend;
    spy = *real;
    spy.begin = counting_begin;
    rig->context->device.backend = &spy;
    return 0;
}

static int stop_spy(void **state) {
    (void)state;
    rig->context->device.backend = real;
    return 0;
}

/* Makes `change` to a copy of `good`, named `bad`, and expects `call` to refuse it. The comma
 * drops `const` from its type. */
#define assert_refused(good, change, call, status, words)                                          \
    do {                                                                                           \
        __typeof__((void)0, good) bad = (good);                                                    \
        (void)(change);                                                                            \
        streams_begun = 0;                                                                         \
        assert_int_equal(call, TOPSEL_ERROR_##status);                                             \
        assert_contains(topsel_last_error(), words);                                               \
        assert_int_equal(streams_begun, 0);                                                        \
    } while (0)

static topsel_plan *no_plan;

static topsel_topk_options topk_options(void) {
    topsel_topk_options options;
    topsel_topk_options_init(&options);
    options.input = (topsel_tensor){TOPSEL_F32, 2, {2, 3}, NULL};
    options.k = 2;
    options.switches = rig->switches;
    return options;
}

static void topk_plans(void **state) {
    (void)state;
    const topsel_topk_options good = topk_options();
#define REFUSED(change, status, words)                                                             \
    assert_refused(good, change, topsel_topk_plan(rig->context, &bad, &no_plan), status, words)
    REFUSED(bad.axis = 2, ARGUMENT, "axis is 2, outside [-2, 1]");
    REFUSED(bad.axis = -3, ARGUMENT, "axis is -3");
    REFUSED(bad.k = 4, ARGUMENT, "k is 4, but the axis has 3");
    REFUSED(bad.k = -1, ARGUMENT, "k is -1");
    REFUSED(bad.input.type = 0, ARGUMENT, "type of input is 0");
    REFUSED(bad.input.type = 99, ARGUMENT, "type of input is 99");
    REFUSED(bad.index_type = TOPSEL_F32, ARGUMENT, "index_type");
    REFUSED(bad.input.rank = 9, ARGUMENT, "rank of input is 9");
    REFUSED(bad.input.shape[0] = -1, ARGUMENT, "shape[0] of input is -1");
    REFUSED(bad.input.shape[1] = INT64_C(1) << 31, LIMIT, "shape[1] of input is 2147483648");
    REFUSED(bad.input.shape[0] = bad.input.shape[1] = 1 << 24, LIMIT, "largest allocation");
    REFUSED((bad.input = (topsel_tensor){TOPSEL_U8, 4, {1 << 30, 1 << 30, 1 << 30, 3}, NULL}),
            LIMIT, "64-bit");
    REFUSED((bad.input.strides = (int64_t[]){INT64_MIN, 1}), LIMIT, "64-bit");
    REFUSED(bad.struct_size = 0, ARGUMENT, "_init");
    REFUSED(bad.switches.strategy = "quick", ARGUMENT, "\"quick\"");
    REFUSED((bad.switches = (topsel_switches){.strategy = "topk_best", .capabilities_off = ~0U}),
            ARGUMENT, "k is above 1");
    REFUSED(bad.switches.strategy = "nms_waves", ARGUMENT, "no use for");
    REFUSED(bad.switches.local_memory = 100, ARGUMENT, "local_memory is 100");
    REFUSED(bad.switches.max_group_size = 32, ARGUMENT, "max_group_size is 32");
#undef REFUSED
    assert_refused(good, bad, topsel_topk_plan(NULL, &bad, &no_plan), ARGUMENT, "context is NULL");
    assert_refused(good, bad, topsel_topk_plan(rig->context, NULL, &no_plan), ARGUMENT,
                   "options is NULL");
    assert_refused(good, bad, topsel_topk_plan(rig->context, &bad, NULL), ARGUMENT, "plan is NULL");
    assert_null(no_plan);
}

static topsel_data scrap(void) {
    return rig_new(rig, "scrap", TOPSEL_I64, RIG_SHAPE(20000))->data;
}

static void topk_runs(void **state) {
    (void)state;
    topsel_topk_options options = topk_options();
    options.switches.strategy = "topk_digits";
    const topsel_topk_args good = {sizeof good, .input = scrap(), .values = scrap(),
                                   .indices = scrap()};
    topsel_buffer workspace;
    assert_ok(topsel_topk_plan(rig->context, &options, &rig->plan));
    assert_check(rig_upload(rig, &workspace));
#define REFUSED(change, words)                                                                     \
    assert_refused(good, change, topsel_topk_run(rig->plan, &bad, workspace, NULL), ARGUMENT, words)
    REFUSED(bad.input.buffer.handle = NULL, "buffer of input is NULL");
    REFUSED(bad.indices.buffer.handle = NULL, "buffer of indices is NULL");
    REFUSED(bad.values.buffer.handle = NULL, "buffer of values is NULL");
    REFUSED(bad.input.buffer.size = 23, "input has 23 bytes, but needs 24");
    REFUSED(bad.values.buffer.size = 15, "values has 15 bytes, but needs 16");
    REFUSED(bad.input.buffer.offset += 2, "input is not aligned");
    REFUSED(bad.values = bad.input, "input overlaps values");
    REFUSED(bad.values = bad.indices, "values overlaps indices");
    REFUSED((bad.indices.strides = (int64_t[]){1, 1}), "strides of indices");
    REFUSED(bad.k = &(int64_t){3}, "k is 3, outside the plan's range [0, 2]");
    REFUSED((bad.shape = (int64_t[]){3, 3}), "shape[0] is 3");
    REFUSED((bad.shape = (int64_t[]){2, 1}), "k is 2, but the axis has 1");
    REFUSED(bad.input_indices = good.input, "input_indices");
#undef REFUSED
    assert_refused(workspace, --bad.size, topsel_topk_run(rig->plan, &good, bad, NULL), ARGUMENT,
                   "workspace has");
    assert_refused(workspace, bad = good.input.buffer, topsel_topk_run(rig->plan, &good, bad, NULL),
                   ARGUMENT, "input overlaps workspace");
    assert_refused(good, bad, topsel_topk_run(NULL, &bad, workspace, NULL), ARGUMENT,
                   "plan is NULL");
    assert_refused(good, bad, topsel_topk_run(rig->plan, NULL, workspace, NULL), ARGUMENT,
                   "args is NULL");
    const topsel_sort_args sort = {.struct_size = sizeof sort};
    assert_refused(sort, bad, topsel_sort_run(rig->plan, &bad, workspace, NULL), ARGUMENT,
                   "plan is for topk");
    assert_check(rig_download(rig) && rig_compare(rig));
    assert_ok(topsel_topk_run(rig->plan, &good, workspace, NULL));
    assert_ok(topsel_wait(rig->context, NULL));
    assert_int_not_equal(streams_begun, 0);
}

static void sorts_and_gathers(void **state) {
    (void)state;
    topsel_sort_options sort;
    topsel_sort_options_init(&sort);
    sort.keys = (topsel_tensor){TOPSEL_I32, 1, {10}, NULL};
    sort.switches = rig->switches;
    assert_refused(sort, bad.payload_size = 17, topsel_sort_plan(rig->context, &bad, &no_plan),
                   ARGUMENT, "payload_size is 17");
    assert_refused(sort, bad.segments = 2, topsel_sort_plan(rig->context, &bad, &no_plan), ARGUMENT,
                   "segmented is off");
    assert_ok(topsel_sort_plan(rig->context, &sort, &rig->plan));
    const topsel_sort_args good = {sizeof good, .keys = scrap(), .sorted_keys = scrap()};
    const topsel_buffer workspace = scrap().buffer;
#define REFUSED(change, words)                                                                     \
    assert_refused(good, change, topsel_sort_run(rig->plan, &bad, workspace, NULL), ARGUMENT, words)
    REFUSED(bad.sorted_keys = bad.keys, "keys overlaps sorted_keys");
    REFUSED(bad.sorted_keys = (topsel_data){0}, "sorted_keys is NULL");
    REFUSED(bad.payload = scrap(), "payload_size is 0");
    REFUSED(bad.offsets = scrap(), "segmented option is off");
#undef REFUSED
    const topsel_tensor table = {TOPSEL_U8, 2, {3, 9}, NULL};
    const topsel_gather_options gather = {
        sizeof gather, {TOPSEL_I32, 2, {3, 4}, NULL}, &table, .table_count = 1};
#define REFUSED(change, words)                                                                     \
    assert_refused(gather, change, topsel_gather_plan(rig->context, &bad, &no_plan), ARGUMENT,     \
                   words)
    REFUSED(bad.indices.shape[0] = 2, "batch of tables[0] is 3");
    REFUSED(bad.indices.type = TOPSEL_U8, "type of indices");
    REFUSED(bad.table_count = 17, "table_count is 17");
    REFUSED(bad.tables = NULL, "tables is NULL");
#undef REFUSED
}

static void nms_plans(void **state) {
    (void)state;
    topsel_nms_options good;
    topsel_nms_options_init(&good);
    good.boxes = (topsel_tensor){TOPSEL_F32, 2, {10, 4}, NULL};
#define REFUSED(change, status, words)                                                             \
    assert_refused(good, change, topsel_nms_plan(rig->context, &bad, &no_plan), status, words)
    REFUSED(bad.stage.overlap = 1.5F, ARGUMENT, "threshold is 1.5, outside [0, 1]");
    REFUSED(bad.stage.overlap = -0.1F, ARGUMENT, "threshold is -0.1");
    REFUSED(bad.stage.overlap = NAN, ARGUMENT, "threshold is nan");
    REFUSED(bad.boxes.shape[1] = 5, ARGUMENT, "TOPSEL_METRIC_ROTATED");
    REFUSED(bad.stage.metric = TOPSEL_METRIC_ROTATED, ARGUMENT, "5 or 7 numbers, not 4");
    REFUSED(bad.score_type = 0, ARGUMENT, "score_type");
    REFUSED(bad.max_out = -1, ARGUMENT, "max_out is -1");
    REFUSED(bad.pre_nms_max = -1, ARGUMENT, "pre_nms_max is -1");
    REFUSED(bad.stage.pixel_offset = -1, ARGUMENT, "pixel_offset is -1");
    REFUSED(bad.stage.scope = TOPSEL_SCOPE_SEGMENT, ARGUMENT, "TOPSEL_SCOPE_SEGMENT");
    REFUSED(bad.stage.metric = TOPSEL_METRIC_PROBIOU, ARGUMENT, "PROBIOU needs boxes of 5 or 7");
    REFUSED(bad.stage.max_kept = -1, ARGUMENT, "max_kept is -1");
    REFUSED(bad.stage.reach = NAN, ARGUMENT, "reach is nan");
    REFUSED(bad.stage.scope = TOPSEL_SCOPE_MAP, ARGUMENT, "no class_map");
    REFUSED((bad.stage.scope = TOPSEL_SCOPE_CLASS, bad.stage.max_kept = 5), ARGUMENT,
            "group_count");
    good.stage.rule = TOPSEL_RULE_SOFT_GAUSSIAN;
    REFUSED(bad.stage.metric = TOPSEL_METRIC_DISTANCE, ARGUMENT, "a soft rule needs an overlap");
    REFUSED(bad.stage.sigma = 0, ARGUMENT, "sigma is 0");
    REFUSED(bad.stage.floor = -1, ARGUMENT, "floor is -1");
#undef REFUSED
}

static void nms_runs(void **state) {
    (void)state;
    topsel_nms_options options;
    topsel_nms_options_init(&options);
    options.boxes = (topsel_tensor){TOPSEL_F32, 2, {10, 4}, NULL};
    options.switches = rig->switches;
    const topsel_nms_args good = {sizeof good, .boxes = scrap(), .scores = scrap(),
                                  .indices = scrap(), .kept_scores = scrap()};
    topsel_buffer workspace;
    assert_ok(topsel_nms_plan(rig->context, &options, &rig->plan));
    assert_check(rig_upload(rig, &workspace));
#define REFUSED(change, words)                                                                     \
    assert_refused(good, change, topsel_nms_run(rig->plan, &bad, workspace, NULL), ARGUMENT, words)
    REFUSED(bad.kept_scores.buffer.size = 39, "kept_scores has 39 bytes, but needs 40");
    REFUSED(bad.kept_scores = bad.scores, "scores overlaps kept_scores");
    REFUSED(bad.indices = (topsel_data){0}, "indices is NULL");
    REFUSED(bad.labels = scrap(), "scope is TOPSEL_SCOPE_ALL");
    REFUSED(bad.batch = &(int64_t){1}, "no batch axis");
    REFUSED(bad.n = &(int64_t){11}, "n is 11");
    REFUSED(bad.overlap = &(float){2}, "threshold is 2");
#undef REFUSED
}

static const topsel_head_tensor ssd_tensors[] = {
    {"scores", .tensor = {TOPSEL_F32, 3, {2, 10, 3}, NULL}},
    {"boxes", .tensor = {TOPSEL_F32, 3, {2, 10, 4}, NULL}},
    {"anchors", .tensor = {TOPSEL_F32, 2, {10, 4}, NULL}}};

static void presets(void **state) {
    (void)state;
    topsel_head head;
    topsel_head_init(&head);
    struct {
        topsel_head_tensor t[3];
        const char *preset;
        int count;
    } good = {{ssd_tensors[0], ssd_tensors[1], ssd_tensors[2]}, "ssd", 3};
#define REFUSED(change, words)                                                                     \
    assert_refused(good, change, topsel_head_preset(&head, bad.preset, bad.t, bad.count),          \
                   ARGUMENT, words)
    REFUSED(bad.preset = "ssd7", "\"ssd7\"");
    REFUSED(bad.count = 2, "needs a tensor \"anchors\" of shape [batch, N, 4]");
    REFUSED(bad.t[1].name = "deltas", "no tensor named \"deltas\"");
    REFUSED(bad.t[1].name = "scores", "two tensors are named \"scores\"");
    REFUSED(bad.t[1].name = NULL, "tensors[1].name is NULL");
    REFUSED(bad.t[1].tensor.shape[2] = 5,
            "\"boxes\" has shape [2, 10, 5], but must be [batch, N, 4]");
    REFUSED(bad.t[2].tensor.shape[0] = 9,
            "\"anchors\" has shape [9, 4], but must be [batch, N, 4], where \"scores\" has N = 10");
    REFUSED(bad.t[1].tensor.shape[0] = 3, "\"boxes\" has a batch of 3");
    REFUSED(bad.t[1].name = "boxes_0", "no tensor named \"boxes_0\"");
    REFUSED((bad.preset = "retinanet", bad.t[1].name = "boxes_1"), "needs a tensor \"scores_1\"");
    REFUSED(bad.preset = "retinanet", "needs a tensor \"image\" of shape [batch, 6]");
    REFUSED(bad.t[0].scale = 2, "not an integer");
#undef REFUSED
    assert_null(head.tensors);
}

static void head_plans(void **state) {
    (void)state;
    topsel_head good;
    topsel_head_init(&good);
    assert_ok(topsel_head_preset(&good, "ssd", ssd_tensors, 3));
#define REFUSED(change, status, words)                                                             \
    assert_refused(good, change, topsel_detect_plan(rig->context, &bad, &no_plan), status, words)
    REFUSED(bad.threshold = NAN, ARGUMENT, "threshold is NaN");
    REFUSED(bad.max_out = TOPSEL_UNLIMITED, ARGUMENT, "max_out is not set");
    REFUSED(bad.weights[2] = 0, ARGUMENT, "weights[2]");
    REFUSED(bad.coding = 9, ARGUMENT, "coding is 9");
    REFUSED(bad.segment_count = 17, ARGUMENT, "segment_count is 17");
    REFUSED(bad.segments[0].rows = 11, ARGUMENT,
            "TOPSEL_FIELD_SCORES of segments[0] reads outside");
    REFUSED(bad.segments[0].views[TOPSEL_FIELD_X].offset = -1, ARGUMENT, "TOPSEL_FIELD_X");
    REFUSED(bad.segments[0].views[TOPSEL_FIELD_X].row_stride = INT64_MAX, ARGUMENT,
            "reads outside");
    REFUSED(bad.segments[0].views[TOPSEL_FIELD_DX].tensor = NULL, ARGUMENT,
            "lacks view TOPSEL_FIELD_DX");
    REFUSED(bad.segments[0].views[TOPSEL_FIELD_DX].tensor = "w", ARGUMENT, "names \"w\"");
    REFUSED(bad.prior = TOPSEL_PRIOR_NONE, ARGUMENT, "TOPSEL_FIELD_ANCHOR_X, which");
    REFUSED(bad.segments[0].rows = INT32_MAX, LIMIT, "number of scores");
    REFUSED(bad.peak = true, ARGUMENT, "a grid of 0 x 0");
    REFUSED(bad.segments[0].views[TOPSEL_FIELD_X].line_gap = 1, ARGUMENT, "a grid of 0 x 0");
    REFUSED((bad.segments[0].grid_width = 5, bad.segments[0].grid_height = 2,
             bad.segments[0].views[TOPSEL_FIELD_X].line_gap = 9),
            ARGUMENT, "reads outside");
    REFUSED(bad.mode = TOPSEL_MODE_GIVEN, ARGUMENT, "lacks view TOPSEL_FIELD_LABEL");
    REFUSED((bad.mode = TOPSEL_MODE_GIVEN, bad.peak = true), ARGUMENT, "every class's score");
    REFUSED(bad.clip = TOPSEL_CLIP_BEFORE, ARGUMENT, "needs a tensor \"image\"");
    REFUSED(bad.segments[0].extras[1].tensor = "scores", ARGUMENT, "extra_channels[1] is 0");
    REFUSED(bad.extra_channels[1] = 2, ARGUMENT, "lacks extras[1]");
    const float falling[] = {2, 1, NAN};
    REFUSED((bad.threshold_table = falling, bad.table_labels = 2), ARGUMENT,
            "2 labels, but the head has 3");
    REFUSED((bad.threshold_table = falling, bad.table_labels = 3), ARGUMENT,
            "threshold_table has a NaN");
    REFUSED((bad.distance_limits = falling, bad.distance_bins = 2), ARGUMENT, "must rise");
    REFUSED(bad.yaw_norm = falling, ARGUMENT, "TOPSEL_YAW_SINCOS");
    REFUSED((bad.stages[0].group_overlaps = falling, bad.stages[0].group_count = 2), ARGUMENT,
            "2 thresholds, but the scope has 3 groups");
    REFUSED((bad.stages[0].group_overlaps = falling, bad.stages[0].group_count = 3), ARGUMENT,
            "threshold is 2");
    REFUSED((bad.stage_count = 2, bad.stages[1].overlap = 3), ARGUMENT, "threshold is 3");
    good.pre_nms_scope = TOPSEL_SCOPE_MAP;
    good.stages[0].class_map = (const int32_t[]){0, 1, -1};
    REFUSED(bad.stages[0].class_count = 2, ARGUMENT, "2 entries, but there are 3 labels");
    REFUSED(bad.stages[0].class_count = 3, ARGUMENT, "class_map is -1");
#undef REFUSED
}

static void head_edits(void **state) {
    (void)state;
    topsel_head good;
    topsel_head_init(&good);
    assert_ok(topsel_head_preset(&good, "ssd", ssd_tensors, 3));
#define REFUSED(change, call, words) assert_refused(good, change, call, ARGUMENT, words)
    const int32_t stride = 1;
    REFUSED(bad.segments[0].views[TOPSEL_FIELD_X].row_stride = INT64_MAX / 3,
            topsel_head_set_grids(&bad, 5, 2, &stride, 1), "overflow 64 bits");
    REFUSED(bad.segments[0].extras[0].row_stride = INT64_MIN,
            topsel_head_set_grids(&bad, 5, 2, &stride, 1), "overflow 64 bits");
    REFUSED(bad.segments[0].views[TOPSEL_FIELD_SCORES].offset = INT64_MAX,
            topsel_head_set_classes(&bad, 1), "overflow 64 bits");
    REFUSED(bad.segments[0].rows = -1, topsel_head_set_classes(&bad, 1), "rows is -1");
#undef REFUSED
    assert_ok(topsel_head_set_grids(&good, 5, 2, &stride, 1));
}

static void head_runs(void **state) {
    (void)state;
    topsel_head head;
    topsel_head_init(&head);
    assert_ok(topsel_head_preset(&head, "ssd", ssd_tensors, 3));
    head.switches = rig->switches;
    assert_ok(topsel_detect_plan(rig->context, &head, &rig->plan));
    struct {
        topsel_detect_args args;
        topsel_buffer tensors[3];
    } good = {{sizeof good.args, .boxes = scrap()},
              {scrap().buffer, scrap().buffer, scrap().buffer}};
    const topsel_buffer workspace = scrap().buffer;
#define REFUSED(change, words)                                                                     \
    assert_refused(good, (bad.args.tensors = bad.tensors, change),                                 \
                   topsel_detect_run(rig->plan, &bad.args, workspace, NULL), ARGUMENT, words)
    REFUSED(bad.args.tensors = NULL, "tensors is NULL");
    REFUSED(bad.tensors[1].size = 319, "tensor \"boxes\" has 319 bytes, but needs 320");
    REFUSED(bad.tensors[2].handle = NULL, "tensor \"anchors\" is NULL");
    REFUSED(bad.tensors[0] = bad.args.boxes.buffer, "tensor \"scores\" overlaps boxes");
    REFUSED(bad.args.boxes.buffer.size = 100, "boxes has 100 bytes, but needs 3200");
    REFUSED(bad.args.batch = &(int64_t){3}, "batch is 3");
    REFUSED(bad.args.threshold = &(float){NAN}, "threshold is NaN");
    REFUSED(bad.args.overlap[0] = &(float){2}, "threshold is 2");
    REFUSED(bad.args.overlap[1] = &(float){0.5F}, "overlap[1]");
    REFUSED(bad.args.extras[2] = scrap(), "no such extra");
    REFUSED(bad.args.total = scrap(), "TOPSEL_LAYOUT_TRIPLES");
#undef REFUSED
}

/* Each size is allowed by itself, and a zero stride keeps the input small where it can. */
static void sizes_whose_product_overflows(void **state) {
    (void)state;
    const int64_t most = TOPSEL_MAX_AXIS, shared[] = {0, 0, 1};
    const topsel_tensor cube = {TOPSEL_F64, 3, {most, most, most}, NULL};
    const topsel_tensor boxes = {TOPSEL_F64, 2, {most, 5}, shared + 1};
    topsel_sort_options sort;
    topsel_sort_options_init(&sort);
    assert_refused(sort, bad.keys = cube, topsel_sort_plan(rig->context, &bad, &no_plan), LIMIT,
                   "64-bit");
    const topsel_gather_options gather = {
        sizeof gather, {TOPSEL_I32, 2, {most, most}, shared}, &cube, .table_count = 1};
    assert_refused(gather, bad, topsel_gather_plan(rig->context, &bad, &no_plan), LIMIT, "64-bit");
    topsel_nms_options nms;
    topsel_nms_options_init(&nms);
    assert_refused(nms, (bad.boxes = (topsel_tensor){TOPSEL_F64, 3, {most, most, 4}, shared}),
                   topsel_nms_plan(rig->context, &bad, &no_plan), LIMIT, "64-bit");
    const topsel_iou_options iou = {sizeof iou, boxes, .b = boxes};
    assert_refused(iou, bad, topsel_iou_plan(rig->context, &bad, &no_plan), LIMIT, "64-bit");
    topsel_head head;
    topsel_head_init(&head);
    const topsel_head_tensor output = {"output", .tensor = {TOPSEL_F64, 3, {most, 5, most}, NULL}};
    assert_refused(head, bad, topsel_head_preset(&bad, "yolov8", &output, 1), LIMIT, "64-bit");
}

static void copies(void **state) {
    (void)state;
    const topsel_buffer good = scrap().buffer;
    char host[8];
    assert_refused(good, bad.size = 7, topsel_read(rig->context, host, bad, 8, NULL), ARGUMENT,
                   "has 7 bytes");
    assert_refused(good, bad, topsel_write(rig->context, bad, NULL, 8, NULL), ARGUMENT,
                   "host pointer is NULL");
    assert_refused(good, bad, topsel_alloc(rig->context, SIZE_MAX, &bad), LIMIT,
                   "largest allocation");
}

#define spied_test(function) cmocka_unit_test_setup_teardown(function, start_spy, stop_spy)
TEST_GROUP(errors, spied_test(topk_plans), spied_test(topk_runs), spied_test(sorts_and_gathers),
           spied_test(nms_plans), spied_test(nms_runs), spied_test(presets), spied_test(head_plans),
           spied_test(head_edits), spied_test(head_runs), spied_test(sizes_whose_product_overflows),
           spied_test(copies))
