/* Seating and costing the kernels that rank items in their work-items' hands. */
#ifndef TOPSEL_HANDS_H
#define TOPSEL_HANDS_H

#include "rank_job.h"

typedef struct {
    uint32_t narrow_size; /* of a hand of one-word items */
    /* What the kernel keeps for itself, given the job's seats and piece. NULL means nothing. */
    uint32_t (*own_bytes)(const topsel_rank_params *params);
} topsel_hands;

/* The most local bytes that `chunk` rows of `piece` items need, however they are seated. */
uint32_t topsel_hands_bytes(const topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                            uint32_t piece, const topsel_hands *hands);

/* The longest piece that fits beside `chunk`. */
uint32_t topsel_most_in_hands(const topsel_rank_job *job, const topsel_limits *limits,
                              uint32_t chunk, const topsel_hands *hands);

/* Gives each row a team of at least `team` that holds `piece` items, for a job that has its
 * workers. A chunk of 0 keeps each row in a group of its own. Returns the local bytes. */
uint32_t topsel_seat_hands(topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                           uint32_t piece, uint32_t team, const topsel_hands *hands);

/* The work of one group that ranks `count` items in each of its rows, and keeps `keep` of them. */
double topsel_hands_cost(const topsel_rank_job *job, double count, double keep);

#endif
