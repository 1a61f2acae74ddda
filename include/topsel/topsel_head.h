/* Detection heads: from a network's raw tensors to final boxes. Include topsel.h, not this. */
#ifndef TOPSEL_HEAD_H
#define TOPSEL_HEAD_H

#ifdef __cplusplus
extern "C" {
#endif

/* A head is data: score, decode, filter, `pre_nms_max`, the stages, `max_out`, output.
 * topsel_head_preset() fills one in for a known network; docs/heads.md gives the maths. */

#define TOPSEL_MAX_SEGMENTS 16
#define TOPSEL_MAX_STAGES 2
#define TOPSEL_MAX_EXTRAS 8
#define TOPSEL_MAX_CLASSES 16777216

/* As `max_out`: a slot for every box that could be kept. */
#define TOPSEL_MAX_OUT_ALL 9223372036854775806

enum { TOPSEL_IGNORE_LAST = -2 };

typedef struct topsel_head_tensor {
    const char *name;
    topsel_tensor tensor;
    float scale;        /* an integer q means (q - zero_point) * scale; 0 stands for 1 */
    int32_t zero_point; /* both must be 0 for a floating type */
} topsel_head_tensor;

/* One number for each (image, row, class). Offset and strides count elements from the start of
 * the tensor's buffer; a stride of 0 shares a value. */
typedef struct topsel_view {
    const char *tensor; /* a name in the head's `tensors`; NULL means absent, which reads 0 */
    int64_t offset, image_stride, row_stride, class_stride;
    int64_t line_gap; /* added for each line of a grid, beyond its rows' strides */
} topsel_view;

typedef enum topsel_field {
    TOPSEL_FIELD_SCORES = 0,
    TOPSEL_FIELD_X, /* for corners, X Y DX DY hold x1 y1 x2 y2; likewise the anchor's */
    TOPSEL_FIELD_Y,
    TOPSEL_FIELD_Z,
    TOPSEL_FIELD_DX,
    TOPSEL_FIELD_DY,
    TOPSEL_FIELD_DZ,
    TOPSEL_FIELD_YAW, /* the angle, or its sine */
    TOPSEL_FIELD_ANCHOR_X,
    TOPSEL_FIELD_ANCHOR_Y,
    TOPSEL_FIELD_ANCHOR_Z,
    TOPSEL_FIELD_ANCHOR_DX,
    TOPSEL_FIELD_ANCHOR_DY,
    TOPSEL_FIELD_ANCHOR_DZ,
    TOPSEL_FIELD_ANCHOR_YAW,
    TOPSEL_FIELD_MASK,      /* a candidate passes only where this is not 0 */
    TOPSEL_FIELD_DIRECTION, /* its class stride steps through the bins */
    TOPSEL_FIELD_YAW_COS,
    TOPSEL_FIELD_FACTOR, /* multiplies the activated score */
    TOPSEL_FIELD_LABEL,  /* for TOPSEL_MODE_GIVEN; a row outside [0, classes) is dropped */
    TOPSEL_FIELD_COUNT
} topsel_field;

/* A pyramid level or a task. Source indices count rows on through the segments. */
typedef struct topsel_segment {
    int64_t rows;
    int32_t classes, first_label;
    topsel_view views[TOPSEL_FIELD_COUNT];
    topsel_view extras[TOPSEL_MAX_EXTRAS]; /* the class stride steps through channels */
    int32_t grid_width, grid_height;       /* row = iy * width + ix, where there is a grid */
    float cell[2], origin[2], unit;        /* default 1, 0 and 1 */
} topsel_segment;

typedef enum topsel_activation {
    TOPSEL_ACTIVATION_NONE = 0,
    TOPSEL_ACTIVATION_SIGMOID,
    TOPSEL_ACTIVATION_SOFTMAX /* over a row's classes, an ignored one included */
} topsel_activation;

typedef enum topsel_mode {
    TOPSEL_MODE_BEST = 0, /* a row's best class is its one candidate */
    TOPSEL_MODE_EVERY,    /* each class of a row is a candidate */
    TOPSEL_MODE_GIVEN     /* a row has one score, and a view gives its class */
} topsel_mode;

typedef enum topsel_prior {
    TOPSEL_PRIOR_NONE = 0, /* x = t * cell + origin */
    TOPSEL_PRIOR_GRID,     /* x = (t + ix) * cell + origin */
    TOPSEL_PRIOR_ANCHORS   /* x = t * step + the anchor's; the unit is the anchor's size */
} topsel_prior;

typedef enum topsel_coding {
    TOPSEL_CODING_CORNERS = 0, /* plus the anchor's corners, if any */
    TOPSEL_CODING_LINEAR,      /* size = t * unit */
    TOPSEL_CODING_EXP,         /* size = exp(min(t, clamp)) * unit */
    TOPSEL_CODING_NONE         /* no box */
} topsel_coding;

typedef enum topsel_anchor_form {
    TOPSEL_ANCHOR_CENTRE = 0,
    TOPSEL_ANCHOR_CORNERS,
    TOPSEL_ANCHOR_BOTTOM /* centred, but z is the bottom face */
} topsel_anchor_form;

typedef enum topsel_step { TOPSEL_STEP_SIZE = 0, TOPSEL_STEP_DIAGONAL } topsel_step;

typedef enum topsel_yaw {
    TOPSEL_YAW_NONE = 0,
    TOPSEL_YAW_ANGLE, /* t, plus the anchor's */
    TOPSEL_YAW_SINCOS /* atan2 of the views YAW and YAW_COS */
} topsel_yaw;

typedef enum topsel_direction {
    TOPSEL_DIRECTION_NONE = 0,
    TOPSEL_DIRECTION_FLIP, /* add pi unless the second bin is above the first */
    TOPSEL_DIRECTION_BINS  /* fold the yaw into one period, and add the best bin's */
} topsel_direction;

typedef enum topsel_clip {
    TOPSEL_CLIP_NONE = 0,
    TOPSEL_CLIP_BEFORE, /* before `min_side` and the stages; needs `image` */
    TOPSEL_CLIP_AFTER   /* after the letterbox is undone, when there is an `image` */
} topsel_clip;

typedef enum topsel_z_out { TOPSEL_Z_CENTRE = 0, TOPSEL_Z_BOTTOM } topsel_z_out;

typedef enum topsel_layout {
    TOPSEL_LAYOUT_PADDED = 0,
    TOPSEL_LAYOUT_TRIPLES /* also gives `triples` and `total`, as ONNX does */
} topsel_layout;

/* The box is 3D when it has Z views, rotated when it has a yaw, and 2D otherwise. */
typedef struct topsel_head {
    size_t struct_size;
    const topsel_head_tensor *tensors; /* a run brings their buffers in this order */
    int tensor_count;
    int64_t batch; /* default 1 */
    topsel_segment segments[TOPSEL_MAX_SEGMENTS];
    int segment_count; /* default 1 */

    topsel_activation activation;
    topsel_mode mode;
    int32_t ignore; /* a label that is never a candidate, or TOPSEL_IGNORE_LAST; default -1, none */

    topsel_prior prior;
    topsel_coding coding;
    float weights[4]; /* divisors of t for x, y, dx and dy; default 1 */
    float clamp;      /* default infinity */
    topsel_anchor_form anchor_form;
    topsel_step step;
    topsel_yaw yaw;
    topsel_direction direction;
    int32_t direction_bins; /* for TOPSEL_DIRECTION_BINS, with the next two; default 2, 0 and 0 */
    float direction_offset, direction_limit;
    float yaw_map[2]; /* yaw becomes [0] * yaw + [1]; default 1 and 0 */

    float threshold; /* a score passes above this; the default, -infinity, passes all */
    bool inclusive;  /* ... or equal to it */
    /* Optional, in place of `threshold`: [distance_bins, table_labels], or one row if no bins. */
    const float *threshold_table;
    /* Optional, [distance_bins], rising. A box is in the first bin whose limit is above its
     * centre's distance from the origin in x and y, and is dropped if there is none. */
    const float *distance_limits;
    int32_t distance_bins, table_labels;
    bool peak; /* drop a score if one of its class in the 8 cells round it is greater */
    /* The next three are optional, and a value on a bound passes. */
    const float *yaw_norm; /* [yaw_norm_labels]: the least length of (sine, cosine) */
    const float *range;    /* [6]: the centre's least x, y, z, then its greatest */
    const float *min_side; /* [1]: for dx and dy */
    int32_t yaw_norm_labels;

    /* Only this many of the best of each group go on; default TOPSEL_UNLIMITED. */
    int64_t pre_nms_max;
    topsel_scope pre_nms_scope;             /* TOPSEL_SCOPE_MAP uses the `class_map` of stages[0] */
    topsel_stage stages[TOPSEL_MAX_STAGES]; /* the second takes what the first keeps */
    int stage_count;                        /* default 0 */

    int64_t max_out; /* slots for each image, or TOPSEL_MAX_OUT_ALL; no default */
    /* Optional: each image's pad_x, pad_y, scale_x, scale_y, width and height, a class stride
     * apart. An output x becomes (x - pad_x) * scale_x. */
    topsel_view image;
    topsel_clip clip;
    topsel_z_out z_out;
    topsel_layout layout;
    int32_t extra_channels[TOPSEL_MAX_EXTRAS]; /* of each of the segments' `extras`; 0 for none */
    topsel_type index_type;                    /* of `indices`: I32 (default) or I64 */
    topsel_switches switches;
} topsel_head;

/* Preset names. Returns NULL past the last. */
TOPSEL_API const char *topsel_preset_at(size_t index);

typedef struct topsel_preset_tensor {
    const char *name;
    const char *shape; /* such as "[batch, N, 7]"; the batch axis may be left out, or be 1 */
    bool optional;
    bool per_segment; /* levels or tasks are `name`_0, `name`_1, ...; a lone one may be `name` */
} topsel_preset_tensor;

/* The tensors that a preset takes. Returns NULL past the last, or if there is no such preset. */
TOPSEL_API const topsel_preset_tensor *topsel_preset_tensor_at(const char *preset, size_t index);

/* Resets an initialised `head` to a known network, deriving its views, rows, classes and batch
 * from the named tensors. Change any field afterwards. `tensors` must live until the head is
 * planned; with NULL and 0, only the options are set. On failure `head` is unchanged. */
TOPSEL_API topsel_status topsel_head_preset(topsel_head *head, const char *preset,
                                            const topsel_head_tensor *tensors, int tensor_count);

/* States the number of classes, where the tensors cannot. Channels that the head took for classes
 * beyond these, such as keypoints or mask coefficients, become its first unused extra. */
TOPSEL_API topsel_status topsel_head_set_classes(topsel_head *head, int32_t classes);

/* Splits rows that lie in one tensor into a grid for each stride, of input_width / stride by
 * input_height / stride cells. A grid's stride becomes its cell and unit. */
TOPSEL_API topsel_status topsel_head_set_grids(topsel_head *head, int32_t input_width,
                                               int32_t input_height, const int32_t *strides,
                                               int stride_count);

/* The slots that each image needs in the outputs: `max_out`, with TOPSEL_MAX_OUT_ALL worked out. */
TOPSEL_API topsel_status topsel_head_max_out(const topsel_head *head, int64_t *max_out);

/* The numbers in each of the head's output boxes: 4, 5 or 7, or 0 if it has none. */
TOPSEL_API int topsel_head_box_width(const topsel_head *head);

/* Each output is optional and may be strided, so all can land in one array of your own structs.
 * Results are best first; unused slots hold index -1 and zeros. */
typedef struct topsel_detect_args {
    size_t struct_size;
    const topsel_buffer *tensors; /* one for each of the head's tensors */
    topsel_data boxes;            /* [batch, max_out, 4, 5 or 7] float32 */
    topsel_data scores;           /* [batch, max_out] float32 */
    topsel_data labels;           /* [batch, max_out] int32 */
    topsel_data indices;          /* [batch, max_out]: source rows */
    topsel_data count;            /* [batch] int32; equals max_out whenever that may have cut */
    topsel_data passed;           /* [batch] int32: candidates that passed the filters */
    /* [batch, max_out, channels]: copied from each result's row, in their tensor's own type. */
    topsel_data extras[TOPSEL_MAX_EXTRAS];
    /* For TOPSEL_LAYOUT_TRIPLES. [batch * max_out, 3] int64: rows of (image, label, index), in
     * order of image, label and score, with no gaps. `total` is one int64: the rows in use. */
    topsel_data triples, total;
    const int64_t *batch;
    const int64_t *max_out;
    const float *threshold;                  /* not with a `threshold_table` */
    const float *overlap[TOPSEL_MAX_STAGES]; /* not with `group_overlaps` */
} topsel_detect_args;

/* The whole post-process: head tensors in, final boxes out. */
TOPSEL_API topsel_status topsel_detect_plan(topsel_context *context, const topsel_head *head,
                                            topsel_plan **plan);
TOPSEL_API topsel_status topsel_detect_run(const topsel_plan *plan, const topsel_detect_args *args,
                                           topsel_buffer workspace, const topsel_stream *stream);

/* Filter-decode alone: the head's best `max_out` candidates, as if it had no stages. Its `count`
 * serves as the `lengths` of NMS or top-k. */
TOPSEL_API topsel_status topsel_decode_plan(topsel_context *context, const topsel_head *head,
                                            topsel_plan **plan);
TOPSEL_API topsel_status topsel_decode_run(const topsel_plan *plan, const topsel_detect_args *args,
                                           topsel_buffer workspace, const topsel_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
