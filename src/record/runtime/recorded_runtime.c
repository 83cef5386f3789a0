#include "record/runtime/recorded_runtime.h"

#include "model/ids.h"
#include "record/target/proc_files.h"

#include <glib-unix.h>

#define ACTIVE_WITHIN_NS (150 * (int64_t)NS_PER_MS) // a runtime sends what it has every 100 ms
#define SWEEP_EVERY_NS (5 * NS_PER_SECOND)

// A brief session can be over before the sampler's first round.
enum {
    LOOK_TRIES = 5
};

struct session {
    struct recorded_runtime *runtime;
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
    runtime_stream_close(&session->stream);
    g_free(session);
}

static void session_end(struct session *session)
{
    struct recorded_runtime *runtime = session->runtime;
    size_t index = session->stream.session;
    runtime->is_cut_off |= !runtime_stream_is_whole(&session->stream);
    if (index == SESSION_BRIEF && runtime->link.script.brief.look &&
        runtime->still.looked_ns == 0 && runtime->looks_left > 0) {
        runtime->looks_left--;
        runtime->link.script.wanted.look = true;
    }
    runtime_link_note_end(&runtime->link, index);
    g_ptr_array_remove_fast(runtime->sessions, session);
    if (runtime->sessions->len == 0)
        still_threads_finish(&runtime->still);
}

static void mappings_read(struct recorded_runtime *runtime)
{
    live_process_read_mappings(runtime->process, runtime->settings->processes->files,
                               clock_now_ns());
}

static gboolean on_stream(int fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct session *session = state;
    struct recorded_runtime *runtime = session->runtime;
    struct kernel_source *kernel = runtime->settings->kernel;
    struct runtime_stream *stream = &session->stream;
    session->last_read_ns = runtime->heard_ns = clock_now_ns();

    // Events about code refer to mappings, which must be known first.
    if (kernel && (stream->session == 0 || stream->awaits_rundown))
        kernel_source_read(kernel, true);
    bool goes_on = runtime_stream_read(stream, fd);
    if (!kernel && stream->news.has_module)
        mappings_read(runtime);
    runtime->link.script.wants_requests |= stream->news.has_web_server;
    stream->news = (struct code_news){0};
    if (!goes_on)
        session_end(session);
    runtime_link_advance(&runtime->link);
    return G_SOURCE_CONTINUE; // a session that has ended has removed its watch
}

static void session_begin(void *state, size_t index, int fd)
{
    struct recorded_runtime *runtime = state;
    struct recording *recording = runtime->settings->recording;
    bool is_attached = runtime->link.socket;
    struct session *session = g_new0(struct session, 1);
    session->runtime = runtime;
    session->fd = fd;
    session->watch = g_unix_fd_add(fd, G_IO_IN | G_IO_HUP, on_stream, session);
    session->stream = (struct runtime_stream){
        .recording = recording,
        .process = runtime->process,
        .view = &runtime->view,
        .still = &runtime->still,
        .plan = runtime->settings->plan,
        .session = index,
        .copies_rundown = !is_attached && recording->ring_bytes == 0,
        .marks_start = is_attached && index == session_plan_main(runtime->settings->plan),
        .awaits_rundown = index == SESSION_BRIEF && runtime->link.script.brief.rundown,
    };
    runtime_stream_open(&session->stream);
    g_ptr_array_add(runtime->sessions, session);
    runtime->heard_ns = clock_now_ns();
    if (is_attached && index == 0)
        runtime->process->managed.complete_from_ns = runtime->heard_ns;
}

static void rundown_forgo(struct recorded_runtime *runtime)
{
    struct managed_code *code = &runtime->process->managed;
    if (code->is_awaited)
        code->complete_until_ns = INT64_MIN;
    code->is_awaited = false;
}

static void session_refused(void *state, size_t index, uint32_t hresult)
{
    struct recorded_runtime *runtime = state;
    if (index == SESSION_BRIEF)
        rundown_forgo(runtime);
    warnings_add(&runtime->settings->recording->warnings,
                 "The runtime of %s refused a tracing session (error 0x%08x), as one that is "
                 "exiting does, so some of its "
                 "events or names are missing.",
                 live_process_title(runtime->process), hresult);
}

static void link_broken(void *state, const GError *cause)
{
    struct recorded_runtime *runtime = state;
    runtime->fault =
        cause ? g_strdup(cause->message)
              : g_strdup_printf("%s closed the connection", live_process_title(runtime->process));
    if (runtime->sessions->len == 0)
        rundown_forgo(runtime);
}

