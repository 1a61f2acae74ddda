#include "tool.h"

static const char usage[] =
    "usage: topsel plan topk SHAPE --k K [--axis A] [--unsorted]\n"
    "       topsel plan sort SHAPE [--axis A] [--payload BYTES] [--segments N]\n"
    "       topsel plan nms SHAPE [--max-out N]\n"
    "       topsel plan PRESET NAME=SHAPE... [--max-out N] [--width W --height H]\n\n"
    "Shows the strategies, chunks and launches of a plan, and why the others lost.\n"
    "A SHAPE is like 64x6144 or 64x6144:bf16; the type is f32 by default.\n\n"
    "  --device ID            such as cuda:0 or opencl:1\n"
    "  --width, --height      the input's size, for a head with grids of strides 8, 16 and 32\n"
    "  --strategy NAME        force this one\n"
    "Any of the next four plans for an imagined GPU, and needs no device. The rest of its limits\n"
    "are those of --device, or else the ones in brackets.\n"
    "  --local-memory BYTES   such as 16K (32K)\n"
    "  --compute-units N      (16)\n"
    "  --group-size N         (256)\n"
    "  --capabilities BITS    1 for shuffles, 2 for exact division, 4 for early starts, 8 for\n"
    "                         serial work-items (0)\n";

/* The options that take a number come first, and their codes are their places. */
enum {
    K,
    AXIS,
    PAYLOAD,
    SEGMENTS,
    MAX_OUT,
    WIDTH,
    HEIGHT,
    LOCAL_MEMORY,
    COMPUTE_UNITS,
    GROUP_SIZE,
    CAPABILITIES,
    UNSORTED,
    NUMBERS
};

static const struct option options[] = {{"k", required_argument, NULL, K},
                                        {"axis", required_argument, NULL, AXIS},
                                        {"payload", required_argument, NULL, PAYLOAD},
                                        {"segments", required_argument, NULL, SEGMENTS},
                                        {"max-out", required_argument, NULL, MAX_OUT},
                                        {"width", required_argument, NULL, WIDTH},
                                        {"height", required_argument, NULL, HEIGHT},
                                        {"local-memory", required_argument, NULL, LOCAL_MEMORY},
                                        {"compute-units", required_argument, NULL, COMPUTE_UNITS},
                                        {"group-size", required_argument, NULL, GROUP_SIZE},
                                        {"capabilities", required_argument, NULL, CAPABILITIES},
                                        {"unsorted", no_argument, NULL, UNSORTED},
                                        {"device", required_argument, NULL, 'd'},
                                        {"strategy", required_argument, NULL, 's'},
                                        COMMON_OPTIONS};

typedef struct {
    int64_t numbers[NUMBERS];
    bool unused[NUMBERS]; /* given, and not yet taken */
    const char *device;
    topsel_switches switches;
    char **operands;
    int operand_count;
} request;

static int64_t take(request *wanted, int option, int64_t otherwise) {
    const bool given = wanted->unused[option];
    wanted->unused[option] = false;
    return given ? wanted->numbers[option] : otherwise;
}

static topsel_type parse_type(const char *name) {
    static const char *const names[] = {"f32", "f16", "bf16", "f64", "i8",  "i16",
                                        "i32", "i64", "u8",   "u16", "u32", "u64"};
    for (size_t i = 0; i < sizeof names / sizeof *names; ++i)
        if (strcmp(name, names[i]) == 0)
            return (topsel_type)(TOPSEL_F32 + i);
    usage_error("the type is \"%s\", not one like f32, bf16, i64 or u8", name);
}

/* Cuts `*text` at the first `separator`, and returns the part before it. Past the last part,
 * `*text` is NULL. */
static char *cut(char **text, char separator) {
    char *part = *text;
    *text = strchr(part, separator);
    if (*text)
        *(*text)++ = '\0';
    return part;
}

static topsel_tensor parse_tensor(char *text) {
    char *sizes = cut(&text, ':');
    topsel_tensor tensor = {.type = text ? parse_type(text) : TOPSEL_F32};
    while (sizes) {
        if (tensor.rank == TOPSEL_MAX_RANK)
            usage_error("a shape has at most %d sizes", TOPSEL_MAX_RANK);
        tensor.shape[tensor.rank++] = parse_number("a size", cut(&sizes, 'x'), 0, INT64_MAX);
    }
    return tensor;
}

static topsel_tensor only_tensor(const request *wanted) {
    if (wanted->operand_count != 1)
        usage_error("this operation takes one SHAPE");
    return parse_tensor(wanted->operands[0]);
}

static topsel_status plan_topk(topsel_context *context, request *wanted, topsel_plan **plan) {
    if (!wanted->unused[K])
        usage_error("topk needs --k");
    topsel_topk_options topk;
    topsel_topk_options_init(&topk);
    topk.input = only_tensor(wanted);
    topk.k = take(wanted, K, 0);
    topk.axis = (int)take(wanted, AXIS, topk.axis);
    topk.sorted = !take(wanted, UNSORTED, 0);
    topk.switches = wanted->switches;
    return topsel_topk_plan(context, &topk, plan);
}

static topsel_status plan_sort(topsel_context *context, request *wanted, topsel_plan **plan) {
    topsel_sort_options sort;
    topsel_sort_options_init(&sort);
    sort.keys = only_tensor(wanted);
    sort.axis = (int)take(wanted, AXIS, sort.axis);
    sort.payload_size = (size_t)take(wanted, PAYLOAD, 0);
    sort.segmented = wanted->unused[SEGMENTS];
    sort.segments = take(wanted, SEGMENTS, 0);
    sort.switches = wanted->switches;
    return topsel_sort_plan(context, &sort, plan);
}

