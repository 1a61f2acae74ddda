/* topsel: top-k, sort-by-key, filter-decode and NMS on CUDA and OpenCL devices.
 *
 * Every operation has two steps. `topsel_X_plan` takes shapes, types and options, and does all
 * that is slow. `topsel_X_run` takes buffers and only enqueues: it never allocates, waits or
 * reads back, so it can be captured in a CUDA graph.
 *
 * These hold for every call:
 *  - A failure returns a status, and topsel_last_error() names the cause. A run that is refused
 *    has enqueued nothing; one that the driver fails may have enqueued a part.
 *  - Fill an option or argument struct with its `_init` call, then set the fields you need.
 *    Host pointers inside it are read during the call and not kept.
 *  - A plan's sizes are upper bounds. A run's overrides are pointers; NULL keeps the plan's value.
 *  - Buffers stay the caller's, and must live until the stream has finished the run.
 *  - Contexts and plans may be used from any number of threads. Runs that may overlap in time
 *    each need their own workspace, whose contents never matter.
 *  - Results are the same bytes on every device. Elements rank by value, then by lowest index;
 *    NaN is above +inf, all NaNs tie, and -0.0 ties with +0.0. */
#ifndef TOPSEL_H
#define TOPSEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TOPSEL_API __attribute__((visibility("default")))

/* ---- Statuses ---- */

typedef enum topsel_status {
    TOPSEL_OK = 0,
    TOPSEL_ERROR_ARGUMENT,    /* an argument is wrong */
    TOPSEL_ERROR_UNSUPPORTED, /* this build lacks a kernel that the plan needs */
    TOPSEL_ERROR_LIMIT,       /* a size is beyond topsel's limits or the device's */
    TOPSEL_ERROR_NO_DEVICE,   /* the device is missing, or this build cannot use it */
    TOPSEL_ERROR_MEMORY,      /* host or device memory ran out */
    TOPSEL_ERROR_DEVICE,      /* the driver refused a call */
    TOPSEL_ERROR_LOST         /* a fault has ended the context; after any other, it still works */
} topsel_status;

/* The message of this thread's latest failure, valid until its next call that returns a status. */
TOPSEL_API const char *topsel_last_error(void);

/* The library's version, as "major.minor.patch". */
TOPSEL_API const char *topsel_version(void);

/* ---- Devices and contexts ---- */

typedef enum topsel_capability {
    TOPSEL_CAPABILITY_SHUFFLE = 1,      /* register exchange among 32 work-items */
    TOPSEL_CAPABILITY_EXACT_DIVIDE = 2, /* correctly rounded division and square root */
    TOPSEL_CAPABILITY_EARLY_START = 4,  /* a launch can start while the one before it ends */
    TOPSEL_CAPABILITY_SERIAL = 8        /* a lone work-item runs at full speed, as on a CPU */
} topsel_capability;

/* Owned by the library, and valid for the life of the process (or of an adopted context). */
typedef struct topsel_device {
    char id[16]; /* "cuda:0", "opencl:1" */
    char name[128];
    bool is_gpu;
    uint32_t compute_units;
    uint32_t max_group_size;
    uint32_t capabilities;   /* topsel_capability bits */
    uint64_t local_memory;   /* bytes for one group */
    uint64_t max_allocation; /* bytes in one buffer */
} topsel_device;

/* The usable devices, CUDA's first. Returns NULL past the last. */
TOPSEL_API const topsel_device *topsel_device_at(size_t index);

/* Switches change how a result is computed, never its bytes. Zero leaves each one alone. */
typedef struct topsel_switches {
    const char *strategy;      /* force this one; see topsel_strategy_at() */
    uint64_t local_memory;     /* use at most this many bytes a group; at least 4096 */
    uint32_t max_group_size;   /* use groups of at most this size; at least 64 */
    uint32_t capabilities_off; /* topsel_capability bits */
} topsel_switches;

/* Strategy names, each "<operation>_<method>". Returns NULL past the last. */
TOPSEL_API const char *topsel_strategy_at(size_t index);

typedef enum topsel_log_level {
    TOPSEL_LOG_DEFAULT = 0, /* as $TOPSEL_LOG says ("plans", "launches" or "times"), else off */
    TOPSEL_LOG_OFF,
    TOPSEL_LOG_PLANS,    /* the device, and each plan's description */
    TOPSEL_LOG_LAUNCHES, /* also each launch */
    TOPSEL_LOG_TIMES /* also each launch's device time, during a later call; no level ever waits */
} topsel_log_level;

