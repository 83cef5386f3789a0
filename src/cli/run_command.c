// `perfglass run`: records a command, then says where its CPU went.
#include "cli/closed_streams.h"
#include "cli/commands.h"
#include "cli/recording_options.h"
#include "cli/recording_summary.h"
#include "record/probes/help.h"
#include "record/record.h"
#include "record/trigger/help.h"

#include <errno.h>
#include <sys/wait.h>

// As a shell has them.
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_BY_SIGNAL = 128
};

static const struct command_description description = {
    .name = "run",
    .operands = "-- COMMAND [ARGUMENT...]",
    .summary = "Record a command and its children, then print a summary on stderr",
    .details = TRIGGERS_HELP
    "\n" KERNEL_EVENTS_HELP "\n"
    "The command keeps its input, output and signals, and its exit status is ours.\n"
    "If the recording stops first, the command runs on.\n"
    "Without -o, an earlier " DEFAULT_RECORDING_PATH " is kept as trace.N.nettrace.",
    .tables = (const struct parameter *const[]){recording_parameters, trigger_parameters, NULL},
    .operands_are_command = true,
};

static void notify(const char *sentence)
{
    report_message("%s", sentence);
}

static bool job_fill(struct command_job *job, struct record_options *options,
                     struct command_line *line, GError **error)
{
    if (!line->operands)
        return fail_usage(error, "run needs a command, as in 'perfglass run -- dotnet app.dll'");
    const char *output = command_line_text(line, "output");
    *job = (struct command_job){
        .command = (const char *const *)line->operands,
        .path = output ?: DEFAULT_RECORDING_PATH,
        .keeps_earlier_file = !output,
        .options = options,
        .session = command_line_text(line, "session"),
        .notify = notify,
    };
    return recording_options_fill(options, line, error);
}

static int status_of(const struct record_outcome *outcome)
{
    if (outcome->exec_error != 0)
        return outcome->exec_error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    if (!outcome->has_run || outcome->wait_status < 0)
        return EXIT_FAILED;
    return WIFSIGNALED(outcome->wait_status) ? EXIT_BY_SIGNAL + WTERMSIG(outcome->wait_status)
                                             : WEXITSTATUS(outcome->wait_status);
}

static bool print_summary(const struct record_options *options,
                          const struct record_outcome *outcome, GError **error)
{
    if (outcome->was_aborted)
        report_message("the recording was aborted, and %s is removed", outcome->names.path);
    else if (!recording_summary_print(options, outcome->names.path, error))
        return false;
    if (outcome->wait_status > 0 && WIFSIGNALED(outcome->wait_status))
        report_message("the command was ended by signal %d (%s)", WTERMSIG(outcome->wait_status),
                       g_strsignal(WTERMSIG(outcome->wait_status)));
    else if (outcome->wait_status > 0)
        report_message("the command exited with status %d", WEXITSTATUS(outcome->wait_status));
    return true;
}

// A shell leaves a loop at Ctrl+C only if the command in it died of the signal.
static int end_as_interrupted(void)
{
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
    raise(SIGINT);
    return EXIT_BY_SIGNAL + SIGINT;
}

int run_command(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_auto(command_line) line = {0};
    struct record_options options;
    struct command_job job;
    if (!command_line_parse(&line, &description, argc, argv, &error))
        return report_error(error);
    if (line.has_shown_help)
        return EXIT_DONE;
    if (!job_fill(&job, &options, &line, &error))
        return report_error(error);

    closed_streams_reserve();
    struct record_outcome outcome;
    bool is_recorded = record_command(&job, &outcome, &error);
    g_autofree char *path G_GNUC_UNUSED = outcome.names.path;
    g_autofree char *earlier_path = outcome.names.earlier_path;
    if (earlier_path)
        report_message("the earlier %s is now %s", job.path, earlier_path);
    int status = status_of(&outcome);
    if (is_recorded && print_summary(&options, &outcome, &error))
        return outcome.was_interrupted && status == EXIT_BY_SIGNAL + SIGINT ? end_as_interrupted()
                                                                            : status;
    // A failed recording must not look like success, nor hide the command's own failure.
    int failure = report_error(error);
    return outcome.exec_error != 0 || (outcome.has_run && status != EXIT_DONE) ? status : failure;
}
