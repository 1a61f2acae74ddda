#include "mock.h"

#include "loader.h"

#include <stdlib.h>

mock_state mock;

const mock_driver *const mock_drivers[] = {&mock_opencl,
#ifdef TOPSEL_CUDA_ARCHITECTURES
                                           &mock_cuda,
#endif
                                           NULL};

bool mock_fails(const char *call) {
    if (mock.failed)
        return mock.fault != MOCK_FAILS_ONCE;
    if (mock.countdown && --mock.countdown == 0)
        mock.failed = call;
    return mock.failed;
}

bool mock_is_lost(void) {
    return mock.failed && mock.fault == MOCK_LOSES_DEVICE;
}

/* A handle has a range of addresses to itself, as a device pointer must. */
enum { MOST_OBJECTS = 1024, HANDLE_SHIFT = 32 };

static struct {
    mock_kind kind;
    int references;
} objects[MOST_OBJECTS];

static uintptr_t index_of(const void *handle) {
    return ((uintptr_t)handle >> HANDLE_SHIFT) - 1;
}

void *mock_create(mock_kind kind) {
    for (uintptr_t i = 0; i < MOST_OBJECTS; ++i) {
        if (!objects[i].references) {
            objects[i].kind = kind;
            objects[i].references = 1;
            ++mock.objects;
            mock.allocations += kind != MOCK_EVENT;
            return (void *)((i + 1) << HANDLE_SHIFT);
        }
    }
    abort();
}

bool mock_is(mock_kind kind, const void *handle) {
    const uintptr_t i = index_of(handle);
    return i < MOST_OBJECTS && objects[i].references && objects[i].kind == kind;
}

void mock_retain(mock_kind kind, void *handle) {
    MOCK_REQUIRE(mock_is(kind, handle));
    if (mock_is(kind, handle))
        ++objects[index_of(handle)].references;
}

void mock_release(mock_kind kind, void *handle) {
    MOCK_REQUIRE(mock_is(kind, handle));
    if (mock_is(kind, handle))
        mock.objects -= --objects[index_of(handle)].references == 0;
}

void mock_release_all(void) {
    memset(objects, 0, sizeof objects);
    mock.objects = 0;
}

static bool find_function(const mock_driver *driver, const char *name, void *function) {
    for (size_t i = 0; i < driver->count; ++i) {
        if (strcmp(driver->names[i], name) == 0) {
            memcpy(function, (const char *)driver->functions + i * sizeof(void *), sizeof(void *));
            return !mock.absent || strcmp(name, mock.absent) != 0;
        }
    }
    return false;
}

__typeof__(topsel_load_library) __wrap_topsel_load_library;

bool __wrap_topsel_load_library(const char *path, const char *const *names, size_t count,
                                void *table) {
    const mock_driver *const *driver = mock_drivers;
    while (*driver && strcmp((*driver)->library, path) != 0)
        ++driver;
    for (size_t i = 0; i < count; ++i)
        if (!*driver || !find_function(*driver, names[i], (char *)table + i * sizeof(void *)))
            return false;
    return true;
}
