#include "record/probes/call_effects.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#ifndef SYS_dup2
#define SYS_dup2 UINT32_MAX
#endif

static int fd_argument(const struct call *call, unsigned position)
{
    return (int)call_argument(call, position);
}

static uint64_t flags_of(const struct call *call)
{
    return call_argument(call, call->kind.flags);
}

// Threads that do not share their descriptors or directory are not followed one by one.
static void table_split(const struct call *call, struct descriptor_table *table, uint64_t flags)
{
    if (call->place.process->running_threads <= 1)
        return;
    table->has_split_directory |= (flags & (CLONE_FS | CLONE_NEWNS)) != 0;
    table->has_split_numbers |= (flags & CLONE_FILES) != 0;
    if (table->has_split_directory)
        descriptor_table_set(table, AT_FDCWD, NULL, false, call->start_ns);
    if (table->has_split_numbers)
        descriptor_table_close(table, 0, UINT32_MAX, call->start_ns);
}

// Keeps what is known, for if the call fails, but not an answer that may be about the successor.
static void number_unsettle(struct descriptor_table *table, int fd, int64_t time_ns)
{
    struct descriptor *old = descriptor_table_find(table, fd, time_ns);
    if (old && old->state != DESCRIPTOR_KNOWN)
        descriptor_table_set(table, fd, NULL, false, time_ns);
    descriptor_unref(old);
}

static void table_change_begin(struct call *call, struct descriptor_table *table)
{
    int64_t time_ns = call->start_ns;
    uint32_t first = (uint32_t)call_argument(call, 1), second = (uint32_t)call_argument(call, 2);
    if (call->kind.from)
        call->from = descriptor_table_find(table, (int)first, time_ns);
    switch (call->request.number) {
    case SYS_close:
        descriptor_table_close(table, first, first, time_ns);
        break;
    case SYS_close_range:
        table_split(call, table, flags_of(call) & CLOSE_RANGE_UNSHARE ? CLONE_FILES : 0);
        if (flags_of(call) & CLOSE_RANGE_CLOEXEC)
            descriptor_table_flag(table, first, second, false);
        else
            descriptor_table_close(table, first, second, time_ns);
        break;
    case SYS_dup2:
    case SYS_dup3:
        number_unsettle(table, (int)second, time_ns);
        break;
    case SYS_fchdir:
        number_unsettle(table, AT_FDCWD, time_ns);
        break;
    case SYS_unshare:
        table_split(call, table, flags_of(call));
        break;
    case SYS_setns:
    case SYS_chroot:
    case SYS_pivot_root:
        descriptor_table_set(table, AT_FDCWD, NULL, false, time_ns);
        break;
    default:
        break;
    }
}

static struct descriptor *argument_use(const struct call *call, struct descriptor_table *table,
                                       unsigned position)
{
    int fd = fd_argument(call, position);
    return position > 0 && fd >= 0 ? descriptor_table_use(table, fd, call->start_ns) : NULL;
}

static bool is_by_diagnostics_server(const struct call *call)
{
    return strcmp(live_process_thread(call->place.process, call->place.tid)->name,
                  ".NET EventPipe") == 0;
}

void call_effects_begin(struct call *call, struct descriptor_table *table, uint32_t recorded)
{
    struct call_kind kind = call->kind;
    if (!call_action_serves(kind.action, recorded))
        return;
    if (kind.action == CALL_TABLE) {
        table_change_begin(call, table);
    } else if (kind.action == CALL_SOCKET && kind.from) {
        call->from = descriptor_table_find(table, fd_argument(call, kind.from), call->start_ns);
    } else if (kind.action == CALL_OPEN || kind.action == CALL_CHDIR) {
        int fd = kind.from ? fd_argument(call, kind.from) : AT_FDCWD;
        call->from = descriptor_table_use(table, fd, call->start_ns);
        if (kind.action == CALL_CHDIR)
            number_unsettle(table, AT_FDCWD, call->start_ns);
    } else if (kind.action != CALL_MEMORY || !(flags_of(call) & MAP_ANONYMOUS)) {
        call->from = argument_use(call, table, kind.from);
        call->to = argument_use(call, table, kind.to);
    }
    struct descriptor *socket = kind.action == CALL_SOCKET_TRANSFER ? call->from ?: call->to : NULL;
    if (socket && is_by_diagnostics_server(call))
        socket->is_diagnostic = true;
}

