#include "record/runtime/runtime_source.h"

#include "record/runtime/attacher.h"
#include "record/runtime/port_server.h"
#include "record/target/proc_files.h"

#define GIVE_UP_AFTER_NS (5 * NS_PER_SECOND) // of silence
#define LONGEST_STOP_NS (30 * NS_PER_SECOND) // events may go on while commands get no answer

enum {
    TICK_MS = 50
};

struct runtime_source {
    struct runtime_source_settings settings;
    GPtrArray *runtimes;
    struct port_server *port;  // or NULL
    struct attacher *attacher; // or NULL
    unsigned timer;
    int64_t stopped_ns; // 0 until the stop
};

static void runtime_free(void *runtime)
{
    recorded_runtime_free(runtime);
}

static struct runtime_link *runtime_greet(void *state, uint32_t pid)
{
    struct runtime_source *source = state;
    const struct runtime_source_settings *settings = &source->settings;
    if (source->stopped_ns || !scope_has(settings->scope, pid))
        return NULL;
    if (settings->kernel)
        kernel_source_read(settings->kernel, true);
    struct recorded_runtime *runtime = recorded_runtime_new(settings, pid);
    runtime->link.script.has_last_rundown = true;
    g_ptr_array_add(source->runtimes, runtime);
    return &runtime->link;
}

static gboolean on_tick(void *state)
{
    struct runtime_source *source = state;
    for (unsigned i = source->runtimes->len; i-- > 0;) {
        struct recorded_runtime *runtime = source->runtimes->pdata[i];
        recorded_runtime_tick(runtime);
        if (source->port && recorded_runtime_is_over(runtime)) {
            port_server_forget(source->port, &runtime->link);
            g_ptr_array_remove_index_fast(source->runtimes, i);
        }
    }
    if (source->attacher)
        attacher_tick(source->attacher);
    return G_SOURCE_CONTINUE;
}

struct runtime_source *runtime_source_new(struct runtime_source_settings settings)
{
    struct runtime_source *source = g_new0(struct runtime_source, 1);
    source->settings = settings;
    source->runtimes = g_ptr_array_new_with_free_func(runtime_free);
    source->timer = g_timeout_add(TICK_MS, on_tick, source);
    if (settings.port_fd >= 0)
        source->port = port_server_new(settings.port_fd, runtime_greet, source);
    return source;
}

void runtime_source_free(struct runtime_source *source)
{
    g_source_remove(source->timer);
    g_clear_pointer(&source->port, port_server_free);
    g_ptr_array_unref(source->runtimes);
    g_clear_pointer(&source->attacher, attacher_free);
    g_free(source);
}

// Why nothing can be recorded of the processes that were named, or NULL.
static const char *futility(const struct runtime_source *source)
{
    const char *fault = NULL;
    if (source->settings.kernel || source->settings.scope->kind != SCOPE_PROCESSES)
        return NULL;
    for (unsigned i = 0; i < source->runtimes->len; i++) {
        fault = ((const struct recorded_runtime *)source->runtimes->pdata[i])->fault;
        if (!fault)
            break;
    }
    return fault;
}

bool runtime_source_attach(struct runtime_source *source, GError **error)
{
    if (source->port || source->settings.plan->session_count == 0)
        return true;
    if (!attacher_new(&source->settings, source->runtimes, &source->attacher, error))
        return false;
    const char *fault = futility(source);
    return !fault || fail_with(error, "%s", fault);
}

bool runtime_source_is_ready(const struct runtime_source *source)
{
    return !source->attacher || attacher_is_ready(source->attacher);
}

unsigned runtime_source_count(const struct runtime_source *source)
{
    unsigned count = 0;
    for (unsigned i = 0; i < source->runtimes->len; i++)
        count += ((const struct recorded_runtime *)source->runtimes->pdata[i])->sessions->len > 0;
    return count;
}

int64_t runtime_source_horizon_ns(const struct runtime_source *source)
{
    int64_t now_ns = clock_now_ns();
    int64_t horizon_ns = source->attacher ? attacher_horizon_ns(source->attacher) : INT64_MAX;
    for (unsigned i = 0; i < source->runtimes->len; i++) {
        int64_t reached_ns = recorded_runtime_horizon_ns(source->runtimes->pdata[i], now_ns);
        horizon_ns = MIN(horizon_ns, reached_ns);
    }
    return MIN(horizon_ns, now_ns);
}

void runtime_source_stop(struct runtime_source *source)
{
    source->stopped_ns = clock_now_ns();
    if (source->attacher)
        attacher_stop(source->attacher);
    for (unsigned i = 0; source->port && i < source->runtimes->len; i++)
        recorded_runtime_stop(source->runtimes->pdata[i]);
}

// Why to wait no longer for its end, or NULL.
static const char *hindrance(const struct runtime_source *source,
                             const struct recorded_runtime *runtime)
{
    int64_t now_ns = clock_now_ns();
    int64_t silent_ns = now_ns - MAX(runtime->heard_ns, source->stopped_ns);
    if (silent_ns > NS_PER_SECOND / 4 && proc_stat_read(runtime->process->pid).state == 'T')
        return "was stopped by a signal";
    if (silent_ns > GIVE_UP_AFTER_NS || now_ns - source->stopped_ns > LONGEST_STOP_NS)
        return "did not answer";
    return NULL;
}

bool runtime_source_is_done(struct runtime_source *source)
{
    bool is_done = true;
    for (unsigned i = 0; i < source->runtimes->len; i++) {
        struct recorded_runtime *runtime = source->runtimes->pdata[i];
        // The keeper resumes one that has yet to get a session.
        if (recorded_runtime_is_over(runtime) || (source->port && runtime->sessions->len == 0))
            continue;
        const char *cause = hindrance(source, runtime);
        is_done &= cause != NULL;
        if (!cause)
            continue;
        warnings_add(&source->settings.recording->warnings,
                     "%s %s when the recording ended, so its last events are missing.",
                     live_process_title(runtime->process), cause);
        recorded_runtime_give_up(runtime);
    }
    if (is_done && source->attacher)
        attacher_finish(source->attacher);
    return is_done;
}
