/* Greedy NMS by plain rotated IoU, which spares the registers of the other options. */
#include "greedy.h"

TOPSEL_KERNEL void topsel_nms_rotated(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    const topsel_step_params step = topsel_plain_step(params.step, TOPSEL_BY_ROTATED_IOU);
    topsel_greedy_step(&params, &step, &buffers, TOPSEL_ARENA);
}
