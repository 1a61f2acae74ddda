#include "loader.h"

#include <dlfcn.h>
#include <string.h>

bool topsel_load_library(const char *path, const char *const *names, size_t count, void *table) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; library && i < count; ++i) {
        void *function = dlsym(library, names[i]);
        if (!function) {
            dlclose(library);
            return false;
        }
        memcpy((char *)table + i * sizeof function, &function, sizeof function);
    }
    return library != NULL;
}
