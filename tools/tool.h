/* The `topsel` command. Each subcommand takes its own name as argv[0], and returns the exit code.
 */
#ifndef TOPSEL_TOOL_H
#define TOPSEL_TOOL_H

#include <getopt.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <topsel/topsel.h>

enum { EXIT_USAGE = 2 };

int run_devices(int argc, char **argv);
int run_plan(int argc, char **argv);
int run_presets(int argc, char **argv);
int run_selftest(int argc, char **argv);

/* The options that every subcommand has; they end its table. */
#define COMMON_OPTIONS                                                                             \
    {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, {                          \
        0                                                                                          \
    }

/* Set by --json. */
extern bool json_wanted;

/* getopt_long, less the common options and mistakes: --help prints `usage` and exits. */
int next_option(int argc, char **argv, const struct option *options, const char *usage);

/* Each prints a message and exits. */
_Noreturn void usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
void require(topsel_status status);

void refuse_operands(int argc, char **argv, int allowed);

/* A whole number in [least, most], which may end in K, M or G for powers of 1024. */
int64_t parse_number(const char *name, const char *text, int64_t least, int64_t most);

/* Prints `value` if JSON is wanted, and releases it. */
void finish_json(json_t *value);

#endif
