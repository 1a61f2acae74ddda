#include "strategy.h"

// clang-format off
#define STRATEGIES(f)                                                                              \
    f(topk_lanes) f(topk_best) f(topk_cells) f(topk_funnel) f(topk_radix) f(topk_sieve)            \
    f(topk_digits) f(topk_sort) f(sort_count) f(sort_line) f(sort_merge) f(sort_split)             \
    f(sort_digits) f(gather_scraps) f(filter_row) f(filter_tiles) f(nms_waves) f(nms_windows)      \
    f(iou_squares)
// clang-format on

#define DECLARE(name) extern const topsel_strategy topsel_##name;
#define ADDRESS(name) &topsel_##name,
STRATEGIES(DECLARE)

const topsel_strategy *const topsel_strategies[] = {STRATEGIES(ADDRESS) NULL};

topsel_limits topsel_kernel_limits(topsel_limits limits, bool runs_solo) {
    if (runs_solo && limits.capabilities & TOPSEL_CAPABILITY_SERIAL) {
        limits.min_group = limits.max_group = limits.line_bytes = 1;
        limits.capabilities = TOPSEL_CAPABILITY_SERIAL;
    } else {
        limits.capabilities &= ~(uint32_t)TOPSEL_CAPABILITY_SERIAL;
    }
    return limits;
}

const char *topsel_strategy_at(size_t index) {
    return index + 1 < TOPSEL_COUNT(topsel_strategies) ? topsel_strategies[index]->name : NULL;
}
