#include "stages.h"

#define LONGEST_RADIUS 1e18F /* its square is finite */

static const char *const metric_names[] = {"IOU", "HULL", "ROTATED", "DISTANCE", "PROBIOU"};

static topsel_status check_overlap(float overlap, bool is_radius) {
    const float most = is_radius ? LONGEST_RADIUS : 1;
    TOPSEL_REQUIRE(overlap >= 0 && overlap <= most, "the %s is %g, outside [0, %g]",
                   is_radius ? "radius" : "overlap threshold", (double)overlap, (double)most);
    return TOPSEL_OK;
}

topsel_status topsel_check_cap(const char *name, int64_t cap) {
    return topsel_check_range(name, cap, 0, TOPSEL_UNLIMITED);
}

topsel_status topsel_check_scope(topsel_scope scope, const topsel_stage *stage,
                                 topsel_population population) {
    TOPSEL_TRY(topsel_check_range("scope", scope, 0, TOPSEL_SCOPE_MAP));
    TOPSEL_REQUIRE(scope != TOPSEL_SCOPE_SEGMENT || population.segments,
                   "scope is TOPSEL_SCOPE_SEGMENT, but only a head has segments");
    if (scope != TOPSEL_SCOPE_MAP)
        return TOPSEL_OK;
    TOPSEL_REQUIRE(stage->class_map, "scope is TOPSEL_SCOPE_MAP, but there is no class_map");
    TOPSEL_TRY(topsel_check_range("class_count", stage->class_count, 1, TOPSEL_MAX_CLASSES));
    TOPSEL_REQUIRE(stage->class_count >= population.labels,
                   "class_map has %d entries, but there are %d labels", stage->class_count,
                   population.labels);
    for (int32_t label = 0; label < population.labels; ++label)
        TOPSEL_TRY(topsel_check_range("a group in class_map", stage->class_map[label], 0,
                                      TOPSEL_MAX_CLASSES - 1));
    return TOPSEL_OK;
}

int32_t topsel_group_count(topsel_scope scope, const topsel_stage *stage,
                           topsel_population population) {
    if (scope == TOPSEL_SCOPE_CLASS || scope == TOPSEL_SCOPE_SEGMENT)
        return scope == TOPSEL_SCOPE_CLASS ? population.labels : population.segments;
    int32_t count = 1;
    for (int32_t label = 0; scope == TOPSEL_SCOPE_MAP && label < population.labels; ++label)
        count = TOPSEL_MAX(count, stage->class_map[label] + 1);
    return count;
}

static topsel_status check_metric(const topsel_stage *stage, int64_t width) {
    const bool turned = width == TOPSEL_BOX_ROTATED || width == TOPSEL_BOX_3D;
    if (stage->metric == TOPSEL_METRIC_IOU)
        TOPSEL_REQUIRE(width == TOPSEL_BOX_2D,
                       "metric TOPSEL_METRIC_IOU needs boxes of 4 numbers, not %" PRId64
                       "; for 5 or 7, use TOPSEL_METRIC_ROTATED or TOPSEL_METRIC_HULL",
                       width);
    const bool any_box =
        stage->metric == TOPSEL_METRIC_IOU || stage->metric == TOPSEL_METRIC_DISTANCE;
    TOPSEL_REQUIRE(turned || (any_box && width == TOPSEL_BOX_2D),
                   "metric TOPSEL_METRIC_%s needs boxes of %s5 or 7 numbers, not %" PRId64,
                   metric_names[stage->metric], any_box ? "4, " : "", width);
    TOPSEL_REQUIRE(stage->pixel_offset >= 0 && isfinite(stage->pixel_offset),
                   "pixel_offset is %g, and must be finite and not negative",
                   (double)stage->pixel_offset);
    TOPSEL_REQUIRE(stage->pixel_offset == 0 || stage->metric <= TOPSEL_METRIC_HULL,
                   "pixel_offset is %g, but TOPSEL_METRIC_%s has none", (double)stage->pixel_offset,
                   metric_names[stage->metric]);
    TOPSEL_REQUIRE(stage->reach >= 0, "reach is %g, and must be 0 or more", (double)stage->reach);
    return TOPSEL_OK;
}

static topsel_status check_soft_rule(const topsel_stage *stage) {
    TOPSEL_REQUIRE(stage->metric != TOPSEL_METRIC_DISTANCE,
                   "a soft rule needs an overlap, and TOPSEL_METRIC_DISTANCE is none");
    TOPSEL_REQUIRE(stage->floor >= 0, "floor is %g, and must be 0 or more", (double)stage->floor);
    TOPSEL_REQUIRE(stage->sigma > 0 && isnormal(stage->sigma),
                   "sigma is %g, and must be positive and finite", (double)stage->sigma);
    return TOPSEL_OK;
}

