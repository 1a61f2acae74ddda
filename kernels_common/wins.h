/* Recording the outcomes of many comparisons. A GPU adds to a float on a condition in one
 * instruction, on a unit that is otherwise idle; a CPU makes vectors only of integers' sums. */
#ifndef TOPSEL_WINS_H
#define TOPSEL_WINS_H

#include "basics.h"

/* Wins are a count below 2^24. Marks are a set of numbers below 32, which starts as {0}. */
#if TOPSEL_SOLO

typedef uint32_t topsel_wins;
typedef uint32_t topsel_marks;

/* Shifting the condition instead makes vectors that take twice as long. */
TOPSEL_FUNC void topsel_mark_if(topsel_marks *marks, uint32_t number, bool condition) {
    if (condition)
        *marks |= 1U << number;
}

TOPSEL_FUNC uint32_t topsel_marked(topsel_marks marks) {
    return marks;
}

#else

typedef float topsel_wins;
typedef struct {
    float low, high;
} topsel_marks;

/* At most once for each number. */
TOPSEL_FUNC void topsel_mark_if(topsel_marks *marks, uint32_t number, bool condition) {
    if (condition && number < 16)
        marks->low += (float)(1U << number % 16);
    else if (condition)
        marks->high += (float)(1U << number % 16);
}

/* A bit for each number. */
TOPSEL_FUNC uint32_t topsel_marked(topsel_marks marks) {
    return (uint32_t)marks.high << 16 | (uint32_t)marks.low;
}

#endif

#endif
