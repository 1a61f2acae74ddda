/* Operations across a whole group, whose size is a power of two from 64 to 1024, or 1 if it is
 * solo. Every work-item must make the call. Each ends in a barrier, so its scratch is free again on
 * return; but not topsel_scan_among, which also serves only the first `members`, a multiple of 32.
 */
#ifndef TOPSEL_COLLECTIVES_H
#define TOPSEL_COLLECTIVES_H

#include "item.h"

typedef enum { TOPSEL_SCAN_SUM, TOPSEL_SCAN_MAX } topsel_scan_op;

typedef struct {
    uint32_t before; /* over the work-items with lower ids */
    uint32_t total;
} topsel_prefix;

TOPSEL_FUNC uint32_t topsel_combine(topsel_scan_op op, uint32_t a, uint32_t b) {
    return op == TOPSEL_SCAN_SUM ? a + b : TOPSEL_MAX(a, b);
}

#if TOPSEL_SOLO

TOPSEL_FUNC topsel_prefix topsel_scan_among(uint32_t members, topsel_scan_op op, uint32_t value,
                                            TOPSEL_LOCAL const uint32_t *scratch) {
    (void)members, (void)op, (void)scratch;
    const topsel_prefix prefix = {0, value};
    return prefix;
}

TOPSEL_FUNC topsel_item topsel_group_best(topsel_item item, uint32_t columns,
                                          TOPSEL_LOCAL const topsel_item *scratch) {
    (void)columns, (void)scratch;
    return item;
}

#elif TOPSEL_HAS_SHUFFLE

TOPSEL_FUNC uint32_t topsel_wave_reduce(topsel_scan_op op, uint32_t value) {
#ifdef topsel_wave_sum
    if (op == TOPSEL_SCAN_SUM)
        return topsel_wave_sum(value);
#endif
    TOPSEL_UNROLL
    for (uint32_t distance = 16; distance; distance /= 2)
        value = topsel_combine(op, value, topsel_shuffle(value, (TOPSEL_LOCAL_ID ^ distance) % 32));
    return value;
}

TOPSEL_FUNC topsel_prefix topsel_scan_among(uint32_t members, topsel_scan_op op, uint32_t value,
                                            TOPSEL_LOCAL uint32_t *scratch) {
    const uint32_t lane = TOPSEL_LOCAL_ID % 32, wave = TOPSEL_LOCAL_ID / 32;
    topsel_prefix prefix = {0, 0};
    if (TOPSEL_LOCAL_ID < members) {
        TOPSEL_UNROLL
        for (uint32_t distance = 1; distance < 32; distance *= 2) {
            const uint32_t lower = topsel_shuffle_up(value, distance);
            value = lane >= distance ? topsel_combine(op, value, lower) : value;
        }
        prefix.before = topsel_shuffle_up(value, 1U);
        if (lane == 31)
            scratch[wave] = value;
    }
    topsel_barrier();
    if (TOPSEL_LOCAL_ID < members) {
        const uint32_t wave_total = lane < members / 32 ? scratch[lane] : 0;
        prefix.before = topsel_combine(op, topsel_wave_reduce(op, lane < wave ? wave_total : 0),
                                       lane ? prefix.before : 0);
        prefix.total = topsel_wave_reduce(op, wave_total);
    }
    return prefix;
}

TOPSEL_FUNC topsel_item topsel_wave_best(topsel_item item, uint32_t columns) {
    for (uint32_t distance = 16; distance >= columns; distance /= 2) {
        const uint32_t lane = (TOPSEL_LOCAL_ID ^ distance) % 32;
        topsel_item other;
        TOPSEL_EACH_WORD (w) {
            other.word[w] = (uint64_t)topsel_shuffle((uint32_t)(item.word[w] >> 32), lane) << 32 |
                            topsel_shuffle((uint32_t)item.word[w], lane);
        }
        item = topsel_item_min(item, other);
    }
    return item;
}

/* The best item among the work-items whose ids agree modulo `columns`, a power of two up to the
 * group size. `scratch` has topsel_reduce_bytes(). */
TOPSEL_FUNC topsel_item topsel_group_best(topsel_item item, uint32_t columns,
                                          TOPSEL_LOCAL topsel_item *scratch) {
    const uint32_t span = TOPSEL_MAX(columns, 32U);
    const uint32_t spans = TOPSEL_GROUP_SIZE / span, place = TOPSEL_LOCAL_ID & (span - 1);
    item = topsel_wave_best(item, columns);
    if (place < columns)
        scratch[TOPSEL_LOCAL_ID / span * columns + place] = item;
    topsel_barrier();
    for (uint32_t i = place; i < spans * columns; i += span)
        item = topsel_item_min(item, scratch[i]);
    topsel_barrier();
    return topsel_wave_best(item, columns);
}

#else

/* A tree of two levels: runs of 32 values, then the runs' totals. A run has 33 slots: that spreads
 * the runs over the banks, and the last takes the total. */
TOPSEL_FUNC topsel_prefix topsel_scan_among(uint32_t members, topsel_scan_op op, uint32_t value,
                                            TOPSEL_LOCAL uint32_t *scratch) {
    const uint32_t id = TOPSEL_LOCAL_ID, runs = members / 32;
    TOPSEL_LOCAL uint32_t *run_starts = scratch + TOPSEL_GROUP_SIZE / 32 * 33;
    scratch[id + id / 32] = value;
    topsel_barrier();
    if (id < runs) {
        uint32_t running = 0;
        TOPSEL_NO_UNROLL
        for (uint32_t first = id * 33; first < id * 33 + 32; first += 8) {
            uint32_t values[8];
            TOPSEL_UNROLL
            for (uint32_t i = 0; i < 8; ++i)
                values[i] = scratch[first + i];
            TOPSEL_UNROLL
            for (uint32_t i = 0; i < 8; ++i) {
                scratch[first + i] = running;
                running = topsel_combine(op, running, values[i]);
            }
        }
        scratch[id * 33 + 32] = running;
    }
    topsel_barrier();
    if (id <= runs) {
        uint32_t running = 0;
        TOPSEL_UNROLL_BY_EIGHT
        for (uint32_t run = 0; run < id; ++run)
            running = topsel_combine(op, running, scratch[run * 33 + 32]);
        run_starts[id] = running;
    }
    topsel_barrier();
    const topsel_prefix prefix = {
        topsel_combine(op, run_starts[TOPSEL_MIN(id / 32, runs)], scratch[id + id / 32]),
        run_starts[runs]};
    return prefix;
}

TOPSEL_FUNC topsel_item topsel_group_best(topsel_item item, uint32_t columns,
                                          TOPSEL_LOCAL topsel_item *scratch) {
    const uint32_t id = TOPSEL_LOCAL_ID;
    scratch[id] = item;
    topsel_barrier();
    for (uint32_t distance = TOPSEL_GROUP_SIZE / 2; distance >= columns; distance /= 2) {
        if (id < distance)
            scratch[id] = topsel_item_min(scratch[id], scratch[id + distance]);
        topsel_barrier();
    }
    item = scratch[id & (columns - 1)];
    topsel_barrier();
    return item;
}

#endif

/* `scratch` has topsel_scan_bytes(). */
TOPSEL_FUNC topsel_prefix topsel_group_scan(topsel_scan_op op, uint32_t value,
                                            TOPSEL_LOCAL uint32_t *scratch) {
    const topsel_prefix prefix = topsel_scan_among(TOPSEL_GROUP_SIZE, op, value, scratch);
    topsel_barrier();
    return prefix;
}

#endif
