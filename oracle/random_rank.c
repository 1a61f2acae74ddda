/* Random cases of top-k, sort and gather. */
#include "checks.h"

static long double special_value(test_rig *rig, topsel_type type) {
    const long double floats[] = {NAN, -NAN, INFINITY, -INFINITY, 0.0L, -0.0L, 1e-40L, -1};
    const long double integers[] = {type_extreme(type, false), type_extreme(type, true), 0, 1};
    return type_is_float(type) ? floats[rig_below(rig, 8)] : integers[rig_below(rig, 4)];
}

/* KEYS_ANY_BITS leaves the junk that an array starts with. */
void fill_keys(test_rig *rig, rig_array *keys, key_pattern pattern) {
    const topsel_type type = keys->expected.type;
    const int64_t count = pattern == KEYS_ANY_BITS ? 0 : array_count(&keys->expected);
    const double middle = type >= TOPSEL_U8 ? 128 : 0;
    for (int64_t i = 0; i < count; ++i) {
        const double along = 250.0 * (double)i / (double)count - 125;
        const double values[] = {[KEYS_NORMAL] = rig_normal(rig) * 30,
                                 [KEYS_FEW] = (double)rig_below(rig, 5) - 2,
                                 [KEYS_EQUAL] = 7,
                                 [KEYS_RISING] = along,
                                 [KEYS_FALLING] = -along};
        rig_set(keys, i,
                pattern == KEYS_SPECIAL ? special_value(rig, type) : middle + values[pattern]);
    }
}

static bool is_forced(const test_rig *rig, const char *strategy) {
    return rig->switches.strategy && strcmp(rig->switches.strategy, strategy) == 0;
}

/* Keys of any type and pattern, with one long axis. */
static rig_array *random_keys(test_rig *rig, int64_t size, int64_t longest, int *axis) {
    const int rank = 1 + (int)rig_below(rig, rig_chance(rig, 85) ? 3 : TOPSEL_MAX_RANK);
    int64_t shape[TOPSEL_MAX_RANK];
    *axis = (int)rig_below(rig, rank);
    int64_t rest = rig_chance(rig, 30) ? rig_size(rig, size) + 1 : 1 + rig_below(rig, 40);
    /* A sort by digits has a group for every bin of every row. */
    rest = is_forced(rig, "sort_digits") ? 1 + rest % 3 : rest;
    for (int d = 0; d < rank; ++d) {
        if (d == *axis)
            continue;
        shape[d] = rank > 3 ? 1 + rig_below(rig, rest < 3 ? rest : 3) : rig_size(rig, rest);
        rest = shape[d] ? rest / shape[d] : rest;
        size = shape[d] ? size / shape[d] : size;
    }
    shape[*axis] = rig_size(rig, size < longest ? size + 1 : longest - 1);
    rig->scramble = rig_chance(rig, 50);
    rig_array *keys = rig_new(rig, "keys", rig_type(rig), rank, shape);
    fill_keys(rig, keys, (key_pattern)rig_below(rig, KEY_PATTERNS));
    return keys;
}

/* Mostly in [0, most], with some far outside. */
static rig_array *random_counts(test_rig *rig, const char *name, topsel_type type, int rank,
                                const int64_t *shape, int64_t most) {
    rig_array *counts = rig_new(rig, name, type, rank, shape);
    for (int64_t i = 0; i < array_count(&counts->expected); ++i)
        if (rig_chance(rig, 90))
            rig_set(counts, i, rig_below(rig, most + 3) - 1);
    return counts;
}

static int64_t random_slack(test_rig *rig, int64_t size) {
    return rig_chance(rig, 30) ? 1 + rig_size(rig, size < 3000 ? size : 3000) : 0;
}

/* The largest k or the longest row that the forced strategy takes, which for some depends on local
 * memory. */
static int64_t forced_limit(const test_rig *rig) {
    static const struct {
        const char *name;
        int64_t cramped, roomy;
    } limits[] = {{"topk_best", 1, 1},         {"topk_lanes", 8, 8},     {"topk_cells", 16, 40},
                  {"topk_funnel", 24, 160},    {"sort_count", 150, 850}, {"sort_line", 60, 380},
                  {"sort_split", 1000, 200000}};
    const bool solo = topsel_context_device(rig->context)->capabilities &
                      ~rig->switches.capabilities_off & TOPSEL_CAPABILITY_SERIAL;
    if (solo && is_forced(rig, "topk_best"))
        return 64;
    if (solo && is_forced(rig, "topk_lanes") && rig->switches.local_memory != 4096)
        return 40;
    for (size_t i = 0; i < sizeof limits / sizeof *limits; ++i)
        if (is_forced(rig, limits[i].name))
            return rig->switches.local_memory == 4096 ? limits[i].cramped : limits[i].roomy;
    return INT32_MAX;
}

