#include "strategy.h"

extern const topsel_strategy topsel_topk_best, topsel_topk_radix, topsel_topk_sort,
    topsel_sort_merge, topsel_gather_scraps, topsel_filter_tiles, topsel_nms_waves,
    topsel_iou_squares;

const topsel_strategy *const topsel_strategies[] = {
    &topsel_topk_best,  &topsel_topk_radix,    &topsel_topk_sort,
    &topsel_sort_merge, &topsel_gather_scraps, &topsel_filter_tiles,
    &topsel_nms_waves,  &topsel_iou_squares,   NULL};

const char *topsel_strategy_at(size_t index) {
    return index + 1 < TOPSEL_COUNT(topsel_strategies) ? topsel_strategies[index]->name : NULL;
}
