/* The tensors that each preset takes. */
#include "presets.h"

// clang-format off
#define NEEDS(name, shape) {name, "[batch, " shape, false, false}
#define TAKES(name, shape) {name, "[batch, " shape, true, false}
#define EACH_NEEDS(name, shape) {name, "[batch, " shape, false, true}
#define EACH_TAKES(name, shape) {name, "[batch, " shape, true, true}
#define OR(name) {name, NULL, false, false}
#define END {.axes = NULL}

#define F(name) {TOPSEL_FIELD_##name, 1}
#define CLASSES {TOPSEL_FIELD_SCORES, TOPSEL_REST}
#define BINS(count) {TOPSEL_FIELD_DIRECTION, count}
#define EXTRA(index, channels) {TOPSEL_PART_EXTRA + (index), channels}
#define FLAT F(X), F(Y), F(DX), F(DY)
#define SOLID F(X), F(Y), F(Z), F(DX), F(DY), F(DZ)
#define FLAT_ANCHOR F(ANCHOR_X), F(ANCHOR_Y), F(ANCHOR_DX), F(ANCHOR_DY)
#define SOLID_ANCHOR F(ANCHOR_X), F(ANCHOR_Y), F(ANCHOR_Z), F(ANCHOR_DX), F(ANCHOR_DY), F(ANCHOR_DZ)

#define IMAGE(need) {need("image", "6]"), "K", {{TOPSEL_PART_IMAGE, 6}}}
#define SCORES(need) {need("scores", "N, C]"), "NK", {CLASSES}}
#define ONE(need, name, field) {need(name, "N]"), "N", {F(field)}}
#define SEPARATE_ANCHORS(need)                                                                     \
    ONE(need, "anchors_x", ANCHOR_X), ONE(need, "anchors_y", ANCHOR_Y),                            \
    ONE(need, "anchors_z", ANCHOR_Z), ONE(need, "anchors_dx", ANCHOR_DX),                          \
    ONE(need, "anchors_dy", ANCHOR_DY), ONE(need, "anchors_dz", ANCHOR_DZ),                        \
    ONE(need, "anchors_yaw", ANCHOR_YAW)

const topsel_preset_input topsel_apollo_inputs[] = {
    SCORES(NEEDS),
    {NEEDS("boxes", "N, 7]"), "NK", {SOLID, F(YAW)}},
    {NEEDS("directions", "N, 2]"), "NK", {BINS(2)}},
    {NEEDS("anchors", "N, 7]"), "NK", {SOLID_ANCHOR, F(ANCHOR_YAW)}},
    SEPARATE_ANCHORS(TAKES),
    ONE(TAKES, "mask", MASK),
    END};

const topsel_preset_input topsel_openpcdet_inputs[] = {
    SCORES(NEEDS),
    {NEEDS("boxes", "N, 7]"), "NK", {SOLID, F(YAW)}},
    {NEEDS("directions", "N, bins]"), "NK", {BINS(TOPSEL_REST)}},
    {NEEDS("anchors", "N, 7]"), "NK", {SOLID_ANCHOR, F(ANCHOR_YAW)}},
    END};

/* The second form of each has log-variances. */
const topsel_preset_input topsel_autoware_centerpoint_inputs[] = {
    {NEEDS("heatmap", "C, H, W]"), "KHW", {CLASSES}},
    {NEEDS("offset", "2 or 4, H, W]"), "KHW", {F(X), F(Y)}},
    {OR("offset"), "KHW", {F(X), F(Y), EXTRA(1, 2)}},
    {NEEDS("z", "1 or 2, H, W]"), "KHW", {F(Z)}},
    {OR("z"), "KHW", {F(Z), EXTRA(2, 1)}},
    {NEEDS("dim", "3 or 6, H, W]"), "KHW", {F(DY), F(DX), F(DZ)}},
    {OR("dim"), "KHW", {F(DY), F(DX), F(DZ), EXTRA(3, 3)}},
    {NEEDS("rot", "2 or 4, H, W]"), "KHW", {F(YAW), F(YAW_COS)}},
    {OR("rot"), "KHW", {F(YAW), F(YAW_COS), EXTRA(4, 2)}},
    {TAKES("vel", "2 or 4, H, W]"), "KHW", {EXTRA(0, 2)}},
    {OR("vel"), "KHW", {EXTRA(0, 2), EXTRA(5, 2)}},
    END};

