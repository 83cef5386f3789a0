// Runs any view as a subcommand. Its options and its help come from the view's parameters.
#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/output_format.h"
#include "import/import.h"

#include <signal.h>

static bool fill_query(struct query *query, const struct command_line *line,
                       enum output_format *format, GError **error)
{
    for (size_t i = 0; i < line->arguments.count; i++) {
        const struct argument *argument = &line->arguments.items[i];
        if (argument->parameter == format_parameters)
            *format = (enum output_format)argument->number;
        else if (!query_set(query, argument->parameter->name, argument->text, error))
            return false;
    }
    query->is_brief = *format == FORMAT_TEXT;
    unsigned count = line->operands ? g_strv_length(line->operands) : 0;
    return query_check_file_count(query, count, error) && query_check(query, error);
}

// Gives the last path, which is the one to run on; NULL on failure.
static const char *open_earlier(struct query *query, char **paths, GError **error)
{
    for (; paths[1]; paths++) {
        g_autoptr(trace) opened = NULL;
        if (!import_open(*paths, &opened, error))
            return NULL;
        query_add_earlier(query, opened, NULL);
    }
    return *paths;
}

static bool print_answer(const struct query *query, const char *path, enum output_format format,
                         FILE *out, GError **error)
{
    g_autoptr(trace) opened = NULL;
    g_autoptr(result) answer = NULL;
    if (!import_open(path, &opened, error) || !query_run(query, opened, &answer, error))
        return false;
    return print_result(answer, path, format, out, error);
}

int view_command(const struct view *view, int argc, char **argv)
{
    // A reader that has seen enough ends us quietly, even if our parent ignores the signal.
    signal(SIGPIPE, SIG_DFL);
    const struct parameter *tables[] = {view->parameters, view_common_parameters(view),
                                        format_parameters, NULL};
    struct command_description command = {view->name,
                                          view->compares ? "BASE [FILE...] TEST" : "FILE",
                                          view->summary, view->details, tables};

    g_autoptr(GError) error = NULL;
    g_auto(command_line) line = {0};
    if (!command_line_parse(&line, &command, argc, argv, &error))
        return report_error(error);
    if (line.has_shown_help)
        return EXIT_DONE;
    g_autoptr(query) asked = query_new(view);
    enum output_format format = FORMAT_TEXT;
    const char *path = NULL;
    if (!fill_query(asked, &line, &format, &error) ||
        !(path = open_earlier(asked, line.operands, &error)) ||
        !print_answer(asked, path, format, stdout, &error))
        return report_error(error);
    return EXIT_DONE;
}

bool print_top_rows(const char *view, const char *path, unsigned count, FILE *out, GError **error)
{
    g_autoptr(query) asked = query_new(view_find(view));
    asked->is_brief = true;
    g_autofree char *top = g_strdup_printf("%u", count);
    return query_set(asked, "top", top, error) &&
           print_answer(asked, path, FORMAT_TEXT, out, error);
}
