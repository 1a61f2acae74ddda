#include "jobs.h"

typedef struct {
    topsel_form form;
    char name[24], output_name[24];
} gather_table;

typedef struct {
    topsel_form indices;
    int table_count;
    gather_table tables[TOPSEL_MAX_TABLES];
} gather_state;

/* Splits a row into the run that both tensors hold contiguously, and the dimensions outside it. */
static topsel_gather_table describe_rows(const topsel_form *form, const topsel_operand *source,
                                         const topsel_operand *target) {
    const int64_t *from = source->strides, *to = target->strides;
    topsel_gather_table table = {.from = {from[0], from[1], {0}},
                                 .to = {to[0], to[1], {0}},
                                 .rows = (uint32_t)form->shape[1]};
    uint64_t runs = 1, run_bytes = form->element_bytes;
    uint64_t mixed = (uint64_t)(from[0] | from[1] | to[0] | to[1]) | TOPSEL_GATHER_WIDEST;
    for (int d = form->rank - 1; d >= 2; --d) {
        if (from[d] == (int64_t)run_bytes && to[d] == from[d]) {
            run_bytes *= (uint64_t)form->shape[d];
        } else if (form->shape[d] != 1) {
            table.from.inner[table.dims] = from[d];
            table.to.inner[table.dims] = to[d];
            table.size[table.dims++] = (uint32_t)form->shape[d];
            runs *= (uint64_t)form->shape[d];
            mixed |= (uint64_t)(from[d] | to[d]);
        }
    }
    /* The widest unit that every stride keeps aligned. The kernel copes with any start. */
    mixed |= run_bytes;
    table.unit = (uint32_t)(mixed & (0 - mixed));
    table.run_units = run_bytes / table.unit;
    table.run_scraps = topsel_ceil_div64(table.run_units, topsel_scrap_units(table.unit));
    table.row_scraps = runs * table.run_scraps;
    return table;
}

static topsel_status bind_tables(topsel_access *access, const gather_state *state,
                                 const topsel_gather_args *args, topsel_gather_job *job) {
    topsel_operand outputs[TOPSEL_MAX_TABLES];
    for (int i = 0; i < state->table_count; ++i) {
        const topsel_form *table = &state->tables[i].form;
        topsel_form form = topsel_dense_form(table->element_bytes, table->rank, table->shape);
        form.shape[0] = job->params.batch;
        form.shape[1] = job->params.picks;
        TOPSEL_TRY(topsel_bind(access, state->tables[i].output_name, &form,
                               args->outputs ? args->outputs[i] : (topsel_data){0}, TOPSEL_WRITE,
                               &outputs[i]));
    }
    for (int i = 0; i < state->table_count; ++i) {
        topsel_form form = state->tables[i].form;
        form.shape[0] = TOPSEL_MIN(form.shape[0], job->params.batch);
        TOPSEL_TRY(topsel_override("rows", args->rows ? &args->rows[i] : NULL, &form.shape[1]));
        topsel_operand table;
        TOPSEL_TRY(topsel_bind(access, state->tables[i].name, &form,
                               args->tables ? args->tables[i] : (topsel_data){0}, TOPSEL_READ,
                               &table));
        job->tables[i].table = describe_rows(&form, &table, &outputs[i]);
        job->tables[i].from = table.buffer;
        job->tables[i].to = outputs[i].buffer;
    }
    return TOPSEL_OK;
}

static topsel_status schedule_gather(topsel_schedule *schedule, const void *any,
                                     const void *given) {
    const gather_state *state = any;
    const topsel_gather_args *args = given ? given : &(const topsel_gather_args){0};
    topsel_form form = state->indices;
    TOPSEL_TRY(topsel_override("batch", args->batch, &form.shape[0]));
    TOPSEL_TRY(topsel_override("picks", args->picks, &form.shape[1]));
    topsel_gather_job job = {.params = {.batch = (uint32_t)form.shape[0],
                                        .picks = (uint32_t)form.shape[1],
                                        .index_bytes = form.element_bytes},
                             .table_count = state->table_count};
    TOPSEL_TRY(bind_tables(&schedule->access, state, args, &job));
    topsel_operand indices;
    TOPSEL_TRY(
        topsel_bind(&schedule->access, "indices", &form, args->indices, TOPSEL_READ, &indices));
    job.indices = indices.buffer;
    job.params.index_batch_stride = indices.strides[0];
    job.params.index_pick_stride = indices.strides[1];
    return topsel_schedule_task(schedule, TOPSEL_TASK_GATHER, &job);
}

static const topsel_operation gather = {"gather", schedule_gather};

topsel_status topsel_gather_plan(topsel_context *context, const topsel_gather_options *options,
                                 topsel_plan **plan) {
    TOPSEL_BEGIN_PLAN(context, options, plan);
    gather_state state = {.table_count = options->table_count};
    TOPSEL_TRY(topsel_check_index_type("the type of indices", options->indices.type));
    TOPSEL_TRY(topsel_form_of("indices", &options->indices, 2, 2, &state.indices));
    TOPSEL_TRY(topsel_check_range("table_count", options->table_count, 1, TOPSEL_MAX_TABLES));
    TOPSEL_REQUIRE_POINTER(options->tables);
    for (int i = 0; i < options->table_count; ++i) {
        gather_table *table = &state.tables[i];
        snprintf(table->name, sizeof table->name, "tables[%d]", i);
        snprintf(table->output_name, sizeof table->output_name, "outputs[%d]", i);
        TOPSEL_TRY(
            topsel_form_of(table->name, &options->tables[i], 2, TOPSEL_MAX_RANK, &table->form));
        TOPSEL_REQUIRE(table->form.shape[0] == 1 || table->form.shape[0] == state.indices.shape[0],
                       "the batch of %s is %" PRId64 ", but that of indices is %" PRId64,
                       table->name, table->form.shape[0], state.indices.shape[0]);
    }
    const topsel_plan_request request = {&gather, options->switches, &state, sizeof state, NULL, 0};
    return topsel_plan_create(context, &request, plan);
}

topsel_status topsel_gather_run(const topsel_plan *plan, const topsel_gather_args *args,
                                topsel_buffer workspace, const topsel_stream *stream) {
    TOPSEL_REQUIRE_STRUCT(args);
    TOPSEL_REQUIRE_POINTER(args->tables);
    TOPSEL_REQUIRE_POINTER(args->outputs);
    return topsel_plan_run(plan, &gather, args, workspace, stream);
}
