/* Top-k by one team for each row, or piece of one. A row that fits its hands is ranked at once. For
 * a longer one, a sample gives a bound, one pass pools the places that reach it, and those are
 * ranked.
 *
 * If the pool fills, its best k stay and tighten the bound, and the pass goes on. If it ends with
 * fewer than k, the pass starts again with no bound. */
#include "buckets.h"
#include "notes.h"
#include "places.h"
#include "sample.h"
#include "sift.h"

typedef enum { TOPSEL_WHOLE_ROW, TOPSEL_SAMPLE, TOPSEL_POOL } topsel_funnel_source;

/* One work-item's view of its row. */
typedef struct {
    topsel_funnel_source source;
    uint32_t begin;
    uint32_t found;          /* in the source; more than the pool holds if that is full */
    uint32_t cursor, unseen; /* its next tile, and a bit for each element there not yet pooled */
    bool bounded;
    TOPSEL_LOCAL uint32_t *count, *pool;
} topsel_funnel;

/* Fills a hand with places from the source, and returns how many of the best are wanted. */
TOPSEL_FUNC uint32_t topsel_draw(const topsel_rank_params *params, const topsel_slice *slice,
                                 const topsel_funnel *funnel, topsel_hand *hand) {
    topsel_deal(params, &slice->seat, TOPSEL_MIN(funnel->found, params->piece), hand);
    if (funnel->source == TOPSEL_SAMPLE) {
        const uint32_t stratum = (slice->end - funnel->begin) / params->samples;
        TOPSEL_EACH_IN_HAND (hand, i)
            hand->place[i] =
                funnel->begin + topsel_sample_place(stratum, 0, topsel_hand_index(hand, i));
        return topsel_samples_for(params->keep, stratum);
    }
    TOPSEL_EACH_IN_HAND (hand, i) {
        const uint32_t index = topsel_hand_index(hand, i);
        hand->place[i] =
            funnel->source == TOPSEL_POOL ? funnel->pool[index] : funnel->begin + index;
    }
    return params->keep;
}

/* Stops early if the pool is full. */
TOPSEL_FUNC void topsel_pour(const topsel_rank_params *params, const topsel_rank_buffers *buffers,
                             topsel_slice slice, topsel_funnel *funnel, topsel_item bound) {
    for (; funnel->cursor < slice.end;
         funnel->cursor += params->vectors * slice.stride, funnel->unseen = ~0U) {
        topsel_held held;
        held.first = funnel->cursor;
        topsel_afresh(slice.stride);
        funnel->unseen &= topsel_sift(params, buffers, &slice, &held, bound);
        topsel_note_hits(&slice, &held, &funnel->unseen, funnel->count, funnel->pool,
                         params->piece);
        if (funnel->unseen)
            break;
    }
}

/* Takes the next step for a row whose `wanted` best are lined up. It has two barriers. */
TOPSEL_FUNC void topsel_go_on(const topsel_rank_params *params, const topsel_rank_buffers *buffers,
                              const topsel_slice *slice, topsel_funnel *funnel, topsel_hand *hand,
                              TOPSEL_LOCAL const topsel_item *line, uint32_t wanted) {
    const bool restarts =
        funnel->source == TOPSEL_SAMPLE || (funnel->bounded && funnel->found < wanted);
    const bool keeps = funnel->source == TOPSEL_POOL && !restarts;
    funnel->bounded = funnel->source != TOPSEL_WHOLE_ROW && funnel->found >= wanted;
    const topsel_item bound =
        topsel_item_pick(funnel->bounded, line[funnel->bounded ? wanted - 1 : 0], topsel_no_item());
    TOPSEL_HAND_ARRAY(uint32_t, pooled);
    hand->count = keeps ? hand->count : 0;
    TOPSEL_EACH_IN_HAND (hand, i)
        pooled[i] = funnel->pool[topsel_hand_index(hand, i)];
    if (slice->seat.member == 0)
        *funnel->count = keeps ? TOPSEL_MIN(funnel->found, wanted) : 0;
    topsel_barrier();
    TOPSEL_EACH_IN_HAND (hand, i)
        if (hand->place[i] < params->piece)
            funnel->pool[hand->place[i]] = pooled[i];
    if (restarts) {
        funnel->source = TOPSEL_POOL;
        funnel->cursor = funnel->begin + slice->seat.member * TOPSEL_VECTOR;
        funnel->unseen = ~0U;
    }
    topsel_pour(params, buffers, *slice, funnel, bound);
    topsel_barrier();
    funnel->found = funnel->source == TOPSEL_POOL ? *funnel->count : funnel->found;
}

