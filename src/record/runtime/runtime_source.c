#include "record/runtime/runtime_source.h"

#include "model/ids.h"
#include "record/clock.h"
#include "record/runtime/runtime_links.h"
#include "record/runtime/runtime_stream.h"
#include "record/target/proc_files.h"

#include <glib-unix.h>

#define ACTIVE_WITHIN_NS (150 * (int64_t)NS_PER_MS) // a runtime sends what it has every 100 ms
#define GIVE_UP_AFTER_NS (5 * NS_PER_SECOND)

struct runtime_source {
    struct runtime_source_settings settings;
    struct runtime_listener listener;
    struct runtime_links *links;
    GPtrArray *sessions;
    int64_t last_read_ns;
};

struct recorded_runtime {
    struct runtime_source *source;
    struct live_process *process;
};

struct session {
    struct runtime_source *source;
    struct runtime_stream stream;
    int fd;
    unsigned watch;
    int64_t last_read_ns;
};

static void session_free(void *pointer)
{
    struct session *session = pointer;
    g_source_remove(session->watch);
    close(session->fd);
    runtime_stream_deinit(&session->stream);
    g_free(session);
}

static gboolean on_stream(int fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct session *session = state;
    struct runtime_source *source = session->source;
    const struct runtime_source_settings *settings = &source->settings;
    struct runtime_stream *stream = &session->stream;
    session->last_read_ns = source->last_read_ns = clock_now_ns();

    // Events about code refer to mappings, which must be known first.
    if (settings->kernel && stream->session == 0)
        kernel_source_read(settings->kernel, true);
    bool goes_on = runtime_stream_read(stream, fd);
    if (!settings->kernel && stream->has_loaded_module)
        live_process_read_mappings(stream->process, settings->processes->files, clock_now_ns());
    if (stream->has_loaded_web_server)
        runtime_links_want_requests(source->links, stream->process->pid);
    stream->has_loaded_module = stream->has_loaded_web_server = false;
    if (!goes_on)
        g_ptr_array_remove_fast(source->sessions, session);
    return G_SOURCE_CONTINUE; // a session that has ended has removed its watch
}

static void *runtime_begin(void *state, uint32_t pid)
{
    struct runtime_source *source = state;
    const struct runtime_source_settings *settings = &source->settings;
    if (!scope_has(settings->scope, pid))
        return NULL;
    if (settings->kernel)
        kernel_source_read(settings->kernel, true);
    struct live_process *process = process_table_get(settings->processes, pid, clock_now_ns());
    managed_code_init(&process->managed, pid);
    struct recorded_runtime runtime = {source, live_process_ref(process)};
    return g_memdup2(&runtime, sizeof runtime);
}

static void runtime_end(void *state)
{
    struct recorded_runtime *runtime = state;
    if (!runtime->source->settings.kernel)
        process_table_remove(runtime->source->settings.processes, runtime->process);
    live_process_unref(runtime->process);
    g_free(runtime);
}

static void session_begin(void *state, size_t index, int fd)
{
    struct recorded_runtime *runtime = state;
    struct runtime_source *source = runtime->source;
    struct session *session = g_new0(struct session, 1);
    session->source = source;
    session->fd = fd;
    session->watch = g_unix_fd_add(fd, G_IO_IN | G_IO_HUP, on_stream, session);
    runtime_stream_init(&session->stream, source->settings.recording, runtime->process,
                        source->settings.plan, index);
    g_ptr_array_add(source->sessions, session);
}

static void session_refused(void *state, uint32_t hresult)
{
    struct recorded_runtime *runtime = state;
    warnings_add(
        &runtime->source->settings.recording->warnings,
        "The runtime of %s refused a tracing session (error 0x%08x), so some of its events "
        "or names are missing.",
        runtime->process->name, hresult);
}

struct runtime_source *runtime_source_new(struct runtime_source_settings settings)
{
    struct runtime_source *source = g_new0(struct runtime_source, 1);
    source->settings = settings;
    source->listener = (struct runtime_listener){runtime_begin, runtime_end, session_begin,
                                                 session_refused, source};
    source->sessions = g_ptr_array_new_with_free_func(session_free);
    source->links = runtime_links_new(settings.port_fd, settings.plan, &source->listener);
    return source;
}

void runtime_source_free(struct runtime_source *source)
{
    runtime_links_free(source->links);
    g_ptr_array_unref(source->sessions);
    g_free(source);
}

bool runtime_source_attach(struct runtime_source *source G_GNUC_UNUSED,
                           GError **error G_GNUC_UNUSED)
{
    return true;
}

int64_t runtime_source_horizon_ns(const struct runtime_source *source)
{
    int64_t horizon_ns = clock_now_ns(), active_since_ns = horizon_ns - ACTIVE_WITHIN_NS;
    for (unsigned i = 0; i < source->sessions->len; i++) {
        const struct session *session = source->sessions->pdata[i];
        if (session->last_read_ns > active_since_ns)
            horizon_ns = MIN(horizon_ns, runtime_stream_reached_ns(&session->stream));
    }
    return horizon_ns;
}

void runtime_source_stop(struct runtime_source *source)
{
    source->last_read_ns = clock_now_ns();
    runtime_links_stop(source->links);
}

bool runtime_source_is_done(struct runtime_source *source)
{
    if (source->sessions->len > 0 && clock_now_ns() - source->last_read_ns < GIVE_UP_AFTER_NS)
        return false;
    for (unsigned i = 0; i < source->sessions->len; i++) {
        const struct session *session = source->sessions->pdata[i];
        warnings_add(&source->settings.recording->warnings,
                     "%s did not answer when the recording ended, so its last events are missing.",
                     session->stream.process->name);
    }
    return true;
}
