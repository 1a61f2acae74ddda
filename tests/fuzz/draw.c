#include "draw.h"

static const uint8_t *next, *end;
static _Alignas(int64_t) uint8_t pool[1 << 18];
static size_t pool_used;

void draw_start(const uint8_t *bytes, size_t count) {
    next = bytes;
    end = bytes + count;
    pool_used = 0;
}

static uint64_t draw_bytes(int count) {
    uint64_t bits = 0;
    for (int i = 0; i < count && next < end; ++i)
        bits |= (uint64_t)*next++ << 8 * i;
    return bits;
}

static void *take(int count, size_t size) {
    void *array = pool + pool_used;
    pool_used += ((size_t)count * size + 7) / 8 * 8;
    return array;
}

bool draw_flag(void) {
    return draw_bytes(1) & 1;
}

bool draw_rarely(void) {
    return draw_bytes(1) >= 240;
}

int64_t draw_number(void) {
    const uint64_t first = draw_bytes(1);
    if (first < 160)
        return (int64_t)first % 20;
    if (first < 224)
        return (int64_t)draw_bytes(1 + (int)first % 3);
    if (first >= 252)
        return (int64_t)draw_bytes(8);
    const uint64_t shape = draw_bytes(1), near_power = (UINT64_C(1) << shape % 64) + shape / 64 - 2;
    return (int64_t)(first < 248 ? near_power : 0 - near_power);
}

float draw_float(void) {
    static const float special[] = {0, -1, 1, 2, 1e-40F, 3e38F, INFINITY, -INFINITY, NAN};
    const uint64_t first = draw_bytes(1);
    return first < 224 ? (float)(first + 1) / 256 : special[first % 9];
}

int draw_choice(int count) {
    const int first = (int)draw_bytes(1);
    return first < 252 ? first % count : (int)draw_number();
}

topsel_type draw_type(void) {
    return (topsel_type)(TOPSEL_F32 + (unsigned)draw_choice(TOPSEL_U64));
}

topsel_type draw_index_type(void) {
    return (topsel_type)(TOPSEL_I32 + (unsigned)draw_choice(2));
}

const int64_t *draw_numbers(int count) {
    if (draw_bytes(1) < 160)
        return NULL;
    int64_t *numbers = take(count, sizeof *numbers);
    for (int i = 0; i < count; ++i)
        numbers[i] = draw_number();
    return numbers;
}

/* They rise or fall evenly, which takes few bytes. */
const float *draw_floats(int count) {
    if (draw_bytes(1) < 160)
        return NULL;
    float *floats = take(count, sizeof *floats);
    const float first = draw_float(), step = draw_float() / (float)(count * count);
    for (int i = 0; i < count; ++i)
        floats[i] = first + step * (float)i;
    return floats;
}

int32_t draw_table_size(void) {
    return DRAWN_TABLE - (int32_t)(draw_bytes(1) % (DRAWN_TABLE + 2));
}

topsel_tensor draw_tensor(int rank) {
    topsel_tensor tensor = {.type = draw_type()};
    tensor.rank = draw_rarely() ? draw_choice(TOPSEL_MAX_RANK + 2) : rank;
    for (int d = 0; d < tensor.rank && d < TOPSEL_MAX_RANK; ++d)
        tensor.shape[d] = draw_number();
    tensor.strides = draw_numbers(TOPSEL_MAX_RANK);
    return tensor;
}

topsel_switches draw_switches(void) {
    topsel_switches switches = {.capabilities_off = (uint32_t)draw_bytes(1)};
    switches.strategy = draw_flag() ? topsel_strategy_at(draw_bytes(1) % 32) : NULL;
    switches.local_memory = draw_rarely() ? (uint64_t)draw_number() : 0;
    switches.max_group_size = draw_rarely() ? (uint32_t)draw_number() : 0;
    return switches;
}

void draw_into_stage(topsel_stage *stage) {
    stage->rule = (topsel_rule)draw_choice(TOPSEL_RULE_SOFT_GAUSSIAN + 1);
    if (draw_flag())
        stage->metric = (topsel_metric)draw_choice(TOPSEL_METRIC_PROBIOU + 1);
    stage->scope = (topsel_scope)draw_choice(TOPSEL_SCOPE_MAP + 1);
    float *const floats[] = {&stage->overlap, &stage->pixel_offset, &stage->reach, &stage->sigma,
                             &stage->floor};
    for (size_t i = 0; i < sizeof floats / sizeof *floats; ++i)
        if (draw_rarely())
            *floats[i] = draw_float();
    stage->max_kept = draw_flag() ? draw_number() : TOPSEL_UNLIMITED;
    stage->group_overlaps = draw_floats(DRAWN_TABLE);
    stage->group_count = stage->group_overlaps ? draw_table_size() : (int32_t)draw_number();
    int32_t *map = take(DRAWN_TABLE, sizeof *map);
    const int32_t odd_group = (int32_t)draw_number();
    for (int i = 0; i < DRAWN_TABLE; ++i)
        map[i] = i % 2 * odd_group;
    stage->class_map = draw_rarely() ? NULL : map;
    stage->class_count = draw_table_size();
}
