/* Runs a case on a device and compares every byte with the oracle's.
 *
 * Each array lies at a random offset between guard bytes, and starts as junk. The oracle writes to
 * the host's copy, so one comparison shows wrong results, stray writes and changed inputs. */
#ifndef TOPSEL_RIG_H
#define TOPSEL_RIG_H

#include "array.h"

typedef struct {
    const char *name;
    host_array expected, found; /* `found` is filled by rig_download() */
    uint8_t *expected_block, *found_block;
    topsel_buffer block;
    topsel_data data; /* for a run */
    bool scratch;     /* only its guards are compared */
} rig_array;

enum { RIG_MAX_ARRAYS = 400 };

/* The arguments of a run, for one of the operations. */
typedef struct {
    const topsel_topk_args *topk;
    const topsel_sort_args *sort;
    const topsel_gather_args *gather;
    const topsel_nms_args *nms;
    const topsel_iou_args *iou;
    const topsel_detect_args *decode, *detect;
    topsel_buffer workspace;
} rig_call;

typedef struct test_rig {
    topsel_context *context;
    topsel_switches switches; /* for every plan */
    /* If set, makes each check's run in place of rig_enqueue(). */
    bool (*runner)(struct test_rig *rig, const rig_call *call);
    uint64_t random;
    bool scramble; /* new arrays get permuted, gapped and reversed strides */
    topsel_plan *plan;
    rig_array *arrays[RIG_MAX_ARRAYS];
    int array_count;
    char failure[1400];   /* the first since rig_start(); empty if none */
    topsel_status status; /* of that failure, if it was a call's */
} test_rig;

/* Frees the last case's plan and arrays, and forgets its failure. */
void rig_start(test_rig *rig, uint64_t seed);

uint64_t rig_bits(test_rig *rig);
int64_t rig_below(test_rig *rig, int64_t bound);
bool rig_chance(test_rig *rig, int percent);
double rig_uniform(test_rig *rig, double least, double most);
double rig_normal(test_rig *rig);
/* From 0 to `most`, with every magnitude about as likely. */
int64_t rig_size(test_rig *rig, int64_t most);
topsel_type rig_type(test_rig *rig);
topsel_type rig_index_type(test_rig *rig);

/* Each returns whether the case is still good. */
bool rig_fail(test_rig *rig, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool rig_ok(test_rig *rig, topsel_status status);

/* Adds the name of the case to its failure, and returns false. */
bool rig_blame(test_rig *rig, const char *name);

rig_array *rig_new(test_rig *rig, const char *name, topsel_type type, int rank,
                   const int64_t *shape);
rig_array *rig_new_bytes(test_rig *rig, const char *name, size_t element_bytes, int rank,
                         const int64_t *shape);
#define RIG_SHAPE(...)                                                                             \
    (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), (int64_t[]) {                       \
        __VA_ARGS__                                                                                \
    }

/* Element `index`, in row-major order. */
void rig_set(rig_array *array, int64_t index, long double value);
long double rig_found(const rig_array *array, int64_t index);

/* These three take NULL for an absent array. */
topsel_data rig_data(const rig_array *array);
const host_array *rig_host(const rig_array *array);
topsel_tensor rig_tensor(const rig_array *array);

/* Adds a workspace for the rig's plan, and uploads every array. */
bool rig_upload(test_rig *rig, topsel_buffer *workspace);
/* Uploads likewise, and runs the rig's plan. */
bool rig_run(test_rig *rig, rig_call call);
topsel_status rig_enqueue(const topsel_plan *plan, const rig_call *call,
                          const topsel_stream *stream);
bool rig_download(test_rig *rig);
bool rig_compare(test_rig *rig);

#endif
