#include "cli/commands.h"

#include "base/printable.h"

void report_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = printable_copy(message);
    fprintf(stderr, "perfglass: %s\n", line);
}

int report_error(const GError *error)
{
    report_message("%s", error->message);
    bool is_usage =
        error->domain == G_OPTION_ERROR || g_error_matches(error, PERFGLASS_ERROR, ERROR_USAGE);
    return is_usage ? EXIT_USAGE : EXIT_FAILED;
}

char *path_as_word(const char *path)
{
    g_autofree char *operand = g_strconcat(path[0] == '-' ? "./" : "", path, NULL);
    bool is_plain = path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-+")] == '\0';
    return is_plain ? g_strdup(operand) : g_shell_quote(operand);
}
