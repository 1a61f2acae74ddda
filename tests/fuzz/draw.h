/* Turns the fuzzer's bytes into values. Low bytes give valid ones, and high bytes wild ones.
 * Pointers are always good, since no library can check them. */
#ifndef TOPSEL_DRAW_H
#define TOPSEL_DRAW_H

#include <topsel/topsel.h>

enum { DRAWN_TABLE = 32 };

/* Past the end, every byte is 0. Drawn arrays last until the next start. */
void draw_start(const uint8_t *bytes, size_t count);

bool draw_flag(void);
bool draw_rarely(void);
int64_t draw_number(void);
float draw_float(void);

/* Mostly below `count`. */
int draw_choice(int count);

topsel_type draw_type(void);
topsel_type draw_index_type(void);

/* Mostly NULL. */
const int64_t *draw_numbers(int count);
const float *draw_floats(int count);

/* A count of entries that a drawn table has, or that is negative. */
int32_t draw_table_size(void);

topsel_tensor draw_tensor(int rank);
topsel_switches draw_switches(void);
void draw_into_stage(topsel_stage *stage);

/* A preset, with changes. */
topsel_status draw_head(topsel_head *head);

#endif
