// Runs any view as a subcommand. Its options and its help come from the view's parameters.
#include "cli/commands.h"
#include "cli/output.h"
#include "import/import.h"

#include <signal.h>

enum output_format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_CSV
};

static struct choice format_choice(size_t index)
{
    static const char *const names[] = {"text", "json", "csv", NULL};
    return (struct choice){names[index]};
}

static const struct parameter format_parameter = {"format", PARAMETER_CHOICE, "FORMAT",
                                                  "How to print; text by default", format_choice};

// GOption would convert a string from the locale's encoding; a "file name" it leaves as it is.
struct option {
    const struct parameter *parameter;
    char **values;
    gboolean is_set; // of a flag
};

struct command_line {
    VECTOR(struct option) options;
    char **files;
    gboolean wants_help;
    GOptionContext *context;
};

typedef struct command_line command_line;

static void command_line_deinit(struct command_line *line)
{
    g_option_context_free(line->context);
    for (size_t i = 0; i < line->options.count; i++)
        g_strfreev(line->options.items[i].values);
    vector_deinit(&line->options);
    g_strfreev(line->files);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(command_line, command_line_deinit)

static void add_entry(struct command_line *line, GOptionEntry entry)
{
    g_option_context_add_main_entries(line->context, (GOptionEntry[]){entry, {NULL}}, NULL);
}

static void command_line_init(struct command_line *line, const struct view *view)
{
    line->context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(line->context, false);
    for (const struct parameter *parameter = view->parameters; parameter->name; parameter++)
        vector_push(&line->options, (struct option){parameter});
    for (const struct parameter *parameter = common_parameters; parameter->name; parameter++)
        vector_push(&line->options, (struct option){parameter});
    vector_push(&line->options, (struct option){&format_parameter});

    for (size_t i = 0; i < line->options.count; i++) {
        struct option *option = &line->options.items[i];
        const struct parameter *parameter = option->parameter;
        bool is_flag = parameter->type == PARAMETER_FLAG;
        add_entry(line, (GOptionEntry){
                            .long_name = parameter->name,
                            .arg = is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY,
                            .arg_data = is_flag ? (void *)&option->is_set : (void *)&option->values,
                            .description = parameter->summary,
                            .arg_description = parameter->placeholder,
                        });
    }
    add_entry(line, (GOptionEntry){"help", 'h', 0, G_OPTION_ARG_NONE, &line->wants_help,
                                   "Show this help"});
    add_entry(line, (GOptionEntry){G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
                                   (void *)&line->files, NULL, "FILE"});
}

static void describe_choices(GString *text, const struct parameter *parameter)
{
    g_string_append_printf(text, "%s:", parameter->placeholder);
    for (size_t i = 0; parameter->choice(i).name; i++) {
        struct choice choice = parameter->choice(i);
        if (choice.summary)
            g_string_append_printf(text, "\n  %-20s %s", choice.name, choice.summary);
        else
            g_string_append_printf(text, "%s%s", i == 0 ? "\n  " : " ", choice.name);
    }
    g_string_append(text, "\n\n");
}

static void print_help(struct command_line *line, const struct view *view)
{
    g_autoptr(GString) description = g_string_new(NULL);
    for (size_t i = 0; i < line->options.count; i++) {
        if (line->options.items[i].parameter->choice)
            describe_choices(description, line->options.items[i].parameter);
    }
    g_string_append(description, view->details ?: "");
    g_option_context_set_summary(line->context, view->summary);
    g_option_context_set_description(line->context, description->str);
    g_autofree char *help = g_option_context_get_help(line->context, false, NULL);
    puts(g_strchomp(help));
}

static bool fill_query(struct query *query, const struct command_line *line,
                       enum output_format *format, GError **error)
{
    double chosen_format = FORMAT_TEXT;
    for (size_t i = 0; i < line->options.count; i++) {
        const struct option *option = &line->options.items[i];
        const struct parameter *parameter = option->parameter;
        if (option->is_set && !query_set(query, parameter->name, "", error))
            return false;
        for (char **value = option->values; value && *value; value++) {
            if (parameter == &format_parameter
                    ? !argument_parse(parameter, *value, &chosen_format, error)
                    : !query_set(query, parameter->name, *value, error))
                return false;
        }
    }
    *format = (enum output_format)chosen_format;
    query->is_brief = *format == FORMAT_TEXT;
    if (!line->files || line->files[1])
        return fail_usage(error, "%s takes one trace file; see 'perfglass %s --help'",
                          query->view->name, query->view->name);
    return query_check(query, error);
}

static bool print_answer(const struct query *query, const char *path, enum output_format format,
                         FILE *out, GError **error)
{
    g_autoptr(trace) opened = NULL;
    g_autoptr(result) answer = NULL;
    if (!import_open(path, &opened, error) || !query_run(query, opened, &answer, error))
        return false;
    if (format == FORMAT_TEXT) {
        print_text(answer, path, terminal_of(out));
    } else if (format == FORMAT_JSON) {
        print_json(answer, out);
    } else {
        g_autoptr(GPtrArray) remarks = quality_remarks(&answer->quality, NULL);
        for (unsigned i = 0; i < remarks->len; i++)
            report_message("%s", (const char *)remarks->pdata[i]);
        print_csv(answer, out);
    }
    return true;
}

int view_command(const struct view *view, int argc, char **argv)
{
    // A reader that has seen enough ends us quietly, even if our parent ignores the signal.
    signal(SIGPIPE, SIG_DFL);
    g_autofree char *program = g_strconcat("perfglass ", view->name, NULL);
    g_set_prgname(program);

    g_autoptr(GError) error = NULL;
    g_auto(command_line) line = {0};
    command_line_init(&line, view);
    if (!g_option_context_parse(line.context, &argc, &argv, &error))
        return report_error(error);
    if (line.wants_help) {
        print_help(&line, view);
        return EXIT_DONE;
    }
    g_autoptr(query) asked = query_new(view);
    enum output_format format = FORMAT_TEXT;
    if (!fill_query(asked, &line, &format, &error) ||
        !print_answer(asked, line.files[0], format, stdout, &error))
        return report_error(error);
    return EXIT_DONE;
}

bool print_top_names(const char *path, unsigned count, FILE *out, GError **error)
{
    g_autoptr(query) asked = query_new(view_find("stacks"));
    g_autofree char *top = g_strdup_printf("%u", count);
    return query_set(asked, "top", top, error) &&
           print_answer(asked, path, FORMAT_TEXT, out, error);
}
