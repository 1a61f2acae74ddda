/* The `_init` calls, which give the public structs their defaults. Include topsel.h, not this.
 * They are inline so that `struct_size` is the size that the caller was compiled with. */
#ifndef TOPSEL_INIT_H
#define TOPSEL_INIT_H

#include <math.h>
#include <string.h>

/* A binding for another language defines this to export the calls from a file of its own. */
#ifndef TOPSEL_INIT_API
#define TOPSEL_INIT_API static inline
#endif

static inline void topsel_struct_init(void *options, size_t struct_size) {
    memset(options, 0, struct_size);
    memcpy(options, &struct_size, sizeof struct_size);
}

TOPSEL_INIT_API void topsel_context_options_init(topsel_context_options *options) {
    topsel_struct_init(options, sizeof *options);
}

TOPSEL_INIT_API void topsel_topk_options_init(topsel_topk_options *options) {
    topsel_struct_init(options, sizeof *options);
    options->axis = -1;
    options->largest = options->sorted = true;
    options->index_type = options->length_type = TOPSEL_I32;
}

TOPSEL_INIT_API void topsel_topk_args_init(topsel_topk_args *args) {
    topsel_struct_init(args, sizeof *args);
}

TOPSEL_INIT_API void topsel_gather_options_init(topsel_gather_options *options) {
    topsel_struct_init(options, sizeof *options);
}

TOPSEL_INIT_API void topsel_gather_args_init(topsel_gather_args *args) {
    topsel_struct_init(args, sizeof *args);
}

TOPSEL_INIT_API void topsel_sort_options_init(topsel_sort_options *options) {
    topsel_struct_init(options, sizeof *options);
    options->axis = -1;
    options->index_type = options->offset_type = TOPSEL_I32;
}

TOPSEL_INIT_API void topsel_sort_args_init(topsel_sort_args *args) {
    topsel_struct_init(args, sizeof *args);
}

TOPSEL_INIT_API void topsel_stage_init(topsel_stage *stage) {
    memset(stage, 0, sizeof *stage);
    stage->overlap = stage->sigma = 0.5F;
    stage->reach = INFINITY;
    stage->floor = 0.001F;
    stage->max_kept = TOPSEL_UNLIMITED;
}

TOPSEL_INIT_API void topsel_nms_options_init(topsel_nms_options *options) {
    topsel_struct_init(options, sizeof *options);
    topsel_stage_init(&options->stage);
    options->score_type = TOPSEL_F32;
    options->pre_nms_max = options->max_out = TOPSEL_UNLIMITED;
    options->label_type = options->length_type = options->index_type = TOPSEL_I32;
}

TOPSEL_INIT_API void topsel_nms_args_init(topsel_nms_args *args) {
    topsel_struct_init(args, sizeof *args);
}

TOPSEL_INIT_API void topsel_iou_options_init(topsel_iou_options *options) {
    topsel_struct_init(options, sizeof *options);
}

TOPSEL_INIT_API void topsel_iou_args_init(topsel_iou_args *args) {
    topsel_struct_init(args, sizeof *args);
}

TOPSEL_INIT_API void topsel_head_init(topsel_head *head) {
    topsel_struct_init(head, sizeof *head);
    head->batch = head->segment_count = 1;
    for (int i = 0; i < TOPSEL_MAX_SEGMENTS; ++i)
        head->segments[i].cell[0] = head->segments[i].cell[1] = head->segments[i].unit = 1.0F;
    for (int i = 0; i < TOPSEL_MAX_STAGES; ++i)
        topsel_stage_init(&head->stages[i]);
    for (int i = 0; i < 4; ++i)
        head->weights[i] = 1.0F;
    head->ignore = -1;
    head->clamp = INFINITY;
    head->direction_bins = 2;
    head->yaw_map[0] = 1.0F;
    head->threshold = -INFINITY;
    head->pre_nms_max = head->max_out = TOPSEL_UNLIMITED;
    head->index_type = TOPSEL_I32;
}

TOPSEL_INIT_API void topsel_detect_args_init(topsel_detect_args *args) {
    topsel_struct_init(args, sizeof *args);
}

#endif