/* Called on the thread that made the topsel call, and may call topsel itself. `message` has no
 * final newline. */
typedef void (*topsel_log_callback)(void *user, topsel_log_level level, const char *message);

typedef struct topsel_context_options {
    size_t struct_size;
    /* "cuda:N" or "opencl:N". NULL means $TOPSEL_DEVICE, else the first CUDA device, else the
     * first OpenCL GPU, else a CPU. A named device that is missing is an error. */
    const char *device;
    uint64_t local_memory; /* a limit for every plan; 0 means $TOPSEL_LOCAL_MEMORY, else none */
    topsel_log_level log_level;
    topsel_log_callback log; /* NULL writes to stderr */
    void *log_user;
    bool profile; /* time every launch, for topsel_profile_read() */
    /* Where built OpenCL kernels are kept; "" keeps none. NULL means $TOPSEL_CACHE_DIR, else
     * "topsel" in $XDG_CACHE_HOME or ~/.cache. */
    const char *cache_dir;
} topsel_context_options;

typedef struct topsel_context topsel_context;

/* Opens a device, with a stream of its own. `options` may be NULL. To use a context and stream
 * that you already have, see topsel_cuda.h and topsel_opencl.h. */
TOPSEL_API topsel_status topsel_context_create(const topsel_context_options *options,
                                               topsel_context **context);

/* A context that only plans, for a device that need not exist: its plans describe themselves, but
 * it has no memory and runs nothing. `options` may be NULL, and names no device. */
TOPSEL_API topsel_status topsel_context_imagine(const topsel_device *device,
                                                const topsel_context_options *options,
                                                topsel_context **context);

/* Free the context's buffers first. Its plans may outlive this call. NULL is ignored. */
TOPSEL_API void topsel_context_destroy(topsel_context *context);

TOPSEL_API const topsel_device *topsel_context_device(const topsel_context *context);

typedef struct topsel_launch_time {
    const char *kernel;
    uint64_t groups;
    uint32_t group_size, local_bytes;
    /* NaN where there is none: in a captured graph, or on an OpenCL queue that was made without
     * CL_QUEUE_PROFILING_ENABLE. */
    double microseconds;
} topsel_launch_time;

/* Takes up to `capacity` of the launches not yet read, oldest first, waiting for each to finish.
 * The context must have the `profile` option; it keeps the latest 4096. */
TOPSEL_API topsel_status topsel_profile_read(topsel_context *context, topsel_launch_time *times,
                                             size_t capacity, size_t *count);

/* ---- Streams and memory ---- */

/* Where work is enqueued. Wherever one is taken, NULL means the context's stream.
 * topsel_cuda_stream() and topsel_opencl_stream() make others. */
typedef struct topsel_stream {
    void *handle;
    uint32_t wait_count; /* OpenCL only: events to wait for, and one to signal */
    const void *wait;
    void *signal;
} topsel_stream;

/* The `size` bytes that start `offset` bytes into a device pointer or a cl_mem.
 * A NULL handle means "absent". */
typedef struct topsel_buffer {
    void *handle;
    size_t offset;
    size_t size;
} topsel_buffer;

/* Allocates device memory. Zero bytes give an absent buffer, which serves any empty tensor. */
TOPSEL_API topsel_status topsel_alloc(topsel_context *context, size_t size, topsel_buffer *buffer);

/* Lets the device use host memory in place where it can; keep it alive until topsel_free().
 * A device may hold a copy, so call topsel_write() on the memory itself after changing it, and
 * topsel_read() before reading results. Neither copies where the memory is shared, and during
 * either, no other stream may be using any part of the buffer.
 *
 * Wraps must not overlap: wrap once, and name the parts by `offset` and `size`. On CUDA the memory
 * must be writable and not yet pinned; give mapped pinned memory to topsel_cuda_buffer() instead.
 *
 * topsel_free() brings nothing back: after it, bytes that the device wrote and topsel_read() did
 * not fetch are undefined, and the rest are as you left them. */
TOPSEL_API topsel_status topsel_wrap(topsel_context *context, void *host, size_t size,
                                     topsel_buffer *buffer);

/* Releases a buffer of topsel_alloc() or topsel_wrap(), once the runs that use it are done. */
TOPSEL_API void topsel_free(topsel_context *context, topsel_buffer buffer);

