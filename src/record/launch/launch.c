#include "record/launch/launch.h"

#include "record/launch/keeper.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

static void keeper_tell(const struct launch *launch, int message)
{
    send(launch->control_fd, &message, sizeof message, MSG_NOSIGNAL);
}

static gboolean on_signal(int fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct launch *launch = state;
    struct signalfd_siginfo signal;
    if (read(fd, &signal, sizeof signal) != sizeof signal)
        return G_SOURCE_CONTINUE;
    launch->was_interrupted |= signal.ssi_signo == SIGINT && signal.ssi_code == SI_KERNEL;
    bool has_reached_command = witness_saw(launch->witness, (int)signal.ssi_signo) &&
                               getpgid(launch->command_pid) == getpgrp();
    // And the command needs no echo of its own signals.
    if (!has_reached_command && (pid_t)signal.ssi_pid != launch->command_pid)
        keeper_tell(launch, (int)signal.ssi_signo);
    return G_SOURCE_CONTINUE;
}

static gboolean on_report(int fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct launch *launch = state;
    struct keeper_report report;
    if (read(fd, &report, sizeof report) != sizeof report)
        report = (struct keeper_report){.wait_status = -1, .is_last = true};
    launch->has_ended = true;
    launch->leaves_descendants = !report.is_last;
    launch->wait_status = report.wait_status;
    if (report.is_last) // so that the command's CPU time counts as ours, as `time` expects
        waitpid(launch->keeper_pid, NULL, 0);
    return G_SOURCE_REMOVE;
}

static void signals_watch(struct launch *launch)
{
    static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigset_t watched, blocked = launch->signal_mask;
    sigemptyset(&watched);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++) {
        sigaddset(&watched, passed_on[i]);
        sigaddset(&blocked, passed_on[i]);
    }
    // A failed write must not end us while the command runs.
    sigaddset(&blocked, SIGXFSZ);
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    launch->signal_fd = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    launch->signal_watch = g_unix_fd_add(launch->signal_fd, G_IO_IN, on_signal, launch);
}

bool launch_prepare(struct launch *launch, const char *const *command,
                    const struct diagnostic_port *port, GError **error)
{
    int control[2], start[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, control) != 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, start) != 0)
        return fail_errno(error, "cannot create a socket");
    *launch = (struct launch){.control_fd = control[0], .start_fd = start[0]};

    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &launch->signal_mask);
    launch->keeper_pid = fork();
    if (launch->keeper_pid == 0) {
        close(control[0]);
        close(start[0]);
        keeper_run(
            &(struct keeper_settings){command, port, control[1], start[1], launch->signal_mask});
    }
    struct keeper_report report = {launch->keeper_pid < 0 ? -errno : -ESRCH};
    close(control[1]);
    close(start[1]);
    if (read(launch->control_fd, &report, sizeof report) != sizeof report || report.pid < 0) {
        sigprocmask(SIG_SETMASK, &launch->signal_mask, NULL);
        close(launch->control_fd);
        close(launch->start_fd);
        return fail_with(error, "cannot create a process: %s", g_strerror(-report.pid));
    }
    launch->command_pid = report.pid;
    launch->witness = witness_start();
    signals_watch(launch);

    g_unix_fd_add(launch->control_fd, G_IO_IN | G_IO_HUP, on_report, launch);
    return true;
}

int launch_start(struct launch *launch)
{
    int cause = 0; // an exec that succeeds closes the socket
    send(launch->start_fd, "", 1, MSG_NOSIGNAL);
    (void)!read(launch->start_fd, &cause, sizeof cause);
    return cause;
}

void launch_leave_port(struct launch *launch)
{
    keeper_tell(launch, KEEPER_TAKE_PORT);
}

void launch_finish(struct launch *launch)
{
    close(launch->start_fd);
    while (!launch->has_ended)
        g_main_context_iteration(NULL, true);
    witness_stop(launch->witness);
    g_source_remove(launch->signal_watch);
    close(launch->signal_fd);
    close(launch->control_fd);
}