const topsel_preset_input topsel_transfusion_inputs[] = {
    {NEEDS("scores", "C, N]"), "KN", {CLASSES}},
    {NEEDS("boxes", "6 or more, N]"), "KN", {SOLID}},
    {OR("boxes"), "KN", {SOLID, EXTRA(0, TOPSEL_REST)}},
    {NEEDS("rot", "2, N]"), "KN", {F(YAW), F(YAW_COS)}},
    END};

const topsel_preset_input topsel_bevfusion_inputs[] = {
    ONE(NEEDS, "scores", SCORES),
    ONE(NEEDS, "labels", LABEL),
    {NEEDS("boxes", "10, N]"), "KN", {SOLID, F(YAW), F(YAW_COS), EXTRA(0, 2)}},
    END};

const topsel_preset_input topsel_centerpoint_inputs[] = {
    {EACH_NEEDS("heatmap", "C, H, W]"), "KHW", {CLASSES}},
    {EACH_NEEDS("offset", "2, H, W]"), "KHW", {F(X), F(Y)}},
    {EACH_NEEDS("z", "1, H, W]"), "KHW", {F(Z)}},
    {EACH_NEEDS("dim", "3, H, W]"), "KHW", {F(DX), F(DY), F(DZ)}},
    {EACH_NEEDS("rot", "2, H, W]"), "KHW", {F(YAW), F(YAW_COS)}},
    {EACH_TAKES("vel", "2, H, W]"), "KHW", {EXTRA(0, 2)}},
    END};

const topsel_preset_input topsel_objectness_inputs[] = {
    {NEEDS("output", "N, 5 + C]"), "NK", {FLAT, F(FACTOR), CLASSES}}, IMAGE(TAKES), END};

const topsel_preset_input topsel_yolov8_inputs[] = {
    {NEEDS("output", "4 + C, N]"), "KN", {FLAT, CLASSES}}, IMAGE(TAKES), END};

const topsel_preset_input topsel_yolo_obb_inputs[] = {
    {NEEDS("output", "4 + C + 1, N]"), "KN", {FLAT, CLASSES, F(YAW)}}, IMAGE(TAKES), END};

const topsel_preset_input topsel_yolov10_inputs[] = {
    {NEEDS("output", "N, 4 + C]"), "NK", {FLAT, CLASSES}}, IMAGE(TAKES), END};

const topsel_preset_input topsel_query_inputs[] = {
    SCORES(NEEDS), {NEEDS("boxes", "N, 4]"), "NK", {FLAT}}, IMAGE(TAKES), END};

const topsel_preset_input topsel_ssd_inputs[] = {
    SCORES(NEEDS),
    {NEEDS("boxes", "N, 4]"), "NK", {F(Y), F(X), F(DY), F(DX)}},
    {NEEDS("anchors", "N, 4]"), "NK", {F(ANCHOR_Y), F(ANCHOR_X), F(ANCHOR_DY), F(ANCHOR_DX)}},
    IMAGE(TAKES),
    END};

#define ANCHORED(need)                                                                             \
    {need("boxes", "N, 4]"), "NK", {FLAT}}, {need("anchors", "N, 4]"), "NK", {FLAT_ANCHOR}},       \
    IMAGE(NEEDS)

const topsel_preset_input topsel_anchored_inputs[] = {SCORES(NEEDS), ANCHORED(NEEDS), END};

const topsel_preset_input topsel_pyramid_inputs[] = {SCORES(EACH_NEEDS), ANCHORED(EACH_NEEDS), END};

