/* Random cases of NMS and the IoU matrix. */
#include "checks.h"

typedef struct {
    double x, y, w, h, yaw;
} thing;

static thing random_thing(test_rig *rig, double extent) {
    const double size =
        ldexp(rig_uniform(rig, 1, 2), (int)rig_below(rig, rig_chance(rig, 97) ? 4 : 9) - 1);
    thing made = {.w = size};
    made.h = size * rig_uniform(rig, 0.3, 2);
    made.x = rig_uniform(rig, -extent, extent);
    made.y = rig_uniform(rig, -extent, extent);
    made.yaw = rig_uniform(rig, -7, 7);
    return made;
}

static thing jittered(test_rig *rig, thing original) {
    if (rig_chance(rig, 5))
        return original;
    original.x += 0.15 * original.w * rig_normal(rig);
    original.y += 0.15 * original.h * rig_normal(rig);
    original.w *= 1 + 0.1 * rig_normal(rig);
    original.h *= 1 + 0.1 * rig_normal(rig);
    original.yaw += 0.1 * rig_normal(rig);
    return original;
}

void fill_boxes(test_rig *rig, rig_array *boxes, int64_t objects) {
    const topsel_type type = boxes->expected.type;
    const int64_t width = boxes->expected.shape[boxes->expected.rank - 1];
    const bool wide_range = type == TOPSEL_F32 || type == TOPSEL_F64;
    const double extent = type == TOPSEL_F16 ? 60 : 4 + 4 * sqrt((double)objects);
    const double scale =
        wide_range && rig_chance(rig, 30) ? ldexp(1, (int)rig_below(rig, 90) - 45) : 1;
    const uint64_t scene = rig_bits(rig);
    for (int64_t row = 0; row * width < array_count(&boxes->expected); ++row) {
        test_rig owner = {.random = scene + (uint64_t)rig_below(rig, objects)};
        thing box = rig_chance(rig, 20) ? random_thing(rig, extent)
                                        : jittered(rig, random_thing(&owner, extent));
        if (rig_chance(rig, 4))
            box.w *= (double)rig_below(rig, 2) - 1;
        const double forms[][7] = {
            {box.x - box.w / 2, box.y - box.h / 2, box.x + box.w / 2, box.y + box.h / 2},
            {box.x, box.y, box.w, box.h, box.yaw / scale},
            {box.x, box.y, 1, box.w, box.h, 2, box.yaw / scale}};
        for (int64_t i = 0; i < width; ++i)
            // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): width is 4, 5 or 7
            rig_set(boxes, row * width + i, scale * forms[(width - 3) / 2][i]);
        if (type_is_float(type) && rig_chance(rig, 2)) {
            const double extremes[] = {NAN, INFINITY, -INFINITY, 3e38, -1e30};
            const int64_t column = rig_below(rig, width);
            rig_set(boxes, row * width + column, extremes[rig_below(rig, 5)]);
        }
    }
}

static rig_array *random_boxes(test_rig *rig, int rank, const int64_t *shape) {
    const topsel_type types[] = {TOPSEL_F16, TOPSEL_BF16, TOPSEL_F64, TOPSEL_I16, TOPSEL_I64};
    const topsel_type type = rig_chance(rig, 70) ? TOPSEL_F32 : types[rig_below(rig, 5)];
    rig->scramble = rig_chance(rig, 40);
    rig_array *boxes = rig_new(rig, "boxes", type, rank, shape);
    fill_boxes(rig, boxes, 1 + rig_size(rig, shape[rank - 2]));
    return boxes;
}

static float random_overlap(test_rig *rig, const topsel_stage *stage) {
    const float edges[] = {0, 0.01F, 0.5F, 1};
    const double most = stage->metric == TOPSEL_METRIC_DISTANCE ? 4 : 0.8;
    return rig_chance(rig, 30) ? edges[rig_below(rig, 4)] : (float)rig_uniform(rig, 0, most);
}

