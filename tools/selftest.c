#include "tool.h"

#include "fixed_cases.h"

#include <inttypes.h>
#include <unistd.h>

static const char usage[] =
    "usage: topsel selftest [OPTION...]\n\n"
    "Forces every strategy through seeded random cases, and compares each byte with a naive "
    "oracle.\n"
    "Then runs the fixed cases, whose digest is the same on every device.\n"
    "A device's first run also builds its kernels, which can take a minute.\n\n"
    "  --device ID            such as cuda:0 or opencl:1\n"
    "  --seed N               of the first case (1)\n"
    "  --cases N              for each strategy (60)\n";

static bool check_with_progress(test_rig *rig, const char *strategy, uint64_t seed, int cases) {
    const bool watched = isatty(STDERR_FILENO);
    bool good = true;
    for (int i = 0; good && i < cases; ++i) {
        if (watched)
            fprintf(stderr, "\r%-16s%d of %d", strategy, i + 1, cases);
        good = check_strategy(rig, strategy, seed + (uint64_t)i, 1, 1);
    }
    if (watched)
        fputs("\r\033[K", stderr);
    return good;
}

/* Counts a failure in `*failures`. The value is null unless it is right. */
static json_t *report_digest(test_rig *rig, int *failures) {
    uint64_t digest;
    char text[17];
    fflush(stdout);
    const bool good = check_digest(rig, &digest);
    snprintf(text, sizeof text, "%016" PRIx64, digest);
    *failures += !good;
    if (!json_wanted)
        printf("%-16s%s %s\n", "digest", good ? "ok" : "FAILED:", good ? text : rig->failure);
    return json_pack("{ss? sb ss*}", "value", good ? text : NULL, "passed", good, "failure",
                     good ? NULL : rig->failure);
}

int run_selftest(int argc, char **argv) {
    static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                            {"seed", required_argument, NULL, 's'},
                                            {"cases", required_argument, NULL, 'c'},
                                            COMMON_OPTIONS};
    static test_rig rig;
    topsel_context_options opening;
    topsel_context_options_init(&opening);
    int64_t seed = 1, cases = 60;
    for (int option; (option = next_option(argc, argv, options, usage)) != -1;) {
        if (option == 'd')
            opening.device = optarg;
        else if (option == 's')
            seed = parse_number("--seed", optarg, 0, INT32_MAX);
        else
            cases = parse_number("--cases", optarg, 1, INT32_MAX);
    }
    refuse_operands(argc, argv, 0);
    require(topsel_context_create(&opening, &rig.context));
    const topsel_device *device = topsel_context_device(rig.context);
    if (!json_wanted)
        printf("%s: %s\n", device->id, device->name);
    json_t *results = json_array();
    int failures = 0;
    const char *strategy;
    for (size_t i = 0; (strategy = topsel_strategy_at(i)); ++i) {
        fflush(stdout);
        const bool good = check_with_progress(&rig, strategy, (uint64_t)seed, (int)cases);
        failures += !good;
        json_array_append_new(results, json_pack("{ss sb ss*}", "strategy", strategy, "passed",
                                                 good, "failure", good ? NULL : rig.failure));
        if (!json_wanted)
            printf("%-16s%s%s\n", strategy, good ? "ok" : "FAILED: ", rig.failure);
    }
    json_t *digest = report_digest(&rig, &failures);
    if (!json_wanted && failures)
        printf("%d checks failed on this device. Try a newer driver, and report this output.\n",
               failures);
    finish_json(json_pack("{ss ss sb so so}", "device", device->id, "name", device->name, "passed",
                          !failures, "strategies", results, "digest", digest));
    rig_start(&rig, 0);
    topsel_context_destroy(rig.context);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
