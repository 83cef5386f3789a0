#include "record/trigger/process_loads.h"
#include "rig.h"
#include "unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int folder_enter(void **state)
{
    *state = g_dir_make_tmp("perfglass-test-XXXXXX", NULL);
    return *state ? chdir(*state) : -1;
}

static int folder_remove(void **state)
{
    g_autofree char *path = *state;
    g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));)
        unlink(name);
    return chdir("/") || rmdir(path);
}

static void put(const char *name, int flags, struct bytes bytes)
{
    int fd = open(name, O_WRONLY | O_CREAT | flags, 0600);
    assert_int_equal(write(fd, bytes.data, bytes.size), bytes.size);
    close(fd);
}

#define APPEND(name, text) put(name, O_APPEND, LITERAL(text))
#define REPLACE(name, text) put(name, O_TRUNC, LITERAL(text))

static void assert_quiet(struct rig *rig)
{
    assert_false(rig_run(rig, rig->now_ms + 2000));
}

static void assert_fires(struct rig *rig, const char *words)
{
    assert_true(rig_run(rig, rig->now_ms + 900));
    assert_has(rig->firing->reason, words);
}

static void test_lines_as_programs_write_them(void **state G_GNUC_UNUSED)
{
    const struct bytes texts[] = {
        LITERAL("fine\nERROR 7\n"),
        LITERAL("error 7\r\n"),
        LITERAL("\xef\xbb\xbf"
                "Error 7\n"),
        LITERAL("\xc3\x28\xff\n\n\0\0Error 7"),
        LITERAL("\xff\xfe"
                "E\0r\0r\0o\0r\0 \0"
                "7\0\r\0\n\0"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        REPLACE("app.log", "error 1\n");
        g_autoptr(rig) rig = rig_new("log:app.log~^error \\d$");
        APPEND("app.log", "no error 2\nerror 3");
        assert_false(rig_run(rig, 100));
        APPEND("app.log", "3\n");
        assert_quiet(rig);
        put("app.log", O_APPEND, texts[i]);
        assert_fires(rig, " 7");
    }
}

static void test_a_log_that_is_replaced(void **state G_GNUC_UNUSED)
{
    enum {
        CREATED,
        ROTATED,
        ROTATED_BUT_OPEN,
        TRUNCATED,
        REWRITTEN_LONGER,
        FATES
    };
    for (int fate = 0; fate < FATES; fate++) {
        unlink("app.log");
        if (fate != CREATED)
            REPLACE("app.log", "old error\nmore\n");
        g_autoptr(rig) rig = rig_new("log: app.log ~ error");
        if (fate != CREATED)
            APPEND("app.log", "Stop reason  log: app.log ~ error\n"
                              "perfglass: a.nettrace is ready: exception: Shop threw an error\n");
        assert_quiet(rig);
        rig_assert_warns(rig, fate == CREATED ? "never appeared" : NULL);
        if (fate == ROTATED || fate == ROTATED_BUT_OPEN) {
            assert_int_equal(rename("app.log", "app.log.1"), 0);
            REPLACE("app.log", "fine\n");
            assert_quiet(rig);
        }
        if (fate == REWRITTEN_LONGER)
            REPLACE("app.log", "new error\nand then so much more that the file is longer than it "
                               "ever was before\n");
        else if (fate == TRUNCATED)
            REPLACE("app.log", "new error\n");
        else
            APPEND(fate == ROTATED_BUT_OPEN ? "app.log.1" : "app.log", "new error\n");
        assert_fires(rig, ": new error");
    }
}

static void test_the_last_words_before_the_stop(void **state G_GNUC_UNUSED)
{
    g_autoptr(rig) rig = rig_new("log:app.log~Unhandled\r");
    APPEND("app.log", "Unhandled exception");
    assert_non_null(triggers_finish(rig->triggers, clock_now_ns()));
}

static void test_a_long_line(void **state G_GNUC_UNUSED)
{
    g_autoptr(rig) rig = rig_new("log:app.log~out of memory");
    g_autofree char *filler = g_strnfill((64 << 10) + 10 * (60 << 10) - 5, 'x');
    put("app.log", O_APPEND, bytes_of_text(filler));
    APPEND("app.log", "out of memory");
    put("app.log", O_APPEND, bytes_of_text(filler));
    assert_fires(rig, "xxx");
    assert_in_range(strlen(rig->firing->reason), 100, 400);
}

static void test_a_slow_pattern_is_given_up(void **state G_GNUC_UNUSED)
{
    g_autoptr(rig) rig = rig_new("log:app.log~(a+)+[bc]|x.*x.*x.*[yz]");
    for (int i = 0; i < 200; i++) {
        g_autofree char *line = g_strnfill(1500, i % 2 == 0 ? 'a' : 'x');
        put("app.log", O_APPEND, bytes_of_text(line));
        APPEND("app.log", "\n");
    }
    int64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    assert_quiet(rig);
    assert_in_range(clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns, 0, 5 * NS_PER_SECOND);
    rig_assert_warns(rig, "took too long");
    APPEND("app.log", "aab\n");
    assert_fires(rig, ": aab");
}

// Gives whether it fired while the folder's cgroup used this much for this long.
static bool cgroup_run(struct rig *rig, double percent, double duration_ms, double *used_us)
{
    rig->now_ms = MAX(rig->now_ms, 200000); // ahead of the real clock, which so plays no part
    for (double end_ms = rig->now_ms + duration_ms; rig->now_ms < end_ms && !rig->firing;) {
        g_autofree char *text = g_strdup_printf("usage_usec %.0f\n", *used_us += percent * 1000);
        put("cpu.stat", O_TRUNC, bytes_of_text(text));
        rig_run(rig, rig->now_ms + 100);
    }
    return rig->firing != NULL;
}

static void test_the_cpu_of_a_cgroup(void **state G_GNUC_UNUSED)
{
    const struct scope scope = {SCOPE_CGROUP, "cgroup /a", .cgroup.folder = "."};
    double used_us = 1e12;
    g_autoptr(rig) high = rig_new_with("cpu>90", (struct trigger_wish){0}, &scope);
    triggers_note_attaching(high->triggers, true);
    assert_false(cgroup_run(high, 100, 2000, &used_us));
    triggers_note_attaching(high->triggers, false);
    assert_false(cgroup_run(high, 0, 1000, &used_us));
    assert_true(cgroup_run(high, 95, 1000, &used_us));
    assert_string_equal(high->firing->reason, "cpu>90: cgroup /a used 95% of a core");

    g_autoptr(rig) held = rig_new_with("cpu>90 for 3s", (struct trigger_wish){0}, &scope);
    assert_false(cgroup_run(held, 89, 5000, &used_us) || cgroup_run(held, 100, 2500, &used_us) ||
                 cgroup_run(held, 10, 1000, &used_us) || cgroup_run(held, 100, 3000, &used_us));
    assert_true(cgroup_run(held, 100, 1500, &used_us));

    struct trigger_wish decaying = {.decay_ns = 2000 * NS_PER_SECOND};
    g_autoptr(rig) falling = rig_new_with("cpu>100", decaying, &scope);
    assert_false(cgroup_run(falling, 80, 2000, &used_us));
    assert_true(cgroup_run(falling, 91, 1000, &used_us));
    g_autoptr(rig) low = rig_new_with("cpu<10", decaying, &scope);
    assert_false(cgroup_run(low, 11, 2000, &used_us));
    assert_true(cgroup_run(low, 9.5, 1000, &used_us));
}

static void test_the_cache_of_a_cgroup_does_not_count(void **state G_GNUC_UNUSED)
{
    const struct scope scope = {SCOPE_CGROUP, "cgroup /a", .cgroup.folder = "."};
    g_autoptr(rig) rig = rig_new_with("memory>100MB", (struct trigger_wish){0}, &scope);
    REPLACE("memory.current", "900000000\n");
    REPLACE("memory.stat", "inactive_file 500000000\nactive_file 310000000\n");
    assert_quiet(rig);
    REPLACE("memory.current", "920000000\n");
    assert_fires(rig, "used 110 MB");
}

static void test_the_machine(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"machine-memory>0.001", "of its memory"},
        {"machine-memory<1MB"},
        {"available-memory>1MB", "memory available"},
        {"available-memory<0.0001%"},
        {"machine-cpu>=0", "of its CPUs"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(rig) rig = rig_new(cases[i][0]);
        if (cases[i][1])
            assert_fires(rig, cases[i][1]);
        else
            assert_quiet(rig);
    }
}

