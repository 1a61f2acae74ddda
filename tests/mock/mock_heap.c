/* Counts the program's own allocations, and fails the library's. */
#include "array.h"
#include "mock.h"

#include <stdio.h>
#include <stdlib.h>

#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name

WRAPPED(malloc);
WRAPPED(calloc);
WRAPPED(realloc);
WRAPPED(free);
WRAPPED(open_memstream);
WRAPPED(must_allocate);

static bool for_the_test;

static bool refuses(const char *call) {
    if (for_the_test)
        return false;
    ++mock.allocations;
    return mock.fault != MOCK_LOSES_DEVICE && mock_fails(call);
}

static void *counted(void *block) {
    mock.blocks += block != NULL;
    return block;
}

void *__wrap_malloc(size_t size) {
    return refuses("malloc") ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return refuses("calloc") ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size) {
    if (refuses("realloc"))
        return NULL;
    mock.blocks += !block;
    return __real_realloc(block, size);
}

void __wrap_free(void *block) {
    mock.blocks -= block != NULL;
    __real_free(block);
}

/* The block is the text, which the caller frees. */
FILE *__wrap_open_memstream(char **text, size_t *size) {
    return refuses("open_memstream") ? NULL : counted(__real_open_memstream(text, size));
}

void *__wrap_must_allocate(size_t count, size_t size) {
    for_the_test = true;
    void *block = __real_must_allocate(count, size);
    for_the_test = false;
    return block;
}
