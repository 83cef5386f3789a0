// `perfglass run`: records a command, then says where its CPU went.
#include "cli/command_line.h"
#include "cli/commands.h"
#include "record/record.h"

#include <errno.h>
#include <sys/wait.h>

#define DEFAULT_PATH "trace.nettrace"

enum {
    SUMMARY_ROWS = 10
};

// As a shell has them.
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_BY_SIGNAL = 128
};

static struct choice profile_choice(size_t index)
{
    return (struct choice){profiles[index].name, profiles[index].summary};
}

static struct choice sampler_choice(size_t index)
{
    static const struct choice choices[] = {
        [SAMPLER_AUTO] = {"auto", "the kernel's, or the runtime's where that is denied"},
        [SAMPLER_KERNEL] = {"kernel", "perf_event: true CPU time in all code, or an error"},
        [SAMPLER_RUNTIME] = {"runtime", ".NET's own: wall-clock time of managed threads"},
        {NULL},
    };
    return choices[index];
}

static const struct parameter parameters[] = {
    {"output", PARAMETER_TEXT, "FILE", "Where to record; " DEFAULT_PATH " by default",
     .letter = 'o'},
    {"profile", PARAMETER_CHOICE, "PROFILE", "What to record", profile_choice},
    {"thread-time", PARAMETER_FLAG, NULL, "Also record waits, wake-ups and tasks; slower"},
    {"providers", PARAMETER_TEXT, "SPEC", "Also these: NAME:KEYWORDS:LEVEL:Key=Value", NULL, true},
    {"counters", PARAMETER_TEXT, "NAMES", "Also these EventSources' or meters' counters", NULL,
     true},
    {"duration", PARAMETER_NUMBER, "SECONDS", "Stop recording then; the command runs on"},
    {"interval", PARAMETER_NUMBER, "MS", "CPU time between samples; 1 by default"},
    {"sampler", PARAMETER_CHOICE, "SAMPLER", "Whose samples to take", sampler_choice},
    {"segment-mb", PARAMETER_NUMBER, "N", "Repeat the names every N MB; 64 by default"},
    {NULL},
};

static const struct command_description description = {
    .name = "run",
    .operands = "-- COMMAND [ARGUMENT...]",
    .summary = "Record a command and its children, then print a summary on stderr",
    .details = "The command keeps its input, output and signals, and its exit status is ours.\n"
               "Without -o, an earlier " DEFAULT_PATH " is kept as trace.N.nettrace.",
    .tables = (const struct parameter *const[]){parameters, NULL},
    .operands_are_command = true,
};

// Ends with NULL.
static const char *const *texts_of(struct command_line *line, const char *name)
{
    const char **texts = arena_new(&line->arena, const char *, line->arguments.count + 1),
               **next = texts;
    for (size_t i = 0; i < line->arguments.count; i++) {
        if (strcmp(line->arguments.items[i].parameter->name, name) == 0)
            *next++ = line->arguments.items[i].text;
    }
    return texts;
}

static void notify(const char *sentence)
{
    report_message("%s", sentence);
}

static bool fill_options(struct record_options *options, struct command_line *line, GError **error)
{
    if (!line->operands)
        return fail_usage(error, "run needs a command, as in 'perfglass run -- dotnet app.dll'");
    const struct argument *output = command_line_find(line, "output");
    *options = (struct record_options){
        .command = (const char *const *)line->operands,
        .path = output ? output->text : DEFAULT_PATH,
        .keeps_earlier_file = !output,
        .profile = &profiles[command_line_choice(line, "profile")],
        .providers = texts_of(line, "providers"),
        .counters = texts_of(line, "counters"),
        .has_thread_time = command_line_find(line, "thread-time"),
        .sampler = command_line_choice(line, "sampler"),
        .interval_ns = NS_PER_MS,
        .segment_bytes = 64000000,
        .notify = notify,
    };
    if (options->has_thread_time && !options->profile->has_stacks)
        return fail_usage(error, "--profile %s has no stacks for --thread-time",
                          options->profile->name);
    if (options->sampler == SAMPLER_RUNTIME && command_line_find(line, "interval"))
        return fail_usage(error, "--interval does not apply to the runtime's sampler");
    return command_line_number(line, "interval", (struct range){0.1, 1000}, NS_PER_MS,
                               &options->interval_ns, error) &&
           command_line_number(line, "duration", (struct range){0.001, 4e6}, 1e9,
                               &options->duration_ns, error) &&
           command_line_number(line, "segment-mb", (struct range){0.001, 1e6}, 1e6,
                               &options->segment_bytes, error);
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
    const char *path = outcome->names.path;
    bool is_about_gc = g_str_has_prefix(options->profile->name, "gc");
    if (!print_top_rows(is_about_gc ? "gc" : "stacks", path, SUMMARY_ROWS, stderr, error))
        return false;
    g_autofree char *word = path_as_word(path);
    const char *source = options->has_thread_time ? " --source thread-time"
                         : is_about_gc            ? " --source alloc"
                                                  : "";
    if (options->profile->has_stacks)
        report_message("next: perfglass stacks %s%s --view tree --preset my-code", word, source);
    if (options->profile->has_requests)
        report_message(
            "for .NET also: perfglass locks, requests, gc, jit; stacks --source alloc, exceptions");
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
    if (!command_line_parse(&line, &description, argc, argv, &error))
        return report_error(error);
    if (line.has_shown_help)
        return EXIT_DONE;
    if (!fill_options(&options, &line, &error))
        return report_error(error);

    struct record_outcome outcome;
    bool is_recorded = record_command(&options, &outcome, &error);
    g_autofree char *path G_GNUC_UNUSED = outcome.names.path;
    g_autofree char *earlier_path = outcome.names.earlier_path;
    if (earlier_path)
        report_message("the earlier %s is now %s", options.path, earlier_path);
    int status = status_of(&outcome);
    if (is_recorded && print_summary(&options, &outcome, &error))
        return outcome.was_interrupted && status == EXIT_BY_SIGNAL + SIGINT ? end_as_interrupted()
                                                                            : status;
    // A failed recording must not look like success, nor hide the command's own failure.
    int failure = report_error(error);
    return outcome.exec_error != 0 || (outcome.has_run && status != EXIT_DONE) ? status : failure;
}