topsel_status topsel_check_stage(const topsel_stage *stage, topsel_population population) {
    TOPSEL_TRY(topsel_check_range("rule", stage->rule, 0, TOPSEL_RULE_SOFT_GAUSSIAN));
    TOPSEL_TRY(topsel_check_range("metric", stage->metric, 0, TOPSEL_METRIC_PROBIOU));
    TOPSEL_TRY(topsel_check_scope(stage->scope, stage, population));
    TOPSEL_TRY(check_metric(stage, population.box_width));
    if (stage->rule >= TOPSEL_RULE_SOFT_LINEAR)
        TOPSEL_TRY(check_soft_rule(stage));
    const bool is_radius = stage->metric == TOPSEL_METRIC_DISTANCE;
    if (!stage->group_overlaps)
        return check_overlap(stage->overlap, is_radius);
    const int32_t groups = topsel_group_count(stage->scope, stage, population);
    TOPSEL_REQUIRE(stage->group_count >= groups,
                   "group_overlaps has %d thresholds, but the scope has %d groups",
                   stage->group_count, groups);
    for (int32_t group = 0; group < groups; ++group)
        TOPSEL_TRY(check_overlap(stage->group_overlaps[group], is_radius));
    return TOPSEL_OK;
}

topsel_status topsel_compile_grouping(topsel_scope scope, const topsel_stage *stage,
                                      topsel_population population, topsel_table *table,
                                      topsel_grouping *grouping) {
    static const uint32_t kinds[] = {[TOPSEL_SCOPE_ALL] = TOPSEL_ONE_GROUP,
                                     [TOPSEL_SCOPE_CLASS] = TOPSEL_GROUP_BY_LABEL,
                                     [TOPSEL_SCOPE_SEGMENT] = TOPSEL_GROUP_BY_SEGMENT,
                                     [TOPSEL_SCOPE_MAP] = TOPSEL_GROUP_BY_MAP};
    const uint32_t count = (uint32_t)topsel_group_count(scope, stage, population);
    *grouping = (topsel_grouping){count == 1 ? TOPSEL_ONE_GROUP : kinds[scope], 0, count};
    if (grouping->kind != TOPSEL_GROUP_BY_MAP)
        return TOPSEL_OK;
    return topsel_table_add(table, stage->class_map, (size_t)population.labels,
                            &grouping->class_map);
}

topsel_status topsel_compile_stage(const topsel_stage *stage, topsel_population population,
                                   topsel_table *table, topsel_selection *selection) {
    static const uint32_t measures[] = {[TOPSEL_METRIC_IOU] = TOPSEL_BY_UPRIGHT_IOU,
                                        [TOPSEL_METRIC_HULL] = TOPSEL_BY_UPRIGHT_IOU,
                                        [TOPSEL_METRIC_ROTATED] = TOPSEL_BY_ROTATED_IOU,
                                        [TOPSEL_METRIC_DISTANCE] = TOPSEL_BY_DISTANCE,
                                        [TOPSEL_METRIC_PROBIOU] = TOPSEL_BY_PROBIOU};
    /* The Gaussian rule acts on every overlap above 0. */
    const bool gaussian = stage->rule == TOPSEL_RULE_SOFT_GAUSSIAN;
    topsel_compiled_stage *made = &selection->stages[selection->stage_count++];
    made->rule = stage->rule;
    made->step = (topsel_step_params){
        .rule = {(uint32_t)population.box_width, measures[stage->metric], stage->pixel_offset,
                 gaussian ? 0 : stage->overlap, stage->reach * stage->reach},
        .sigma = gaussian ? stage->sigma : 0,
        .floor = stage->floor};
    TOPSEL_TRY(
        topsel_compile_grouping(stage->scope, stage, population, table, &made->step.grouping));
    made->cap = (topsel_cap){TOPSEL_MAX(stage->max_kept, 0), made->step.grouping};
    if (!stage->group_overlaps || gaussian)
        return TOPSEL_OK;
    return topsel_table_add(table, stage->group_overlaps, made->step.grouping.count,
                            &made->step.group_thresholds);
}

topsel_status topsel_override_overlap(const float *overlap, topsel_compiled_stage *stage) {
    if (!overlap)
        return TOPSEL_OK;
    TOPSEL_REQUIRE(!stage->step.group_thresholds,
                   "overlap is given, but the stage has group_overlaps");
    if (stage->rule != TOPSEL_RULE_SOFT_GAUSSIAN)
        stage->step.rule.threshold = *overlap;
    return check_overlap(*overlap, stage->step.rule.measure == TOPSEL_BY_DISTANCE);
}
