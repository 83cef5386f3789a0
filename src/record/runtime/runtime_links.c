// A runtime opens a connection, advertises itself, and waits for one command. As soon as it has
// carried that out, it connects again.
#include "record/runtime/runtime_links.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/socket.h>

enum command {
    COMMAND_NONE,
    COMMAND_START,
    COMMAND_RESUME,
    COMMAND_STOP
};

struct runtime {
    struct runtime_links *links;
    uint8_t cookie[IPC_COOKIE_BYTES];
    void *state; // the listener's, or NULL
    struct connection *idle;
    enum command awaited;
    uint32_t pid; // if it has a state
    bool is_resumed, wants_requests;
    bool is_basic; // it has refused the newer way to start a session
    size_t next_session;
    uint64_t running[SESSION_LIMIT];
    size_t running_count;
};

struct connection {
    struct runtime_links *links;
    struct runtime *runtime; // NULL until it has advertised
    int fd;
    unsigned watch;
    byte_buffer message;
};

struct runtime_links {
    const struct session_plan *plan;
    const struct runtime_listener *listener;
    unsigned watch;
    bool is_stopping;
    GPtrArray *connections, *runtimes;
};

static void connection_free(void *pointer)
{
    struct connection *connection = pointer;
    g_source_remove(connection->watch);
    if (connection->fd >= 0)
        close(connection->fd);
    vector_deinit(&connection->message);
    g_free(connection);
}

static void runtime_free(void *pointer)
{
    struct runtime *runtime = pointer;
    if (runtime->state)
        runtime->links->listener->runtime_end(runtime->state);
    g_free(runtime);
}

static enum command command_next(struct runtime *runtime, byte_buffer *message)
{
    const struct runtime_links *links = runtime->links;
    if (runtime->state && !links->is_stopping &&
        runtime->next_session + (links->plan->is_last_for_requests && !runtime->wants_requests) <
            links->plan->session_count) {
        ipc_start_session_write(message, &links->plan->sessions[runtime->next_session],
                                runtime->is_basic);
        return COMMAND_START;
    }
    if (!runtime->is_resumed) {
        ipc_resume_write(message);
        return COMMAND_RESUME;
    }
    // Names stop last, so that their rundown covers every other event.
    if (links->is_stopping && runtime->running_count > 0) {
        ipc_stop_session_write(message, runtime->running[--runtime->running_count]);
        return COMMAND_STOP;
    }
    return COMMAND_NONE;
}

static void runtime_advance(struct runtime *runtime)
{
    if (runtime->awaited != COMMAND_NONE || !runtime->idle)
        return;
    g_auto(byte_buffer) message = {0};
    runtime->awaited = command_next(runtime, &message);
    // A command fits an empty socket. If the runtime has gone, reading will tell us.
    if (runtime->awaited != COMMAND_NONE)
        send(g_steal_pointer(&runtime->idle)->fd, message.items, message.count, MSG_NOSIGNAL);
}

static struct runtime *runtime_of(struct runtime_links *links, const uint8_t *cookie, int fd)
{
    for (unsigned i = 0; i < links->runtimes->len; i++) {
        struct runtime *runtime = links->runtimes->pdata[i];
        if (memcmp(runtime->cookie, cookie, IPC_COOKIE_BYTES) == 0)
            return runtime;
    }
    struct runtime *runtime = g_new0(struct runtime, 1);
    runtime->links = links;
    memcpy(runtime->cookie, cookie, IPC_COOKIE_BYTES);
    g_ptr_array_add(links->runtimes, runtime);

    // The advertisement has a pid too, but of the runtime's own namespace, and only on its word.
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (links->listener && !links->is_stopping &&
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0) {
        runtime->pid = peer.pid;
        runtime->state = links->listener->runtime_begin(links->listener->state, peer.pid);
    }
    return runtime;
}

static void connection_close(struct connection *connection)
{
    g_ptr_array_remove_fast(connection->links->connections, connection);
}

// The runtime has closed a connection that it should have kept, so it has exited.
static void runtime_close(struct runtime *runtime)
{
    GPtrArray *connections = runtime->links->connections;
    for (unsigned i = connections->len; i-- > 0;) {
        if (((struct connection *)connections->pdata[i])->runtime == runtime)
            g_ptr_array_remove_index_fast(connections, i);
    }
    g_ptr_array_remove_fast(runtime->links->runtimes, runtime);
}