/* Copy `size` bytes after the stream's earlier work, and return when the copy is done. These and
 * topsel_wait() refuse a CUDA stream that is being captured, and leave its capture intact. */
TOPSEL_API topsel_status topsel_write(topsel_context *context, topsel_buffer to, const void *from,
                                      size_t size, const topsel_stream *stream);
TOPSEL_API topsel_status topsel_read(topsel_context *context, void *to, topsel_buffer from,
                                     size_t size, const topsel_stream *stream);

/* Returns when the stream has finished all its work. */
TOPSEL_API topsel_status topsel_wait(topsel_context *context, const topsel_stream *stream);

/* ---- Tensors ---- */

#define TOPSEL_MAX_RANK 8
#define TOPSEL_MAX_AXIS INT32_MAX /* elements along one axis */

typedef enum topsel_type {
    TOPSEL_F32 = 1,
    TOPSEL_F16,
    TOPSEL_BF16,
    TOPSEL_F64,
    TOPSEL_I8,
    TOPSEL_I16,
    TOPSEL_I32,
    TOPSEL_I64,
    TOPSEL_U8,
    TOPSEL_U16,
    TOPSEL_U32,
    TOPSEL_U64
} topsel_type;

/* Bytes in one element; 0 if `type` is not a type. */
TOPSEL_API size_t topsel_type_size(topsel_type type);

/* A tensor as a plan sees it. Strides count elements, and may be zero or negative; NULL means
 * dense and row-major. */
typedef struct topsel_tensor {
    topsel_type type;
    int rank;
    int64_t shape[TOPSEL_MAX_RANK];
    const int64_t *strides;
} topsel_tensor;

/* A tensor as a run sees it. The buffer starts at the element with the lowest address, which
 * needs only its natural alignment. NULL strides mean the plan's, else dense and row-major.
 * An output may interleave with others, but may share no byte with anything else in the run. */
typedef struct topsel_data {
    topsel_buffer buffer;
    const int64_t *strides;
} topsel_data;

/* ---- Plans ---- */

typedef struct topsel_plan topsel_plan;

/* Bytes of workspace that every run needs, at any alignment. With 0, pass an absent buffer. */
TOPSEL_API size_t topsel_plan_workspace_size(const topsel_plan *plan);

/* Allocates a workspace for `plan`. Release it with topsel_free(). */
TOPSEL_API topsel_status topsel_plan_alloc_workspace(const topsel_plan *plan,
                                                     topsel_buffer *workspace);

/* Lines of text, owned by the plan: its strategies, chunks and launches, and why each other
 * candidate lost. */
TOPSEL_API const char *topsel_plan_describe(const topsel_plan *plan);

/* A plan must outlive its runs, and any graph that captured one. NULL is ignored. */
TOPSEL_API void topsel_plan_destroy(topsel_plan *plan);

/* ---- Top-k ---- */

typedef struct topsel_topk_options {
    size_t struct_size;
    topsel_tensor input;
    int axis; /* negative counts from the end; default -1 */
    int64_t k;
    bool largest;           /* default true */
    bool sorted;            /* default true; false leaves the order open, never the set */
    bool pad;               /* allow k above the axis length */
    topsel_type index_type; /* of `indices`: I32 (default) or I64 */
    /* I32 or I64, and no wider than `index_type`, if runs bring `input_indices`; default 0. */
    topsel_type input_index_type;
    topsel_type length_type; /* of `lengths`: I32 (default) or I64 */
    topsel_switches switches;
} topsel_topk_options;

/* Outputs have the input's shape with k along the axis. A row with fewer than k elements is
 * padded with index -1 and the type's worst value: an infinity, or an integer type's extreme. */
typedef struct topsel_topk_args {
    size_t struct_size;
    topsel_data input;
    /* Optional; the input's shape without the axis. Clamped to [0, axis length] on the device. */
    topsel_data lengths;
    /* The input's shape. Returned in place of positions, and break ties before them. A negative
     * one marks padding, so the results of shards merge into the exact global answer. */
    topsel_data input_indices;
    topsel_data values; /* optional; the input's own bits */
    topsel_data indices;
    const int64_t *shape;
    const int64_t *k;
} topsel_topk_args;

TOPSEL_API topsel_status topsel_topk_plan(topsel_context *context,
                                          const topsel_topk_options *options, topsel_plan **plan);
