/* Fast NMS in linear memory, one group for each image. Each wave of candidates enters the spatial
 * index, and then each of them looks there for a better one that it conflicts with. A ranking
 * that fits in the step's window has its conflicts found already. */
#include "compact.h"
#include "window.h"

/* Moves the kept candidates to the front of the ranking, and returns how many there are. */
TOPSEL_FUNC uint32_t topsel_suppress_fast(const topsel_ranking *ranking, uint32_t most_kept,
                                          const topsel_step_params *step, topsel_pointer table,
                                          const topsel_window *window,
                                          const topsel_kept_index *index,
                                          TOPSEL_LOCAL uint32_t *scan) {
    const bool compared = window->members == ranking->size;
    uint32_t kept = 0;
    if (!compared)
        topsel_empty_index(index, window->members);
    topsel_barrier_global();
    for (uint32_t base = 0; base < ranking->size && kept < most_kept; base += TOPSEL_GROUP_SIZE) {
        const uint32_t place = TOPSEL_MIN(base + TOPSEL_LOCAL_ID, ranking->size - 1);
        const uint32_t number =
            compared ? window->numbers[place] : (uint32_t)*topsel_ranked(ranking, place);
        bool alive = base + TOPSEL_LOCAL_ID < ranking->size;
        topsel_overlap_rule rule = step->rule;
        topsel_shape shape = {{0, 0, 0, 0}, 0, 0, 0, 0, 0, 0, 0};
        if (compared) {
            alive &= !window->summaries[place];
        } else if (alive) {
            shape = topsel_candidate_shape(step, table, ranking->records + number, &rule);
            topsel_index_add(index, place, &shape, rule);
        }
        topsel_barrier_global();
        if (alive && place && !compared)
            alive = !topsel_index_conflicts(index, place, true, &shape, rule, 0, 1);
        kept = topsel_compact_wave(ranking, kept, alive, number, scan);
        topsel_barrier_global();
    }
    return TOPSEL_MIN(kept, most_kept);
}

TOPSEL_KERNEL void topsel_nms_fast(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    const topsel_wave_arena arena = params.arena;
    const topsel_ranking ranking = topsel_begin_step(&params, &buffers, TOPSEL_GROUP_ID, true);
    const topsel_kept_index index =
        topsel_open_index(&params, &buffers, &ranking, TOPSEL_ARENA + arena.levels);
    const topsel_window window = topsel_open_window(&params, &buffers, &ranking);
    const uint32_t kept =
        topsel_suppress_fast(&ranking, params.most_kept, &params.step, TOPSEL_AT(table), &window,
                             &index, TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA + arena.scan));
    topsel_end_step(&params, &buffers, &ranking, kept, TOPSEL_LOCAL_ID, TOPSEL_GROUP_SIZE);
}
