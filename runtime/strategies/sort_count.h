/* The sort by counting, which a splitting sort also uses for a few samples. */
#ifndef TOPSEL_SORT_COUNT_H
#define TOPSEL_SORT_COUNT_H

#include "relay.h"

uint32_t topsel_longest_count(const topsel_rank_job *job, const topsel_limits *limits);
double topsel_count_cost(const topsel_rank_job *job, const topsel_limits *limits);

/* It may sort runs into the `spare` target first. */
topsel_status topsel_sort_by_counting(topsel_schedule *schedule, topsel_rank_job job,
                                      const topsel_rank_job *spare);

#endif
