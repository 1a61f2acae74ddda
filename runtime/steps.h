/* The chain of launches from candidates to results. */
#ifndef TOPSEL_STEPS_H
#define TOPSEL_STEPS_H

#include "jobs.h"

/* Sets the job's next step, which is to stop at what `cap` and the outputs leave of use. Returns
 * whether it will be the last. */
bool topsel_prepare_step(topsel_result_job *job, const topsel_step_params *step,
                         const topsel_cap *cap, bool nothing_follows);

/* The most candidates of an image that the first cap lets into the stages. */
uint32_t topsel_most_entrants(const topsel_result_job *job);

/* Sorts the candidates and applies the first cap, unless the job's window is to count them. The
 * sort's workspace is given back. */
topsel_status topsel_rank_step(topsel_schedule *schedule, topsel_result_job *job);

/* Any launch of a prepared step but its last. */
topsel_status topsel_launch_in_step(topsel_schedule *schedule, const topsel_result_job *job,
                                    bool with_outputs, topsel_launch launch);

/* Launches a prepared step, and leaves the job ready for the next. */
topsel_status topsel_launch_step(topsel_schedule *schedule, topsel_result_job *job, bool last,
                                 topsel_launch launch);

/* Does nothing for a cap that is not a step. */
topsel_status topsel_cap_step(topsel_schedule *schedule, topsel_result_job *job,
                              const topsel_cap *cap, bool last);

/* The last step where there is no other. */
topsel_status topsel_emit_step(topsel_schedule *schedule, topsel_result_job *job);

#endif
