/* What the oracles of NMS and detection share. */
#ifndef TOPSEL_ORACLE_BOXES_H
#define TOPSEL_ORACLE_BOXES_H

#include "oracle.h"
#include "overlap.h"

typedef struct {
    long double score;
    topsel_box box;
    int64_t source, label, segment;
} oracle_box;

void oracle_sort_boxes(oracle_box *boxes, int64_t count);

/* These two take sorted boxes, move those that they keep to the front, and return how many that
 * is. `stage` gives the cap its class map. A stage may stop once it has kept `enough`. */
int64_t oracle_cap(oracle_box *boxes, int64_t count, int64_t cap, topsel_scope scope,
                   const topsel_stage *stage);
int64_t oracle_stage(oracle_box *boxes, int64_t count, int64_t width, const topsel_stage *stage,
                     int64_t enough);

void oracle_report(const oracle_results *results, int64_t image, const oracle_box *kept,
                   int64_t count, int64_t passed, int64_t max_out);

#endif
