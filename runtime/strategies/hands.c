#include "hands.h"

#include "select.h"

static uint32_t hand_size(const topsel_rank_job *job, const topsel_limits *limits,
                          const topsel_hands *hands) {
    return (job->item_words == 1 ? hands->narrow_size : TOPSEL_VECTOR) *
           (topsel_is_solo(limits) ? TOPSEL_SOLO_HANDS : 1);
}

static uint32_t lay_out(topsel_rank_params *params, uint32_t item_words, uint32_t group_size,
                        uint32_t team, const topsel_hands *hands) {
    params->group_rows = group_size / team;
    params->team_shift = topsel_ceil_log2(team);
    params->depth = params->piece <= team * TOPSEL_VECTOR ? TOPSEL_VECTOR : TOPSEL_NARROW_HAND;
    params->slots = group_size == 1 ? topsel_solo_slots(params->piece) : group_size * params->depth;
    params->how.places =
        topsel_places_layout(params, item_words, hands->own_bytes ? hands->own_bytes(params) : 0);
    return params->how.places.bytes;
}

static uint32_t peak_bytes(topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                           uint32_t piece, const topsel_hands *hands) {
    const uint32_t team = limits->max_group / topsel_ceil_pow2(chunk);
    job->params.piece = piece;
    return piece > team * hand_size(job, limits, hands)
               ? TOPSEL_NEVER_FITS
               : lay_out(&job->params, job->item_words, limits->max_group, team, hands);
}

uint32_t topsel_hands_bytes(const topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                            uint32_t piece, const topsel_hands *hands) {
    topsel_rank_job trial = *job;
    return peak_bytes(&trial, limits, chunk, piece, hands);
}

uint32_t topsel_most_in_hands(const topsel_rank_job *job, const topsel_limits *limits,
                              uint32_t chunk, const topsel_hands *hands) {
    topsel_rank_job trial = *job;
    const uint32_t full =
        limits->max_group / topsel_ceil_pow2(chunk) * hand_size(job, limits, hands);
    if (!full || topsel_fits(limits, peak_bytes(&trial, limits, chunk, full, hands)))
        return full;
    /* In steps of a 32nd, or for a solo hand so finely that no group's is larger. */
    const uint32_t step = topsel_is_solo(limits) ? 1 : topsel_ceil_div(full, 32);
    uint32_t piece = 0;
    for (uint32_t more = full / 2; more >= step; more /= 2)
        if (topsel_fits(limits, peak_bytes(&trial, limits, chunk, piece + more, hands)))
            piece += more;
    return piece;
}

/* Hands are half full where that brings in idle compute units. Short rows share a group while local
 * memory allows. */
uint32_t topsel_seat_hands(topsel_rank_job *job, const topsel_limits *limits, uint32_t chunk,
                           uint32_t piece, uint32_t team, const topsel_hands *hands) {
    topsel_rank_params *params = &job->params;
    const uint32_t rows = TOPSEL_MAX(chunk, 1U);
    const double items = (double)params->rows * params->workers * piece;
    const bool idle = items <= (double)limits->compute_units * TOPSEL_HANDS_IDLE_ITEMS;
    team = TOPSEL_MAX(team,
                      topsel_ceil_div(piece, idle ? TOPSEL_VECTOR : hand_size(job, limits, hands)));
    team = TOPSEL_MIN(topsel_ceil_pow2(team), limits->max_group / rows);
    const uint32_t group_size = topsel_group_size(
        limits, TOPSEL_MAX(team * rows, chunk && !idle ? (uint32_t)TOPSEL_HANDS_GROUP : 0));
    team = chunk ? team : group_size;
    params->piece = piece;
    while (!topsel_fits(limits, lay_out(params, job->item_words, group_size, team, hands)) &&
           team * rows < group_size)
        team *= 2;
    topsel_seat_teams(job, group_size, team);
    return params->how.places.bytes;
}

double topsel_hands_cost(const topsel_rank_job *job, double count, double keep) {
    const double slots = exp2(ceil(log2(fmax(floor(count), TOPSEL_VECTOR))));
    const double width = 1 + (job->item_words - 1) * (TOPSEL_WIDE_PERCENT / 100.0);
    /* Keys this narrow tie often, which takes another round. */
    const double ties =
        job->params.key_bytes < 4 && count > TOPSEL_TIED_COUNT ? TOPSEL_TIE_COST : 0;
    return width * (slots * TOPSEL_SLOT_COST + count * TOPSEL_HAND_COST) + count * ties +
           keep * (TOPSEL_KEPT_COST + topsel_store_cost(job));
}
