#include "record/attach/heap_snapshot.h"

#include "base/text.h"
#include "formats/diagnostics_ipc/ipc.h"
#include "record/attach/runtime_version.h"
#include "record/attach/snapshot_buffer.h"
#include "record/attach/walk_stream.h"
#include "record/runtime/keywords.h"
#include "record/target/proc_files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#define WALK_KEYWORDS (KEYWORD_GC | KEYWORD_TYPE_NAMES | KEYWORD_HEAP_WALK | KEYWORD_SURVIVAL)

enum {
    MOST_ATTEMPTS = 3,
    IDLE_LOOKS = 5,
    LOOK_EVERY_US = 4000,
    SENDER_START_MS = 200,
    CHECK_EVERY_BYTES = 8 << 20,
    FINISH_BYTES_PER_OBJECT = 2, // for the index of addresses
};

struct attempt {
    const struct snapshot_options *options;
    struct walk_stream *stream;
    size_t unchecked_bytes;
    bool has_walked;
};

static uint64_t private_bytes_of(uint32_t pid)
{
    g_autofree char *status = proc_file_read(pid, "status", NULL);
    uint64_t anonymous_kb =
        proc_number_after(status, "RssAnon:") ?: proc_number_after(status, "VmRSS:");
    return 1024 * (anonymous_kb + proc_number_after(status, "VmSwap:") +
                   proc_number_after(status, "HugetlbPages:"));
}

// The graph grows in our memory, which may count against the same limit as the target's.
static bool own_room_check(uint64_t needed_bytes, GError **error)
{
    struct memory_room room = memory_room_of((uint32_t)getpid());
    return room.free_bytes >= needed_bytes + CHECK_EVERY_BYTES ||
           fail_with(error,
                     "the snapshot was given up, since the heap's graph does not fit into what is "
                     "left of %s %" PRIu64 " MiB; %s",
                     room.is_cgroup ? "our memory limit of" : "the machine's",
                     room.limit_bytes >> 20,
                     room.is_cgroup ? "run perfglass outside that limit" : "free some memory");
}

// If memory runs out all the same, the kernel is to kill us and not the target.
static void volunteer_for_killing(void)
{
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    (void)!write(fd, "1000", strlen("1000"));
    close(fd);
}

static bool attempt_take(void *state, struct bytes bytes, GError **error)
{
    struct attempt *attempt = state;
    if (!walk_stream_take(attempt->stream, bytes, error)) {
        g_prefix_error(error, "the runtime's events cannot be read: ");
        return false;
    }
    struct heap_walk_state walk = heap_walk_state(attempt->stream->walk);
    attempt->has_walked = walk.has_ended;
    attempt->unchecked_bytes += bytes.size;
    if (attempt->unchecked_bytes < CHECK_EVERY_BYTES)
        return true;
    attempt->unchecked_bytes = 0;
    if (attempt->options->progress)
        attempt->options->progress(walk.objects);
    return own_room_check(0, error);
}

static bool bare_session_start(struct runtime_client *client, uint64_t keywords, GError **error)
{
    struct ipc_provider provider = {RUNTIME, keywords, INFORMATIONAL};
    struct ipc_session session = {.buffer_mb = 1, .providers = &provider, .provider_count = 1};
    return runtime_client_start(client, &session, (struct stream_sink){0}, error);
}

// A runtime names each type once, and forgets that it has only when sessions change and none asks
// for types. .NET 8 misses that moment at the end of a snapshot if any other session is open.
static bool type_names_reset(struct runtime_client *client, GError **error)
{
    return bare_session_start(client, 0, error) && runtime_client_stop(client, error);
}

static void threads_await_rest(uint32_t pid, const char *name, int64_t patience_ms)
{
    int64_t deadline_us = g_get_monotonic_time() + patience_ms * G_TIME_SPAN_MILLISECOND;
    for (int idle_looks = 0; idle_looks < IDLE_LOOKS && g_get_monotonic_time() < deadline_us;) {
        idle_looks = proc_has_running_thread(pid, name) ? 0 : idle_looks + 1;
        g_usleep(LOOK_EVERY_US);
    }
}

