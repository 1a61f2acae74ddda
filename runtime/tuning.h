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
    TOPSEL_BYTE_COST = 5,       /* to read one from device memory */
    TOPSEL_LOAD_COST = 70000,   /* the wait for a load, where no other work hides it */
    TOPSEL_SEAT_COST = 150,     /* for each work-item */
    TOPSEL_SCAN_COST = 9,       /* for each key that is only compared with a bound */
    TOPSEL_WIDE_SCAN_COST = 20, /* for each item, likewise */
    TOPSEL_CELL_COST = 14,
    TOPSEL_COMPARE_COST = 4,
    TOPSEL_RADIX_COST = 28, /* for each key, over all the passes */
    TOPSEL_BINS_COST = 250, /* for each work-item, likewise */
    TOPSEL_RESULT_COST = 50,
    TOPSEL_SAMPLE_COST = 640,
    TOPSEL_DRAW_COST = 60,
    TOPSEL_SLOT_COST = 40,
    TOPSEL_HAND_COST = 90,
    TOPSEL_KEPT_COST = 50,
    TOPSEL_WIDE_PERCENT = 50,
    TOPSEL_HANDS_WAIT_COST = 220000,
    TOPSEL_CELLS_WAIT_COST = 70000,
    TOPSEL_RADIX_WAIT_COST = 200000,
    TOPSEL_MERGE_WAIT_COST = 700000,
    TOPSEL_MERGE_PERCENT = 120,
    TOPSEL_LONE_READ_PERCENT = 40,
    TOPSEL_UNHIDDEN_PERCENT = 30,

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

    TOPSEL_HANDS_GROUP = 128,       /* where rows are short */
    TOPSEL_HANDS_IDLE_ITEMS = 4096, /* for each compute unit */

    TOPSEL_BUCKETS_BUSY_KEYS = 16,
    TOPSEL_BUCKETS_FLOAT_CROWD = 12,
    TOPSEL_BUCKETS_HALF_VALUES = 30,
    TOPSEL_BUCKETS_KEY_COST = 12,
    TOPSEL_BUCKETS_SEAT_COST = 250,
    TOPSEL_BUCKETS_KEPT_COST = 80,
    TOPSEL_BUCKETS_WAIT_COST = 80000,
    TOPSEL_FUNNEL_WAIT_COST = 300000,
    TOPSEL_FUNNEL_MIN_POOL = 32,
    TOPSEL_FUNNEL_SAMPLE_PERCENT = 100,
    TOPSEL_FUNNEL_WHOLE_PERCENT = 200,
    TOPSEL_FUNNEL_IDLE_WHOLE = 8192,
    TOPSEL_FUNNEL_RESIDENT_ITEMS = 1024,
    TOPSEL_FUNNEL_MIN_KEYS = 16,
    TOPSEL_FUNNEL_MIN_PIECE = 4096,
    TOPSEL_FUNNEL_MIN_SHARE = 16,
    TOPSEL_FUNNEL_WHOLE_ROW = 65536,

    TOPSEL_SORT_TILE = 8192,
    TOPSEL_SORT_MIN_TILE = 512,
    TOPSEL_SORT_TILE_ROOTS = 8,
    TOPSEL_SORT_BUCKET = 4096,
    TOPSEL_SORT_MIN_BUCKET = 1024,
    TOPSEL_SORT_PART = 16,
    TOPSEL_SORT_MAX_WAYS = 256,
    TOPSEL_SORT_INNER_PERCENT = 75,
    TOPSEL_SORT_MIN_STEP = 25,
    TOPSEL_SORT_MARGIN_TENTHS = 30,
    TOPSEL_SORT_MARGINS = 4,
    TOPSEL_SORT_DOUBLING_PERCENT = 45,
    TOPSEL_SORT_CUTS_ITEMS = 8192,

    TOPSEL_GATHER_GROUP = 256,

    TOPSEL_FILTER_MIN_SCORES = 2048, /* for a group */
    TOPSEL_FILTER_MAX_SCORES = 8192,
    TOPSEL_FILTER_MAX_CELLS = 1024,

    TOPSEL_NMS_BLOCK = 128,
    TOPSEL_IOU_SIDE = 64,
    TOPSEL_IOU_MIN_SIDE = 16
};

#endif
