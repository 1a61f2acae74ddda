/* Filter-decode. A group reads one tile of raw scores in memory order and notes the few that may
 * pass. Only then does it activate those, read their other tensors and decode them. */
#include "tile_scan.h"

#define TOPSEL_HEAD_TENSORS(f)                                                                     \
    f(table) f(s1) f(s2) f(s3) f(s4) f(s5) f(s6) f(s7) f(s8) f(s9) f(s10) f(s11) f(s12) f(s13)     \
        f(s14) f(s15) f(s16) f(s17) f(s18) f(s19) f(s20) f(s21)

TOPSEL_FUNC void topsel_await_at(const topsel_filter_params *params, uint32_t point) {
    if (params->awaits == point) {
        topsel_await_last_launch();
    }
}

#define TOPSEL_FILTER_LIST(tensor, slice)                                                          \
    TOPSEL_HEAD_TENSORS(tensor) slice(sums) slice(counters) slice(records) slice(items) slice(keys)
TOPSEL_DECLARE_BUFFERS(TOPSEL_FILTER_LIST);

TOPSEL_KERNEL void topsel_filter(TOPSEL_ARGUMENTS(topsel_filter_params, TOPSEL_FILTER_LIST)) {
    const topsel_pointer slots[TOPSEL_HEAD_SLOTS] = {TOPSEL_HEAD_TENSORS(TOPSEL_LISTED_TENSOR)};
    topsel_await_at(&params, TOPSEL_AWAITS_TO_ADMIT);
    topsel_admit_next_launch();
    const topsel_tile tile = topsel_open_tile(&params, TOPSEL_ARENA);
    /* Apart from the tile: nvcc 13.0 takes a nested struct's global pointers for local ones. */
    const topsel_source source = {&tile.facts->segment,
                                  tile.views,
                                  tile.facts->strands,
                                  TOPSEL_AS(topsel_softmax_row, TOPSEL_SLICE(sums)) +
                                      (uint64_t)tile.image * params.image_rows,
                                  TOPSEL_AS(uint32_t, TOPSEL_SLICE(keys)) +
                                      (uint64_t)tile.image * params.image_keys,
                                  TOPSEL_AT(table),
                                  tile.segment_index};
    topsel_prepare_tile(&params, &tile, slots);
    topsel_open_strands(&params, &tile);
    topsel_await_at(&params, TOPSEL_AWAITS_TO_BOUND);
    const float least_raw = topsel_bound_tile(&params, &source, &tile);
    if (!params.dense)
        topsel_scan_tile(&params, &source, &tile, least_raw);
    topsel_await_at(&params, TOPSEL_AWAITS_TO_LIST);
    topsel_barrier();
    const topsel_candidate_list list =
        topsel_open_list(TOPSEL_SLICE(counters), TOPSEL_SLICE(records), TOPSEL_SLICE(items),
                         tile.image, params.capacity);
    topsel_consider_hits(&params, &source, &tile, &list);
    /* Also keeps idle work-items from the last wait, in which they would hold up their waves. */
    topsel_barrier();
    topsel_close_strands(&params, &tile, TOPSEL_AS(topsel_strand, TOPSEL_SLICE(counters)));
    topsel_await_at(&params, TOPSEL_AWAITS_TO_END);
}
