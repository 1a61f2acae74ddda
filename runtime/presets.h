/* A preset is data: the tensors that a network leaves, and the options that differ from the
 * defaults. */
#ifndef TOPSEL_PRESETS_H
#define TOPSEL_PRESETS_H

#include "status.h"

/* Each may also have a leading batch axis. */
typedef enum {
    TOPSEL_ROWS_FIRST,     /* [N, channels] */
    TOPSEL_CHANNELS_FIRST, /* [channels, N] */
    TOPSEL_ROWS_ONLY,      /* [N] */
    TOPSEL_IMAGE_INFO      /* [6] */
} topsel_input_layout;

/* An input may also be left out if others give all its fields. */
typedef struct {
    topsel_preset_tensor tensor;
    topsel_input_layout layout;
    /* The field of each channel. SCORES takes all the remaining ones, and DIRECTION two. */
    topsel_field fields[8];
    int field_count;
} topsel_preset_input;

/* Zero stands for the default in `weights`, `pre_nms_max` and `max_out`. */
typedef struct {
    const char *name;
    const topsel_preset_input *inputs;
    size_t input_count;
    topsel_activation activation;
    topsel_mode mode;
    bool ignore_first;
    float threshold;
    topsel_prior prior;
    topsel_coding coding;
    float weights[4];
    topsel_anchor_form anchor_form;
    topsel_step step;
    topsel_yaw yaw;
    topsel_direction direction;
    int64_t pre_nms_max;
    topsel_metric metric;
    topsel_scope scope;
    float overlap;
    int64_t max_out;
    topsel_clip clip;
    topsel_z_out z_out;
} topsel_preset;

/* NULL if there is none of this name. */
const topsel_preset *topsel_find_preset(const char *name);

#endif
