/* A preset is data: the tensors that a network leaves, and the options that differ from the
 * defaults. */
#ifndef TOPSEL_PRESETS_H
#define TOPSEL_PRESETS_H

#include "status.h"

/* The axes of a tensor, after an optional batch axis: N for rows, H and W for a grid of them, K for
 * channels, and C for a class that has channels of its own. A leading B makes the batch axis
 * necessary. */
typedef const char *topsel_axes;

enum {
    TOPSEL_PART_EXTRA = TOPSEL_FIELD_COUNT,
    TOPSEL_PART_IMAGE = TOPSEL_PART_EXTRA + TOPSEL_MAX_EXTRAS
};
enum { TOPSEL_REST = -1 };

/* A run of channels: a field, one of the extras, or the image's numbers. */
typedef struct {
    int target;
    int channels; /* TOPSEL_REST takes what the other parts leave; 0 ends a list of parts */
} topsel_preset_part;

/* One form of a tensor. Its other forms follow it, with no `shape`, and the first that fits is
 * used. A tensor may also be left out if others give its fields. */
typedef struct {
    topsel_preset_tensor tensor;
    topsel_axes axes;
    topsel_preset_part parts[11];
} topsel_preset_input;

/* Each list ends in a form with no name, and starts with the tensor that has the scores. */
extern const topsel_preset_input topsel_apollo_inputs[], topsel_openpcdet_inputs[],
    topsel_autoware_centerpoint_inputs[], topsel_transfusion_inputs[], topsel_bevfusion_inputs[],
    topsel_centerpoint_inputs[], topsel_objectness_inputs[], topsel_yolov8_inputs[],
    topsel_yolo_obb_inputs[], topsel_yolov10_inputs[], topsel_query_inputs[], topsel_ssd_inputs[],
    topsel_anchored_inputs[], topsel_pyramid_inputs[], topsel_rpn_inputs[], topsel_roi_inputs[],
    topsel_centernet_inputs[], topsel_classifier_inputs[], topsel_onnx_inputs[],
    topsel_onnx_centre_inputs[], topsel_efficientnms_inputs[], topsel_custom_inputs[];

/* An array and its length. */
typedef struct {
    const float *values;
    int32_t count;
} topsel_preset_array;

/* Of `reach` and `max_kept`, 0 and NULL stand for the default. */
typedef struct {
    topsel_rule rule;
    topsel_metric metric;
    float overlap;
    topsel_scope scope;
    float reach;
    const int64_t *max_kept;
    topsel_preset_array group_overlaps;
    const int32_t *class_map;
    int32_t class_count;
} topsel_preset_stage;

/* Zero stands for the default, except in `threshold`. */
typedef struct {
    const char *name;
    const topsel_preset_input *inputs;
    topsel_layout layout;
    topsel_activation activation;
    topsel_mode mode;
    float threshold;
    bool inclusive, ignore_first, ignore_last;
    bool peak;
    bool tasks; /* each segment has labels of its own */

    topsel_prior prior;
    topsel_coding coding;
    float weights[4], clamp;
    topsel_anchor_form anchor_form;
    topsel_step step;
    topsel_yaw yaw;
    topsel_direction direction;
    float direction_offset, yaw_map[2];
    float cell, origin, unit;
    int32_t classes;                /* where labels are given */
    int32_t input_size, strides[3]; /* of a pyramid that lies in one tensor */

    topsel_preset_array distance_limits, yaw_norm;
    const float *range, *min_side;

    int64_t pre_nms_max;
    topsel_scope pre_nms_scope;
    int stage_count;
    const topsel_preset_stage *stages;
    int64_t max_out;
    topsel_clip clip;
    topsel_z_out z_out;
} topsel_preset;

/* NULL if there is none of this name. */
const topsel_preset *topsel_find_preset(const char *name);

/* Gives a head that has no views yet those of its tensors, and the sizes that go with them. */
topsel_status topsel_bind_preset_tensors(topsel_head *head, const topsel_preset *preset);

#endif