// The number that a path such as /dev/stdout or /proc/self/fd/3 opens again, or -1.
static int fd_of_path(const char *path)
{
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/", "/proc/thread-self/fd/"};
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
        guint64 fd;
        if (strcmp(path, streams[i]) == 0)
            return (int)i;
        if (g_str_has_prefix(path, folders[i]) &&
            g_ascii_string_to_unsigned(path + strlen(folders[i]), 10, 0, INT_MAX, &fd, NULL))
            return (int)fd;
    }
    return -1;
}

static struct descriptor *path_describe(const struct call *call, struct descriptor_table *table)
{
    struct given_path path = call_path(call);
    g_autofree char *text = path.text;
    int fd = text && !call_error(call) ? fd_of_path(text) : -1;
    if (fd >= 0) {
        struct descriptor *original = descriptor_table_use(table, fd, call->place.time_ns);
        struct descriptor *copy = descriptor_share(original, table->pid);
        descriptor_unref(original);
        return copy;
    }
    // Its flags, which we do not see, may make the directory the root.
    if (text && *text == '/' && call->request.number == SYS_openat2 &&
        fd_argument(call, 1) != AT_FDCWD)
        return descriptor_of_path(table->pid, NULL, (struct given_path){text + 1});
    bool is_unnamed = text && path.is_whole && (flags_of(call) & O_TMPFILE) == O_TMPFILE;
    g_autofree char *unnamed = is_unnamed ? g_strconcat(text, "/(unnamed)", NULL) : NULL;
    path.text = unnamed ?: text;
    return descriptor_of_path(table->pid, call->from, path);
}

static void open_end(struct call *call, struct descriptor_table *table)
{
    call->to = path_describe(call, table);
    // An open that waits until it is cut short is of a FIFO, such as every .NET runtime has.
    if (call->to->is_kind_guessed &&
        (call->is_unfinished || call_error_is_interruption(call_error(call))))
        g_clear_pointer(&call->to, descriptor_unref);
    if (call_error(call) || call->is_unfinished)
        return;
    int fd = call->kind.action == CALL_CHDIR ? AT_FDCWD : (int)call->result;
    bool survives_exec = call->request.number != SYS_openat2 && !(flags_of(call) & O_CLOEXEC);
    descriptor_table_set(table, fd, descriptor_ref(call->to), survives_exec, call->place.time_ns);
    descriptor_ask(call->to, fd, table->peers);
}

static void duplicate(const struct call *call, struct descriptor_table *table, int fd,
                      bool survives_exec)
{
    if (fd != fd_argument(call, 1))
        descriptor_table_set(table, fd,
                             call->from ? descriptor_share(call->from, table->pid) : NULL,
                             survives_exec, call->place.time_ns);
}

static void table_change_end(const struct call *call, struct descriptor_table *table)
{
    uint32_t fd = (uint32_t)call_argument(call, 1), command = (uint32_t)call_argument(call, 2);
    uint64_t number = call->request.number;
    if (number == SYS_dup || number == SYS_dup2 || number == SYS_dup3)
        duplicate(call, table, (int)call->result, !(flags_of(call) & O_CLOEXEC));
    else if (number == SYS_fchdir)
        duplicate(call, table, AT_FDCWD, true);
    else if (number == SYS_fcntl && (command == F_DUPFD || command == F_DUPFD_CLOEXEC))
        duplicate(call, table, (int)call->result, command == F_DUPFD);
    else if (number == SYS_fcntl && command == F_SETFD)
        descriptor_table_flag(table, fd, fd, !(call_argument(call, 3) & FD_CLOEXEC));
    else if (number == SYS_ioctl && (command == FIOCLEX || command == FIONCLEX))
        descriptor_table_flag(table, fd, fd, command == FIONCLEX);
}

