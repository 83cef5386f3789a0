// The views, as a script sees them through the command line.
#include "cli_builder.h"

#include "unit.h"

#include <string.h>

struct expectation {
    const char *arguments; // NULL to go on with the answer before
    const char *path, *value;
};

static void assert_answers(enum recording_kind kind, const struct expectation *all, size_t count)
{
    char *path = recording_build(kind);
    json_t *answer = NULL;
    for (size_t i = 0; i < count; i++) {
        if (all[i].arguments) {
            json_decref(answer);
            answer = cli_json(path, all[i].arguments);
        }
        assert_json(answer, all[i].path, all[i].value);
    }
    json_decref(answer);
    recording_remove(path);
}

static void test_stacks(void **state G_GNUC_UNUSED)
{
    static const struct expectation expected[] = {
        {"stacks FILE --process dotnet", "summary.total", "100"},
        {NULL, "summary.unit", "\"ms\""},
        {NULL, "quality.truncated", "false"},
        {NULL, "quality.broken_percent", "0"},
        {NULL, "rows.0.name", "\"dotnet!Parse\""},
        {NULL, "rows.0.exclusive_percent", "60"},
        {NULL, "rows.1.first_ms", "60"},
        {NULL, "rows.1.last_ms", "90"},
        {NULL, "rows.4.name", "\"dotnet!main\""},
        {NULL, "rows.4.inclusive_count", "100"},
        {"stacks FILE", "rows.100.exclusive", "0"},
        {"stacks FILE --top 2", "rows.2", "absent"},
        {"stacks FILE --source SAMPLES --sort name", "summary.unit", "\"count\""},
        {NULL, "rows.0.inclusive", "100"},
        {"stacks FILE --from 59.75 --to 61.5", "summary.total", "1.75"},
        {NULL, "summary.count", "3"},
        {"stacks FILE --include main --include '!Parse' --exclude All", "summary.total", "60"},
        {"stacks FILE --include 名前", "summary.total", "10"},
        {"stacks FILE --fold '!Parse' --process 100", "rows.0.fold", "90"},
        {"stacks FILE --preset modules --group '!side->'", "rows.1.name", "\"backup!side\""},
        {NULL, "rows.0.name", "\"module dotnet\""},
        {"stacks FILE --include nothing", "summary.total", "0"},
        {NULL, "rows", "[]"},
        {"stacks FILE --view tree --thread main", "rows.0.parent", "null"},
        {NULL, "rows.4.name", "\"dotnet!Parse\""},
        {NULL, "rows.4.depth", "4"},
        {NULL, "rows.4.parent", "3"},
    };
    assert_answers(RECORDING_WHOLE, expected, G_N_ELEMENTS(expected));
}

static void test_selection(void **state G_GNUC_UNUSED)
{
    static const struct expectation expected[] = {
        {"stacks FILE --process 200 --to 110", "summary.total", "10"},
        {"stacks FILE --process shop", "summary.total", "100"},
        {"stacks FILE --process SHOP.dll --thread 101", "summary.total", "60"},
        {"stacks FILE --thread WÖRKER", "summary.total", "40"},
        {"info FILE --process =backup-to-the-archive", "rows.0.pid", "200"},
        {NULL, "rows.1", "absent"},
        {"info FILE --thread 102 --from 95", "rows.0.cpu_ms", "5"},
        {NULL, "rows.0.threads", "1"},
        {"events FILE --stats --thread 102", "summary.events", "41"},
        {"events FILE --stats --from 10 --to 19", "summary.events", "10"},
        {NULL, "rows.1", "absent"},
    };
    assert_answers(RECORDING_WHOLE, expected, G_N_ELEMENTS(expected));
}

static void test_focus(void **state G_GNUC_UNUSED)
{
    static const struct expectation expected[] = {
        {"stacks FILE --process 100 --focus 'dotnet!Parse'", "quality.notes", "[]"},
        {NULL, "rows.0.role", "\"caller\""},
        {NULL, "rows.1.inclusive", "60"},
        {"stacks FILE --focus ROOT --view callees", "rows.0.inclusive", "200"},
        {"stacks FILE --focus 'backup!Walker::VisitDirectory(Entry)' --view callers",
         "rows.0.inclusive", "100"},
        {"stacks FILE --focus parse --from 59", "summary.focus", "\"dotnet!Parse\""},
        {NULL, "quality.notes.0",
         "\"3 names match 'parse'. Showing dotnet!Parse. Others: Process64 backup (200) Args: "
         "=backup-to-the-archive Parse; dotnet!ParseAll.\""},
    };
    assert_answers(RECORDING_WHOLE, expected, G_N_ELEMENTS(expected));
}

