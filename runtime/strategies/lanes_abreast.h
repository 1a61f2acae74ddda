/* topk_lanes on a serial device, where a work-item takes its rows abreast. */
#ifndef TOPSEL_LANES_ABREAST_H
#define TOPSEL_LANES_ABREAST_H

#include "rank_job.h"

topsel_tiling_problem topsel_abreast_problem(const topsel_rank_job *job);

double topsel_abreast_cost(const topsel_rank_job *job, const topsel_tiling *tiling,
                           const topsel_limits *limits);

topsel_status topsel_select_abreast(topsel_schedule *schedule, topsel_rank_job *job,
                                    const topsel_tiling *tiling);

#endif
