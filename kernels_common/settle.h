/* Settles a window by the greedy rule, from its lists of rivals. A member is dropped once a rival
 * is kept, and kept once all its rivals are dropped. A few members whose lists were too short to
 * tell get new ones. Long chains, and crowds of such members, stay open. */
#ifndef TOPSEL_SETTLE_H
#define TOPSEL_SETTLE_H

#include "collectives.h"
#include "window.h"

/* Or-ed together, a member's rivals' states give its verdict. */
enum { TOPSEL_DROPPED, TOPSEL_OPEN, TOPSEL_KEPT };

enum { TOPSEL_SETTLE_ROUNDS = 32, TOPSEL_MOST_RELISTED = 64 };

/* The members that were not dropped. The first `settled` of them are kept. */
typedef struct {
    uint32_t count, settled;
} topsel_survivors;

/* Most members have no rival, or a best rival that has none. The others are listed as doubtful. */
TOPSEL_FUNC void topsel_settle_at_sight(const topsel_window *window, TOPSEL_LOCAL uint8_t *states,
                                        TOPSEL_LOCAL uint16_t *doubtful,
                                        TOPSEL_LOCAL topsel_settle_facts *facts) {
    const uint32_t last = window->members - 1;
    TOPSEL_NO_UNROLL
    for (uint32_t first = topsel_first_column(0); first < window->members;
         first += TOPSEL_GROUP_SIZE * TOPSEL_BAND_COLUMNS) {
        uint32_t own[TOPSEL_BAND_COLUMNS], rivals[TOPSEL_BAND_COLUMNS];
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_BAND_COLUMNS; ++i)
            own[i] = window->summaries[TOPSEL_MIN(first + 32 * i, last)];
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_BAND_COLUMNS; ++i)
            rivals[i] = window->summaries[TOPSEL_MIN(TOPSEL_BEST_RIVAL(own[i]), last)];
        uint32_t open = 0;
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_BAND_COLUMNS; ++i) {
            const bool exists = first + 32 * i <= last;
            const bool is_open = exists & (TOPSEL_RIVAL_COUNT(own[i]) != 0) & (rivals[i] != 0);
            open |= (uint32_t)is_open << i;
            if (exists)
                states[first + 32 * i] = own[i] ? is_open : TOPSEL_KEPT;
        }
        uint32_t slot = topsel_atomic_add(&facts->doubtful, topsel_popcount(open));
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_BAND_COLUMNS; ++i)
            if (open >> i & 1)
                doubtful[slot++] = (uint16_t)(first + 32 * i);
    }
}

TOPSEL_FUNC uint32_t topsel_verdict(const topsel_window *window, uint32_t member,
                                    TOPSEL_LOCAL const uint8_t *states) {
    TOPSEL_GLOBAL const topsel_wide *list = window->lists + member;
    topsel_wide next = *list;
    const uint32_t summary = window->summaries[member], count = TOPSEL_RIVAL_COUNT(summary);
    uint32_t seen = states[TOPSEL_BEST_RIVAL(summary)] | !topsel_list_holds(window, count - 1);
    bool more = true;
    TOPSEL_NO_UNROLL
    for (uint32_t first = 0; more && seen < TOPSEL_KEPT; first += TOPSEL_VECTOR_RIVALS) {
        const topsel_wide rivals = next;
        more = first + TOPSEL_VECTOR_RIVALS < count &&
               topsel_list_holds(window, first + TOPSEL_VECTOR_RIVALS);
        list += more ? window->members : 0;
        next = *list;
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_VECTOR_RIVALS; ++i)
            if (first + i < count)
                seen |= states[rivals.word[i / 2] >> i % 2 * 16 & 0xFFFFU];
    }
    return seen >= TOPSEL_KEPT ? TOPSEL_DROPPED : (seen ? TOPSEL_OPEN : TOPSEL_KEPT);
}

