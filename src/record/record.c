#include "record/record.h"

#include "model/ids.h"
#include "record/clock.h"
#include "record/launch/launch.h"
#include "record/runtime/runtime_source.h"
#include "record/sampler_choice.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum {
    WRITE_EVERY_MS = 250
};

// How long an event waits for older ones from other sources. A runtime is about 100 ms behind.
#define HOLD_NS (600 * (int64_t)NS_PER_MS)

struct recorder {
    const struct record_options *options;
    struct launch *launch;
    struct session_plan plan;
    struct process_table processes;
    struct recording recording;
    struct kernel_source *kernel; // NULL with the runtime's sampler
    struct runtime_source *runtimes;
    bool is_write_due, is_time_up;
};

static gboolean flag_set(void *flag)
{
    *(bool *)flag = true;
    return G_SOURCE_CONTINUE;
}

// Waits for something to happen, handles it, and writes what is old enough.
static bool recorder_step(struct recorder *recorder, GError **error)
{
    g_main_context_iteration(NULL, true);
    if (!recorder->is_write_due && !recording_is_full(&recorder->recording))
        return true;
    recorder->is_write_due = false;
    int64_t until_ns = MIN(clock_now_ns() - HOLD_NS, runtime_source_horizon_ns(recorder->runtimes));
    if (recorder->kernel)
        kernel_source_settle(recorder->kernel, until_ns);
    return recording_write(&recorder->recording, until_ns, error);
}

static char *stop_reason(const struct launch *launch)
{
    if (!launch->has_ended)
        return g_strdup("the duration was reached");
    if (launch->wait_status < 0)
        return g_strdup("the process that watched the command was killed");
    if (WIFSIGNALED(launch->wait_status))
        return g_strdup_printf("the command was ended by signal %d (%s)",
                               WTERMSIG(launch->wait_status),
                               g_strsignal(WTERMSIG(launch->wait_status)));
    return g_strdup_printf("the command exited with status %d", WEXITSTATUS(launch->wait_status));
}

// A runtime takes any name without complaint.
static void silent_providers_warn(struct recorder *recorder)
{
    const struct provider_specs *specs = recorder->plan.specs;
    const struct segment *segment = &recorder->recording.segment;
    for (size_t i = 0; i < specs->specs.count; i++) {
        const char *name = specs->specs.items[i].provider.name;
        bool is_silent = specs->specs.items[i].wants_events;
        for (size_t k = 0; is_silent && k < segment->types.count; k++)
            is_silent = strcmp(segment->types.items[k]->metadata.provider, name) != 0;
        if (is_silent)
            warnings_add(&recorder->recording.warnings,
                         "The provider %s gave no events. If it should have, check its name, in "
                         "which letter case counts, its keywords and its level.",
                         name);
    }
}

static bool recorder_stop(struct recorder *recorder, GError **error)
{
    g_autofree char *reason = stop_reason(recorder->launch);
    if (recorder->launch->leaves_descendants)
        warnings_add(
            &recorder->recording.warnings,
            "Some of the command's descendants outlived it, and the recording ends without them.");
    if (recorder->kernel)
        kernel_source_stop(recorder->kernel);
    runtime_source_stop(recorder->runtimes);
    while (!runtime_source_is_done(recorder->runtimes)) {
        if (!recorder_step(recorder, error))
            return false;
    }
    if (recorder->kernel)
        kernel_source_settle(recorder->kernel, INT64_MAX);
    silent_providers_warn(recorder);

    g_autofree char *name = g_path_get_basename(recorder->options->command[0]);
    struct live_process *command = live_process_new(recorder->launch->command_pid, name);
    live_process_set_arguments(command, recorder->options->command);
    bool is_written = recording_finish(&recorder->recording, command, reason, error);
    live_process_unref(command);
    return is_written;
}

