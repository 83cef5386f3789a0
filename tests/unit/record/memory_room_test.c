#include "record/attach/memory_room.h"
#include "unit.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>

#define MACHINE "MemTotal:  100 kB\nMemFree:  1 kB\nMemAvailable:  50 kB\n"
#define VERSION_2 "cgroup2 cgroup2 rw"

static int folder_make(void **state)
{
    *state = g_dir_make_tmp("perfglass test-XXXXXX", NULL);
    return *state ? 0 : -1;
}

static int entry_remove(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static int folder_remove(void **state)
{
    g_autofree char *path = *state;
    return nftw(path, entry_remove, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(void **state, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(*state, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

// The test's folder is where the group `root` is mounted.
static struct memory_room room_of(void **state, const char *groups, const char *root,
                                  const char *kind)
{
    g_autoptr(GString) point = g_string_new(*state);
    g_string_replace(point, " ", "\\040", 0);
    g_autofree char *mounts =
        g_strdup_printf("1 0 8:1 / / rw - ext4 /dev/a rw\n2 1 0:9 %s %s rw shared:4 - %s\n", root,
                        point->str, kind);
    return memory_room_from(groups, mounts, MACHINE);
}

static void assert_room(struct memory_room room, struct memory_room expected)
{
    assert_int_equal(room.free_bytes, expected.free_bytes);
    assert_int_equal(room.limit_bytes, expected.limit_bytes);
    assert_int_equal(room.is_cgroup, expected.is_cgroup);
}

static const struct memory_room machine = {51200, 102400, false};

static void the_tightest_group_or_the_machine_decides(void **state)
{
    put(state, "pod/app/memory.max", "max\n");
    put(state, "pod/app/memory.current", "1000\n");
    assert_room(room_of(state, "0::/pod/app\n", "/", VERSION_2), machine);
    put(state, "pod/app/memory.max", "9000\n");
    assert_room(room_of(state, "0::/pod/app\n", "/", VERSION_2),
                (struct memory_room){8000, 9000, true});
    put(state, "pod/memory.max", "20000\n");
    put(state, "pod/memory.current", "15000\n");
    assert_room(room_of(state, "0::/pod/app\n", "/", VERSION_2),
                (struct memory_room){5000, 20000, true});
    put(state, "pod/app/memory.high", "900\n");
    assert_room(room_of(state, "0::/pod/app\n", "/", VERSION_2),
                (struct memory_room){0, 900, true});
}

static void only_clean_cache_that_is_not_mapped_counts_as_free(void **state)
{
    put(state, "memory.max", "10000\n");
    put(state, "memory.current", "9900\n");
    put(state, "memory.stat",
        "file 7000\nshmem 2000\nfile_mapped 300\nfile_dirty 200\ninactive_file 4000\n"
        "active_file 1000\n");
    assert_room(room_of(state, "0::/\n", "/", VERSION_2), (struct memory_room){4600, 10000, true});
    assert_room(room_of(state, "0::/../other\n", "/", VERSION_2), machine);
}

static void version_1_is_read_from_inside_a_container(void **state)
{
    const char *groups = "5:cpu:/x\n4:memory:/docker/a\n0::/\n", *kind = "cgroup cgroup rw,memory";
    put(state, "memory.limit_in_bytes", "9223372036854771712\n");
    put(state, "memory.usage_in_bytes", "6000\n");
    put(state, "memory.stat",
        "inactive_file 1\nhierarchical_memory_limit 8000\ntotal_inactive_file 1000\n");
    assert_room(room_of(state, groups, "/docker/a", kind), (struct memory_room){3000, 8000, true});
    assert_room(room_of(state, groups, "/docker/a", "cgroup cgroup rw,cpu"), machine);
    assert_room(room_of(state, "4:memory:/docker/ab\n", "/docker/a", kind), machine);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, folder_make, folder_remove)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(the_tightest_group_or_the_machine_decides),
        IN_FOLDER(only_clean_cache_that_is_not_mapped_counts_as_free),
        IN_FOLDER(version_1_is_read_from_inside_a_container),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
