#include "server/answer.h"
#include "unit.h"

#include <jansson.h>

static struct result *table_of(enum column_type type, const struct value *values, size_t count)
{
    struct result *table = result_new();
    result_add_columns(table, &(struct column){"only", "Only", type}, 1);
    for (size_t i = 0; i < count; i++)
        result_add_row(table, values[i]);
    return table;
}

static json_t *answer_of(const struct result *whole)
{
    g_autoptr(result) all = excerpt_new(whole, (struct excerpt_bounds){0, SIZE_MAX});
    g_auto(byte_buffer) out = {0};
    answer_put(&out, &(struct answer){whole, all, true, "perfglass"});
    json_t *answer = json_loadb((const char *)out.items, out.count, JSON_REJECT_DUPLICATES, NULL);
    assert_non_null(answer);
    return answer;
}

static void assert_member(const json_t *object, const char *name, const char *expected)
{
    g_autofree char *text =
        json_dumps(json_object_get(object, name), JSON_COMPACT | JSON_ENCODE_ANY);
    assert_string_equal(text, expected);
}

static void large_integers_and_missing_values_arrive_as_they_are(void **state G_GNUC_UNUSED)
{
    struct value_group list = {&(struct value){VALUE_INTEGER, .integer = UINT64_MAX}, NULL, 1};
    const struct value values[] = {
        integer_value((UINT64_C(1) << 53) - 1),
        integer_value((UINT64_C(1) << 53) + 1),
        {VALUE_SIGNED, .signed_integer = INT64_MIN},
        {VALUE_LIST, .group = &list},
        NOT_RECORDED,
        UNDEFINED,
    };
    g_autoptr(result) table = table_of(COLUMN_FIELD, values, G_N_ELEMENTS(values));
    result_add_fact(table, "absent", NULL, COLUMN_MS, NOT_RECORDED);
    json_auto_t *answer = answer_of(table);
    assert_member(json_object_get(answer, "table"), "rows",
                  "[[9007199254740991],[\"9007199254740993\"],[\"-9223372036854775808\"],"
                  "[[\"18446744073709551615\"]],[{}],[null]]");
    const json_t *fact = json_array_get(json_object_get(answer, "facts"), 0);
    assert_member(fact, "value", "null");
    assert_member(fact, "is_recorded", "false");
}

static void short_names_differ_where_the_names_do(void **state G_GNUC_UNUSED)
{
    const struct value names[] = {
        text_value("App!T.M(class A.X)"), text_value("App!T.M(class B.X)"),
        text_value("App!T.N(class A.X)"), text_value("App!T.N(class A.X)")};
    g_autoptr(result) table = table_of(COLUMN_FRAME, names, G_N_ELEMENTS(names));
    json_auto_t *answer = answer_of(table);
    assert_member(answer, "short_names",
                  "{\"App!T.M(class A.X)\":\"App!T.M(class A.X)\","
                  "\"App!T.M(class B.X)\":\"App!T.M(class B.X)\","
                  "\"App!T.N(class A.X)\":\"App!T.N(X)\"}");
}

static void what_was_not_recorded_is_said_once(void **state G_GNUC_UNUSED)
{
    g_autoptr(result) table = table_of(COLUMN_TEXT, NULL, 0);
    table->quality.not_recorded = "Not recorded.";
    table->quality.damage.lost_events = 1200;
    result_add_note(table, "A note.");
    json_auto_t *answer = answer_of(table);
    const json_t *quality = json_object_get(answer, "quality");
    assert_member(quality, "not_recorded", "\"Not recorded.\"");
    assert_member(quality, "notes", "[\"A note.\"]");
    assert_member(
        quality, "warnings",
        "[\"Warning: 1,200 events were lost while recording, so totals may be too low.\"]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_integers_and_missing_values_arrive_as_they_are),
        cmocka_unit_test(short_names_differ_where_the_names_do),
        cmocka_unit_test(what_was_not_recorded_is_said_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
