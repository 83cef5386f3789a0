// `perfglass collect` and `start`: record what is already running, in front or in the background.
#include "cli/background.h"
#include "cli/closed_streams.h"
#include "cli/commands.h"
#include "cli/recording_options.h"
#include "cli/recording_summary.h"
#include "cli/status_line.h"
#include "record/collect/collect.h"
#include "record/probes/help.h"
#include "record/trigger/help.h"

enum {
    DEFAULT_RING_BYTES = 500000000
};

static const struct parameter target_parameters[] = {
    {"pid", PARAMETER_TEXT, "N", "Record this process and its descendants", NULL, true, 'p'},
    {"process", PARAMETER_TEXT, "NAME", "The same for every process of this name", NULL, true},
    {"cgroup", PARAMETER_TEXT, "DIR", "Record all that runs in this cgroup"},
    {"all", PARAMETER_FLAG, NULL, "Record the whole machine; the default"},
    {NULL},
};

static const struct parameter round_parameters[] = {
    {"start-on", PARAMETER_TEXT, "TRIGGER", "Record only once any of these holds", NULL, true},
    {"repeat", PARAMETER_COUNT, "N", "Make N recordings: NAME, NAME.1 ..."},
    {"snapshot-at-stop", PARAMETER_FLAG, NULL, "Then save a heap snapshot as NAME.gcdump"},
    {"stop-command", PARAMETER_TEXT, "COMMAND", "Then run this, with the file's path as $1"},
    {NULL},
};

static const struct parameter *const tables[] = {target_parameters, recording_parameters,
                                                 trigger_parameters, round_parameters, NULL};

#define DETAILS                                                                                    \
    TRIGGERS_HELP "\n" KERNEL_EVENTS_HELP "\n"                                                     \
                  "Without --duration or --ring-mb, the newest 500 MB are kept.\n"                 \
                  "Without -o, an earlier " DEFAULT_RECORDING_PATH " is kept as trace.N.nettrace."

static const struct command_description collect_description = {
    .name = "collect",
    .summary = "Record what is already running, until Ctrl+C, a duration or a trigger",
    .details = DETAILS,
    .tables = tables,
};

static const struct command_description start_description = {
    .name = "start",
    .summary = "Record as collect does, but in the background, until 'perfglass stop'",
    .details = DETAILS,
    .tables = tables,
};

struct collector {
    struct command_line line;
    struct record_options options;
    struct collect_job job;
    const char *session; // or NULL
    bool is_in_background;
    struct background background;
};

static void notify(void *state G_GNUC_UNUSED, const char *sentence)
{
    status_line_show("");
    report_message("%s", sentence);
}

static void show_status(void *state, const char *status)
{
    const struct collector *collector = state;
    g_autofree char *text = g_strconcat(status, "; Ctrl+C stops", NULL);
    if (!collector->is_in_background)
        status_line_show(text);
}

static void on_ready(void *state, const char *news)
{
    struct collector *collector = state;
    if (!collector->is_in_background)
        return;
    bool is_default = strcmp(collector->session, DEFAULT_SESSION) == 0;
    report_message("'perfglass stop%s%s' ends it", is_default ? "" : " --session ",
                   is_default ? "" : collector->session);
    background_leave(&collector->background);
    report_message("%s", news); // for the log
}

static bool target_fill(struct scope_wish *target, struct command_line *line, GError **error)
{
    *target =
        (struct scope_wish){command_line_texts(line, "pid"), command_line_texts(line, "process"),
                            command_line_text(line, "cgroup")};
    if (line->operands)
        return fail_usage(
            error,
            "'%s' is not an option; --pid, --process and --cgroup say what to record, and -o where",
            line->operands[0]);
    int kinds = (target->pids[0] || target->names[0]) + (target->cgroup != NULL) +
                (command_line_find(line, "all") != NULL);
    if (kinds > 1 || (target->cgroup && command_line_texts(line, "cgroup")[1]))
        return fail_usage(error, "record either processes, or one --cgroup, or --all");
    return true;
}

static bool job_fill(struct collector *collector, GError **error)
{
    struct command_line *line = &collector->line;
    struct record_options *options = &collector->options;
    struct collect_job *job = &collector->job;
    const char *output = command_line_text(line, "output");
    *job = (struct collect_job){
        .path = output ?: DEFAULT_RECORDING_PATH,
        .keeps_earlier_file = !output,
        .options = options,
        .start_triggers = command_line_texts(line, "start-on"),
        .rounds = 1,
        .takes_snapshot = command_line_find(line, "snapshot-at-stop"),
        .stop_command = command_line_text(line, "stop-command"),
        .listener = {notify, show_status, on_ready, collector},
    };
    collector->session = command_line_text(line, "session")
                             ?: collector->is_in_background ? DEFAULT_SESSION
                                                            : NULL;
    if (!target_fill(&job->target, line, error) || !recording_options_fill(options, line, error) ||
        !command_line_number(line, "repeat", (struct range){1, 1e6}, 1, &job->rounds, error))
        return false;
    options->is_ring_assumed = options->duration_ns == 0 && !command_line_find(line, "ring-mb");
    if (options->is_ring_assumed)
        options->ring_bytes = DEFAULT_RING_BYTES;
    return job->rounds == 1 || options->duration_ns > 0 || options->triggers[0] ||
           fail_usage(error, "--repeat needs --stop-on or --duration, to end each recording");
}

static int collector_run(struct collector *collector)
{
    g_autoptr(GError) error = NULL;
    struct control_server control = {0};
    bool is_done = control_server_open(&control, collector->session, "collect-", &error) &&
                   (!collector->is_in_background ||
                    background_open_log(&collector->background, collector->session, &error)) &&
                   collect_run(&collector->job, &control, &error);
    status_line_show("");
    int status = is_done ? EXIT_DONE : report_error(error);
    // The file is whole, even if it holds nothing to summarize.
    g_autoptr(GError) lack = NULL;
    if (is_done && control.path &&
        !recording_summary_print(&collector->options, control.path, &lack))
        report_error(lack);
    if (collector->is_in_background)
        background_end(&collector->background, !is_done);
    control_server_close(&control, error);
    return status;
}

static int collector_main(const struct command_description *description, int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    struct collector collector = {.is_in_background = description == &start_description};
    int status = EXIT_DONE;
    closed_streams_reserve();
    if (!command_line_parse(&collector.line, description, argc, argv, &error) ||
        (!collector.line.has_shown_help && !job_fill(&collector, &error)))
        status = report_error(error);
    else if (!collector.line.has_shown_help &&
             (!collector.is_in_background || (status = background_fork(&collector.background)) < 0))
        status = collector_run(&collector);
    command_line_deinit(&collector.line);
    return status;
}

int collect_command(int argc, char **argv)
{
    return collector_main(&collect_description, argc, argv);
}

int start_command(int argc, char **argv)
{
    return collector_main(&start_description, argc, argv);
}
