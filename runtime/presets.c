#include "presets.h"

#define FIELDS(...)                                                                                \
    .fields = {__VA_ARGS__}, .field_count = TOPSEL_COUNT(((topsel_field[]){__VA_ARGS__}))
#define INPUTS(array) .inputs = (array), .input_count = TOPSEL_COUNT(array)
#define F(name) TOPSEL_FIELD_##name

static const topsel_preset_input apollo_inputs[] = {
    {"scores", TOPSEL_ROWS_FIRST, FIELDS(F(SCORES))},
    {"boxes", TOPSEL_ROWS_FIRST, FIELDS(F(X), F(Y), F(Z), F(DX), F(DY), F(DZ), F(YAW))},
    {"directions", TOPSEL_ROWS_FIRST, FIELDS(F(DIRECTION))},
    {"anchors", TOPSEL_ROWS_FIRST,
     FIELDS(F(ANCHOR_X), F(ANCHOR_Y), F(ANCHOR_Z), F(ANCHOR_DX), F(ANCHOR_DY), F(ANCHOR_DZ),
            F(ANCHOR_YAW))},
    {"anchors_x", TOPSEL_ROWS_ONLY, FIELDS(F(ANCHOR_X))},
    {"anchors_y", TOPSEL_ROWS_ONLY, FIELDS(F(ANCHOR_Y))},
    {"anchors_z", TOPSEL_ROWS_ONLY, FIELDS(F(ANCHOR_Z))},
    {"anchors_dx", TOPSEL_ROWS_ONLY, FIELDS(F(ANCHOR_DX))},
    {"anchors_dy", TOPSEL_ROWS_ONLY, FIELDS(F(ANCHOR_DY))},
    {"anchors_dz", TOPSEL_ROWS_ONLY, FIELDS(F(ANCHOR_DZ))},
    {"anchors_yaw", TOPSEL_ROWS_ONLY, FIELDS(F(ANCHOR_YAW))},
    {"mask", TOPSEL_ROWS_ONLY, FIELDS(F(MASK)), .optional = true}};

static const topsel_preset_input yolov8_inputs[] = {
    {"output", TOPSEL_CHANNELS_FIRST, FIELDS(F(X), F(Y), F(DX), F(DY), F(SCORES))},
    {"image", TOPSEL_IMAGE_INFO, .optional = true}};

static const topsel_preset_input ssd_inputs[] = {
    {"scores", TOPSEL_ROWS_FIRST, FIELDS(F(SCORES))},
    {"boxes", TOPSEL_ROWS_FIRST, FIELDS(F(Y), F(X), F(DY), F(DX))},
    {"anchors", TOPSEL_ROWS_FIRST, FIELDS(F(ANCHOR_Y), F(ANCHOR_X), F(ANCHOR_DY), F(ANCHOR_DX))},
    {"image", TOPSEL_IMAGE_INFO, .optional = true}};

#define YOLOV8                                                                                     \
    INPUTS(yolov8_inputs), .coding = TOPSEL_CODING_LINEAR, .pre_nms_max = 30000,                   \
                           .scope = TOPSEL_SCOPE_CLASS, .overlap = 0.7F, .max_out = 300,           \
                           .clip = TOPSEL_CLIP_AFTER

const topsel_preset topsel_presets[] = {
    {"pointpillars-apollo", INPUTS(apollo_inputs), .activation = TOPSEL_ACTIVATION_SIGMOID,
     .threshold = 0.5F, .prior = TOPSEL_PRIOR_ANCHORS, .coding = TOPSEL_CODING_EXP,
     .anchor_form = TOPSEL_ANCHOR_BOTTOM, .step = TOPSEL_STEP_DIAGONAL, .yaw = TOPSEL_YAW_ANGLE,
     .direction = TOPSEL_DIRECTION_FLIP, .metric = TOPSEL_METRIC_HULL, .overlap = 0.5F,
     .z_out = TOPSEL_Z_BOTTOM},
    {"yolov8", YOLOV8, .threshold = 0.25F},
    {"yolov8-validate", YOLOV8, .mode = TOPSEL_MODE_EVERY, .threshold = 0.001F},
    {"ssd", INPUTS(ssd_inputs), .activation = TOPSEL_ACTIVATION_SIGMOID, .mode = TOPSEL_MODE_EVERY,
     .ignore_first = true, .threshold = 0.01F, .prior = TOPSEL_PRIOR_ANCHORS,
     .coding = TOPSEL_CODING_EXP, .weights = {10, 10, 5, 5}, .scope = TOPSEL_SCOPE_CLASS,
     .overlap = 0.6F, .max_out = 100},
    {0}};

const char *topsel_preset_at(size_t index) {
    return index < TOPSEL_COUNT(topsel_presets) ? topsel_presets[index].name : NULL;
}
