#include "query/shell_command.h"
#include "unit.h"

static const struct parameter parameters[] = {
    {"text", PARAMETER_TEXT},
    {"flag", PARAMETER_FLAG},
    {NULL},
};

static char *command_of(const char *path, const char *name, const char *text)
{
    static const struct view view = {"show", .parameters = parameters};
    g_autoptr(query) asked = query_new(&view);
    assert_true(query_set(asked, name, text, NULL));
    return shell_command(asked, path);
}

static void only_what_needs_it_is_quoted(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][4] = {
        {"a/b.nettrace", "flag", "", "a/b.nettrace --flag"},
        {"t", "from", "12.5", "t --from 12.5"},
        {"t", "from", "-5", "t --from=-5"},
        {"-t u", "text", "->x", "./'-t u' --text='->x'"},
        {"t", "text", "", "t --text ''"},
        {"~", "text", "=ls", "'~' --text '=ls'"},
        {"t", "text", "it's größer!", "t --text 'it'\\''s größer!'"},
        {"t\xff", "text", "a\033[0m\n1", "$'t\\377' --text $'a\\033[0m\\0121'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *command = command_of(cases[i][0], cases[i][1], cases[i][2]);
        assert_string_equal(command + strlen("perfglass show "), cases[i][3]);
    }
}

static void a_shell_reads_back_every_byte(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) script = g_string_new("perfglass() { printf '%s\\n' \"$4\"; }\n");
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int byte = 1; byte < 256; byte++) {
        const char texts[][8] = {{'a', (char)byte, '7'}, {'\t', (char)byte, '7', '\'', '\\'}};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
            g_autofree char *command = command_of("t", "text", texts[i]);
            for (const char *at = command; *at; at++)
                assert_true(g_ascii_isprint(*at));
            g_string_append_printf(script, "%s\n", command);
            g_string_append_printf(expected, "%s\n", texts[i]);
        }
    }
    g_autofree char *printed = NULL;
    assert_true(g_spawn_sync(NULL, (char *[]){"bash", "-c", script->str, NULL}, NULL,
                             G_SPAWN_SEARCH_PATH, NULL, NULL, &printed, NULL, NULL, NULL));
    assert_string_equal(printed, expected->str);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_needs_it_is_quoted),
        cmocka_unit_test(a_shell_reads_back_every_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
