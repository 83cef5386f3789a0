// What the command line prints, for people, terminals and spreadsheets.
#include "cli_builder.h"

#include "base/printable.h"
#include "cli/perfview/word_kinds.h"
#include "unit.h"

#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const char *const commands[] = {
    "stacks FILE --top 0",
    "stacks FILE --view tree --top 0",
    "stacks FILE --view callers --focus side",
    "stacks FILE --focus 名前 --fold-percent 1",
    "info FILE",
    "events FILE --stats",
};

static int build(void **state)
{
    *state = recording_build(RECORDING_WHOLE);
    g_unsetenv("COLUMNS");
    return 0;
}

static int clean_up(void **state)
{
    recording_remove(*state);
    return 0;
}

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in:\n%s", part, text);
}

static void assert_lines_fit(const char *text, size_t width)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    assert_true(g_strv_length(lines) > 2);
    for (char **line = lines; *line; line++) {
        g_autofree char *printable = printable_copy(*line);
        assert_string_equal(*line, printable);
        if (printable_width(*line) > width)
            fail_msg("wider than %zu: %s", width, *line);
    }
}

static void test_text_fits_the_terminal(void **state)
{
    const char *widths[] = {"60", "80", "120", "200"};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        g_setenv("COLUMNS", widths[i], true);
        for (size_t k = 0; k < G_N_ELEMENTS(commands); k++) {
            g_auto(finished) run = cli_run(*state, commands[k]);
            assert_lines_fit(run.out, g_ascii_strtoull(widths[i], NULL, 10));
        }
        g_auto(finished) run = cli_run(*state, "stacks FILE");
        assert_int_equal(strstr(run.out, " When ") != NULL, i >= 2);
    }
    g_unsetenv("COLUMNS");
}

static void test_data_is_safe_for_a_terminal(void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands) * 2; i++) {
        g_autofree char *line =
            g_strconcat(commands[i / 2], i % 2 ? " --format csv" : " --format json", NULL);
        g_auto(finished) run = cli_run(*state, line);
        assert_lines_fit(run.out, SIZE_MAX);
    }
    json_t *answer = cli_json(*state, "stacks FILE --include 名前");
    json_t *row = json_array_get(json_object_get(answer, "rows"), 0);
    assert_string_equal(json_string_value(json_object_get(row, "name")), "dotnet!" HOSTILE_NAME);
    json_decref(answer);
}

static void test_csv(void **state)
{
    g_auto(finished) info = cli_run(*state, "info FILE --format csv --process 200");
    assert_string_equal(info.out, "pid,name,cpu_ms,threads,start_ms,end_ms,command_line\n"
                                  "200,backup,100,1,0,199,'=backup-to-the-archive Parse\n");
    g_auto(finished) stacks = cli_run(*state, "stacks FILE --format csv");
    assert_holds(stacks.out, "\\u202e,\"\"名前\"\"\",5,10,10,");

    char *cut = recording_build(RECORDING_CUT);
    g_auto(finished) warned = cli_run(cut, "stacks FILE --format csv");
    assert_string_equal(warned.out, stacks.out);
    assert_holds(warned.err, "truncated");
    assert_int_equal(warned.status, 0);
    recording_remove(cut);
}

static void test_rows_never_look_the_same(void **state)
{
    g_auto(finished) run = cli_run(*state, "stacks FILE --top 0 --process 200");
    g_auto(GStrv) lines = g_strsplit(run.out, "\n", 0);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = lines; *line; line++) {
        if (strstr(*line, "VisitDirectory"))
            g_hash_table_add(names, strstr(*line, "backup!"));
    }
    assert_int_equal(g_hash_table_size(names), DEEP_FRAMES);
}

static void test_tree(void **state)
{
    g_auto(finished) all = cli_run(*state, "stacks FILE --view tree --thread 102");
    assert_holds(all.out, "  dotnet!main\n");
    assert_holds(all.out, "  ├ dotnet!ParseAll\n");
    g_auto(finished) hot = cli_run(*state, "stacks FILE --view tree --thread 102 --min-percent 50");
    assert_holds(hot.out, "  dotnet!main +1 (25.0%)\n");
    assert_holds(hot.out, "  dotnet!ParseAll\n");
}

static void test_missing_data(void **state G_GNUC_UNUSED)
{
    char *path = recording_build(RECORDING_WITHOUT_SAMPLES);
    g_auto(finished) run = cli_run(path, "stacks FILE");
    assert_holds(run.out, "Total not recorded");
    assert_holds(run.out, "perfglass run");
    assert_int_equal(run.status, 0);
    recording_remove(path);
}