TOPSEL_API topsel_status topsel_topk_run(const topsel_plan *plan, const topsel_topk_args *args,
                                         topsel_buffer workspace, const topsel_stream *stream);

/* ---- Gather: output[b, j, ...] = table[b, indices[b, j], ...] ---- */

#define TOPSEL_MAX_TABLES 16

typedef struct topsel_gather_options {
    size_t struct_size;
    topsel_tensor indices; /* [batch, picks], I32 or I64; one out of range gives zeros */
    /* Each [batch, rows, ...], of any type. A batch of 1 or a batch stride of 0 shares a table. */
    const topsel_tensor *tables;
    int table_count;
    topsel_switches switches;
} topsel_gather_options;

typedef struct topsel_gather_args {
    size_t struct_size;
    topsel_data indices;
    const topsel_data *tables;  /* table_count of them */
    const topsel_data *outputs; /* each [batch, picks, ...] */
    const int64_t *batch;
    const int64_t *picks;
    const int64_t *rows; /* one for each table */
} topsel_gather_args;

TOPSEL_API topsel_status topsel_gather_plan(topsel_context *context,
                                            const topsel_gather_options *options,
                                            topsel_plan **plan);
TOPSEL_API topsel_status topsel_gather_run(const topsel_plan *plan, const topsel_gather_args *args,
                                           topsel_buffer workspace, const topsel_stream *stream);

/* ---- Sort-by-key, stable in both directions ---- */

typedef struct topsel_sort_options {
    size_t struct_size;
    topsel_tensor keys;
    int axis; /* default -1 */
    bool descending;
    bool in_place;           /* outputs may then share memory with `keys` and `payload` */
    bool segmented;          /* runs bring `offsets` */
    int64_t segments;        /* how many, when segmented */
    size_t payload_size;     /* bytes that travel with each key: 0 (default) to 16 */
    topsel_type index_type;  /* of `indices`: I32 (default) or I64 */
    topsel_type offset_type; /* of `offsets`: I32 (default) or I64 */
    topsel_switches switches;
} topsel_sort_options;

/* All but `offsets` have the keys' shape. */
typedef struct topsel_sort_args {
    size_t struct_size;
    topsel_data keys;
    topsel_data payload; /* of any alignment; its strides count whole payloads */
    /* [segments + 1] positions along the axis. Each is clamped on the device to between the
     * largest before it and the axis length. Elements outside every segment keep their place. */
    topsel_data offsets;
    topsel_data sorted_keys;
    topsel_data sorted_payload; /* when the plan has a payload */
    topsel_data indices;        /* or else, optionally, where along the axis each key came from */
    const int64_t *shape;
    const int64_t *segments;
} topsel_sort_args;

TOPSEL_API topsel_status topsel_sort_plan(topsel_context *context,
                                          const topsel_sort_options *options, topsel_plan **plan);
TOPSEL_API topsel_status topsel_sort_run(const topsel_plan *plan, const topsel_sort_args *args,
                                         topsel_buffer workspace, const topsel_stream *stream);

/* ---- Suppression ----
 *
 * A box is `x1 y1 x2 y2`, `cx cy w h yaw`, or `x y z dx dy dz yaw` seen from above. Yaw is in
 * radians from +x toward +y. Boxes are visited best first. Two conflict when their overlap is above
 * the stage's, or their distance is below it. */

#define TOPSEL_UNLIMITED INT64_MAX

/* The soft rules keep the box with the best score, lower the scores of the rest, and repeat. */
typedef enum topsel_rule {
    TOPSEL_RULE_GREEDY = 0,   /* drop a box that conflicts with a better kept one */
    TOPSEL_RULE_FAST,         /* ... with any better one, kept or not */
    TOPSEL_RULE_SOFT_LINEAR,  /* a conflict multiplies the score by 1 - overlap */
    TOPSEL_RULE_SOFT_GAUSSIAN /* any overlap multiplies it by exp(-overlap^2 / sigma) */
} topsel_rule;

typedef enum topsel_metric {
    TOPSEL_METRIC_IOU = 0,  /* for boxes of 4 numbers */
    TOPSEL_METRIC_HULL,     /* IoU of the axis-aligned hulls, for boxes of 5 or 7 */
    TOPSEL_METRIC_ROTATED,  /* exact IoU, for boxes of 5 or 7 */
    TOPSEL_METRIC_DISTANCE, /* between centres, for any box; not with a soft rule */
    TOPSEL_METRIC_PROBIOU   /* of boxes as Gaussians, for boxes of 5 or 7 */
} topsel_metric;

