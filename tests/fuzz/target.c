/* A libFuzzer target: any options and any run, on any imagined device. Beyond the sanitizers, it
 * holds that a refusal is an honest one and comes before any launch, and that each launch keeps to
 * the device and the workspace. */
#include "draw.h"
#include "spy.h"

#include <stdio.h>
#include <stdlib.h>

static topsel_context *context;
static topsel_plan *plan;
static topsel_buffer workspace;
static int launches;

#define HOLDS(condition) ((condition) ? (void)0 : give_up(#condition))

static void give_up(const char *condition) {
    fprintf(stderr, "not so: %s\nlast error: %s\n%s\n", condition, topsel_last_error(),
            topsel_plan_describe(plan));
    abort();
}

static void check_launch(const topsel_launch *launch) {
    const topsel_device *device = topsel_context_device(context);
    ++launches;
    HOLDS(launches < 20000);
    HOLDS(launch->group_size >= 1 && launch->group_size <= device->max_group_size);
    HOLDS(launch->local_bytes <= device->local_memory);
    for (size_t i = 0; i < launch->buffer_count; ++i) {
        const topsel_buffer *buffer = &launch->buffers[i];
        if (buffer->handle == workspace.handle)
            HOLDS(buffer->offset >= workspace.offset &&
                  buffer->offset - workspace.offset + buffer->size <= workspace.size);
    }
}

/* The workspace has the first handle. The others share theirs only rarely. */
static char handles[1024];
static size_t handles_used;

static topsel_buffer draw_buffer(void) {
    topsel_buffer buffer = {&handles[1 + handles_used++ % (sizeof handles - 1)], 0, SIZE_MAX / 2};
    if (draw_rarely()) {
        buffer.handle = draw_rarely() ? NULL : &handles[1];
        buffer.offset = (size_t)draw_number();
        buffer.size = draw_flag() ? (size_t)draw_number() : buffer.size;
    }
    return buffer;
}

static topsel_data draw_data(bool wanted) {
    topsel_data data = {0};
    if (wanted != draw_rarely()) {
        data.buffer = draw_buffer();
        data.strides = draw_rarely() ? draw_numbers(TOPSEL_MAX_RANK) : NULL;
    }
    return data;
}

/* Says whether there is a plan, and readies its run. */
static bool planned(topsel_status status) {
    HOLDS(status == TOPSEL_OK || status == TOPSEL_ERROR_ARGUMENT || status == TOPSEL_ERROR_LIMIT);
    HOLDS((status == TOPSEL_OK) == (plan != NULL));
    HOLDS(plan || *topsel_last_error());
    workspace =
        (topsel_buffer){handles, (size_t)draw_choice(200), topsel_plan_workspace_size(plan)};
    HOLDS(workspace.size <= topsel_context_device(context)->max_allocation);
    spy_enter(context);
    return plan;
}

/* Sizes are within the plan's, so a run can pass a limit only by its strides: in its offsets, or in
 * the groups that rows of another layout need. */
static void check_run(topsel_status status) {
    const char *message = topsel_last_error();
    HOLDS(status == TOPSEL_OK || (!launches && *message));
    HOLDS(status == TOPSEL_OK || status == TOPSEL_ERROR_ARGUMENT || strstr(message, "64-bit") ||
          strstr(message, "groups, above the limit"));
}

static void fuzz_topk(void) {
    topsel_topk_options options = {
        sizeof options,    draw_tensor(3),    draw_choice(3),
        draw_number(),     draw_flag(),       draw_flag(),
        draw_flag(),       draw_index_type(), draw_flag() ? draw_index_type() : 0,
        draw_index_type(), draw_switches()};
    if (!planned(topsel_topk_plan(context, &options, &plan)))
        return;
    const topsel_topk_args args = {sizeof args,
                                   draw_data(true),
                                   draw_data(draw_flag()),
                                   draw_data(options.input_index_type),
                                   draw_data(draw_flag()),
                                   draw_data(true),
                                   draw_numbers(TOPSEL_MAX_RANK),
                                   draw_numbers(1)};
    check_run(topsel_topk_run(plan, &args, workspace, NULL));
}

static void fuzz_sort(void) {
    const bool segmented = draw_flag();
    const topsel_sort_options options = {sizeof options,
                                         draw_tensor(3),
                                         draw_choice(3),
                                         draw_flag(),
                                         draw_flag(),
                                         segmented,
                                         segmented != draw_rarely() ? draw_number() : 0,
                                         draw_flag() ? (size_t)draw_choice(17) : 0,
                                         draw_index_type(),
                                         draw_index_type(),
                                         draw_switches()};
    if (!planned(topsel_sort_plan(context, &options, &plan)))
        return;
    topsel_sort_args args = {sizeof args,
                             draw_data(true),
                             draw_data(options.payload_size),
                             draw_data(segmented),
                             draw_data(true),
                             draw_data(options.payload_size),
                             draw_data(!options.payload_size && draw_flag()),
                             draw_numbers(TOPSEL_MAX_RANK),
                             draw_numbers(1)};
    if (draw_flag()) {
        args.sorted_keys = args.keys;
        args.sorted_payload = args.payload;
    }
    check_run(topsel_sort_run(plan, &args, workspace, NULL));
}

