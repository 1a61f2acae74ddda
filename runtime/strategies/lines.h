/* Sizing and launching the kernels that order a line of staged elements: splits, and the sort of a
 * bucket or of a whole row. */
#ifndef TOPSEL_LINES_H
#define TOPSEL_LINES_H

#include "relay.h"

/* What a group of one size can do, in its share of a compute unit's local memory. */
typedef struct {
    uint32_t group_size, digit_bits;
    uint32_t capacity; /* of a tile, and of a bucket; 0 if none fits */
    uint32_t most_tiles, most_bins;
    uint32_t most_parts; /* the bins of a scatter */
} topsel_line_kit;

/* The widest group whose work-items have local memory for a fair number of elements each. */
uint32_t topsel_widest_line_group(const topsel_rank_job *job, const topsel_limits *limits);

topsel_line_kit topsel_line_kit_for(const topsel_rank_job *job, const topsel_limits *limits,
                                    uint32_t group_size);

/* The elements that each compute unit would get, but no fewer than are worth a group. */
uint32_t topsel_unit_share(const topsel_rank_job *job, const topsel_limits *limits);

/* Why these kernels cannot do a sort, or NULL. */
const char *topsel_lines_reject(const void *job, const topsel_limits *limits);

/* Each launches for a job whose `split` is set, but for its arena. A scatter has as many tiles as
 * it needs, and takes its tallies from the front of `scratch`. */
topsel_status topsel_split_tiles(topsel_schedule *schedule, topsel_rank_job *job,
                                 uint32_t group_size);
topsel_status topsel_scatter(topsel_schedule *schedule, topsel_rank_job *job, uint32_t group_size,
                             topsel_buffer scratch);
topsel_status topsel_sort_buckets(topsel_schedule *schedule, topsel_rank_job *job,
                                  const topsel_line_kit *kit);

/* Copies the job's rows to a target, and reads them from there. */
topsel_status topsel_copy_rows(topsel_schedule *schedule, topsel_rank_job *job,
                               const topsel_rank_job *target);

/* A group for each row: the longest that it can take, the cost, and the launch. */
uint32_t topsel_longest_line(const topsel_rank_job *job, const topsel_limits *limits);
double topsel_line_cost(const topsel_rank_job *job, const topsel_limits *limits);
topsel_status topsel_sort_lines(topsel_schedule *schedule, topsel_rank_job *job);

/* What a pass over the job's rows costs more for each element, where they lie side by side. */
double topsel_stride_cost(const topsel_rank_job *job);

#endif
