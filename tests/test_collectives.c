/* The collectives by themselves: as trees, and by shuffles where the device has them. */
#include "suite.h"

#include "basics.h"
#include "schedule.h"

enum { GROUPS = 2 };

typedef struct {
    const topsel_kernel *kernel;
    uint32_t argument, item_words, group_size, local_bytes;
    topsel_buffer buffers[2];
} probe;

static topsel_status schedule_probe(topsel_schedule *schedule, const void *state,
                                    const void *args) {
    (void)args;
    const probe *job = state;
    const topsel_launch launch = {.kernel = job->kernel,
                                  .item_words = job->item_words,
                                  .groups = GROUPS,
                                  .group_size = job->group_size,
                                  .local_bytes = job->local_bytes,
                                  TOPSEL_LAUNCH_ARGUMENTS(job->argument, job->buffers)};
    return topsel_schedule_launch(schedule, &launch);
}

static void run_probe(const probe *job) {
    static const topsel_operation operation = {"probe", schedule_probe};
    const topsel_plan_request request = {&operation, rig->switches, job, sizeof *job, NULL, 0};
    topsel_buffer workspace;
    assert_ok(topsel_plan_create(rig->context, &request, &rig->plan));
    assert_check(rig_upload(rig, &workspace));
    assert_ok(topsel_plan_run(rig->plan, &operation, NULL, workspace, NULL));
    assert_check(rig_download(rig));
}

static void check_scan(uint32_t group_size, bool maximum) {
    rig_start(rig, group_size);
    const int64_t count = (int64_t)GROUPS * group_size;
    const rig_array *input = rig_new(rig, "input", TOPSEL_U32, RIG_SHAPE(count));
    rig_array *output = rig_new(rig, "prefixes", TOPSEL_U32, RIG_SHAPE(count, 2));
    run_probe(&(probe){&topsel_kernel_probe_scan,
                       maximum,
                       1,
                       group_size,
                       topsel_scan_bytes(group_size),
                       {input->data.buffer, output->data.buffer}});
    for (int64_t first = 0; first < count; first += group_size) {
        uint32_t running = 0;
        for (int64_t i = first; i < first + group_size; ++i) {
            const uint32_t value = (uint32_t)rig_found(input, i);
            rig_set(output, 2 * i, running);
            running = maximum ? TOPSEL_MAX(running, value) : running + value;
        }
        for (int64_t i = first; i < first + group_size; ++i)
            rig_set(output, 2 * i + 1, running);
    }
    assert_check(rig_compare(rig));
}

static bool precedes(const rig_array *items, int64_t a, int64_t b, int64_t words) {
    int64_t w = 0;
    while (w + 1 < words && rig_found(items, a * words + w) == rig_found(items, b * words + w))
        ++w;
    return rig_found(items, a * words + w) < rig_found(items, b * words + w);
}

static void check_best(uint32_t group_size, uint32_t columns, uint32_t words) {
    rig_start(rig, group_size + columns);
    const int64_t count = (int64_t)GROUPS * group_size;
    rig_array *input = rig_new(rig, "input", TOPSEL_U64, RIG_SHAPE(count, words));
    rig_array *output = rig_new(rig, "best", TOPSEL_U64, RIG_SHAPE(count, words));
    /* Leading words tie often, so that later ones decide. */
    for (int64_t i = 0; i < count * words; ++i)
        if (i % words + 1 < words)
            rig_set(input, i, ldexpl(rig_below(rig, 2), 40));
    run_probe(&(probe){&topsel_kernel_probe_best,
                       columns,
                       words,
                       group_size,
                       topsel_reduce_bytes(group_size, words),
                       {input->data.buffer, output->data.buffer}});
    for (int64_t column = 0; column < (int64_t)GROUPS * columns; ++column) {
        const int64_t start = column / columns * group_size, first = start + column % columns;
        int64_t best = first;
        for (int64_t i = first; i < start + group_size; i += columns)
            best = precedes(input, i, best, words) ? i : best;
        for (int64_t i = first; i < start + group_size; i += columns)
            memcpy(array_at(&output->expected, i * words), array_at(&input->expected, best * words),
                   (size_t)words * 8);
    }
    assert_check(rig_compare(rig));
}

static void check_every_size(void) {
    const topsel_device *device = topsel_context_device(rig->context);
    for (uint32_t size = 64; size <= (settings.small ? 256 : 1024); size *= 4) {
        if (size > device->max_group_size || size * 48 > device->local_memory)
            break;
        check_scan(size, false);
        check_scan(size, true);
        for (uint32_t words = 1; words <= 3; ++words)
            for (uint32_t columns = 1; columns <= 64; columns *= 2)
                check_best(size, columns, words);
    }
}

static void as_trees(void **state) {
    (void)state;
    rig->switches.capabilities_off = TOPSEL_CAPABILITY_SHUFFLE;
    check_every_size();
}

static void by_shuffles(void **state) {
    (void)state;
    if (!(topsel_context_device(rig->context)->capabilities & TOPSEL_CAPABILITY_SHUFFLE))
        skip();
    rig->switches.capabilities_off = 0;
    check_every_size();
}

TEST_GROUP(collectives, device_test(as_trees), device_test(by_shuffles))
