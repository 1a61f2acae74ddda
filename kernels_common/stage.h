/* Brings a group's elements into local memory, and sends them out in the order of its line. */
#ifndef TOPSEL_STAGE_H
#define TOPSEL_STAGE_H

#include "column.h"
#include "line.h"

/* Also holds a key's bits. A narrow key is staged in the low bytes of one. */
#if TOPSEL_ITEM_WORDS == 1
typedef uint32_t topsel_rank;
#else
typedef uint64_t topsel_rank;
#endif

TOPSEL_FUNC topsel_rank topsel_rank_of(const topsel_rank_params *params, topsel_rank bits) {
#if TOPSEL_ITEM_WORDS == 1
    return topsel_rank32(bits << (params->order.shift - 32), params->order);
#else
    return topsel_rank64(bits, params->order);
#endif
}

TOPSEL_FUNC topsel_rank topsel_staged_rank(const topsel_rank_params *params,
                                           TOPSEL_LOCAL const uint8_t *local_memory,
                                           uint32_t slot) {
    return topsel_rank_of(
        params, TOPSEL_AS_LOCAL(const topsel_rank, local_memory + params->split.arena.keys)[slot]);
}

TOPSEL_FUNC topsel_column topsel_staged_column(const topsel_rank_params *params,
                                               const topsel_rank_buffers *buffers, int tensor,
                                               TOPSEL_LOCAL uint8_t *local_memory) {
    const bool is_key = tensor == TOPSEL_RANK_KEYS || tensor == TOPSEL_RANK_KEYS_OUT;
    const topsel_row row = topsel_find_row(params, topsel_take_seat(params).index);
    const topsel_column column = {
        buffers->at[tensor] + row.offset[tensor], params->walk[tensor].step,
        local_memory + (is_key ? params->split.arena.keys : params->split.arena.values),
        is_key ? params->key_bytes : params->payload_bytes,
        is_key ? (uint32_t)sizeof(topsel_rank) : params->payload_bytes};
    return column;
}

/* The places of a group's slots: from `first` on, or as `list` says. */
typedef struct {
    TOPSEL_LOCAL const uint32_t *list;
    uint32_t first, count;
    bool listed;
} topsel_sources;

TOPSEL_FUNC uint32_t topsel_source_of(const topsel_sources *sources, uint32_t slot) {
    return sources->listed ? sources->list[slot] : sources->first + slot;
}

enum { TOPSEL_COPIES_AT_ONCE = 8 };

#define TOPSEL_EACH_COPY(i, slot)                                                                  \
    TOPSEL_UNROLL                                                                                  \
    for (uint32_t i = 0, slot = first; (i) < TOPSEL_COPIES_AT_ONCE;                                \
         ++(i), (slot) += TOPSEL_GROUP_SIZE)                                                       \
        if ((slot) < sources->count)

/* Where the device cannot copy in the background, several loads start before any is used. */
#define TOPSEL_COPY_IN(global_type, local_type)                                                    \
    do {                                                                                           \
        TOPSEL_NO_UNROLL                                                                           \
        for (uint32_t first = TOPSEL_LOCAL_ID; first < sources->count;                             \
             first += TOPSEL_COPIES_AT_ONCE * TOPSEL_GROUP_SIZE) {                                 \
            local_type values[TOPSEL_COPIES_AT_ONCE] = {0};                                        \
            TOPSEL_EACH_COPY (i, slot) {                                                           \
                const topsel_pointer from =                                                        \
                    column.at + topsel_source_of(sources, slot) * column.step;                     \
                if (topsel_copies_in_background(sizeof(local_type)))                               \
                    topsel_start_copy(column.stage + slot * column.pitch, from,                    \
                                      sizeof(local_type));                                         \
                else                                                                               \
                    values[i] = *TOPSEL_AS(global_type, from);                                     \
            }                                                                                      \
            TOPSEL_EACH_COPY (i, slot)                                                             \
                if (!topsel_copies_in_background(sizeof(local_type)))                              \
                    *TOPSEL_AS_LOCAL(local_type, column.stage + slot * column.pitch) = values[i];  \
        }                                                                                          \
    } while (0)

TOPSEL_FUNC void topsel_copy_in(topsel_column column, const topsel_sources *sources) {
    TOPSEL_EACH_UNIT(TOPSEL_COPY_IN, 8);
}

/* These start copies, which topsel_await_copies() and a barrier complete. */
TOPSEL_FUNC void topsel_stage_keys(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers,
                                   const topsel_sources *sources,
                                   TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_copy_in(topsel_staged_column(params, buffers, TOPSEL_RANK_KEYS, local_memory), sources);
}

/* Where there is no payload to read, the values are the places. */
TOPSEL_FUNC void topsel_stage_values(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers,
                                     const topsel_sources *sources,
                                     TOPSEL_LOCAL uint8_t *local_memory) {
    if (buffers->at[TOPSEL_RANK_PAYLOAD]) {
        topsel_copy_in(topsel_staged_column(params, buffers, TOPSEL_RANK_PAYLOAD, local_memory),
                       sources);
    } else if (params->payload_bytes) {
        TOPSEL_EACH_SLOT (slot, sources->count)
            topsel_local_words(local_memory, params->split.arena.values)[slot] =
                topsel_source_of(sources, slot);
    }
}

/* The places that the line's slots go to: from `first` on, or each bin to a stretch of its own. */
typedef struct {
    TOPSEL_LOCAL const uint32_t *line, *shifts;
    uint32_t first, count;
    bool by_bin;
} topsel_targets;

#define TOPSEL_COPY_OUT(global_type, local_type)                                                   \
    do {                                                                                           \
        TOPSEL_UNROLL_BY_FOUR                                                                      \
        TOPSEL_EACH_SLOT (slot, targets->count) {                                                  \
            const uint32_t word = targets->line[slot];                                             \
            const uint32_t place =                                                                 \
                slot +                                                                             \
                (targets->by_bin ? targets->shifts[TOPSEL_DIGITS_OF(word)] : targets->first);      \
            *TOPSEL_AS(global_type, column.at + place * column.step) =                             \
                *TOPSEL_AS_LOCAL(local_type, column.stage + TOPSEL_SLOT_OF(word) * column.pitch);  \
        }                                                                                          \
    } while (0)

TOPSEL_FUNC void topsel_copy_out(const topsel_rank_params *params,
                                 const topsel_rank_buffers *buffers, int tensor,
                                 const topsel_targets *targets,
                                 TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_column column = topsel_staged_column(params, buffers, tensor, local_memory);
    if (tensor == TOPSEL_RANK_PAYLOAD_OUT && params->index_bytes == 8) {
        TOPSEL_COPY_OUT(uint64_t, uint32_t);
        return;
    }
    TOPSEL_EACH_UNIT(TOPSEL_COPY_OUT, 8);
}

#endif
