/* An image's sorted candidates, and the groups that a step splits them into. */
#ifndef TOPSEL_RANKING_H
#define TOPSEL_RANKING_H

#include "candidates.h"

/* Of the sorted items, only the last words matter now: they number the records. */
typedef struct {
    TOPSEL_GLOBAL topsel_candidate *records;
    TOPSEL_GLOBAL uint64_t *last_words;
    uint32_t item_words, image, size;
} topsel_ranking;

TOPSEL_FUNC topsel_ranking topsel_open_ranking(topsel_pointer records, topsel_pointer items,
                                               topsel_pointer sizes, uint32_t capacity,
                                               uint32_t item_words, uint32_t image) {
    const uint64_t first = (uint64_t)image * capacity;
    const topsel_ranking ranking = {TOPSEL_AS(topsel_candidate, records) + first,
                                    TOPSEL_AS(uint64_t, items) + ((first + 1) * item_words - 1),
                                    item_words, image, TOPSEL_AS(uint32_t, sizes)[image]};
    return ranking;
}

TOPSEL_FUNC TOPSEL_GLOBAL uint64_t *topsel_ranked(const topsel_ranking *ranking, uint32_t place) {
    return ranking->last_words + (uint64_t)place * ranking->item_words;
}

TOPSEL_FUNC TOPSEL_GLOBAL topsel_candidate *topsel_ranked_record(const topsel_ranking *ranking,
                                                                 uint32_t place) {
    return ranking->records + (uint32_t)*topsel_ranked(ranking, place);
}

TOPSEL_FUNC uint64_t topsel_group_of(topsel_grouping grouping, topsel_pointer table, int64_t label,
                                     uint32_t segment) {
    if (grouping.kind == TOPSEL_GROUP_BY_MAP)
        return TOPSEL_AS(uint32_t, table + grouping.class_map)[label];
    if (grouping.kind == TOPSEL_GROUP_BY_LABEL)
        return (uint64_t)label;
    return grouping.kind == TOPSEL_GROUP_BY_SEGMENT ? segment : 0;
}

TOPSEL_FUNC topsel_overlap_rule topsel_group_rule(const topsel_step_params *step,
                                                  topsel_pointer table, uint64_t group) {
    topsel_overlap_rule rule = step->rule;
    if (step->group_thresholds)
        rule.threshold = TOPSEL_AS(float, table + step->group_thresholds)[group];
    return rule;
}

/* Also gives the rule of the candidate's group. */
TOPSEL_FUNC topsel_shape topsel_candidate_shape(const topsel_step_params *step,
                                                topsel_pointer table,
                                                TOPSEL_GLOBAL const topsel_candidate *record,
                                                topsel_overlap_rule *rule) {
    const topsel_candidate candidate = *record;
    const uint64_t group =
        topsel_group_of(step->grouping, table, candidate.label, candidate.segment);
    *rule = topsel_group_rule(step, table, group);
    topsel_shape shape = topsel_make_shape(&candidate.box, *rule);
    shape.group = group;
    return shape;
}

#endif
