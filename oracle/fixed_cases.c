/* Inputs are random bits or small binary fractions, so no host rounds them differently. */
#include "fixed_cases.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    topsel_type type;
    int rank;
    int64_t shape[4];
    int least, most; /* with neither, any bits */
} fixed_input;

typedef struct fixed_case {
    const char *name;
    bool (*check)(test_rig *rig, const struct fixed_case *c);
    fixed_input inputs[5];
    int64_t keep; /* k, or max_out */
    bool rising;
    topsel_rule rule;
    topsel_metric metric;
} fixed_case;

/* NULL if the case has no such input. It has its own seed, so the rig's layouts do not matter. */
static rig_array *make_input(test_rig *rig, const fixed_case *c, int index) {
    const fixed_input *input = &c->inputs[index];
    if (!input->name)
        return NULL;
    rig_array *array = rig_new(rig, input->name, input->type, input->rank, input->shape);
    test_rig source = {.random = (uint64_t)(array_count(&array->expected) * 8 + index)};
    for (int64_t i = 0; i < array_count(&array->expected); ++i) {
        if (input->least == input->most)
            memcpy(array_at(&array->expected, i), &(uint64_t){rig_bits(&source)},
                   array->expected.element_bytes);
        else
            rig_set(array, i,
                    input->least +
                        (double)rig_below(&source, 1024 * (input->most - input->least)) / 1024);
    }
    return array;
}

static bool topk(test_rig *rig, const fixed_case *c) {
    topk_case made = {.input = make_input(rig, c, 0)};
    made.lengths = make_input(rig, c, 1);
    topsel_topk_options_init(&made.options);
    made.options.axis = 1;
    made.options.k = c->keep;
    made.options.largest = !c->rising;
    return check_topk(rig, &made);
}

static bool sort(test_rig *rig, const fixed_case *c) {
    sort_case made = {.keys = make_input(rig, c, 0)};
    made.payload = make_input(rig, c, 1);
    made.offsets = make_input(rig, c, 2);
    topsel_sort_options_init(&made.options);
    made.options.descending = !c->rising;
    return check_sort(rig, &made);
}

static bool gather(test_rig *rig, const fixed_case *c) {
    rig_array *table = make_input(rig, c, 0);
    return check_gather(rig, make_input(rig, c, 1), &table, 1, 0);
}

static bool nms(test_rig *rig, const fixed_case *c) {
    nms_case made = {.boxes = make_input(rig, c, 0)};
    made.scores = make_input(rig, c, 1);
    made.labels = make_input(rig, c, 2);
    topsel_nms_options_init(&made.options);
    made.options.stage.rule = c->rule;
    made.options.stage.metric = c->metric;
    made.options.stage.overlap = 0.25F;
    made.options.max_out = c->keep;
    return check_nms(rig, &made);
}

static bool iou(test_rig *rig, const fixed_case *c) {
    rig_array *rows = make_input(rig, c, 0), *matrix;
    return check_iou(rig, rows, make_input(rig, c, 1), 0, &matrix);
}

/* The case is named after its preset. */
static bool detect(test_rig *rig, const fixed_case *c) {
    head_case *made = must_allocate(1, sizeof *made);
    for (int i = 0; i < 5 && c->inputs[i].name; ++i)
        head_case_add(made, make_input(rig, c, i));
    bool good = head_case_preset(rig, made, c->name);
    made->head.max_out = c->keep;
    good = good && check_head(rig, made);
    free(made);
    return good;
}

// clang-format off
#define SHAPE(...) sizeof((int[]){__VA_ARGS__}) / sizeof(int), {__VA_ARGS__}
#define BITS(name, type, ...) {name, TOPSEL_##type, SHAPE(__VA_ARGS__), 0, 0}
#define FROM(least, most, name, type, ...) {name, TOPSEL_##type, SHAPE(__VA_ARGS__), least, most}

