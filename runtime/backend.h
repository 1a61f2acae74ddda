/* What a back end provides. Its calls trust their arguments, and know no operation. */
#ifndef TOPSEL_BACKEND_H
#define TOPSEL_BACKEND_H

#include "status.h"

/* One variant of one kernel file, in both languages. */
typedef struct {
    const char *file;
    uint32_t item_words, items, capabilities;
    const char *opencl_source, *opencl_options;
    const char *fatbin; /* NULL if it is solo, and in a build without nvcc */
} topsel_program;

/* An entry point, and the variants of its file. The build generates these from the kernel table. */
typedef struct {
    const char *name;
    const topsel_program *programs;
    size_t program_count;
    uint32_t capabilities; /* those that its variants differ in */
} topsel_kernel;

/* A kernel as the device has built it. */
typedef struct {
    void *handle;
    uint32_t max_group_size;
    uint32_t static_local_bytes;
} topsel_function;

enum { TOPSEL_MAX_ARGUMENT_BYTES = 1024, TOPSEL_MAX_LAUNCH_BUFFERS = 32 };

typedef struct {
    const topsel_kernel *kernel;
    uint32_t item_words; /* 0 stands for 1 */
    uint32_t items;      /* for each work-item, where the kernel table gives a number */
    uint64_t groups;
    uint32_t group_size, local_bytes;
    const void *params;
    size_t params_bytes;
    const topsel_buffer *buffers; /* as the kernel lists them; its slices all have one handle */
    size_t buffer_count;
    bool starts_early; /* the kernel itself awaits the launch before it */
} topsel_launch;

typedef struct topsel_backend topsel_backend;

typedef struct {
    topsel_device info;
    const topsel_backend *backend;
    union {
        void *pointer;
        int number;
    } native;
    uint32_t local_reserve;  /* bytes of local memory that a plan leaves to the driver */
    uint64_t max_work_items; /* in one launch */
} topsel_device_record;

enum { TOPSEL_LEAST_LOCAL_MEMORY = 4096, TOPSEL_LEAST_GROUP_SIZE = 64 };

enum { TOPSEL_MAX_DEVICES = 32 };

typedef struct {
    topsel_device_record devices[TOPSEL_MAX_DEVICES];
    size_t count;
    char advice[256]; /* what to do about devices that are missing */
    bool wasted_gpu;  /* there is a GPU that this build cannot use */
} topsel_device_list;

/* A stream between `begin` and `end`. */
typedef struct {
    void *session, *handle;
    bool unordered;
} topsel_queue;

/* A launch's events. Without an `end`, it was not timed. */
typedef struct {
    void *start, *end;
} topsel_timer;

struct topsel_backend {
    const char *name;
    bool flat_addresses; /* handles are pointers, so different ones can overlap */
    const topsel_device_list *(*list)(void);
    topsel_status (*open)(const topsel_device_record *device, bool timed, void **session);
    void (*close)(void *session);

    /* With `host`, wraps that memory. */
    topsel_status (*alloc)(void *session, void *host, size_t size, void **handle);
    void (*free)(void *session, void *handle);

    /* `cache_dir` may be empty. */
    topsel_status (*load)(void *session, const topsel_program *program, const char *cache_dir,
                          void **module);
    void (*unload)(void *session, void *module);
    topsel_status (*find)(void *session, void *module, const char *name, topsel_function *function);
    void (*forget)(void *function);

    /* A NULL stream is the session's. `end` follows every successful `begin`, and passes on the
     * status of the work between them. */
    topsel_status (*begin)(void *session, const topsel_stream *stream, topsel_queue *queue);
    topsel_status (*end)(const topsel_queue *queue, const topsel_stream *stream,
                         topsel_status status);
    /* If `timer` is not NULL, fills it where the stream allows timing. */
    topsel_status (*launch)(const topsel_queue *queue, void *function, const topsel_launch *launch,
                            topsel_timer *timer);
    /* These three wait for the stream. */
    topsel_status (*write)(const topsel_queue *queue, topsel_buffer to, const void *from,
                           size_t size);
    topsel_status (*read)(const topsel_queue *queue, void *to, topsel_buffer from, size_t size);
    topsel_status (*wait)(const topsel_queue *queue);

    /* False if the launch has not finished and `wait` is off. Stores the time if there is one. */
    bool (*read_timer)(void *session, topsel_timer timer, bool wait, double *microseconds);
    void (*drop_timer)(void *session, topsel_timer timer);
};

extern const topsel_backend topsel_cuda_backend, topsel_opencl_backend;

/* Checks the arguments that every adopt call has, and sets `*context` to NULL. */
topsel_status topsel_check_adoption(const topsel_context_options *options,
                                    topsel_context **context);

/* For a back end's adopt call: makes a context round `session`, which it closes on failure. */
topsel_status topsel_context_adopt(const topsel_device_record *device, void *session,
                                   const topsel_context_options *options, topsel_context **context);

/* The back end of topsel_context_imagine(). */
extern const topsel_backend topsel_imagined_backend;

#endif
