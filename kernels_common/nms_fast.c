/* Fast NMS in linear memory, one group for each image. Each wave of candidates enters the spatial
 * index, and then each of them looks there for a better one that it conflicts with. */
#include "collectives.h"
#include "kept_index.h"

/* Moves the kept candidates to the front of the ranking, and returns how many there are. */
TOPSEL_FUNC uint32_t topsel_suppress_fast(const topsel_ranking *ranking, uint32_t most_kept,
                                          const topsel_step_params *step, topsel_pointer table,
                                          const topsel_kept_index *index,
                                          TOPSEL_LOCAL uint32_t *scan) {
    uint32_t kept = 0;
    topsel_barrier_global();
    for (uint32_t base = 0; base < ranking->size && kept < most_kept; base += TOPSEL_GROUP_SIZE) {
        const uint32_t place = base + TOPSEL_LOCAL_ID;
        const uint64_t number = *topsel_ranked(ranking, TOPSEL_MIN(place, ranking->size - 1));
        topsel_overlap_rule rule;
        const topsel_shape shape =
            topsel_candidate_shape(step, table, ranking->records + (uint32_t)number, &rule);
        if (place < ranking->size)
            topsel_index_add(index, place, &shape, rule);
        topsel_barrier_global();
        const bool alive = place < ranking->size &&
                           !(place && topsel_index_conflicts(index, place, true, &shape, rule));
        const topsel_prefix queue = topsel_group_scan(TOPSEL_SCAN_SUM, alive, scan);
        if (alive)
            *topsel_ranked(ranking, kept + queue.before) = number;
        kept += queue.total;
        topsel_barrier_global();
    }
    return TOPSEL_MIN(kept, most_kept);
}

TOPSEL_KERNEL void topsel_nms_fast(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    const topsel_wave_arena arena = topsel_wave_layout(0, TOPSEL_GROUP_SIZE);
    const topsel_ranking ranking = topsel_begin_step(&params, &buffers, TOPSEL_GROUP_ID);
    const topsel_kept_index index =
        topsel_new_index(&buffers, &ranking, params.max_in, TOPSEL_ARENA + arena.levels);
    const uint32_t kept =
        topsel_suppress_fast(&ranking, params.most_kept, &params.step, TOPSEL_AT(table), &index,
                             TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA + arena.scan));
    topsel_end_step(&params, &buffers, &ranking, kept, TOPSEL_LOCAL_ID, TOPSEL_GROUP_SIZE);
}
