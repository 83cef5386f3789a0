#include "cli/perfview/translated.h"

#include "cli/perfview/translation.h"
#include "query/query.h"
#include "unit.h"

static bool is_command(const char *name)
{
    return view_find(name) ||
           g_strv_contains((const char *[]){"sessions", "ps", "snapshot", "dump", NULL}, name);
}

static bool is_file(const char *path)
{
    return g_strv_contains((const char *[]){"/zip", "/opt/app", "real.etl", "real.nettrace",
                                            "Old.nettrace", "app.log", "heap.gcdump", NULL},
                           path);
}

char *translated_words(const char *const *words, char **notes)
{
    static const struct surroundings surroundings = {is_command, is_file};
    g_auto(translation) made = {0};
    g_autoptr(GError) error = NULL;
    bool is_made = translation_make(&made, words, &surroundings, &error);
    vector_push(&made.notes, NULL);
    if (notes)
        *notes = g_strjoinv("\n", (char **)made.notes.items);
    if (!is_made) {
        assert_int_equal(error->code, ERROR_USAGE);
        return g_strconcat("error: ", error->message, NULL);
    }
    GString *line = g_string_new(NULL);
    for (const char *const *word = made.words.items; *word; word++) {
        const char *quote = **word == '\0' || strchr(*word, ' ') ? "'" : "";
        g_string_append_printf(line, "%s%s%s%s", line->len > 0 ? " " : "", quote, *word, quote);
    }
    return g_string_free(line, false);
}

static char *translated(const char *typed, char **notes)
{
    g_auto(GStrv) words = NULL;
    assert_true(g_shell_parse_argv(typed, NULL, &words, NULL));
    return translated_words((const char *const *)words, notes);
}

void assert_translations(const struct example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *line = translated(examples[i].typed, NULL);
        assert_string_equal(line, examples[i].expected ?: examples[i].typed);
    }
}

void assert_refusals(const struct example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *line = translated(examples[i].typed, NULL);
        if (!g_str_has_prefix(line, "error: ") || !strstr(line, examples[i].expected))
            fail_msg("%s gave %s", examples[i].typed, line);
    }
}

void assert_notes(const struct example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *notes = NULL, *line = translated(examples[i].typed, &notes);
        assert_false(g_str_has_prefix(line, "error: "));
        if (*examples[i].expected ? !strstr(notes, examples[i].expected) : *notes != '\0')
            fail_msg("%s noted '%s'", examples[i].typed, notes);
    }
}
