/* Every tuned number, apart from the algorithms. None changes a result. */
#ifndef TOPSEL_TUNING_H
#define TOPSEL_TUNING_H

enum {
    TOPSEL_GPU_LINE_BYTES = 32, /* one memory sector */
    TOPSEL_CPU_LINE_BYTES = 64,
    TOPSEL_USUAL_GROUP = 256,
    TOPSEL_WIDEST_GROUP = 1024,
    /* A group is never so wide that this much for each work-item would not fit. */
    TOPSEL_LOCAL_BYTES_PER_ITEM = 48,
    /* Groups for each compute unit: enough to fill it, in kernels that loop over their work. */
    TOPSEL_RESIDENT_GROUPS = 8,
    /* The same where the count is on the device, and most launches find nothing to do. */
    TOPSEL_SPECULATIVE_GROUPS = 2,

    /* Costs, in the time that a compute unit takes to move one item one step. */
    TOPSEL_LAUNCH_COST = 8000,
    TOPSEL_SELECT_GROUP_COST = 1500,
    TOPSEL_SELECT_ITEM_COST = 4,

    TOPSEL_SELECT_MIN_SLICE = 8192, /* keys for a group */
    TOPSEL_SELECT_KEYS_PER_ITEM = 4,
    TOPSEL_SELECT_NARROW_DIGIT = 8,
    TOPSEL_SELECT_WIDE_DIGIT = 11,

    TOPSEL_SORT_PIECE = 5120,
    TOPSEL_SORT_TILE = 1280, /* items for a group that merges, or that takes many short rows */

    TOPSEL_FILTER_MIN_SCORES = 2048, /* for a group */
    TOPSEL_FILTER_MAX_SCORES = 8192,
    TOPSEL_FILTER_MAX_CELLS = 1024,

    TOPSEL_NMS_BLOCK = 128,
    TOPSEL_IOU_SIDE = 64,
    TOPSEL_IOU_MIN_SIDE = 16
};

#endif
