/* What the strategies of NMS share: the chain of stages, and the launch that ends each. */
#ifndef TOPSEL_SUPPRESS_H
#define TOPSEL_SUPPRESS_H

#include "steps.h"

/* Launches a prepared stage. */
typedef topsel_status (*topsel_stage_launcher)(topsel_schedule *schedule, topsel_result_job *job,
                                               topsel_rule rule, bool last);

/* The local bytes of the group that ends a greedy stage, with the least block. */
uint32_t topsel_least_stage_bytes(const topsel_limits *limits, uint32_t window);

/* The launch, of one group for each image, that settles the job's window or does all the stage. */
topsel_launch topsel_stage_launch(topsel_result_job *job, topsel_rule rule,
                                  const topsel_limits *limits);

/* Applies every stage and its cap to the ranked candidates. `window` is their longest. */
topsel_status topsel_launch_stages(topsel_schedule *schedule, topsel_result_job *job,
                                   uint32_t window, topsel_stage_launcher launch_stage);

#endif
