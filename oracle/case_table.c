/* Which random cases exercise each strategy. */
#include "checks.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const char *prefix; /* of the strategies that it exercises */
    bool (*check)(test_rig *rig, int64_t size);
    int64_t usual_size;
} random_check;

static const random_check table[] = {{"topk_", check_random_topk, 60000},
                                     {"sort_", check_random_sort, 60000},
                                     {"gather_", check_random_gather, 10000},
                                     {"filter_tiles", check_random_head, 20000},
                                     {"filter_row", check_random_classifier, 5000},
                                     {"nms_", check_random_nms, 5000},
                                     {"nms_", check_random_head, 20000},
                                     {"iou_", check_random_iou, 200}};

static bool run_cases(test_rig *rig, const random_check *row, uint64_t seed, int count,
                      int shrink) {
    static const uint64_t local_limits[] = {0, 4096, 0, 16384, 49152};
    for (uint64_t each = seed; each < seed + (uint64_t)count; ++each) {
        rig_start(rig, each * 0x10001);
        rig->switches.local_memory = local_limits[each % 5];
        if (!row->check(rig, row->usual_size / shrink + 10)) {
            char name[64];
            snprintf(name, sizeof name, "%s, seed %" PRIu64, rig->switches.strategy, each);
            return rig_blame(rig, name);
        }
    }
    return true;
}

bool check_strategy(test_rig *rig, const char *strategy, uint64_t seed, int count, int shrink) {
    const topsel_switches switches = rig->switches;
    bool found = false, good = true;
    rig->switches.strategy = strategy;
    for (size_t i = 0; good && i < sizeof table / sizeof *table; ++i) {
        if (strncmp(strategy, table[i].prefix, strlen(table[i].prefix)) != 0)
            continue;
        /* A strategy's later rows get fewer cases. */
        good = run_cases(rig, &table[i], seed, found ? (count + 2) / 3 : count, shrink);
        found = true;
    }
    rig->switches = switches;
    return found ? good : rig_fail(rig, "the case table has nothing for %s", strategy);
}
