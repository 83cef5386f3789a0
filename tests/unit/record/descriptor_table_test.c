// The table is of this process, and the samples that it is told of lie in the past or the future.
#include "record/clock.h"
#include "record/probes/descriptor_table.h"
#include "unit.h"

#include <fcntl.h>
#include <unistd.h>

#define PAST 1
#define FUTURE INT64_MAX

struct scene {
    struct descriptor_table table;
    int fd;                        // of /usr
    struct descriptor *descriptor; // which has been asked about
};

static int set_up(void **state)
{
    struct scene *scene = *state = g_new0(struct scene, 1);
    descriptor_table_init(&scene->table, (uint32_t)getpid(), NULL);
    scene->fd = open("/usr", O_RDONLY);
    scene->descriptor = descriptor_table_use(&scene->table, scene->fd, PAST);
    return 0;
}

static int tear_down(void **state)
{
    struct scene *scene = *state;
    descriptor_unref(scene->descriptor);
    descriptor_table_deinit(&scene->table);
    close(scene->fd);
    g_free(scene);
    return 0;
}

static const char *name_at(struct descriptor *descriptor, int64_t time_ns)
{
    descriptor_settle(descriptor, time_ns, NULL);
    return descriptor->facts.name ?: "unknown";
}

static void an_answer_counts_once_the_samples_have_reached_it(void **state)
{
    struct scene *scene = *state;
    assert_string_equal(name_at(scene->descriptor, PAST), "unknown");
    descriptor_table_close(&scene->table, scene->fd, scene->fd, clock_now_ns());
    assert_string_equal(name_at(scene->descriptor, FUTURE), "/usr");
}

static void an_earlier_close_spoils_it(void **state)
{
    struct scene *scene = *state;
    descriptor_table_close(&scene->table, 0, UINT32_MAX, PAST);
    assert_string_equal(name_at(scene->descriptor, FUTURE), "unknown");
}

static void an_earlier_exec_spoils_it(void **state)
{
    struct scene *scene = *state;
    descriptor_table_exec(&scene->table, PAST);
    assert_string_equal(name_at(scene->descriptor, FUTURE), "unknown");
}

static void lost_samples_leave_only_its_kind(void **state)
{
    struct scene *scene = *state;
    descriptor_table_forget(&scene->table);
    assert_string_equal(name_at(scene->descriptor, FUTURE), "unknown");
    assert_int_equal(scene->descriptor->facts.kind, DESCRIPTOR_FILE);
}

static void a_relative_path_waits_for_its_directory(void **state)
{
    struct scene *scene = *state;
    struct descriptor *file = descriptor_of_path(scene->table.pid, scene->descriptor,
                                                 (struct given_path){(char[]){".//a/../b"}, true});
    assert_string_equal(name_at(file, PAST), ".../a/../b");
    assert_true(descriptor_ready_ns(file) > PAST);
    assert_string_equal(name_at(file, FUTURE), "/usr/a/../b");
    descriptor_unref(file);
}

static void connected_sockets_are_listed_by_inode(void **state G_GNUC_UNUSED)
{
    g_autoptr(GHashTable) peers = socket_list_new();
    socket_list_parse("  sl  local_address rem_address   st tx_queue\n"
                      "   0: 0100007F:0050 00000000:0000 0A 0:0 00:0 0     0        0 11 1\n"
                      "   1: 0100007F:0050 0200000A:01BB 01 0:0 00:0 0  1000        0 12 1\n"
                      "   2: 0:0050 00000000000000000000000001000000:0016 01 0:0 00:0 0 0 0 13 1\n"
                      "   3: 0:0050 0000000000000000FFFF00000100007F:0016 01 0:0 00:0 0 0 0 14 1\n"
                      "   4: cut",
                      peers);
    assert_int_equal(g_hash_table_size(peers), 3);
    assert_string_equal(g_hash_table_lookup(peers, &(uint64_t){12}), "10.0.0.2:443");
    assert_string_equal(g_hash_table_lookup(peers, &(uint64_t){13}), "[::1]:22");
    assert_string_equal(g_hash_table_lookup(peers, &(uint64_t){14}), "127.0.0.1:22");
}

#define IN_SCENE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCENE(an_answer_counts_once_the_samples_have_reached_it),
        IN_SCENE(an_earlier_close_spoils_it),
        IN_SCENE(an_earlier_exec_spoils_it),
        IN_SCENE(lost_samples_leave_only_its_kind),
        IN_SCENE(a_relative_path_waits_for_its_directory),
        cmocka_unit_test(connected_sockets_are_listed_by_inode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
