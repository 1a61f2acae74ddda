/* Many runs of one plan: each gives the first one's bytes, and no memory grows. */
#include "fixed_cases.h"
#include "suite.h"

#include "context.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef TOPSEL_HAS_CUDA_RUNTIME
#include <cuda_runtime_api.h>
#endif

enum { SLOTS = 50, MOST_OUTPUTS = 16, WARM_ROUNDS = 10 };

static const char *const names[] = {"top-k of logits", "sort of segments", "gather", "yolov8"};

/* The runs of a round write to successive slots, so that one read checks them all. */
static struct {
    const rig_array *array;
    topsel_buffer slots;
    uint8_t *junk, *found;
} outputs[MOST_OUTPUTS];
static size_t output_count, slot;
static const topsel_backend *real;

static topsel_status launch_into_slot(const topsel_queue *queue, void *function,
                                      const topsel_launch *launch, topsel_timer *timer) {
    topsel_buffer buffers[TOPSEL_MAX_LAUNCH_BUFFERS];
    topsel_launch moved = *launch;
    moved.buffers = memcpy(buffers, launch->buffers, launch->buffer_count * sizeof *buffers);
    for (size_t i = 0; i < launch->buffer_count; ++i) {
        for (size_t o = 0; o < output_count; ++o) {
            if (buffers[i].handle == outputs[o].array->block.handle) {
                buffers[i].handle = outputs[o].slots.handle;
                buffers[i].offset += slot * outputs[o].array->block.size;
            }
        }
    }
    return real->launch(queue, function, &moved, timer);
}

/* The outputs are the arrays that the first run changed. */
static void make_slots(void) {
    output_count = 0;
    for (int a = 0; a < rig->array_count; ++a) {
        const rig_array *array = rig->arrays[a];
        const size_t size = array->block.size;
        if (memcmp(array->found_block, array->expected_block, size) == 0)
            continue;
        outputs[output_count].array = array;
        outputs[output_count].junk = must_allocate(SLOTS, size);
        outputs[output_count].found = must_allocate(SLOTS, size);
        for (size_t i = 0; i < SLOTS; ++i)
            memcpy(outputs[output_count].junk + i * size, array->expected_block, size);
        assert_ok(topsel_alloc(rig->context, SLOTS * size, &outputs[output_count++].slots));
    }
    assert_int_not_equal(output_count, 0);
}

static void run_round(const rig_call *call) {
    for (size_t o = 0; o < output_count; ++o)
        rig_ok(rig, topsel_write(rig->context, outputs[o].slots, outputs[o].junk,
                                 outputs[o].slots.size, NULL));
    for (slot = 0; slot < SLOTS; ++slot)
        rig_ok(rig, rig_enqueue(rig->plan, call, NULL));
    for (size_t o = 0; o < output_count; ++o) {
        const rig_array *array = outputs[o].array;
        const size_t size = array->block.size;
        rig_ok(rig,
               topsel_read(rig->context, outputs[o].found, outputs[o].slots, SLOTS * size, NULL));
        for (size_t i = 0; i < SLOTS; ++i)
            if (memcmp(outputs[o].found + i * size, array->found_block, size) != 0)
                rig_fail(rig, "%s changed between runs", array->name);
    }
}

typedef struct {
    int64_t heap, resident, device;
} memory_use;

/* Only an NVIDIA GPU tells its use, which is that of every process. A CPU's is the host's. */
static memory_use memory_in_use(void) {
    const struct mallinfo2 heap = mallinfo2();
    char pages[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(pages, sizeof pages, file));
    fclose(file);
    size_t unused = 0, total = 0;
#ifdef TOPSEL_HAS_CUDA_RUNTIME
    if (strstr(topsel_context_device(rig->context)->name, "NVIDIA"))
        assert_int_equal(cudaMemGetInfo(&unused, &total), cudaSuccess);
#endif
    return (memory_use){(int64_t)(heap.uordblks + heap.hblkhd),
                        strtoll(strchr(pages, ' '), NULL, 10) * sysconf(_SC_PAGESIZE),
                        (int64_t)(total - unused)};
}

static memory_use growth;

static bool run_many_times(test_rig *own, const rig_call *call) {
    if (!rig_ok(own, rig_enqueue(own->plan, call, NULL)) || !rig_download(own))
        return false;
    make_slots();
    real = own->context->device.backend;
    topsel_backend moving = *real;
    moving.launch = launch_into_slot;
    own->context->device.backend = &moving;
    /* Drivers fill their pools in the first rounds, and so does the first measurement. */
    memory_use before = {0};
    for (int round = 0; round < WARM_ROUNDS; ++round) {
        run_round(call);
        before = memory_in_use();
    }
    for (int64_t runs = 0; runs * COUNT(names) < settings.runs && !own->failure[0]; runs += SLOTS)
        run_round(call);
    const memory_use after = memory_in_use();
    growth = (memory_use){after.heap - before.heap, after.resident - before.resident,
                          after.device - before.device};
    own->context->device.backend = real;
    for (size_t o = 0; o < output_count; ++o) {
        topsel_free(own->context, outputs[o].slots);
        free(outputs[o].junk);
        free(outputs[o].found);
    }
    return !own->failure[0];
}

/* The allowances are for the allocators' caches. A leak of one block in each run exceeds the heap's
 * after a few thousand runs. */
static void runs_change_no_byte_and_take_no_memory(void **state) {
    (void)state;
    skip_if_small();
    rig->runner = run_many_times;
    for (int i = 0; i < COUNT(names); ++i) {
        assert_check(check_fixed_case(rig, names[i]));
        print_message("%s: grew by %ld bytes of heap, %ld resident, %ld on the device\n", names[i],
                      growth.heap, growth.resident, growth.device);
        assert_true(growth.heap < 64 << 10 && growth.resident < 1 << 20 && growth.device <= 0);
    }
}

TEST_GROUP(soak, device_test(runs_change_no_byte_and_take_no_memory))
