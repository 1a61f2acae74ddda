/* What the oracles of NMS and detection share. */
#ifndef TOPSEL_ORACLE_BOXES_H
#define TOPSEL_ORACLE_BOXES_H

#include "oracle.h"
#include "overlap.h"

typedef struct {
    long double score;
    topsel_box box;
    int64_t source, label, group;
} oracle_box;

/* Sorts and caps the boxes, moves those that `stage` keeps to the front, and returns how many
 * that is. A NULL stage keeps all. */
int64_t oracle_select(oracle_box *boxes, int64_t count, int64_t width, int64_t pre_nms_max,
                      const topsel_stage *stage, int64_t max_out);

void oracle_report(const oracle_results *results, int64_t image, const oracle_box *kept,
                   int64_t count, int64_t passed, int64_t max_out);

#endif
