/* Keeps the best few of each group of candidates. One work-group takes each image. */
#include "results.h"
#include "tallies.h"

/* Moves the kept candidates to the front of the ranking, and returns how many there are. */
TOPSEL_FUNC uint32_t topsel_cap_groups(const topsel_ranking *ranking, uint32_t most_kept,
                                       const topsel_step_params *step, topsel_pointer table,
                                       const topsel_tallies *tallies) {
    uint32_t kept = ranking->size <= step->group_cap ? ranking->size : 0;
    for (uint32_t base = kept; base < ranking->size && kept < most_kept;
         base += TOPSEL_GROUP_SIZE) {
        uint32_t number = 0, group = TOPSEL_NO_GROUP;
        if (base + TOPSEL_LOCAL_ID < ranking->size) {
            number = (uint32_t)*topsel_ranked(ranking, base + TOPSEL_LOCAL_ID);
            group = (uint32_t)topsel_group_of(step->grouping, table, ranking->records[number].label,
                                              ranking->records[number].segment);
        }
        const bool stays =
            topsel_take_turn(tallies, group, step->group_cap, false) < step->group_cap;
        const topsel_prefix queue = topsel_group_scan(TOPSEL_SCAN_SUM, stays, tallies->scan);
        if (stays)
            *topsel_ranked(ranking, kept + queue.before) = number;
        kept += queue.total;
    }
    topsel_barrier_global();
    return TOPSEL_MIN(kept, most_kept);
}

TOPSEL_KERNEL void topsel_cap(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    const topsel_ranking ranking = topsel_begin_step(&params, &buffers, TOPSEL_GROUP_ID);
    const uint32_t groups = params.step.grouping.count;
    const topsel_tallies tallies =
        topsel_new_tallies(TOPSEL_AS(uint32_t, TOPSEL_AT(words)) + (uint64_t)ranking.image * groups,
                           groups, TOPSEL_ARENA);
    const uint32_t kept =
        topsel_cap_groups(&ranking, params.most_kept, &params.step, TOPSEL_AT(table), &tallies);
    topsel_end_step(&params, &buffers, &ranking, kept, TOPSEL_LOCAL_ID, TOPSEL_GROUP_SIZE);
}
