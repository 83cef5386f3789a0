#include "record/record.h"

#include "record/launch/launch.h"
#include "record/recorder.h"

#include <fcntl.h>
#include <sys/wait.h>

static char *end_of(const struct launch *launch)
{
    if (launch->wait_status < 0)
        return g_strdup("the process that watched the command was killed");
    if (WIFSIGNALED(launch->wait_status))
        return g_strdup_printf("the command was ended by signal %d (%s)",
                               WTERMSIG(launch->wait_status),
                               g_strsignal(WTERMSIG(launch->wait_status)));
    return g_strdup_printf("the command exited with status %d", WEXITSTATUS(launch->wait_status));
}

static bool command_follow(struct recorder *recorder, const struct launch *launch, GError **error)
{
    while (!launch->has_ended && !recorder_due(recorder)) {
        if (!recorder_step(recorder, error))
            return false;
    }
    if (launch->leaves_descendants)
        recorder_warn(
            recorder,
            "Some of the command's descendants outlived it, and the recording ends without them.");
    g_autofree char *reason = launch->has_ended ? end_of(launch) : g_strdup(recorder_due(recorder));
    return recorder_finish(recorder, reason, error);
}

// An earlier recording gives way only now that there will be a new one.
static bool command_start(const struct command_job *job, struct launch *launch,
                          struct output_file *file, struct record_outcome *outcome, GError **error)
{
    outcome->exec_error = launch_start(launch);
    if (outcome->exec_error != 0)
        return fail_with(
            error, "cannot run %s: %s%s", job->command[0], g_strerror(outcome->exec_error),
            g_str_has_suffix(job->command[0], ".dll") ? "; put `dotnet` before it" : "");
    outcome->has_run = true;
    return output_file_publish(file, job->keeps_earlier_file, &outcome->names, error);
}

// A file of ours must not take the number of a closed stream, or messages would land in it.
static void closed_streams_reserve(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    close(fd);
}

bool record_command(const struct command_job *job, struct record_outcome *outcome, GError **error)
{
    *outcome = (struct record_outcome){0};
    closed_streams_reserve();
    g_autoptr(output_file) file = NULL;
    g_auto(scope) scope = {0};
    g_autoptr(recorder) recorder = NULL;
    struct diagnostic_port port;
    if (!recorder_new(job->options, SCOPE_COMMAND, &recorder, error) ||
        !output_file_create(job->path, &file, error) || !diagnostic_port_open(&port, error))
        return false;

    struct launch launch;
    bool is_recorded = launch_prepare(&launch, job->command, &port, error);
    if (is_recorded) {
        scope_init_command(&scope, job->command, launch.command_pid, launch.keeper_pid);
        is_recorded = recorder_start(recorder, &scope, port.fd, file, error) &&
                      command_start(job, &launch, file, outcome, error);
        if (is_recorded && recorder_fallback(recorder))
            job->notify(recorder_fallback(recorder));
        is_recorded = is_recorded && command_follow(recorder, &launch, error);
        g_clear_pointer(&recorder, recorder_free);
        launch_leave_port(&launch);
        if (outcome->has_run && !launch.has_ended) {
            job->notify(is_recorded ? "Recording has ended and the file is ready; the command "
                                      "is still running. Ctrl+C reaches it."
                                    : "Recording has failed; the command is still running.");
        }
        launch_finish(&launch);
        outcome->wait_status = launch.wait_status;
        outcome->was_interrupted = launch.was_interrupted;
    } else {
        diagnostic_port_remove(&port);
    }
    diagnostic_port_deinit(&port);
    return is_recorded;
}
