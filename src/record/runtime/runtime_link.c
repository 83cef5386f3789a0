#include "record/runtime/runtime_link.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/socket.h>

struct link_connection {
    struct runtime_link *link;
    int fd;
    unsigned watch;
    byte_buffer reply;
};

static void connection_free(struct link_connection *connection)
{
    g_source_remove(connection->watch);
    if (connection->fd >= 0)
        close(connection->fd);
    vector_deinit(&connection->reply);
    g_free(connection);
}

void runtime_link_deinit(struct runtime_link *link)
{
    g_clear_pointer(&link->idle, connection_free);
    g_clear_pointer(&link->busy, connection_free);
}

static void link_break(struct runtime_link *link, const GError *cause)
{
    runtime_link_deinit(link);
    link->is_broken = true;
    if (link->listener.broken)
        link->listener.broken(link->listener.state, cause);
}

static void on_reply(struct runtime_link *link)
{
    struct link_connection *connection = g_steal_pointer(&link->busy);
    const struct link_listener *listener = &link->listener;
    size_t session = link->script.subject;
    uint32_t hresult;
    enum reply_outcome outcome =
        session_script_take_reply(&link->script, buffer_bytes(&connection->reply), &hresult);
    if (outcome == REPLY_STARTED) {
        link->guard_keys[session] = connection->fd;
        listener->session_begin(listener->state, session, g_steal_fd(&connection->fd));
    } else if (outcome == REPLY_REFUSED) {
        listener->session_refused(listener->state, session, hresult);
    }
    connection_free(connection);
    runtime_link_advance(link);
}

static size_t reply_size(const byte_buffer *reply)
{
    return reply->count < IPC_HEADER_BYTES ? IPC_HEADER_BYTES : ipc_reply_size(buffer_bytes(reply));
}

// Reads no further than the reply, since a session's stream may follow it.
static gboolean on_readable(int fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct link_connection *connection = state;
    struct runtime_link *link = connection->link;
    byte_buffer *reply = &connection->reply;
    if (link->socket && link->script.awaited == COMMAND_START && reply->count == 0 &&
        !session_guard_peek(link->guard, fd))
        return G_SOURCE_CONTINUE;
    size_t size = reply_size(reply);
    vector_reserve(reply, size);
    ssize_t count = read(fd, reply->items + reply->count, size - reply->count);
    if (count < 0 && errno == EAGAIN)
        return G_SOURCE_CONTINUE;
    reply->count += MAX(count, 0);
    if (count <= 0 || connection == link->idle)
        link_break(link, NULL);
    else if (reply->count == reply_size(reply))
        on_reply(link);
    return G_SOURCE_CONTINUE; // a closed connection has removed its watch
}

static struct link_connection *connection_new(struct runtime_link *link, int fd)
{
    struct link_connection *connection = g_new0(struct link_connection, 1);
    *connection = (struct link_connection){
        link, fd, g_unix_fd_add(fd, G_IO_IN | G_IO_HUP, on_readable, connection)};
    return connection;
}

void runtime_link_offer(struct runtime_link *link, int fd)
{
    if (link->idle || link->is_broken) {
        close(fd);
        return;
    }
    link->idle = connection_new(link, fd);
    runtime_link_advance(link);
}

static bool dial(struct runtime_link *link)
{
    g_autoptr(GError) error = NULL;
    int fd;
    if (!diagnostics_socket_connect(link->socket, &fd, &error)) {
        link_break(link, error);
        return false;
    }
    link->idle = connection_new(link, fd);
    if (link->script.awaited == COMMAND_START)
        session_guard_expect(link->guard, fd, link->socket);
    return true;
}

void runtime_link_advance(struct runtime_link *link)
{
    g_auto(byte_buffer) message = {0};
    if (link->is_broken || (!link->idle && !link->socket) ||
        session_script_next(&link->script, &message) == COMMAND_NONE ||
        (link->socket && !dial(link)))
        return;
    // A command fits an empty socket. If the runtime has gone, reading will tell us.
    link->busy = g_steal_pointer(&link->idle);
    send(link->busy->fd, message.items, message.count, MSG_NOSIGNAL);
    if (link->socket && link->script.awaited == COMMAND_STOP)
        session_guard_forget(link->guard, link->guard_keys[link->script.subject]);
}

void runtime_link_note_end(struct runtime_link *link, size_t session)
{
    if (link->socket)
        session_guard_forget(link->guard, link->guard_keys[session]);
    session_script_note_end(&link->script, session);
}
