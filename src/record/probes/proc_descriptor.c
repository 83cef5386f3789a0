#include "record/probes/proc_descriptor.h"

#include "record/probes/socket_peers.h"
#include "record/target/proc_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

// It neither mounts anything nor asks a file server.
static enum descriptor_kind kind_read(const char *path)
{
    struct statx status;
    if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC | AT_NO_AUTOMOUNT, STATX_TYPE, &status) != 0)
        return DESCRIPTOR_UNKNOWN;
    mode_t mode = status.stx_mode;
    return S_ISREG(mode) || S_ISDIR(mode) || S_ISBLK(mode) ? DESCRIPTOR_FILE : DESCRIPTOR_OTHER;
}

static const char *protocol_read(const char *path)
{
    static const char *const protocols[] = {PROTOCOL_TCP, PROTOCOL_UDP, PROTOCOL_UNIX, "Netlink"};
    char name[32] = ""; // such as "TCPv6" or "UNIX-STREAM"
    getxattr(path, "system.sockprotoname", name, sizeof name - 1);
    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++) {
        if (g_ascii_strncasecmp(name, protocols[i], strlen(protocols[i])) == 0)
            return protocols[i];
    }
    return NULL;
}

struct descriptor_facts proc_descriptor_read(uint32_t pid, int fd)
{
    g_autofree char *path = fd == AT_FDCWD ? g_strdup_printf("/proc/%u/cwd", pid)
                                           : g_strdup_printf("/proc/%u/fd/%d", pid, fd);
    g_autofree char *link = g_file_read_link(path, NULL);
    if (!link)
        return (struct descriptor_facts){DESCRIPTOR_UNKNOWN};
    if (g_str_has_prefix(link, "socket:["))
        return (struct descriptor_facts){DESCRIPTOR_SOCKET, NULL, protocol_read(path),
                                         g_ascii_strtoull(link + strlen("socket:["), NULL, 10)};
    if (*link != '/')
        return (struct descriptor_facts){DESCRIPTOR_OTHER};
    // The file may have had its name when it was used.
    if (g_str_has_suffix(link, PROC_DELETED))
        link[strlen(link) - strlen(PROC_DELETED)] = '\0';
    return (struct descriptor_facts){kind_read(path), g_steal_pointer(&link)};
}

bool proc_descriptor_survives_exec(uint32_t pid, int fd)
{
    g_autofree char *name = g_strdup_printf("fdinfo/%d", fd);
    g_autofree char *text = proc_file_read(pid, name, NULL);
    const char *flags = text ? strstr(text, "flags:") : NULL;
    return flags && !(g_ascii_strtoull(flags + strlen("flags:"), NULL, 8) & O_CLOEXEC);
}

enum descriptor_kind proc_path_kind(uint32_t pid, const char *path)
{
    g_autofree char *inside = g_strdup_printf("/proc/%u/root%s", pid, path);
    return kind_read(inside) ?: kind_read(path); // the process may have gone
}
