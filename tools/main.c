#include "tool.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>

bool json_wanted;

void usage_error(const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("topsel: ", stderr);
    vfprintf(stderr, format, values);
    fputs(" (see --help)\n", stderr);
    va_end(values);
    exit(EXIT_USAGE);
}

void require(topsel_status status) {
    if (status == TOPSEL_OK)
        return;
    fprintf(stderr, "topsel: %s\n", topsel_last_error());
    exit(status == TOPSEL_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE);
}

int next_option(int argc, char **argv, const struct option *options, const char *usage) {
    int option;
    while ((option = getopt_long(argc, argv, ":h", options, NULL)) == 'j')
        json_wanted = true;
    if (option == 'h') {
        printf("%s  --json                 print JSON\n", usage);
        exit(EXIT_SUCCESS);
    }
    if (option == '?' || option == ':')
        usage_error(option == ':' ? "%s needs a value" : "there is no option %s", argv[optind - 1]);
    return option;
}

void refuse_operands(int argc, char **argv, int allowed) {
    if (argc - optind > allowed)
        usage_error("\"%s\" was not expected", argv[optind + allowed]);
}

int64_t parse_number(const char *name, const char *text, int64_t least, int64_t most) {
    static const char units[] = "KMG";
    char *rest;
    errno = 0;
    int64_t value = strtoll(text, &rest, 10);
    bool good = rest != text && !errno;
    const char *unit = *rest ? strchr(units, *rest) : NULL;
    if (unit) {
        good =
            good && !__builtin_mul_overflow(value, INT64_C(1) << 10 * (unit - units + 1), &value);
        ++rest;
    }
    if (!good || *rest || value < least || value > most)
        usage_error("%s is \"%s\", not a whole number from %" PRId64 " to %" PRId64, name, text,
                    least, most);
    return value;
}

static _Noreturn void fail_to_write(void) {
    fputs("topsel: the output could not be written\n", stderr);
    exit(EXIT_FAILURE);
}

void finish_json(json_t *value) {
    if (json_wanted &&
        (json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) || puts("") < 0))
        fail_to_write();
    json_decref(value);
}

static int run_command(int argc, char **argv) {
    static const struct {
        const char *name, *summary;
        int (*run)(int argc, char **argv);
    } commands[] = {
        {"devices", "list the devices that topsel can use", run_devices},
        {"plan", "show how an operation would run, on a real or an imagined device", run_plan},
        {"presets", "list the detection presets, with their tensors and defaults", run_presets},
        {"selftest", "check every strategy on a device", run_selftest}};
    const size_t count = sizeof commands / sizeof *commands;
    const char *word = argc > 1 ? argv[1] : "--help";
    for (size_t i = 0; i < count; ++i)
        if (strcmp(word, commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    if (strcmp(word, "--version") == 0)
        return puts(topsel_version()) < 0;
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0)
        usage_error("there is no command \"%s\"", word);
    puts("usage: topsel COMMAND [--help] [--json] ...\n       topsel --version\n");
    for (size_t i = 0; i < count; ++i)
        printf("  %-10s%s\n", commands[i].name, commands[i].summary);
    return argc > 1 ? EXIT_SUCCESS : EXIT_USAGE;
}

int main(int argc, char **argv) {
    const int code = run_command(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail_to_write();
    return code;
}
