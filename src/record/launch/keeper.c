#include "record/launch/keeper.h"

#include "record/runtime/port_server.h"
#include "record/target/proc_files.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum {
    PORT_FD = 3,
    CONTROL_FD,
    FIRST_FREE_FD
};

struct keeper {
    const struct diagnostic_port *port;
    pid_t command_pid;          // 0 once it has ended
    struct port_server *server; // NULL while the recorder serves the port
};

static _Noreturn void command_run(const struct keeper_settings *settings,
                                  const struct sigaction *child_action)
{
    GStrv environment = diagnostic_port_environment(settings->port);
    char go;
    if (read(settings->start_fd, &go, 1) == 1) {
        sigaction(SIGCHLD, child_action, NULL);
        sigprocmask(SIG_SETMASK, &settings->signal_mask, NULL);
        execvpe(settings->command[0], (char *const *)settings->command, environment);
        int cause = errno;
        send(settings->start_fd, &cause, sizeof cause, MSG_NOSIGNAL);
    }
    _exit(EXIT_FAILURE);
}

// The command line that ps shows is the memory of the arguments that we were started with.
void helper_name_set(const char *name)
{
    g_auto(GStrv) arguments = proc_arguments(getpid());
    size_t size = 0;
    for (size_t i = 0; arguments[i]; i++)
        size += strlen(arguments[i]) + 1;
    memset(program_invocation_name, 0, size);
    g_strlcpy(program_invocation_name, name, size);
    prctl(PR_SET_NAME, name);
}

// Holds on to no terminal, pipe or folder: whoever waits for one to close must not wait for us.
static void detach(const struct keeper_settings *settings)
{
    setsid();
    helper_name_set("pg-keeper");
    (void)!chdir("/");
    int port_fd = fcntl(settings->port->fd, F_DUPFD, FIRST_FREE_FD);
    int control_fd = fcntl(settings->control_fd, F_DUPFD, FIRST_FREE_FD);
    dup2(port_fd, PORT_FD);
    dup2(control_fd, CONTROL_FD);
    closefrom(FIRST_FREE_FD);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
}

static gboolean on_child_signal(int fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct keeper *keeper = state;
    struct signalfd_siginfo signal;
    (void)!read(fd, &signal, sizeof signal);

    struct keeper_report report = {0};
    pid_t pid;
    for (int status; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == keeper->command_pid) {
            report = (struct keeper_report){pid, status};
            keeper->command_pid = 0;
        }
    }
    report.is_last = pid < 0;
    if (report.is_last)
        diagnostic_port_remove(keeper->port);
    if (report.pid)
        send(CONTROL_FD, &report, sizeof report, MSG_NOSIGNAL);
    if (report.is_last)
        _exit(EXIT_SUCCESS);
    return G_SOURCE_CONTINUE;
}

// The end of the socket means that the recorder has died.
static gboolean on_control(int fd, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    struct keeper *keeper = state;
    int number;
    bool has_message = read(fd, &number, sizeof number) == sizeof number;
    if (has_message && number != KEEPER_TAKE_PORT) {
        if (keeper->command_pid)
            kill(keeper->command_pid, number);
    } else if (!keeper->server) {
        keeper->server = port_server_new(PORT_FD, NULL, NULL);
    }
    return has_message;
}

_Noreturn void keeper_run(const struct keeper_settings *settings)
{
    // If SIGCHLD were ignored, the command's status would be thrown away.
    struct sigaction child_action;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child_action);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct keeper keeper = {settings->port, fork()};
    if (keeper.command_pid == 0)
        command_run(settings, &child_action);

    struct keeper_report report = {keeper.command_pid > 0 ? keeper.command_pid : -errno};
    detach(settings);
    send(CONTROL_FD, &report, sizeof report, MSG_NOSIGNAL);

    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    int signal_fd = signalfd(-1, &child_signal, SFD_NONBLOCK);
    on_child_signal(signal_fd, 0, &keeper);
    g_unix_fd_add(signal_fd, G_IO_IN, on_child_signal, &keeper);
    g_unix_fd_add(CONTROL_FD, G_IO_IN | G_IO_HUP, on_control, &keeper);
    for (;;)
        g_main_context_iteration(NULL, true);
}
