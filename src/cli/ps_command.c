// `perfglass ps`: the .NET processes.
#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/output_format.h"
#include "record/attach/dotnet_process.h"
#include "record/attach/runtime_version.h"

#include <signal.h>

static const struct command_description description = {
    .name = "ps",
    .summary = "List the .NET processes",
    .details = "It reads only /proc, and asks no process anything. Only root can read the\n"
               "version of another user's runtime.",
    .tables = (const struct parameter *const[]){format_parameters, NULL},
};

static const struct column columns[] = {
    {"pid", "PID", COLUMN_ID},
    {"user", "User", COLUMN_TEXT, 2},
    {"name", "Name", COLUMN_TEXT},
    {"runtime", ".NET", COLUMN_TEXT, 3},
    {"resident_bytes", "Resident MB", COLUMN_MEGABYTES, 1},
    {"command", "Command", COLUMN_TEXT},
};

static struct result *result_of(const GPtrArray *processes)
{
    struct result *result = result_new();
    result->title = ".NET processes";
    result_add_fact(result, "count", "Processes", COLUMN_COUNT, integer_value(processes->len));
    result_add_columns(result, columns, G_N_ELEMENTS(columns));
    result->main_column = result_column(result, "command");
    for (unsigned i = 0; i < processes->len; i++) {
        const struct dotnet_process *process = processes->pdata[i];
        g_autofree char *user = dotnet_process_user(process);
        g_autofree char *version = runtime_version_of(process->pid);
        result_copy_row(result, (const struct value[]){
                                    integer_value(process->pid),
                                    text_value(user),
                                    text_value(process->name),
                                    version ? text_value(version) : UNDEFINED,
                                    integer_value(process->resident_bytes),
                                    text_value(process->command_line),
                                });
    }
    return result;
}

static bool list_print(const struct command_line *line, GError **error)
{
    if (line->operands)
        return fail_usage(error, "ps takes only options; see 'perfglass ps --help'");
    g_autoptr(GPtrArray) processes = dotnet_process_list();
    g_autoptr(result) list = result_of(processes);
    return print_result(list, g_get_host_name(), command_line_choice(line, "format"), stdout,
                        error);
}

int ps_command(int argc, char **argv)
{
    signal(SIGPIPE, SIG_DFL);
    g_autoptr(GError) error = NULL;
    g_auto(command_line) line = {0};
    bool is_done = command_line_parse(&line, &description, argc, argv, &error) &&
                   (line.has_shown_help || list_print(&line, &error));
    return is_done ? EXIT_DONE : report_error(error);
}
