/* The fixed cases give the stored digest, however the device is limited. */
#include "fixed_cases.h"
#include "suite.h"

static void assert_digest(void) {
    uint64_t digest;
    assert_check(check_digest(rig, &digest));
}

static void as_the_device_is(void **state) {
    (void)state;
    assert_digest();
}

static void at_three_limits_of_local_memory(void **state) {
    (void)state;
    for (uint64_t limit = 4096; limit <= 16384; limit *= 2) {
        rig->switches.local_memory = limit;
        assert_digest();
    }
}

static void with_every_capability_off(void **state) {
    (void)state;
    rig->switches.capabilities_off = ~0U;
    assert_digest();
}

TEST_GROUP(digest, device_test(as_the_device_is), device_test(at_three_limits_of_local_memory),
           device_test(with_every_capability_off))
