/* Merges the sorted shortlists of an image's segments into its ranking. An entry's place is the sum
 * of its places in all the lists, and it has a work-item for each. */
#include "candidates.h"
#include "head_params.h"

/* How many of a falling list are above `key`, or with `ties` not below it. */
TOPSEL_FUNC uint32_t topsel_keys_before(TOPSEL_GLOBAL const uint32_t *keys, uint32_t count,
                                        uint32_t key, bool ties) {
    uint32_t before = 0;
    TOPSEL_NO_UNROLL
    for (uint32_t step = topsel_ceil_pow2(count + 1) / 2; step; step /= 2)
        if (before + step <= count && keys[before + step - 1] > key - ties)
            before += step;
    return before;
}

#define TOPSEL_JOIN_LIST(tensor, slice)                                                            \
    tensor(table) slice(keys) slice(places) slice(items) slice(sizes)
TOPSEL_DECLARE_BUFFERS(TOPSEL_JOIN_LIST);

/* The arena has a word for each work-item. One more entry, with no key, finds the ranking's size.
 */
TOPSEL_KERNEL void topsel_join(TOPSEL_ARGUMENTS(topsel_join_params, TOPSEL_JOIN_LIST)) {
    TOPSEL_LOCAL uint32_t *found = TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA) + TOPSEL_LOCAL_ID;
    const uint32_t image = topsel_shared_image(params.workers),
                   entries = params.lists * params.keep;
    const uint32_t seat = TOPSEL_LOCAL_ID / params.lists, list = TOPSEL_LOCAL_ID % params.lists;
    const uint32_t seats = TOPSEL_GROUP_SIZE / params.lists;
    const uint32_t entry = (TOPSEL_GROUP_ID - image * params.workers) * seats + seat;
    const uint32_t own_list = entry / params.keep;
    const uint64_t first = (uint64_t)image * entries;
    TOPSEL_GLOBAL const uint32_t *keys = TOPSEL_AS(uint32_t, TOPSEL_SLICE(keys)) + first;
    topsel_await_last_launch();
    const uint32_t key = entry < entries ? keys[entry] : 0;
    *found = list == own_list ? entry - list * params.keep
                              : topsel_keys_before(keys + list * params.keep, params.keep, key,
                                                   key && list < own_list);
    topsel_barrier();
    if (list || seat >= seats)
        return;
    uint32_t place = 0;
    for (uint32_t i = 0; i < params.lists; ++i)
        place += found[i];
    TOPSEL_GLOBAL const topsel_head_table *table = TOPSEL_AS(topsel_head_table, TOPSEL_AT(table));
    TOPSEL_GLOBAL uint64_t *items = TOPSEL_AS(uint64_t, TOPSEL_SLICE(items));
    if (key)
        items[(uint64_t)image * params.capacity + place] =
            table->segments[own_list].first_candidate +
            TOPSEL_AS(uint32_t, TOPSEL_SLICE(places))[first + entry];
    if (entry == entries)
        TOPSEL_AS(uint32_t, TOPSEL_SLICE(sizes))[image] = place;
}
