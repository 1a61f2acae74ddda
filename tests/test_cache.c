/* The OpenCL disk cache. */
#include "suite.h"

#include "context.h"
#include "opencl/cache.h"
#include "opencl/driver.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[32], folder[64], file[128];
static const unsigned char binary[] = "a kernel\0with a zero in it";

static int make_folder(void **state) {
    (void)state;
    snprintf(root, sizeof root, "/tmp/topsel-cache-XXXXXX");
    return mkdtemp(root) && snprintf(folder, sizeof folder, "%s/cache", root) ? 0 : -1;
}

/* Counts the folder's files, and leaves the name of one in `file`. */
static size_t count_files(void) {
    glob_t found;
    snprintf(file, sizeof file, "%s/*", folder);
    const size_t count = glob(file, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    if (count)
        snprintf(file, sizeof file, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

static int remove_folder(void **state) {
    (void)state;
    while (count_files() && unlink(file) == 0)
        continue;
    rmdir(folder);
    return rmdir(root);
}

static bool hits(const char *key) {
    size_t size = 0;
    unsigned char *found = topsel_cache_read(folder, key, &size);
    if (!found)
        return false;
    assert_int_equal(size, sizeof binary);
    assert_memory_equal(found, binary, size);
    free(found);
    return true;
}

static void store(void) {
    topsel_cache_write(folder, "key", binary, sizeof binary);
    assert_int_equal(count_files(), 1);
    assert_true(hits("key"));
}

static void flip_byte(long place) {
    FILE *stream = fopen(file, "r+b");
    fseek(stream, place, place < 0 ? SEEK_END : SEEK_SET);
    const int byte = fgetc(stream);
    fseek(stream, -1, SEEK_CUR);
    fputc(byte ^ 1, stream);
    fclose(stream);
}

static void any_damage_is_a_miss(void **state) {
    (void)state;
    assert_false(hits("key"));
    for (long place = 0; place < 4 + 8 + (long)sizeof binary; ++place) {
        store();
        flip_byte(place);
        assert_false(hits("key"));
        store();
        assert_int_equal(truncate(file, place), 0);
        assert_false(hits("key"));
    }
}

static void another_key_or_an_untrusted_file_is_a_miss(void **state) {
    (void)state;
    char moved[sizeof file];
    store();
    assert_false(hits("keys"));
    snprintf(moved, sizeof moved, "%s/moved", root);
    assert_int_equal(rename(file, moved), 0);
    topsel_cache_write(folder, "kez", binary, sizeof binary);
    assert_int_equal(count_files(), 1);
    assert_int_equal(rename(moved, file), 0);
    assert_false(hits("kez"));
    unlink(file);

    store();
    assert_int_equal(chmod(file, 0666), 0);
    assert_false(hits("key"));
    store();
    if (chown(file, geteuid() + 1, (gid_t)-1) == 0)
        assert_false(hits("key"));
    unlink(file);
    assert_int_equal(mkfifo(file, 0600), 0);
    assert_false(hits("key"));
}

/* Sorts in a context of its own, and returns the cache file's inode: it changes on a rewrite. */
static ino_t sort_with_cache(const char *cache_dir) {
    static test_rig own;
    const topsel_context_options options = {sizeof options, topsel_context_device(rig->context)->id,
                                            .cache_dir = cache_dir};
    assert_ok(topsel_context_create(&options, &own.context));
    sort_case c = {.keys = rig_new(&own, "keys", TOPSEL_F32, RIG_SHAPE(50))};
    topsel_sort_options_init(&c.options);
    /* It needs one program, and so one file. */
    own.switches.strategy = "sort_merge";
    assert_true(check_sort(&own, &c));
    rig_start(&own, 0);
    topsel_context_destroy(own.context);
    struct stat facts = {0};
    return count_files() && stat(file, &facts) == 0 ? facts.st_ino : 0;
}

static void plans_use_the_cache_and_survive_it(void **state) {
    assert_int_equal(start_rig(state), 0);
    const topsel_device_record *device = &rig->context->device;
    assert_int_equal(sort_with_cache("/dev/null/unwritable"), 0);
    assert_int_equal(sort_with_cache(""), 0);
    const topsel_opencl_quirks *quirks = NULL;
    if (device->backend == &topsel_opencl_backend)
        assert_ok(topsel_opencl_find_quirks(device->native.pointer, &quirks));
    if (!quirks || quirks->caches_itself) {
        assert_int_equal(sort_with_cache(folder), 0);
        return;
    }
    const ino_t first = sort_with_cache(folder);
    assert_int_not_equal(first, 0);
    assert_int_equal(sort_with_cache(folder), first);
    flip_byte(-100);
    assert_int_not_equal(sort_with_cache(folder), first);
    assert_int_equal(count_files(), 1);
}

#define cache_test(function) cmocka_unit_test_setup_teardown(function, make_folder, remove_folder)
TEST_GROUP(cache, cache_test(any_damage_is_a_miss),
           cache_test(another_key_or_an_untrusted_file_is_a_miss),
           cache_test(plans_use_the_cache_and_survive_it))
