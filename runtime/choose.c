/* Picks a task's strategy, and says why the others lost. */
#include "schedule.h"

typedef struct {
    topsel_tilings tilings;
    const char *objection;
    double cost;
    bool solo;
} topsel_bid;

static topsel_bid make_bid(const topsel_strategy *strategy, const void *job,
                           const topsel_plan *plan) {
    const topsel_limits own = topsel_kernel_limits(plan->limits, strategy->runs_solo),
                        *limits = &own;
    topsel_bid bid = {.objection = strategy->rejects ? strategy->rejects(job, limits) : NULL,
                      .solo = topsel_is_solo(limits)};
    if (bid.objection)
        return bid;
    const topsel_tiling_problem problem = strategy->problem(job, limits);
    bid.tilings = topsel_plan_tiling(&problem, limits);
    if (bid.tilings.best < 0)
        bid.objection = "no tile fits in local memory";
    else if (strategy->cost)
        bid.cost = strategy->cost(job, &bid.tilings.candidates[bid.tilings.best].tiling, limits);
    return bid;
}

static bool beats(const topsel_bid *bid, const topsel_bid *other) {
    return bid->solo != other->solo ? bid->solo : bid->cost < other->cost;
}

static void describe_tiling(FILE *out, const topsel_tiling *tiling) {
    fprintf(out, "chunk %u, %u x %u along the axis, %" PRIu64 " tiles", tiling->chunk,
            tiling->splits, tiling->piece, tiling->tiles);
}

static void describe_winner(FILE *out, const topsel_strategy *strategy, const topsel_bid *bid,
                            const topsel_limits *limits) {
    const topsel_tiling *best = &bid->tilings.candidates[bid->tilings.best].tiling;
    fprintf(out, "\nstrategy %s: ", strategy->name);
    describe_tiling(out, best);
    fprintf(out, ", %u local bytes", best->local_bytes);
    for (int i = 0; i < bid->tilings.count; ++i) {
        const topsel_tiling *other = &bid->tilings.candidates[i].tiling;
        if (other == best)
            continue;
        fputs("\n  not ", out);
        describe_tiling(out, other);
        if (bid->tilings.candidates[i].fits)
            fputs(other->tiles < TOPSEL_MIN(best->tiles, limits->compute_units)
                      ? ": leaves more compute units idle"
                      : ": keeps no more compute units busy",
                  out);
        else if (other->local_bytes && other->local_bytes != TOPSEL_NEVER_FITS)
            fprintf(out, ": %u local bytes do not fit", other->local_bytes);
        else
            fputs(": too long for one group", out);
    }
}

static void describe_loser(FILE *out, const topsel_strategy *strategy, const topsel_bid *bid,
                           const topsel_bid *winner, bool forced) {
    fprintf(out, "\n  not %s: ", strategy->name);
    if (bid->objection || forced)
        fputs(bid->objection ? bid->objection : "another is forced", out);
    else if (bid->solo != winner->solo)
        fputs("it needs wide groups, which are slow on a serial device", out);
    else
        fprintf(out, "estimated cost %.0f against %.0f", bid->cost, winner->cost);
}

topsel_status topsel_choose(const topsel_schedule *schedule, topsel_task task, const void *job,
                            topsel_choice *choice) {
    const bool forced = schedule->forced && schedule->forced->task == task;
    const topsel_strategy *chosen = NULL;
    topsel_bid best = {0};
    for (const topsel_strategy *const *each = topsel_strategies; *each; ++each) {
        if ((*each)->task != task || (forced && *each != schedule->forced))
            continue;
        const topsel_bid bid = make_bid(*each, job, schedule->plan);
        TOPSEL_REQUIRE(!forced || !bid.objection, "switches.strategy is \"%s\", but %s",
                       (*each)->name, bid.objection);
        if (!bid.objection && (!chosen || beats(&bid, &best))) {
            chosen = *each;
            best = bid;
        }
    }
    TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT, chosen, "no strategy fits in %u bytes of local memory",
                      schedule->limits->local_bytes);
    *choice = (topsel_choice){chosen, best.tilings.candidates[best.tilings.best].tiling};
    describe_winner(schedule->description, chosen, &best, schedule->limits);
    for (const topsel_strategy *const *each = topsel_strategies; *each; ++each) {
        if ((*each)->task == task && *each != chosen) {
            const topsel_bid bid = make_bid(*each, job, schedule->plan);
            describe_loser(schedule->description, *each, &bid, &best, forced);
        }
    }
    return TOPSEL_OK;
}
