/* Shortens a ranking in place, a wave of one candidate for each work-item at a time. */
#ifndef TOPSEL_COMPACT_H
#define TOPSEL_COMPACT_H

#include "collectives.h"
#include "ranking.h"

/* Moves the candidates that stay up to the `kept` before them, and returns how many there then are.
 * A global barrier must follow the reading of the wave's numbers. */
TOPSEL_FUNC uint32_t topsel_compact_wave(const topsel_ranking *ranking, uint32_t kept, bool stays,
                                         uint32_t number, TOPSEL_LOCAL uint32_t *scan) {
    const topsel_prefix queue = topsel_group_scan(TOPSEL_SCAN_SUM, stays, scan);
    if (stays)
        *topsel_ranked(ranking, kept + queue.before) = number;
    return kept + queue.total;
}

#endif
