/* What the sort strategies share: each sorts pieces its own way, and merge passes do the rest. */
#ifndef TOPSEL_MERGE_H
#define TOPSEL_MERGE_H

#include "rank_job.h"

/* Launches the kernel that sorts a job's pieces. All but its teams are set. */
typedef topsel_status (*topsel_piece_sorter)(topsel_schedule *schedule, topsel_rank_job *job,
                                             uint32_t chunk);

topsel_status topsel_sort_and_merge(topsel_schedule *schedule, const topsel_rank_job *job,
                                    const topsel_tiling *tiling, topsel_piece_sorter sort_pieces);

/* For one row, if sorting a piece takes as long as this many of its merges. */
double topsel_merge_cost(const topsel_rank_job *job, const topsel_tiling *tiling,
                         double piece_steps);

/* Whether each group would have a compute unit to itself. */
bool topsel_leaves_idle(const topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk);

#endif
