/* What NMS and detection share: a stage's options, and the steps from candidates to results. */
#ifndef TOPSEL_BOXES_H
#define TOPSEL_BOXES_H

#include "jobs.h"

/* Checks a stage that is to compare boxes of `box_width` numbers. */
topsel_status topsel_check_stage(const topsel_stage *stage, int64_t box_width);

/* A cap may be TOPSEL_UNLIMITED, or any other count. */
topsel_status topsel_check_cap(const char *name, int64_t cap);

/* `overlap` is a run's override, and may be NULL. */
topsel_status topsel_stage_rule(const topsel_stage *stage, uint32_t box_width, const float *overlap,
                                topsel_overlap_rule *rule);

/* Binds a tensor [batch, rows, columns], or its first dimensions. Unless `batched`, the form lacks
 * the first. */
topsel_status topsel_bind_cells(topsel_access *access, const char *name, const topsel_form *form,
                                bool batched, topsel_data data, unsigned use, topsel_buffer *buffer,
                                topsel_strides *strides);

/* Binds output TOPSEL_RESULT_* of a job whose batch, `max_out`, box width and index size are set.
 */
topsel_status topsel_bind_result(topsel_access *access, topsel_result_job *job, int output,
                                 bool batched, topsel_data data, unsigned use);

/* Takes workspace for `candidates`, whose sizes are set, and empties each image's list. */
topsel_status topsel_start_candidates(topsel_schedule *schedule, topsel_candidates *candidates);

/* Sorts the candidates, applies the job's rule if `suppress`, and writes the outputs. */
topsel_status topsel_finish_candidates(topsel_schedule *schedule,
                                       const topsel_candidates *candidates, int64_t pre_nms_max,
                                       bool suppress, topsel_result_job *job);

#endif
