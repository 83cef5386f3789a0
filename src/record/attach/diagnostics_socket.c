// A runtime listens at $TMPDIR/dotnet-diagnostic-PID-KEY-socket, with the pid of its own namespace,
// and its start time as the key. The kernel's list of sockets gives that path as it was bound, and
// has none of the files that dead runtimes left behind.
#include "record/attach/diagnostics_socket.h"

#include "record/attach/runtime_version.h"
#include "record/target/proc_files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    SOCKET_LISTENS = 0x10000,
    FIRST_VERSION_WITH_SOCKET = 3,
};

static bool holds_socket(uint32_t pid, uint64_t inode)
{
    g_autofree char *wanted = g_strdup_printf("socket:[%" PRIu64 "]", inode);
    g_autofree char *folder = g_strdup_printf("/proc/%u/fd", pid);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *fd; files && (fd = g_dir_read_name(files));) {
        g_autofree char *link = g_build_filename(folder, fd, NULL);
        g_autofree char *file = g_file_read_link(link, NULL);
        if (g_strcmp0(file, wanted) == 0)
            return true;
    }
    return false;
}

static char *bound_path(const struct dotnet_process *process)
{
    g_autofree char *start = g_strdup_printf("/dotnet-diagnostic-%u-", proc_own_pid(process->pid));
    g_autofree char *name = g_strdup_printf("%s%" PRIu64 "-socket", start, process->start_ticks);
    g_autofree char *sockets = proc_file_read(process->pid, "net/unix", NULL);
    char *by_key = NULL;
    for (char *rest = sockets, *line; (line = strsep(&rest, "\n"));) {
        unsigned flags;
        uint64_t inode;
        int path_at = 0;
        if (!strstr(line, start) ||
            // NOLINTNEXTLINE(cert-err34-c): the kernel writes these numbers
            sscanf(line, "%*s %*s %*s %x %*s %*s %" SCNu64 " %n", &flags, &inode, &path_at) != 2 ||
            !(flags & SOCKET_LISTENS) || !g_str_has_prefix(strrchr(line, '/'), start))
            continue;
        // The key differs in a time namespace, and open files are not for everyone to list.
        if (holds_socket(process->pid, inode))
            return g_strdup(line + path_at);
        if (g_str_has_suffix(line, name))
            by_key = line + path_at;
    }
    return g_strdup(by_key);
}

// The variable that turns the socket off, or NULL.
static char *switch_in_environment(uint32_t pid)
{
    size_t size = 0;
    g_autofree char *text = proc_file_read(pid, "environ", &size);
    for (size_t at = 0; at < size; at += strlen(text + at) + 1) {
        if (g_regex_match_simple("^(DOTNET|COMPlus)_EnableDiagnostics(_IPC)?=0+$", text + at,
                                 G_REGEX_RAW, 0))
            return g_strdup(text + at);
    }
    return NULL;
}

static bool fail_without_socket(const struct dotnet_process *process, GError **error)
{
    g_autofree char *version = runtime_version_of(process->pid);
    g_autofree char *setting = switch_in_environment(process->pid);
    if (dotnet_process_has_exited(process))
        return fail_with(error, "%s has exited", process->label);
    if (version && runtime_version_major(version) < FIRST_VERSION_WITH_SOCKET)
        return fail_with(error, "%s runs .NET Core %s, which is too old: this needs 3.1 or later",
                         process->label, version);
    if (setting)
        return fail_with(error, "%s has diagnostics turned off by %s; restart it without that",
                         process->label, setting);
    return fail_with(error,
                     "%s has no diagnostics socket; restart it with diagnostics turned on, and "
                     "with a TMPDIR that has a short path and that it can write to",
                     process->label);
}

static int folder_open(uint32_t pid, const char *folder)
{
    const int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
    g_autofree char *start = g_strdup_printf("/proc/%u/%s", pid, *folder == '/' ? "root" : "cwd");
    int start_fd = open(start, flags);
    // That needs the right to trace it. Without that, its files may well be ours.
    if (start_fd < 0)
        return open(folder, flags);
    // An absolute link on the way must not lead to our root. Linux 5.6 can see to that.
    struct open_how how = {.flags = flags,
                           .resolve = *folder == '/' ? RESOLVE_IN_ROOT : RESOLVE_NO_SYMLINKS};
    int fd = (int)syscall(SYS_openat2, start_fd, folder, &how, sizeof how);
    if (fd < 0 && (errno == ENOSYS || errno == EPERM))
        fd = openat(start_fd, folder + strspn(folder, "/"), flags);
    close(start_fd);
    return fd;
}

static bool fail_to_reach(const struct diagnostics_socket *socket, int cause, GError **error)
{
    const struct dotnet_process *process = socket->process;
    g_autofree char *user = dotnet_process_user(process);
    if (dotnet_process_has_exited(process))
        return fail_with(error, "%s has exited", process->label);
    if (process->uid != geteuid() && (cause == EACCES || geteuid() != 0))
        return fail_with(error, "%s belongs to another user, %s; run this as that user or as root",
                         process->label, user);
    if (cause == ENOENT)
        return fail_with(error,
                         "the diagnostics socket of %s has been deleted from %s; only a restart "
                         "brings it back",
                         process->label, socket->folder);
    errno = cause;
    return fail_errno(error, "cannot connect to %s at %s/%s", process->label, socket->folder,
                      socket->name);
}

bool diagnostics_socket_find(const struct dotnet_process *process,
                             struct diagnostics_socket **found, GError **error)
{
    g_autofree char *path = bound_path(process);
    if (!path)
        return fail_without_socket(process, error);
    g_autoptr(diagnostics_socket) socket = g_new0(struct diagnostics_socket, 1);
    *socket = (struct diagnostics_socket){process, g_path_get_dirname(path), -1,
                                          g_path_get_basename(path), -1};
    socket->folder_fd = folder_open(process->pid, socket->folder);
    // The process controls the folder. A link there could lead us to any socket on the machine, or
    // pass off as its own a folder that it cannot write to.
    if (socket->folder_fd >= 0)
        socket->file_fd = openat(socket->folder_fd, socket->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (socket->file_fd < 0)
        return fail_to_reach(socket, errno, error);
    *found = g_steal_pointer(&socket);
    return true;
}

void diagnostics_socket_free(struct diagnostics_socket *socket)
{
    if (socket->folder_fd >= 0)
        close(socket->folder_fd);
    if (socket->file_fd >= 0)
        close(socket->file_fd);
    g_free(socket->folder);
    g_free(socket->name);
    g_free(socket);
}

bool diagnostics_socket_connect_file(int file_fd, int fd)
{
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", file_fd);
    return connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
}

static bool connect_checked(const struct diagnostics_socket *target, int fd, GError **error)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (!diagnostics_socket_connect_file(target->file_fd, fd) ||
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
        dotnet_process_has_exited(target->process))
        return fail_to_reach(target, errno, error);
    return (uint32_t)peer.pid == target->process->pid ||
           fail_with(error, "%s/%s is not the socket of %s: another process listens there",
                     target->folder, target->name, target->process->label);
}

bool diagnostics_socket_connect(const struct diagnostics_socket *target, int *fd, GError **error)
{
    *fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*fd < 0)
        return fail_errno(error, "cannot make a socket");
    if (connect_checked(target, *fd, error))
        return true;
    close(g_steal_fd(fd));
    return false;
}
