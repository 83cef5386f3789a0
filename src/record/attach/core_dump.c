#include "record/attach/core_dump.h"

#include "base/text.h"
#include "formats/diagnostics_ipc/ipc.h"
#include "record/attach/guard.h"
#include "record/attach/memory_room.h"
#include "record/attach/runtime_version.h"
#include "record/target/proc_files.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    COPY_BYTES = 1 << 30,
    LONGEST_DUMP_MS = 3600 * 1000,
    HIGHEST_FD = 1 << 16,
    SMALL_DUMP_BYTES = 64 << 20,
};

static bool dump_request(struct runtime_client *client, enum dump_type type, const char *path,
                         GError **error)
{
    g_auto(byte_buffer) reply = {0};
    uint64_t code = IPC_UNKNOWN_COMMAND;
    for (int is_basic = 0; is_basic < 2 && (uint32_t)code == IPC_UNKNOWN_COMMAND; is_basic++) {
        g_auto(byte_buffer) command = {0};
        ipc_dump_write(&command, path, type, is_basic);
        if (!runtime_client_ask(client, buffer_bytes(&command), &reply, error))
            return false;
        if (ipc_reply_read(buffer_bytes(&reply), &code))
            return true;
    }
    struct arena arena = {0};
    char *text = text_from_utf16(&arena, ipc_dump_error_text(buffer_bytes(&reply)));
    g_strstrip(g_strdelimit(text, "\n", ' '));
    error_set(error, ERROR_FAILED, "the runtime of %s could not write the dump (error 0x%08x)%s%s",
              runtime_client_socket(client)->process->label, (uint32_t)code, *text ? ": " : "",
              text);
    arena_deinit(&arena);
    return false;
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static char *status_line(const char *status, const char *key)
{
    const char *line = status ? strstr(status, key) : NULL;
    return line ? g_strndup(line, strcspn(line + 1, "\n") + 1) : NULL;
}

// Whether it sees the same /proc as we do, and may open our files there: see ptrace(2).
static bool reaches_our_files(uint32_t pid)
{
    g_autofree char *its_status = proc_file_read(pid, "status", NULL);
    g_autofree char *our_status = proc_file_read((uint32_t)getpid(), "status", NULL);
    for (const char *const *key = (const char *[]){"\nUid:", "\nGid:", "\nCapPrm:", NULL}; *key;
         key++) {
        g_autofree char *its = status_line(its_status, *key);
        g_autofree char *ours = status_line(our_status, *key);
        if (g_strcmp0(its, ours) != 0)
            return false;
    }
    g_autofree char *its_proc = g_strdup_printf("/proc/%u/root/proc", pid);
    g_autofree char *its_users = g_strdup_printf("/proc/%u/ns/user", pid);
    return is_same_file(its_proc, "/proc") && is_same_file(its_users, "/proc/self/ns/user");
}

// A file on tmpfs is memory, and counts against the limit of the process that writes it.
static bool room_check(const struct dotnet_process *process, enum dump_type type, int fd,
                       const char *place, GError **error)
{
    struct statfs file_system;
    if (fstatfs(fd, &file_system) != 0 || file_system.f_type != TMPFS_MAGIC)
        return true;
    // A dump with the heap has every page that the process may write to, touched or not.
    g_autofree char *status = proc_file_read(process->pid, "status", NULL);
    uint64_t size = SMALL_DUMP_BYTES;
    if (type == DUMP_HEAP || type == DUMP_FULL)
        size += 1024 * (proc_number_after(status, "VmData:") + proc_number_after(status, "VmLib:"));
    uint64_t left = memory_room_of(process->pid).free_bytes;
    return size <= left ||
           fail_with(error,
                     "a dump could get %s killed: it would write about %" PRIu64 " MiB to %s, "
                     "which is kept in memory, and only %" PRIu64 " MiB are left",
                     process->label, size >> 20, place, left >> 20);
}

struct staged_file {
    const struct diagnostics_socket *socket;
    char *name;
};

// If we were cut short, the runtime may be yet to open the file, and would make it anew. It takes
// commands in turn, so it is done once it answers another.
static void staged_remove(void *state)
{
    const struct staged_file *staged = state;
    if (faccessat(staged->socket->folder_fd, staged->name, F_OK, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    g_autoptr(runtime_client) client = NULL;
    runtime_client_open(staged->socket->process, LONGEST_DUMP_MS, &client, NULL);
    unlinkat(staged->socket->folder_fd, staged->name, 0);
}

static bool file_copy(int from, int to, GError **error)
{
    ssize_t count;
    while ((count = sendfile(to, from, NULL, COPY_BYTES)) > 0)
        continue;
    return count == 0 || fail_errno(error, "cannot write the dump");
}

static bool dump_staged(struct runtime_client *client, enum dump_type type, int fd, GError **error)
{
    const struct diagnostics_socket *socket = runtime_client_socket(client);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *name = g_strconcat(".perfglass-", unique, NULL);
    g_autofree char *path = g_build_filename(socket->folder, name, NULL);
    g_auto(guard) tidier = {0};
    if (!room_check(socket->process, type, socket->folder_fd, socket->folder, error) ||
        !guard_start(&tidier, staged_remove, &(struct staged_file){socket, name}, socket->folder_fd,
                     error))
        return false;
    // Made here, since older runtimes would let everyone read it.
    int staged_fd =
        openat(socket->folder_fd, name, O_CREAT | O_EXCL | O_RDONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (staged_fd < 0)
        return fail_errno(error, "cannot create a file in %s for %s", socket->folder,
                          socket->process->label);
    bool is_written = (fchown(staged_fd, socket->process->uid, (gid_t)-1) == 0 ||
                       fail_errno(error, "cannot give %s to %s", path, socket->process->label)) &&
                      dump_request(client, type, path, error);
    unlinkat(socket->folder_fd, name, 0);
    is_written = is_written && file_copy(staged_fd, fd, error);
    close(staged_fd);
    return is_written;
}

// The runtime opens the file by our pid, which may be another program's by then if we were killed.
// So the number of the file is one that such a program is not likely to use.
static bool dump_direct(struct runtime_client *client, enum dump_type type, int fd, GError **error)
{
    if (!room_check(runtime_client_socket(client)->process, type, fd, "the output's folder", error))
        return false;
    int limit = MIN(getdtablesize(), HIGHEST_FD);
    int rare_fd = fcntl(fd, F_DUPFD_CLOEXEC, g_random_int_range(limit - limit / 4, limit));
    if (rare_fd < 0)
        return fail_errno(error, "cannot open the dump");
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), rare_fd);
    bool is_written = dump_request(client, type, path, error);
    close(rare_fd);
    return is_written;
}

// By its own headers; 0 if it has none.
static uint64_t core_size_bytes(int fd)
{
    elf_version(EV_CURRENT);
    Elf *core = elf_begin(fd, ELF_C_READ, NULL);
    uint64_t size = 0;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(core, i, &segment); i++)
        size = MAX(size, segment.p_offset + segment.p_filesz);
    elf_end(core);
    return size;
}

// Not every runtime reports a failure.
static bool core_check(const struct dotnet_process *process, int fd, GError **error)
{
    uint64_t written = (uint64_t)lseek(fd, 0, SEEK_END), whole = core_size_bytes(fd);
    return (whole > 0 && written >= whole) ||
           fail_with(error,
                     "the runtime of %s broke off the dump after %" PRIu64
                     " bytes; the disk may be full",
                     process->label, written);
}

bool core_dump_write(struct runtime_client *client, enum dump_type type, int fd, GError **error)
{
    const struct dotnet_process *process = runtime_client_socket(client)->process;
    if (runtime_is_harmed_by_dumps(process->pid))
        return fail_with(
            error,
            "%s is published as one file, so before .NET 10 a dump would leave a copy of it "
            "running, and break its diagnostics; use 'perfglass snapshot', or gdb's gcore",
            process->label);
    return (reaches_our_files(process->pid) ? dump_direct : dump_staged)(client, type, fd, error) &&
           core_check(process, fd, error);
}
