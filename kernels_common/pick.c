/* The results of a head that wants only its best few. Each of an image's groups pools them all,
 * finds the places of its own share by counting, and writes those. */
#include "pool.h"
#include "results.h"

enum { TOPSEL_WRITERS = TOPSEL_BOX_3D + 1 }; /* of a result: its box's numbers, and the rest */

/* Without a record, it pads the slot. */
TOPSEL_FUNC void topsel_put_part(const topsel_result_params *params,
                                 const topsel_result_buffers *buffers, uint32_t image,
                                 uint32_t slot, TOPSEL_GLOBAL const topsel_candidate *record) {
    const uint32_t column = TOPSEL_LOCAL_ID % TOPSEL_WRITERS;
    float number = record && column < params->box_width ? record->box.at[column] : 0.0F;
    if (column == TOPSEL_WRITERS - 1)
        topsel_put_fields(params, buffers, image, slot, topsel_fields_of(record));
    if (column >= params->box_width)
        return;
    if (record && topsel_is_letterboxed(buffers, column))
        number = topsel_undo_letterbox(
            params, topsel_open_letterbox(params, buffers, image, column), column, number);
    topsel_put(params, buffers, TOPSEL_RESULT_BOXES, image, slot, column, 4,
               topsel_float_bits(number));
}

/* Notes the entry and the place of each item that is this worker's. Groups may differ in what else
 * they pool, so an item's owner follows from its slot. Ends in a barrier. */
TOPSEL_FUNC void topsel_place_share(const topsel_pool *pool, uint32_t worker, uint32_t workers) {
    const uint32_t count = pool->facts->count;
    TOPSEL_EACH_SHARE (i) {
        const uint32_t entry = TOPSEL_LOCAL_ID + i * TOPSEL_GROUP_SIZE;
        if (entry < count &&
            topsel_multiply_high(pool->slots[entry] * TOPSEL_GOLDEN_HASH, workers) == worker) {
            const uint32_t note = 2 * topsel_atomic_add(&pool->facts->owned, 1U);
            pool->notes[note] = entry;
            pool->notes[note + 1] = 0;
        }
    }
    topsel_barrier();
    TOPSEL_NO_UNROLL
    for (uint32_t i = TOPSEL_LOCAL_ID % TOPSEL_PIVOTS; i < pool->facts->owned; i += TOPSEL_PIVOTS)
        topsel_tally_betters(pool, count, pool->items[pool->notes[2 * i]], pool->notes + 2 * i + 1);
    topsel_barrier();
}

TOPSEL_KERNEL void topsel_pick(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    const uint32_t image = topsel_shared_image(params.workers);
    const uint32_t worker = TOPSEL_GROUP_ID - image * params.workers;
    const uint64_t first = (uint64_t)image * params.capacity;
    const topsel_pool pool = topsel_empty_pool(TOPSEL_ARENA);
    topsel_admit_next_launch();
    topsel_await_last_launch();
    topsel_fill_pool(&pool,
                     TOPSEL_AS(topsel_strand, buffers.at[TOPSEL_RESULT_STRANDS]) +
                         (uint64_t)image * params.strands,
                     params.strands,
                     TOPSEL_AS(topsel_item, buffers.at[TOPSEL_RESULT_STRAND_ITEMS]) + first,
                     params.most_kept);
    topsel_place_share(&pool, worker, params.workers);

    const uint32_t count = TOPSEL_MIN(pool.facts->passed, params.most_kept);
    const uint32_t seat = TOPSEL_LOCAL_ID / TOPSEL_WRITERS,
                   seats = TOPSEL_GROUP_SIZE / TOPSEL_WRITERS;
    TOPSEL_NO_UNROLL
    for (uint32_t i = seat; i < pool.facts->owned; i += seats) {
        const uint32_t slot = pool.slots[pool.notes[2 * i]], place = pool.notes[2 * i + 1];
        if (place >= count)
            continue;
        topsel_put_part(&params, &buffers, image, place,
                        TOPSEL_AS(topsel_candidate, TOPSEL_SLICE(candidates)) + first + slot);
        if (TOPSEL_LOCAL_ID % TOPSEL_WRITERS == 0)
            TOPSEL_AS(uint64_t, TOPSEL_SLICE(items))[first + place] = slot;
    }
    /* From the end, since the first work-items have the results. */
    TOPSEL_NO_UNROLL
    for (uint32_t place = count + (seats - 1 - seat) * params.workers + worker;
         place < params.max_out; place += seats * params.workers)
        topsel_put_part(&params, &buffers, image, place, 0);
    if (worker == 0 && TOPSEL_LOCAL_ID == TOPSEL_GROUP_SIZE / 2)
        topsel_put_counts(&params, &buffers, image, count, pool.facts->passed);
}