static void socket_end(const struct call *call, struct descriptor_table *table)
{
    struct descriptor_facts facts = {DESCRIPTOR_SOCKET,
                                     .protocol = call->from ? call->from->facts.protocol : NULL};
    int fd = (int)call->result;
    bool survives_exec = !(flags_of(call) & SOCK_CLOEXEC);
    if (call->request.number == SYS_socket) {
        facts.protocol =
            socket_protocol(fd_argument(call, 1), fd_argument(call, 2), fd_argument(call, 3));
    } else if (call->request.number == SYS_connect) {
        if (g_strcmp0(facts.protocol, PROTOCOL_TCP) == 0) // it has been told its peer
            return;
        fd = fd_argument(call, 1);
        survives_exec = descriptor_table_survives_exec(table, fd);
    }
    bool is_known = g_strcmp0(facts.protocol, PROTOCOL_UNIX) == 0;
    descriptor_table_set(
        table, fd,
        descriptor_new(table->pid, facts, is_known ? DESCRIPTOR_KNOWN : DESCRIPTOR_UNASKED),
        survives_exec, call->place.time_ns);
}

// The kernel reports each mapping of code with its whole path.
static void mapping_end(const struct call *call)
{
    const struct live_mapping *mapping = address_space_find(
        &call->place.process->space, (uint64_t)call->result, call->place.time_ns);
    if (call->from->state != DESCRIPTOR_KNOWN && call->from->facts.kind == DESCRIPTOR_FILE &&
        call_argument(call, 3) & PROT_EXEC && mapping && mapping->since_ns >= call->start_ns &&
        *mapping->file->path == '/')
        descriptor_learn(call->from,
                         (struct descriptor_facts){DESCRIPTOR_FILE, g_strdup(mapping->file->path)});
}

void call_effects_end(struct call *call, struct descriptor_table *table, uint32_t recorded)
{
    enum call_action action = call->kind.action;
    if (!call_action_serves(action, recorded))
        return;
    bool has_succeeded = !call_error(call) && !call->is_unfinished;
    if (action == CALL_OPEN || action == CALL_CHDIR)
        open_end(call, table);
    else if (action == CALL_TABLE && has_succeeded)
        table_change_end(call, table);
    else if (action == CALL_SOCKET && has_succeeded)
        socket_end(call, table);
    else if (action == CALL_MEMORY && has_succeeded && call->from)
        mapping_end(call);
}

static bool is_transfer(const struct call *call)
{
    return call->kind.action == CALL_TRANSFER || call->kind.action == CALL_SOCKET_TRANSFER;
}

// A file on a server makes the kernel use sockets of its own.
static bool may_be_socket(const struct descriptor *descriptor)
{
    return descriptor && (descriptor->facts.kind == DESCRIPTOR_SOCKET ||
                          descriptor->facts.kind == DESCRIPTOR_UNKNOWN);
}

void call_learn_peer(struct call *call, char *peer)
{
    struct descriptor *socket = call->from;
    uint64_t number = call->request.number;
    if (!peer || !may_be_socket(socket) || g_strcmp0(socket->facts.protocol, PROTOCOL_UNIX) == 0 ||
        !(is_transfer(call) || number == SYS_connect || number == SYS_close)) {
        g_free(peer);
        return;
    }
    descriptor_learn(socket, (struct descriptor_facts){DESCRIPTOR_SOCKET, peer, PROTOCOL_TCP});
}

void call_learn_socket(struct call *call, const char *protocol, int32_t result)
{
    call->has_socket_bytes = true;
    call->socket_bytes += (uint64_t)MAX(result, 0);
    struct descriptor *socket = call->from && call->to ? NULL : call->from ?: call->to;
    if (is_transfer(call) && may_be_socket(socket) && !socket->facts.protocol) {
        socket->facts.kind = DESCRIPTOR_SOCKET;
        socket->facts.protocol = protocol;
    }
}
