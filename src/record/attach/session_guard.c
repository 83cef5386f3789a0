#include "record/attach/session_guard.h"

#include "formats/diagnostics_ipc/ipc.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MESSAGE_BYTES = IPC_HEADER_BYTES + IPC_SESSION_ID_BYTES,
    FIRST_TABLE_BYTES = 4096,
};

enum handed_file {
    CONNECTION,
    SOCKET_FILE,
    HANDED_FILES
};

// With files it announces a session, with an id it names that, and with neither it ends it.
struct note {
    uint64_t key, id;
};

// A note, and the open files that go with it: see unix(7).
struct parcel {
    struct note note;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int[HANDED_FILES]))];
    struct msghdr message;
};

struct guarded_session {
    bool is_kept;
    int fds[HANDED_FILES];
    uint64_t id; // 0 while its reply is unread
};

static struct cmsghdr *parcel_init(struct parcel *parcel, struct note note)
{
    *parcel = (struct parcel){
        .note = note,
        .data = {&parcel->note, sizeof note},
        .message = {.msg_iov = &parcel->data,
                    .msg_iovlen = 1,
                    .msg_control = parcel->control,
                    .msg_controllen = sizeof parcel->control},
    };
    return CMSG_FIRSTHDR(&parcel->message);
}

// A runtime writes its reply at once. False until it comes; `id` is 0 if no session started.
static bool id_peek(int fd, uint64_t *id)
{
    uint8_t reply[MESSAGE_BYTES];
    ssize_t count = recv(fd, reply, sizeof reply, MSG_PEEK);
    if (count != sizeof reply || !ipc_reply_read(BYTES_OF(reply), id))
        *id = 0;
    return count >= 0 || errno != EAGAIN;
}

static void session_abandon(struct guarded_session *session, byte_buffer *stop)
{
    shutdown(session->fds[CONNECTION], SHUT_RD);
    if (session->id == 0)
        id_peek(session->fds[CONNECTION], &session->id);
    close(session->fds[CONNECTION]); // which lets go of a runtime that waits to write
    memcpy(stop->items + IPC_HEADER_BYTES, &session->id, IPC_SESSION_ID_BYTES);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (session->id != 0 && diagnostics_socket_connect_file(session->fds[SOCKET_FILE], fd))
        send(fd, stop->items, stop->count, MSG_NOSIGNAL);
    close(fd);
}

static void note_take(struct guarded_session *session, const struct parcel *parcel)
{
    const struct cmsghdr *files = CMSG_FIRSTHDR(&parcel->message);
    session->id = parcel->note.id;
    if (session->id != 0)
        return;
    for (size_t i = 0; session->is_kept && i < HANDED_FILES; i++)
        close(session->fds[i]);
    session->is_kept = files && files->cmsg_len == CMSG_LEN(sizeof session->fds);
    if (session->is_kept)
        memcpy(session->fds, CMSG_DATA(files), sizeof session->fds);
}

// Runs in the guard, which must not use the allocator.
static void sessions_guard(void *stop, int messages_fd)
{
    size_t size = FIRST_TABLE_BYTES;
    struct guarded_session *sessions =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct parcel parcel;
    while (parcel_init(&parcel, (struct note){0}) && recvmsg(messages_fd, &parcel.message, 0) > 0) {
        for (; parcel.note.key >= size / sizeof *sessions; size *= 2)
            sessions = mremap(sessions, size, 2 * size, MREMAP_MAYMOVE);
        note_take(&sessions[parcel.note.key], &parcel);
    }
    for (size_t key = 0; key < size / sizeof *sessions; key++) {
        if (sessions[key].is_kept)
            session_abandon(&sessions[key], stop);
    }
}

bool session_guard_start(struct guard *guard, GError **error)
{
    g_auto(byte_buffer) stop = {0};
    ipc_stop_session_write(&stop, 0);
    return guard_start_serving(guard, sessions_guard, &stop, -1, error);
}

// If the guard has been killed, there is nothing to do but go on without it.
void session_guard_expect(const struct guard *guard, int fd,
                          const struct diagnostics_socket *socket)
{
    const int fds[] = {[CONNECTION] = fd, [SOCKET_FILE] = socket->file_fd};
    struct parcel parcel;
    struct cmsghdr *files = parcel_init(&parcel, (struct note){fd});
    *files = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fds), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(files), fds, sizeof fds);
    TEMP_FAILURE_RETRY(sendmsg(guard->fd, &parcel.message, MSG_NOSIGNAL));
}

static void note_send(const struct guard *guard, struct note note)
{
    TEMP_FAILURE_RETRY(send(guard->fd, &note, sizeof note, MSG_NOSIGNAL));
}

bool session_guard_peek(const struct guard *guard, int fd)
{
    struct note note = {fd};
    bool has_come = id_peek(fd, &note.id);
    if (has_come)
        note_send(guard, note);
    return has_come;
}

void session_guard_forget(const struct guard *guard, int fd)
{
    note_send(guard, (struct note){fd});
}