static void child_burn(int ms)
{
    pid_t child = fork();
    while (child == 0 && clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) < ms * (int64_t)NS_PER_MS)
        continue;
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
}

// One child is seen while it lives, and most of the others are not. Each counts once.
static void test_processes_that_come_and_go(void **state G_GNUC_UNUSED)
{
    pid_t parent = fork();
    if (parent == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        (void)raise(SIGSTOP);
        child_burn(300);
        for (int i = 0; i < 60; i++)
            child_burn(5);
        (void)raise(SIGSTOP);
        _exit(0);
    }
    waitpid(parent, NULL, WUNTRACED);
    g_autofree char *pid = g_strdup_printf("%d", parent);
    g_auto(scope) scope = {0};
    assert_true(scope_resolve(&scope, &(struct scope_wish){LIST(pid)}, NULL));
    struct trigger trigger = {.board = &(struct trigger_board){&scope}};
    struct process_loads loads = {0};
    process_loads_read(&loads, &trigger, clock_now_ns());
    kill(parent, SIGCONT);
    int64_t used_ns = 0;
    for (int readings_left = 3; readings_left > 0; used_ns += loads.cpu.used_ns) {
        g_usleep(50000);
        readings_left -= readings_left < 3 || waitpid(parent, NULL, WUNTRACED | WNOHANG) == parent;
        process_loads_read(&loads, &trigger, clock_now_ns());
    }
    assert_int_equal(g_hash_table_size(loads.by_pid), 1);
    process_loads_deinit(&loads);
    struct rusage truth;
    kill(parent, SIGKILL);
    wait4(parent, NULL, 0, &truth);
    double true_ms = (double)(truth.ru_utime.tv_sec + truth.ru_stime.tv_sec) * 1e3 +
                     (double)(truth.ru_utime.tv_usec + truth.ru_stime.tv_usec) / 1e3;
    assert_float_equal((double)used_ns / NS_PER_MS, true_ms, 0.15 * true_ms);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, folder_enter, folder_remove)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(test_lines_as_programs_write_them),
        IN_FOLDER(test_a_log_that_is_replaced),
        IN_FOLDER(test_the_last_words_before_the_stop),
        IN_FOLDER(test_a_long_line),
        IN_FOLDER(test_a_slow_pattern_is_given_up),
        IN_FOLDER(test_the_cpu_of_a_cgroup),
        IN_FOLDER(test_the_cache_of_a_cgroup_does_not_count),
        cmocka_unit_test(test_the_machine),
        cmocka_unit_test(test_processes_that_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
