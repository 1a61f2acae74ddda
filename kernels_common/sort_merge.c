/* Merges many sorted runs at once. Sorted samples of the runs divide each merge into buckets; a
 * group collects a bucket's part of every run, and sorts that. */
#include "sort_hand.h"

TOPSEL_FUNC topsel_range topsel_run_of(const topsel_rank_params *params, uint32_t length,
                                       uint32_t merge, uint32_t way) {
    const uint32_t first = merge * params->span;
    const uint32_t begin = first + TOPSEL_MIN(way * params->run, length - first);
    const topsel_range run = {begin, begin + TOPSEL_MIN(params->run, length - begin)};
    return run;
}

TOPSEL_FUNC topsel_item topsel_item_at(const topsel_rank_params *params,
                                       const topsel_rank_buffers *buffers,
                                       const topsel_slice *slice, uint32_t place) {
    const topsel_item item = topsel_fetch(params, buffers, slice, place);
    return params->may_pad ? topsel_settle(slice, place, item) : item;
}

/* The first place in `run` whose element does not come before `item`, which is of the segment that
 * `place` is in. Each step has `probes` loads in flight. */
TOPSEL_FUNC uint32_t topsel_search(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                   topsel_range run, topsel_item item, uint32_t place,
                                   uint32_t probes) {
    if (params->offset_count)
        run = topsel_part_in(run, topsel_segment_of(params, buffers, place));
    while (run.begin < run.end) {
        const uint32_t step = (run.end - run.begin) / (probes + 1) + 1;
        topsel_hand hand;
        hand.count = probes;
        TOPSEL_EACH_IN_HAND (&hand, i)
            hand.place[i] =
                TOPSEL_MIN(run.begin + (TOPSEL_MIN(i, probes - 1) + 1) * step, run.end) - 1;
        if (probes > 1)
            topsel_fetch_hand(params, buffers, slice, &hand);
        else
            hand.item[0] = topsel_item_at(params, buffers, slice, hand.place[0]);
        TOPSEL_UNROLL
        for (uint32_t i = 0; i < probes; ++i) {
            if (topsel_item_less(hand.item[i], item))
                run.begin = TOPSEL_MAX(run.begin, hand.place[i] + 1);
            else
                run.end = TOPSEL_MIN(run.end, hand.place[i]);
        }
    }
    return run.end;
}

/* Where a merge's bucket starts in one of its runs. */
TOPSEL_FUNC uint32_t topsel_find_cut(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                     uint32_t length, uint32_t merge, uint32_t bucket, uint32_t way,
                                     uint32_t probes) {
    const topsel_range run = topsel_run_of(params, length, merge, way);
    const uint32_t sample = merge * params->samples + bucket * params->bucket_samples;
    if (bucket == 0)
        return run.begin;
    if (bucket >= params->merge_buckets || (uint64_t)sample * params->sample_step >= length)
        return run.end;
    const topsel_item splitter = TOPSEL_AS(
        topsel_item,
        buffers->at[TOPSEL_RANK_BOUNDS])[slice->seat.index * params->sample_pitch + sample];
    return topsel_search(params, buffers, slice, run, splitter, sample * params->sample_step,
                         probes);
}

TOPSEL_FUNC TOPSEL_GLOBAL uint32_t *topsel_cuts_of(const topsel_rank_params *params,
                                                   const topsel_rank_buffers *buffers,
                                                   const topsel_seat *seat, uint32_t bucket) {
    return TOPSEL_AS(uint32_t, buffers->at[TOPSEL_RANK_TALLIES]) +
           (seat->index * params->buckets + bucket) * params->ways;
}

/* Finds every cut ahead of a large merge, whose groups then do not wait for searches. Neighbouring
 * work-items search the same run, and so share their first steps. */
TOPSEL_KERNEL void topsel_sort_cuts(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    const uint32_t share = TOPSEL_SOLO ? params.buckets : TOPSEL_GROUP_SIZE;
    TOPSEL_EACH_ID (id, share) {
        const uint32_t index = slice.seat.worker * share + id;
        const uint32_t way = index / params.buckets, bucket = index % params.buckets;
        if (way < params.ways)
            topsel_cuts_of(&params, &buffers, &slice.seat, bucket)[way] = topsel_find_cut(
                &params, &buffers, &slice, params.length, bucket / params.merge_buckets,
                bucket % params.merge_buckets, way, 1);
    }
}

/* Stores where a bucket starts in each run, then where it ends. Needs a barrier after it. */
TOPSEL_FUNC void topsel_collect_cuts(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                     uint32_t length, uint32_t merge, uint32_t bucket,
                                     TOPSEL_LOCAL uint32_t *cuts) {
    TOPSEL_EACH_ID (id, 2 * params->ways) {
        const uint32_t upper = id >= params->ways, way = id - upper * params->ways;
        const uint32_t number = merge * params->merge_buckets + bucket + upper;
        if (buffers->at[TOPSEL_RANK_TALLIES] && bucket + upper < params->merge_buckets &&
            number < params->buckets)
            cuts[id] = topsel_cuts_of(params, buffers, &slice->seat, number)[way];
        else
            cuts[id] = topsel_find_cut(params, buffers, slice, length, merge, bucket + upper, way,
                                       TOPSEL_SOLO ? 1 : TOPSEL_VECTOR);
    }
}

