#include "record/control/control_server.h"

#include "record/recorder.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/socket.h>

struct caller {
    struct control_server *server;
    int fd;
    unsigned watch;
    bool awaits_end;
};

static void caller_free(void *pointer)
{
    struct caller *caller = pointer;
    g_source_remove(caller->watch);
    close(caller->fd);
    g_free(caller);
}

char *control_server_describe(const struct control_server *server)
{
    return server->recorder ? recorder_describe(server->recorder) : g_strdup("finishing");
}

static void request_answer(struct caller *caller, const struct control_message *request)
{
    struct control_server *server = caller->server;
    bool is_done = true;
    if (request->word == CONTROL_MARK) {
        is_done = server->recorder && recorder_mark(server->recorder, request->text);
    } else if (request->word == CONTROL_STOP || request->word == CONTROL_ABORT) {
        server->ending = server->ending ?: (enum control_word)request->word;
        caller->awaits_end = true;
    }
    g_autofree char *status = control_server_describe(server);
    control_send(caller->fd, is_done ? CONTROL_DONE : CONTROL_FAILED, status, server->path);
}

static gboolean on_request(int fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct caller *caller = state;
    struct control_message request;
    if (control_receive(fd, &request))
        request_answer(caller, &request);
    else
        g_ptr_array_remove_fast(caller->server->callers, caller);
    return G_SOURCE_CONTINUE; // a caller that has gone has removed its watch
}

static gboolean on_connecting(int listening_fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct control_server *server = state;
    int fd = accept4(listening_fd, NULL, NULL, SOCK_CLOEXEC);
    if (fd >= 0 && control_peer(fd) < 0) {
        close(fd);
    } else if (fd >= 0) {
        struct caller *caller = g_new0(struct caller, 1);
        *caller =
            (struct caller){server, fd, g_unix_fd_add(fd, G_IO_IN | G_IO_HUP, on_request, caller)};
        g_ptr_array_add(server->callers, caller);
    }
    return G_SOURCE_CONTINUE;
}

static bool server_listen(struct control_server *server, GError **error)
{
    if (!session_name_check(server->name, error) || !control_folder_open(&server->folder, error))
        return false;
    server->fd = control_folder_listen(&server->folder, server->name);
    if (server->fd < 0 && errno == EADDRINUSE)
        return fail_with(
            error,
            "the session %s is already running; stop it, or choose another name with --session",
            server->name);
    if (server->fd < 0)
        return fail_errno(error, "%s: cannot listen there", server->folder.path);
    server->callers = g_ptr_array_new_with_free_func(caller_free);
    server->watch = g_unix_fd_add(server->fd, G_IO_IN, on_connecting, server);
    return true;
}

bool control_server_open(struct control_server *server, const char *name, const char *prefix,
                         GError **error)
{
    server->name = name ? g_strdup(name) : g_strdup_printf("%s%d", prefix, getpid());
    return server_listen(server, name ? error : &server->deafness) || !name;
}

void control_server_set_path(struct control_server *server, const char *path)
{
    g_free(server->path);
    server->path = path ? g_canonicalize_filename(path, NULL) : NULL;
}

void control_server_close(struct control_server *server, const GError *failure)
{
    if (server->callers) {
        g_autofree char *socket =
            control_folder_file(&server->folder, server->name, SESSION_SOCKET);
        unlink(socket);
        g_source_remove(server->watch);
        close(server->fd);
        for (unsigned i = 0; i < server->callers->len; i++) {
            const struct caller *caller = server->callers->pdata[i];
            if (caller->awaits_end)
                control_send(caller->fd, failure ? CONTROL_FAILED : CONTROL_DONE,
                             failure ? failure->message : NULL, server->path);
        }
        g_ptr_array_unref(server->callers);
    }
    control_folder_deinit(&server->folder);
    g_clear_error(&server->deafness);
    g_free(server->name);
    g_free(server->path);
    *server = (struct control_server){0};
}