/* Ends the slice with this worker's piece, and stores where that begins. */
TOPSEL_FUNC topsel_slice topsel_open_piece(const topsel_rank_params *params,
                                           const topsel_rank_buffers *buffers, uint32_t *begin) {
    topsel_slice slice = topsel_open_slice(params, buffers);
    *begin = TOPSEL_MIN(slice.seat.worker * params->run, slice.end);
    slice.end = params->workers > 1 ? TOPSEL_MIN(slice.end, *begin + params->run) : slice.end;
    return slice;
}

TOPSEL_FUNC void topsel_select_by_funnel(const topsel_rank_params *params,
                                         const topsel_rank_buffers *buffers,
                                         TOPSEL_LOCAL uint8_t *local_memory) {
    topsel_funnel funnel;
    topsel_slice slice = topsel_open_piece(params, buffers, &funnel.begin);
    const topsel_seat *seat = &slice.seat;
    TOPSEL_LOCAL uint32_t *unfinished =
        TOPSEL_AS_LOCAL(uint32_t, local_memory + params->how.places.own);
    funnel.source = slice.end - funnel.begin > params->piece ? TOPSEL_SAMPLE : TOPSEL_WHOLE_ROW;
    funnel.found = funnel.source == TOPSEL_SAMPLE ? params->samples : slice.end - funnel.begin;
    funnel.cursor = slice.end;
    funnel.unseen = 0;
    funnel.bounded = false;
    funnel.count = unfinished + 1 + seat->column * topsel_pool_pitch(params);
    funnel.pool = funnel.count + 1;

    TOPSEL_LOCAL const topsel_item *line;
    for (;;) {
        if (TOPSEL_LOCAL_ID == 0)
            *unfinished = 0;
        topsel_hand hand;
        topsel_dealing dealing;
        const uint32_t wanted = topsel_draw(params, &slice, &funnel, &hand);
        const bool finished = funnel.source != TOPSEL_SAMPLE && funnel.found <= params->piece &&
                              !(funnel.bounded && funnel.found < wanted);
        topsel_fetch_hand(params, buffers, &slice, &hand);
        topsel_start_in_row(params, seat, &hand, &dealing);
        topsel_find_places(params, seat, &hand, &dealing, wanted, finished && params->in_order,
                           local_memory);
        line = topsel_line_up(params, seat, &hand, local_memory);
        if (!finished && seat->member == 0)
            topsel_atomic_or(unfinished, 1U);
        topsel_barrier();
        if (!*unfinished)
            break;
        topsel_go_on(params, buffers, &slice, &funnel, &hand, line, wanted);
    }
    topsel_find_outputs(params, &slice);
    for (uint32_t i = seat->member; seat->exists && i < params->keep; i += seat->team) {
        const topsel_item item = line[TOPSEL_MIN(i, params->piece - 1)];
        const bool real = i < funnel.found && !topsel_is_padding(item);
        topsel_deliver(params, buffers, &slice, seat->worker * params->keep + i,
                       topsel_item_pick(real, item, topsel_no_item()));
    }
}

TOPSEL_KERNEL void topsel_topk_funnel(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    topsel_join_chain(&params);
    topsel_select_by_funnel(&params, &buffers, TOPSEL_ARENA);
}

/* A kernel of its own, since the funnel spills registers when it follows the buckets. Wider items
 * never come here. */
TOPSEL_KERNEL void topsel_topk_buckets(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    topsel_join_chain(&params);
    uint32_t begin;
    const topsel_slice piece = topsel_open_piece(&params, &buffers, &begin);
    if (TOPSEL_ITEM_WORDS == 1 &&
        !topsel_select_by_buckets(&params, &buffers, &piece, begin, TOPSEL_ARENA))
        topsel_select_by_funnel(&params, &buffers, TOPSEL_ARENA);
}
