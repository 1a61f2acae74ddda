/* The tuned numbers of NMS and detection. None changes a result. */
#ifndef TOPSEL_TUNING_BOXES_H
#define TOPSEL_TUNING_BOXES_H

#include "tuning.h"

enum {
    TOPSEL_FILTER_LEAST_TILE = 256,  /* scores */
    TOPSEL_FILTER_USUAL_TILE = 2048, /* from which a compute unit gets more than one */
    TOPSEL_FILTER_LONGEST_TILE = 65536,
    TOPSEL_FILTER_GROUPS = 4,          /* that a compute unit runs at once */
    TOPSEL_FILTER_SHARE_PERCENT = 106, /* leaves room for rounding the tiles down */
    TOPSEL_FILTER_FEW_CLASSES = 3,

    TOPSEL_LONE_SLOTS = 2048, /* the most results that a cap's group writes and pads */

    TOPSEL_WINDOW_SQUARE = 400000, /* of its size, for each compute unit that an image has */
    TOPSEL_WINDOW_LEAST = 1024,
    TOPSEL_WINDOW_WHOLE_PERCENT = 150,  /* a ranking this much longer is still one window */
    TOPSEL_WINDOW_COUNTED_PERCENT = 80, /* a list this much of one is ranked by counting */
    TOPSEL_WINDOW_PER_KEPT = 8,         /* places that windows cover for each box to be kept */
    TOPSEL_WINDOW_OWN_RESULTS = 8192,   /* the most that the last window's group writes */
    TOPSEL_WINDOW_GROUP = 256,
    TOPSEL_WINDOW_GROUPS = 4, /* for each compute unit */
    TOPSEL_WINDOW_QUEUE = 2048,
    TOPSEL_WINDOW_SETTLE_SHARE = 2, /* members of a short window for each work-item */
    TOPSEL_WINDOW_TEAM = 8,
    TOPSEL_WINDOW_LEAST_VECTORS = 2, /* of rivals, for each member */
    TOPSEL_WINDOW_MOST_VECTORS = 32,

    /* Costs, as in tuning.h. */
    TOPSEL_WAVE_BOX_COST = 2500,  /* for each candidate, as the next two are */
    TOPSEL_WINDOW_BOX_COST = 400, /* to settle it */
    TOPSEL_MEMBER_COST = 9000,    /* to line it up and test its near pairs */
    TOPSEL_PAIR_COST = 5
};

#endif
