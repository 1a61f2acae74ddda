/* Inputs that are made to defeat each shortcut. Each test reads the sizes that a plan really has,
 * and checks that its keys exceed them. */
#include "sample.h"
#include "spy.h"
#include "suite.h"

typedef struct {
    const char *strategy;
    topsel_type type;
    int64_t n, k;
} topk_job;

static rig_array *new_keys(const topk_job *job, uint64_t local_memory) {
    rig_start(rig, 1);
    rig->switches.strategy = job->strategy;
    rig->switches.local_memory = local_memory;
    /* The sizes below are for groups of at least 128. */
    rig->switches.max_group_size = 0;
    return rig_new(rig, "keys", job->type, RIG_SHAPE(job->n));
}

/* For the kernels that have no solo variant. */
static void use_groups(void) {
    rig->switches.capabilities_off |= TOPSEL_CAPABILITY_SERIAL;
}

/* Ends the spying on a check, and returns what `kernel` was told. */
static topsel_rank_params assert_spied(bool right, const char *kernel) {
    spy_leave(rig->context);
    assert_check(right);
    assert_non_null(spy_found(kernel));
    return *spy_found(kernel);
}

static topsel_rank_params assert_topk(const topk_job *job, rig_array *keys, const char *kernel) {
    topk_case c = {.input = keys};
    topsel_topk_options_init(&c.options);
    c.options.k = job->k;
    spy_enter(rig->context);
    return assert_spied(check_topk(rig, &c), kernel);
}

/* Keys that rise in long runs of ties, but for the samples, which are all better or all worse. */
static rig_array *misleading_keys(const topk_job *job, uint32_t draws, uint32_t samples,
                                  bool better) {
    rig_array *keys = new_keys(job, 16384);
    for (int64_t i = 0; i < job->n; ++i)
        rig_set(keys, i, floorl(i / 500.0L));
    for (uint32_t i = 0; i < draws * samples; ++i)
        rig_set(keys, topsel_sample_place((uint32_t)job->n / samples, i / samples, i % samples),
                better ? 1e6 : -1);
    return keys;
}

/* For float32, the ties also crowd the buckets that may be tried first. */
static void the_funnel_starts_again_or_drains_its_pool(void **state) {
    (void)state;
    const topk_job jobs[] = {{"topk_funnel", TOPSEL_F32, 6000, 200},
                             {"topk_funnel", TOPSEL_F64, 6000, 200}};
    for (const topk_job *job = jobs; job < jobs + COUNT(jobs); ++job) {
        const topsel_rank_params told = assert_topk(job, new_keys(job, 16384), SPY_FUNNELS);
        assert_int_equal(told.workers, 1);
        assert_in_range(told.samples, TOPSEL_CROWDED_BUCKET + 1, job->n - 2 * told.piece);
        assert_true(topsel_samples_for(told.keep, told.axis / told.samples) < job->k);
        for (int better = 0; better < 2; ++better)
            assert_topk(job, misleading_keys(job, 1, told.samples, better), SPY_FUNNELS);
    }
}

static void crowded_buckets_give_way(void **state) {
    (void)state;
    const topk_job job = {"topk_funnel", TOPSEL_I32, 1000, 300};
    rig_array *keys = new_keys(&job, 0);
    use_groups();
    for (int64_t i = 0; i < job.n; ++i)
        rig_set(keys, i, i % 5);
    assert_true(job.n / 5 > TOPSEL_CROWDED_BUCKET);
    assert_topk(&job, keys, "topsel_topk_buckets");
}

static void assert_sieve_recovers(const topk_job *job, const char *sampler, uint32_t draws) {
    const topsel_rank_params drawn = assert_topk(job, new_keys(job, 16384), sampler);
    assert_true(drawn.keep < job->k);
    assert_topk(job, misleading_keys(job, draws, drawn.samples, true), sampler);
    const topsel_rank_params sieved =
        assert_topk(job, misleading_keys(job, draws, drawn.samples, false), "topsel_topk_sieve");
    const int64_t reaching = job->n - (int64_t)draws * drawn.samples;
    assert_true(reaching > sieved.room);
    assert_true(reaching > (int64_t)sieved.noted * sieved.workers);
}

static void the_sieve_survives_a_short_list_a_full_list_and_full_notes(void **state) {
    (void)state;
    assert_sieve_recovers(&(topk_job){"topk_sieve", TOPSEL_F32, 20000, 200},
                          "topsel_topk_sample_cut", 1);
    skip_if_small();
    assert_sieve_recovers(&(topk_job){"topk_sieve", TOPSEL_I64, 90000, 5000},
                          "topsel_topk_sample_cut", 1);
    use_groups();
    assert_sieve_recovers(&(topk_job){"topk_sieve", TOPSEL_F32, 90000, 100},
                          "topsel_topk_sample_cells", TOPSEL_BOUND_CELLS);
}

/* Every 128th key is in the first of up to 32 cells, so the second cell's best lets them all
 * through. */
static void cells_tighten_a_bound_that_too_many_reach(void **state) {
    (void)state;
    const topk_job job = {"topk_cells", TOPSEL_F32, 4096, 2};
    rig_array *keys = new_keys(&job, 0);
    for (int64_t i = 0; i < job.n; ++i)
        rig_set(keys, i, i % 128 ? -1 : i);
    const topsel_rank_params told = assert_topk(&job, keys, "topsel_topk_cells");
    assert_true(told.cells <= 32 && told.workers == 1 && told.noted < job.n / 128);
}