struct recorded_runtime *recorded_runtime_new(const struct runtime_source_settings *settings,
                                              uint32_t pid)
{
    struct live_process *process = process_table_get(settings->processes, pid, clock_now_ns());
    managed_code_init(&process->managed, pid);
    struct recorded_runtime *runtime = g_new0(struct recorded_runtime, 1);
    *runtime = (struct recorded_runtime){
        .settings = settings,
        .process = live_process_ref(process),
        .link = {{settings->plan}, {session_begin, session_refused, link_broken, runtime}},
        .sessions = g_ptr_array_new_with_free_func(session_free),
        .still = {settings->recording, process},
    };
    inner_view_init(&runtime->view, process, &settings->recording->warnings);
    return runtime;
}

void recorded_runtime_give_up(struct recorded_runtime *runtime)
{
    runtime_link_deinit(&runtime->link);
    runtime->link.is_broken = true;
    g_ptr_array_set_size(runtime->sessions, 0);
    still_threads_finish(&runtime->still);
    rundown_forgo(runtime);
}

void recorded_runtime_free(struct recorded_runtime *runtime)
{
    recorded_runtime_give_up(runtime);
    g_ptr_array_unref(runtime->sessions);
    inner_view_deinit(&runtime->view);
    stale_mappings_deinit(&runtime->stale);
    if (!runtime->settings->kernel)
        process_table_remove(runtime->settings->processes, runtime->process);
    live_process_unref(runtime->process);
    g_free(runtime->fault);
    g_free(runtime);
}

void recorded_runtime_ask(struct recorded_runtime *runtime, struct brief_wish wish)
{
    runtime->link.script.wanted.rundown |= wish.rundown;
    runtime->link.script.wanted.look |= wish.look;
    runtime->process->managed.is_awaited |= wish.rundown;
    runtime->looks_left = LOOK_TRIES - 1;
    if (wish.look)
        still_threads_expect_look(&runtime->still);
}

void recorded_runtime_stop(struct recorded_runtime *runtime)
{
    runtime->link.script.is_stopping = true;
    runtime_link_advance(&runtime->link);
}

// The kernel's sampler tells of a thread's end, but may be off, or know it by another id.
static void ended_threads_drop(struct recorded_runtime *runtime)
{
    struct live_process *process = runtime->process;
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, process->threads);
    for (void *value; g_hash_table_iter_next(&threads, NULL, &value);) {
        const struct live_thread *thread = value;
        if (thread->is_running)
            continue;
        g_autofree char *path = g_strdup_printf("/proc/%u/task/%u", process->pid, thread->tid);
        if (access(path, F_OK) != 0)
            timeline_add(&runtime->settings->recording->timeline,
                         &(struct timeline_entry){{process, thread->tid, 0, clock_now_ns()},
                                                  .kind = ENTRY_THREAD_END});
    }
}

void recorded_runtime_tick(struct recorded_runtime *runtime)
{
    if (runtime->sessions->len == 0)
        return;
    if (!runtime->link.script.is_stopping)
        still_threads_follow(&runtime->still);
    if (pace_begin(&runtime->sweeping)) {
        inner_view_sweep(&runtime->view);
        ended_threads_drop(runtime);
        stale_mappings_sweep(&runtime->stale, runtime->process);
        pace_end(&runtime->sweeping, SWEEP_EVERY_NS);
    }
}

bool recorded_runtime_is_over(const struct recorded_runtime *runtime)
{
    const struct runtime_link *link = &runtime->link;
    // One that connects by itself goes on doing so until it exits.
    bool may_be_told = !link->socket && !link->script.is_stopping;
    return runtime->sessions->len == 0 &&
           (link->is_broken || (!may_be_told && session_script_is_idle(&link->script)));
}

int64_t recorded_runtime_horizon_ns(const struct recorded_runtime *runtime, int64_t now_ns)
{
    int64_t horizon_ns = now_ns;
    for (unsigned i = 0; i < runtime->sessions->len; i++) {
        const struct session *session = runtime->sessions->pdata[i];
        if (session->stream.session != SESSION_BRIEF &&
            session->last_read_ns > now_ns - ACTIVE_WITHIN_NS)
            horizon_ns = MIN(horizon_ns, runtime_stream_reached_ns(&session->stream));
    }
    return horizon_ns;
}
