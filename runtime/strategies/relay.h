/* Passing a sort's rows from one launch to the next. A target is a twin of the job whose outputs
 * are where a launch is to write. */
#ifndef TOPSEL_RELAY_H
#define TOPSEL_RELAY_H

#include "rank_job.h"

/* Takes `row_bytes` for each row from the front of `scratch`, or if that is NULL from the
 * workspace. */
topsel_status topsel_take_scratch(topsel_schedule *schedule, topsel_buffer *scratch,
                                  const topsel_rank_job *job, uint64_t row_bytes,
                                  topsel_buffer *part);

/* Has the job write its keys and its values to such memory, row after row. As pairs, each 32-bit
 * key has its value beside it. */
topsel_status topsel_spare_columns(topsel_schedule *schedule, topsel_buffer *scratch,
                                   topsel_rank_job *job);
topsel_status topsel_spare_pairs(topsel_schedule *schedule, topsel_buffer *scratch,
                                 topsel_rank_job *job);

/* Has it write columns or a list, whichever it sorts, to the workspace. */
topsel_status topsel_spare_rows(topsel_schedule *schedule, topsel_rank_job *job);

/* Only the `last` launch writes results, as opposed to what the next will read. */
void topsel_aim(topsel_rank_job *job, const topsel_rank_job *target, bool last);

void topsel_read_back(topsel_rank_job *job);

/* The job as an operation gave it, readied for a strategy of the sort. */
topsel_rank_job topsel_begin_sort(const void *given);

#endif
