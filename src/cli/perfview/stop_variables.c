#include "cli/perfview/stop_variables.h"

#include <stdbool.h>

static bool word_skip(const char **at, const char *word)
{
    bool is_there = g_ascii_strncasecmp(*at, word, strlen(word)) == 0;
    *at += is_there ? strlen(word) : 0;
    return is_there;
}

static void variable_put(GString *out, const char *name, char context)
{
    const char *open = context == '"' ? "" : context == '\'' ? "'\"" : "\"";
    const char *close = context == '\'' ? "\"'" : open;
    g_string_append_printf(out, "%s${%s}%s", open, name, close);
}

// Also mends what follows a variable: Windows' separator, and the extension of PerfView's file.
static bool variable_replace(GString *out, const char **at, char context)
{
    if (word_skip(at, "%OUTPUTDIR%")) {
        variable_put(out, "PERFGLASS_FOLDER", context);
        if (word_skip(at, "\\"))
            g_string_append_c(out, '/');
        return true;
    }
    if (!word_skip(at, "%OUTPUTBASENAME%"))
        return false;
    variable_put(out, "PERFGLASS_BASENAME", context);
    if (word_skip(at, ".etl.zip") || word_skip(at, ".etl"))
        g_string_append(out, ".nettrace");
    return true;
}

// `open` has the quotes and parentheses that are open, the innermost last.
static void nesting_follow(GString *open, char letter, bool follows_dollar)
{
    char context = open->str[open->len - 1];
    bool is_quoted = context == '\'' || context == '"';
    if (letter == (context == '(' ? ')' : context) && open->len > 1)
        g_string_truncate(open, open->len - 1);
    else if (is_quoted ? context == '"' && (letter == '`' || (letter == '(' && follows_dollar))
                       : strchr("'\"`(", letter) != NULL)
        g_string_append_c(open, letter);
}

const char *stop_variables_replace(struct arena *arena, const char *command)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) open = g_string_new("(");
    for (const char *at = command; *at;) {
        char context = open->str[open->len - 1];
        if (variable_replace(out, &at, context))
            continue;
        // No shell takes % for special, so a backslash before it is Windows' separator.
        if (at[0] == '\\' && g_ascii_strncasecmp(at + 1, "%OUTPUT", strlen("%OUTPUT")) == 0) {
            g_string_append_c(out, '/');
            at++;
            continue;
        }
        if (*at == '\\' && at[1] && context != '\'')
            g_string_append_c(out, *at++);
        else
            nesting_follow(open, *at, at > command && at[-1] == '$');
        g_string_append_c(out, *at++);
    }
    return arena_text(arena, out->str);
}
