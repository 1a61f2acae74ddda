/* Keeps the best few of each group of candidates. One work-group takes each image. */
#include "compact.h"
#include "results.h"
#include "tallies.h"

TOPSEL_FUNC uint32_t topsel_capped_group(const topsel_step_params *step, topsel_pointer table,
                                         TOPSEL_GLOBAL const topsel_candidate *record) {
    return (uint32_t)topsel_group_of(step->grouping, table, record->label, record->segment);
}

/* Moves the kept candidates to the front of the ranking, and returns how many there are. */
TOPSEL_FUNC uint32_t topsel_cap_groups(const topsel_ranking *ranking, uint32_t most_kept,
                                       const topsel_step_params *step, topsel_pointer table,
                                       const topsel_tallies *tallies) {
    uint32_t kept = 0;
    for (uint32_t base = 0; base < ranking->size && kept < most_kept; base += TOPSEL_GROUP_SIZE) {
        uint32_t number = 0, group = TOPSEL_NO_GROUP;
        if (base + TOPSEL_LOCAL_ID < ranking->size) {
            number = (uint32_t)*topsel_ranked(ranking, base + TOPSEL_LOCAL_ID);
            group = topsel_capped_group(step, table, ranking->records + number);
        }
        const bool stays =
            topsel_take_turn(tallies, group, step->group_cap, false) < step->group_cap;
        kept = topsel_compact_wave(ranking, kept, stays, number, tallies->scan);
    }
    topsel_barrier_global();
    return TOPSEL_MIN(kept, most_kept);
}

/* Counts the groups in local memory, where some may share a tally. Ends in a barrier. */
TOPSEL_FUNC bool topsel_may_exceed_cap(const topsel_ranking *ranking,
                                       const topsel_step_params *step, topsel_pointer table,
                                       TOPSEL_LOCAL uint32_t *tallies) {
    TOPSEL_LOCAL uint32_t *exceeded = tallies + TOPSEL_GROUP_SIZE;
    tallies[TOPSEL_LOCAL_ID] = 0;
    if (TOPSEL_LOCAL_ID == 1)
        *exceeded = 0;
    topsel_barrier();
    TOPSEL_NO_UNROLL
    for (uint32_t place = TOPSEL_LOCAL_ID; place < ranking->size; place += TOPSEL_GROUP_SIZE) {
        const uint32_t group =
            topsel_capped_group(step, table, topsel_ranked_record(ranking, place));
        if (topsel_atomic_add(tallies + (group & (TOPSEL_GROUP_SIZE - 1)), 1U) == step->group_cap)
            topsel_atomic_or(exceeded, 1U);
    }
    topsel_barrier();
    const bool may = *exceeded;
    topsel_barrier();
    return may;
}

TOPSEL_KERNEL void topsel_cap(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    const topsel_ranking ranking = topsel_begin_step(&params, &buffers, TOPSEL_GROUP_ID, true);
    uint32_t kept = TOPSEL_MIN(ranking.size, params.most_kept);
    /* A list that is ranked by counting is capped as it is counted. */
    bool cuts = ranking.size > TOPSEL_MAX(params.step.group_cap, params.window.counted);
    if (cuts && ranking.size <= (uint64_t)params.step.group_cap * params.step.grouping.count)
        cuts = topsel_may_exceed_cap(&ranking, &params.step, TOPSEL_AT(table),
                                     TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA));
    if (cuts) {
        const uint32_t groups = params.step.grouping.count;
        const topsel_tallies tallies = topsel_new_tallies(TOPSEL_AS(uint32_t, TOPSEL_SLICE(words)) +
                                                              (uint64_t)ranking.image * groups,
                                                          groups, TOPSEL_ARENA);
        kept =
            topsel_cap_groups(&ranking, params.most_kept, &params.step, TOPSEL_AT(table), &tallies);
    }
    topsel_end_step(&params, &buffers, &ranking, kept, TOPSEL_LOCAL_ID, TOPSEL_GROUP_SIZE);
}
