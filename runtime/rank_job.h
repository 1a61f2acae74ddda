/* Making and launching the jobs of top-k and sort. */
#ifndef TOPSEL_RANK_JOB_H
#define TOPSEL_RANK_JOB_H

#include "jobs.h"

/* A job that ranks the whole of each row of `keys`. The operands are indexed by TOPSEL_RANK_*, and
 * all have the keys' dimensions. Rows are numbered in the keys' memory order. */
topsel_rank_job topsel_rank_job_of(const topsel_form *keys, int axis,
                                   const topsel_operand operands[TOPSEL_RANK_TENSORS]);

/* Gives a top-k its order and its padding. */
void topsel_order_keys(topsel_rank_job *job, topsel_type type, bool largest);

/* The job's tensor, as the planner sees it. */
topsel_tiling_problem topsel_rank_problem(const topsel_rank_job *job);

/* For a strategy that takes its rows one by one, and none longer than this. */
topsel_tiling_problem topsel_rows_up_to(const topsel_rank_job *job, uint32_t longest);

/* A planner's chunk as a power of two, and no more than this run's tensor has use for. */
uint32_t topsel_chunk_rows(const topsel_rank_job *job, uint32_t chunk);

/* Gives a solo group enough rows of this length to be worth its call. */
void topsel_seat_abreast(topsel_rank_job *job, uint32_t length);

/* Divides groups of this size into teams. Both are powers of two. */
void topsel_seat_teams(topsel_rank_job *job, uint32_t group_size, uint32_t team);

/* For a job that has its teams and workers. `items` is the kernel's constant. */
topsel_status topsel_rank_launch(topsel_schedule *schedule, const topsel_rank_job *job,
                                 const topsel_kernel *kernel, uint32_t items, uint32_t local_bytes);

/* Takes workspace for `length` items in each of the job's rows. */
topsel_status topsel_rank_slice(topsel_schedule *schedule, const topsel_rank_job *job,
                                uint64_t length, topsel_buffer *slice);

#endif
