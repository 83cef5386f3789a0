#include "server/server.h"

#include "server/api.h"
#include "server/gate.h"
#include "server/reply.h"

#include <event2/listener.h>
#include <event2/thread.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <unistd.h>

enum {
    HEADER_LIMIT_BYTES = 64 << 10, // room for the cookies of other programs on localhost
    BODY_LIMIT_BYTES = 1 << 20,
    IDLE_LIMIT_SECONDS = 300,
};

#define BUDGET_LIMIT_BYTES (UINT64_C(3) << 30)

static const int stop_signals[] = {SIGINT, SIGTERM};

struct server {
    served_files files;
    struct gate gate;
    uint16_t port;
    struct event_base *loop;
    struct evhttp *http;
    struct event *stops[G_N_ELEMENTS(stop_signals)];
    struct jobs *jobs;
};

void server_free(struct server *server)
{
    // First, so that a second signal ends a process that is slow to stop.
    for (size_t i = 0; i < G_N_ELEMENTS(server->stops); i++)
        g_clear_pointer(&server->stops[i], event_free);
    g_clear_pointer(&server->jobs, jobs_free);
    g_clear_pointer(&server->http, evhttp_free);
    g_clear_pointer(&server->loop, event_base_free);
    for (size_t i = 0; i < server->files.count; i++)
        served_file_free(server->files.items[i]);
    vector_deinit(&server->files);
    g_free(server);
}

static void asset_serve(struct evhttp_request *request, const char *target)
{
    g_autofree char *name = g_strndup(target, strcspn(target, "?"));
    const struct asset *asset = *name == '/' ? asset_find(name + 1) : NULL;
    if (asset)
        reply_asset(request, asset);
    else
        reply_text(request, HTTP_NOTFOUND, "There is no such page.");
}

static void on_request(struct evhttp_request *request, void *state)
{
    struct server *server = state;
    g_autoptr(GError) refusal = NULL;
    const char *rest = "";
    bool is_admitted = gate_admit(&server->gate, request, &rest, &refusal);
    bool is_call = g_str_has_prefix(rest, "/api/");
    if (!is_admitted || (is_call && !gate_admit_call(request, &refusal))) {
        reply_text(request, STATUS_FORBIDDEN, refusal->message);
    } else if (is_call) {
        api_serve(server->jobs, request, rest + strlen("/api/"));
    } else if (*rest) {
        asset_serve(request, rest);
    } else {
        g_autofree char *page = g_strdup_printf("/%s/", server->gate.token);
        reply_redirect(request, page);
    }
}

static void on_stop(G_GNUC_UNUSED evutil_socket_t number, G_GNUC_UNUSED short what, void *loop)
{
    event_base_loopbreak(loop);
}

static void on_log(G_GNUC_UNUSED int severity, G_GNUC_UNUSED const char *message)
{
}

static bool files_open(struct server *server, const char *const *paths, GError **error)
{
    uint64_t memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    size_t budget_bytes = MIN(memory_bytes / 4, BUDGET_LIMIT_BYTES);
    size_t count = g_strv_length((char **)paths);
    for (size_t i = 0; i < count; i++) {
        struct served_file *file = NULL;
        if (!served_file_open(paths[i], budget_bytes / count, &file, error))
            return false;
        vector_push(&server->files, file);
    }
    return true;
}

static bool loop_create(struct server *server, GError **error)
{
    event_set_log_callback(on_log);
    if (evthread_use_pthreads() != 0 || !(server->loop = event_base_new()))
        return fail_errno(error, "cannot create an event loop");
    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
        server->stops[i] = evsignal_new(server->loop, stop_signals[i], on_stop, server->loop);
        evsignal_add(server->stops[i], NULL);
    }
    return true;
}

static bool http_listen(struct server *server, uint16_t port, GError **error)
{
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    struct evconnlistener *listener = evconnlistener_new_bind(
        server->loop, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
        -1, (struct sockaddr *)&address, (int)size);
    if (!listener)
        return fail_errno(error, "cannot listen on port %u", port);
    int fd = evconnlistener_get_fd(listener);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)); // connections inherit it
    getsockname(fd, (struct sockaddr *)&address, &size);
    server->port = ntohs(address.sin_port);

    server->http = evhttp_new(server->loop);
    evhttp_set_max_headers_size(server->http, HEADER_LIMIT_BYTES);
    evhttp_set_max_body_size(server->http, BODY_LIMIT_BYTES);
    evhttp_set_timeout(server->http, IDLE_LIMIT_SECONDS);
    evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST |
                                                 EVHTTP_REQ_OPTIONS);
    evhttp_set_gencb(server->http, on_request, server);
    evhttp_bind_listener(server->http, listener);
    return true;
}

bool server_start(const char *const *paths, uint16_t port, struct server **started, GError **error)
{
    g_autoptr(server) made = g_new0(struct server, 1);
    if (!files_open(made, paths, error) || !gate_init(&made->gate, error) ||
        !loop_create(made, error) || !http_listen(made, port, error))
        return false;
    made->jobs = jobs_new(made->loop, &made->files);
    *started = g_steal_pointer(&made);
    return true;
}

uint16_t server_port(const struct server *server)
{
    return server->port;
}

static char *url_with(const struct server *server, const char *secret)
{
    return g_strdup_printf("http://127.0.0.1:%u/%s/", server->port, secret);
}

char *server_url(const struct server *server)
{
    return url_with(server, server->gate.token);
}

char *server_ticket_url(struct server *server)
{
    return url_with(server, gate_issue_ticket(&server->gate));
}

void server_run(struct server *server)
{
    event_base_dispatch(server->loop);
}