static void fuzz_gather(void) {
    topsel_tensor tables[TOPSEL_MAX_TABLES];
    topsel_data inputs[TOPSEL_MAX_TABLES], outputs[TOPSEL_MAX_TABLES];
    topsel_gather_options options = {sizeof options, draw_tensor(2), tables,
                                     draw_choice(TOPSEL_MAX_TABLES + 1), draw_switches()};
    options.indices.type = draw_index_type();
    for (int i = 0; i < options.table_count && i < TOPSEL_MAX_TABLES; ++i) {
        tables[i] = draw_tensor(3);
        tables[i].shape[0] = draw_rarely() ? tables[i].shape[0] : options.indices.shape[0];
        inputs[i] = draw_data(true);
        outputs[i] = draw_data(true);
    }
    if (!planned(topsel_gather_plan(context, &options, &plan)))
        return;
    const topsel_gather_args args = {sizeof args,
                                     draw_data(true),
                                     inputs,
                                     outputs,
                                     draw_numbers(1),
                                     draw_numbers(1),
                                     draw_numbers(TOPSEL_MAX_TABLES)};
    check_run(topsel_gather_run(plan, &args, workspace, NULL));
}

static void fuzz_nms(void) {
    topsel_nms_options options = {sizeof options,
                                  draw_tensor(3),
                                  draw_type(),
                                  {0},
                                  draw_flag() ? draw_number() : TOPSEL_UNLIMITED,
                                  draw_flag() ? draw_number() : TOPSEL_UNLIMITED,
                                  draw_index_type(),
                                  draw_index_type(),
                                  draw_index_type(),
                                  draw_switches()};
    topsel_stage_init(&options.stage);
    draw_into_stage(&options.stage);
    if (!planned(topsel_nms_plan(context, &options, &plan)))
        return;
    const topsel_nms_args args = {sizeof args,
                                  draw_data(true),
                                  draw_data(true),
                                  draw_data(options.stage.scope),
                                  draw_data(draw_flag()),
                                  draw_data(true),
                                  draw_data(draw_flag()),
                                  draw_data(draw_flag()),
                                  draw_data(draw_flag()),
                                  draw_numbers(1),
                                  draw_numbers(1),
                                  draw_numbers(1),
                                  draw_floats(1)};
    check_run(topsel_nms_run(plan, &args, workspace, NULL));
}

static void fuzz_iou(void) {
    const topsel_iou_options options = {sizeof options, draw_tensor(2), draw_tensor(2),
                                        draw_switches()};
    if (!planned(topsel_iou_plan(context, &options, &plan)))
        return;
    const topsel_iou_args args = {sizeof args,     draw_data(true), draw_data(true),
                                  draw_data(true), draw_numbers(1), draw_numbers(1)};
    check_run(topsel_iou_run(plan, &args, workspace, NULL));
}

static void fuzz_head(void) {
    static topsel_head head;
    static topsel_buffer tensors[sizeof handles];
    const bool decodes = draw_rarely();
    topsel_status status = draw_head(&head);
    if (status == TOPSEL_OK)
        status = (decodes ? topsel_decode_plan : topsel_detect_plan)(context, &head, &plan);
    if (!planned(status))
        return;
    const bool triples = head.layout == TOPSEL_LAYOUT_TRIPLES;
    topsel_detect_args args = {sizeof args,
                               tensors,
                               draw_data(head.coding != TOPSEL_CODING_NONE),
                               draw_data(draw_flag()),
                               draw_data(draw_flag()),
                               draw_data(draw_flag()),
                               draw_data(draw_flag()),
                               draw_data(draw_flag()),
                               .triples = draw_data(triples),
                               draw_data(triples),
                               draw_numbers(1),
                               draw_numbers(1),
                               draw_floats(1),
                               {draw_floats(1), draw_floats(1)}};
    for (int e = 0; e < TOPSEL_MAX_EXTRAS; ++e)
        args.extras[e] = draw_data(head.extra_channels[e]);
    for (int i = 0; i < head.tensor_count; ++i)
        tensors[i] = draw_buffer();
    check_run((decodes ? topsel_decode_run : topsel_detect_run)(plan, &args, workspace, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    static void (*const operations[])(void) = {fuzz_topk, fuzz_sort, fuzz_gather, fuzz_nms,
                                               fuzz_iou,  fuzz_head, fuzz_head};
    draw_start(bytes, count);
    void (*const fuzz)(void) =
        operations[(unsigned)draw_choice(TOPSEL_COUNT(operations)) % TOPSEL_COUNT(operations)];
    const topsel_device device = {
        .is_gpu = !draw_flag(),
        .compute_units = 1 + (uint32_t)draw_number(),
        .max_group_size = 64U << (unsigned)draw_choice(7) % 8,
        .capabilities = (uint32_t)draw_choice(256),
        .local_memory = 4096 * (1 + (uint64_t)draw_number()) + (uint64_t)draw_number(),
        .max_allocation = UINT64_C(1) << (62 - (unsigned)draw_choice(43) % 43)};
    if (topsel_context_imagine(&device, NULL, &context) != TOPSEL_OK)
        return 0;
    plan = NULL;
    launches = 0;
    handles_used = 0;
    topsel_set_error("%s", "");
    spy_listener = check_launch;
    fuzz();
    topsel_plan_destroy(plan);
    topsel_context_destroy(context);
    return 0;
}
