/* Drivers that run nothing, count their objects, hold their caller to the specifications, and fail
 * on request. One thread at a time. */
#ifndef TOPSEL_MOCK_H
#define TOPSEL_MOCK_H

#include "backend.h"

typedef enum {
    MOCK_FAILS_ONCE,    /* for want of memory */
    MOCK_KEEPS_FAILING, /* likewise */
    MOCK_LOSES_DEVICE,  /* only driver calls fail */
    MOCK_FAULTS
} mock_fault;

typedef struct {
    mock_fault fault;
    long countdown;     /* to the call that fails; 0 for none */
    const char *failed; /* the first call that did */
    long launches, waits, allocations;
    long blocks, objects;    /* that are alive on the host, and in the driver */
    const char *broken_rule; /* the first */
    const char *absent;      /* a function that the driver lacks */
    bool capturing;          /* every CUDA stream is being captured */
    int opencl_error;        /* if not 0, what a failing OpenCL call returns */
} mock_state;

extern mock_state mock;

/* Counts a call that can fail, and says whether it does. */
bool mock_fails(const char *call);
bool mock_is_lost(void);

#define MOCK_REQUIRE(condition)                                                                    \
    ((void)(mock.broken_rule = mock.broken_rule || (condition) ? mock.broken_rule : #condition))

typedef enum {
    MOCK_CONTEXT = 1,
    MOCK_QUEUE,
    MOCK_MEMORY,
    MOCK_PROGRAM,
    MOCK_KERNEL,
    MOCK_EVENT
} mock_kind;

void *mock_create(mock_kind kind);
bool mock_is(mock_kind kind, const void *handle);
void mock_retain(mock_kind kind, void *handle);
void mock_release(mock_kind kind, void *handle);
void mock_release_all(void);

typedef struct {
    const char *library, *device;
    const char *const *names;
    size_t count;
    const void *functions; /* in the order of `names` */

    /* Makes a context round the caller's own objects. */
    topsel_status (*adopt)(const topsel_context_options *options, topsel_context **context);
    /* Runs `work` on a stream that uses all that the back end allows, and tidies up after it. */
    topsel_status (*on_stream)(topsel_status (*work)(const topsel_stream *stream));
    /* Whether the caller's thread is as it was before any call; NULL if a thread has no state. */
    bool (*is_undisturbed)(void);
} mock_driver;

extern const mock_driver mock_opencl, mock_cuda;

/* Ends with NULL. */
extern const mock_driver *const mock_drivers[];

/* Adopts a queue of this device. The last is usable, and the others each lack something. */
topsel_status mock_opencl_adopt(int device, const topsel_context_options *options,
                                topsel_context **context);

/* Makes the OpenCL compiler reject every source with this log, unless it is NULL. */
extern const char *mock_build_log;

#endif
