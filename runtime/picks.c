/* Where a head has no stages and wants few results, one launch takes the place of the clearing, the
 * ranking and the writing. The filter's tiles list their candidates in strands of their own. */
#include "head.h"
#include "steps.h"
#include "tuning.h"

/* A threshold is taken to leave few, and one cell in nine is a peak. */
static double likely_candidates(const topsel_compiled_head *head) {
    const double cells = topsel_most_pass(head) ? head->params.capacity : 0;
    return head->params.flags & TOPSEL_HEAD_PEAK ? cells / 9 : cells;
}

static double likely_read(const topsel_compiled_head *head, uint32_t keep, uint32_t strands) {
    return likely_candidates(head) * TOPSEL_MIN(keep, strands) / strands;
}

static uint32_t workers_for(const topsel_limits *limits, uint64_t batch, int64_t max_out) {
    const uint64_t busy = topsel_ceil_div64((uint64_t)max_out, TOPSEL_PICK_SHARE);
    return (uint32_t)TOPSEL_MAX(TOPSEL_MIN(busy, limits->compute_units / TOPSEL_MAX(batch, 1U)),
                                1U);
}

/* What a pick costs beyond the launches that it saves. Every candidate needs a record, where a
 * top-k would need only a key for each cell, and every group reads all that the pool is made from.
 */
static double extra_cost(const topsel_compiled_head *head, const topsel_limits *limits,
                         uint32_t keep, uint32_t strands) {
    const double share = (double)head->batch / limits->compute_units;
    const double workers = workers_for(limits, (uint64_t)head->batch, head->max_out);
    const double pooled = fmin(keep * (TOPSEL_PICK_POOL_PERCENT / 100.0), head->params.capacity);
    const double listing = likely_candidates(head) * TOPSEL_PICK_RECORD_COST -
                           (double)head->params.image_keys * TOPSEL_PICK_SAVED_KEY_COST;
    const double pooling = likely_read(head, keep, strands) * TOPSEL_PICK_READ_COST +
                           pooled * pooled * TOPSEL_COMPARE_COST / workers -
                           (double)keep * (TOPSEL_SLOT_COST + TOPSEL_HAND_COST);
    return share * listing + ceil(share) * pooling;
}

uint32_t topsel_tile_strands(const topsel_compiled_head *head, const topsel_limits *limits,
                             uint64_t tiles) {
    const uint32_t keep = topsel_most_results(head, head->max_out);
    const uint32_t room = limits->max_group * TOPSEL_POOL_SHARE;
    if (head->selection.stage_count || topsel_cap_is_a_step(&head->selection.first_cap) || !tiles ||
        tiles > room || keep > room / 2 || head->max_out > TOPSEL_LONE_SLOTS)
        return 0;
    const double wanted =
        keep * fmax(TOPSEL_PICK_STRANDS, likely_candidates(head) / TOPSEL_PICK_READ);
    const double most =
        fmin(fmax(wanted, limits->min_group), TOPSEL_MIN(room, head->params.capacity));
    uint32_t strands = TOPSEL_MOST_STRANDS;
    while (strands > 1 && (double)(tiles * strands) > most)
        strands /= 2;
    /* With too few, the bound is so loose that the pool overflows. */
    if (head->params.capacity > room &&
        tiles * strands < (uint64_t)keep * TOPSEL_PICK_LEAST_STRANDS)
        return 0;
    const double saved = (double)TOPSEL_PICK_SAVED_LAUNCHES * TOPSEL_LAUNCH_COST;
    return extra_cost(head, limits, keep, (uint32_t)tiles * strands) < saved ? strands : 0;
}

topsel_status topsel_pick_results(topsel_schedule *schedule, const topsel_compiled_head *head,
                                  const topsel_candidates *candidates, topsel_result_job *job) {
    topsel_result_params *params = &job->params;
    job->written = true;
    params->capacity = candidates->capacity;
    params->strands = candidates->image_strands;
    params->most_kept = topsel_most_results(head, params->max_out);
    params->workers = workers_for(schedule->limits, job->batch, params->max_out);
    job->buffers[TOPSEL_RESULT_CANDIDATES] = candidates->records;
    job->buffers[TOPSEL_RESULT_STRANDS] = candidates->counters;
    job->buffers[TOPSEL_RESULT_STRAND_ITEMS] = candidates->items;
    TOPSEL_TRY(topsel_schedule_slice(schedule, job->batch, (uint64_t)params->capacity * 8,
                                     &job->buffers[TOPSEL_RESULT_ITEMS]));
    const double readers = likely_read(head, params->most_kept, params->strands) / TOPSEL_VECTOR;
    const uint32_t holders =
        TOPSEL_MAX(topsel_ceil_div(params->strands, TOPSEL_POOL_SHARE), params->most_kept);
    const uint32_t group_size =
        topsel_group_size(schedule->limits, TOPSEL_MAX((uint64_t)readers, holders));
    return topsel_launch_step(schedule, job, true,
                              (topsel_launch){.kernel = &topsel_kernel_pick,
                                              .groups = (uint64_t)job->batch * params->workers,
                                              .group_size = group_size,
                                              .local_bytes = topsel_pool_layout(group_size).bytes});
}