// A session sends nothing until the collection that it starts with is over. If a second session
// starts the collection, the first sends during the walk, and buffers far less. But .NET 8 then
// walks the heap again at the stop, so there this is only for a buffer that may be too small.
static bool attempt_run(struct runtime_client *client, struct snapshot_buffer buffer,
                        struct attempt *attempt, GError **error)
{
    uint32_t pid = runtime_client_socket(client)->process->pid;
    bool flows = buffer.may_overflow || !runtime_collects_at_stops(pid);
    struct ipc_provider provider = {RUNTIME, WALK_KEYWORDS | (flows ? 0 : KEYWORD_COLLECT),
                                    VERBOSE};
    struct ipc_session session = {
        .buffer_mb = buffer.size_mb,
        .rundown_keywords = KEYWORD_LOADER | KEYWORD_END_RUNDOWN,
        .providers = &provider,
        .provider_count = 1,
    };
    if (!type_names_reset(client, error))
        return false;
    // Ours would wait for a background collection, and meanwhile every young one would walk the
    // whole heap too.
    threads_await_rest(pid, ".NET BGC", attempt->options->patience_ms);
    if (!runtime_client_start(client, &session, (struct stream_sink){attempt_take, attempt}, error))
        return false;
    // The thread that sends cannot finish starting during a collection.
    if (flows)
        threads_await_rest(pid, ".NET EventPipe", SENDER_START_MS);
    // The rundown of modules comes at the stop, and needs room in the same buffer.
    return (!flows || bare_session_start(client, KEYWORD_COLLECT, error)) &&
           runtime_client_drain(client, &attempt->has_walked, error) &&
           runtime_client_stop(client, error);
}

static void graph_describe(struct heap_graph *graph, const struct dotnet_process *process,
                           GDateTime *time)
{
    g_autofree char *seconds = g_date_time_format(time, "%FT%T");
    graph->taken_at =
        arena_printf(&graph->arena, "%s.%03dZ", seconds, g_date_time_get_microsecond(time) / 1000);
    graph->process_name = text_from_utf8(&graph->arena, bytes_of_text(process->name));
    graph->machine_name = text_from_utf8(&graph->arena, bytes_of_text(g_get_host_name()));
    graph->tool = "perfglass " PERFGLASS_VERSION;
    graph->pid = process->pid;
}

static bool graph_finish(struct walk_stream *stream, const struct dotnet_process *process,
                         struct heap_graph **graph, GError **error)
{
    struct heap_walk_state walk = heap_walk_state(stream->walk);
    bool has_gaps =
        walk_stream_lost_events(stream) > 0 || !nettrace_reader_progress(stream->reader)->has_ended;
    if (!walk.has_begun)
        return fail_with(error, "%s did not describe its heap: %s", process->label,
                         has_gaps ? "the events were lost; try a larger --buffer-mb"
                                  : "its runtime is still starting, or cannot do that");
    return own_room_check(walk.objects * FINISH_BYTES_PER_OBJECT, error) &&
           heap_walk_finish(stream->walk, has_gaps, NULL, graph, error);
}

bool heap_snapshot_take(struct runtime_client *client, const struct snapshot_options *options,
                        struct snapshot_outcome *outcome, struct heap_graph **graph, GError **error)
{
    const struct dotnet_process *process = runtime_client_socket(client)->process;
    uint32_t pid = process->pid;
    struct snapshot_buffer buffer;
    if (!snapshot_buffer_choose(private_bytes_of(pid), memory_room_of(pid), options->buffer_mb,
                                &buffer, error)) {
        g_prefix_error(error, "a snapshot could get %s killed: ", process->label);
        return false;
    }
    volunteer_for_killing();
    *outcome = (struct snapshot_outcome){0};
    for (bool knows_pause = true;;) {
        g_autoptr(GDateTime) time = g_date_time_new_now_utc();
        g_autoptr(walk_stream) stream = walk_stream_new();
        if (!attempt_run(client, buffer, &(struct attempt){options, stream}, error))
            return false;
        int64_t pause_ns = heap_walk_state(stream->walk).pause_ns;
        knows_pause &= pause_ns > 0;
        outcome->buffer_mb = buffer.size_mb;
        outcome->attempts++;
        outcome->young_walks += heap_walk_state(stream->walk).passed_walks;
        outcome->lost_events = walk_stream_lost_events(stream);
        outcome->pause_ns = knows_pause ? outcome->pause_ns + pause_ns : 0;
        if (outcome->lost_events > 0 && options->buffer_mb == 0 &&
            outcome->attempts < MOST_ATTEMPTS &&
            snapshot_buffer_grow(private_bytes_of(pid), memory_room_of(pid), &buffer))
            continue;
        if (!graph_finish(stream, process, graph, error))
            return false;
        graph_describe(*graph, process, time);
        outcome->lacks_type_names = heap_walk_state(stream->walk).unnamed_types > 0;
        return true;
    }
}
