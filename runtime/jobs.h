/* What each task's strategies are given. */
#ifndef TOPSEL_JOBS_H
#define TOPSEL_JOBS_H

#include "box_params.h"
#include "gather_params.h"
#include "rank_params.h"
#include "schedule.h"
#include "stages.h"

/* TOPSEL_TASK_TOPK and TOPSEL_TASK_SORT. Strategies fill in the parameters from `group_rows` on. */
typedef struct {
    topsel_rank_params params;
    topsel_buffer buffers[TOPSEL_RANK_BUFFERS];
    uint64_t inner; /* rows that lie between neighbours along the axis */
    uint32_t item_words;
    bool in_place;     /* a sort's outputs may overlap its inputs */
    bool tangled;      /* and inputs other than their own */
    bool starts_early; /* its next kernel follows the last launch by itself */
    /* Top-k only. What must not change from run to run follows from the plan's sizes. */
    bool sorted;
    uint64_t planned_rows;
    uint32_t planned_length, planned_keep;
} topsel_rank_job;

/* TOPSEL_TASK_GATHER. */
typedef struct {
    topsel_gather_params params; /* without its tables */
    topsel_buffer indices;
    int table_count;
    struct {
        topsel_gather_table table;
        topsel_buffer from, to;
    } tables[TOPSEL_MAX_TABLES];
} topsel_gather_job;

/* For a launch whose kernel calls topsel_await_last_launch(). A run's first must not start early,
 * since it reads the caller's tensors at once. */
static inline bool topsel_starts_early(const topsel_schedule *schedule) {
    return schedule->begun && (schedule->limits->capabilities & TOPSEL_CAPABILITY_EARLY_START);
}

/* Each image's candidates, in the workspace. */
typedef struct {
    topsel_buffer counters, records, items, keys;
    uint32_t batch, capacity, item_words, image_keys;
    uint32_t image_strands; /* if there are any, `counters` has them */
} topsel_candidates;

/* TOPSEL_TASK_NMS: the selection's stages, from the candidates to the caller's outputs. The
 * sizes of the final rankings go to TOPSEL_RESULT_SIZES_OUT, if there is one. */
typedef struct {
    topsel_selection selection;
    topsel_result_params params;
    topsel_buffer buffers[TOPSEL_RESULT_BUFFERS];
    uint32_t batch;
    bool most_pass; /* the plan has no threshold to thin the candidates */
    bool ranked;    /* they are in order already */
    bool written;   /* the filter has left nothing to do */
    /* The workspace that the plan is to keep within, and what the candidates have taken of it. */
    uint64_t budget, taken;
} topsel_result_job;

/* TOPSEL_TASK_FILTER. */
typedef struct {
    const struct topsel_compiled_head *head;
    const topsel_buffer *tensors; /* NULL while planning */
    float threshold;
    topsel_candidates *candidates; /* the first pass starts their lists */
    topsel_result_job *result;     /* which a strategy may go on to write */
    /* For the pass that writes the records of a ranking: its most places, and its sizes. */
    uint32_t ranked;
    topsel_buffer sizes;
} topsel_filter_job;

/* TOPSEL_TASK_IOU. */
typedef struct {
    topsel_iou_params params;
    topsel_buffer buffers[3];
} topsel_iou_job;

#endif
