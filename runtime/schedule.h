/* What strategies hand their work to. While planning, a schedule adds up the workspace and builds
 * the kernels; in a run, it cuts the caller's workspace and enqueues. */
#ifndef TOPSEL_SCHEDULE_H
#define TOPSEL_SCHEDULE_H

#include "access.h"
#include "kernels.h"
#include "plan.h"

#include <stdio.h>

struct topsel_schedule {
    const topsel_plan *plan;
    const topsel_limits *limits;
    topsel_access access;
    size_t used, peak; /* bytes of workspace; lowering `used` gives the later slices back */

    /* Planning only. */
    topsel_plan *draft;
    const topsel_strategy *forced;
    FILE *description;

    /* Runs only. The queue is begun by the first launch, after every check. */
    topsel_buffer workspace;
    const topsel_stream *stream;
    topsel_queue queue;
    bool begun, only_checks;
};

/* Has `job` done by the strategy that the plan chose for `task`. A plan has one choice for a task.
 */
topsel_status topsel_schedule_task(topsel_schedule *schedule, topsel_task task, const void *job);

/* Where in the workspace the next slice would start. */
uint64_t topsel_schedule_next_slice(const topsel_schedule *schedule);

/* Takes workspace for `rows` rows of `row_bytes`. */
topsel_status topsel_schedule_slice(topsel_schedule *schedule, uint64_t rows, uint64_t row_bytes,
                                    topsel_buffer *slice);

/* Takes workspace for this many 32-bit words, and launches a kernel that clears them. */
topsel_status topsel_schedule_zeros(topsel_schedule *schedule, uint64_t words,
                                    topsel_buffer *slice);

/* A launch of no groups is left out. */
topsel_status topsel_schedule_launch(topsel_schedule *schedule, const topsel_launch *launch);

/* Builds the kernel of a launch that only a smaller run may make. */
topsel_status topsel_schedule_reserve(topsel_schedule *schedule, const topsel_launch *launch);

/* Ends a run whose work had this status. */
topsel_status topsel_schedule_finish(topsel_schedule *schedule, topsel_status status);

/* The fields of a topsel_launch for a parameter struct and an array of buffers. */
#define TOPSEL_LAUNCH_ARGUMENTS(params_, buffers_)                                                 \
    .params = &(params_), .params_bytes = sizeof(params_), .buffers = (buffers_),                  \
    .buffer_count = TOPSEL_COUNT(buffers_)

/* While planning: picks the strategy and tiling for `job`, and describes the choice. */
topsel_status topsel_choose(const topsel_schedule *schedule, topsel_task task, const void *job,
                            topsel_choice *choice);

#endif
