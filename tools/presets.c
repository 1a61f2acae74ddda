/* Defaults have the names and values of the Python Detector's options. */
#include "tool.h"

static const char *const scopes[] = {"all", "class", "segment", "map"};

/* The shortest decimal that is this float. An infinity is null, as a cap of none is. */
static json_t *number(float value) {
    char digits[32];
    for (int precision = 1; isfinite(value); ++precision) {
        snprintf(digits, sizeof digits, "%.*g", precision, (double)value);
        if (strtof(digits, NULL) == value)
            return json_real(strtod(digits, NULL));
    }
    return json_null();
}

static json_t *numbers(const float *values, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; ++i)
        json_array_append_new(list, number(values[i]));
    return list;
}

static json_t *cap(int64_t count) {
    if (count == TOPSEL_MAX_OUT_ALL)
        return json_string("all");
    return count == TOPSEL_UNLIMITED ? json_null() : json_integer(count);
}

/* Takes over `value`. */
static void put_if(bool wanted, json_t *object, const char *key, json_t *value) {
    if (wanted)
        json_object_set(object, key, value);
    json_decref(value);
}

static json_t *stage_of(const topsel_stage *stage) {
    static const char *const rules[] = {"greedy", "fast", "soft_linear", "soft_gaussian"};
    static const char *const metrics[] = {"iou", "hull", "rotated", "distance", "probiou"};
    json_t *made =
        json_pack("{ss ss so ss}", "rule", rules[stage->rule], "metric", metrics[stage->metric],
                  stage->metric == TOPSEL_METRIC_DISTANCE ? "radius" : "iou_threshold",
                  stage->group_overlaps ? numbers(stage->group_overlaps, stage->group_count)
                                        : number(stage->overlap),
                  "scope", scopes[stage->scope]);
    json_t *map = json_array();
    for (int32_t label = 0; label < stage->class_count; ++label)
        json_array_append_new(map, json_integer(stage->class_map[label]));
    put_if(stage->class_map, made, "class_map", map);
    put_if(isfinite(stage->reach), made, "reach", number(stage->reach));
    put_if(stage->max_kept != TOPSEL_UNLIMITED, made, "max_kept", cap(stage->max_kept));
    return made;
}

static void put_decoding(json_t *made, const topsel_head *head) {
    static const char *const priors[] = {"none", "grid", "anchors"};
    static const char *const codings[] = {"corners", "linear", "exp", "none"};
    static const char *const forms[] = {"centre", "corners", "bottom"};
    static const char *const yaws[] = {"none", "angle", "sincos"};
    static const char *const directions[] = {"none", "flip", "bins"};
    const topsel_segment *segment = &head->segments[0];
    put_if(head->prior, made, "prior", json_string(priors[head->prior]));
    put_if(true, made, "coding", json_string(codings[head->coding]));
    put_if(segment->cell[0] != 1, made, "cell", number(segment->cell[0]));
    put_if(segment->origin[0] != 0, made, "origin", number(segment->origin[0]));
    put_if(segment->unit != 1, made, "unit", number(segment->unit));
    put_if(head->weights[0] != 1, made, "weights", numbers(head->weights, 4));
    put_if(isfinite(head->clamp), made, "clamp", number(head->clamp));
    put_if(head->anchor_form, made, "anchor_form", json_string(forms[head->anchor_form]));
    put_if(head->step, made, "step", json_string("diagonal"));
    put_if(head->yaw, made, "yaw", json_string(yaws[head->yaw]));
    put_if(head->direction, made, "direction", json_string(directions[head->direction]));
    put_if(head->direction_offset != 0, made, "direction_offset", number(head->direction_offset));
    put_if(head->yaw_map[0] != 1 || head->yaw_map[1] != 0, made, "yaw_map",
           numbers(head->yaw_map, 2));
}

static void put_filters(json_t *made, const topsel_head *head) {
    put_if(true, made, "score_threshold", number(head->threshold));
    put_if(head->inclusive, made, "inclusive", json_true());
    put_if(head->distance_limits, made, "distance_limits",
           numbers(head->distance_limits, head->distance_bins));
    put_if(head->peak, made, "peak", json_true());
    put_if(head->yaw_norm, made, "yaw_norm", numbers(head->yaw_norm, head->yaw_norm_labels));
    put_if(head->range, made, "range", numbers(head->range, head->range ? 6 : 0));
    put_if(head->min_side, made, "min_side", number(head->min_side ? *head->min_side : 0));
}

