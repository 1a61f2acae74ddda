#include "presets.h"

#define FIELDS(...)                                                                                \
    .fields = {__VA_ARGS__}, .field_count = TOPSEL_COUNT(((topsel_field[]){__VA_ARGS__}))
#define INPUTS(array) .inputs = (array), .input_count = TOPSEL_COUNT(array)
#define F(name) TOPSEL_FIELD_##name

#define ONE_PER_ROW(name, field)                                                                   \
    { {name, "[batch, N]", true}, TOPSEL_ROWS_ONLY, FIELDS(F(field)) }
#define LETTERBOX                                                                                  \
    { {"image", "[batch, 6]", true}, .layout = TOPSEL_IMAGE_INFO }

static const topsel_preset_input apollo_inputs[] = {
    {{"scores", "[batch, N, C]", false}, TOPSEL_ROWS_FIRST, FIELDS(F(SCORES))},
    {{"boxes", "[batch, N, 7]", false},
     TOPSEL_ROWS_FIRST,
     FIELDS(F(X), F(Y), F(Z), F(DX), F(DY), F(DZ), F(YAW))},
    {{"directions", "[batch, N, 2]", false}, TOPSEL_ROWS_FIRST, FIELDS(F(DIRECTION))},
    {{"anchors", "[batch, N, 7]", false},
     TOPSEL_ROWS_FIRST,
     FIELDS(F(ANCHOR_X), F(ANCHOR_Y), F(ANCHOR_Z), F(ANCHOR_DX), F(ANCHOR_DY), F(ANCHOR_DZ),
            F(ANCHOR_YAW))},
    ONE_PER_ROW("anchors_x", ANCHOR_X),
    ONE_PER_ROW("anchors_y", ANCHOR_Y),
    ONE_PER_ROW("anchors_z", ANCHOR_Z),
    ONE_PER_ROW("anchors_dx", ANCHOR_DX),
    ONE_PER_ROW("anchors_dy", ANCHOR_DY),
    ONE_PER_ROW("anchors_dz", ANCHOR_DZ),
    ONE_PER_ROW("anchors_yaw", ANCHOR_YAW),
    ONE_PER_ROW("mask", MASK)};

static const topsel_preset_input yolov8_inputs[] = {{{"output", "[batch, 4 + C, N]", false},
                                                     TOPSEL_CHANNELS_FIRST,
                                                     FIELDS(F(X), F(Y), F(DX), F(DY), F(SCORES))},
                                                    LETTERBOX};

static const topsel_preset_input ssd_inputs[] = {
    {{"scores", "[batch, N, C]", false}, TOPSEL_ROWS_FIRST, FIELDS(F(SCORES))},
    {{"boxes", "[batch, N, 4]", false}, TOPSEL_ROWS_FIRST, FIELDS(F(Y), F(X), F(DY), F(DX))},
    {{"anchors", "[batch, N, 4]", false},
     TOPSEL_ROWS_FIRST,
     FIELDS(F(ANCHOR_Y), F(ANCHOR_X), F(ANCHOR_DY), F(ANCHOR_DX))},
    LETTERBOX};

#define YOLOV8                                                                                     \
    INPUTS(yolov8_inputs), .coding = TOPSEL_CODING_LINEAR, .pre_nms_max = 30000,                   \
                           .scope = TOPSEL_SCOPE_CLASS, .overlap = 0.7F, .max_out = 300,           \
                           .clip = TOPSEL_CLIP_AFTER

static const topsel_preset presets[] = {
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
     .overlap = 0.6F, .max_out = 100}};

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
    return found && index < found->input_count ? &found->inputs[index].tensor : NULL;
}
