/* Watches a context's launches, and keeps the parameters of top-k's and the sort's. */
#ifndef TOPSEL_SPY_H
#define TOPSEL_SPY_H

#include "context.h"
#include "rank_params.h"

/* The kernels that have the funnel: its own, and the buckets'. */
#define SPY_FUNNELS "topsel_topk_[fb]u*"

/* Until spy_leave(). On an imagined device, runs then succeed and do nothing. */
void spy_enter(topsel_context *context);
void spy_leave(topsel_context *context);

/* If set, it is shown each launch. */
extern void (*spy_listener)(const topsel_launch *launch);

/* What the first launch since spy_enter() of a kernel that matches this pattern was told; NULL if
 * there was none. */
const topsel_rank_params *spy_found(const char *kernel);

#endif
