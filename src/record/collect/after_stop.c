#include "record/collect/after_stop.h"

#include "record/attach/dotnet_process.h"
#include "record/output/numbered_path.h"

#include <sys/wait.h>
#include <unistd.h>

enum {
    COMMAND_LIMIT_SECONDS = 60
};

struct child {
    const char *role; // for messages
    const char *const *arguments;
    GStrv environment;      // or NULL for ours
    unsigned limit_seconds; // or 0
    const struct stop_signals *signals;

    bool has_ended, is_late;
    int wait_status;
};

// In a group of its own, all that it starts can be ended with it.
static void child_prepare(void *state)
{
    const struct child *child = state;
    setpgid(0, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    signal(SIGTTOU, SIG_IGN);
    sigprocmask(SIG_SETMASK, &child->signals->mask, NULL);
}

static void on_end(GPid pid G_GNUC_UNUSED, int wait_status, void *state)
{
    struct child *child = state;
    child->has_ended = true;
    child->wait_status = wait_status;
}

static gboolean on_limit(void *state)
{
    ((struct child *)state)->is_late = true;
    return G_SOURCE_CONTINUE;
}

static bool child_run(struct child *child, GError **error)
{
    signal(SIGCHLD, SIG_DFL); // if it were ignored, the status would be thrown away
    GPid pid;
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_async(NULL, (char **)child->arguments, child->environment,
                       G_SPAWN_DO_NOT_REAP_CHILD, child_prepare, child, &pid, &cause))
        return fail_with(error, "cannot start %s: %s", child->role, cause->message);
    g_child_watch_add(pid, on_end, child);
    unsigned timer =
        child->limit_seconds ? g_timeout_add(child->limit_seconds * 1000, on_limit, child) : 0;
    for (unsigned signal_count = child->signals->count; !child->has_ended;) {
        if (child->is_late || child->signals->count > signal_count)
            kill(-pid, SIGKILL);
        g_main_context_iteration(NULL, true);
    }
    g_clear_handle_id(&timer, g_source_remove);
    if (child->is_late)
        return fail_with(error, "%s was killed after %u s", child->role, child->limit_seconds);
    if (WIFSIGNALED(child->wait_status))
        return fail_with(error, "%s was ended by signal %d (%s)", child->role,
                         WTERMSIG(child->wait_status), g_strsignal(WTERMSIG(child->wait_status)));
    return WEXITSTATUS(child->wait_status) == 0 ||
           fail_with(error, "%s failed with status %d", child->role,
                     WEXITSTATUS(child->wait_status));
}

// 0 if the scope has no .NET process.
static uint32_t heap_owner(const struct scope *scope, uint32_t preferred_pid)
{
    g_autoptr(GPtrArray) processes = dotnet_process_list();
    const struct dotnet_process *largest = NULL;
    for (unsigned i = 0; i < processes->len; i++) {
        const struct dotnet_process *process = processes->pdata[i];
        if (process->pid == preferred_pid)
            return process->pid;
        if ((!largest || process->resident_bytes > largest->resident_bytes) &&
            scope_has(scope, process->pid))
            largest = process;
    }
    return largest ? largest->pid : 0;
}

bool after_stop_check_snapshot(const struct scope *scope, GError **error)
{
    return scope->kind != SCOPE_PROCESSES || heap_owner(scope, 0) != 0 ||
           fail_with(error, "--snapshot-at-stop needs a .NET process, and %s has none",
                     scope->label);
}

bool after_stop_snapshot(const struct finished_recording *recording, const struct scope *scope,
                         const struct stop_signals *signals, GError **error)
{
    uint32_t owner = heap_owner(scope, recording->firing_pid);
    if (owner == 0)
        return fail_with(error, "there is no heap snapshot: %s has no .NET process now",
                         scope->label);
    g_autofree char *pid = g_strdup_printf("%u", owner);
    g_autofree char *stem = path_without_extension(recording->path);
    g_autofree char *path = g_strconcat(stem, ".gcdump", NULL);
    // An earlier one may be all that is left of another incident.
    g_autofree char *unused =
        g_file_test(path, G_FILE_TEST_EXISTS) ? path_with_unused_number(path) : NULL;
    const char *arguments[] = {"/proc/self/exe", "snapshot", "-o", unused ?: path, pid, NULL};
    return child_run(&(struct child){"the heap snapshot", arguments, .signals = signals}, error);
}

bool after_stop_command(const struct finished_recording *recording, const char *command,
                        const struct stop_signals *signals, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(recording->path);
    g_autofree char *name = g_path_get_basename(recording->path);
    g_autofree char *stem = path_without_extension(name);
    g_auto(GStrv) environment = g_get_environ();
    environment = g_environ_setenv(environment, "PERFGLASS_FILE", recording->path, true);
    environment = g_environ_setenv(environment, "PERFGLASS_FOLDER", folder, true);
    environment = g_environ_setenv(environment, "PERFGLASS_BASENAME", stem, true);
    environment = g_environ_setenv(environment, "PERFGLASS_REASON", recording->reason, true);
    const char *arguments[] = {"/bin/sh", "-c", command, "sh", recording->path, NULL};
    return child_run(
        &(struct child){"the stop command", arguments, environment, COMMAND_LIMIT_SECONDS, signals},
        error);
}