static const fixed_case cases[] = {
    {"top-k of logits", topk, {FROM(-20, 20, "keys", F32, 2, 12000)}, .keep = 50},
    {"top-k of columns", topk, {FROM(-4, 4, "keys", F16, 3, 40, 70)}, .keep = 5, .rising = true},
    {"top-k of one", topk, {BITS("keys", I64, 2, 3000)}, .keep = 1},
    {"top-k with NaNs", topk, {BITS("keys", BF16, 3, 600, 2)}, .keep = 64},
    {"top-k with ties", topk, {BITS("keys", U8, 3, 3000), FROM(0, 3000, "lengths", I32, 3)},
     .keep = 1200},
    {"sort with indices", sort, {BITS("keys", F32, 6000)}, .rising = true},
    {"sort with a payload", sort, {BITS("keys", F64, 3, 400), BITS("payload", U16, 3, 400)},
     .rising = false},
    {"sort of segments", sort, {BITS("keys", I16, 2500), {0}, FROM(0, 2500, "offsets", I64, 30)},
     .rising = true},
    {"gather", gather, {BITS("table", U16, 2, 90, 7), FROM(-5, 95, "indices", I32, 2, 60)},
     .keep = 0},
    {"NMS by class", nms, {FROM(0, 64, "boxes", F32, 2, 400, 4), FROM(0, 1, "scores", F16, 2, 400),
                           FROM(0, 3, "labels", I32, 2, 400)}, .keep = 200},
    {"rotated NMS", nms, {FROM(-9, 9, "boxes", F32, 200, 7), FROM(0, 1, "scores", F32, 200)},
     .keep = 200, .metric = TOPSEL_METRIC_ROTATED},
    {"fast NMS", nms, {FROM(-9, 9, "boxes", F32, 150, 5), FROM(0, 1, "scores", F32, 150)},
     .keep = 100, .rule = TOPSEL_RULE_FAST, .metric = TOPSEL_METRIC_PROBIOU},
    {"soft NMS", nms, {FROM(0, 64, "boxes", F32, 100, 4), FROM(0, 1, "scores", F32, 100)},
     .keep = 40, .rule = TOPSEL_RULE_SOFT_GAUSSIAN},
    {"IoU", iou, {FROM(-6, 6, "a", F32, 30, 5), FROM(-6, 6, "b", F16, 40, 7)}, .keep = 0},
    {"yolov8", detect, {FROM(-3, 1, "output", F16, 2, 4 + 3, 300)}, .keep = 100},
    {"pointpillars-openpcdet", detect,
     {FROM(-9, -2, "scores", F32, 2000, 3), FROM(-1, 1, "boxes", F32, 2000, 7),
      FROM(-1, 1, "directions", F32, 2000, 2), FROM(1, 12, "anchors", F32, 2000, 7)}, .keep = 100},
    {"centerpoint", detect,
     {FROM(-8, -1, "heatmap", F32, 2, 20, 20), FROM(0, 1, "offset", F32, 2, 20, 20),
      FROM(-2, 2, "z", F32, 1, 20, 20), FROM(-1, 1, "dim", F32, 3, 20, 20),
      FROM(-1, 1, "rot", F32, 2, 20, 20)}, .keep = 100},
    {"classifier", detect, {FROM(-8, 8, "scores", BF16, 3, 1000)}, .keep = 5}};
// clang-format on

const char *fixed_case_at(size_t index) {
    return index < sizeof cases / sizeof *cases ? cases[index].name : NULL;
}

bool check_fixed_case(test_rig *rig, const char *name) {
    rig_start(rig, 1);
    for (size_t i = 0; fixed_case_at(i); ++i)
        if (strcmp(cases[i].name, name) == 0)
            return cases[i].check(rig, &cases[i]) || rig_blame(rig, name);
    return rig_fail(rig, "there is no fixed case \"%s\"", name);
}

static uint64_t digested(uint64_t digest, const host_array *array) {
    test_rig mixer = {.random = digest};
    for (int64_t i = 0; i < array_count(array); ++i) {
        uint64_t bits = 0;
        memcpy(&bits, array_at(array, i), array->element_bytes);
        mixer.random = rig_bits(&mixer) ^ bits;
    }
    return rig_bits(&mixer);
}

bool check_digest(test_rig *rig, uint64_t *digest) {
    *digest = 0;
    for (size_t i = 0; fixed_case_at(i); ++i) {
        if (!check_fixed_case(rig, cases[i].name))
            return false;
        for (int a = 0; a < rig->array_count; ++a)
            if (!rig->arrays[a]->scratch)
                *digest = digested(*digest, &rig->arrays[a]->found);
    }
    return *digest == FIXED_CASES_DIGEST ||
           rig_fail(rig, "the digest is %016" PRIx64 ", not %016" PRIx64, *digest,
                    FIXED_CASES_DIGEST);
}
