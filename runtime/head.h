/* From a caller's topsel_head to what a plan keeps of it. */
#ifndef TOPSEL_HEAD_H
#define TOPSEL_HEAD_H

#include "head_params.h"
#include "tensor.h"

enum { TOPSEL_MAX_HEAD_TENSORS = TOPSEL_MAX_SEGMENTS * TOPSEL_VALUES + 1 };

/* Consecutive segments whose tensors fit in one launch's slots. */
typedef struct {
    int first_segment, segment_count, slot_count;
    int slot_tensors[TOPSEL_HEAD_SLOTS];
} topsel_head_pack;

/* How far into its tensor a view reads, in elements. */
typedef struct {
    int64_t first_image_end, image_stride;
    int tensor;
} topsel_view_reach;

typedef struct topsel_compiled_head {
    topsel_head_table table;
    topsel_filter_params params; /* without tiles and threshold */
    int segment_count, pack_count, tensor_count, reach_count;
    topsel_head_pack packs[TOPSEL_MAX_SEGMENTS];
    struct {
        char label[60];
        uint32_t element_bytes;
    } tensors[TOPSEL_MAX_HEAD_TENSORS];
    topsel_view_reach reaches[TOPSEL_MAX_HEAD_TENSORS];
    topsel_head_view letterbox;
    int letterbox_tensor; /* -1 if there is none */
    uint32_t image_scores, index_bytes;
    int64_t batch, pre_nms_max, max_out;
    float threshold;
    bool inclusive, suppress, clip;
    topsel_stage stage;
} topsel_compiled_head;

extern const char *const topsel_field_names[TOPSEL_FIELD_COUNT];

/* Checks the names, shapes and quantisation of a head's tensors. */
topsel_status topsel_check_head_tensors(const topsel_head_tensor *tensors, int tensor_count);

/* The index of the tensor with this name, or -1. */
int topsel_find_tensor(const topsel_head_tensor *tensors, int tensor_count, const char *name);

/* Checks all but where the views point, which compiling does. Both use only the first
 * `stage_count` stages. `compiled` starts as zeros. */
topsel_status topsel_check_head(const topsel_head *head, int stage_count);
topsel_status topsel_compile_head(const topsel_head *head, int stage_count,
                                  topsel_compiled_head *compiled);

#endif