static topsel_status plan_nms(topsel_context *context, request *wanted, topsel_plan **plan) {
    topsel_nms_options nms;
    topsel_nms_options_init(&nms);
    nms.boxes = only_tensor(wanted);
    nms.stage.metric =
        nms.boxes.shape[nms.boxes.rank - 1] > 4 ? TOPSEL_METRIC_ROTATED : TOPSEL_METRIC_IOU;
    nms.max_out = take(wanted, MAX_OUT, nms.max_out);
    nms.switches = wanted->switches;
    return topsel_nms_plan(context, &nms, plan);
}

static topsel_status plan_preset(topsel_context *context, const char *preset, request *wanted,
                                 topsel_plan **plan) {
    enum { MOST_TENSORS = 128 };
    topsel_head_tensor tensors[MOST_TENSORS];
    if (!topsel_preset_tensor_at(preset, 0))
        usage_error("\"%s\" is not topk, sort, nms or a preset", preset);
    if (wanted->operand_count < 1 || wanted->operand_count > MOST_TENSORS)
        usage_error("a preset takes from 1 to %d tensors, each NAME=SHAPE", MOST_TENSORS);
    for (int i = 0; i < wanted->operand_count; ++i) {
        char *shape = wanted->operands[i];
        const char *name = cut(&shape, '=');
        if (!shape)
            usage_error("\"%s\" is not NAME=SHAPE", name);
        tensors[i] = (topsel_head_tensor){name, .tensor = parse_tensor(shape)};
    }
    if (wanted->unused[WIDTH] != wanted->unused[HEIGHT])
        usage_error("--width and --height go together");
    topsel_head head;
    topsel_head_init(&head);
    require(topsel_head_preset(&head, preset, tensors, wanted->operand_count));
    if (wanted->unused[WIDTH])
        require(topsel_head_set_grids(&head, (int32_t)take(wanted, WIDTH, 0),
                                      (int32_t)take(wanted, HEIGHT, 0),
                                      (const int32_t[]){8, 16, 32}, 3));
    head.max_out = take(wanted, MAX_OUT, head.max_out);
    head.switches = wanted->switches;
    return topsel_detect_plan(context, &head, plan);
}

static topsel_context *open_device(request *wanted) {
    const bool imagined = memchr(wanted->unused + LOCAL_MEMORY, true, UNSORTED - LOCAL_MEMORY);
    topsel_device limits = {.name = "a GPU",
                            .is_gpu = true,
                            .compute_units = 16,
                            .max_group_size = 256,
                            .local_memory = 32768,
                            .max_allocation = UINT64_C(1) << 36};
    topsel_context *context = NULL;
    if (!imagined || wanted->device) {
        require(topsel_context_create(
            &(topsel_context_options){sizeof(topsel_context_options), .device = wanted->device},
            &context));
        if (!imagined)
            return context;
        limits = *topsel_context_device(context);
        topsel_context_destroy(context);
    }
    limits.local_memory = (uint64_t)take(wanted, LOCAL_MEMORY, (int64_t)limits.local_memory);
    limits.compute_units = (uint32_t)take(wanted, COMPUTE_UNITS, limits.compute_units);
    limits.max_group_size = (uint32_t)take(wanted, GROUP_SIZE, limits.max_group_size);
    limits.capabilities = (uint32_t)take(wanted, CAPABILITIES, limits.capabilities);
    require(topsel_context_imagine(&limits, NULL, &context));
    return context;
}

static void print_plan(const topsel_context *context, const topsel_plan *plan) {
    const char *text = topsel_plan_describe(plan);
    json_t *lines = json_array();
    for (const char *line = text; *line; line += *line == '\n') {
        const size_t length = strcspn(line, "\n");
        json_array_append_new(lines, json_stringn(line, length));
        line += length;
    }
    if (!json_wanted)
        puts(text);
    finish_json(json_pack("{ss sI so}", "device", topsel_context_device(context)->id,
                          "workspace_bytes", (json_int_t)topsel_plan_workspace_size(plan),
                          "description", lines));
}

int run_plan(int argc, char **argv) {
    request wanted = {0};
    for (int option; (option = next_option(argc, argv, options, usage)) != -1;) {
        if (option >= NUMBERS) {
            *(option == 'd' ? &wanted.device : &wanted.switches.strategy) = optarg;
            continue;
        }
        wanted.unused[option] = true;
        wanted.numbers[option] =
            option == UNSORTED ? 1
                               : parse_number(options[option].name, optarg,
                                              option == AXIS ? -TOPSEL_MAX_RANK : 0, INT32_MAX);
    }
    if (optind == argc)
        usage_error("plan needs an operation: topk, sort, nms or a preset");
    const char *operation = argv[optind];
    wanted.operands = argv + optind + 1;
    wanted.operand_count = argc - optind - 1;
    topsel_context *context = open_device(&wanted);
    topsel_plan *plan;
    if (strcmp(operation, "topk") == 0)
        require(plan_topk(context, &wanted, &plan));
    else if (strcmp(operation, "sort") == 0)
        require(plan_sort(context, &wanted, &plan));
    else if (strcmp(operation, "nms") == 0)
        require(plan_nms(context, &wanted, &plan));
    else
        require(plan_preset(context, operation, &wanted, &plan));
    for (int option = 0; option < NUMBERS; ++option)
        if (wanted.unused[option])
            usage_error("%s has no use for --%s", operation, options[option].name);
    print_plan(context, plan);
    topsel_plan_destroy(plan);
    topsel_context_destroy(context);
    return EXIT_SUCCESS;
}
