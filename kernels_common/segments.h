/* The segments of a sort. Elements never leave theirs, so a place tells its segment at any stage.
 * Those before the first offset, and those after the last, each count as one more. */
#ifndef TOPSEL_SEGMENTS_H
#define TOPSEL_SEGMENTS_H

#include "rows.h"

typedef struct {
    uint32_t begin, end;
} topsel_range;

/* How many offsets are at or before `index`, given that the answer is within `numbers`, ends
 * included. An index of a sample stands for the place that it was taken from. */
TOPSEL_FUNC uint32_t topsel_segment_number(const topsel_rank_params *params,
                                           const topsel_rank_buffers *buffers, uint32_t index,
                                           topsel_range numbers) {
    while (numbers.begin < numbers.end) {
        const uint32_t middle = numbers.begin + (numbers.end - numbers.begin) / 2;
        if (TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_OFFSETS])[middle] <=
            index * params->thinning)
            numbers.begin = middle + 1;
        else
            numbers.end = middle;
    }
    return numbers.begin;
}

TOPSEL_FUNC topsel_range topsel_all_segments(const topsel_rank_params *params) {
    const topsel_range numbers = {0, params->offset_count};
    return numbers;
}

TOPSEL_FUNC uint32_t topsel_clamp_to(topsel_range range, uint32_t value) {
    return TOPSEL_MIN(TOPSEL_MAX(value, range.begin), range.end);
}

/* The part of `within` that is in a segment. If there is none, the end of it that is nearest. */
TOPSEL_FUNC topsel_range topsel_segment_part(const topsel_rank_params *params,
                                             const topsel_rank_buffers *buffers, uint32_t number,
                                             topsel_range within) {
    TOPSEL_GLOBAL const uint32_t *offsets = TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_OFFSETS]);
    topsel_range part = {number ? offsets[number - 1] : 0,
                         number < params->offset_count ? offsets[number] : ~0U};
    if (params->thinning > 1) {
        part.begin = topsel_ceil_div(part.begin, params->thinning);
        part.end = topsel_ceil_div(part.end, params->thinning);
    }
    part.begin = topsel_clamp_to(within, part.begin);
    part.end = topsel_clamp_to(within, part.end);
    return part;
}

#endif
