#include "record/runtime/diagnostic_port.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define PORTS_VARIABLE "DOTNET_DiagnosticPorts"
#define SOCKET_NAME "/port"
#define FOLDER_TEMPLATE "/perfglass-XXXXXX"

// A socket's path is short, and the variable has no way to quote its separators.
static bool can_hold_port(const char *folder)
{
    return folder[0] == '/' && !strpbrk(folder, ",;") &&
           strlen(folder) + sizeof FOLDER_TEMPLATE SOCKET_NAME <=
               sizeof((struct sockaddr_un *)NULL)->sun_path;
}

bool diagnostic_port_open(struct diagnostic_port *port, GError **error)
{
    // A runtime that cannot reach the port waits for ever, and TMPDIR may be private or get
    // emptied.
    bool is_usual_place_usable = access("/tmp", W_OK) == 0 || !can_hold_port(g_get_tmp_dir());
    const char *parent = is_usual_place_usable ? "/tmp" : g_get_tmp_dir();
    g_autofree char *folder = g_strconcat(parent, FOLDER_TEMPLATE, NULL);
    if (!g_mkdtemp(folder))
        return fail_errno(error, "cannot create a folder in %s", parent);
    port->path = g_strconcat(folder, SOCKET_NAME, NULL);
    port->folder = g_steal_pointer(&folder);
    port->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    // A descendant that changes user must still get through, or it would wait for ever. A stranger
    // who connects is told to resume, and nothing more.
    struct sockaddr_un address = {AF_UNIX};
    g_strlcpy(address.sun_path, port->path, sizeof address.sun_path);
    if (bind(port->fd, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(port->fd, SOMAXCONN) == 0 && chmod(port->path, 0666) == 0 &&
        chmod(port->folder, 0711) == 0)
        return true;
    error_set_from_errno(error, "cannot listen at %s", port->path);
    diagnostic_port_remove(port);
    diagnostic_port_deinit(port);
    return false;
}

void diagnostic_port_deinit(struct diagnostic_port *port)
{
    close(port->fd);
    g_free(port->folder);
    g_free(port->path);
}

void diagnostic_port_remove(const struct diagnostic_port *port)
{
    unlink(port->path);
    rmdir(port->folder);
}

GStrv diagnostic_port_environment(const struct diagnostic_port *port)
{
    const char *others = g_getenv(PORTS_VARIABLE);
    g_autofree char *ports =
        g_strconcat(port->path, ",connect,suspend", others && *others ? ";" : NULL, others, NULL);
    return g_environ_setenv(g_get_environ(), PORTS_VARIABLE, ports, true);
}
