/* Brings a group's elements into local memory, and sends them out in the order of its line. */
#ifndef TOPSEL_STAGE_H
#define TOPSEL_STAGE_H

#include "column.h"
#include "line.h"

/* Also holds a key's bits. */
#if TOPSEL_ITEM_WORDS == 1
typedef uint32_t topsel_rank;
#else
typedef uint64_t topsel_rank;
#endif

/* From a key at the top of its word. */
TOPSEL_FUNC topsel_rank topsel_rank_of(const topsel_rank_params *params, topsel_rank bits) {
#if TOPSEL_ITEM_WORDS == 1
    return topsel_rank32(bits, params->order);
#else
    return topsel_rank64(bits, params->order);
#endif
}

TOPSEL_FUNC uint32_t topsel_spare_bits(const topsel_rank_params *params) {
    return TOPSEL_ITEM_WORDS == 1 ? params->order.shift - 32 : 0;
}

/* Each kernel file defines TOPSEL_PACKS_KEYS. Where narrow keys are not packed, each is in the low
 * bytes of a word. */
TOPSEL_FUNC topsel_rank topsel_staged_rank(const topsel_rank_params *params,
                                           TOPSEL_LOCAL const uint8_t *local_memory,
                                           uint32_t slot) {
    TOPSEL_LOCAL const topsel_rank *keys =
        TOPSEL_AS_LOCAL(const topsel_rank, local_memory + params->split.arena.keys);
    const uint32_t spare = topsel_spare_bits(params), byte = slot * params->key_bytes;
    if (TOPSEL_PACKS_KEYS && TOPSEL_ITEM_WORDS == 1)
        return topsel_rank_of(params, keys[byte / 4] << (spare - byte % 4 * 8) & ~0U << spare);
    return topsel_rank_of(params, keys[slot] << spare);
}

/* Of slots that are 32 apart. */
TOPSEL_FUNC void topsel_four_ranks(const topsel_rank_params *params,
                                   TOPSEL_LOCAL const uint8_t *local_memory, uint32_t slot,
                                   topsel_rank *ranks) {
    TOPSEL_LOCAL const topsel_rank *keys =
        TOPSEL_AS_LOCAL(const topsel_rank, local_memory + params->split.arena.keys);
    if (topsel_spare_bits(params)) {
        TOPSEL_EACH_FROM (0, i)
            ranks[i] = topsel_staged_rank(params, local_memory, slot + 32 * i);
    } else {
        TOPSEL_EACH_FROM (0, i)
            ranks[i] = topsel_rank_of(params, (keys + slot)[32 * i]);
    }
}

TOPSEL_FUNC topsel_column topsel_staged_column(const topsel_rank_params *params,
                                               const topsel_rank_buffers *buffers, uint32_t row,
                                               int tensor, TOPSEL_LOCAL uint8_t *local_memory) {
    const bool is_key = tensor == TOPSEL_RANK_KEYS || tensor == TOPSEL_RANK_KEYS_OUT;
    const uint32_t bytes = is_key ? params->key_bytes : params->payload_bytes;
    topsel_column column = {
        buffers->at[tensor], params->walk[tensor].step,
        local_memory + (is_key ? params->split.arena.keys : params->split.arena.values), bytes,
        is_key && !TOPSEL_PACKS_KEYS ? (uint32_t)sizeof(topsel_rank) : bytes};
    if (row)
        column.at += topsel_find_row(params, row).offset[tensor];
    return column;
}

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

