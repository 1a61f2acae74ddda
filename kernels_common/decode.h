/* From a row's raw numbers to its box. docs/heads.md gives the formulas. */
#ifndef TOPSEL_DECODE_H
#define TOPSEL_DECODE_H

#include "head_params.h"

enum { TOPSEL_X, TOPSEL_Y, TOPSEL_Z, TOPSEL_DX, TOPSEL_DY, TOPSEL_DZ, TOPSEL_YAW };

/* centre = (t + shift) * step + origin, and a size is a multiple of the unit. */
typedef struct {
    float shift[3], step[3], origin[3], unit[3];
} topsel_frame;

TOPSEL_FUNC topsel_frame topsel_anchor_frame(const float *anchor, uint32_t flags) {
    topsel_frame frame;
    TOPSEL_UNROLL
    for (int i = 0; i < 3; ++i) {
        const bool corner = i < 2 && (flags & TOPSEL_HEAD_CORNER_ANCHORS);
        const bool bottom = i == 2 && (flags & TOPSEL_HEAD_BOTTOM_ANCHORS);
        const float size = corner ? anchor[TOPSEL_DX + i] - anchor[i] : anchor[TOPSEL_DX + i];
        frame.shift[i] = 0.0F;
        frame.step[i] = frame.unit[i] = size;
        frame.origin[i] = corner || bottom ? anchor[i] + size * 0.5F : anchor[i];
    }
    if (flags & TOPSEL_HEAD_DIAGONAL)
        frame.step[0] = frame.step[1] =
            topsel_sqrt(topsel_sum_of_squares(frame.unit[0], frame.unit[1]));
    return frame;
}

TOPSEL_FUNC topsel_frame topsel_cell_frame(TOPSEL_LOCAL const topsel_head_segment *segment,
                                           uint32_t row, uint32_t line, uint32_t flags) {
    topsel_frame frame = {{0.0F, 0.0F, 0.0F},
                          {segment->cell[0], segment->cell[1], 1.0F},
                          {segment->origin[0], segment->origin[1], 0.0F},
                          {segment->unit, segment->unit, segment->unit}};
    if (flags & TOPSEL_HEAD_GRID) {
        frame.shift[0] = (float)(row - line * segment->grid_width);
        frame.shift[1] = (float)line;
    }
    return frame;
}

TOPSEL_FUNC topsel_box topsel_decode_corners(const float *t, const float *anchor,
                                             const topsel_frame *frame, uint32_t flags) {
    topsel_box box = {{0}};
    TOPSEL_UNROLL
    for (int i = 0; i < 2; ++i) {
        const float low = t[i], high = t[TOPSEL_DX + i], half_size = frame->unit[i] * 0.5F;
        if (!(flags & TOPSEL_HEAD_ANCHORS)) {
            box.at[i] = (low + frame->shift[i]) * frame->step[i] + frame->origin[i];
            box.at[2 + i] = (high + frame->shift[i]) * frame->step[i] + frame->origin[i];
        } else if (flags & TOPSEL_HEAD_CORNER_ANCHORS) {
            box.at[i] = low + anchor[i];
            box.at[2 + i] = high + anchor[TOPSEL_DX + i];
        } else {
            box.at[i] = low + (anchor[i] - half_size);
            box.at[2 + i] = high + (anchor[i] + half_size);
        }
    }
    return box;
}

TOPSEL_FUNC float topsel_decode_yaw(const topsel_filter_params *params, uint32_t bin,
                                    const float *values) {
    float yaw = params->flags & TOPSEL_HEAD_SINCOS
                    ? topsel_atan2(values[TOPSEL_YAW], values[TOPSEL_VALUE_YAW_COS])
                    : values[TOPSEL_YAW] + values[TOPSEL_VALUE_ANCHOR + TOPSEL_YAW];
    if ((params->flags & TOPSEL_HEAD_FLIP) && bin == 0)
        yaw += TOPSEL_PI;
    if (params->flags & TOPSEL_HEAD_BINS) {
        const float period = params->bin_period, turned = yaw - params->bin_offset;
        const float periods = floor(topsel_divide(turned, period) + params->bin_limit);
        yaw = turned - periods * period + params->bin_offset + (float)bin * period;
    }
    return params->yaw_map[0] * yaw + params->yaw_map[1];
}

TOPSEL_FUNC void topsel_decode_axis(const topsel_filter_params *params, const topsel_frame *frame,
                                    const float *t, int axis, float *centre, float *size) {
    const float raw = t[TOPSEL_DX + axis];
    centre[axis] = (t[axis] + frame->shift[axis]) * frame->step[axis] + frame->origin[axis];
    size[axis] =
        (params->flags & TOPSEL_HEAD_EXP ? topsel_exp(TOPSEL_MIN(raw, params->clamp)) : raw) *
        frame->unit[axis];
}

/* `values` is indexed by TOPSEL_VALUE_*, and is changed. A 3D box has its centre's z. */
TOPSEL_FUNC topsel_box topsel_decode(const topsel_filter_params *params,
                                     TOPSEL_LOCAL const topsel_head_segment *segment, uint32_t row,
                                     uint32_t line, uint32_t bin, float *values) {
    const uint32_t flags = params->flags;
    float *t = values + TOPSEL_VALUE_BOX;
    const float *anchor = values + TOPSEL_VALUE_ANCHOR;
    if (flags & TOPSEL_HEAD_WEIGHTED) {
        TOPSEL_UNROLL
        for (int i = 0; i < 2; ++i) {
            t[i] = topsel_divide(t[i], params->weights[i]);
            t[TOPSEL_DX + i] = topsel_divide(t[TOPSEL_DX + i], params->weights[2 + i]);
        }
    }
    const topsel_frame frame = flags & TOPSEL_HEAD_ANCHORS
                                   ? topsel_anchor_frame(anchor, flags)
                                   : topsel_cell_frame(segment, row, line, flags);
    if (flags & TOPSEL_HEAD_CORNERS)
        return topsel_decode_corners(t, anchor, &frame, flags);

    float centre[3], size[3];
    TOPSEL_UNROLL
    for (int i = 0; i < 2; ++i)
        topsel_decode_axis(params, &frame, t, i, centre, size);
    if (params->box_width == TOPSEL_BOX_2D) {
        const topsel_box upright = {{centre[0] - size[0] * 0.5F, centre[1] - size[1] * 0.5F,
                                     centre[0] + size[0] * 0.5F, centre[1] + size[1] * 0.5F}};
        return upright;
    }
    const float yaw = topsel_decode_yaw(params, bin, values);
    if (params->box_width == TOPSEL_BOX_ROTATED) {
        const topsel_box rotated = {{centre[0], centre[1], size[0], size[1], yaw}};
        return rotated;
    }
    topsel_decode_axis(params, &frame, t, TOPSEL_Z, centre, size);
    const topsel_box solid = {{centre[0], centre[1], centre[2], size[0], size[1], size[2], yaw}};
    return solid;
}

#endif
