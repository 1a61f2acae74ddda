/* The filters that come as arrays: checking them, and putting them in the plan's table. */
#include "head.h"

#include <float.h>

static topsel_status check_numbers(const char *name, const float *values, int64_t count) {
    for (int64_t i = 0; values && i < count; ++i)
        TOPSEL_REQUIRE(!isnan(values[i]), "%s has a NaN", name);
    return TOPSEL_OK;
}

static int32_t table_rows(const topsel_head *head) {
    return head->distance_limits ? head->distance_bins : 1;
}

static topsel_status check_thresholds(const topsel_head *head, int32_t labels) {
    enum { MOST_BINS = 64 };
    TOPSEL_REQUIRE(head->distance_limits || head->distance_bins <= 1,
                   "there are %d distance bins, but no distance_limits", head->distance_bins);
    TOPSEL_TRY(topsel_check_range("distance_bins", table_rows(head), 1, MOST_BINS));
    TOPSEL_TRY(check_numbers("distance_limits", head->distance_limits, head->distance_bins));
    for (int32_t bin = 1; bin < table_rows(head); ++bin)
        TOPSEL_REQUIRE(head->distance_limits[bin] > head->distance_limits[bin - 1],
                       "distance_limits must rise, but %g follows %g",
                       (double)head->distance_limits[bin], (double)head->distance_limits[bin - 1]);
    TOPSEL_REQUIRE(!head->threshold_table || head->table_labels >= labels,
                   "threshold_table has %d labels, but the head has %d", head->table_labels,
                   labels);
    return check_numbers("threshold_table", head->threshold_table,
                         (int64_t)table_rows(head) * head->table_labels);
}

topsel_status topsel_check_filters(const topsel_head *head) {
    const topsel_population population = topsel_head_population(head);
    TOPSEL_TRY(check_thresholds(head, population.labels));
    TOPSEL_REQUIRE(population.box_width ||
                       !(head->distance_limits || head->range || head->min_side),
                   "distance_limits, range and min_side need a box, and the head has none");
    TOPSEL_REQUIRE(!head->yaw_norm || (population.box_width && head->yaw == TOPSEL_YAW_SINCOS),
                   "yaw_norm is set, but yaw is not TOPSEL_YAW_SINCOS");
    TOPSEL_REQUIRE(!head->yaw_norm || head->yaw_norm_labels >= population.labels,
                   "yaw_norm has %d labels, but the head has %d", head->yaw_norm_labels,
                   population.labels);
    TOPSEL_TRY(check_numbers("yaw_norm", head->yaw_norm, population.labels));
    TOPSEL_TRY(check_numbers("range", head->range, 6));
    return check_numbers("min_side", head->min_side, 1);
}

/* Leaves the least threshold for the scan, which knows neither label nor distance. */
static topsel_status compile_thresholds(const topsel_head *head, topsel_compiled_head *compiled,
                                        topsel_table *table) {
    topsel_filter_params *params = &compiled->params;
    compiled->threshold = INFINITY;
    for (int32_t bin = 0; bin < table_rows(head); ++bin) {
        const float *row = head->threshold_table + (size_t)bin * (size_t)head->table_labels;
        uint32_t offset;
        TOPSEL_TRY(topsel_table_add(table, row, params->labels, &offset));
        params->worst_ranks = bin ? params->worst_ranks : offset;
        for (uint32_t label = 0; label < params->labels; ++label) {
            const uint32_t rank = topsel_worst_rank(row[label], head->inclusive);
            memcpy(table->bytes + offset + 4 * (size_t)label, &rank, sizeof rank);
            compiled->threshold = TOPSEL_MIN(compiled->threshold, row[label]);
        }
    }
    return TOPSEL_OK;
}

/* The host's sigmoid is the device's and never decreases, so a search finds the exact bound. */
void topsel_set_threshold(topsel_filter_params *params, float threshold, bool inclusive) {
    params->worst_rank = topsel_worst_rank(threshold, inclusive);
    params->least_score = TOPSEL_MIN(threshold, FLT_MAX);
    params->least_raw = -INFINITY;
    if (params->flags & TOPSEL_HEAD_ROW_BOUNDS)
        return;
    uint32_t passing = topsel_score_rank(INFINITY), last = topsel_score_rank(-INFINITY);
    while (passing < last) {
        const uint32_t middle = last - (last - passing) / 2;
        const float raw = topsel_ranked_score(middle);
        const float score = params->flags & TOPSEL_HEAD_SIGMOID ? topsel_sigmoid(raw) : raw;
        if (topsel_score_rank(score) <= params->worst_rank)
            passing = middle;
        else
            last = middle - 1;
    }
    params->least_raw = topsel_ranked_score(passing);
}

topsel_status topsel_compile_filters(const topsel_head *head, topsel_compiled_head *compiled,
                                     topsel_table *table) {
    topsel_filter_params *params = &compiled->params;
    compiled->threshold = head->threshold;
    compiled->inclusive = head->inclusive;
    params->distance_bins = (uint32_t)table_rows(head);
    if (head->threshold_table)
        TOPSEL_TRY(compile_thresholds(head, compiled, table));
    topsel_set_threshold(params, compiled->threshold, head->inclusive);
    const struct {
        const float *values;
        size_t count;
        uint32_t *offset;
    } arrays[] = {{head->distance_limits, params->distance_bins, &params->distance_limits},
                  {head->yaw_norm, params->labels, &params->yaw_norms},
                  {head->range, 6, &params->range},
                  {head->min_side, 1, &params->min_side}};
    for (size_t i = 0; i < TOPSEL_COUNT(arrays); ++i)
        if (arrays[i].values)
            TOPSEL_TRY(
                topsel_table_add(table, arrays[i].values, arrays[i].count, arrays[i].offset));
    return TOPSEL_OK;
}
