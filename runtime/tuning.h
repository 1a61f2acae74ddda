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

    /* Costs, in integer operations of one compute unit; an H100's does 112,000 a microsecond. They
     * are a fit to the times of some 1500 random shapes there. A wait is not hidden by other work.
     */
    TOPSEL_LAUNCH_COST = 280000,
    TOPSEL_UNHIDDEN_PERCENT = 50,  /* of the lesser of computing and reading */
    TOPSEL_LONE_READ_PERCENT = 25, /* of its usual time, that a group reads in on an idle device */
    TOPSEL_BYTE_COST = 6,          /* to read one from device memory */
    TOPSEL_SCATTER_COST = 25,      /* to fetch a memory line for a chunk of rows */
    TOPSEL_STORE_COST = 51,        /* for a result that is not beside the last */
    TOPSEL_SEAT_COST = 140,        /* for each work-item */
    TOPSEL_COMPARE_COST = 5,
    TOPSEL_SERIAL_COST = 220, /* the wait for each operation that one work-item does alone */

    TOPSEL_SCAN_COST = 14,      /* for each key that is only compared with a bound */
    TOPSEL_WIDE_SCAN_COST = 24, /* for each item, likewise */
    TOPSEL_STREAM_ROW_COST = 12000,
    TOPSEL_STREAM_WAIT_COST = 30000,

    /* Where a solo work-item differs, on the scale that its cost for an item in a hand gives: 11
     * for a nanosecond of one core. It hides its reading. */
    TOPSEL_SOLO_SCAN_COST = 2,
    TOPSEL_SOLO_WIDE_SCAN_COST = 8,
    TOPSEL_SOLO_STRIDED_SCAN_COST = 22,
    TOPSEL_SOLO_ROW_COST = 800,
    TOPSEL_SOLO_RADIX_ROW_COST = 2500,
    TOPSEL_SOLO_COMPARE_COST = 2,
    TOPSEL_INSERTION_COST = 130,
    TOPSEL_SHIFT_COST = 3,        /* more for each of the k */
    TOPSEL_SOLO_DIGIT_COST = 48,  /* in 14ths of its scan */
    TOPSEL_STRETCH_KEY_COST = 55, /* for each pass */
    TOPSEL_STRETCH_BINS_COST = 4400,

    /* For all the lanes of a solo work-item. A wide cost is more for each further word. */
    TOPSEL_ABREAST_PLACE_COST = 120,
    TOPSEL_ABREAST_WIDE_PLACE_COST = 170,
    TOPSEL_ABREAST_TURN_COST = 110,
    TOPSEL_ABREAST_SLOT_COST = 7,
    TOPSEL_ABREAST_WIDE_SLOT_COST = 13,
    TOPSEL_ABREAST_KEPT_COST = 33,      /* for each result */
    TOPSEL_ABREAST_TURNS_PERCENT = 210, /* of one lane's hits */

    TOPSEL_SLOT_COST = 56,
    TOPSEL_HAND_COST = 90,         /* for each item that is ranked, */
    TOPSEL_TIE_COST = 18,          /* more if it ties, */
    TOPSEL_KEPT_COST = 70,         /* and more if it is kept */
    TOPSEL_WIDE_PERCENT = 70,      /* more for each further word */
    TOPSEL_SHORT_ROW_PERCENT = 70, /* of that, in a row that is only counted */
    TOPSEL_TIED_COUNT = 720,
    TOPSEL_HANDS_WAIT_COST = 170000,
    TOPSEL_MERGE_PERCENT = 160, /* of the tiles' cost */
    TOPSEL_MERGE_WAIT_COST = 390000,

    TOPSEL_DRAW_COST = 65,     /* for each sample */
    TOPSEL_POUR_PERCENT = 105, /* of a scan's cost */
    TOPSEL_FUNNEL_WAIT_COST = 330000,
    TOPSEL_BUCKETS_KEY_COST = 14,
    TOPSEL_BUCKETS_READ_COST = 9,
    TOPSEL_BUCKETS_SEAT_COST = 280,
    TOPSEL_BUCKETS_KEPT_COST = 210,
    TOPSEL_BUCKETS_WAIT_COST = 45000,
    TOPSEL_BUCKETS_FLOAT_CROWD = 73, /* the fullest bucket's share of a work-item's keys */
    TOPSEL_BUCKETS_HALF_VALUES = 15, /* distinct ones among the best k 16-bit floats */

    TOPSEL_CELL_COST = 13, /* for each key */
    TOPSEL_WIDE_CELL_COST = 25,
    TOPSEL_RESULT_COST = 64,
    TOPSEL_CELLS_SEAT_COST = 300,
    TOPSEL_CELLS_WAIT_COST = 83000,

    TOPSEL_LANES_KEY_COST = 3,
    TOPSEL_LANES_SLOT_COST = 3,
    TOPSEL_LANES_WIDE_SLOT_COST = 7,
    TOPSEL_LANES_LINE_COST = 16,
    TOPSEL_LANES_LINE_BYTES = 370, /* in a row, from which that cost is whole */
    TOPSEL_LANES_ROW_COST = 11,
    TOPSEL_LANES_KEPT_COST = 54,
    TOPSEL_LANES_STORE_COST = 14,
    TOPSEL_LANES_WAIT_COST = 4400, /* for each key */
    TOPSEL_LANES_SERIAL_COST = 200,
    TOPSEL_LANES_AGAIN_COST = 14000,
    TOPSEL_LANES_KEYS_PER_TIE = 4000000, /* of normal floats, times k */

    TOPSEL_RADIX_COST = 22, /* for each key, over all the passes */
    TOPSEL_RADIX_READ_COST = 8,
    TOPSEL_RADIX_WIDE_PERCENT = 240,
    TOPSEL_BINS_COST = 300, /* for each work-item, over all the passes */
    TOPSEL_RADIX_ROW_COST = 14000,
    TOPSEL_RADIX_KEPT_COST = 64,
    TOPSEL_RADIX_WAIT_COST = 260000,
    TOPSEL_DIGIT_COST = 16, /* for each key and pass */
    TOPSEL_DIGITS_WAIT_COST = 200000,

    TOPSEL_CELL_DRAW_COST = 460,
    TOPSEL_SAMPLE_WAIT_COST = 260000,
    TOPSEL_SIEVED_COST = 70, /* for each item that is listed */
    TOPSEL_SIEVE_ROW_COST = 51000,

    /* Work-items for each compute unit, below which a kernel spreads its keys more thinly. */
    TOPSEL_BUSY_ITEMS = 512,
    TOPSEL_STREAM_GROUP = 256,
    TOPSEL_STREAM_CHUNK = 16,
    TOPSEL_SOLO_STRETCH = 32768,   /* keys that a solo work-item streams */
    TOPSEL_ABREAST_PLACES = 256,   /* the least that a call gives each lane */
    TOPSEL_STRETCHES_PER_UNIT = 4, /* of a sort by digits */
    TOPSEL_MAX_NOTED = 4096,
    TOPSEL_SHORTER_PLAN_DIVISOR = 8, /* of the axis, for a top-k plan's second strategy */

    TOPSEL_CELLS_PART =
        32, /* cells that are ranked together, while k is at least 8 for each part */
    TOPSEL_CELLS_GROUP = 128,
    TOPSEL_CELLS_MAX_TEAM = 512,
    TOPSEL_CELLS_MAX_MEMBERS = 16, /* in one cell */
    TOPSEL_CELLS_MAX_K = 170,
    TOPSEL_CELLS_MIN_TILE = 8192,

    TOPSEL_RADIX_NARROW_DIGIT = 8,
    TOPSEL_RADIX_WIDE_DIGIT = 11,
    TOPSEL_RADIX_IDLE_KEYS =
        8, /* for each work-item of a group that has a compute unit to itself */
    TOPSEL_RADIX_IDLE_ITEMS = 4,
    TOPSEL_RADIX_DOUBTFUL = 32,
    TOPSEL_RADIX_MAX_SORTED = 128,

    TOPSEL_SIEVE_SPARSE = 400, /* n / k above which the sample is by cells */
    TOPSEL_SIEVE_LONE_ITEMS = 512,
    TOPSEL_SIEVE_MAX_SAMPLES = 2048,
    TOPSEL_SIEVE_ITEMS_PER_SAMPLE = 29, /* listed ones that cost as much as one more sample */
    TOPSEL_SIEVE_KEYS_PER_SAMPLE = 32,

    TOPSEL_HANDS_GROUP = 128,       /* where rows are short */
    TOPSEL_HANDS_IDLE_ITEMS = 4096, /* for each compute unit */

    TOPSEL_BUCKETS_BUSY_KEYS = 16, /* for each work-item */

    TOPSEL_FUNNEL_MIN_POOL = 32, /* beyond k and a third */
    TOPSEL_FUNNEL_SAMPLE_PERCENT = 100,
    TOPSEL_FUNNEL_WHOLE_PERCENT = 200,   /* of a pool: a row this long is ranked whole, */
    TOPSEL_FUNNEL_IDLE_WHOLE = 4096,     /* or this long on an idle device */
    TOPSEL_FUNNEL_RESIDENT_ITEMS = 1024, /* work-items on a compute unit */
    TOPSEL_FUNNEL_MIN_KEYS = 16,         /* for each of them */
    TOPSEL_FUNNEL_WHOLE_ROW = 65536,     /* is not split; a longer one is, into pieces */
    TOPSEL_FUNNEL_MIN_PIECE = 4096,      /* of at least this, */
    TOPSEL_FUNNEL_MIN_SHARE = 16,        /* and of this many times k */

    TOPSEL_SORT_MIN_TILE = 512,
    TOPSEL_SORT_TILE_ROOTS = 8, /* a tile on an idle device, in square roots of the length */
    TOPSEL_SORT_BUCKET = 4096,
    TOPSEL_SORT_MIN_BUCKET = 1024,
    TOPSEL_SORT_PART = 16,          /* the least of a bucket's capacity for each run */
    TOPSEL_SORT_INNER_PERCENT = 75, /* of an even share of the ways, for levels before the last */
    TOPSEL_SORT_MIN_STEP = 25,      /* between samples */
    TOPSEL_SORT_MARGIN_TENTHS = 30, /* a bucket's spare room, in deviations of its size */
    TOPSEL_SORT_MARGINS = 4,        /* of those in its capacity, where the step is free */
    TOPSEL_SORT_DOUBLING_PERCENT = 45, /* of spare room, above which the capacity doubles */
    TOPSEL_SORT_CUTS_ITEMS = 8192,     /* for each compute unit, above which cuts have a launch */

    TOPSEL_OFFSETS_LONE_SHARE = 4, /* for each work-item, up to which one group clamps them all */
    TOPSEL_SEGMENTS_TILE = 4096,   /* twice the longest segment that counts as short */
    TOPSEL_SEGMENTS_SPARE = 16,    /* a tile over this is the usual longest */

    TOPSEL_COUNT_RUN = 1024,
    TOPSEL_COUNT_LEAST_PIECE = 8,
    TOPSEL_COUNT_STRETCH = 32, /* that one work-item counts over, at the least */

    TOPSEL_GROUP_LOCAL_BYTES = 1024, /* that a driver keeps for each resident group */
    TOPSEL_LINE_LEAST_DEPTH = 8,     /* elements that each work-item has local memory for */
    TOPSEL_TALLY_DEPTH = 32,
    TOPSEL_DIGITS_GROUP = 512,

    TOPSEL_SPLIT_GROUP = 256,
    TOPSEL_SPLIT_PART_GROUP = 512, /* where the row is in parts */
    TOPSEL_SPLIT_DRAW_GROUP = 128,
    TOPSEL_SPLIT_IDLE_DEPTH = 4, /* elements for each work-item of an idle device */
    TOPSEL_SPLIT_LEAST_TILE = 1024,
    /* A bucket's elements in each tile: the least, what a narrower group is worth, and what parts
     * are sized for. */
    TOPSEL_SPLIT_LEAST_SHARE = 4,
    TOPSEL_SPLIT_FAIR_SHARE = 8,
    TOPSEL_SPLIT_GOOD_SHARE = 14,
    /* A part's elements in each tile: the least for the widest groups, and for narrower ones. */
    TOPSEL_SPLIT_LEAST_RUN = 100,
    TOPSEL_SPLIT_GOOD_RUN = 70,
    TOPSEL_SPLIT_LEAST_SPACING = 40,  /* between samples */
    TOPSEL_SPLIT_FEWEST_SAMPLES = 16, /* for each bucket */
    TOPSEL_SPLIT_MOST_SAMPLES = 160,
    TOPSEL_SPLIT_PART_SAMPLES = 4096,
    TOPSEL_SPLIT_MARGIN_TENTHS = 45, /* a bucket's spare room, in deviations of its size */
    TOPSEL_SPLIT_THINNING_TURNS = 3, /* of tiles, above which splitters are copied out */

    /* The costs of the sorts of tensors, for each element unless they are a row's or a wait. */
    TOPSEL_STRIDED_COST = 140,
    TOPSEL_STAGED_COST = 65,
    TOPSEL_DEAL_COST = 43,
    TOPSEL_DEAL_WAIT_COST = 170000,
    TOPSEL_LINE_LEAST_PLACES = 220,
    TOPSEL_LINE_ROW_COST = 29000,
    TOPSEL_COUNT_READ_COST = 7,
    TOPSEL_COUNT_PAIR_TENTHS = 24,
    TOPSEL_COUNT_SEARCH_COST = 140,
    TOPSEL_SCATTERED_COST = 140,
    TOPSEL_SCATTER_WAIT_COST = 1200000,
    TOPSEL_DIGITS_ROW_COST = 1400000,
    TOPSEL_SPLIT_COST = 350,
    TOPSEL_SPLIT_ROW_COST = 2400000,
    TOPSEL_SPLIT_WAIT_COST = 2200000,

    TOPSEL_GATHER_GROUP = 256,
    TOPSEL_GATHER_IDLE_SCRAPS = 1024, /* for each compute unit, up to which a work-item has one */

    TOPSEL_FILTER_LEAST_TILE = 256,  /* scores */
    TOPSEL_FILTER_USUAL_TILE = 4096, /* from which a compute unit gets more than one */
    TOPSEL_FILTER_LONGEST_TILE = 65536,
    TOPSEL_FILTER_GROUPS = 4,          /* that a compute unit runs at once */
    TOPSEL_FILTER_SHARE_PERCENT = 112, /* leaves room for rounding the tiles down */
    TOPSEL_FILTER_FEW_CLASSES = 3,
    TOPSEL_FILTER_MAX_CELLS = 1024,
    TOPSEL_FILTER_DENSE_CELLS = 512,       /* in a tile, where most pass */
    TOPSEL_FILTER_PEAK_CELLS = 1024,       /* the same, where only peaks do */
    TOPSEL_FILTER_CACHED_SCORES = 3000000, /* more than these are read past the cache */

    TOPSEL_SHORTLIST_DIVISOR = 8,             /* a top-k is used if a cap keeps at most this part */
    TOPSEL_SHORTLIST_CACHED_RECORDS = 400000, /* with more, only the best are written */
    TOPSEL_SHORTLIST_KEYS = 8, /* for each possible candidate, the most that padding may make */

    TOPSEL_PICK_LEAST_STRANDS = 3,  /* for each result */
    TOPSEL_PICK_STRANDS = 6,        /* that are wanted for each, */
    TOPSEL_PICK_READ = 4096,        /* or as many as leave a group this many items to read */
    TOPSEL_PICK_SHARE = 10,         /* results for each group */
    TOPSEL_PICK_POOL_PERCENT = 130, /* of the results */
    TOPSEL_PICK_RECORD_COST = 1000, /* for each candidate that the filter deals into a strand */
    TOPSEL_PICK_READ_COST = 50,
    TOPSEL_PICK_SAVED_KEY_COST = 150, /* to clear it, write it and find the best */
    TOPSEL_PICK_SAVED_LAUNCHES = 4,

    TOPSEL_EMIT_SHARE = 4,    /* work-items for each slot */
    TOPSEL_LONE_SLOTS = 2048, /* the most results that a cap's group writes and pads */

    TOPSEL_WINDOW_SQUARE = 400000, /* of its size, for each compute unit that an image has */
    TOPSEL_WINDOW_LEAST = 1024,
    TOPSEL_WINDOW_STEP = 128,           /* by which one shrinks to fit the workspace */
    TOPSEL_WINDOW_WHOLE_PERCENT = 150,  /* a ranking this much longer is still one window */
    TOPSEL_WINDOW_COUNTED_PERCENT = 80, /* a list this much of one is ranked by counting */
    TOPSEL_WINDOW_PER_KEPT = 8,         /* places that windows cover for each box to be kept */
    TOPSEL_WINDOW_FILLED_PERCENT = 75,  /* the same for each slot, behind a threshold, */
    TOPSEL_WINDOW_MOST_IDLE = 8,        /* in at most this many windows */
    TOPSEL_WINDOW_OWN_RESULTS = 8192,   /* the most that the last window's group writes */
    TOPSEL_WINDOW_GROUP = 256,
    TOPSEL_WINDOW_GROUPS = 4, /* for each compute unit */
    TOPSEL_WINDOW_QUEUE = 2048,
    TOPSEL_WINDOW_SETTLE_SHARE = 2, /* members of a short window for each work-item */
    TOPSEL_WINDOW_TEAM = 8,
    TOPSEL_WINDOW_LEAST_VECTORS = 1, /* of rivals, for each member */
    TOPSEL_WINDOW_MOST_VECTORS = 32,

    /* The costs of NMS. */
    TOPSEL_WAVE_BOX_COST = 2500,  /* for each candidate, as the next two are */
    TOPSEL_WINDOW_BOX_COST = 400, /* to settle it */
    TOPSEL_MEMBER_COST = 9000,    /* to line it up and test its near pairs */
    TOPSEL_PAIR_COST = 5,

    TOPSEL_NMS_BLOCK = 128,
    TOPSEL_SERIAL_WAVE = 64,
    TOPSEL_IOU_SIDE = 128, /* at most the usual group */
    TOPSEL_IOU_MIN_SIDE = 16
};

#endif
