/* What the top-k strategies that select share: each slice of a row gives its k best, one group
 * selects among those, and the sort task orders the result. */
#ifndef TOPSEL_SELECT_H
#define TOPSEL_SELECT_H

#include "rank_job.h"

/* Launches one round of selection, for which all but the kernel's own parameters are set. */
typedef topsel_status (*topsel_select_round)(topsel_schedule *schedule, topsel_rank_job *job,
                                             uint32_t group_size);

/* Without its `local_bytes`. */
topsel_tiling_problem topsel_select_problem(const topsel_rank_job *job);

double topsel_select_cost(const topsel_rank_job *job, const topsel_tiling *tiling,
                          const topsel_limits *limits, double group_cost, double item_cost);

topsel_status topsel_select_schedule(topsel_schedule *schedule, const topsel_rank_job *job,
                                     const topsel_tiling *tiling, topsel_select_round round);

#endif
