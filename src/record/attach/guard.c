#include "record/attach/guard.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// A copy of our output, or of a stream, would keep its other end waiting.
static void files_close_except(int one, int other)
{
    g_autoptr(GDir) files = g_dir_open("/proc/self/fd", 0, NULL);
    g_autoptr(GArray) fds = g_array_new(false, false, sizeof(int));
    for (const char *name; files && (name = g_dir_read_name(files));)
        g_array_append_vals(fds, &(int){(int)g_ascii_strtoll(name, NULL, 10)}, 1);
    g_clear_pointer(&files, g_dir_close);
    for (unsigned i = 0; i < fds->len; i++) {
        int fd = g_array_index(fds, int, i);
        if (fd != one && fd != other)
            close(fd);
    }
}

// A byte, and an open file that goes with it: see unix(7).
struct parcel {
    char byte;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
};

static struct cmsghdr *parcel_init(struct parcel *parcel)
{
    *parcel = (struct parcel){
        .data = {&parcel->byte, 1},
        .message = {.msg_iov = &parcel->data,
                    .msg_iovlen = 1,
                    .msg_control = parcel->control,
                    .msg_controllen = sizeof parcel->control},
    };
    return CMSG_FIRSTHDR(&parcel->message);
}

// Waits until the other end is closed, and gives the last file that came.
static int last_handed(int from)
{
    for (int fd = -1;;) {
        struct parcel parcel;
        const struct cmsghdr *control = parcel_init(&parcel);
        if (recvmsg(from, &parcel.message, 0) <= 0)
            return fd;
        if (fd >= 0)
            close(g_steal_fd(&fd));
        if (control->cmsg_type == SCM_RIGHTS)
            memcpy(&fd, CMSG_DATA(control), sizeof fd);
    }
}

bool guard_hand(const struct guard *guard, int fd, GError **error)
{
    struct parcel parcel;
    struct cmsghdr *control = parcel_init(&parcel);
    *control = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(control), &fd, sizeof fd);
    return sendmsg(guard->fd, &parcel.message, MSG_NOSIGNAL) > 0 ||
           fail_errno(error, "cannot reach the process that tidies up after us");
}

bool guard_start(struct guard *guard, guard_tidier *tidy, void *state, int kept_fd, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(error, "cannot make a socket");
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    int pid = fork();
    if (pid == 0) {
        setsid(); // what kills our group spares it
        prctl(PR_SET_NAME, "pg-guard");
        files_close_except(ends[0], kept_fd);
        tidy(state, last_handed(ends[0]));
        _exit(0);
    }
    bool has_started = pid > 0 || fail_errno(error, "cannot start a process");
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(ends[0]);
    if (has_started)
        *guard = (struct guard){pid, ends[1]};
    else
        close(ends[1]);
    return has_started;
}

void guard_finish(struct guard *guard)
{
    if (guard->pid == 0)
        return;
    close(guard->fd);
    TEMP_FAILURE_RETRY(waitpid(guard->pid, NULL, 0));
    guard->pid = 0;
}
