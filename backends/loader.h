/* Opens a driver at run time, so that the library links none. */
#ifndef TOPSEL_LOADER_H
#define TOPSEL_LOADER_H

#include <stdbool.h>
#include <stddef.h>

/* Opens a vendor's library, and stores the address of each named function in `table`, in order. */
bool topsel_load_library(const char *path, const char *const *names, size_t count, void *table);

/* These turn a list of a vendor's functions into that table's members, and into its names. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declarator
#define TOPSEL_FUNCTION_POINTER(name) __typeof__(name) *name;
#define TOPSEL_FUNCTION_NAME(name) TOPSEL_QUOTE(name),
#define TOPSEL_QUOTE(text) #text

#endif
