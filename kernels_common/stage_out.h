/* Sends the staged elements out in the order of the line. */
#ifndef TOPSEL_STAGE_OUT_H
#define TOPSEL_STAGE_OUT_H

#include "stage.h"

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
