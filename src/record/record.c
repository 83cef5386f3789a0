#include "record/record.h"

#include "record/control/control_server.h"
#include "record/launch/launch.h"
#include "record/recorder.h"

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

static bool command_follow(struct recorder *recorder, const struct launch *launch,
                           struct output_file *file, struct control_server *control,
                           struct record_outcome *outcome, GError **error)
{
    control->recorder = recorder;
    control_server_set_path(control, outcome->names.path);
    while (!launch->has_ended && !recorder_due(recorder) && !control->ending) {
        if (!recorder_step(recorder, error))
            return false;
    }
    control->recorder = NULL;
    if (control->ending == CONTROL_ABORT) {
        recorder_abandon(recorder, outcome->names.path);
        control_server_set_path(control, NULL);
        outcome->was_aborted = true;
        return true;
    }
    if (launch->leaves_descendants)
        recorder_warn(
            recorder,
            "Some of the command's descendants outlived it, and the recording ends without them.");
    g_autofree char *reason =
        launch->has_ended ? end_of(launch) : g_strdup(recorder_due(recorder) ?: STOPPED_ON_REQUEST);
    if (!output_file_find_again(file, &outcome->names.path, error))
        return false;
    control_server_set_path(control, outcome->names.path);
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

static bool launch_record(const struct command_job *job, struct recorder *recorder,
                          struct launch *launch, struct output_file *file,
                          struct record_outcome *outcome, GError **error)
{
    struct control_server control = {0};
    GError *failure = NULL;
    if (control_server_open(&control, job->session, RUN_SESSION_PREFIX, &failure) &&
        command_start(job, launch, file, outcome, &failure)) {
        if (recorder_notice(recorder))
            job->notify(recorder_notice(recorder));
        command_follow(recorder, launch, file, &control, outcome, &failure);
    }
    control_server_close(&control, failure);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

bool record_command(const struct command_job *job, struct record_outcome *outcome, GError **error)
{
    *outcome = (struct record_outcome){0};
    g_autoptr(output_file) file = NULL;
    g_auto(scope) scope = {0};
    g_autoptr(recorder) recorder = NULL;
    struct diagnostic_port port;
    if (!recorder_new(job->options, &recorder, error) ||
        !output_file_create(job->path, &file, error) ||
        !output_file_check_name(file, job->keeps_earlier_file, error) ||
        !diagnostic_port_open(&port, error))
        return false;

    struct launch launch;
    bool is_recorded = launch_prepare(&launch, job->command, &port, error);
    if (is_recorded) {
        scope_init_command(&scope, job->command, launch.command_pid, launch.keeper_pid);
        is_recorded = recorder_start(recorder, &scope, port.fd, file, error) &&
                      launch_record(job, recorder, &launch, file, outcome, error);
        g_clear_pointer(&recorder, recorder_free);
        launch_leave_port(&launch);
        if (outcome->has_run && !outcome->was_aborted && !launch.has_ended) {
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
