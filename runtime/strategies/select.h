/* The steps that the top-k strategies are made of. Each takes a job whose source is the tensor or a
 * list, and changes it as it goes. Costs are in the units of tuning.h. */
#ifndef TOPSEL_SELECT_H
#define TOPSEL_SELECT_H

#include "rank_job.h"
#include "tuning.h"

/* How many elements of the job's source a work-item holds. */
uint32_t topsel_held(const topsel_rank_job *job);

/* The elements in each row of the job's source, at most. */
uint32_t topsel_source_length(const topsel_rank_job *job);

/* The job with the plan's sizes. */
topsel_rank_job topsel_as_planned(const topsel_rank_job *job);

/* Sends what the next kernel selects to a new list with this much room in each row. */
topsel_status topsel_write_list(topsel_schedule *schedule, topsel_rank_job *job, uint32_t room);

/* Makes the list that was written last the source. */
void topsel_read_list(topsel_rank_job *job);

/* For a kernel that selects all k but does not sort them: the first sends them to a list if they
 * are wanted in order, and the second then sorts that. */
topsel_status topsel_before_selection(topsel_schedule *schedule, topsel_rank_job *job);
topsel_status topsel_after_selection(topsel_schedule *schedule, topsel_rank_job *job);

/* Sets the teams, vectors and workers of a kernel that reads `length` elements of each row once. */
void topsel_seat_stream(topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                        uint32_t length);

/* Lists the items within the job's bounds, of which about `share` are expected. */
topsel_status topsel_sieve_pass(topsel_schedule *schedule, topsel_rank_job *job, uint32_t chunk,
                                uint32_t length, double share);

/* Each lays out local memory for a job that has its teams and capacities, and returns the bytes. */
uint32_t topsel_lay_out_notes(topsel_rank_job *job);
uint32_t topsel_lay_out_selection(topsel_rank_job *job);

/* Finish a top-k by radix select: with a team for each row, or with many groups. The source is
 * usually `length` long. */
topsel_status topsel_finish_in_teams(topsel_schedule *schedule, topsel_rank_job *job,
                                     uint32_t chunk, uint32_t length);
topsel_status topsel_finish_by_digits(topsel_schedule *schedule, topsel_rank_job *job,
                                      uint32_t length);
double topsel_teams_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                         uint32_t length);
double topsel_digits_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t length);

/* Finishes on a list with a group for each row: by the funnel where the plan's k allows it. */
topsel_status topsel_finish_list(topsel_schedule *schedule, topsel_rank_job *job, uint32_t length);
double topsel_list_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t length);

/* For `rows` histograms, each of which will count `length` elements. */
uint32_t topsel_digit_bits(const topsel_limits *limits, uint32_t rows, uint32_t length);

/* Of reading one element of the job's source, `chunk` rows side by side. */
double topsel_read_cost(const topsel_rank_job *job, uint32_t chunk);

/* What a result costs more for lying apart from its neighbours. */
double topsel_store_cost(const topsel_rank_job *job);

/* Of comparing one element of the job's source with a bound. */
double topsel_scan_cost(const topsel_rank_job *job, const topsel_limits *limits);

/* Of one launch whose `tiles` groups each have this much to compute and to read. */
double topsel_launch_cost(const topsel_limits *limits, double tiles, double work, double reading);

/* Of a launch that reads `length` elements of each row, at this cost for each unless memory is
 * slower. */
double topsel_stream_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                          uint32_t length, double key_cost);

/* Of sorting rows of this length, to keep the job's k. */
double topsel_sort_cost(const topsel_rank_job *job, const topsel_limits *limits, uint32_t length);

/* The workspace of that sort, as items for each row. */
double topsel_sort_items(const topsel_rank_job *job, const topsel_limits *limits, uint32_t length);

/* Where k is at most n / 64, a workspace is at most a quarter of the input and 1 MiB. This is a
 * prohibitive cost if lists of `items` in each row would break that. */
double topsel_workspace_cost(const topsel_rank_job *job, double items);

/* The items in each row that sorting a selection takes, and that a select by digits takes in all.
 */
double topsel_selection_items(const topsel_rank_job *job, const topsel_limits *limits);
double topsel_digits_items(const topsel_rank_job *job, const topsel_limits *limits);

#endif