static void on_advertisement(struct connection *connection)
{
    uint8_t cookie[IPC_COOKIE_BYTES];
    struct runtime *runtime = ipc_advertisement_read(buffer_bytes(&connection->message), cookie)
                                  ? runtime_of(connection->links, cookie, connection->fd)
                                  : NULL;
    if (!runtime || runtime->idle) {
        connection_close(connection);
        return;
    }
    connection->message.count = 0;
    connection->runtime = runtime;
    runtime->idle = connection;
    runtime_advance(runtime);
}

static void on_reply(struct connection *connection)
{
    struct runtime *runtime = connection->runtime;
    const struct runtime_listener *listener = runtime->links->listener;
    uint64_t value;
    bool has_succeeded = ipc_reply_read(buffer_bytes(&connection->message), &value);
    if (runtime->awaited == COMMAND_START && has_succeeded) {
        runtime->running[runtime->running_count++] = value;
        listener->session_begin(runtime->state, runtime->next_session++,
                                g_steal_fd(&connection->fd));
    } else if (runtime->awaited == COMMAND_START && !runtime->is_basic) {
        runtime->is_basic = true;
    } else if (runtime->awaited == COMMAND_START) {
        listener->session_refused(runtime->state, (uint32_t)value);
        runtime->next_session++;
    }
    runtime->is_resumed |= runtime->awaited == COMMAND_RESUME;
    runtime->awaited = COMMAND_NONE;
    connection_close(connection);
    runtime_advance(runtime);
}

static size_t message_size(const struct connection *connection)
{
    if (!connection->runtime)
        return IPC_ADVERTISEMENT_BYTES;
    return connection->message.count < IPC_HEADER_BYTES
               ? IPC_HEADER_BYTES
               : ipc_reply_size(buffer_bytes(&connection->message));
}

// Reads no further than the message, since a session's stream may follow it.
static gboolean on_readable(int fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct connection *connection = state;
    struct runtime *runtime = connection->runtime;
    byte_buffer *message = &connection->message;
    size_t size = message_size(connection);
    vector_reserve(message, size);
    ssize_t count = read(fd, message->items + message->count, size - message->count);
    if (count < 0 && errno == EAGAIN)
        return G_SOURCE_CONTINUE;
    message->count += MAX(count, 0);

    if (runtime && (count <= 0 || runtime->idle == connection))
        runtime_close(runtime);
    else if (count <= 0)
        connection_close(connection);
    else if (message->count == message_size(connection))
        (runtime ? on_reply : on_advertisement)(connection);
    return G_SOURCE_CONTINUE; // a closed connection has removed its watch
}

static gboolean on_connecting(int port_fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct runtime_links *links = state;
    int fd = accept4(port_fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (fd >= 0) {
        struct connection *connection = g_new0(struct connection, 1);
        *connection = (struct connection){
            links, NULL, fd, g_unix_fd_add(fd, G_IO_IN | G_IO_HUP, on_readable, connection)};
        g_ptr_array_add(links->connections, connection);
    }
    return G_SOURCE_CONTINUE;
}

struct runtime_links *runtime_links_new(int port_fd, const struct session_plan *plan,
                                        const struct runtime_listener *listener)
{
    struct runtime_links *links = g_new0(struct runtime_links, 1);
    *links = (struct runtime_links){
        .plan = plan,
        .listener = listener,
        .watch = g_unix_fd_add(port_fd, G_IO_IN, on_connecting, links),
        .connections = g_ptr_array_new_with_free_func(connection_free),
        .runtimes = g_ptr_array_new_with_free_func(runtime_free),
    };
    return links;
}

void runtime_links_free(struct runtime_links *links)
{
    g_source_remove(links->watch);
    g_ptr_array_unref(links->connections);
    g_ptr_array_unref(links->runtimes);
    g_free(links);
}

void runtime_links_want_requests(struct runtime_links *links, uint32_t pid)
{
    for (unsigned i = 0; i < links->runtimes->len; i++) {
        struct runtime *runtime = links->runtimes->pdata[i];
        runtime->wants_requests |= runtime->pid == pid;
        runtime_advance(runtime);
    }
}

void runtime_links_stop(struct runtime_links *links)
{
    links->is_stopping = true;
    for (unsigned i = 0; i < links->runtimes->len; i++)
        runtime_advance(links->runtimes->pdata[i]);
}
