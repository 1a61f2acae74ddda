/* The levels of a merge sort: its tiles, and how its merges divide into buckets. */
#ifndef TOPSEL_SORT_LEVELS_H
#define TOPSEL_SORT_LEVELS_H

#include "hands.h"

typedef struct {
    uint32_t tile;
    uint32_t merges; /* levels of them */
    uint32_t ways;   /* of each level */
    bool finishes;   /* the last level merges all that is left, however many ways that is */
} topsel_sort_levels;

/* Tiles leave room for a merge's own local memory, so that one longest piece serves both. */
extern const topsel_hands topsel_sort_hands;

/* The fewest levels for the job's length. */
topsel_sort_levels topsel_levels_for(const topsel_rank_job *job, const topsel_limits *limits,
                                     uint32_t chunk);

/* Sets all that a merge of the job's runs is told, and returns the capacity of its groups. */
uint32_t topsel_size_merge(topsel_rank_job *job, const topsel_limits *limits, uint32_t ways);

/* Groups for each row, out of those that could be busy. */
uint32_t topsel_sort_workers(const topsel_rank_job *job, const topsel_limits *limits,
                             uint32_t tiles);

/* Sorts each stretch of `tile` in the job's rows, and has the job read those runs. */
topsel_status topsel_sort_tiles(topsel_schedule *schedule, topsel_rank_job *job, uint32_t chunk,
                                uint32_t tile);

/* Builds both kernels that topsel_sort_tiles() may launch. */
topsel_status topsel_reserve_tiles(topsel_schedule *schedule, const topsel_rank_job *job);

/* Bytes for the samples and cuts of any one row that is no longer than the job's. */
uint64_t topsel_merge_scratch(const topsel_rank_job *job, const topsel_limits *limits);

#endif
