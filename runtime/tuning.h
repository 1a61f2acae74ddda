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

    /* Costs, in integer operations of one compute unit. An H100's does 112,000 a microsecond. */
    TOPSEL_LAUNCH_COST = 280000,
    TOPSEL_BYTE_COST = 5,     /* to read one from device memory */
    TOPSEL_LOAD_COST = 70000, /* the wait for a load, where no other work hides it */
    TOPSEL_SEAT_COST = 150,   /* for each work-item */
    TOPSEL_SCAN_COST = 9,     /* for each key that is only compared with a bound */
    TOPSEL_CELL_COST = 14,
    TOPSEL_COMPARE_COST = 4,
    TOPSEL_RADIX_COST = 28, /* for each key, over all the passes */
    TOPSEL_BINS_COST = 250, /* for each work-item, likewise */
    TOPSEL_MERGE_COST = 28, /* for each item and doubling */
    TOPSEL_RESULT_COST = 50,
    TOPSEL_SAMPLE_COST = 640,

    /* Work-items for each compute unit, below which a kernel spreads its keys more thinly. */
    TOPSEL_BUSY_ITEMS = 512,
    TOPSEL_STREAM_GROUP = 256,
    TOPSEL_STREAM_CHUNK = 16,
    TOPSEL_MAX_NOTED = 4096,

    TOPSEL_CELLS_PART =
        32, /* cells that are ranked together, while k is at least 8 for each part */
    TOPSEL_CELLS_GROUP = 128,
    TOPSEL_CELLS_MAX_TEAM = 512,
    TOPSEL_CELLS_MAX_K = 170,
    TOPSEL_CELLS_MIN_TILE = 4096,

    TOPSEL_RADIX_NARROW_DIGIT = 8,
    TOPSEL_RADIX_WIDE_DIGIT = 11,
    TOPSEL_RADIX_IDLE_KEYS =
        8, /* for each work-item of a group that has a compute unit to itself */
    TOPSEL_RADIX_IDLE_ITEMS = 4,
    TOPSEL_RADIX_DOUBTFUL = 32,
    TOPSEL_RADIX_MAX_SORTED = 128,

    TOPSEL_SIEVE_SPARSE = 400, /* n / k above which the sample is by cells */
    TOPSEL_SIEVE_LONE_ITEMS = 1024,
    TOPSEL_SIEVE_MAX_SAMPLES = 2048,
    TOPSEL_SIEVE_KEYS_PER_SAMPLE = 32,

    TOPSEL_SORT_PIECE = 5120,
    TOPSEL_SORT_TILE = 1280, /* items for a group that merges */
    TOPSEL_SORT_GROUP = 128, /* where rows are short */
    TOPSEL_SORT_IDLE_ITEMS =
        3, /* for each work-item of a group that has a compute unit to itself */

    TOPSEL_BUCKETS_MAX_K = 4096,
    TOPSEL_BUCKETS_IDLE_KEYS =
        4, /* for each work-item, where a group has a compute unit to itself */
    TOPSEL_BUCKETS_BUSY_KEYS = 16,
    TOPSEL_BUCKETS_WHOLE_TILES = 3, /* a row this long is not worth a second launch */
    TOPSEL_BUCKETS_KEY_COST = 30,
    TOPSEL_BUCKETS_SEAT_COST = 250,
    TOPSEL_BUCKETS_MIN_LENGTH = 200,
    TOPSEL_BUCKETS_MAX_FLOATS = 2048,
    TOPSEL_BUCKETS_PIECE = 8192,
    TOPSEL_BUCKETS_BUSY_ITEMS = 8, /* for each work-item */

    TOPSEL_FILTER_MIN_SCORES = 2048, /* for a group */
    TOPSEL_FILTER_MAX_SCORES = 8192,
    TOPSEL_FILTER_MAX_CELLS = 1024,

    TOPSEL_NMS_BLOCK = 128,
    TOPSEL_IOU_SIDE = 64,
    TOPSEL_IOU_MIN_SIDE = 16
};

#endif
