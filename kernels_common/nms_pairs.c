/* Lists the rivals of a window's members. A group takes a few bands of them, and queues the better
 * members whose cores meet theirs. It then gives each work-item one pair to test exactly. */
#include "window.h"

/* A word has a bit for each row of a band, for each of a work-item's columns. */
#define TOPSEL_EVERY_COLUMN 0x01010101U

/* The bands that a group has at once. */
typedef struct {
    uint32_t worker, workers, first_turn, all;
} topsel_bands;

/* How far a work-item has come through them. */
typedef struct {
    uint32_t band, column;
    uint32_t pending; /* pairs of its last columns that are near, and not yet queued */
} topsel_pair_cursor;

/* The first member of a band, or the window's size or more if there is no such band. Bands are
 * dealt from the longest, back and forth, which evens the work out. */
TOPSEL_FUNC uint32_t topsel_band_start(const topsel_bands *bands, uint32_t band) {
    const uint32_t turn = bands->first_turn + band;
    const uint32_t dealt =
        turn * bands->workers + (turn % 2 ? bands->workers - 1 - bands->worker : bands->worker);
    return (bands->all - 1 - dealt) * TOPSEL_BAND;
}

/* A bit for each member of a band that needs no list, since an earlier window has beaten it. */
TOPSEL_FUNC uint32_t topsel_beaten_rows(const topsel_window *window, uint32_t first) {
    if (!window->kept || first >= window->members)
        return 0;
    uint32_t beaten = 0;
    TOPSEL_UNROLL
    for (uint32_t row = 0; row < TOPSEL_BAND; ++row)
        if (window->summaries[TOPSEL_MIN(first + row, window->members - 1)])
            beaten |= 1U << row;
    return beaten;
}

/* Differences and their signs keep more of a GPU's units busy than comparisons would. */
TOPSEL_FUNC uint32_t topsel_near_pairs(const topsel_window *window, const topsel_bounds *rows,
                                       uint32_t first, uint32_t column) {
    topsel_bounds others[TOPSEL_BAND_COLUMNS];
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_BAND_COLUMNS; ++i)
        others[i] = (window->cores + column)[32 * i];
    uint32_t apart = 0;
    TOPSEL_UNROLL
    for (uint32_t i = 0; i < TOPSEL_BAND_COLUMNS; ++i) {
        const topsel_bounds other = others[i];
        TOPSEL_UNROLL
        for (uint32_t row = 0; row < TOPSEL_BAND; ++row) {
            const uint32_t signs = topsel_float_bits(rows[row].x2 - other.x1) |
                                   topsel_float_bits(other.x2 - rows[row].x1) |
                                   topsel_float_bits(rows[row].y2 - other.y1) |
                                   topsel_float_bits(other.y2 - rows[row].y1);
            apart = (apart >> 1) + (signs & TOPSEL_SIGN_BIT);
        }
    }
    if (column + 32 * (TOPSEL_BAND_COLUMNS - 1) >= first) {
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < TOPSEL_BAND_COLUMNS; ++i) {
            const uint32_t no_worse = TOPSEL_MAX(column + 32 * i + 1, first) - first;
            apart |= ((1U << TOPSEL_MIN(no_worse, (uint32_t)TOPSEL_BAND)) - 1) << i * TOPSEL_BAND;
        }
    }
    return ~apart;
}

/* Goes on until the band's columns end or the queue is full. */
TOPSEL_FUNC void topsel_queue_band(const topsel_window *window, topsel_pair_cursor *cursor,
                                   uint32_t first, uint32_t room,
                                   TOPSEL_LOCAL topsel_band_facts *facts) {
    TOPSEL_LOCAL uint32_t *queue = TOPSEL_AS_LOCAL(uint32_t, facts + 1);
    const uint32_t step = TOPSEL_GROUP_SIZE * TOPSEL_BAND_COLUMNS, end = first + TOPSEL_BAND - 1;
    const uint32_t present = (1U << TOPSEL_MIN(window->members - first, (uint32_t)TOPSEL_BAND)) - 1;
    const uint32_t wanted = (present & ~facts->sated[cursor->band]) * TOPSEL_EVERY_COLUMN;
    cursor->pending &= wanted;
    if (!cursor->pending && (cursor->column >= end || !wanted))
        return;
    topsel_bounds rows[TOPSEL_BAND];
    TOPSEL_UNROLL
    for (uint32_t row = 0; row < TOPSEL_BAND; ++row)
        rows[row] = (window->cores + first)[row];
    do {
        if (!cursor->pending) {
            cursor->pending = topsel_near_pairs(window, rows, first, cursor->column) & wanted;
            cursor->column += step;
        }
        if (cursor->pending) {
            uint32_t slot = topsel_atomic_add(&facts->queued, topsel_popcount(cursor->pending));
            TOPSEL_NO_UNROLL
            for (; cursor->pending && slot < room; cursor->pending &= cursor->pending - 1) {
                const uint32_t bit = topsel_lowest_bit(cursor->pending);
                queue[slot++] = (cursor->column - step + bit / TOPSEL_BAND * 32) << 16 |
                                (cursor->band * TOPSEL_BAND + bit % TOPSEL_BAND);
            }
        }
    } while (!cursor->pending && cursor->column < end);
}

