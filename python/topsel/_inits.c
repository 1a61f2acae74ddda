/* Exports the header's inline `_init` calls, for a binding that compiles no C. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define TOPSEL_INIT_API TOPSEL_API
#include <topsel/topsel.h>
