#include "record/attach/runtime_client.h"

#include "formats/diagnostics_ipc/ipc.h"
#include "record/attach/session_guard.h"
#include "record/target/proc_files.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    SESSIONS = 2,
    READ_BYTES = 256 << 10,
    QUIET_MS = 150, // a runtime rests for 100 ms between two writes
    EXIT_WAIT_MS = 2000,
};

struct stream {
    int fd; // -1 once it has ended
    struct stream_sink sink;
    uint64_t session_id;
    int guard_key;
};

struct runtime_client {
    struct diagnostics_socket *socket;
    int64_t timeout_ms;
    bool has_answered;
    bool is_basic; // it has refused the newer way to start a session
    int64_t alive_us;
    uint64_t cpu_ticks;

    struct stream streams[SESSIONS];
    size_t stream_count;
    struct guard guard;
    uint8_t room[READ_BYTES];
};

// A command fits an empty socket. If the runtime has gone, reading will tell us.
static void command_send(int fd, struct bytes command)
{
    send(fd, command.data, command.size, MSG_NOSIGNAL);
}

// A process closes its sockets some time before it is seen to have exited.
static bool fail_hung_up(const struct runtime_client *client, GError **error)
{
    const struct dotnet_process *process = client->socket->process;
    for (int waited_ms = 0; waited_ms < EXIT_WAIT_MS; waited_ms += 10) {
        if (dotnet_process_has_exited(process))
            return fail_with(error, "%s exited before this was done", process->label);
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    }
    return fail_with(error, "%s closed the connection; it may be exiting", process->label);
}

static bool fail_stopped(const struct dotnet_process *process, GError **error)
{
    return fail_with(error, "%s is stopped; 'kill -CONT %u' lets it run", process->label,
                     process->pid);
}

static bool silence_check(struct runtime_client *client, GError **error)
{
    const struct dotnet_process *process = client->socket->process;
    if (dotnet_process_has_exited(process))
        return fail_hung_up(client, error);
    struct proc_stat stat = proc_stat_read(process->pid);
    // While it is being dumped, it is traced, and another process does the work.
    if (client->has_answered && (stat.cpu_ticks != client->cpu_ticks || stat.state == 't'))
        client->alive_us = g_get_monotonic_time();
    client->cpu_ticks = stat.cpu_ticks;
    if (g_get_monotonic_time() - client->alive_us < client->timeout_ms * G_TIME_SPAN_MILLISECOND)
        return true;
    if (stat.state == 'T')
        return fail_stopped(process, error);
    return fail_with(error,
                     "%s has not answered for %g s: it is frozen, in a debugger, or busy with "
                     "another tool's command; --timeout waits longer",
                     process->label, (double)client->timeout_ms / 1000);
}

static bool stream_read(struct runtime_client *client, struct stream *stream, GError **error)
{
    ssize_t count = read(stream->fd, client->room, READ_BYTES);
    if (count > 0)
        return !stream->sink.take ||
               stream->sink.take(stream->sink.state, (struct bytes){client->room, count}, error);
    if (count == 0 || errno != EAGAIN)
        close(g_steal_fd(&stream->fd));
    return true;
}

// Waits a moment for the streams, which it reads, and for `fd`, which may be -1.
static bool step(struct runtime_client *client, int fd, bool *is_quiet, GError **error)
{
    struct pollfd files[SESSIONS + 1] = {{fd, POLLIN}};
    for (size_t i = 0; i < client->stream_count; i++)
        files[i + 1] = (struct pollfd){client->streams[i].fd, POLLIN};
    *is_quiet = poll(files, client->stream_count + 1, QUIET_MS) <= 0;
    if (*is_quiet)
        return silence_check(client, error);
    for (size_t i = 0; i < client->stream_count; i++) {
        if (files[i + 1].revents && !stream_read(client, &client->streams[i], error))
            return false;
    }
    client->alive_us = g_get_monotonic_time();
    return true;
}

// Reads no further than the reply, since a session's stream may follow it.
static bool reply_read(struct runtime_client *client, int fd, byte_buffer *reply, GError **error)
{
    client->alive_us = g_get_monotonic_time();
    reply->count = 0;
    for (size_t size = IPC_HEADER_BYTES; reply->count < size;) {
        if (!step(client, fd, &(bool){0}, error))
            return false;
        vector_reserve(reply, size);
        ssize_t count = read(fd, reply->items + reply->count, size - reply->count);
        if (count == 0 || (count < 0 && errno != EAGAIN))
            return fail_hung_up(client, error);
        reply->count += MAX(count, 0);
        if (reply->count == IPC_HEADER_BYTES)
            size = ipc_reply_size(buffer_bytes(reply));
    }
    client->has_answered = true;
    return true;
}

