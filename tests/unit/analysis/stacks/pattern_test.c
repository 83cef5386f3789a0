#include "analysis/stacks/pattern.h"

#include "unit.h"

static void test_tokens(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *pattern, *name;
        const char *found; // "$&|$1|$2", or NULL for no match
    } cases[] = {
        {"a*c", "xabcbcx", "abcbc||"},
        {"a*c", "a\nc", "a\nc||"},
        {"a%", "a_1.?é b", "a_1.?é||"},
        {"a%", "ab-c", "ab||"},
        {"a%", "ab+c", "ab||"},
        {"a%", "ab/c", "ab||"},
        {"a%", "ab\\c", "ab||"},
        {"a%", "ab<c", "ab||"},
        {"a%", "ab`c", "ab||"},
        {"^ab", "abc", "ab||"},
        {"^libfoo!", "/usr/lib/libfoo!f", NULL},
        {"b$", "ab", NULL},
        {"b$", "ab$", "b$||"},
        {"^A|B", "xAB", "B||"},
        {"{a{b}}c", "abc", "abc|ab|b"},
        {"{x}|{y}", "y", "y||y"},
        {"{%}!", "/lib/ld-linux-x86-64.so.2!f", "64.so.2!|64.so.2|"},
        {"&.()[]\\?+", "x&.()[]\\?+y", "&.()[]\\?+||"},
        {"a&b", "a b", NULL},
        {"a.c", "abc", NULL},
        {"MAIN", "app!main", "main||"},
        {"ÉTÉ", "été", "été||"},
        {"@(?<=!)(\\w+)\\($", "app!Run(", "Run(|Run|"},
        {"a@b", "a@b", "a@b||"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(pattern) made = NULL;
        bool is_match = false;
        assert_true(pattern_new(cases[i].pattern, &made, NULL));
        assert_true(pattern_match(made, cases[i].name, &is_match, NULL));
        g_autoptr(GString) found = g_string_new(is_match ? "" : "no match");
        if (is_match)
            pattern_expand(made, cases[i].name, "$&|$1|$2", found);
        assert_string_equal(found->str, cases[i].found ?: "no match");
    }
}

static void test_template_is_expanded_once(void **state G_GNUC_UNUSED)
{
    g_autoptr(pattern) made = NULL;
    bool is_match = false;
    assert_true(pattern_new("x{*}", &made, NULL));
    assert_true(pattern_match(made, "x$&", &is_match, NULL));
    g_autoptr(GString) text = g_string_new(NULL);
    pattern_expand(made, "x$&", "$0 $12 $9 $x $", text);
    assert_string_equal(text->str, "x$& $&2  $x $");
}

static void assert_blames(const GError *error, const char *text)
{
    assert_true(g_error_matches(error, PERFGLASS_ERROR, ERROR_USAGE));
    assert_non_null(strstr(error->message, text));
}

static void test_bad_patterns_are_named(void **state G_GNUC_UNUSED)
{
    static const char *const texts[] = {"{a", "a}", "@(a", "@a[", "@*", "a\xff", "@\\C"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(pattern) made = NULL;
        g_autoptr(GError) error = NULL;
        assert_false(pattern_new(texts[i], &made, &error));
        assert_blames(error, texts[i]);
    }
}

static void assert_is_stopped(const char *text, size_t name_length)
{
    g_autofree char *letters = g_strnfill(name_length, 'a');
    g_autofree char *name = g_strconcat(letters, "!b", NULL);
    g_autoptr(pattern) made = NULL;
    g_autoptr(GError) error = NULL;
    bool is_match = false;
    assert_true(pattern_new(text, &made, NULL));
    while (pattern_match(made, name, &is_match, &error))
        assert_false(is_match);
    assert_blames(error, text);
}

static void test_runaway_match_is_stopped(void **state G_GNUC_UNUSED)
{
    assert_is_stopped("@(a|aa)+b", 100);
}

static void test_many_slow_matches_are_stopped(void **state G_GNUC_UNUSED)
{
    assert_is_stopped("@(a|aa)+b", 24);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_tokens),
        cmocka_unit_test(test_template_is_expanded_once),
        cmocka_unit_test(test_bad_patterns_are_named),
        cmocka_unit_test(test_runaway_match_is_stopped),
        cmocka_unit_test(test_many_slow_matches_are_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
