/* Each preset's options. The pages under docs/heads/ give the formulas. */
#include "presets.h"

#include "maths.h"

// clang-format off
#define LENGTH_OF(type, ...) TOPSEL_COUNT(((const type[]){__VA_ARGS__}))
#define ARRAY(...) {(const float[]){__VA_ARGS__}, LENGTH_OF(float, __VA_ARGS__)}
#define STAGES(...)                                                                                \
    .stages = (const topsel_preset_stage[]){__VA_ARGS__},                                          \
    .stage_count = LENGTH_OF(topsel_preset_stage, __VA_ARGS__)
#define STAGE(rule_, metric_, overlap_, scope_)                                                    \
    .rule = TOPSEL_RULE_##rule_, .metric = TOPSEL_METRIC_##metric_, .overlap = (overlap_),         \
    .scope = TOPSEL_SCOPE_##scope_
#define GREEDY(metric, overlap, scope) STAGES({STAGE(GREEDY, metric, overlap, scope)})
#define MAX_KEPT(count) .max_kept = &(const int64_t){count}

#define SCORE(activation_, mode_)                                                                  \
    .activation = TOPSEL_ACTIVATION_##activation_, .mode = TOPSEL_MODE_##mode_
#define ABOVE(score) .threshold = (score)
#define FROM(score) .threshold = (score), .inclusive = true
#define ANY_SCORE ABOVE(-INFINITY)
#define BOX(prior_, coding_) .prior = TOPSEL_PRIOR_##prior_, .coding = TOPSEL_CODING_##coding_
#define BEST_OF_EACH(scope, count) .pre_nms_max = (count), .pre_nms_scope = TOPSEL_SCOPE_##scope

#define PILLARS                                                                                    \
    SCORE(SIGMOID, BEST), BOX(ANCHORS, EXP), .step = TOPSEL_STEP_DIAGONAL, .yaw = TOPSEL_YAW_ANGLE

/* Its classes are car, truck, bus, bicycle and pedestrian. */
static const int32_t pedestrians_apart[] = {0, 0, 0, 0, 1};
#define AUTOWARE                                                                                   \
    .yaw = TOPSEL_YAW_SINCOS, .yaw_norm = ARRAY(0.3F, 0.3F, 0.3F, 0.3F, 0),                        \
    STAGES({STAGE(GREEDY, DISTANCE, 0.5F, ALL)},                                                   \
           {STAGE(FAST, ROTATED, 0.1F, MAP), .reach = 10, .class_map = pedestrians_apart,          \
            .class_count = TOPSEL_COUNT(pedestrians_apart)})

#define CENTERPOINT                                                                                \
    topsel_centerpoint_inputs, SCORE(SIGMOID, EVERY), ABOVE(0.1F), .tasks = true, BOX(GRID, EXP),  \
    .yaw = TOPSEL_YAW_SINCOS, .cell = 0.8F, .origin = -51.2F,                                      \
    .range = (const float[]){-61.2F, -61.2F, -10, 61.2F, 61.2F, 10}, BEST_OF_EACH(SEGMENT, 500),   \
    .max_out = 498, .z_out = TOPSEL_Z_BOTTOM

#define YOLO BOX(NONE, LINEAR), .pre_nms_max = 30000, .clip = TOPSEL_CLIP_AFTER

/* The clamp is ln(1000 / 16). */
#define TORCHVISION                                                                                \
    BOX(ANCHORS, EXP), .anchor_form = TOPSEL_ANCHOR_CORNERS, .clamp = 4.13516656F,                 \
    .clip = TOPSEL_CLIP_BEFORE
#define SSD_CODING .ignore_first = true, .weights = {10, 10, 5, 5}

#define ONNX                                                                                       \
    SCORE(NONE, EVERY), ANY_SCORE, STAGES({STAGE(GREEDY, IOU, 0, CLASS), MAX_KEPT(0)}),            \
    .max_out = TOPSEL_MAX_OUT_ALL, .layout = TOPSEL_LAYOUT_TRIPLES