/* Splits an image's candidates into groups that never affect each other. */
typedef enum topsel_scope {
    TOPSEL_SCOPE_ALL = 0,
    TOPSEL_SCOPE_CLASS,
    TOPSEL_SCOPE_SEGMENT, /* heads only */
    TOPSEL_SCOPE_MAP      /* by `class_map` */
} topsel_scope;

typedef struct topsel_stage {
    topsel_rule rule;
    topsel_metric metric;
    topsel_scope scope;
    float overlap;      /* the threshold, in [0, 1], or the radius; default 0.5 */
    float pixel_offset; /* added to every side, for IOU and HULL; default 0 */
    float reach;        /* centres further apart than this never conflict; default infinity */
    float sigma;        /* default 0.5 */
    float floor;        /* the soft rules drop a score that is not above this; default 0.001 */
    int64_t max_kept;   /* a cap for each group; default TOPSEL_UNLIMITED */
    const float *group_overlaps; /* optional, [group_count]: replaces `overlap` */
    const int32_t *class_map;    /* [class_count]: the group of each label, from 0 */
    int32_t group_count, class_count;
} topsel_stage;

typedef struct topsel_nms_options {
    size_t struct_size;
    topsel_tensor boxes;    /* [batch, n, width] or [n, width]; any type, used as float32 */
    topsel_type score_type; /* any; default F32 */
    topsel_stage stage;
    int64_t pre_nms_max; /* only this many of the best enter; default TOPSEL_UNLIMITED */
    int64_t max_out; /* slots for each image; the default, TOPSEL_UNLIMITED, means the plan's n */
    topsel_type label_type, length_type, index_type; /* I32 (default) or I64 */
    topsel_switches switches;
} topsel_nms_options;

/* Without a batch axis on the boxes, the other tensors have none either. NaN scores and boxes
 * that are not finite are dropped; flipped corners and negative sizes are repaired.
 *
 * Any label will do for TOPSEL_SCOPE_CLASS, unless the stage has `group_overlaps` or `max_kept`:
 * then it needs `group_count`, and drops a label outside [0, group_count). TOPSEL_SCOPE_MAP drops
 * one outside [0, class_count). */
typedef struct topsel_nms_args {
    size_t struct_size;
    topsel_data boxes;
    topsel_data scores;      /* [batch, n] */
    topsel_data labels;      /* [batch, n]; needed unless the scope is ALL, and refused if it is */
    topsel_data lengths;     /* optional, [batch]: boxes in each image, clamped to [0, n] */
    topsel_data indices;     /* [batch, max_out]: the kept boxes, best first, then -1 */
    topsel_data count;       /* optional, [batch] int32: how many were kept */
    topsel_data passed;      /* optional, [batch] int32: how many were valid */
    topsel_data kept_scores; /* optional, [batch, max_out] float32, as a soft rule leaves them */
    const int64_t *batch;
    const int64_t *n;
    const int64_t *max_out;
    const float *overlap;
} topsel_nms_args;

TOPSEL_API topsel_status topsel_nms_plan(topsel_context *context, const topsel_nms_options *options,
                                         topsel_plan **plan);
TOPSEL_API topsel_status topsel_nms_run(const topsel_plan *plan, const topsel_nms_args *args,
                                        topsel_buffer workspace, const topsel_stream *stream);

/* ---- Pairwise rotated IoU ---- */

typedef struct topsel_iou_options {
    size_t struct_size;
    topsel_tensor a, b; /* [n, 5 or 7] and [m, 5 or 7]; any type, used as float32 */
    topsel_switches switches;
} topsel_iou_options;

typedef struct topsel_iou_args {
    size_t struct_size;
    topsel_data a, b;
    topsel_data iou; /* [n, m] float32; 0 where a box has no area or is not finite */
    const int64_t *n;
    const int64_t *m;
} topsel_iou_args;

TOPSEL_API topsel_status topsel_iou_plan(topsel_context *context, const topsel_iou_options *options,
                                         topsel_plan **plan);
TOPSEL_API topsel_status topsel_iou_run(const topsel_plan *plan, const topsel_iou_args *args,
                                        topsel_buffer workspace, const topsel_stream *stream);

#ifdef __cplusplus
}
#endif

#include "topsel_head.h"
#include "topsel_init.h"

#endif
