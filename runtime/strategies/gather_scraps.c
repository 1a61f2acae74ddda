/* Each work-item copies up to 16 bytes of a row at a time. */
#include "jobs.h"
#include "tuning.h"

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    (void)limits;
    const topsel_gather_params *params = &((const topsel_gather_job *)job)->params;
    return (topsel_tiling_problem){.outer = (uint64_t)params->batch * params->picks,
                                   .element_bytes = TOPSEL_GATHER_WIDEST};
}

static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    (void)tiling;
    const topsel_gather_job *job = any;
    const uint32_t group_size = topsel_group_size(schedule->limits, TOPSEL_USUAL_GROUP);
    const uint64_t most = (uint64_t)schedule->limits->compute_units * TOPSEL_RESIDENT_GROUPS;
    for (int first = 0; first < job->table_count; first += TOPSEL_GATHER_TABLES) {
        topsel_gather_params params = job->params;
        topsel_buffer buffers[1 + 2 * TOPSEL_GATHER_TABLES] = {job->indices};
        uint64_t row_scraps = 0;
        for (int i = 0; i < TOPSEL_GATHER_TABLES && first + i < job->table_count; ++i) {
            params.tables[i] = job->tables[first + i].table;
            buffers[1 + 2 * i] = job->tables[first + i].from;
            buffers[2 + 2 * i] = job->tables[first + i].to;
            row_scraps = TOPSEL_MAX(row_scraps, params.tables[i].row_scraps);
        }
        const uint64_t needed =
            topsel_ceil_div64(row_scraps * params.batch * params.picks, group_size);
        const topsel_launch launch = {.kernel = &topsel_kernel_gather,
                                      .groups = TOPSEL_MIN(needed, most),
                                      .group_size = group_size,
                                      TOPSEL_LAUNCH_ARGUMENTS(params, buffers)};
        TOPSEL_TRY(topsel_schedule_launch(schedule, &launch));
    }
    return TOPSEL_OK;
}

const topsel_strategy topsel_gather_scraps = {
    .name = "gather_scraps", .task = TOPSEL_TASK_GATHER, .problem = problem, .schedule = run};