void draw_stage(test_rig *rig, topsel_stage *stage, bool turned, int64_t groups, bool small,
                stage_tables *tables) {
    static const topsel_metric metrics[] = {TOPSEL_METRIC_HULL, TOPSEL_METRIC_ROTATED,
                                            TOPSEL_METRIC_PROBIOU};
    stage->rule =
        rig_chance(rig, 30) ? TOPSEL_RULE_GREEDY : (topsel_rule)rig_below(rig, small ? 4 : 2);
    stage->metric = turned ? metrics[rig_below(rig, 3)] : TOPSEL_METRIC_IOU;
    if (stage->rule <= TOPSEL_RULE_FAST && rig_chance(rig, 20))
        stage->metric = TOPSEL_METRIC_DISTANCE;
    stage->overlap = random_overlap(rig, stage);
    stage->pixel_offset = (float)(stage->metric <= TOPSEL_METRIC_HULL && rig_chance(rig, 20));
    stage->reach = rig_chance(rig, 20) ? (float)rig_uniform(rig, 0, 3) : INFINITY;
    stage->sigma = (float)rig_uniform(rig, 0.1, 1);
    stage->floor = (const float[]){0, 0.001F, 0.3F}[rig_below(rig, 3)];
    if (rig_chance(rig, 25))
        stage->max_kept = rig_size(rig, 200);
    if (groups > RANDOM_STAGE_GROUPS)
        return;
    for (int i = 0; i < RANDOM_STAGE_GROUPS; ++i) {
        tables->overlaps[i] = random_overlap(rig, stage);
        tables->map[i] = (int32_t)rig_below(rig, groups / 2 + 1);
    }
    stage->group_overlaps = rig_chance(rig, 25) ? tables->overlaps : NULL;
    stage->class_map = tables->map;
    stage->group_count = stage->class_count = (int32_t)groups;
}

static void draw_labels(test_rig *rig, nms_case *c) {
    const host_array *scores = &c->scores->expected;
    c->options.stage.scope = rig_chance(rig, 30) ? TOPSEL_SCOPE_MAP : TOPSEL_SCOPE_CLASS;
    c->labels = rig_new(rig, "labels", rig_index_type(rig), scores->rank, scores->shape);
    const int shift = c->labels->expected.type == TOPSEL_I64 && rig_chance(rig, 50) ? 32 : 0;
    for (int64_t i = 0; i < array_count(scores); ++i)
        rig_set(c->labels, i, ldexp((double)rig_below(rig, 5) - 1, shift));
}

bool check_random_nms(test_rig *rig, int64_t size) {
    nms_case c = {0};
    topsel_nms_options_init(&c.options);
    const int batched = rig_chance(rig, 50);
    int64_t all[] = {rig_size(rig, 4), 0, 4}, *shape = all + !batched;
    const int64_t n = all[1] = rig_size(rig, size);
    if (rig_chance(rig, 65))
        all[2] = rig_chance(rig, 50) ? 5 : 7;
    stage_tables tables;
    draw_stage(rig, &c.options.stage, all[2] > 4, 3, n <= size / 3, &tables);
    c.boxes = random_boxes(rig, 2 + batched, shape);
    c.scores = rig_new(rig, "scores", rig_chance(rig, 50) ? TOPSEL_F32 : rig_type(rig), 1 + batched,
                       shape);
    fill_keys(rig, c.scores, (key_pattern)rig_below(rig, KEY_PATTERNS));
    if (rig_chance(rig, 50))
        draw_labels(rig, &c);
    if (rig_chance(rig, 30)) {
        c.lengths = rig_new(rig, "lengths", rig_index_type(rig), batched, shape);
        for (int64_t i = 0; i < array_count(&c.lengths->expected); ++i)
            rig_set(c.lengths, i, rig_below(rig, n + n / 4 + 3) - 2);
    }
    if (rig_chance(rig, 30))
        c.options.pre_nms_max = rig_size(rig, n + 5);
    if (rig_chance(rig, 40))
        c.options.max_out = rig_size(rig, n + 5);
    c.options.index_type = rig_index_type(rig);
    c.slack = rig_chance(rig, 30) ? 1 + rig_size(rig, size) : 0;
    return check_nms(rig, &c);
}

bool check_random_iou(test_rig *rig, int64_t size) {
    rig_array *boxes[2], *iou;
    for (int i = 0; i < 2; ++i) {
        const int64_t count = rig_size(rig, size), width = rig_chance(rig, 50) ? 5 : 7;
        boxes[i] = random_boxes(rig, RIG_SHAPE(count, width));
    }
    return check_iou(rig, boxes[0], boxes[1], rig_chance(rig, 30) ? 70 : 0, &iou);
}