static bool recorder_run(struct recorder *recorder, GError **error)
{
    const struct record_options *options = recorder->options;
    unsigned write_timer = g_timeout_add(WRITE_EVERY_MS, flag_set, &recorder->is_write_due);
    unsigned stop_timer = 0;
    if (options->duration_ns > 0)
        stop_timer =
            g_timeout_add(options->duration_ns / NS_PER_MS, flag_set, &recorder->is_time_up);

    bool is_well = true;
    while (is_well && !recorder->launch->has_ended && !recorder->is_time_up)
        is_well = recorder_step(recorder, error);
    g_clear_handle_id(&stop_timer, g_source_remove);
    is_well = is_well && recorder_stop(recorder, error);
    g_source_remove(write_timer);
    return is_well;
}

// An earlier recording gives way only now that there will be a new one.
static bool command_start(struct recorder *recorder, struct record_outcome *outcome, GError **error)
{
    const struct record_options *options = recorder->options;
    if (!recording_write(&recorder->recording, INT64_MIN, error))
        return false;
    outcome->exec_error = launch_start(recorder->launch);
    if (outcome->exec_error != 0)
        return fail_with(
            error, "cannot run %s: %s%s", options->command[0], g_strerror(outcome->exec_error),
            g_str_has_suffix(options->command[0], ".dll") ? "; put `dotnet` before it" : "");
    outcome->has_run = true;
    return output_file_publish(recorder->recording.file, options->keeps_earlier_file,
                               &outcome->names, error);
}

static bool launch_record(const struct record_options *options,
                          const struct provider_specs *providers, struct launch *launch,
                          int port_fd, struct output_file *file, struct record_outcome *outcome,
                          GError **error)
{
    struct samplers samplers;
    if (!samplers_choose(options, launch->command_pid, &samplers, error))
        return false;
    struct perf_sampler *sampler = samplers.kernel;
    g_autofree char *shortfall = samplers.shortfall;

    struct recorder recorder = {options, launch};
    session_plan_init(&recorder.plan,
                      &(struct session_wishes){options->profile, providers, samplers.uses_runtime,
                                               options->has_thread_time});
    process_table_init(&recorder.processes);
    recording_init(&recorder.recording, file,
                   (struct recording_settings){sampler ? options->interval_ns : 0,
                                               recorder.plan.recorded, options->segment_bytes});
    if (shortfall)
        warnings_add(&recorder.recording.warnings, "%s", shortfall);
    if (sampler) {
        recorder.kernel = kernel_source_new(sampler, options->interval_ns, options->command,
                                            &recorder.processes, &recorder.recording);
    }
    recorder.runtimes = runtime_source_new((struct runtime_source_settings){
        port_fd, launch->keeper_pid, &recorder.plan, recorder.kernel, &recorder.processes,
        &recorder.recording});

    bool is_recorded = command_start(&recorder, outcome, error);
    if (is_recorded && shortfall && !sampler)
        options->notify(shortfall);
    is_recorded = is_recorded && recorder_run(&recorder, error);

    runtime_source_free(recorder.runtimes);
    g_clear_pointer(&recorder.kernel, kernel_source_free);
    recording_deinit(&recorder.recording);
    process_table_deinit(&recorder.processes);
    session_plan_deinit(&recorder.plan);
    return is_recorded;
}

// We hold every library of every process open. The command has been forked, and keeps its limit.
static void file_limit_raise(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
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

bool record_command(const struct record_options *options, struct record_outcome *outcome,
                    GError **error)
{
    *outcome = (struct record_outcome){0};
    g_auto(provider_specs) providers = {0};
    if (!provider_specs_parse(&providers, options->providers, options->counters, error))
        return false;
    closed_streams_reserve();
    g_autoptr(output_file) file = NULL;
    struct diagnostic_port port;
    if (!output_file_create(options->path, &file, error) || !diagnostic_port_open(&port, error))
        return false;

    struct launch launch;
    bool is_recorded = launch_prepare(&launch, options->command, &port, error);
    if (is_recorded) {
        file_limit_raise();
        is_recorded = launch_record(options, &providers, &launch, port.fd, file, outcome, error);
        launch_leave_port(&launch);
        if (outcome->has_run && !launch.has_ended) {
            options->notify(is_recorded ? "Recording has ended and the file is ready; the command "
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