static const topsel_preset presets[] = {
    {"pointpillars-apollo", topsel_apollo_inputs, PILLARS, ABOVE(0.5F),
     .anchor_form = TOPSEL_ANCHOR_BOTTOM, .direction = TOPSEL_DIRECTION_FLIP,
     GREEDY(HULL, 0.5F, ALL), .z_out = TOPSEL_Z_BOTTOM},
    {"pointpillars-openpcdet", topsel_openpcdet_inputs, PILLARS, FROM(0.1F),
     .direction = TOPSEL_DIRECTION_BINS, .direction_offset = 0.78539F, .pre_nms_max = 4096,
     GREEDY(ROTATED, 0.01F, ALL), .max_out = 500},
    {"centerpoint-autoware", topsel_autoware_centerpoint_inputs, SCORE(SIGMOID, BEST), FROM(0.35F),
     BOX(GRID, EXP), .yaw_map = {-1, -TOPSEL_PI / 2}, .cell = 0.32F, .origin = -76.8F,
     .distance_limits = ARRAY(50, 90, 121, 200), AUTOWARE},
    {"transfusion-autoware", topsel_transfusion_inputs, SCORE(NONE, BEST), ABOVE(0.1F),
     BOX(NONE, EXP), .cell = 0.96F, .origin = -92.16F, AUTOWARE, .max_out = TOPSEL_MAX_OUT_ALL},
    {"bevfusion-autoware", topsel_bevfusion_inputs, SCORE(NONE, GIVEN), FROM(0.1F), .classes = 5,
     BOX(NONE, EXP), .cell = 1.36F, .origin = -122.4F, AUTOWARE, .max_out = TOPSEL_MAX_OUT_ALL},
    {"centerpoint", CENTERPOINT, STAGES({STAGE(GREEDY, ROTATED, 0.2F, SEGMENT), MAX_KEPT(83)})},
    /* The roots of 4, 12, 10, 1, 0.85 and 0.175. */
    {"centerpoint-circle", CENTERPOINT,
     STAGES({STAGE(GREEDY, DISTANCE, 0, SEGMENT), MAX_KEPT(83),
             .group_overlaps = ARRAY(2, 3.46410162F, 3.16227766F, 1, 0.921954446F, 0.418330013F)})},

    {"yolox", topsel_objectness_inputs, SCORE(NONE, EVERY), ABOVE(0.3F), BOX(GRID, EXP),
     .input_size = 640, .strides = {8, 16, 32}, GREEDY(IOU, 0.7F, ALL), .clip = TOPSEL_CLIP_AFTER},
    {"yolov5", topsel_objectness_inputs, SCORE(NONE, BEST), ABOVE(0.25F), YOLO,
     GREEDY(IOU, 0.45F, CLASS), .max_out = 1000},
    {"yolov5-validate", topsel_objectness_inputs, SCORE(NONE, EVERY), ABOVE(0.001F), YOLO,
     GREEDY(IOU, 0.6F, CLASS), .max_out = 300},
    {"yolov8", topsel_yolov8_inputs, SCORE(NONE, BEST), ABOVE(0.25F), YOLO,
     GREEDY(IOU, 0.7F, CLASS), .max_out = 300},
    {"yolov8-validate", topsel_yolov8_inputs, SCORE(NONE, EVERY), ABOVE(0.001F), YOLO,
     GREEDY(IOU, 0.7F, CLASS), .max_out = 300},
    {"yolo-obb", topsel_yolo_obb_inputs, SCORE(NONE, BEST), ABOVE(0.25F), BOX(NONE, LINEAR),
     .yaw = TOPSEL_YAW_ANGLE, .pre_nms_max = 30000, STAGES({STAGE(FAST, PROBIOU, 0.7F, CLASS)}),
     .max_out = 300},
    {"yolov10", topsel_yolov10_inputs, SCORE(NONE, EVERY), ABOVE(0.25F), BOX(NONE, CORNERS),
     .max_out = 300, .clip = TOPSEL_CLIP_AFTER},

    {"rtdetr", topsel_query_inputs, SCORE(SIGMOID, EVERY), ANY_SCORE, BOX(NONE, LINEAR),
     .max_out = 300},
    {"detr", topsel_query_inputs, SCORE(SOFTMAX, BEST), ANY_SCORE, .ignore_last = true,
     BOX(NONE, LINEAR), .max_out = TOPSEL_MAX_OUT_ALL},

    {"ssd", topsel_ssd_inputs, SCORE(SIGMOID, EVERY), ABOVE(0.01F), SSD_CODING, BOX(ANCHORS, EXP),
     GREEDY(IOU, 0.6F, CLASS), .max_out = 100},
    {"ssd-torchvision", topsel_anchored_inputs, SCORE(SOFTMAX, EVERY), ABOVE(0.01F), SSD_CODING,
     TORCHVISION, BEST_OF_EACH(CLASS, 400), GREEDY(IOU, 0.45F, CLASS), .max_out = 200},
    {"retinanet", topsel_pyramid_inputs, SCORE(SIGMOID, EVERY), ABOVE(0.05F), TORCHVISION,
     BEST_OF_EACH(SEGMENT, 1000), GREEDY(IOU, 0.5F, CLASS), .max_out = 300},
    {"rpn", topsel_rpn_inputs, SCORE(SIGMOID, BEST), ANY_SCORE, TORCHVISION,
     .min_side = &(const float){0.001F}, BEST_OF_EACH(SEGMENT, 1000), GREEDY(IOU, 0.7F, SEGMENT),
     .max_out = 1000},
    {"faster-rcnn", topsel_roi_inputs, SCORE(SOFTMAX, EVERY), ABOVE(0.05F), SSD_CODING, TORCHVISION,
     .min_side = &(const float){0.01F}, GREEDY(IOU, 0.5F, CLASS), .max_out = 100},

    {"centernet", topsel_centernet_inputs, SCORE(SIGMOID, EVERY), ANY_SCORE, BOX(GRID, LINEAR),
     .cell = 4, .unit = 4, .peak = true, .max_out = 100},
    {"classifier", topsel_classifier_inputs, SCORE(SOFTMAX, EVERY), ANY_SCORE, BOX(NONE, NONE)},

    {"onnx", topsel_onnx_inputs, ONNX, BOX(NONE, CORNERS)},
    {"onnx-centre", topsel_onnx_centre_inputs, ONNX, BOX(NONE, LINEAR)},
    {"efficientnms", topsel_efficientnms_inputs, SCORE(NONE, EVERY), FROM(0.5F), BOX(NONE, CORNERS),
     .anchor_form = TOPSEL_ANCHOR_CORNERS, GREEDY(IOU, 0.5F, CLASS), .max_out = 100},
    {"efficientnms-centre", topsel_efficientnms_inputs, SCORE(NONE, EVERY), FROM(0.5F),
     BOX(NONE, LINEAR), GREEDY(IOU, 0.5F, CLASS), .max_out = 100},

    {"custom", topsel_custom_inputs, ANY_SCORE}};
// clang-format on

const char *topsel_preset_at(size_t index) {
    return index < TOPSEL_COUNT(presets) ? presets[index].name : NULL;
}

const topsel_preset *topsel_find_preset(const char *name) {
    for (size_t i = 0; name && i < TOPSEL_COUNT(presets); ++i)
        if (strcmp(presets[i].name, name) == 0)
            return &presets[i];
    return NULL;
}

const topsel_preset_tensor *topsel_preset_tensor_at(const char *preset, size_t index) {
    const topsel_preset *found = topsel_find_preset(preset);
    for (size_t i = 0; found && found->inputs[i].axes; ++i)
        if (found->inputs[i].tensor.shape && index-- == 0)
            return &found->inputs[i].tensor;
    return NULL;
}