TOPSEL_FUNC void topsel_queue_pairs(const topsel_window *window, const topsel_bands *bands,
                                    topsel_pair_cursor *cursor, uint32_t room,
                                    TOPSEL_LOCAL topsel_band_facts *facts) {
    TOPSEL_NO_UNROLL
    while (cursor->band < TOPSEL_BANDS &&
           topsel_band_start(bands, cursor->band) < window->members) {
        topsel_queue_band(window, cursor, topsel_band_start(bands, cursor->band), room, facts);
        if (cursor->pending)
            break;
        cursor->column = topsel_first_column(++cursor->band);
    }
}

TOPSEL_FUNC void topsel_test_pairs(const topsel_window *window, const topsel_bands *bands,
                                   const topsel_step_params *step, topsel_pointer table,
                                   uint32_t count, TOPSEL_LOCAL topsel_band_facts *facts) {
    TOPSEL_LOCAL const uint32_t *queue = TOPSEL_AS_LOCAL(uint32_t, facts + 1);
    TOPSEL_NO_UNROLL
    for (uint32_t i = TOPSEL_LOCAL_ID; i < count; i += TOPSEL_GROUP_SIZE) {
        const uint32_t row = queue[i] & 0xFFFFU, rival = queue[i] >> 16;
        const uint32_t member = topsel_band_start(bands, row / TOPSEL_BAND) + row % TOPSEL_BAND;
        const topsel_shape better = window->shapes[rival], worse = window->shapes[member];
        if (!topsel_members_conflict(&better, &worse, step, table))
            continue;
        const uint32_t slot = topsel_atomic_add(&facts->rivals[row], 1U);
        topsel_atomic_min(&facts->best_rival[row], rival);
        if (!topsel_list_rival(window, member, slot, rival))
            topsel_atomic_or(&facts->sated[row / TOPSEL_BAND], 1U << row % TOPSEL_BAND);
    }
}

TOPSEL_KERNEL void topsel_nms_pairs(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    const uint32_t image = topsel_shared_image(params.workers), id = TOPSEL_LOCAL_ID;
    const topsel_ranking ranking = topsel_begin_step(&params, &buffers, image, true);
    const topsel_window window = topsel_open_window(&params, &buffers, &ranking);
    TOPSEL_LOCAL topsel_band_facts *facts = TOPSEL_AS_LOCAL(topsel_band_facts, TOPSEL_ARENA);
    topsel_bands bands = {TOPSEL_GROUP_ID - image * params.workers, params.workers, 0,
                          topsel_ceil_div(window.members, TOPSEL_BAND)};
    TOPSEL_NO_UNROLL
    for (; topsel_band_start(&bands, 0) < window.members; bands.first_turn += TOPSEL_BANDS) {
        topsel_pair_cursor cursor = {0, topsel_first_column(0), 0};
        if (id < TOPSEL_BANDS * TOPSEL_BAND) {
            facts->rivals[id] = 0;
            facts->best_rival[id] = ~0U;
        }
        if (id < TOPSEL_BANDS)
            facts->sated[id] = topsel_beaten_rows(&window, topsel_band_start(&bands, id));
        uint32_t queued;
        do {
            if (id == TOPSEL_BANDS)
                facts->queued = 0;
            topsel_barrier();
            topsel_queue_pairs(&window, &bands, &cursor, params.window.queue, facts);
            topsel_barrier();
            queued = facts->queued;
            topsel_test_pairs(&window, &bands, &params.step, TOPSEL_AT(table),
                              TOPSEL_MIN(queued, params.window.queue), facts);
            topsel_barrier();
        } while (queued > params.window.queue);
        if (id < TOPSEL_BANDS * TOPSEL_BAND && facts->rivals[id])
            window.summaries[topsel_band_start(&bands, id / TOPSEL_BAND) + id % TOPSEL_BAND] =
                facts->rivals[id] << 16 | facts->best_rival[id];
    }
}
