/* Kernels that only call a collective. Each group works on its own part of the buffers. */
#include "collectives.h"
#include "memory.h"

#define TOPSEL_PROBE_LIST(tensor, slice) tensor(input) tensor(output)
TOPSEL_DECLARE_BUFFERS(TOPSEL_PROBE_LIST);

TOPSEL_KERNEL void topsel_probe_scan(TOPSEL_ARGUMENTS(uint32_t, TOPSEL_PROBE_LIST)) {
    const uint32_t index = TOPSEL_GROUP_ID * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID;
    TOPSEL_GLOBAL topsel_prefix *results = TOPSEL_AS(topsel_prefix, TOPSEL_AT(output));
    results[index] =
        topsel_group_scan((topsel_scan_op)params, TOPSEL_AS(uint32_t, TOPSEL_AT(input))[index],
                          TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA));
}

TOPSEL_KERNEL void topsel_probe_best(TOPSEL_ARGUMENTS(uint32_t, TOPSEL_PROBE_LIST)) {
    const uint32_t index = TOPSEL_GROUP_ID * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID;
    TOPSEL_GLOBAL topsel_item *results = TOPSEL_AS(topsel_item, TOPSEL_AT(output));
    results[index] = topsel_group_best(TOPSEL_AS(topsel_item, TOPSEL_AT(input))[index], params,
                                       TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA));
}
