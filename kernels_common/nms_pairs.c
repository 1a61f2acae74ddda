/* Lists the rivals of a window's members. A group takes a band of them, and queues the better
 * members whose cores meet theirs. It then gives each work-item one pair to test exactly. */
#include "window.h"

/* A bit for each row of the band, for each of a work-item's columns. */
#define TOPSEL_EVERY_COLUMN 0x01010101U

typedef struct {
    uint32_t first;
    uint32_t hungry;  /* a bit for each row whose list is not full */
    uint32_t column;  /* this work-item's next */
    uint32_t pending; /* pairs of its last columns that are near, and not yet queued */
} topsel_band;

TOPSEL_FUNC uint32_t topsel_near_pairs(const topsel_window *window, const topsel_bounds *rows,
                                       uint32_t first, uint32_t column) {
    uint32_t near = 0;
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_BAND_COLUMNS; ++i) {
        const topsel_bounds other = window->cores[TOPSEL_MIN(column + 32 * i, window->members - 1)];
        TOPSEL_UNROLL
        for (uint32_t row = 0; row < TOPSEL_BAND; ++row)
            if (topsel_bounds_meet(other, rows[row]))
                near |= 1U << (i * TOPSEL_BAND + row);
    }
    if (column + 32 * (TOPSEL_BAND_COLUMNS - 1) >= first) {
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_BAND_COLUMNS; ++i) {
            const uint32_t no_worse = TOPSEL_MAX(column + 32 * i + 1, first) - first;
            near &= ~(((1U << TOPSEL_MIN(no_worse, (uint32_t)TOPSEL_BAND)) - 1) << i * TOPSEL_BAND);
        }
    }
    return near;
}

/* Goes on until the columns end or the queue is full. */
TOPSEL_FUNC void topsel_queue_pairs(const topsel_window *window, topsel_band *band, uint32_t room,
                                    TOPSEL_LOCAL topsel_band_facts *facts) {
    TOPSEL_LOCAL uint32_t *queue = TOPSEL_AS_LOCAL(uint32_t, facts + 1);
    const uint32_t step = TOPSEL_GROUP_SIZE * TOPSEL_BAND_COLUMNS;
    const uint32_t end = band->first + TOPSEL_BAND - 1;
    band->pending &= band->hungry * TOPSEL_EVERY_COLUMN;
    if (!band->pending && band->column >= end)
        return;
    topsel_bounds rows[TOPSEL_BAND];
    TOPSEL_UNROLL
    for (uint32_t row = 0; row < TOPSEL_BAND; ++row)
        rows[row] = window->cores[TOPSEL_MIN(band->first + row, window->members - 1)];
    do {
        if (!band->pending) {
            band->pending = topsel_near_pairs(window, rows, band->first, band->column) &
                            band->hungry * TOPSEL_EVERY_COLUMN;
            band->column += step;
        }
        if (band->pending) {
            uint32_t slot = topsel_atomic_add(&facts->queued, topsel_popcount(band->pending));
            TOPSEL_NO_UNROLL
            for (; band->pending && slot < room; band->pending &= band->pending - 1) {
                const uint32_t bit = topsel_popcount(~band->pending & (band->pending - 1));
                queue[slot++] = (band->column - step + bit / TOPSEL_BAND * 32) * TOPSEL_BAND +
                                bit % TOPSEL_BAND;
            }
        }
    } while (!band->pending && band->column < end);
}

TOPSEL_FUNC void topsel_test_pairs(const topsel_window *window, const topsel_step_params *step,
                                   topsel_pointer table, uint32_t first, uint32_t count,
                                   uint32_t list_room, TOPSEL_LOCAL topsel_band_facts *facts) {
    TOPSEL_LOCAL const uint32_t *queue = TOPSEL_AS_LOCAL(uint32_t, facts + 1);
    TOPSEL_NO_UNROLL
    for (uint32_t i = TOPSEL_LOCAL_ID; i < count; i += TOPSEL_GROUP_SIZE) {
        const uint32_t row = queue[i] % TOPSEL_BAND, rival = queue[i] / TOPSEL_BAND;
        const topsel_shape better = window->shapes[rival], worse = window->shapes[first + row];
        if (!topsel_conflict(&better, &worse, topsel_group_rule(step, table, worse.group)))
            continue;
        const uint32_t slot = topsel_atomic_add(&facts->rivals[row], 1U);
        topsel_atomic_min(&facts->best_rival[row], rival);
        if (slot < list_room)
            TOPSEL_AS(uint16_t,
                      window->lists + (slot / TOPSEL_VECTOR_RIVALS * window->members + first + row))
        [slot % TOPSEL_VECTOR_RIVALS] = (uint16_t)rival;
    }
}

TOPSEL_KERNEL void topsel_nms_pairs(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    const uint32_t image = TOPSEL_GROUP_ID / params.workers, id = TOPSEL_LOCAL_ID;
    const topsel_ranking ranking = topsel_begin_step(&params, &buffers, image);
    const topsel_window window = topsel_open_window(&params, &buffers, &ranking);
    TOPSEL_LOCAL topsel_band_facts *facts = TOPSEL_AS_LOCAL(topsel_band_facts, TOPSEL_ARENA);
    const uint32_t bands = topsel_ceil_div(window.members, TOPSEL_BAND);
    /* The longest bands go first. */
    TOPSEL_NO_UNROLL
    for (uint32_t turn = TOPSEL_GROUP_ID - image * params.workers; turn < bands;
         turn += params.workers) {
        const uint32_t first = (bands - 1 - turn) * TOPSEL_BAND,
                       list_room = topsel_list_room(&window);
        topsel_band band = {first,
                            (1U << TOPSEL_MIN(window.members - first, (uint32_t)TOPSEL_BAND)) - 1,
                            topsel_first_column(), 0};
        if (id < TOPSEL_BAND) {
            facts->rivals[id] = 0;
            facts->best_rival[id] = ~0U;
        }
        uint32_t queued;
        do {
            if (id == TOPSEL_BAND)
                facts->queued = 0;
            topsel_barrier();
            topsel_queue_pairs(&window, &band, params.window.queue, facts);
            topsel_barrier();
            queued = facts->queued;
            topsel_test_pairs(&window, &params.step, TOPSEL_AT(table), first,
                              TOPSEL_MIN(queued, params.window.queue), list_room, facts);
            topsel_barrier();
            TOPSEL_NO_UNROLL
            for (uint32_t row = 0; queued > params.window.queue && row < TOPSEL_BAND; ++row)
                band.hungry &= ~((uint32_t)(facts->rivals[row] > list_room) << row);
        } while (queued > params.window.queue && band.hungry);
        if (id < TOPSEL_BAND && facts->rivals[id])
            window.summaries[first + id] = facts->rivals[id] << 16 | facts->best_rival[id];
        topsel_barrier();
    }
}
