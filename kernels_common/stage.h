/* The stage is a group's copy of its keys and values in local memory, each in a slot. */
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
        TOPSEL_AS_LOCAL(const topsel_rank, local_memory + params->how.split.arena.keys);
    const uint32_t spare = topsel_spare_bits(params);
    if (!TOPSEL_PACKS_KEYS)
        return topsel_rank_of(params, keys[slot] << spare);
    const uint32_t byte = slot * params->key_bytes;
    return topsel_rank_of(params, keys[byte / 4] << (spare - byte % 4 * 8) & ~0U << spare);
}

/* Of slots that are 32 apart. */
TOPSEL_FUNC void topsel_four_ranks(const topsel_rank_params *params,
                                   TOPSEL_LOCAL const uint8_t *local_memory, uint32_t slot,
                                   topsel_rank *ranks) {
    TOPSEL_LOCAL const topsel_rank *keys =
        TOPSEL_AS_LOCAL(const topsel_rank, local_memory + params->how.split.arena.keys);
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
        local_memory + (is_key ? params->how.split.arena.keys : params->how.split.arena.values),
        bytes, is_key && !TOPSEL_PACKS_KEYS ? (uint32_t)sizeof(topsel_rank) : bytes};
    if (row)
        column.at += topsel_find_row(params, row).offset[tensor];
    return column;
}

/* Whether a column's elements are of this size and adjacent, here and in their row. */
TOPSEL_FUNC bool topsel_is_dense(const topsel_column *column, uint32_t bytes) {
    return column->bytes == bytes && column->pitch == bytes && column->step == bytes;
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

#endif
