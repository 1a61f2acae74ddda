/* Runs the test groups on the device that TOPSEL_DEVICE names. */
#include "suite.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

suite_settings settings = {.seed = 1, .cases = 150, .runs = 2000};
static test_rig shared_rig;
test_rig *const rig = &shared_rig;
static topsel_switches switches;

int start_rig(void **state) {
    (void)state;
    if (!rig->context) {
        if (topsel_context_create(NULL, &rig->context) != TOPSEL_OK) {
            print_error("%s\n", topsel_last_error());
            return -1;
        }
        const topsel_device *device = topsel_context_device(rig->context);
        print_message("on %s (%s), seed %llu\n", device->id, device->name,
                      (unsigned long long)settings.seed);
    }
    rig_start(rig, settings.seed);
    rig->switches = switches;
    rig->runner = NULL;
    return 0;
}

rig_array *array_of(const char *name, topsel_type type, int64_t width, int64_t count,
                    const double *values) {
    rig_array *array =
        rig_new(rig, name, type, width ? 2 : 1, (int64_t[]){width ? count / width : count, width});
    for (int64_t i = 0; i < count; ++i)
        rig_set(array, i, values[i]);
    return array;
}

void assert_found(const rig_array *array, int64_t count, const double *values) {
    for (int64_t i = 0; i < count; ++i)
        if (rig_found(array, i) != values[i])
            fail_msg("%s[%d] is %Lg, not %g", array->name, (int)i, rig_found(array, i), values[i]);
}

static bool parse_options(int argc, char **argv) {
    static const struct option options[] = {{"baseline", no_argument, NULL, 'b'},
                                            {"small", no_argument, NULL, 'm'},
                                            {"only", required_argument, NULL, 'o'},
                                            {"seed", required_argument, NULL, 's'},
                                            {"cases", required_argument, NULL, 'c'},
                                            {"runs", required_argument, NULL, 'r'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'b')
            switches = (topsel_switches){.max_group_size = 64, .capabilities_off = ~0U};
        else if (option == 'm')
            settings.small = true;
        else if (option == 'o')
            cmocka_set_test_filter(optarg);
        else if (option == 's')
            settings.seed = strtoull(optarg, NULL, 10);
        else if (option == 'c')
            settings.cases = (int)strtol(optarg, NULL, 10);
        else if (option == 'r')
            settings.runs = strtoll(optarg, NULL, 10);
        else
            return false;
    }
    return true;
}

int main(int argc, char **argv) {
#define GROUP_ROW(name) {#name, run_##name##_tests},
    static const struct {
        const char *name;
        int (*run)(void);
    } groups[] = {TEST_GROUPS(GROUP_ROW)};
    int failures = 0, ran = 0;
    const bool understood = parse_options(argc, argv);
    for (int g = 0; understood && g < COUNT(groups); ++g) {
        bool wanted = optind == argc;
        for (int i = optind; i < argc; ++i)
            wanted |= strcmp(argv[i], groups[g].name) == 0;
        failures += wanted ? groups[g].run() : 0;
        ran += wanted;
    }
    rig_start(rig, 0);
    topsel_context_destroy(rig->context);
    if (ran && ran >= argc - optind)
        return failures != 0;
    fputs("usage: topsel-tests [--baseline] [--small] [--only TEST] [--seed N] [--cases N] "
          "[--runs N] [group ...]\n"
          "  --baseline  every capability off, and groups of 64\n"
          "  --small     small shapes only\n"
          "  --runs      how many the soak test makes\n",
          stderr);
    return 2;
}
