#include "record/probes/call_kinds.h"

#include <inttypes.h>
#include <sys/syscall.h>

static const struct call_kind kinds[] = {
    [SYS_read] = {CALL_TRANSFER, .from = 1},
    [SYS_readv] = {CALL_TRANSFER, .from = 1},
    [SYS_preadv2] = {CALL_TRANSFER, .from = 1},
    [SYS_write] = {CALL_TRANSFER, .to = 1},
    [SYS_writev] = {CALL_TRANSFER, .to = 1},
    [SYS_pwritev2] = {CALL_TRANSFER, .to = 1},
    [SYS_sendfile] = {CALL_TRANSFER, .from = 2, .to = 1},
    [SYS_splice] = {CALL_TRANSFER, .from = 1, .to = 3},
    [SYS_pread64] = {CALL_FILE_TRANSFER, .from = 1},
    [SYS_preadv] = {CALL_FILE_TRANSFER, .from = 1},
    [SYS_pwrite64] = {CALL_FILE_TRANSFER, .to = 1},
    [SYS_pwritev] = {CALL_FILE_TRANSFER, .to = 1},
    [SYS_copy_file_range] = {CALL_FILE_TRANSFER, .from = 1, .to = 3},
    [SYS_recvfrom] = {CALL_SOCKET_TRANSFER, .from = 1, .flags = 4},
    [SYS_recvmsg] = {CALL_SOCKET_TRANSFER, .from = 1, .flags = 3},
    [SYS_recvmmsg] = {CALL_SOCKET_TRANSFER, .from = 1, .flags = 4, .counts_messages = true},
    [SYS_sendto] = {CALL_SOCKET_TRANSFER, .to = 1},
    [SYS_sendmsg] = {CALL_SOCKET_TRANSFER, .to = 1},
    [SYS_sendmmsg] = {CALL_SOCKET_TRANSFER, .to = 1, .counts_messages = true},
    [SYS_fsync] = {CALL_SYNC, .to = 1},
    [SYS_fdatasync] = {CALL_SYNC, .to = 1},
    [SYS_sync_file_range] = {CALL_SYNC, .to = 1},
    [SYS_mmap] = {CALL_MEMORY, .from = 5, .flags = 4},
    [SYS_munmap] = {CALL_MEMORY},
    [SYS_mremap] = {CALL_MEMORY, .flags = 4},
    [SYS_brk] = {CALL_MEMORY},
    [SYS_openat] = {CALL_OPEN, .from = 1, .flags = 3, .path = 2},
    [SYS_openat2] = {CALL_OPEN, .from = 1, .path = 2},
    [SYS_chdir] = {CALL_CHDIR, .path = 1},
    [SYS_fchdir] = {CALL_TABLE, .from = 1},
    [SYS_close] = {CALL_TABLE, .from = 1},
    [SYS_close_range] = {CALL_TABLE, .flags = 3},
    [SYS_dup] = {CALL_TABLE, .from = 1},
    [SYS_dup3] = {CALL_TABLE, .from = 1, .flags = 3},
    [SYS_fcntl] = {CALL_TABLE, .from = 1},
    [SYS_ioctl] = {CALL_TABLE},
    [SYS_unshare] = {CALL_TABLE, .flags = 1},
    [SYS_setns] = {CALL_TABLE},
    [SYS_chroot] = {CALL_TABLE},
    [SYS_pivot_root] = {CALL_TABLE},
    [SYS_socket] = {CALL_SOCKET, .flags = 2},
    [SYS_accept] = {CALL_SOCKET, .from = 1},
    [SYS_accept4] = {CALL_SOCKET, .from = 1, .flags = 4},
    [SYS_connect] = {CALL_SOCKET, .from = 1},
#ifdef SYS_open // newer architectures have only their successors
    [SYS_open] = {CALL_OPEN, .flags = 2, .path = 1},
    [SYS_creat] = {CALL_OPEN, .path = 1},
    [SYS_dup2] = {CALL_TABLE, .from = 1},
#endif
};

struct call_kind call_kind_of(uint64_t number)
{
    return number < G_N_ELEMENTS(kinds) ? kinds[number] : (struct call_kind){CALL_OTHER};
}

const char *call_name(uint64_t number, name_room room)
{
    static const char *const names[] = {
#define CALL(name) [__NR_##name] = #name,
#include "system_calls.def"
#undef CALL
    };
    if (number < G_N_ELEMENTS(names) && names[number])
        return names[number];
    g_snprintf(room, sizeof(name_room), "syscall_%" PRId64, (int64_t)number);
    return room;
}

// ERESTARTSYS to ERESTART_RESTARTBLOCK, of which a program sees EINTR or nothing.
bool call_error_is_interruption(int error)
{
    return error >= 512 && error <= 516;
}

const char *call_error_name(int error, name_room room)
{
    if (call_error_is_interruption(error))
        return "ERESTART";
    const char *name = error == 0 ? "" : strerrorname_np(error);
    if (!name)
        g_snprintf(room, sizeof(name_room), "E%d", error);
    return name ?: room;
}

bool call_action_serves(enum call_action action, uint32_t recorded)
{
    static const uint32_t sources[CALL_ACTIONS] = {
        [CALL_TRANSFER] = RECORDED_TRANSFERS,
        [CALL_FILE_TRANSFER] = RECORDED_FILE_IO,
        [CALL_SOCKET_TRANSFER] = RECORDED_NETWORK_IO,
        [CALL_SYNC] = RECORDED_FILE_IO,
        [CALL_MEMORY] = RECORDED_MMAP,
        [CALL_OPEN] = RECORDED_PATHS,
        [CALL_CHDIR] = RECORDED_PATHS,
        [CALL_TABLE] = RECORDED_DESCRIPTORS,
        [CALL_SOCKET] = RECORDED_NETWORK_IO,
    };
    return recorded & sources[action];
}

static bool is_in_set(enum call_action action, uint32_t recorded, enum call_set set)
{
    bool has_path = action == CALL_OPEN || action == CALL_CHDIR;
    return call_action_serves(action, recorded) &&
           (set == CALLS_FOLLOWED || (set == CALLS_WITH_PATHS ? has_path : action < CALL_OPEN));
}

const char *call_filter(uint32_t recorded, enum call_set set, struct arena *arena)
{
    bool takes_all = recorded & RECORDED_SYSCALLS && set != CALLS_WITH_PATHS;
    if (takes_all && set == CALLS_FOLLOWED)
        return NULL;
    g_autoptr(GString) filter = g_string_new(NULL);
    for (size_t number = 0; number < G_N_ELEMENTS(kinds); number++) {
        if (!is_in_set(kinds[number].action, recorded, takes_all ? CALLS_WITH_PATHS : set))
            continue;
        if (filter->len > 0)
            g_string_append(filter, takes_all ? " && " : " || ");
        g_string_append_printf(filter, "id %s %zu", takes_all ? "!=" : "==", number);
    }
    return filter->len > 0 ? arena_text(arena, filter->str) : NULL;
}