bool runtime_client_ask(struct runtime_client *client, struct bytes command, byte_buffer *reply,
                        GError **error)
{
    int fd;
    if (!diagnostics_socket_connect(client->socket, &fd, error))
        return false;
    command_send(fd, command);
    bool is_read = reply_read(client, fd, reply, error);
    close(fd);
    return is_read;
}

bool runtime_client_open(const struct dotnet_process *process, int64_t timeout_ms,
                         struct runtime_client **opened, GError **error)
{
    g_autoptr(runtime_client) client = g_new0(struct runtime_client, 1);
    client->timeout_ms = timeout_ms;
    if (!diagnostics_socket_find(process, &client->socket, error))
        return false;
    if (proc_stat_read(process->pid).state == 'T')
        return fail_stopped(process, error);
    // A command that we gave up on would still be carried out later, so the first is harmless.
    g_auto(byte_buffer) command = {0};
    g_auto(byte_buffer) reply = {0};
    ipc_process_info_write(&command);
    if (!runtime_client_ask(client, buffer_bytes(&command), &reply, error))
        return false;
    *opened = g_steal_pointer(&client);
    return true;
}

void runtime_client_free(struct runtime_client *client)
{
    guard_finish(&client->guard);
    for (size_t i = 0; i < client->stream_count; i++) {
        if (client->streams[i].fd >= 0)
            close(client->streams[i].fd);
    }
    g_clear_pointer(&client->socket, diagnostics_socket_free);
    g_free(client);
}

const struct diagnostics_socket *runtime_client_socket(const struct runtime_client *client)
{
    return client->socket;
}

static bool session_ask(struct runtime_client *client, int fd, struct bytes command,
                        byte_buffer *reply, GError **error)
{
    session_guard_expect(&client->guard, fd, client->socket);
    command_send(fd, command);
    client->alive_us = g_get_monotonic_time();
    while (!session_guard_peek(&client->guard, fd)) {
        if (!step(client, fd, &(bool){0}, error))
            return false;
    }
    return reply_read(client, fd, reply, error);
}

bool runtime_client_start(struct runtime_client *client, const struct ipc_session *session,
                          struct stream_sink sink, GError **error)
{
    g_assert(client->stream_count < SESSIONS);
    if (client->guard.pid == 0 && !session_guard_start(&client->guard, error))
        return false;
    uint64_t value;
    for (;; client->is_basic = true) {
        g_auto(byte_buffer) command = {0};
        g_auto(byte_buffer) reply = {0};
        ipc_start_session_write(&command, session, client->is_basic);
        int fd;
        if (!diagnostics_socket_connect(client->socket, &fd, error))
            return false;
        if (!session_ask(client, fd, buffer_bytes(&command), &reply, error)) {
            close(fd);
            return false;
        }
        if (ipc_reply_read(buffer_bytes(&reply), &value)) {
            client->streams[client->stream_count++] = (struct stream){fd, sink, value, fd};
            return true;
        }
        close(fd);
        if (client->is_basic)
            break;
    }
    const char *label = client->socket->process->label;
    if ((uint32_t)value == IPC_UNKNOWN_COMMAND)
        return fail_with(error, "the runtime of %s is too old: this needs .NET Core 3.1 or later",
                         label);
    return fail_with(error, "%s refused an event session, with error 0x%08x", label,
                     (uint32_t)value);
}

bool runtime_client_drain(struct runtime_client *client, const bool *is_done, GError **error)
{
    for (bool is_quiet = false; !*is_done && !is_quiet;) {
        if (!step(client, -1, &is_quiet, error))
            return false;
    }
    return true;
}

bool runtime_client_stop(struct runtime_client *client, GError **error)
{
    for (size_t i = 0; i < client->stream_count; i++) {
        if (client->streams[i].fd < 0)
            return fail_hung_up(client, error);
        g_auto(byte_buffer) command = {0};
        g_auto(byte_buffer) reply = {0};
        ipc_stop_session_write(&command, client->streams[i].session_id);
        if (!runtime_client_ask(client, buffer_bytes(&command), &reply, error))
            return false;
        session_guard_forget(&client->guard, client->streams[i].guard_key);
        while (client->streams[i].fd >= 0) {
            if (!step(client, -1, &(bool){0}, error))
                return false;
        }
    }
    client->stream_count = 0;
    return true;
}
