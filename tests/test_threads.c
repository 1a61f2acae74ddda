/* Threads that share a context and a plan, or that each have a context. */
#include "fixed_cases.h"
#include "suite.h"

#include <pthread.h>

enum { THREADS = 8, ROUNDS = 4 };

static const char *const names[] = {"top-k of logits", "sort with indices", "yolov8"};

static struct {
    test_rig rig;
    pthread_t thread;
} workers[THREADS];
static pthread_barrier_t start_line;
static const char *shared_case;

static void run_workers(int count, void *(*work)(void *rig)) {
    pthread_barrier_init(&start_line, NULL, (unsigned)count);
    for (int i = 0; i < count; ++i) {
        workers[i].rig = (test_rig){.context = rig->context, .switches = rig->switches};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i].rig), 0);
    }
    for (int i = 0; i < count; ++i)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&start_line);
    for (int i = 0; i < count; ++i)
        assert_string_equal(workers[i].rig.failure, "");
}

/* Frees the rig's arrays, but keeps its failure for run_workers(). */
static void finish(test_rig *own) {
    test_rig copy = *own;
    rig_start(&copy, 0);
}

static bool run_the_shared_plan(test_rig *own, const rig_call *call) {
    return rig_ok(own, rig_enqueue(rig->plan, call, NULL));
}

static void *share_a_plan(void *any) {
    test_rig *own = any;
    own->runner = run_the_shared_plan;
    pthread_barrier_wait(&start_line);
    for (int round = 0; round < ROUNDS && check_fixed_case(own, shared_case); ++round)
        continue;
    finish(own);
    return NULL;
}

/* The context is new, so its kernels are built while other threads plan, and it times launches. */
static void eight_threads_share_a_context_and_a_plan(void **state) {
    (void)state;
    skip_if_small();
    const topsel_context_options options = {sizeof options, topsel_context_device(rig->context)->id,
                                            .profile = true};
    topsel_context *usual = rig->context;
    assert_ok(topsel_context_create(&options, &rig->context));
    for (int i = 0; i < COUNT(names); ++i) {
        assert_check(check_fixed_case(rig, shared_case = names[i]));
        run_workers(THREADS, share_a_plan);
    }
    rig_start(rig, 0);
    topsel_context_destroy(rig->context);
    rig->context = usual;
}

static void *use_own_context(void *any) {
    test_rig *own = any;
    const topsel_context_options options = {sizeof options,
                                            .device = topsel_context_device(own->context)->id};
    bool good = rig_ok(own, topsel_context_create(&options, &own->context));
    pthread_barrier_wait(&start_line);
    for (int i = 0; good && i < ROUNDS * COUNT(names); ++i)
        good = check_fixed_case(own, names[i % COUNT(names)]);
    finish(own);
    topsel_context_destroy(own->context);
    return NULL;
}

static void two_contexts_work_at_once(void **state) {
    (void)state;
    skip_if_small();
    run_workers(2, use_own_context);
    assert_check(check_fixed_case(rig, names[0]));
}

TEST_GROUP(threads, device_test(eight_threads_share_a_context_and_a_plan),
           device_test(two_contexts_work_at_once))