/* Goes on from `round`, and returns the last. Needs a barrier before it, and ends in one. */
TOPSEL_FUNC uint32_t topsel_settle_doubtful(const topsel_window *window, uint32_t round,
                                            TOPSEL_LOCAL uint8_t *states,
                                            TOPSEL_LOCAL const uint16_t *doubtful,
                                            TOPSEL_LOCAL topsel_settle_facts *facts) {
    const uint32_t count = facts->doubtful;
    bool again;
    do {
        ++round;
        uint32_t verdicts = 0;
        TOPSEL_NO_UNROLL
        for (uint32_t i = TOPSEL_LOCAL_ID, shift = 0; i < count;
             i += TOPSEL_GROUP_SIZE, shift += 2) {
            uint32_t state = states[doubtful[i]];
            if (state == TOPSEL_OPEN) {
                state = topsel_verdict(window, doubtful[i], states);
                topsel_atomic_max(&facts->changed, state == TOPSEL_OPEN ? 0 : round);
                topsel_atomic_max(&facts->waiting, state == TOPSEL_OPEN ? round : 0);
            }
            verdicts |= state << shift;
        }
        topsel_barrier();
        again = facts->changed == round && facts->waiting == round && round < TOPSEL_SETTLE_ROUNDS;
        TOPSEL_NO_UNROLL
        for (uint32_t i = TOPSEL_LOCAL_ID; i < count; i += TOPSEL_GROUP_SIZE, verdicts /= 4)
            states[doubtful[i]] = (uint8_t)(verdicts % 4);
        topsel_barrier();
    } while (again);
    return round;
}

/* Notes those of the first `count` doubtful that are open for want of a longer list, after them
 * all. Says how many, or 0 if they are too many. It has a global barrier. */
TOPSEL_FUNC uint32_t topsel_find_stuck(const topsel_window *window, uint32_t count,
                                       TOPSEL_LOCAL const uint8_t *states,
                                       TOPSEL_LOCAL uint16_t *doubtful,
                                       TOPSEL_LOCAL topsel_settle_facts *facts) {
    const uint32_t room = TOPSEL_MIN(window->members - count, (uint32_t)TOPSEL_MOST_RELISTED);
    TOPSEL_NO_UNROLL
    for (uint32_t i = TOPSEL_LOCAL_ID; i < count; i += TOPSEL_GROUP_SIZE) {
        const uint32_t member = doubtful[i];
        if (states[member] != TOPSEL_OPEN ||
            topsel_list_holds(window, TOPSEL_RIVAL_COUNT(window->summaries[member]) - 1))
            continue;
        const uint32_t slot = topsel_atomic_add(&facts->stuck, 1U);
        if (slot < room)
            doubtful[count + slot] = (uint16_t)member;
    }
    topsel_barrier_global();
    return count && facts->stuck <= room ? facts->stuck : 0;
}

/* Lists their rivals again, but for those that have been dropped. The first of the old list stays,
 * since no list is empty. Ends in a global barrier. */
TOPSEL_FUNC void topsel_relist(const topsel_window *window, const topsel_step_params *step,
                               topsel_pointer table, TOPSEL_LOCAL const uint8_t *states,
                               TOPSEL_LOCAL const uint16_t *stuck, uint32_t count) {
    if (TOPSEL_LOCAL_ID < count) {
        TOPSEL_GLOBAL uint32_t *summary = window->summaries + stuck[TOPSEL_LOCAL_ID];
        *summary = TOPSEL_ONE_RIVAL | TOPSEL_BEST_RIVAL(*summary);
    }
    topsel_barrier_global();
    TOPSEL_NO_UNROLL
    for (uint32_t rival = TOPSEL_LOCAL_ID; count && rival < window->members;
         rival += TOPSEL_GROUP_SIZE) {
        TOPSEL_NO_UNROLL
        for (uint32_t i = 0; i < count && states[rival] != TOPSEL_DROPPED; ++i) {
            const uint32_t member = stuck[i];
            if (member <= rival)
                continue;
            const topsel_shape better = window->shapes[rival], worse = window->shapes[member];
            if (topsel_members_conflict(&better, &worse, step, table))
                topsel_list_rival(window, member,
                                  TOPSEL_RIVAL_COUNT(topsel_global_add(window->summaries + member,
                                                                       TOPSEL_ONE_RIVAL)),
                                  rival);
        }
    }
    topsel_barrier_global();
}

