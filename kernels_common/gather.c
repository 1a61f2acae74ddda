/* Gather of whole rows from several tables. */
#include "gather_params.h"
#include "memory.h"

TOPSEL_FUNC void topsel_gather_table_rows(const topsel_gather_params *params,
                                          const topsel_gather_table *table, topsel_pointer indices,
                                          topsel_pointer from, topsel_pointer to) {
    const uint64_t scraps = (uint64_t)params->batch * params->picks * table->row_scraps;
    for (uint64_t scrap = (uint64_t)TOPSEL_GROUP_ID * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID;
         scrap < scraps; scrap += (uint64_t)TOPSEL_GROUP_COUNT * TOPSEL_GROUP_SIZE) {
        const uint64_t row = scrap / table->row_scraps, within = scrap - row * table->row_scraps;
        const int64_t image = (int64_t)(row / params->picks);
        const int64_t pick = (int64_t)row - image * params->picks;
        const int64_t index = topsel_load_index(
            indices + (image * params->index_batch_stride + pick * params->index_pick_stride),
            params->index_bytes);
        uint64_t run = table->dims ? within / table->run_scraps : 0;
        const uint64_t byte = (within - run * table->run_scraps) * table->scrap_bytes;
        int64_t source = image * table->from.batch + (int64_t)byte;
        int64_t target = image * table->to.batch + pick * table->to.row + (int64_t)byte;
        TOPSEL_UNROLL
        for (uint32_t d = 0; d < TOPSEL_GATHER_DIMS; ++d) {
            if (d < table->dims) {
                source += (int64_t)(run % table->size[d]) * table->from.inner[d];
                target += (int64_t)(run % table->size[d]) * table->to.inner[d];
                run /= table->size[d];
            }
        }
        const bool found = index >= 0 && index < table->rows;
        topsel_copy(to + target, found ? from + (source + index * table->from.row) : 0,
                    table->scrap_bytes);
    }
}

TOPSEL_KERNEL void topsel_gather(TOPSEL_PARAMS(topsel_gather_params) params, TOPSEL_BUFFER(indices),
                                 TOPSEL_BUFFER(from0), TOPSEL_BUFFER(to0), TOPSEL_BUFFER(from1),
                                 TOPSEL_BUFFER(to1), TOPSEL_BUFFER(from2), TOPSEL_BUFFER(to2),
                                 TOPSEL_BUFFER(from3), TOPSEL_BUFFER(to3), TOPSEL_ARENA_ARGUMENT) {
    const topsel_pointer indices = TOPSEL_AT(indices);
    topsel_gather_table_rows(&params, &params.tables[0], indices, TOPSEL_AT(from0), TOPSEL_AT(to0));
    topsel_gather_table_rows(&params, &params.tables[1], indices, TOPSEL_AT(from1), TOPSEL_AT(to1));
    topsel_gather_table_rows(&params, &params.tables[2], indices, TOPSEL_AT(from2), TOPSEL_AT(to2));
    topsel_gather_table_rows(&params, &params.tables[3], indices, TOPSEL_AT(from3), TOPSEL_AT(to3));
}
