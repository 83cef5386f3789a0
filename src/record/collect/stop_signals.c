#include "record/collect/stop_signals.h"

#include <glib-unix.h>
#include <stdbool.h>
#include <sys/signalfd.h>

static gboolean on_signal(int fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct stop_signals *signals = state;
    struct signalfd_siginfo signal;
    if (read(fd, &signal, sizeof signal) == sizeof signal && signals->count++ == 0)
        signals->first = (int)signal.ssi_signo;
    return G_SOURCE_CONTINUE;
}

void stop_signals_init(struct stop_signals *signals)
{
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGINT);
    sigaddset(&watched, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) // as under nohup
        sigaddset(&watched, SIGHUP);
    // A failed write is an error with a message.
    sigset_t blocked = watched;
    sigaddset(&blocked, SIGXFSZ);
    sigaddset(&blocked, SIGPIPE);
    // A runtime cannot exit while its reader is suspended.
    sigaddset(&blocked, SIGTSTP);
    sigaddset(&blocked, SIGTTOU);
    *signals = (struct stop_signals){.fd = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK)};
    sigprocmask(SIG_BLOCK, &blocked, &signals->mask);
    signals->watch = g_unix_fd_add(signals->fd, G_IO_IN, on_signal, signals);
}

void stop_signals_deinit(struct stop_signals *signals)
{
    g_source_remove(signals->watch);
    close(signals->fd);
}
