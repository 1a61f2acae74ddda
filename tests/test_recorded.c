/* Real networks' outputs, from the folder that TOPSEL_TEST_DATA names. Each result must match its
 * expected file, and also equal the oracle's bytes, which makes it the same on every device. */
#include "chain.h"
#include "each_strategy.h"

#include <stdio.h>
#include <stdlib.h>

static head_case c;

static FILE *open_data(const char *name) {
    const char *folder = getenv("TOPSEL_TEST_DATA");
    if (!folder || !*folder || settings.small)
        skip();
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "rb");
    if (!file)
        fail_msg("cannot open %s", path);
    return file;
}

static rig_array *load(const char *file_name, const char *name, int rank, const int64_t *shape) {
    FILE *file = open_data(file_name);
    rig_array *array = rig_new(rig, name, TOPSEL_F32, rank, shape);
    const size_t size = array->data.buffer.size, got = fread(array->expected.zero, 1, size, file);
    fclose(file);
    assert_int_equal(got, size);
    return array;
}

typedef struct {
    double index, label, score, box[4];
} line;

static int64_t read_lines(const char *name, line *lines, int64_t most) {
    FILE *file = open_data(name);
    char text[256];
    int64_t count = 0;
    for (; count < most && fgets(text, sizeof text, file); ++count) {
        char *rest = text;
        lines[count].index = strtod(rest, &rest);
        lines[count].label = strtod(rest, &rest);
        lines[count].score = strtod(rest, &rest);
        for (int i = 0; i < 4; ++i)
            lines[count].box[i] = strtod(rest, &rest);
    }
    fclose(file);
    return count;
}

/* Lines whose scores differ by less than `swap` may change places. */
static void assert_detections(const char *expected, int64_t passed, int64_t kept, double swap) {
    static line lines[300];
    WITH_EACH_NMS
        assert_check(check_head(rig, &c));
    assert_int_equal(read_lines(expected, lines, COUNT(lines)), kept);
    assert_int_equal(rig_found(c.passed, 0), passed);
    assert_int_equal(rig_found(c.count, 0), kept);
    for (int64_t i = 0; i < kept; ++i) {
        const line *match = lines;
        while (match < lines + kept &&
               (match->index != rig_found(c.indices, i) || match->label != rig_found(c.labels, i)))
            ++match;
        assert_true(match == lines + i ||
                    (match < lines + kept && fabs(match->score - lines[i].score) < swap));
        assert_near(rig_found(c.scores, i), match->score, 1e-6);
        for (int j = 0; j < 4; ++j)
            assert_near(rig_found(c.boxes, 4 * i + j), match->box[j], 1e-6);
    }
    c.head.switches = rig->switches;
    assert_chain_agrees(&c);
}

/* The file is [N, 84], which is the preset's [84, N] with the strides swapped. */
static void load_yolov8(const char *preset) {
    static const int64_t strides[] = {1, 84};
    memset(&c, 0, sizeof c);
    head_case_add(&c, load("yolov8.f32", "output", RIG_SHAPE(2100, 84)))->tensor =
        (topsel_tensor){TOPSEL_F32, 2, {84, 2100}, strides};
    assert_check(head_case_preset(rig, &c, preset));
}

static void yolov8_predict(void **state) {
    (void)state;
    load_yolov8("yolov8");
    assert_detections("yolov8-predict.expected.txt", 29, 3, 0);
}

static void yolov8_validate(void **state) {
    (void)state;
    load_yolov8("yolov8-validate");
    assert_detections("yolov8-validate.expected.txt", 691, 159, 0);
}

static void ssd(void **state) {
    (void)state;
    memset(&c, 0, sizeof c);
    head_case_add(&c, load("ssd-logits.f32", "scores", RIG_SHAPE(1917, 91)));
    head_case_add(&c, load("ssd-deltas.f32", "boxes", RIG_SHAPE(1917, 4)));
    head_case_add(&c, load("ssd-anchors.f32", "anchors", RIG_SHAPE(1917, 4)));
    assert_check(head_case_preset(rig, &c, "ssd"));
    assert_detections("ssd.expected.txt", 1551, 100, 1e-7);
}

static void faces(void **state) {
    (void)state;
    static line lines[5000];
    nms_case nms = {.boxes = load("faces-boxes.f32", "boxes", RIG_SHAPE(17640, 4))};
    nms.scores = load("faces-scores.f32", "scores", RIG_SHAPE(17640));
    topsel_nms_options_init(&nms.options);
    nms.options.stage.overlap = 0.3F;
    WITH_EACH_NMS
        assert_check(check_nms(rig, &nms));
    assert_int_equal(read_lines("faces.expected.txt", lines, COUNT(lines)), 4257);
    assert_int_equal(rig_found(nms.count, 0), 4257);
    for (int i = 0; i < 4257; ++i)
        assert_int_equal(rig_found(nms.indices, i), lines[i].index);
}

TEST_GROUP(recorded, device_test(yolov8_predict), device_test(yolov8_validate), device_test(ssd),
           device_test(faces))
