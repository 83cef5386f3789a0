// The options of `stacks` that the viewer navigates with, and the memo that it asks through.
#include "cli_builder.h"
#include "import/import.h"
#include "query/query.h"

#include "unit.h"

static int set_up(void **state)
{
    *state = recording_build(RECORDING_WHOLE);
    return 0;
}

static int tear_down(void **state)
{
    recording_remove(*state);
    return 0;
}

static void assert_answer(const char *path, const char *arguments, const char *at,
                          const char *expected)
{
    json_t *answer = cli_json(path, arguments);
    assert_json(answer, at, expected);
    json_decref(answer);
}

static void test_find(void **state)
{
    json_t *answer =
        cli_json(*state, "stacks FILE --process 100 --find 'parse;!main' --no-when --to 500");
    assert_json(answer, "summary.found_rows", "[0, 1, 4]");
    assert_json(answer, "summary.found_count", "3");
    assert_json(answer, "summary.found_percent", "100");
    assert_json(answer, "summary.when_to_ms", "500");
    assert_json(answer, "rows.0.found", "true");
    assert_json(answer, "rows.0.kind", "\"native\"");
    assert_json(answer, "rows.0.when", "null");
    assert_json(answer, "rows.2.found", "false");
    json_decref(answer);
}

static void test_drill(void **state)
{
    const char *group = "stacks FILE --drill 'group=!Parse-%3Ethe+parser&name=the+parser'";
    assert_answer(*state, group, "summary.total", "90");
    assert_answer(*state, group, "summary.drill", "\"the parser\"");
    assert_answer(*state, group, "rows.1.name", "\"dotnet!ParseAll\"");
    assert_answer(*state, "stacks FILE --drill 'fold=ParseAll&name=dotnet!main&own=1'",
                  "summary.total", "30");
    assert_answer(*state, "stacks FILE --drill 'focus=dotnet!main&name=dotnet!Parse&role=callee'",
                  "summary.total", "60");
    assert_answer(*state, "stacks FILE --drill name=dotnet!main --drill 'exclude=All&name=ROOT'",
                  "summary.total", "70");
    assert_answer(*state, "stacks FILE --drill name=absent", "rows", "[]");
}

static void test_a_node_leads_to_its_samples(void **state)
{
    json_t *tree = cli_json(*state, "stacks FILE --view inverted --open ''");
    const char *node = json_string_value(
        json_object_get(json_array_get(json_object_get(tree, "rows"), 2), "node"));
    g_autofree char *drill = g_strdup_printf("stacks FILE --drill 'view=inverted&node=%s'", node);
    g_autofree char *zoom =
        g_strdup_printf("stacks FILE --view inverted --process 100 --from 10 --zoom %s", node);
    assert_json(tree, "rows.2.inclusive", "60");
    assert_answer(*state, drill, "summary.total", "60");
    assert_answer(*state, zoom, "quality.notes", "[]");
    json_decref(tree);
}

static void test_bad_options(void **state)
{
    static const char *const all[] = {
        "--open hot",
        "--zoom a",
        "--find '{'",
        "--drill own=1",
        "--drill 'name=a&top=1'",
        "--drill name",
        "--drill name=%zz",
        "--drill 'view=tree&name=a'",
        "--drill 'name=a&fold={'",
        "--drill 'name=a&role=x'",
        "--drill 'view=callers&node=a'",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        g_autofree char *arguments = g_strconcat("stacks FILE ", all[i], NULL);
        g_auto(finished) run = cli_run(*state, arguments);
        assert_int_equal(run.status, 2);
    }
}

// Up to one of each line's choices.
static struct query *random_query(GRand *random)
{
    static const char *const choices[][5] = {
        {"view tree", "view inverted", "view tree open hot", "focus ROOT view callees",
         "focus main view callers"},
        {"preset modules", "group Parse->P", "fold side", "exclude All"},
        {"fold-percent 20"},
        {"from 30.5", "to 80", "from 65 to 150"},
        {"process 100", "thread 102"},
        {"drill name=dotnet!main", "drill fold=Parse&name=dotnet!main&own=1"},
        {"source samples"},
        {"find parse"},
    };
    struct query *made = query_new(view_find("stacks"));
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        int choice = g_rand_int_range(random, 0, 6);
        g_auto(GStrv) words =
            g_strsplit(choice < 5 && choices[i][choice] ? choices[i][choice] : "", " ", 0);
        for (char **word = words; *word; word += 2)
            assert_true(query_set(made, word[0], word[1], NULL));
    }
    return made;
}

static void assert_same_value(struct value a, struct value b)
{
    assert_int_equal(a.kind, b.kind);
    if (a.kind == VALUE_NUMBER)
        assert_true(fabs(a.number - b.number) < 1e-9);
    else if (value_has_order(a))
        assert_int_equal(value_compare(a, b), 0);
}

static void assert_same_result(const struct result *a, const struct result *b)
{
    assert_int_equal(a->summary.count, b->summary.count);
    for (size_t i = 0; i < a->summary.count; i++)
        assert_same_value(a->summary.items[i].value, b->summary.items[i].value);
    assert_int_equal(a->row_count, b->row_count);
    g_autofree struct value *values = g_new(struct value, 2 * a->columns.count);
    for (size_t row = 0; row < a->row_count; row++) {
        result_read_row(a, row, values);
        result_read_row(b, row, values + a->columns.count);
        for (size_t i = 0; i < a->columns.count; i++)
            assert_same_value(values[i], values[a->columns.count + i]);
    }
}

// The small budget makes the memo drop things that others were made from.
static void test_a_memo_changes_no_answer(void **state)
{
    g_autoptr(trace) opened = NULL;
    assert_true(import_open(*state, &opened, NULL));
    g_autoptr(memo) small = memo_new(40000);
    g_autoptr(memo) large = memo_new(1 << 30);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 600; round++) {
        g_autoptr(query) question = random_query(random);
        g_autoptr(result) plain = NULL;
        g_autoptr(result) recalled = NULL;
        bool is_answered = query_run(question, opened, &plain, NULL);
        question->memo = round % 2 ? small : large;
        question->is_paged = true;
        assert_int_equal(query_run(question, opened, &recalled, NULL), is_answered);
        if (is_answered)
            assert_same_result(plain, recalled);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_find),
        cmocka_unit_test(test_drill),
        cmocka_unit_test(test_a_node_leads_to_its_samples),
        cmocka_unit_test(test_bad_options),
        cmocka_unit_test(test_a_memo_changes_no_answer),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
