// A runtime opens a connection, advertises itself, and waits for one command. As soon as it has
// carried that out, it connects again.
#include "record/runtime/port_server.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/socket.h>

struct known_runtime {
    uint8_t cookie[IPC_COOKIE_BYTES];
    struct runtime_link *link;
    struct runtime_link own; // unless the greeter gave one
};

// A connection that has yet to say whose it is.
struct arrival {
    struct port_server *server;
    int fd;
    unsigned watch;
    uint8_t advertisement[IPC_ADVERTISEMENT_BYTES];
    size_t size;
};

struct port_server {
    port_greeter *greet;
    void *state;
    unsigned watch;
    GPtrArray *arrivals, *runtimes;
};

static void arrival_free(void *pointer)
{
    struct arrival *arrival = pointer;
    g_source_remove(arrival->watch);
    if (arrival->fd >= 0)
        close(arrival->fd);
    g_free(arrival);
}

static void runtime_free(void *runtime)
{
    runtime_link_deinit(&((struct known_runtime *)runtime)->own);
    g_free(runtime);
}

static struct runtime_link *link_of(struct port_server *server, const uint8_t *cookie, int fd)
{
    for (unsigned i = server->runtimes->len; i-- > 0;) {
        const struct known_runtime *runtime = server->runtimes->pdata[i];
        if (runtime->own.is_broken)
            g_ptr_array_remove_index_fast(server->runtimes, i);
        else if (memcmp(runtime->cookie, cookie, IPC_COOKIE_BYTES) == 0)
            return runtime->link;
    }
    struct known_runtime *runtime = g_new0(struct known_runtime, 1);
    memcpy(runtime->cookie, cookie, IPC_COOKIE_BYTES);

    // The advertisement has a pid too, but of the runtime's own namespace, and only on its word.
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (server->greet && getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0)
        runtime->link = server->greet(server->state, peer.pid);
    runtime->link = runtime->link ?: &runtime->own;
    g_ptr_array_add(server->runtimes, runtime);
    return runtime->link;
}

static gboolean on_readable(int fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct arrival *arrival = state;
    struct port_server *server = arrival->server;
    ssize_t count = read(fd, arrival->advertisement + arrival->size,
                         sizeof arrival->advertisement - arrival->size);
    arrival->size += MAX(count, 0);
    if ((count < 0 && errno == EAGAIN) || (count > 0 && arrival->size < IPC_ADVERTISEMENT_BYTES))
        return G_SOURCE_CONTINUE;
    uint8_t cookie[IPC_COOKIE_BYTES];
    if (ipc_advertisement_read((struct bytes){arrival->advertisement, arrival->size}, cookie))
        runtime_link_offer(link_of(server, cookie, fd), g_steal_fd(&arrival->fd));
    g_ptr_array_remove_fast(server->arrivals, arrival);
    return G_SOURCE_CONTINUE; // it has removed its watch
}

static gboolean on_connecting(int port_fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct port_server *server = state;
    int fd = accept4(port_fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (fd >= 0) {
        struct arrival *arrival = g_new0(struct arrival, 1);
        *arrival = (struct arrival){server, fd,
                                    g_unix_fd_add(fd, G_IO_IN | G_IO_HUP, on_readable, arrival)};
        g_ptr_array_add(server->arrivals, arrival);
    }
    return G_SOURCE_CONTINUE;
}

struct port_server *port_server_new(int port_fd, port_greeter *greet, void *state)
{
    struct port_server *server = g_new0(struct port_server, 1);
    *server = (struct port_server){
        .greet = greet,
        .state = state,
        .watch = g_unix_fd_add(port_fd, G_IO_IN, on_connecting, server),
        .arrivals = g_ptr_array_new_with_free_func(arrival_free),
        .runtimes = g_ptr_array_new_with_free_func(runtime_free),
    };
    return server;
}

void port_server_free(struct port_server *server)
{
    g_source_remove(server->watch);
    g_ptr_array_unref(server->arrivals);
    g_ptr_array_unref(server->runtimes);
    g_free(server);
}

void port_server_forget(struct port_server *server, const struct runtime_link *link)
{
    for (unsigned i = server->runtimes->len; i-- > 0;) {
        if (((struct known_runtime *)server->runtimes->pdata[i])->link == link)
            g_ptr_array_remove_index_fast(server->runtimes, i);
    }
}
