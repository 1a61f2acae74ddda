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

/* Says whether the oldest unsettled launch had finished. */
static bool settle(const topsel_context *context, bool wait) {
    record *oldest = &context->profile->records[context->profile->settled % CAPACITY];
    if (oldest->timer.end && !context->device.backend->read_timer(context->session, oldest->timer,
                                                                  wait, &oldest->time.microseconds))
        return false;
    drop_oldest_timer(context);
    char line[96];
    snprintf(line, sizeof line, "time %s: %.1f us", oldest->time.kernel, oldest->time.microseconds);
    topsel_log(context, TOPSEL_LOG_TIMES, line);
    return true;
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
    if (!profile || pthread_mutex_trylock(&profile->lock) != 0)
        return;
    while (profile->settled < profile->launched && settle(context, false))
        continue;
    pthread_mutex_unlock(&profile->lock);
}

topsel_status topsel_profile_read(topsel_context *context, topsel_launch_time *times,
                                  size_t capacity, size_t *count) {
    TOPSEL_REQUIRE_POINTER(context);
    TOPSEL_REQUIRE_POINTER(times);
    TOPSEL_REQUIRE_POINTER(count);
    topsel_profile *profile = context->profile;
    TOPSEL_REQUIRE(profile && profile->readable, "the context was made without the profile option");
    pthread_mutex_lock(&profile->lock);
    for (*count = 0; *count < capacity && profile->read < profile->launched; ++*count) {
        if (profile->read == profile->settled)
            settle(context, true);
        times[*count] = profile->records[profile->read++ % CAPACITY].time;
    }
    pthread_mutex_unlock(&profile->lock);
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
