/* Counts off the members of each group of candidates, a wave at a time and in rank order. */
#ifndef TOPSEL_TALLIES_H
#define TOPSEL_TALLIES_H

#include "collectives.h"
#include "ranking.h"

#define TOPSEL_NO_GROUP 0xFFFFFFFFU

typedef struct {
    TOPSEL_GLOBAL uint32_t *counts; /* for each group */
    TOPSEL_LOCAL uint32_t *wave, *scan;
} topsel_tallies;

/* All zero. `arena` has topsel_tally_bytes(). Ends in a barrier. */
TOPSEL_FUNC topsel_tallies topsel_new_tallies(TOPSEL_GLOBAL uint32_t *counts, uint32_t groups,
                                              TOPSEL_LOCAL uint8_t *arena) {
    const topsel_tallies tallies = {counts, TOPSEL_AS_LOCAL(uint32_t, arena),
                                    TOPSEL_AS_LOCAL(uint32_t, arena) + TOPSEL_GROUP_SIZE};
    for (uint32_t group = TOPSEL_LOCAL_ID; group < groups; group += TOPSEL_GROUP_SIZE)
        counts[group] = 0;
    topsel_barrier_global();
    return tallies;
}

/* The group's tally when this work-item's turn comes; `cap` for TOPSEL_NO_GROUP. Unless `exact`,
 * only its side of the cap is right, which spares all but one wave of each group the counting.
 * The next call must follow a barrier. */
TOPSEL_FUNC uint32_t topsel_take_turn(const topsel_tallies *tallies, uint32_t group, uint32_t cap,
                                      bool exact) {
    uint32_t turn = group == TOPSEL_NO_GROUP ? cap : tallies->counts[group];
    tallies->wave[TOPSEL_LOCAL_ID] = group;
    topsel_barrier_global();
    if (turn < cap)
        topsel_atomic_add(tallies->counts + group, 1U);
    topsel_barrier_global();
    if (turn < cap && (exact || tallies->counts[group] > cap)) {
        TOPSEL_UNROLL_BY_EIGHT
        for (uint32_t i = 0; i < TOPSEL_LOCAL_ID; ++i)
            turn += tallies->wave[i] == group;
    }
    return turn;
}

#endif
