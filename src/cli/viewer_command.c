// `perfglass view`: serves the viewer, and opens a browser on it.
#include "cli/command_line.h"
#include "cli/commands.h"
#include "server/server.h"

#include <unistd.h>

static const struct parameter parameters[] = {
    {"no-open", PARAMETER_FLAG, NULL, "Only print the address"},
    {"port", PARAMETER_COUNT, "N", "Listen on this port; any free one by default"},
    {NULL},
};

static const struct command_description description = {
    .name = "view",
    .operands = "FILE...",
    .summary = "Explore traces in a browser",
    .details = "The first line of the output is the page's address. It works only on this\n"
               "machine or through ssh -L, and holds a token that keeps other users out.",
    .tables = (const struct parameter *const[]){parameters, NULL},
};

static bool is_set(const char *variable)
{
    return *(g_getenv(variable) ?: "") != '\0';
}

static bool has_own_screen(void)
{
    return (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")) && !is_set("SSH_CONNECTION");
}

// So that Ctrl+C here does not end a browser that we started.
static void leave_session(G_GNUC_UNUSED void *unused)
{
    setsid();
}

static void browser_open(struct server *server)
{
    g_autofree char *url = server_ticket_url(server);
    g_autoptr(GError) error = NULL;
    if (!g_spawn_async(NULL, (char *[]){"xdg-open", url, NULL}, NULL,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                           G_SPAWN_STDERR_TO_DEV_NULL,
                       leave_session, NULL, NULL, &error))
        report_message("cannot run xdg-open, so open that address in a browser yourself");
}

static void announce(struct server *server, bool wants_browser)
{
    g_autofree char *url = server_url(server);
    puts(url);
    fflush(stdout);
    unsigned port = server_port(server);
    if (!has_own_screen())
        report_message("to open it from another machine, first run there: "
                       "ssh -N -L %u:127.0.0.1:%u %s",
                       port, port, g_get_host_name());
    else if (wants_browser)
        browser_open(server);
    report_message("serving until you press Ctrl+C");
}

static bool serve(const struct command_line *line, GError **error)
{
    const struct argument *port = command_line_find(line, "port");
    if (port && port->number > UINT16_MAX)
        return fail_usage(error, "--port takes a number up to 65535, not '%s'", port->text);
    if (!line->operands)
        return fail_usage(error, "view takes one or more trace files; see 'perfglass view --help'");
    g_autoptr(server) started = NULL;
    if (!server_start((const char *const *)line->operands, port ? (uint16_t)port->number : 0,
                      &started, error))
        return false;
    announce(started, !command_line_find(line, "no-open"));
    server_run(started);
    return true;
}

int viewer_command(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_auto(command_line) line = {0};
    if (!command_line_parse(&line, &description, argc, argv, &error) ||
        !(line.has_shown_help || serve(&line, &error)))
        return report_error(error);
    return EXIT_DONE;
}
