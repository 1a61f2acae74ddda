/* Splitters are every so many of a row's sorted samples. Splitter i divides the part or the segment
 * that has place (i + 1) * bin_span. It has a place as well as a key, so that it divides ties. */
#ifndef TOPSEL_SPLITTERS_H
#define TOPSEL_SPLITTERS_H

#include "segments.h"

TOPSEL_FUNC uint32_t topsel_splitters_before(const topsel_split_params *split, uint32_t place) {
    return place ? (place - 1) / split->bin_span : 0;
}

/* Divides, but spares the usual case of a first row or part the cost. */
TOPSEL_FUNC uint32_t topsel_quotient(uint32_t number, uint32_t divisor) {
    return number < divisor ? 0 : number / divisor;
}

/* A group's share of the work: one of the tiles or buckets of a part of a row. */
typedef struct {
    uint32_t row, number;
    topsel_range places, splitters; /* the part's */
    /* Where the part's table starts. It has each tile's start of the first bin, then of the next,
     * and last their ends. */
    uint64_t table;
} topsel_duty;

/* Each part has this many `groups`. One that is longer than was allowed for has only its first
 * splitters. Where all segments are short, it is empty. */
TOPSEL_FUNC topsel_duty topsel_take_duty(const topsel_rank_params *params,
                                         const topsel_rank_buffers *buffers, uint32_t groups) {
    const topsel_split_params *split = &params->how.split;
    const uint32_t part = topsel_quotient(TOPSEL_GROUP_ID, groups);
    topsel_duty duty = {part,
                        TOPSEL_GROUP_ID - part * groups,
                        {0, params->length},
                        {0, split->bins - 1},
                        (uint64_t)part * (split->tiles * (split->bins + 1))};
    if (topsel_are_short_segments(params, buffers)) {
        duty.places.end = 0;
    } else if (split->parts > 1) {
        duty.row = topsel_quotient(part, split->parts);
        TOPSEL_GLOBAL const uint32_t *start =
            TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_PART_STARTS]) + (part + duty.row);
        duty.places.begin = start[0];
        duty.places.end = start[1];
        duty.splitters.begin = topsel_splitters_before(split, duty.places.begin);
        duty.splitters.end = TOPSEL_MIN(topsel_splitters_before(split, duty.places.end),
                                        duty.splitters.begin + split->bins - 1);
    }
    return duty;
}

#endif