bool check_random_topk(test_rig *rig, int64_t size) {
    topk_case c = {0};
    topsel_topk_options_init(&c.options);
    int axis;
    c.input = random_keys(rig, size, INT32_MAX, &axis);
    topsel_tensor rows = rig_tensor(c.input);
    const int64_t n = rows.shape[axis];
    c.options.axis = rig_chance(rig, 50) ? axis : axis - rows.rank;
    c.options.pad = rig_chance(rig, 20);
    const int64_t most_k = forced_limit(rig);
    c.options.k = rig_size(rig, c.options.pad ? n + 10 : n);
    c.options.k = c.options.k > most_k ? 1 + rig_below(rig, most_k) : c.options.k;
    c.options.largest = rig_chance(rig, 50);
    c.options.sorted = rig_chance(rig, 70);
    c.options.index_type = rig_index_type(rig);
    c.no_values = rig_chance(rig, 20);
    c.slack = random_slack(rig, 10 * n);
    c.k_slack = c.slack / 2 < most_k - c.options.k ? c.slack / 2 : most_k - c.options.k;
    if (rig_chance(rig, 25))
        c.input_indices = random_counts(rig, "input_indices",
                                        rig_chance(rig, 50) ? TOPSEL_I32 : c.options.index_type,
                                        rows.rank, rows.shape, n);
    if (rig_chance(rig, 30)) {
        memmove(rows.shape + axis, rows.shape + axis + 1, (size_t)(rows.rank - 1 - axis) * 8);
        c.lengths =
            random_counts(rig, "lengths", rig_index_type(rig), rows.rank - 1, rows.shape, n);
    }
    return check_topk(rig, &c);
}

/* Mostly rising, with empty segments, steps back and values out of range. */
static rig_array *random_offsets(test_rig *rig, int64_t n) {
    const int64_t count = 1 + rig_size(rig, n);
    const topsel_type type = rig_index_type(rig);
    rig_array *offsets = rig_new(rig, "offsets", type, RIG_SHAPE(count));
    int64_t offset = rig_below(rig, 5) - 2;
    for (int64_t i = 0; i < count; ++i) {
        rig_set(offsets, i, rig_chance(rig, 10) ? offset - rig_below(rig, 2 * n) : offset);
        offset += rig_chance(rig, 30) ? 0 : rig_below(rig, 3 * n / count + 2);
    }
    return offsets;
}

bool check_random_sort(test_rig *rig, int64_t size) {
    sort_case c = {0};
    topsel_sort_options_init(&c.options);
    const int64_t longest = forced_limit(rig);
    c.keys = random_keys(rig, size, longest, &c.options.axis);
    const host_array *keys = &c.keys->expected;
    const int64_t n = keys->shape[c.options.axis];
    c.options.descending = rig_chance(rig, 50);
    c.options.in_place = rig_chance(rig, 30);
    c.options.index_type = rig_index_type(rig);
    c.slack = random_slack(rig, 10 * n < longest - n ? 10 * n : longest - n);
    if (rig_chance(rig, 50)) {
        const size_t payload_size = 1 + (size_t)rig_below(rig, 16);
        c.payload = rig_new_bytes(rig, "payload", payload_size, keys->rank, keys->shape);
    }
    c.no_indices = rig_chance(rig, 30);
    if (rig_chance(rig, 35) && !is_forced(rig, "sort_digits"))
        c.offsets = random_offsets(rig, n);
    return check_sort(rig, &c);
}

bool check_random_gather(test_rig *rig, int64_t size) {
    const int64_t batch = rig_size(rig, 5), picks = rig_size(rig, size / 100);
    const int64_t rows = rig_size(rig, size / 50);
    const int table_count = 1 + (int)rig_below(rig, rig_chance(rig, 80) ? 3 : TOPSEL_MAX_TABLES);
    rig_array *tables[TOPSEL_MAX_TABLES];
    for (int i = 0; i < table_count; ++i) {
        int64_t shape[TOPSEL_MAX_RANK] = {rig_chance(rig, 25) ? 1 : batch, rows};
        const int rank = 2 + (int)rig_below(rig, rig_chance(rig, 85) ? 3 : 7);
        for (int d = 2; d < rank; ++d)
            shape[d] = rank > 4 ? 1 + rig_below(rig, 2) : rig_size(rig, rank == 3 ? 64 : 12);
        rig->scramble = rig_chance(rig, 40);
        tables[i] = rig_new(rig, "table", rig_type(rig), rank, shape);
    }
    rig_array *indices =
        random_counts(rig, "indices", rig_index_type(rig), RIG_SHAPE(batch, picks), rows);
    return check_gather(rig, indices, tables, table_count, random_slack(rig, 20));
}
