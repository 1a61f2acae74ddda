/* What NMS and detection share: their outputs, and the way from candidates to results. */
#ifndef TOPSEL_BOXES_H
#define TOPSEL_BOXES_H

#include "jobs.h"

/* Binds a tensor [batch, rows, columns], or its first dimensions. Unless `batched`, the form lacks
 * the first. */
topsel_status topsel_bind_cells(topsel_access *access, const char *name, const topsel_form *form,
                                bool batched, topsel_data data, unsigned use, topsel_buffer *buffer,
                                topsel_strides *strides);

/* Binds output TOPSEL_RESULT_* of a job whose batch, `max_out`, box width and index size are set.
 */
topsel_status topsel_bind_result(topsel_access *access, topsel_result_job *job, int output,
                                 bool batched, topsel_data data, unsigned use);

/* Takes workspace for `candidates`, whose sizes are set. With `empties`, a launch clears their
 * counters and keys. */
topsel_status topsel_start_candidates(topsel_schedule *schedule, topsel_candidates *candidates,
                                      bool empties);

/* Ranks the candidates, applies the job's selection, and writes the outputs. */
topsel_status topsel_finish_candidates(topsel_schedule *schedule,
                                       const topsel_candidates *candidates, topsel_result_job *job);

#endif