static void radix_select_delivers_what_it_cannot_note(void **state) {
    (void)state;
    const topk_job job = {"topk_radix", TOPSEL_F32, 3000, 2000};
    const topsel_rank_params told = assert_topk(&job, new_keys(&job, 4096), "topsel_topk_radix");
    assert_true(told.noted + told.staged < job.k);
}

/* Packing gives the low six bits to the position, and these keys differ in no other. */
static void lanes_compare_whole_keys_where_packed_ones_tie(void **state) {
    (void)state;
    const topk_job job = {"topk_lanes", TOPSEL_U32, 64, 3};
    rig_array *keys = new_keys(&job, 0);
    use_groups();
    for (int64_t i = 0; i < job.n; ++i)
        rig_set(keys, i, i * 37 % 64);
    assert_topk(&job, keys, "topsel_topk_lanes");
}

static topsel_rank_params assert_sort(rig_array *keys, rig_array *offsets, const char *kernel) {
    sort_case c = {.keys = keys, .offsets = offsets};
    topsel_sort_options_init(&c.options);
    spy_enter(rig->context);
    return assert_spied(check_sort(rig, &c), kernel);
}

/* In each run, the elements from one sample up to the next all tie, and come after that round of
 * samples. So one bucket gets a whole round of them. */
static void a_merge_cuts_a_bucket_that_is_too_large(void **state) {
    (void)state;
    const topk_job job = {"sort_merge", TOPSEL_I32, 15000, 0};
    const topsel_rank_params told = assert_sort(new_keys(&job, 8192), NULL, "topsel_sort_merge");
    const uint32_t step = told.sample_step,
                   rounds = topsel_ceil_div(told.bucket_samples, told.ways);
    assert_true(rounds * (told.ways - 1) * (step - 1) > told.piece);
    rig_array *keys = new_keys(&job, 8192);
    for (uint32_t i = 0; i < job.n; ++i) {
        const uint32_t round = i / step + 1 - topsel_ceil_div(i / told.run * told.run, step);
        rig_set(keys, i, 2 * round + (i % step != 0));
    }
    assert_sort(keys, NULL, "topsel_sort_merge");
}

/* Each round of bins parts only the largest few of these from the rest. */
static void clusters_within_clusters_are_sorted(void **state) {
    (void)state;
    rig_array *keys = new_keys(&(topk_job){"sort_merge", TOPSEL_I64, 1000, 0}, 0);
    for (int i = 0; i < 1000; ++i)
        rig_set(keys, i, ldexpl(i % 2 ? 1 : -1, i % 61) - i % 3);
    assert_sort(keys, NULL, "topsel_sort_tiles");
}

/* Every sample is above every other key, so the first bucket, or the first part, gets them all. */
static topsel_rank_params assert_misled_split(const topk_job *job, bool segmented) {
    const topsel_rank_params drawn = assert_sort(new_keys(job, 8192), NULL, "topsel_sort_draw");
    rig_array *keys = new_keys(job, 8192);
    for (int64_t i = 0; i < job->n; ++i)
        rig_set(keys, i, -rig_below(rig, job->n / 3));
    for (uint32_t i = 0; i < drawn.keep; ++i)
        rig_set(keys, TOPSEL_MIN(topsel_sample_place(drawn.spacing, 0, i), job->n - 1), 1 + i);
    rig_array *offsets =
        segmented ? array_of("offsets", TOPSEL_I32, 0, VALUES(9, 30, 30, 1400)) : NULL;
    const topsel_rank_params told = assert_sort(keys, offsets, "topsel_sort_split");
    assert_true(job->n - drawn.keep > 3 * told.how.split.tile);
    return told;
}

static void a_bucket_that_is_too_large_is_sorted_in_slices(void **state) {
    (void)state;
    assert_misled_split(&(topk_job){"sort_split", TOPSEL_I32, 2500, 0}, false);
    assert_misled_split(&(topk_job){"sort_split", TOPSEL_F64, 2500, 0}, true);
}

static void a_part_that_outgrows_its_table_is_one_bucket(void **state) {
    (void)state;
    skip_if_small();
    assert_misled_split(&(topk_job){"sort_split", TOPSEL_I32, 30000, 0}, false);
    const topsel_rank_params *tally = spy_found("topsel_sort_tally");
    assert_true(tally && tally->how.split.bins > 2);
}

/* The top bits of a bucket's range tell the clusters apart, but not their 40 members. */
static void a_bucket_with_clusters_is_dealt_by_every_bit(void **state) {
    (void)state;
    const topk_job job = {"sort_split", TOPSEL_I64, 2400, 0};
    rig_array *keys = new_keys(&job, 8192);
    for (int64_t i = 0; i < job.n; ++i)
        rig_set(keys, i, ldexpl(i % 60, 40) + rig_below(rig, 1000));
    assert_true(assert_sort(keys, NULL, "topsel_sort_split").how.split.bins > 1);
}

TEST_GROUP(overflow, device_test(a_bucket_that_is_too_large_is_sorted_in_slices),
           device_test(a_part_that_outgrows_its_table_is_one_bucket),
           device_test(a_bucket_with_clusters_is_dealt_by_every_bit),
           device_test(the_funnel_starts_again_or_drains_its_pool),
           device_test(crowded_buckets_give_way),
           device_test(the_sieve_survives_a_short_list_a_full_list_and_full_notes),
           device_test(cells_tighten_a_bound_that_too_many_reach),
           device_test(radix_select_delivers_what_it_cannot_note),
           device_test(lanes_compare_whole_keys_where_packed_ones_tie),
           device_test(a_merge_cuts_a_bucket_that_is_too_large),
           device_test(clusters_within_clusters_are_sorted))
