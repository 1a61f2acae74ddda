#include "table.h"

#include <stdlib.h>

topsel_status topsel_table_add(topsel_table *table, const void *words, size_t count,
                               uint32_t *offset) {
    const size_t start = table->size ? table->size : 4, end = start + 4 * count;
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT, end <= INT32_MAX,
                      "the plan's tables would take %zu bytes, above the limit of %d", end,
                      INT32_MAX);
    uint8_t *grown = realloc(table->bytes, end);
    if (!grown)
        return TOPSEL_OUT_OF_MEMORY();
    memset(grown + table->size, 0, start - table->size);
    memcpy(grown + start, words, 4 * count);
    *table = (topsel_table){grown, end};
    *offset = (uint32_t)start;
    return TOPSEL_OK;
}
