#include "record/control/control_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    NAME_LIMIT = 64
};

// It must be the same for a service, a cron job and a login, whose environments differ.
static char *folder_path(void)
{
    const char *chosen = g_getenv(CONTROL_FOLDER_VARIABLE);
    if (chosen && *chosen)
        return g_strdup(chosen);
    return geteuid() == 0 ? g_strdup("/run/perfglass")
                          : g_strdup_printf("/tmp/perfglass-%u", geteuid());
}

bool control_folder_open(struct control_folder *folder, GError **error)
{
    g_autofree char *path = folder_path();
    int fd = mkdir(path, S_IRWXU) == 0 || errno == EEXIST
                 ? open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        return fail_errno(error,
                          "%s: cannot keep sessions there (" CONTROL_FOLDER_VARIABLE
                          " names another folder)",
                          path);
    struct stat status;
    if (fstat(fd, &status) != 0 || status.st_uid != geteuid() ||
        status.st_mode & (S_IRWXG | S_IRWXO)) {
        close(fd);
        return fail_with(
            error,
            "%s: sessions need a folder of yours with mode 700; " CONTROL_FOLDER_VARIABLE
            " names another",
            path);
    }
    *folder = (struct control_folder){g_steal_pointer(&path), fd};
    return true;
}

void control_folder_deinit(struct control_folder *folder)
{
    if (folder->path)
        close(folder->fd);
    g_clear_pointer(&folder->path, g_free);
}

bool session_name_check(const char *name, GError **error)
{
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-");
    return (length > 0 && length <= NAME_LIMIT && !name[length]) ||
           fail_usage(error, "a session's name is up to %d letters, digits and ._-, not '%s'",
                      NAME_LIMIT, name);
}

char *control_folder_file(const struct control_folder *folder, const char *name, const char *end)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_strdup_printf("/proc/self/fd/%d/%s%s", folder->fd, lower, end);
}

static int socket_open(const struct sockaddr_un *address, bool listens)
{
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const struct sockaddr *generic = (const struct sockaddr *)address;
    if (fd < 0 || (listens ? bind(fd, generic, sizeof *address) == 0 && listen(fd, SOMAXCONN) == 0
                           : connect(fd, generic, sizeof *address) == 0))
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

// The lock keeps a socket that is bound, but does not yet listen, from being taken for a stale one.
static int session_open(const struct control_folder *folder, const char *name, bool listens)
{
    g_autofree char *path = control_folder_file(folder, name, SESSION_SOCKET);
    struct sockaddr_un address = {AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    flock(folder->fd, LOCK_EX);
    int fd = socket_open(&address, false);
    if (fd < 0 && errno == ECONNREFUSED && unlink(path) == 0)
        errno = ENOENT;
    if (listens) {
        if (fd >= 0)
            close(fd);
        fd = socket_open(&address, true);
    }
    int cause = errno;
    flock(folder->fd, LOCK_UN);
    errno = cause;
    return fd;
}

int control_folder_listen(const struct control_folder *folder, const char *name)
{
    return session_open(folder, name, true);
}

int control_folder_connect(const struct control_folder *folder, const char *name)
{
    return session_open(folder, name, false);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GStrv control_folder_list(const struct control_folder *folder, const char *end)
{
    g_autofree char *path = control_folder_file(folder, "", "");
    g_autoptr(GDir) files = g_dir_open(path, 0, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (const char *file; files && (file = g_dir_read_name(files));) {
        if (g_str_has_suffix(file, end))
            g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(end)));
    }
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}
