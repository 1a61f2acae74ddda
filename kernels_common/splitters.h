/* Splitters are every so many of a row's sorted samples. Splitter i divides the part or the segment
 * that has place (i + 1) * bin_span. It has a place as well as a key, so that it divides ties. */
#ifndef TOPSEL_SPLITTERS_H
#define TOPSEL_SPLITTERS_H

#include "segments.h"

TOPSEL_FUNC uint32_t topsel_splitters_before(const topsel_split_params *split, uint32_t place) {
    return place ? (place - 1) / split->bin_span : 0;
}

typedef struct {
    topsel_range places, splitters;
    uint64_t table; /* where its tiles' rows start, each of bins + 1 entries */
} topsel_part;

/* A part that is longer than was allowed for has only its first splitters. */
TOPSEL_FUNC topsel_part topsel_open_part(const topsel_rank_params *params,
                                         const topsel_rank_buffers *buffers, uint64_t row,
                                         uint32_t number) {
    const topsel_split_params *split = &params->split;
    topsel_part part = {{0, params->length},
                        {0, split->bins - 1},
                        (row * split->parts + number) * split->tiles * (split->bins + 1)};
    if (split->parts > 1) {
        TOPSEL_GLOBAL const uint32_t *starts =
            TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_PART_STARTS]) + row * (split->parts + 1);
        part.places.begin = starts[number];
        part.places.end = starts[number + 1];
        part.splitters.begin = topsel_splitters_before(split, part.places.begin);
        part.splitters.end = TOPSEL_MIN(topsel_splitters_before(split, part.places.end),
                                        part.splitters.begin + split->bins - 1);
    }
    return part;
}

#endif