static void test_info_and_events(void **state G_GNUC_UNUSED)
{
    static const struct expectation expected[] = {
        {"info FILE", "summary.format", "\"nettrace\""},
        {NULL, "summary.events", "418"},
        {NULL, "summary.stop_reason", "null"},
        {NULL, "quality.truncated", "true"},
        {NULL, "quality.broken_percent", "null"},
        {NULL, "rows.0.name", "\"dotnet\""},
        {NULL, "rows.0.cpu_ms", "100"},
        {NULL, "rows.0.threads", "2"},
        {"events --stats FILE", "summary.events", "418"},
        {NULL, "rows.3",
         "{\"provider\": \"Shop\", \"id\": 7, \"name\": \"Order\", \"count\": 2, \"pattern\": "
         "\"@^Shop/Order$\"}"},
    };
    assert_answers(RECORDING_CUT, expected, G_N_ELEMENTS(expected));
}

static void test_what_was_not_recorded_is_null(void **state G_GNUC_UNUSED)
{
    static const struct expectation expected[] = {
        {"stacks FILE --focus x", "summary.total", "null"},
        {NULL, "summary.count", "null"},
        {NULL, "quality.unnamed_percent", "null"},
        {NULL, "rows", "[]"},
        {"info FILE", "rows.0.cpu_ms", "null"},
    };
    assert_answers(RECORDING_WITHOUT_SAMPLES, expected, G_N_ELEMENTS(expected));
}

static void assert_refused(const char *path, const char *arguments, int status, const char *words)
{
    g_auto(finished) run = cli_run(path, arguments);
    assert_string_equal(run.out, "");
    if (!g_str_has_prefix(run.err, "perfglass: ") || !strstr(run.err, words))
        fail_msg("%s gave: %s", arguments, run.err);
    assert_string_equal(strchr(run.err, '\n'), "\n");
    assert_int_equal(run.status, status);
}

static void test_wrong_usage_is_refused_before_reading(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"stack FILE", "'stack' is not a command"},
        {"stacks", "one trace file"},
        {"stacks FILE FILE", "one trace file"},
        {"stacks FILE --nope", "--nope"},
        {"stacks FILE --format xml", "text, json or csv, not 'xml'"},
        {"stacks FILE --top -1", "whole number"},
        {"stacks FILE --from nan", "a number"},
        {"stacks FILE --fold-percent 101", "0 to 100"},
        {"stacks FILE --from 2 --to 1", "later than"},
        {"stacks FILE --thread 1 --thread 2", "only once"},
        {"stacks FILE --view callers", "needs --focus"},
        {"stacks FILE --view tree --focus x", "has no focus"},
        {"stacks FILE --focus '@('", "'@('"},
        {"stacks FILE --group 'a->b;{c->d'", "'{c'"},
        {"stacks FILE --exclude '\033[2J\n{'", "'\\x1b[2J\\x0a{'"},
        {"events FILE --where Depth", "--where"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused("no such file", cases[i][0], 2, cases[i][1]);
}

static void test_failures_say_what_there_is(void **state G_GNUC_UNUSED)
{
    char *path = recording_build(RECORDING_WHOLE);
    assert_refused("no süch file", "info FILE", 1, "no süch file");
    assert_refused(path, "stacks FILE --process Other", 1, "dotnet (100), backup (200)");
    assert_refused(path, "events FILE --stats --process 200 --thread main", 1, "has 201");
    assert_refused(path, "stacks FILE --focus nothing", 1, "'nothing'");
    recording_remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_stacks),
        cmocka_unit_test(test_selection),
        cmocka_unit_test(test_focus),
        cmocka_unit_test(test_info_and_events),
        cmocka_unit_test(test_what_was_not_recorded_is_null),
        cmocka_unit_test(test_wrong_usage_is_refused_before_reading),
        cmocka_unit_test(test_failures_say_what_there_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
