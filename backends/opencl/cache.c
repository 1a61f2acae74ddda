#include "cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file is the key with its terminator, the binary's checksum, then the binary. */
enum { LARGEST_FILE = 64 << 20 };

/* FNV-1a. */
static uint64_t hash(const void *data, size_t size) {
    uint64_t sum = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < size; ++i)
        sum = (sum ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001B3);
    return sum;
}

/* Each user has files of their own, so a shared folder serves them all. */
static bool make_path(char path[PATH_MAX], const char *folder, const char *key,
                      const char *suffix) {
    return snprintf(path, PATH_MAX, "%s/%016" PRIx64 "-%u%s", folder, hash(key, strlen(key)),
                    (unsigned)geteuid(), suffix) < PATH_MAX;
}

/* A binary is code, so a file that someone else could have written is never used. */
static unsigned char *read_own_file(int file, size_t *size) {
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_uid != geteuid() ||
        (facts.st_mode & (S_IWGRP | S_IWOTH)) || facts.st_size > LARGEST_FILE)
        return NULL;
    *size = (size_t)facts.st_size;
    unsigned char *bytes = malloc(*size + 1);
    if (bytes && read(file, bytes, *size) == facts.st_size)
        return bytes;
    free(bytes);
    return NULL;
}

unsigned char *topsel_cache_read(const char *folder, const char *key, size_t *size) {
    char path[PATH_MAX];
    const int file =
        make_path(path, folder, key, ".bin") ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return NULL;
    size_t file_size = 0;
    unsigned char *bytes = read_own_file(file, &file_size);
    close(file);
    const size_t key_size = strlen(key) + 1, header = key_size + sizeof(uint64_t);
    if (bytes && file_size > header && memcmp(bytes, key, key_size) == 0) {
        *size = file_size - header;
        const uint64_t checksum = hash(bytes + header, *size);
        if (memcmp(bytes + key_size, &checksum, sizeof checksum) == 0)
            return memmove(bytes, bytes + header, *size);
    }
    free(bytes);
    return NULL;
}

static void make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

static bool write_all(int file, const void *data, size_t size) {
    return write(file, data, size) == (ssize_t)size;
}

void topsel_cache_write(const char *folder, const char *key, const unsigned char *binary,
                        size_t size) {
    char path[PATH_MAX], draft[PATH_MAX];
    if (!make_path(path, folder, key, ".bin") || !make_path(draft, folder, key, ".XXXXXX"))
        return;
    make_parents(draft);
    const int file = mkstemp(draft);
    if (file < 0)
        return;
    const uint64_t checksum = hash(binary, size);
    const bool written = write_all(file, key, strlen(key) + 1) &&
                         write_all(file, &checksum, sizeof checksum) &&
                         write_all(file, binary, size);
    if (close(file) != 0 || !written || rename(draft, path) != 0)
        unlink(draft);
}
