#include "record/launch/witness.h"

#include "record/launch/keeper.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// A service manager signals its processes one by one.
static const struct timespec PATIENCE = {.tv_nsec = 10000000};

static _Noreturn void witness_run(int fd)
{
    helper_name_set("pg-witness");
    dup2(fd, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    for (int signal; read(STDIN_FILENO, &signal, sizeof signal) == sizeof signal;) {
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, signal);
        bool has_seen = sigtimedwait(&wanted, NULL, &PATIENCE) == signal;
        send(STDIN_FILENO, &has_seen, sizeof has_seen, MSG_NOSIGNAL);
    }
    _exit(EXIT_SUCCESS);
}

struct witness witness_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct witness){-1, -1};
    pid_t pid = fork();
    if (pid == 0)
        witness_run(ends[1]);
    close(ends[1]);
    return (struct witness){pid, ends[0]};
}

void witness_stop(struct witness witness)
{
    close(witness.fd);
    if (witness.pid > 0)
        waitpid(witness.pid, NULL, 0);
}

bool witness_saw(struct witness witness, int signal)
{
    bool has_seen = false;
    return send(witness.fd, &signal, sizeof signal, MSG_NOSIGNAL) == sizeof signal &&
           read(witness.fd, &has_seen, sizeof has_seen) == sizeof has_seen && has_seen;
}
