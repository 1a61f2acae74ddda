/* Gather of whole rows from several tables. A group moves a few rows of one table, or a part of
 * one.
 */
#include "gather_params.h"
#include "memory.h"

/* A work-item's scraps. One that is not `found` gets zeros. */
typedef struct {
    topsel_pointer source[TOPSEL_GATHER_SCRAPS], target[TOPSEL_GATHER_SCRAPS];
    uint32_t exist, found; /* a bit for each unit of each */
} topsel_scraps;

#define TOPSEL_EACH_SCRAP(i)                                                                       \
    TOPSEL_UNROLL                                                                                  \
    for (uint32_t i = 0; (i) < depth; ++(i))

/* Adds the offsets of a scrap within its row, and returns a bit for each unit that it has. */
TOPSEL_FUNC uint32_t topsel_place_in_row(const topsel_gather_table *table, uint64_t scrap,
                                         topsel_pointer *source, topsel_pointer *target) {
    if (table->dims) {
        uint64_t run = scrap / table->run_scraps;
        scrap -= run * table->run_scraps;
        TOPSEL_NO_UNROLL
        for (uint32_t d = 0; d < table->dims; ++d) {
            const uint64_t rest = run / table->size[d];
            *source += (int64_t)(run - rest * table->size[d]) * table->from.inner[d];
            *target += (int64_t)(run - rest * table->size[d]) * table->to.inner[d];
            run = rest;
        }
    }
    *source += scrap * table->unit;
    *target += scrap * table->unit;
    uint32_t units = 0;
    TOPSEL_UNROLL
    for (uint32_t u = 0; u < TOPSEL_GATHER_UNITS; ++u)
        units |= scrap + u * table->run_scraps < table->run_units ? 1U << u : 0;
    return units;
}

TOPSEL_FUNC void topsel_find_scraps(const topsel_gather_params *params,
                                    const topsel_gather_table *table, uint32_t group,
                                    topsel_pointer indices, topsel_pointer from, topsel_pointer to,
                                    uint32_t depth, topsel_scraps *scraps) {
    const uint32_t tile = TOPSEL_GROUP_SIZE * depth;
    const uint32_t band = table->row_groups > 1 ? group / table->row_groups : group;
    const uint32_t width = (uint32_t)TOPSEL_MIN(table->row_scraps, (uint64_t)tile);
    const uint64_t first_row = (uint64_t)band * table->group_rows;
    const uint64_t first_scrap = (uint64_t)(group - band * table->row_groups) * tile;
    const uint32_t first_image = (uint32_t)(first_row / params->picks);
    const uint32_t first_pick = (uint32_t)first_row - first_image * params->picks;
    int64_t picked[TOPSEL_GATHER_SCRAPS];
    scraps->found = scraps->exist = 0;
    TOPSEL_EACH_SCRAP (i) {
        const uint32_t own = TOPSEL_LOCAL_ID + i * TOPSEL_GROUP_SIZE;
        const uint32_t row = topsel_multiply_high(2 * own, table->width_inverse);
        const uint32_t images = params->picks >= tile ? first_pick + row >= params->picks
                                                      : topsel_multiply_high(2 * (first_pick + row),
                                                                             params->picks_inverse);
        const uint32_t image = first_image + images,
                       pick = first_pick + row - images * params->picks;
        const uint64_t scrap = first_scrap + (own - row * width);
        const bool exists =
            row < table->group_rows && image < params->batch && scrap < table->row_scraps;
        const int64_t at = image * params->index_batch_stride + pick * params->index_pick_stride;
        picked[i] = topsel_load_index(indices + (exists ? at : 0), params->index_bytes);
        scraps->source[i] = from + image * table->from.batch;
        scraps->target[i] = to + (image * table->to.batch + pick * table->to.row);
        const uint32_t units =
            topsel_place_in_row(table, scrap, &scraps->source[i], &scraps->target[i]);
        scraps->exist |= exists ? units << i * TOPSEL_GATHER_UNITS : 0;
    }
    TOPSEL_EACH_SCRAP (i) {
        if ((uint64_t)picked[i] < table->rows)
            scraps->found |= scraps->exist & ((1U << TOPSEL_GATHER_UNITS) - 1)
                                                 << i * TOPSEL_GATHER_UNITS;
        scraps->source[i] += (uint32_t)picked[i] * table->from.row;
    }
}

