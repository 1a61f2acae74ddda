/* The segments of a sort. Elements never leave theirs, so a place tells its segment at any stage.
 * Each one before the first offset, or from the last on, is a segment by itself. */
#ifndef TOPSEL_SEGMENTS_H
#define TOPSEL_SEGMENTS_H

#include "rows.h"

typedef struct {
    uint32_t begin, end;
} topsel_range;

/* How many offsets are at or before `place`, given that the answer is within `numbers`, ends
 * included. */
TOPSEL_FUNC uint32_t topsel_offsets_up_to(TOPSEL_GLOBAL const uint32_t *offsets, uint32_t place,
                                          topsel_range numbers) {
    while (numbers.begin < numbers.end) {
        const uint32_t middle = numbers.begin + (numbers.end - numbers.begin) / 2;
        if (offsets[middle] <= place)
            numbers.begin = middle + 1;
        else
            numbers.end = middle;
    }
    return numbers.begin;
}

/* The numbers of the first and last segments that lie near `index`. An index of a sample stands for
 * the place that it was taken from. */
TOPSEL_FUNC topsel_range topsel_segments_near(const topsel_rank_params *params,
                                              const topsel_rank_buffers *buffers, uint32_t index) {
    const uint32_t before = TOPSEL_MIN(index * params->thinning >> params->post_shift,
                                       topsel_last_signpost(params->offset_count) - 1);
    TOPSEL_GLOBAL const uint32_t *post =
        TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_OFFSETS]) + (params->offset_count + 1 + before);
    const topsel_range numbers = {post[0], post[1]};
    return numbers;
}

/* It follows the offsets. */
TOPSEL_FUNC uint32_t topsel_longest_segment(const topsel_rank_params *params,
                                            const topsel_rank_buffers *buffers) {
    return TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_OFFSETS])[params->offset_count];
}

TOPSEL_FUNC bool topsel_are_short_segments(const topsel_rank_params *params,
                                           const topsel_rank_buffers *buffers) {
    return params->short_segment &&
           topsel_longest_segment(params, buffers) <= params->short_segment;
}

TOPSEL_FUNC uint32_t topsel_clamp_to(topsel_range range, uint32_t value) {
    return TOPSEL_MIN(TOPSEL_MAX(value, range.begin), range.end);
}

/* The segment of `index`, which has this number. */
TOPSEL_FUNC topsel_range topsel_numbered_segment(const topsel_rank_params *params,
                                                 const topsel_rank_buffers *buffers, uint32_t index,
                                                 uint32_t number) {
    TOPSEL_GLOBAL const uint32_t *offsets = TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_OFFSETS]);
    topsel_range segment = {index, index + 1};
    if (number == 0 || number >= params->offset_count)
        return segment;
    segment.begin = offsets[number - 1];
    segment.end = offsets[number];
    if (params->thinning > 1) {
        segment.begin = topsel_ceil_div(segment.begin, params->thinning);
        segment.end = topsel_ceil_div(segment.end, params->thinning);
    }
    return segment;
}

TOPSEL_FUNC topsel_range topsel_segment_of(const topsel_rank_params *params,
                                           const topsel_rank_buffers *buffers, uint32_t index) {
    const uint32_t number = topsel_offsets_up_to(
        TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_OFFSETS]), index * params->thinning,
        topsel_segments_near(params, buffers, index));
    return topsel_numbered_segment(params, buffers, index, number);
}

/* The part of `within` that is in a segment. If there is none, the end of it that is nearest. */
TOPSEL_FUNC topsel_range topsel_part_in(topsel_range within, topsel_range segment) {
    const topsel_range part = {topsel_clamp_to(within, segment.begin),
                               topsel_clamp_to(within, segment.end)};
    return part;
}

#endif
