/* Each work-item copies a few scraps of up to 16 bytes. */
#include "jobs.h"
#include "tuning.h"

static topsel_tiling_problem problem(const void *job, const topsel_limits *limits) {
    (void)limits;
    const topsel_gather_params *params = &((const topsel_gather_job *)job)->params;
    return (topsel_tiling_problem){.outer = (uint64_t)params->batch * params->picks,
                                   .element_bytes = TOPSEL_GATHER_WIDEST};
}

/* Returns the groups that a table needs. */
static uint64_t share_out(topsel_gather_table *table, uint64_t rows, uint32_t tile) {
    if (!table->row_scraps)
        return 0;
    const uint64_t row_groups = topsel_ceil_div64(table->row_scraps, tile);
    table->group_rows = (uint32_t)TOPSEL_MAX(tile / table->row_scraps, 1U);
    table->row_groups = (uint32_t)row_groups;
    table->width_inverse = topsel_inverse((uint32_t)TOPSEL_MIN(table->row_scraps, tile));
    return topsel_ceil_div64(rows, table->group_rows) * row_groups;
}

static topsel_status run(topsel_schedule *schedule, const void *any, const topsel_tiling *tiling) {
    (void)tiling;
    const topsel_gather_job *job = any;
    const uint32_t group_size = topsel_group_size(schedule->limits, TOPSEL_GATHER_GROUP);
    double scraps = 0;
    for (int i = 0; i < job->table_count; ++i)
        scraps += (double)job->tables[i].table.row_scraps * job->params.batch * job->params.picks;
    const bool idle = scraps <= (double)schedule->limits->compute_units * TOPSEL_GATHER_IDLE_SCRAPS;
    for (int first = 0; first < job->table_count; first += TOPSEL_GATHER_TABLES) {
        topsel_gather_params params = job->params;
        topsel_buffer buffers[1 + 2 * TOPSEL_GATHER_TABLES] = {job->indices};
        uint64_t groups = 0;
        params.picks_inverse = topsel_inverse(TOPSEL_MAX(params.picks, 1U));
        params.depth = idle ? 1 : TOPSEL_GATHER_SCRAPS;
        for (int i = 0; i < TOPSEL_GATHER_TABLES; ++i) {
            params.first_group[i] = (uint32_t)groups;
            if (first + i >= job->table_count)
                continue;
            params.tables[i] = job->tables[first + i].table;
            buffers[1 + 2 * i] = job->tables[first + i].from;
            buffers[2 + 2 * i] = job->tables[first + i].to;
            groups += share_out(&params.tables[i], (uint64_t)params.batch * params.picks,
                                group_size * params.depth);
        }
        const topsel_launch launch = {.kernel = &topsel_kernel_gather,
                                      .groups = groups,
                                      .group_size = group_size,
                                      TOPSEL_LAUNCH_ARGUMENTS(params, buffers)};
        TOPSEL_TRY(topsel_schedule_launch(schedule, &launch));
    }
    return TOPSEL_OK;
}

const topsel_strategy topsel_gather_scraps = {
    .name = "gather_scraps", .task = TOPSEL_TASK_GATHER, .problem = problem, .schedule = run};
