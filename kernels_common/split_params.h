/* What the kernels of a splitting sort are told, beside the tensors. */
#ifndef TOPSEL_SPLIT_PARAMS_H
#define TOPSEL_SPLIT_PARAMS_H

#include "basics.h"

enum {
    TOPSEL_LINE_DEPTH = 16, /* words of the line for each work-item, at most */
    TOPSEL_SLOT_BITS = 14,  /* the low ones of a word, which number its element */
    TOPSEL_MAX_DIGIT_BITS = (32 - TOPSEL_SLOT_BITS) / 2,
    TOPSEL_SPARE_POSTS = 16,     /* that the shortest search may probe */
    TOPSEL_MOST_SPLITTERS = 1958 /* that a search tells apart */
};

enum { TOPSEL_STRETCH_DIGIT_BITS = 8 }; /* of a solo scatter, which keeps a bin in a byte */

/* What a split does with a tile, once each element has its bin. */
enum {
    TOPSEL_SPLIT_COPIES,   /* there is one bin */
    TOPSEL_SPLIT_SCATTERS, /* moves each bin to where the summed tallies say */
    TOPSEL_SPLIT_IN_TILE   /* orders the tile by bin, and notes where each starts */
};

/* The arena starts with words that a group works out together, and then the bounds of a slice. */
enum { TOPSEL_SPLIT_FACTS_BYTES = 32, TOPSEL_SLICE_BOUNDS_BYTES = 48 };

typedef struct {
    uint32_t scan, keys, values, line, counters, own;
} topsel_line_arena;

/* A row is cut into parts, which an earlier split has put in order, and a part into tiles. */
typedef struct {
    uint32_t mode;
    uint32_t parts;
    uint32_t tile, tiles; /* its length, and how many of a part's the table has room for */
    uint32_t bins;        /* of a part, at most */
    uint32_t bin_span;    /* the places that a splitter stands for; 0 if bins are digits */
    uint32_t digit_shift;
    uint32_t ahead; /* the places from a group's elements to those that it prefetches */
    topsel_line_arena arena;
} topsel_split_params;

/* Each pair of waves has a word for each bin. Bins are an odd number of words apart, so that they
 * use different banks. */
TOPSEL_FUNC uint32_t topsel_counter_bytes(uint32_t group_size, uint32_t bins) {
    return (group_size / 64 | 1) * bins * 4;
}

#endif
