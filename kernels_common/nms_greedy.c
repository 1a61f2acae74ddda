/* Greedy NMS with any options. */
#include "greedy.h"

TOPSEL_KERNEL void topsel_nms_greedy(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    topsel_greedy_step(&params, &params.step, &buffers, TOPSEL_ARENA);
}
