#include "context.h"

#include "devices.h"

#include <stdio.h>
#include <stdlib.h>

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void log_to_stderr(void *user, topsel_log_level level, const char *message) {
    (void)user, (void)level;
    fprintf(stderr, "topsel: %s\n", message);
}

void topsel_log(const topsel_context *context, topsel_log_level level, const char *message) {
    if (level <= context->log_level)
        context->log(context->log_user, level, message);
}

static topsel_status default_log_level(topsel_log_level *level) {
    static const char *const names[] = {"off", "plans", "launches", "times"};
    const char *name = setting("TOPSEL_LOG");
    for (size_t i = 0; i < TOPSEL_COUNT(names); ++i) {
        *level = (topsel_log_level)(TOPSEL_LOG_OFF + i);
        if (!name || strcmp(name, names[i]) == 0)
            return TOPSEL_OK;
    }
    return TOPSEL_FAIL(TOPSEL_ERROR_ARGUMENT,
                       "TOPSEL_LOG is \"%s\", not off, plans, launches or times", name);
}

static topsel_status default_local_memory(uint64_t *bytes) {
    const char *text = setting("TOPSEL_LOCAL_MEMORY");
    if (!text)
        return TOPSEL_OK;
    *bytes = strtoull(text, NULL, 10);
    TOPSEL_REQUIRE(text[strspn(text, "0123456789")] == '\0' && *bytes >= TOPSEL_LEAST_LOCAL_MEMORY,
                   "TOPSEL_LOCAL_MEMORY is \"%s\", not a number of bytes from %d up", text,
                   TOPSEL_LEAST_LOCAL_MEMORY);
    return TOPSEL_OK;
}

/* Checks `options`, and fills in what it leaves to the environment. */
static topsel_status resolve(const topsel_context_options *options,
                             topsel_context_options *resolved) {
    topsel_context_options_init(resolved);
    if (options) {
        TOPSEL_REQUIRE_STRUCT(options);
        *resolved = *options;
    }
    TOPSEL_TRY(topsel_check_range("log_level", resolved->log_level, 0, TOPSEL_LOG_TIMES));
    if (resolved->log_level == TOPSEL_LOG_DEFAULT)
        TOPSEL_TRY(default_log_level(&resolved->log_level));
    if (!resolved->log)
        resolved->log = log_to_stderr;
    if (!resolved->local_memory)
        return default_local_memory(&resolved->local_memory);
    TOPSEL_REQUIRE(resolved->local_memory >= TOPSEL_LEAST_LOCAL_MEMORY,
                   "local_memory is %" PRIu64 ", below the least of %d", resolved->local_memory,
                   TOPSEL_LEAST_LOCAL_MEMORY);
    return TOPSEL_OK;
}

/* A path that is too long turns the cache off. */
static void choose_cache_dir(const char *given, char *path, size_t size) {
    const struct {
        const char *base, *rest;
    } choices[] = {{given, ""},
                   {getenv("TOPSEL_CACHE_DIR"), ""},
                   {setting("XDG_CACHE_HOME"), "/topsel"},
                   {setting("HOME"), "/.cache/topsel"},
                   {"", ""}};
    size_t i = 0;
    while (!choices[i].base)
        ++i;
    if ((size_t)snprintf(path, size, "%s%s", choices[i].base, choices[i].rest) >= size)
        path[0] = '\0';
}

static bool is_timed(const topsel_context_options *resolved) {
    return resolved->profile || resolved->log_level >= TOPSEL_LOG_TIMES;
}

static topsel_status make_context(const topsel_device_record *device, void *session,
                                  const topsel_context_options *options, topsel_context **context) {
    topsel_context_options resolved;
    TOPSEL_TRY(resolve(options, &resolved));
    topsel_context *made = malloc(sizeof *made);
    if (!made)
        return TOPSEL_OUT_OF_MEMORY();
    *made = (topsel_context){.device = *device,
                             .session = session,
                             .local_memory = resolved.local_memory,
                             .log_level = resolved.log_level,
                             .log = resolved.log,
                             .log_user = resolved.log_user,
                             .references = 1,
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    if (is_timed(&resolved) && !(made->profile = topsel_profile_create(resolved.profile))) {
        free(made);
        return TOPSEL_OUT_OF_MEMORY();
    }
    choose_cache_dir(resolved.cache_dir, made->cache_dir, sizeof made->cache_dir);
    char message[sizeof device->info];
    snprintf(message, sizeof message, "opened %s: %s", device->info.id, device->info.name);
    topsel_log(made, TOPSEL_LOG_PLANS, message);
    *context = made;
    return TOPSEL_OK;
}

topsel_status topsel_check_adoption(const topsel_context_options *options,
                                    topsel_context **context) {
    TOPSEL_REQUIRE_POINTER(context);
    *context = NULL;
    topsel_context_options resolved;
    TOPSEL_TRY(resolve(options, &resolved));
    TOPSEL_REQUIRE(!resolved.device, "device is \"%s\", but this context has its own",
                   resolved.device);
    return TOPSEL_OK;
}

topsel_status topsel_context_adopt(const topsel_device_record *device, void *session,
                                   const topsel_context_options *options,
                                   topsel_context **context) {
    const topsel_status status = make_context(device, session, options, context);
    if (status != TOPSEL_OK)
        device->backend->close(session);
    return status;
}

topsel_status topsel_context_create(const topsel_context_options *options,
                                    topsel_context **context) {
    TOPSEL_REQUIRE_POINTER(context);
    *context = NULL;
    topsel_context_options resolved;
    TOPSEL_TRY(resolve(options, &resolved));
    const topsel_device_record *device;
    TOPSEL_TRY(
        topsel_find_device(resolved.device ? resolved.device : setting("TOPSEL_DEVICE"), &device));
    void *session;
    TOPSEL_TRY(device->backend->open(device, is_timed(&resolved), &session));
    return topsel_context_adopt(device, session, &resolved, context);
}

void topsel_context_destroy(topsel_context *context) {
    if (!context || atomic_fetch_sub(&context->references, 1) > 1)
        return;
    topsel_profile_destroy(context);
    topsel_context_drop_functions(context);
    context->device.backend->close(context->session);
    pthread_mutex_destroy(&context->lock);
    free(context);
}

const topsel_device *topsel_context_device(const topsel_context *context) {
    return context ? &context->device.info : NULL;
}