#define TOPSEL_EACH_FOUR_SOURCES(sources, ...)                                                     \
    do {                                                                                           \
        TOPSEL_EACH_FOUR (four, (sources)->count) {                                                \
            uint32_t places[4];                                                                    \
            TOPSEL_EACH_FROM (0, i) {                                                              \
                places[i] = topsel_source_of(sources, four, i);                                    \
                topsel_afresh(places[i]);                                                          \
            }                                                                                      \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

#define TOPSEL_COPY_PLACES(type, at, step, stage, pitch)                                           \
    TOPSEL_COPY_FOUR(type, (at) + (uint64_t)places[i] * (step),                                    \
                     (stage) + (four + 32 * i) * (pitch), four + 32 * i < sources->count)

#define TOPSEL_COPY_IN(global_type, local_type)                                                    \
    TOPSEL_EACH_FOUR_SOURCES(sources, TOPSEL_COPY_PLACES(local_type, column.at, column.step,       \
                                                         column.stage, column.pitch))

/* Whether a column's elements are of this size and adjacent, here and in their row. */
TOPSEL_FUNC bool topsel_is_dense(const topsel_column *column, uint32_t bytes) {
    return column->bytes == bytes && column->pitch == bytes && column->step == bytes;
}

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
    TOPSEL_LOCAL uint32_t *values = topsel_local_words(local_memory, params->split.arena.values);
    if (buffers->at[TOPSEL_RANK_PAYLOAD])
        topsel_copy_in(
            topsel_staged_column(params, buffers, row, TOPSEL_RANK_PAYLOAD, local_memory), sources);
    else if (params->payload_bytes)
        TOPSEL_FOR_SLOTS(slot, sources->count, values[slot] = topsel_source_of(sources, slot, 0));
}

/* The usual case, in which one loop moves both: whole ranks with 32-bit values, all adjacent. */
TOPSEL_FUNC bool topsel_are_plain_pairs(const topsel_column *keys, const topsel_column *values) {
    return topsel_is_dense(keys, sizeof(topsel_rank)) && topsel_is_dense(values, 4) &&
           (uint32_t)(size_t)values->at % 4 == 0;
}

/* Whether each 32-bit key has its value beside it, so that one access moves both. */
TOPSEL_FUNC bool topsel_are_joined(const topsel_column *keys, const topsel_column *values) {
    return TOPSEL_ITEM_WORDS == 1 && keys->bytes == 4 && values->bytes == 4 && keys->step == 8 &&
           values->step == 8 && values->at == keys->at + 4 && (uint32_t)(size_t)keys->at % 8 == 0;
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

/* The places that the line's slots go to: from `first` on, or each bin to a stretch of its own. */
typedef struct {
    TOPSEL_LOCAL const uint32_t *line, *shifts;
    uint32_t first, count;
    bool by_bin;
} topsel_targets;

TOPSEL_FUNC uint32_t topsel_target_of(const topsel_targets *targets, uint32_t slot) {
    return slot + (targets->by_bin ? targets->shifts[TOPSEL_DIGITS_OF(targets->line[slot])]
                                   : targets->first);
}

#define TOPSEL_COPY_OUT(global_type, local_type)                                                   \
    TOPSEL_FOR_SLOTS(                                                                              \
        slot, targets->count,                                                                      \
        *TOPSEL_AS(global_type, column.at + topsel_target_of(targets, slot) * column.step) =       \
            *TOPSEL_AS_LOCAL(local_type,                                                           \
                             column.stage + TOPSEL_SLOT_OF(targets->line[slot]) * column.pitch))

TOPSEL_FUNC void topsel_copy_out(topsel_column column, const topsel_targets *targets, bool widens) {
    if (widens)
        TOPSEL_COPY_OUT(uint64_t, uint32_t);
    else
        TOPSEL_EACH_UNIT(TOPSEL_COPY_OUT, 8);
}

TOPSEL_FUNC void topsel_put_pair(const topsel_column *keys, const topsel_column *values,
                                 const topsel_targets *targets, uint32_t slot, bool joined) {
    const uint32_t from = TOPSEL_SLOT_OF(targets->line[slot]);
    const topsel_rank key = TOPSEL_AS_LOCAL(topsel_rank, keys->stage)[from];
    const uint32_t value = TOPSEL_AS_LOCAL(uint32_t, values->stage)[from];
    const uint32_t place = topsel_target_of(targets, slot);
    if (joined) {
        TOPSEL_AS(uint64_t, keys->at)[place] = (uint64_t)value << 32 | key;
    } else {
        TOPSEL_AS(topsel_rank, keys->at)[place] = key;
        TOPSEL_AS(uint32_t, values->at)[place] = value;
    }
}

/* Only a split writes pairs that are joined. */
TOPSEL_FUNC void topsel_write_line(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, uint32_t row,
                                   topsel_targets targets, bool may_join,
                                   TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_column keys =
        topsel_staged_column(params, buffers, row, TOPSEL_RANK_KEYS_OUT, local_memory);
    topsel_column column =
        topsel_staged_column(params, buffers, row, TOPSEL_RANK_PAYLOAD_OUT, local_memory);
    topsel_pin(keys.at);
    if (may_join && !targets.by_bin && topsel_are_joined(&keys, &column)) {
        TOPSEL_FOR_SLOTS(slot, targets.count,
                         topsel_put_pair(&keys, &column, &targets, slot, true));
    } else if (params->index_bytes != 8 && topsel_are_plain_pairs(&keys, &column)) {
        topsel_pin(column.at);
        TOPSEL_FOR_SLOTS(slot, targets.count,
                         topsel_put_pair(&keys, &column, &targets, slot, false));
    } else {
        topsel_copy_out(keys, &targets, false);
        topsel_copy_out(column, &targets, params->index_bytes == 8);
    }
}

#endif