/* Steps `at` through the units of each scrap that have a bit in `mask`. */
#define TOPSEL_FOR_UNITS(type, starts, mask, body)                                                 \
    TOPSEL_EACH_SCRAP (i) {                                                                        \
        topsel_pointer at = (starts)[i] + done;                                                    \
        TOPSEL_UNROLL                                                                              \
        for (uint32_t u = 0; u < topsel_scrap_units(sizeof(type)); ++u, at += leap) {              \
            topsel_pin(at);                                                                        \
            if ((mask) >> (i * TOPSEL_GATHER_UNITS + u) & 1)                                       \
                (body);                                                                            \
        }                                                                                          \
    }

/* Starts all the loads before it uses any. A type that is narrower than the unit takes turns. */
#define TOPSEL_MOVE_SCRAPS(type)                                                                   \
    TOPSEL_NO_UNROLL                                                                               \
    for (uint32_t done = 0; done < table->unit; done += sizeof(type)) {                            \
        type values[TOPSEL_GATHER_SCRAPS][TOPSEL_GATHER_UNITS] = {0};                              \
        TOPSEL_FOR_UNITS(type, scraps->source, scraps->found,                                      \
                         values[i][u] = *TOPSEL_AS(type, at));                                     \
        TOPSEL_FOR_UNITS(type, scraps->target, scraps->exist,                                      \
                         *TOPSEL_AS(type, at) = values[i][u]);                                     \
    }

TOPSEL_FUNC void topsel_move_scraps(const topsel_scraps *scraps, uint32_t depth,
                                    const topsel_gather_table *table, uint32_t bytes) {
    const uint64_t leap = table->run_scraps * table->unit;
    if (bytes == 16) {
        TOPSEL_MOVE_SCRAPS(topsel_wide)
    } else if (bytes == 8) {
        TOPSEL_MOVE_SCRAPS(uint64_t)
    } else if (bytes == 4) {
        TOPSEL_MOVE_SCRAPS(uint32_t)
    } else if (bytes == 2) {
        TOPSEL_MOVE_SCRAPS(uint16_t)
    } else {
        TOPSEL_MOVE_SCRAPS(uint8_t)
    }
}

/* `depth` is a constant, so that the scraps stay in registers. */
TOPSEL_FUNC void topsel_gather_scraps(const topsel_gather_params *params, uint32_t t,
                                      uint32_t depth, topsel_pointer indices, topsel_pointer from,
                                      topsel_pointer to) {
    topsel_scraps scraps;
    topsel_find_scraps(params, &params->tables[t], TOPSEL_GROUP_ID - params->first_group[t],
                       indices, from, to, depth, &scraps);
    /* The widest that both tensors' addresses allow. */
    const uint32_t mixed = (uint32_t)(size_t)to | (uint32_t)(size_t)from | params->tables[t].unit;
    topsel_move_scraps(&scraps, depth, &params->tables[t], mixed & (0U - mixed));
}

#define TOPSEL_GATHER_LIST(tensor, slice)                                                          \
    tensor(indices) tensor(from0) tensor(to0) tensor(from1) tensor(to1) tensor(from2) tensor(to2)  \
        tensor(from3) tensor(to3)
TOPSEL_DECLARE_BUFFERS(TOPSEL_GATHER_LIST);

TOPSEL_KERNEL void topsel_gather(TOPSEL_ARGUMENTS(topsel_gather_params, TOPSEL_GATHER_LIST)) {
    const uint32_t group = TOPSEL_GROUP_ID;
    const uint32_t t = (group >= params.first_group[1]) + (group >= params.first_group[2]) +
                       (group >= params.first_group[3]);
#define TOPSEL_OF_TABLE(name)                                                                      \
    (t < 2 ? (t ? TOPSEL_AT(name##1) : TOPSEL_AT(name##0))                                         \
           : (t > 2 ? TOPSEL_AT(name##3) : TOPSEL_AT(name##2)))
    if (params.depth == 1)
        topsel_gather_scraps(&params, t, 1, TOPSEL_AT(indices), TOPSEL_OF_TABLE(from),
                             TOPSEL_OF_TABLE(to));
    else
        topsel_gather_scraps(&params, t, TOPSEL_GATHER_SCRAPS, TOPSEL_AT(indices),
                             TOPSEL_OF_TABLE(from), TOPSEL_OF_TABLE(to));
}
