#include "cli/process_command.h"

#include "cli/commands.h"
#include "cli/output_format.h"
#include "record/attach/runtime_version.h"

#include <signal.h>

enum {
    DEFAULT_TIMEOUT_MS = 10000
};

static const struct parameter shared_parameters[] = {
    {"timeout", PARAMETER_NUMBER, "SECONDS", "Give up on a silent process then; 10 by default"},
    {NULL},
};

static void job_deinit(struct process_job *job)
{
    g_clear_pointer(&job->client, runtime_client_free);
    g_clear_pointer(&job->process, dotnet_process_free);
    result_free(job->result);
    command_line_deinit(&job->line);
}

// CSV has no place for a summary.
static void facts_copy_to_row(struct result *result)
{
    g_autofree struct value *values = g_new(struct value, result->summary.count);
    for (size_t i = 0; i < result->summary.count; i++) {
        result_add_columns(result, &result->summary.items[i].column, 1);
        values[i] = result->summary.items[i].value;
    }
    result_add_values(result, values, result->summary.count);
}

static bool job_run(const struct process_command *command, const char *name,
                    struct process_job *job, GError **error)
{
    char **operands = job->line.operands;
    if (operands && operands[1] && command->parameters)
        return fail_usage(error, "%s takes one process; -o names the file", name);
    if (!operands || operands[1])
        return fail_usage(error, "%s takes one process, by pid or name; 'perfglass ps' lists them",
                          name);
    if (!command_line_number(&job->line, "timeout", (struct range){0.1, 1e6}, 1000,
                             &job->timeout_ms, error) ||
        !dotnet_process_find(operands[0], &job->process, error) ||
        !runtime_client_open(job->process, job->timeout_ms, &job->client, error))
        return false;
    result_add_fact(job->result, "pid", NULL, COLUMN_ID, integer_value(job->process->pid));
    result_add_fact(job->result, "name", NULL, COLUMN_TEXT, text_value(job->process->name));
    if (!command->run(job, error))
        return false;
    enum output_format format = command_line_choice(&job->line, "format");
    if (format == FORMAT_CSV)
        facts_copy_to_row(job->result);
    if (!print_result(job->result, job->process->label, format, stdout, error))
        return false;
    if (job->next && format == FORMAT_TEXT && fflush(stdout) == 0)
        report_message("next: %s", job->next);
    return true;
}

int process_command_run(const struct process_command *command, int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); // so that too large a file is an error with a message
    const struct parameter *tables[] = {command->parameters, shared_parameters, format_parameters,
                                        NULL};
    struct command_description description = {argv[0], "PID|NAME", command->summary,
                                              command->details, tables + !command->parameters};
    struct process_job job = {.timeout_ms = DEFAULT_TIMEOUT_MS, .result = result_new()};
    job.result->shape = SHAPE_DETAILS;
    g_autoptr(GError) error = NULL;
    bool is_done = command_line_parse(&job.line, &description, argc, argv, &error) &&
                   (job.line.has_shown_help || job_run(command, description.name, &job, &error));
    job_deinit(&job);
    return is_done ? EXIT_DONE : report_error(error);
}

const char *process_job_output(const struct process_job *job)
{
    const struct argument *output = command_line_find(&job->line, "output");
    return output ? output->text : NULL;
}

void process_job_add_pause(struct process_job *job, int64_t pause_ns)
{
    result_add_fact(job->result, "pause_ms", "Pause", COLUMN_MS,
                    pause_ns > 0 ? ms_value(pause_ns) : NOT_RECORDED);
    if (runtime_collects_at_stops(job->process->pid))
        result_add_note(job->result, "Before version 10, .NET collects again at the end. That "
                                     "pause is not measured, and may be as long.");
}
