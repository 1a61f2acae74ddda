/* Every strategy, forced in turn through seeded random cases. */
#include "suite.h"

static void equals_the_oracle(void **state) {
    assert_check(
        check_strategy(rig, *state, settings.seed, settings.cases, settings.small ? 20 : 1));
}

int run_strategies_tests(void) {
    struct CMUnitTest tests[64];
    size_t count = 0;
    for (const char *name; (name = topsel_strategy_at(count)); ++count)
        tests[count] = (struct CMUnitTest){name, equals_the_oracle, start_rig, NULL, (void *)name};
    return _cmocka_run_group_tests("strategies", tests, count, NULL, NULL);
}
