#include "query/shell_command.h"

#include "base/printable.h"

// zsh expands a word that starts with "=".
static bool is_plain(const char *word)
{
    const char *harmless = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_";
    return *word && *word != '=' && word[strspn(word, harmless)] == '\0';
}

static bool is_printable(const char *word)
{
    g_autofree char *shown = printable_copy(word);
    return strcmp(shown, word) == 0;
}

// In octal bytes, since what a shell makes of \u depends on its locale.
static void put_escaped(GString *line, const char *word)
{
    g_string_append(line, "$'");
    for (; *word; word++) {
        if (g_ascii_isprint(*word) && !strchr("'\\!", *word))
            g_string_append_c(line, *word);
        else
            g_string_append_printf(line, "\\%03o", (uint8_t)*word);
    }
    g_string_append_c(line, '\'');
}

static void put_word(GString *line, const char *word)
{
    if (is_plain(word)) {
        g_string_append(line, word);
    } else if (is_printable(word)) {
        g_autofree char *quoted = g_shell_quote(word);
        g_string_append(line, quoted);
    } else {
        put_escaped(line, word);
    }
}

static void put_path(GString *line, const char *path)
{
    g_string_append(line, *path == '-' ? " ./" : " ");
    put_word(line, path);
}

char *shell_command(const struct query *query, const char *path)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, "perfglass %s", query->view->name);
    for (size_t i = 0; i < query->earlier.count; i++)
        put_path(line, query->earlier.items[i].trace->path);
    put_path(line, path);
    for (size_t i = 0; i < query->arguments.count; i++) {
        const struct argument *argument = &query->arguments.items[i];
        g_string_append_printf(line, " --%s", argument->parameter->name);
        if (argument->parameter->type == PARAMETER_FLAG)
            continue;
        g_string_append_c(line, *argument->text == '-' ? '=' : ' ');
        put_word(line, argument->text);
    }
    return g_string_free(line, false);
}
