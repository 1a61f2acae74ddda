#include "context.h"

#include <stdio.h>
#include <stdlib.h>

enum { CAPACITY = 4096 };

typedef struct {
    topsel_launch_time time;
    topsel_timer timer;
} record;

/* A ring, with read <= settled <= launched. A settled record has its time, and no timer. */
struct topsel_profile {
    pthread_mutex_t lock;
    uint64_t read, settled, launched;
    bool readable;
    record records[CAPACITY];
};

topsel_profile *topsel_profile_create(bool readable) {
    topsel_profile *profile = calloc(1, sizeof *profile);
    if (profile) {
        pthread_mutex_init(&profile->lock, NULL);
        profile->readable = readable;
    }
    return profile;
}

static void drop_oldest_timer(const topsel_context *context) {
    topsel_profile *profile = context->profile;
    context->device.backend->drop_timer(context->session,
                                        profile->records[profile->settled++ % CAPACITY].timer);
}

/* Says whether the oldest unsettled launch had finished, and if so copies its time. */
static bool settle(const topsel_context *context, bool wait, topsel_launch_time *time) {
    record *oldest = &context->profile->records[context->profile->settled % CAPACITY];
    if (oldest->timer.end && !context->device.backend->read_timer(context->session, oldest->timer,
                                                                  wait, &oldest->time.microseconds))
        return false;
    drop_oldest_timer(context);
    *time = oldest->time;
    return true;
}

/* Never under the lock, since the callback may call topsel. */
static void log_time(const topsel_context *context, const topsel_launch_time *time) {
    char line[96];
    snprintf(line, sizeof line, "time %s: %.1f us", time->kernel, time->microseconds);
    topsel_log(context, TOPSEL_LOG_TIMES, line);
}

topsel_status topsel_profile_launch(const topsel_context *context, const topsel_queue *queue,
                                    void *function, const topsel_launch *launch) {
    topsel_profile *profile = context->profile;
    record made = {.time = {launch->kernel->name, launch->groups, launch->group_size,
                            launch->local_bytes, NAN}};
    const topsel_status status =
        context->device.backend->launch(queue, function, launch, &made.timer);
    if (status != TOPSEL_OK) {
        context->device.backend->drop_timer(context->session, made.timer);
        return status;
    }
    pthread_mutex_lock(&profile->lock);
    if (profile->launched - profile->settled == CAPACITY)
        drop_oldest_timer(context);
    profile->read += profile->launched - profile->read == CAPACITY;
    profile->records[profile->launched++ % CAPACITY] = made;
    pthread_mutex_unlock(&profile->lock);
    return TOPSEL_OK;
}

/* Another thread that holds the lock does the work instead. */
void topsel_profile_poll(const topsel_context *context) {
    topsel_profile *profile = context->profile;
    while (profile && pthread_mutex_trylock(&profile->lock) == 0) {
        topsel_launch_time time;
        const bool finished = profile->settled < profile->launched && settle(context, false, &time);
        pthread_mutex_unlock(&profile->lock);
        if (!finished)
            return;
        log_time(context, &time);
    }
}

/* Takes the oldest launch not yet read, and says whether there was one. */
static bool read_oldest(const topsel_context *context, topsel_launch_time *time) {
    topsel_profile *profile = context->profile;
    pthread_mutex_lock(&profile->lock);
    const bool found = profile->read < profile->launched;
    const bool unlogged = found && profile->read == profile->settled && settle(context, true, time);
    if (found)
        *time = profile->records[profile->read++ % CAPACITY].time;
    pthread_mutex_unlock(&profile->lock);
    if (unlogged)
        log_time(context, time);
    return found;
}

topsel_status topsel_profile_read(topsel_context *context, topsel_launch_time *times,
                                  size_t capacity, size_t *count) {
    TOPSEL_REQUIRE_POINTER(context);
    TOPSEL_REQUIRE_POINTER(times);
    TOPSEL_REQUIRE_POINTER(count);
    const topsel_profile *profile = context->profile;
    TOPSEL_REQUIRE(profile && profile->readable, "the context was made without the profile option");
    *count = 0;
    while (*count < capacity && read_oldest(context, &times[*count]))
        ++*count;
    return TOPSEL_OK;
}

void topsel_profile_destroy(const topsel_context *context) {
    topsel_profile *profile = context->profile;
    if (!profile)
        return;
    topsel_profile_poll(context);
    while (profile->settled < profile->launched)
        drop_oldest_timer(context);
    pthread_mutex_destroy(&profile->lock);
    free(profile);
}