static void test_warnings(void **state)
{
    g_auto(finished) sound = cli_run(*state, "stacks FILE");
    assert_null(strstr(sound.out, "Warning"));
    char *path = recording_build(RECORDING_WITH_BROKEN_STACKS);
    g_auto(finished) run = cli_run(path, "stacks FILE");
    assert_holds(run.out, "Warning: 20.0% of the total has broken stacks");
    assert_holds(run.out, "Warning: 3 events were lost");
    recording_remove(path);
}

static bool has_colour_on_a_terminal(const char *path)
{
    int reader = -1, terminal = -1;
    assert_int_equal(openpty(&reader, &terminal, NULL, NULL, NULL), 0);
    g_auto(finished) run = cli_run_into(terminal, path, "stacks FILE --top 1");
    assert_int_equal(run.status, 0);
    char text[4096] = {0};
    assert_true(read(reader, text, sizeof text - 1) > 0);
    close(reader);
    close(terminal);
    return strchr(text, '\033');
}

static void test_colour(void **state)
{
    g_setenv("TERM", "xterm", true);
    g_unsetenv("NO_COLOR");
    assert_true(has_colour_on_a_terminal(*state));
    g_setenv("NO_COLOR", "1", true);
    assert_false(has_colour_on_a_terminal(*state));
}

static void test_failed_writes(void **state)
{
    int full = open("/dev/full", O_WRONLY), ends[2];
    g_auto(finished) no_room = cli_run_into(full, *state, "stacks FILE --format json");
    assert_int_equal(no_room.status, 1);
    assert_holds(no_room.err, "cannot write the output: No space left");
    close(full);

    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    signal(SIGPIPE, SIG_IGN);
    g_auto(finished) unread = cli_run_into(ends[1], *state, "stacks FILE");
    assert_int_equal(unread.status, 128 + SIGPIPE);
    assert_string_equal(unread.err, "");
    close(ends[1]);
}

static bool is_nothing(const char *name G_GNUC_UNUSED)
{
    return false;
}

// PerfView's style lets an option come before its command, so it must be known by itself whether
// the next word is its value.
static void option_check(const char *line)
{
    const char *start = strstr(line, "--");
    g_autofree char *name = g_strndup(start, strcspn(start, " ="));
    g_auto(typed_line) typed = {&(struct surroundings){is_nothing, is_nothing}};
    struct word word = word_read(&typed, (const char *const[]){name, "next", NULL}, NULL);
    if ((word.count == 2) != (start[strlen(name)] == '='))
        fail_msg("word_kinds.c is wrong about whether %s takes a value", name);
}

static void command_help_check(const char *command)
{
    g_autofree char *asked = g_strconcat("help ", command, NULL);
    g_auto(finished) help = cli_run("", asked);
    assert_holds(help.out, "\n  -h, --help ");
    assert_lines_fit(help.out, 80);
    g_auto(GStrv) lines = g_strsplit(help.out, "\n", 0);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "  -"))
            option_check(*line);
    }
}

static void test_help(void **state)
{
    g_auto(finished) top = cli_run(*state, "--help");
    assert_holds(top.out, "\n  stacks ");
    assert_lines_fit(top.out, 80);
    g_auto(GStrv) lines = g_strsplit(strstr(top.out, "\n  run ") + 1, "\n", 0);
    for (char **line = lines; **line; line++) {
        char *command = g_strchug(*line);
        command_help_check(strsep(&command, " "));
    }
    g_auto(finished) stacks = cli_run(*state, "help stacks");
    assert_holds(stacks.out, "--fold-percent=P");
    assert_holds(stacks.out, "\n  my-code ");
    g_auto(finished) version = cli_run(*state, "--version");
    assert_string_equal(version.out, "perfglass " PERFGLASS_VERSION "\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_fits_the_terminal),
        cmocka_unit_test(test_data_is_safe_for_a_terminal),
        cmocka_unit_test(test_csv),
        cmocka_unit_test(test_rows_never_look_the_same),
        cmocka_unit_test(test_tree),
        cmocka_unit_test(test_missing_data),
        cmocka_unit_test(test_warnings),
        cmocka_unit_test(test_colour),
        cmocka_unit_test(test_failed_writes),
        cmocka_unit_test(test_help),
    };
    return cmocka_run_group_tests(tests, build, clean_up);
}
