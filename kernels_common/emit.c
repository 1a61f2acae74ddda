/* The results of a head with no suppression. */
#include "results.h"

TOPSEL_KERNEL void topsel_emit(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    const topsel_ranking ranking =
        topsel_begin_step(&params, &buffers, topsel_shared_image(params.workers), true);
    topsel_end_step(&params, &buffers, &ranking, TOPSEL_MIN(ranking.size, params.most_kept),
                    TOPSEL_GROUP_ID % params.workers * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID,
                    params.workers * TOPSEL_GROUP_SIZE);
}
