#include "record/attach/guard.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static GArray *open_files_list(void)
{
    g_autoptr(GDir) files = g_dir_open("/proc/self/fd", 0, NULL);
    GArray *fds = g_array_new(false, false, sizeof(int));
    for (const char *name; files && (name = g_dir_read_name(files));)
        g_array_append_vals(fds, &(int){(int)g_ascii_strtoll(name, NULL, 10)}, 1);
    return fds;
}

// A copy of our output, or of a stream, would keep its other end waiting.
static void files_close_except(const GArray *fds, int one, int other)
{
    for (unsigned i = 0; i < fds->len; i++) {
        int fd = g_array_index(fds, int, i);
        if (fd != one && fd != other)
            close(fd);
    }
}

bool guard_start_serving(struct guard *guard, void (*serve)(void *state, int messages_fd),
                         void *state, int kept_fd, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(error, "cannot make a socket");
    g_autoptr(GArray) fds = open_files_list();
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    int pid = fork();
    if (pid == 0) {
        setsid(); // what kills our group spares it
        prctl(PR_SET_NAME, "pg-guard");
        files_close_except(fds, ends[0], kept_fd);
        serve(state, ends[0]);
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

struct tidying {
    void (*tidy)(void *state);
    void *state;
};

static void tidy_at_end(void *state, int messages_fd)
{
    const struct tidying *tidying = state;
    recv(messages_fd, &(char){0}, 1, 0);
    tidying->tidy(tidying->state);
}

bool guard_start(struct guard *guard, void (*tidy)(void *state), void *state, int kept_fd,
                 GError **error)
{
    return guard_start_serving(guard, tidy_at_end, &(struct tidying){tidy, state}, kept_fd, error);
}

void guard_finish(struct guard *guard)
{
    if (guard->pid == 0)
        return;
    close(guard->fd);
    TEMP_FAILURE_RETRY(waitpid(guard->pid, NULL, 0));
    guard->pid = 0;
}
