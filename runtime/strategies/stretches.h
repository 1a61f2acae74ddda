/* A scatter by one digit on a serial device, where a work-item takes a long stretch of a row. */
#ifndef TOPSEL_STRETCHES_H
#define TOPSEL_STRETCHES_H

#include "rank_job.h"

/* In all, where rows have more than one each. */
uint32_t topsel_most_stretches(const topsel_limits *limits);

double topsel_stretches_cost(const topsel_rank_job *job, const topsel_limits *limits);

/* For a job whose `split` has its bins and digit. `tallies` has room for the most stretches. */
topsel_status topsel_scatter_stretches(topsel_schedule *schedule, topsel_rank_job *job,
                                       topsel_buffer tallies);

#endif
