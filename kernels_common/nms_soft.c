/* Soft NMS, one group for each image. A work-item owns every group-size-th candidate. In a round it
 * lowers their scores by the latest kept box, and the group then picks the best that is left. */
#include "collectives.h"
#include "results.h"

/* The candidates in their first order. A score of 0 marks one that is kept or dropped. */
typedef struct {
    TOPSEL_GLOBAL topsel_shape *shapes;
    TOPSEL_GLOBAL float *scores;
    TOPSEL_GLOBAL uint32_t *numbers;
} topsel_pool;

TOPSEL_FUNC float topsel_above_floor(float score, float least) {
    return !topsel_is_nan(score) && topsel_score_rank(score) < topsel_score_rank(least) ? score
                                                                                        : 0.0F;
}

TOPSEL_FUNC float topsel_decay(const topsel_step_params *step, topsel_pointer table,
                               const topsel_shape *kept, const topsel_shape *shape, float score) {
    const topsel_overlap_rule rule = topsel_group_rule(step, table, shape->group);
    const float overlap =
        topsel_are_rivals(kept, shape, rule) ? topsel_overlap(kept, shape, rule) : 0.0F;
    if (!(overlap > rule.threshold))
        return score;
    const float factor = step->sigma > 0.0F
                             ? topsel_exp(-topsel_divide(overlap * overlap, step->sigma))
                             : 1.0F - overlap;
    return topsel_above_floor(topsel_score_product(score, factor), step->floor);
}

/* Lowers this work-item's scores by `kept`. Returns the best of them, and gives its place. */
TOPSEL_FUNC topsel_item topsel_decay_own(const topsel_step_params *step, topsel_pointer table,
                                         const topsel_pool *pool, uint32_t count,
                                         const topsel_shape *kept, uint32_t *best_place) {
    topsel_item best = topsel_no_item();
    for (uint32_t i = TOPSEL_LOCAL_ID; i < count; i += TOPSEL_GROUP_SIZE) {
        float score = pool->scores[i];
        if (topsel_float_bits(score) && topsel_bounds_meet(kept->bounds, pool->shapes[i].bounds)) {
            const topsel_shape shape = pool->shapes[i];
            pool->scores[i] = score = topsel_decay(step, table, kept, &shape, score);
        }
        const topsel_item item = topsel_make_item(0, topsel_score_rank(score), pool->numbers[i]);
        if (topsel_float_bits(score) && topsel_item_less(item, best)) {
            best = item;
            *best_place = i;
        }
    }
    return best;
}

/* Ranks the kept candidates anew, gives their records the lowered scores, and returns how many
 * there are. */
TOPSEL_FUNC uint32_t topsel_suppress_soft(const topsel_ranking *ranking, uint32_t most_kept,
                                          const topsel_step_params *step, topsel_pointer table,
                                          const topsel_pool *pool,
                                          TOPSEL_LOCAL topsel_shape *shared,
                                          TOPSEL_LOCAL topsel_item *scratch) {
    for (uint32_t i = TOPSEL_LOCAL_ID; i < ranking->size; i += TOPSEL_GROUP_SIZE) {
        const uint32_t number = pool->numbers[i] = (uint32_t)*topsel_ranked(ranking, i);
        topsel_overlap_rule rule;
        pool->shapes[i] = topsel_candidate_shape(step, table, ranking->records + number, &rule);
        pool->scores[i] = topsel_above_floor(ranking->records[number].score, step->floor);
    }
    topsel_barrier_global();
    topsel_shape latest = {{TOPSEL_NAN, 0, 0, 0}, 0, 0, 0, 0, 0, 0, 0}; /* meets nothing */
    uint32_t kept = 0;
    for (bool more = most_kept != 0; more;) {
        uint32_t place = 0;
        const topsel_item own = topsel_decay_own(step, table, pool, ranking->size, &latest, &place);
        const topsel_item best = topsel_group_best(own, 1, scratch);
        more = topsel_item_less(best, topsel_no_item());
        if (more && !topsel_item_less(best, own)) {
            *shared = pool->shapes[place];
            *topsel_ranked(ranking, kept) = pool->numbers[place];
            ranking->records[pool->numbers[place]].score = pool->scores[place];
            pool->scores[place] = 0.0F;
        }
        topsel_barrier_global();
        if (more)
            latest = *shared;
        kept += more;
        more = more && kept < most_kept;
    }
    return kept;
}

TOPSEL_KERNEL void topsel_nms_soft(TOPSEL_RESULT_ARGUMENTS) {
    const topsel_result_buffers buffers = {{TOPSEL_RESULT_POINTERS}};
    const topsel_ranking ranking = topsel_begin_step(&params, &buffers, TOPSEL_GROUP_ID, true);
    const uint64_t first = (uint64_t)ranking.image * params.max_in;
    const topsel_pool pool = {TOPSEL_AS(topsel_shape, TOPSEL_SLICE(shapes)) + first,
                              TOPSEL_AS(float, TOPSEL_SLICE(words)) + 2 * first,
                              TOPSEL_AS(uint32_t, TOPSEL_SLICE(words)) +
                                  (2 * first + params.max_in)};
    const uint32_t kept =
        topsel_suppress_soft(&ranking, params.most_kept, &params.step, TOPSEL_AT(table), &pool,
                             TOPSEL_AS_LOCAL(topsel_shape, TOPSEL_ARENA),
                             TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + sizeof(topsel_shape)));
    topsel_end_step(&params, &buffers, &ranking, kept, TOPSEL_LOCAL_ID, TOPSEL_GROUP_SIZE);
}
