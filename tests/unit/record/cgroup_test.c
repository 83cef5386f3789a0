#include "record/target/cgroup.h"
#include "unit.h"

// Any folder stands in for a mount. These are on every machine.
#define V2 "46 36 0:42 / /proc rw - cgroup2 cgroup2 rw\n"
#define V2_OF_A_CONTAINER "46 36 0:42 /pod\\0401 /proc rw shared:4 - cgroup2 cgroup2 rw\n"
#define V1_CPU "37 36 0:33 / /dev rw - cgroup cgroup rw,cpu\n"
#define V1_PERF "38 36 0:34 / /proc/sys rw - cgroup cgroup rw,perf_event\n"

static void takes_a_folder_or_a_name(void **state G_GNUC_UNUSED)
{
    const struct {
        const char *mounts, *text, *folder, *name;
    } cases[] = {
        {V1_CPU V2, "/proc/sys/kernel/", "/proc/sys/kernel", "/sys/kernel"},
        {V2, "/sys/kernel", "/proc/sys/kernel", "/sys/kernel"},
        {V2, "0::/sys", "/proc/sys", "/sys"},
        {V2, "sys", "/proc/sys", "/sys"},
        {V2, "/", "/proc", "/"},
        {V2, "/proc", "/proc", "/"},
        {V2_OF_A_CONTAINER, "/pod 1/sys", "/proc/sys", "/pod 1/sys"},
        {V2 V1_PERF, "/kernel", "/proc/sys/kernel", "/kernel"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct cgroup cgroup;
        assert_true(cgroup_find(&cgroup, cases[i].text, cases[i].mounts, NULL));
        assert_string_equal(cgroup.folder, cases[i].folder);
        assert_string_equal(cgroup.name, cases[i].name);
        assert_false(cgroup_is_removed(&cgroup));
        cgroup_deinit(&cgroup);
    }
}

static void says_where_to_look(void **state G_GNUC_UNUSED)
{
    const struct {
        const char *mounts, *text, *words;
    } cases[] = {
        {V1_CPU, "/dev", "neither cgroup v2 nor"},
        {V1_CPU V2, "/dev", "under /proc,"},
        {V2, "", "under /proc,"},
        {V2, "/proc/version", "under /proc,"},
        {V2, "../dev", "under /proc,"},
        {V2_OF_A_CONTAINER, "/pod 10/sys", "under /proc,"},
        {V2 V1_PERF, "/proc/fs", "under /proc/sys,"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct cgroup cgroup;
        g_autoptr(GError) error = NULL;
        assert_false(cgroup_find(&cgroup, cases[i].text, cases[i].mounts, &error));
        assert_non_null(strstr(error->message, cases[i].words));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_a_folder_or_a_name),
        cmocka_unit_test(says_where_to_look),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
