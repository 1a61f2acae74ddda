/* Device times of launches, for topsel_profile_read() and the log. */
#ifndef TOPSEL_PROFILE_H
#define TOPSEL_PROFILE_H

#include "backend.h"

typedef struct topsel_profile topsel_profile;

/* Unless it is `readable`, it serves only the log. Returns NULL if memory runs out. */
topsel_profile *topsel_profile_create(bool readable);

/* The back end's launch, timed. */
topsel_status topsel_profile_launch(const topsel_context *context, const topsel_queue *queue,
                                    void *function, const topsel_launch *launch);

/* Logs the launches that have finished, without waiting. Both do nothing without a profile. */
void topsel_profile_poll(const topsel_context *context);
void topsel_profile_destroy(const topsel_context *context);

#endif
