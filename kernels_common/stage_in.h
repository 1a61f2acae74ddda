/* Brings a group's elements to its stage. */
#ifndef TOPSEL_STAGE_IN_H
#define TOPSEL_STAGE_IN_H

#include "stage.h"

/* The places of a group's slots. They run on from `first`; or in stretches, each of which has a bit
 * in `heads` at its first slot, and there in `shifts` its place less its slot. Every 32nd slot
 * starts a stretch, whatever its bit. */
typedef struct {
    TOPSEL_LOCAL const uint32_t *heads, *shifts;
    uint32_t first, count;
    bool in_stretches;
} topsel_sources;

/* Of slot `slot + 32 * i`. */
TOPSEL_FUNC uint32_t topsel_source_of(const topsel_sources *sources, uint32_t slot, uint32_t i) {
    if (!sources->in_stretches)
        return sources->first + slot + 32 * i;
    const uint32_t heads = ((sources->heads + slot / 32)[i] | 1) << (~slot & 31);
    return slot + 32 * i + (sources->shifts + (slot - topsel_leading_zeros(heads)))[32 * i];
}

#ifndef TOPSEL_HAS_BACKGROUND_COPIES
#define topsel_copies_in_background(bytes) false
#define topsel_start_copy(to, from, bytes) (void)0
#define topsel_await_copies()
#endif

/* Where the device cannot copy in the background, several loads start before any is used. */
#define TOPSEL_COPY_FOUR(type, from, to, inside)                                                   \
    do {                                                                                           \
        type held[4];                                                                              \
        TOPSEL_EACH_FROM (0, i)                                                                    \
            if ((inside) && topsel_copies_in_background(sizeof(type)))                             \
                topsel_start_copy(to, from, sizeof(type));                                         \
            else if (inside)                                                                       \
                held[i] = *TOPSEL_AS(type, from);                                                  \
        TOPSEL_EACH_FROM (0, i)                                                                    \
            if ((inside) && !topsel_copies_in_background(sizeof(type)))                            \
                *TOPSEL_AS_LOCAL(type, to) = held[i];                                              \
    } while (0)

#define TOPSEL_EACH_FOUR_SOURCES(sources, body)                                                    \
    do {                                                                                           \
        TOPSEL_EACH_FOUR (four, (sources)->count) {                                                \
            uint32_t places[4];                                                                    \
            TOPSEL_EACH_FROM (0, i) {                                                              \
                places[i] = topsel_source_of(sources, four, i);                                    \
                topsel_afresh(places[i]);                                                          \
            }                                                                                      \
            body;                                                                                  \
        }                                                                                          \
    } while (0)

#define TOPSEL_COPY_PLACES(type, at, step, stage, pitch)                                           \
    TOPSEL_COPY_FOUR(type, (at) + (uint64_t)places[i] * (step),                                    \
                     (stage) + (four + 32 * i) * (pitch), four + 32 * i < sources->count)

#define TOPSEL_COPY_IN(global_type, local_type)                                                    \
    TOPSEL_EACH_FOUR_SOURCES(sources, TOPSEL_COPY_PLACES(local_type, column.at, column.step,       \
                                                         column.stage, column.pitch))

TOPSEL_FUNC void topsel_copy_in(topsel_column column, const topsel_sources *sources) {
    const topsel_pointer from = column.at + sources->first * column.step;
    const uint32_t bytes = sources->count * column.bytes;
    if (!sources->in_stretches && topsel_is_dense(&column, column.bytes) &&
        ((uint32_t)(size_t)from | bytes) % 16 == 0) {
        TOPSEL_EACH_FOUR (four, bytes / 16)
            TOPSEL_COPY_FOUR(topsel_wide, from + 16 * (four + 32 * i),
                             column.stage + 16 * (four + 32 * i), four + 32 * i < bytes / 16);
        return;
    }
    TOPSEL_EACH_UNIT(TOPSEL_COPY_IN, 8);
}

/* These start copies, which topsel_await_copies() and a barrier complete. */
TOPSEL_FUNC void topsel_stage_keys(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, uint32_t row,
                                   const topsel_sources *sources,
                                   TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_copy_in(topsel_staged_column(params, buffers, row, TOPSEL_RANK_KEYS, local_memory),
                   sources);
}

/* Where there is no payload to read, the values are the places. */
TOPSEL_FUNC void topsel_stage_values(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, uint32_t row,
                                     const topsel_sources *sources,
                                     TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL uint32_t *values =
        topsel_local_words(local_memory, params->how.split.arena.values);
    if (buffers->at[TOPSEL_RANK_PAYLOAD])
        topsel_copy_in(
            topsel_staged_column(params, buffers, row, TOPSEL_RANK_PAYLOAD, local_memory), sources);
    else if (params->payload_bytes)
        TOPSEL_FOR_SLOTS(slot, sources->count, values[slot] = topsel_source_of(sources, slot, 0));
}

TOPSEL_FUNC void topsel_stage_joined(const topsel_column *keys, const topsel_column *values,
                                     const uint32_t *places, uint32_t four, uint32_t count) {
    uint64_t pairs[4] = {0};
    TOPSEL_EACH_FROM (0, i)
        if (four + 32 * i < count)
            pairs[i] = TOPSEL_AS(uint64_t, keys->at)[places[i]];
    TOPSEL_EACH_FROM (0, i) {
        if (four + 32 * i < count) {
            (TOPSEL_AS_LOCAL(uint32_t, keys->stage) + four)[32 * i] = (uint32_t)pairs[i];
            (TOPSEL_AS_LOCAL(uint32_t, values->stage) + four)[32 * i] = (uint32_t)(pairs[i] >> 32);
        }
    }
}

TOPSEL_FUNC void topsel_stage_both(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, uint32_t row,
                                   const topsel_sources *sources, bool with_values,
                                   TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_column keys = topsel_staged_column(params, buffers, row, TOPSEL_RANK_KEYS, local_memory);
    const topsel_column values =
        topsel_staged_column(params, buffers, row, TOPSEL_RANK_PAYLOAD, local_memory);
    if (with_values && topsel_are_joined(&keys, &values)) {
        topsel_pin(keys.at);
        TOPSEL_EACH_FOUR_SOURCES(sources,
                                 topsel_stage_joined(&keys, &values, places, four, sources->count));
        return;
    }
    if (with_values && buffers->at[TOPSEL_RANK_PAYLOAD] && topsel_are_plain_pairs(&keys, &values)) {
        TOPSEL_EACH_FOUR_SOURCES(sources,
                                 TOPSEL_COPY_PLACES(topsel_rank, keys.at, sizeof(topsel_rank),
                                                    keys.stage, (uint32_t)sizeof(topsel_rank));
                                 TOPSEL_COPY_PLACES(uint32_t, values.at, 4, values.stage, 4));
        return;
    }
    topsel_copy_in(keys, sources);
    if (with_values)
        topsel_stage_values(params, buffers, row, sources, local_memory);
}

#endif
