/* The results of a head with no suppression. */
#include "results.h"

TOPSEL_KERNEL void topsel_emit(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    const topsel_ranking ranking =
        topsel_open_ranking(&params, &buffers, TOPSEL_GROUP_ID / params.workers);
    topsel_write_results(&params, &buffers, &ranking,
                         TOPSEL_MIN(ranking.passed, topsel_most_kept(&params)),
                         TOPSEL_GROUP_ID % params.workers * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID,
                         params.workers * TOPSEL_GROUP_SIZE);
}
