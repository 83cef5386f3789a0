#include "cli/perfview/reports.h"

#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/output_format.h"
#include "cli/perfview/gc_figures.h"
#include "cli/perfview/report_files.h"
#include "export/remarks.h"
#include "import/import.h"

#include <inttypes.h>
#include <signal.h>

// `pid` takes the place of --process, unless it is NULL.
static bool query_fill(struct query *query, const struct command_line *line, const char *pid,
                       GError **error)
{
    for (size_t i = 0; i < line->arguments.count; i++) {
        const struct argument *argument = &line->arguments.items[i];
        const char *name = argument->parameter->name;
        const char *text = pid && strcmp(name, "process") == 0 ? pid : argument->text;
        if (argument->parameter != format_parameters && !query_set(query, name, text, error))
            return false;
    }
    return query_check(query, error);
}

// Our --process takes every process of a name, and PerfView one of them. With only one, `pid` is
// left alone.
static bool process_choose(const char *name, const char *path, bool prefers_busiest, char **pid,
                           GError **error)
{
    g_autoptr(trace) opened = NULL;
    g_autoptr(query) census = query_new(view_find("info"));
    g_autoptr(result) processes = NULL;
    if (!query_set(census, "process", name, error) || !import_open(path, &opened, error) ||
        !query_run(census, opened, &processes, error))
        return false;
    if (processes->row_count < 2)
        return true;
    result_sort(processes, result_column(processes, prefers_busiest ? "cpu_ms" : "start_ms"),
                !prefers_busiest);
    g_autofree struct value *values = g_new(struct value, processes->columns.count);
    result_read_row(processes, 0, values);
    *pid = g_strdup_printf("%" PRIu64, values[result_column(processes, "pid")].integer);
    report_message("%zu processes are named %s; as in PerfView, this is of the %s, pid %s",
                   processes->row_count, name, prefers_busiest ? "busiest" : "last", *pid);
    return true;
}

static bool query_prepare(struct query *asked, const struct translation *translation,
                          const struct command_line *line, GError **error)
{
    enum verb_action action = translation->line.verb.action;
    bool is_printed = action == ACTION_GC_FIGURES;
    asked->is_brief = is_printed && command_line_choice(line, "format") == FORMAT_TEXT;
    if (!is_printed && (command_line_find(line, "view") || command_line_find(line, "format")))
        return fail_usage(error, "%s takes neither --view nor --format; 'perfglass %s' does",
                          translation->line.verb.word, asked->view->name);
    if (!query_check_file_count(asked, g_strv_length(line->operands), error))
        return false;
    if (action == ACTION_JIT_FILES && !command_line_find(line, "sort") &&
        !query_set(asked, "sort", "start_ms", error))
        return false;
    const char *process = command_line_text(line, "process");
    g_autofree char *pid = NULL;
    if (action == ACTION_CPU_FILE && process &&
        !typed_line_has_option(&translation->line, "--process") &&
        !process_choose(process, line->operands[0], translation->prefers_busiest, &pid, error))
        return false;
    return query_fill(asked, line, pid, error);
}

static void warnings_tell(const struct result *answer)
{
    unsigned count = 0;
    g_autoptr(GPtrArray) remarks = quality_remarks(&answer->quality, &count);
    for (unsigned i = 0; i < count; i++)
        report_message("%s", (const char *)remarks->pdata[i]);
}

static bool answer_use(const struct verb *verb, struct result *answer, const char *path,
                       enum output_format format, GError **error)
{
    if (verb->action == ACTION_CHECK_FILE) {
        warnings_tell(answer);
        report_message("%s opens as it is, also on another machine, so there is nothing to %s",
                       path, verb->word);
        return true;
    }
    if (verb->action == ACTION_GC_FIGURES) {
        if (!print_result(answer, path, format, stdout, error))
            return false;
        if (format == FORMAT_TEXT)
            gc_figures_print(answer, stdout);
    } else if (!answer->quality.not_recorded) {
        warnings_tell(answer);
        return report_files_write(verb->action, answer, path, error);
    }
    // A script that tests the figures must not pass because there are none.
    return !answer->quality.not_recorded ||
           fail_with(error, "%s: %s", path, answer->quality.not_recorded);
}

static bool report_make(const struct translation *translation, const struct view *view,
                        const struct command_line *line, GError **error)
{
    // An option without its value has taken the file for one.
    if (!line->operands)
        return fail_usage(error, "%s needs a file", translation->line.verb.word);
    g_autoptr(query) asked = query_new(view);
    g_autoptr(trace) opened = NULL;
    g_autoptr(result) answer = NULL;
    return query_prepare(asked, translation, line, error) &&
           import_open(line->operands[0], &opened, error) &&
           query_run(asked, opened, &answer, error) &&
           answer_use(&translation->line.verb, answer, line->operands[0],
                      command_line_choice(line, "format"), error);
}

int report_command(const struct translation *translation, int argc, char **argv)
{
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    const struct view *view = view_find(argv[0]);
    const struct parameter *tables[] = {view->parameters, view_common_parameters(view),
                                        format_parameters, NULL};
    struct command_description command = {view->name, "FILE", view->summary, view->details, tables};
    g_autoptr(GError) error = NULL;
    g_auto(command_line) line = {0};
    if (!command_line_parse(&line, &command, argc, argv, &error) ||
        !(line.has_shown_help || report_make(translation, view, &line, &error)))
        return report_error(error);
    return EXIT_DONE;
}
