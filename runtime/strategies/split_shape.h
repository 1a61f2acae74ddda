/* The shape of a sample sort: its parts, tiles, buckets and samples, and the groups that take them.
 */
#ifndef TOPSEL_SPLIT_SHAPE_H
#define TOPSEL_SPLIT_SHAPE_H

#include "lines.h"

typedef struct {
    topsel_line_kit kit, scattering;
    uint32_t parts, part_samples;
    uint32_t longest_part; /* but for odds that are nil */
    uint32_t tile;
    uint32_t bucket, bucket_samples; /* its mean size, and the samples for each */
} topsel_split_shape;

uint32_t topsel_longest_split(const topsel_rank_job *job, const topsel_limits *limits);

/* For a job whose rows are no longer than that. */
topsel_split_shape topsel_split_shape_of(const topsel_rank_job *job, const topsel_limits *limits);

/* How far apart its samples are, at the least, however long its rows. */
uint32_t topsel_least_spacing(const topsel_rank_job *job, const topsel_limits *limits);

#endif