const topsel_preset_input topsel_rpn_inputs[] = {
    {EACH_NEEDS("scores", "N, 1]"), "NK", {F(SCORES)}}, ANCHORED(EACH_NEEDS), END};

const topsel_preset_input topsel_roi_inputs[] = {
    SCORES(NEEDS),
    {NEEDS("boxes", "N, C, 4]"), "NCK", {FLAT}},
    {NEEDS("anchors", "N, 4]"), "NK", {FLAT_ANCHOR}},
    IMAGE(NEEDS),
    END};

const topsel_preset_input topsel_centernet_inputs[] = {
    {NEEDS("heatmap", "C, H, W]"), "KHW", {CLASSES}},
    {NEEDS("size", "2, H, W]"), "KHW", {F(DX), F(DY)}},
    {TAKES("offset", "2, H, W]"), "KHW", {F(X), F(Y)}},
    IMAGE(TAKES),
    END};

const topsel_preset_input topsel_classifier_inputs[] = {
    {NEEDS("scores", "C]"), "K", {CLASSES}}, END};

const topsel_preset_input topsel_onnx_inputs[] = {
    {NEEDS("scores", "C, N]"), "KN", {CLASSES}},
    {NEEDS("boxes", "N, 4]"), "NK", {F(Y), F(X), F(DY), F(DX)}},
    END};

const topsel_preset_input topsel_onnx_centre_inputs[] = {
    {NEEDS("scores", "C, N]"), "KN", {CLASSES}}, {NEEDS("boxes", "N, 4]"), "NK", {FLAT}}, END};

const topsel_preset_input topsel_efficientnms_inputs[] = {
    SCORES(NEEDS),
    {NEEDS("boxes", "N, 4] or [batch, N, C, 4]"), "NK", {FLAT}},
    {OR("boxes"), "NCK", {FLAT}},
    {TAKES("anchors", "N, 4]"), "NK", {FLAT_ANCHOR}},
    IMAGE(TAKES),
    END};

const topsel_preset_input topsel_custom_inputs[] = {
    {EACH_NEEDS("scores", "N, C] or [N]"), "NK", {CLASSES}},
    {OR("scores"), "N", {F(SCORES)}},
    {EACH_TAKES("boxes", "N, 4, 5 or 7] or [batch, N, C, 4]"), "NK", {FLAT}},
    {OR("boxes"), "NK", {FLAT, F(YAW)}},
    {OR("boxes"), "NK", {SOLID, F(YAW)}},
    {OR("boxes"), "BNCK", {FLAT}},
    ONE(EACH_TAKES, "x", X), ONE(EACH_TAKES, "y", Y), ONE(EACH_TAKES, "z", Z),
    ONE(EACH_TAKES, "dx", DX), ONE(EACH_TAKES, "dy", DY), ONE(EACH_TAKES, "dz", DZ),
    ONE(EACH_TAKES, "yaw", YAW), ONE(EACH_TAKES, "yaw_cos", YAW_COS),
    {EACH_TAKES("anchors", "N, 4, 5 or 7]"), "NK", {FLAT_ANCHOR}},
    {OR("anchors"), "NK", {FLAT_ANCHOR, F(ANCHOR_YAW)}},
    {OR("anchors"), "NK", {SOLID_ANCHOR, F(ANCHOR_YAW)}},
    SEPARATE_ANCHORS(EACH_TAKES),
    {EACH_TAKES("directions", "N, bins]"), "NK", {BINS(TOPSEL_REST)}},
    ONE(EACH_TAKES, "factor", FACTOR), ONE(EACH_TAKES, "labels", LABEL),
    ONE(EACH_TAKES, "mask", MASK),
    {EACH_TAKES("extras", "N, channels]"), "NK", {EXTRA(0, TOPSEL_REST)}},
    IMAGE(TAKES),
    END};
// clang-format on
