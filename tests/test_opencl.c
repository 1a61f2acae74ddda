/* topsel inside a program that has its own OpenCL context, queue and events. */
#include "fixed_cases.h"
#include "suite.h"

#include "context.h"

#include <topsel/topsel_opencl.h>

enum { KEYS = 20000 };

static void sort_on(cl_context owner, cl_command_queue queue) {
    static int32_t keys[KEYS];
    topsel_context *context;
    topsel_plan *plan;
    topsel_sort_options options;
    topsel_sort_options_init(&options);
    options.keys = (topsel_tensor){TOPSEL_I32, 1, {KEYS}, NULL};
    options.in_place = true;
    options.switches = rig->switches;
    assert_ok(topsel_opencl_adopt(queue, NULL, &context));
    assert_string_equal(topsel_context_device(context)->id,
                        topsel_context_device(rig->context)->id);
    assert_ok(topsel_sort_plan(context, &options, &plan));
    /* The plan keeps the context alive. */
    topsel_context_destroy(context);

    /* The keys and the workspace share one cl_mem, at offsets that no sub-buffer could have. */
    const size_t start = 4, scratch = topsel_plan_workspace_size(plan);
    cl_mem memory =
        clCreateBuffer(owner, CL_MEM_READ_WRITE, start + sizeof keys + scratch, NULL, NULL);
    topsel_sort_args args;
    topsel_sort_args_init(&args);
    args.keys.buffer = args.sorted_keys.buffer = topsel_opencl_buffer(memory, start, sizeof keys);
    for (int i = 0; i < KEYS; ++i)
        keys[i] = i * 7919 % KEYS;
    assert_int_equal(
        clEnqueueWriteBuffer(queue, memory, CL_TRUE, start, sizeof keys, keys, 0, NULL, NULL), 0);
    cl_event gate = clCreateUserEvent(owner, NULL), done = NULL;
    const topsel_stream stream = topsel_opencl_stream(queue, 1, &gate, &done);
    assert_ok(topsel_sort_run(plan, &args,
                              topsel_opencl_buffer(memory, start + sizeof keys, scratch), &stream));
    cl_int progress;
    assert_int_equal(
        clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress, NULL),
        0);
    assert_true(progress > CL_RUNNING);
    clSetUserEventStatus(gate, CL_COMPLETE);
    assert_int_equal(
        clEnqueueReadBuffer(queue, memory, CL_TRUE, start, sizeof keys, keys, 1, &done, NULL), 0);
    for (int i = 0; i < KEYS; ++i)
        assert_int_equal(keys[i], i);
    clReleaseEvent(gate);
    clReleaseEvent(done);
    clReleaseMemObject(memory);
    topsel_plan_destroy(plan);
}

/* In order, and then out of order if the device can be. */
static void on_each_queue(void (*check)(cl_context owner, cl_command_queue queue)) {
    if (rig->context->device.backend != &topsel_opencl_backend)
        skip();
    cl_device_id device = rig->context->device.native.pointer;
    cl_command_queue_properties supported;
    assert_int_equal(
        clGetDeviceInfo(device, CL_DEVICE_QUEUE_PROPERTIES, sizeof supported, &supported, NULL), 0);
    cl_context owner = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    for (int unordered = 0; unordered < 2; ++unordered) {
        cl_command_queue queue = clCreateCommandQueue(
            owner, device, unordered ? supported & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0,
            NULL);
        check(owner, queue);
        assert_int_equal(clReleaseCommandQueue(queue), CL_SUCCESS);
    }
    assert_int_equal(clReleaseContext(owner), CL_SUCCESS);
}

static void a_run_waits_for_events_and_signals_one(void **state) {
    (void)state;
    on_each_queue(sort_on);
}

static void run_chains_on(cl_context owner, cl_command_queue queue) {
    (void)owner;
    static test_rig own;
    own.switches = rig->switches;
    assert_ok(topsel_opencl_adopt(queue, NULL, &own.context));
    if (!check_fixed_case(&own, "pointpillars-openpcdet") ||
        !check_fixed_case(&own, "top-k with ties"))
        fail_msg("%s", own.failure);
    rig_start(&own, 0);
    topsel_context_destroy(own.context);
}

static void launches_keep_their_order_on_any_queue(void **state) {
    (void)state;
    on_each_queue(run_chains_on);
}

TEST_GROUP(opencl, device_test(a_run_waits_for_events_and_signals_one),
           device_test(launches_keep_their_order_on_any_queue))
