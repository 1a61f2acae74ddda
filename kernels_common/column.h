/* One row of a sort's keys or values, and its copy in local memory. */
#ifndef TOPSEL_COLUMN_H
#define TOPSEL_COLUMN_H

#include "rows.h"

typedef struct {
    topsel_pointer at;
    int64_t step;
    TOPSEL_LOCAL uint8_t *stage;
    uint32_t bytes, pitch; /* of an element, and of its copy */
} topsel_column;

/* Has `move` take each element of `column` in the widest units that suit them all. */
#define TOPSEL_EACH_UNIT(move, widest)                                                             \
    do {                                                                                           \
        const uint32_t mixed = (uint32_t)(size_t)column.at | column.bytes | (widest);              \
        const uint32_t unit = mixed & (0U - mixed);                                                \
        TOPSEL_NO_UNROLL                                                                           \
        for (uint32_t done = 0; done < column.bytes;                                               \
             done += unit, column.at += unit, column.stage += unit) {                              \
            topsel_pin(column.at);                                                                 \
            if (unit == 4)                                                                         \
                move(uint32_t, uint32_t);                                                          \
            else if ((widest) == 8 && unit == 8)                                                   \
                move(uint64_t, uint64_t);                                                          \
            else if (unit == 2)                                                                    \
                move(uint16_t, uint16_t);                                                          \
            else                                                                                   \
                move(uint8_t, uint8_t);                                                            \
        }                                                                                          \
    } while (0)

#endif
