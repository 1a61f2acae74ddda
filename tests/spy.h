/* Watches the top-k and sort launches of a context. */
#ifndef TOPSEL_SPY_H
#define TOPSEL_SPY_H

#include "context.h"
#include "rank_params.h"

/* Until spy_leave(). On an imagined device, runs then succeed and do nothing. */
void spy_enter(topsel_context *context);
void spy_leave(topsel_context *context);

/* What the first launch of this kernel since spy_enter() was told; NULL if there was none. */
const topsel_rank_params *spy_found(const char *kernel);

#endif