/* What a group works out together about the parts that it is to sort next. */
typedef struct {
    uint32_t before; /* the elements of the merge that come before them */
    uint32_t pivot;  /* where they are too many, the middle of one that is long */
    uint32_t more;   /* whether the bucket has elements after them */
} topsel_merge_facts;

/* Lists the places of all the parts, which `cuts` has, as `starts` says. Ends in a barrier. */
TOPSEL_FUNC void topsel_list_parts(uint32_t ways, TOPSEL_LOCAL const uint32_t *cuts,
                                   TOPSEL_LOCAL uint32_t *places) {
    TOPSEL_LOCAL const uint32_t *ends = cuts + ways, *starts = cuts + 2 * ways;
    const uint32_t wave = TOPSEL_SOLO ? 1 : 32;
    TOPSEL_NO_UNROLL
    for (uint32_t way = TOPSEL_LOCAL_ID / wave; way < ways; way += TOPSEL_GROUP_SIZE / wave) {
        const uint32_t begin = cuts[way], end = ends[way], shift = starts[way] - begin;
        TOPSEL_NO_UNROLL
        for (uint32_t place = begin + TOPSEL_LOCAL_ID % wave; place < end; place += wave)
            places[place + shift] = place;
    }
    topsel_barrier();
}

/* The first work-items each look after one run's part. A bucket that is too large for the group is
 * cut at pivots, and sorted bit by bit. */
TOPSEL_FUNC void topsel_merge_bucket(const topsel_rank_params *params,
                                     const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                     uint32_t length, uint32_t merge, uint32_t bucket,
                                     TOPSEL_LOCAL uint8_t *local_memory) {
    TOPSEL_LOCAL topsel_merge_facts *facts =
        TOPSEL_AS_LOCAL(topsel_merge_facts, local_memory + params->how.places.own);
    TOPSEL_LOCAL uint32_t *cuts = TOPSEL_AS_LOCAL(uint32_t, facts + 1);
    TOPSEL_LOCAL uint32_t *places = topsel_counters(params, local_memory, 1);
    const uint32_t ways = params->ways;
    TOPSEL_LOCAL uint32_t *ends = cuts + ways;
    topsel_collect_cuts(params, buffers, slice, length, merge, bucket, cuts);
    topsel_barrier();
    enum { OWN_WAYS = TOPSEL_SOLO ? TOPSEL_MAX_WAYS : 1 };
    uint32_t last[OWN_WAYS] = {0};
    TOPSEL_EACH_ID (way, ways)
        last[way % OWN_WAYS] = ends[way];
    bool more;
    do {
        if (TOPSEL_LOCAL_ID == 0) {
            const topsel_merge_facts none = {0, 0, 0};
            *facts = none;
        }
        uint32_t size = 0;
        TOPSEL_EACH_ID (way, ways)
            size += ends[way] - cuts[way];
        topsel_prefix prefix =
            topsel_scan_among(TOPSEL_GROUP_SIZE, TOPSEL_SCAN_SUM, size,
                              TOPSEL_AS_LOCAL(uint32_t, local_memory + params->how.places.scan));
        const bool fits = prefix.total <= params->piece;
        TOPSEL_EACH_ID (way, ways) {
            size = ends[way] - cuts[way];
            cuts[2 * ways + way] = prefix.before;
            prefix.before += size;
            topsel_atomic_add(&facts->before,
                              cuts[way] - topsel_run_of(params, length, merge, way).begin);
            if (!fits && size >= prefix.total / ways)
                topsel_atomic_max(&facts->pivot, cuts[way] + size / 2);
            if (!fits || ends[way] < last[way % OWN_WAYS])
                topsel_atomic_or(&facts->more, 1U);
        }
        topsel_barrier();
        const uint32_t begin = merge * params->span + facts->before, pivot = facts->pivot;
        const topsel_range stretch = {begin,
                                      begin + (fits && begin < params->keep ? prefix.total : 0)};
        more = facts->more && begin < params->keep;
        topsel_list_parts(stretch.end > begin ? ways : 0, cuts, places);
        TOPSEL_EACH_ID (way, more ? ways : 0) {
            const topsel_range part = {cuts[way], ends[way]};
            cuts[way] = fits ? part.end : part.begin;
            ends[way] =
                fits ? last[way % OWN_WAYS]
                     : topsel_search(params, buffers, slice, part,
                                     topsel_item_at(params, buffers, slice, pivot), pivot, 1);
        }
        topsel_hand hand;
        topsel_deal(params, &slice->seat, stretch.end - begin, &hand);
        TOPSEL_EACH_IN_HAND (&hand, i)
            hand.place[i] = places[topsel_hand_index(&hand, i)];
        topsel_sort_hand(params, buffers, *slice, &hand, stretch, false, local_memory);
    } while (more);
}

TOPSEL_KERNEL void topsel_sort_merge(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const bool idle = topsel_sort_is_idle(&params, buffers.at[TOPSEL_RANK_LENGTHS]);
    if (idle && !TOPSEL_ONE_PATH)
        return;
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    const uint32_t length = topsel_sorted_length(&params, &buffers, &slice.row);
    const uint32_t count = params.counted ? topsel_buckets_in(&params, length) : params.buckets;
    uint32_t bucket = slice.seat.worker;
    if (idle || bucket >= count)
        return;
    do {
        topsel_merge_bucket(&params, &buffers, &slice, length, bucket / params.merge_buckets,
                            bucket % params.merge_buckets, TOPSEL_ARENA);
        bucket += params.workers;
    } while (bucket < count);
}