static json_t *defaults_of(const topsel_head *head) {
    static const char *const activations[] = {"none", "sigmoid", "softmax"};
    static const char *const modes[] = {"best", "every", "given"};
    json_t *made = json_pack("{ss ss}", "activation", activations[head->activation], "mode",
                             modes[head->mode]);
    put_if(head->ignore != -1, made, "ignore",
           head->ignore == TOPSEL_IGNORE_LAST ? json_string("last") : json_integer(head->ignore));
    put_decoding(made, head);
    put_filters(made, head);
    put_if(true, made, "pre_nms_max", cap(head->pre_nms_max));
    put_if(head->pre_nms_scope, made, "pre_nms_scope", json_string(scopes[head->pre_nms_scope]));
    json_t *stages = json_array();
    for (int i = 0; i < head->stage_count; ++i)
        json_array_append_new(stages, stage_of(&head->stages[i]));
    if (head->stage_count == 1)
        json_object_update(made, json_array_get(stages, 0));
    put_if(head->stage_count > 1, made, "stages", stages);
    put_if(true, made, "max_out", cap(head->max_out));
    put_if(head->clip, made, "clip",
           json_string(head->clip == TOPSEL_CLIP_BEFORE ? "before" : "after"));
    put_if(head->z_out, made, "z_out", json_string("bottom"));
    put_if(head->layout, made, "layout", json_string("triples"));
    return made;
}

static void print_scalar(const json_t *value) {
    if (json_is_number(value))
        printf(" %g", json_number_value(value));
    else
        printf(" %s", json_is_string(value) ? json_string_value(value) : "yes");
}

/* Lists may hold only numbers. Each line takes a few options. */
static void print_options(json_t *options, const char *label) {
    const char *key;
    json_t *value;
    int printed = 0;
    json_object_foreach(options, key, value) {
        if (json_is_null(value) || strcmp(key, "stages") == 0)
            continue;
        if (printed % 4 == 0)
            printf("%s  %-13s", printed ? ",\n" : "", printed ? "" : label);
        printf("%s%s", printed++ % 4 ? ", " : "", key);
        for (size_t i = 0; i < json_array_size(value); ++i)
            print_scalar(json_array_get(value, i));
        if (!json_is_array(value))
            print_scalar(value);
    }
    puts("");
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
        json_t *entry = json_pack("{ss ss sb}", "name", tensor->name, "shape", tensor->shape,
                                  "optional", tensor->optional);
        put_if(tensor->per_segment, entry, "per_segment", json_true());
        json_array_append_new(tensors, entry);
        if (!json_wanted)
            printf("  %-13s%s%s%s\n", tensor->name, tensor->shape,
                   tensor->per_segment ? ", for each level or task" : "",
                   tensor->optional ? ", optional" : "");
    }
    if (!json_wanted) {
        print_options(defaults, "(defaults)");
        const json_t *stages = json_object_get(defaults, "stages");
        for (size_t i = 0; i < json_array_size(stages); ++i)
            print_options(json_array_get(stages, i), i ? "(stage 2)" : "(stage 1)");
        puts("");
    }
    return json_pack("{ss so so}", "name", name, "tensors", tensors, "defaults", defaults);
}

int run_presets(int argc, char **argv) {
    static const struct option options[] = {COMMON_OPTIONS};
    next_option(argc, argv, options,
                "usage: topsel presets [NAME]\n\nLists each preset's tensors and defaults. N "
                "counts rows, and C classes.\nThe tensors of levels or tasks are numbered, as in "
                "scores_0.\n\n");
    refuse_operands(argc, argv, 1);
    json_t *list = json_array();
    if (optind < argc)
        json_array_append_new(list, describe(argv[optind]));
    for (size_t i = 0; optind == argc && topsel_preset_at(i); ++i)
        json_array_append_new(list, describe(topsel_preset_at(i)));
    finish_json(list);
    return EXIT_SUCCESS;
}