/* Leaves the survivors in the arena's `members`, in order. Ends in a barrier. */
TOPSEL_FUNC topsel_survivors topsel_settle_window(const topsel_window *window,
                                                  const topsel_step_params *step,
                                                  topsel_pointer table,
                                                  const topsel_wave_arena *arena,
                                                  TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL topsel_settle_facts *facts =
        TOPSEL_AS_LOCAL(topsel_settle_facts, local_memory + arena->facts);
    TOPSEL_LOCAL uint8_t *states = local_memory + arena->states;
    TOPSEL_LOCAL uint16_t *members = TOPSEL_AS_LOCAL(uint16_t, local_memory + arena->members);
    if (TOPSEL_LOCAL_ID == 1) {
        const topsel_settle_facts none = {0, 0, ~0U, 0, 0};
        *facts = none;
    }
    topsel_barrier();
    topsel_settle_at_sight(window, states, members, facts);
    topsel_barrier();
    uint32_t round = 0, stuck = 0;
    do {
        round = topsel_settle_doubtful(window, round, states, members, facts);
        const uint32_t count = facts->waiting == round && !stuck ? facts->doubtful : 0;
        if (!TOPSEL_ONE_PATH && !count)
            break;
        stuck = topsel_find_stuck(window, count, states, members, facts);
        topsel_relist(window, step, table, states, members + count, stuck);
    } while (stuck);
    const uint32_t share = (window->members >> topsel_ceil_log2(TOPSEL_GROUP_SIZE)) + 1;
    const uint32_t first = TOPSEL_LOCAL_ID * share,
                   end = TOPSEL_MIN(first + share, window->members);
    uint32_t own = 0;
    TOPSEL_NO_UNROLL
    for (uint32_t member = first; member < end; ++member)
        own += states[member] != TOPSEL_DROPPED;
    const topsel_prefix prefix =
        topsel_scan_among(TOPSEL_GROUP_SIZE, TOPSEL_SCAN_SUM, own,
                          TOPSEL_AS_LOCAL(uint32_t, local_memory + arena->scan));
    uint32_t place = prefix.before;
    TOPSEL_NO_UNROLL
    for (uint32_t member = first; member < end; ++member) {
        if (states[member] == TOPSEL_OPEN)
            topsel_atomic_min(&facts->first_open, place);
        if (states[member] != TOPSEL_DROPPED)
            members[place++] = (uint16_t)member;
    }
    topsel_barrier();
    const topsel_survivors survivors = {prefix.total, TOPSEL_MIN(prefix.total, facts->first_open)};
    return survivors;
}

/* Puts them after the boxes kept before. Needs a global barrier after it. */
TOPSEL_FUNC void topsel_rank_survivors(const topsel_window *window, const topsel_ranking *ranking,
                                       uint32_t count, TOPSEL_LOCAL const uint16_t *members) {
    TOPSEL_NO_UNROLL
    for (uint32_t i = TOPSEL_LOCAL_ID; i < count; i += TOPSEL_GROUP_SIZE)
        *topsel_ranked(ranking, window->kept + i) = window->numbers[members[i]];
}

/* The shapes move up in place. Needs a global barrier before it, and ends in one. */
TOPSEL_FUNC void topsel_index_survivors(const topsel_window *window, const topsel_kept_index *index,
                                        const topsel_step_params *step, topsel_pointer table,
                                        uint32_t count, TOPSEL_LOCAL const uint16_t *members) {
    uint32_t first = 0;
    do {
        const uint32_t i = first + TOPSEL_LOCAL_ID;
        topsel_shape shape = {{0, 0, 0, 0}, 0, 0, 0, 0, 0, 0, 0};
        if (i < count)
            shape = window->shapes[members[i]];
        topsel_barrier_global();
        if (i < count)
            topsel_index_add(index, window->kept + i, &shape,
                             topsel_group_rule(step, table, shape.group));
        first += TOPSEL_GROUP_SIZE;
    } while (first < count);
    topsel_barrier_global();
}

#endif
