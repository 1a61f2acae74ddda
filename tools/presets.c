#include "tool.h"

static json_t *cap(int64_t count) {
    return count == TOPSEL_UNLIMITED ? json_null() : json_integer(count);
}

static json_t *defaults_of(const topsel_head *head) {
    static const char *const activations[] = {"none", "sigmoid", "softmax"};
    static const char *const modes[] = {"best", "every", "given"};
    static const char *const metrics[] = {"iou", "hull", "rotated", "distance", "probiou"};
    static const char *const scopes[] = {"all", "class", "segment", "map"};
    const topsel_stage *stage = &head->stages[0];
    return json_pack(
        "{ss ss so so so ss sf ss so}", "activation", activations[head->activation], "mode",
        modes[head->mode], "ignore", head->ignore < 0 ? json_null() : json_integer(head->ignore),
        "score_threshold", isfinite(head->threshold) ? json_real(head->threshold) : json_null(),
        "pre_nms_max", cap(head->pre_nms_max), "metric", metrics[stage->metric], "iou_threshold",
        (double)stage->overlap, "scope", scopes[stage->scope], "max_out", cap(head->max_out));
}

static void print_defaults(json_t *defaults) {
    const char *key, *separator = "  ";
    json_t *value;
    json_object_foreach(defaults, key, value) {
        if (json_is_string(value))
            printf("%s%s %s", separator, key, json_string_value(value));
        else if (json_is_number(value))
            printf("%s%s %g", separator, key, json_number_value(value));
        separator = ", ";
    }
    puts("\n");
}

static json_t *describe(const char *name) {
    topsel_head head;
    topsel_head_init(&head);
    require(topsel_head_preset(&head, name, NULL, 0));
    json_t *tensors = json_array(), *defaults = defaults_of(&head);
    if (!json_wanted)
        puts(name);
    const topsel_preset_tensor *tensor;
    for (size_t i = 0; (tensor = topsel_preset_tensor_at(name, i)); ++i) {
        json_array_append_new(tensors, json_pack("{ss ss sb}", "name", tensor->name, "shape",
                                                 tensor->shape, "optional", tensor->optional));
        if (!json_wanted)
            printf("  %-13s%s%s\n", tensor->name, tensor->shape,
                   tensor->optional ? ", optional" : "");
    }
    if (!json_wanted)
        print_defaults(defaults);
    return json_pack("{ss so so}", "name", name, "tensors", tensors, "defaults", defaults);
}

int run_presets(int argc, char **argv) {
    static const struct option options[] = {COMMON_OPTIONS};
    next_option(argc, argv, options,
                "usage: topsel presets [NAME]\n\nLists each preset's tensors and defaults. N "
                "counts rows, and C classes.\n\n");
    refuse_operands(argc, argv, 1);
    json_t *list = json_array();
    if (optind < argc)
        json_array_append_new(list, describe(argv[optind]));
    for (size_t i = 0; optind == argc && topsel_preset_at(i); ++i)
        json_array_append_new(list, describe(topsel_preset_at(i)));
    finish_json(list);
    return EXIT_SUCCESS;
}
