#include "cli/background.h"

#include "base/printable.h"
#include "cli/commands.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int background_fork(struct background *background)
{
    signal(SIGCHLD, SIG_DFL);
    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid < 0) {
        report_message("cannot start a process: %s", g_strerror(errno));
        return EXIT_FAILED;
    }
    if (pid == 0) {
        // Whoever waits for a file that we inherited to close must not wait for the recording.
        int ready_fd = dup3(ends[1], STDERR_FILENO + 1, O_CLOEXEC);
        closefrom(ready_fd + 1);
        *background = (struct background){ready_fd, -1};
        return -1;
    }
    close(ends[1]);
    char byte;
    bool is_ready = TEMP_FAILURE_RETRY(read(ends[0], &byte, 1)) == 1;
    close(ends[0]);
    if (is_ready)
        return EXIT_DONE;
    int status;
    if (waitpid(pid, &status, 0) == pid && WIFEXITED(status))
        return WEXITSTATUS(status);
    report_message("the recorder was killed as it started");
    return EXIT_FAILED;
}

static void log_remove(const struct background *background, const char *end)
{
    g_autofree char *path = control_folder_file(&background->folder, background->session, end);
    unlink(path);
}

bool background_open_log(struct background *background, const char *session, GError **error)
{
    background->session = session;
    if (!control_folder_open(&background->folder, error))
        return false;
    log_remove(background, SESSION_ENDED_LOG);
    log_remove(background, SESSION_LOG);
    g_autofree char *path = control_folder_file(&background->folder, session, SESSION_LOG);
    background->log_fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return background->log_fd >= 0 ||
           fail_errno(error, "%s: cannot create a log there", background->folder.path);
}

void background_leave(struct background *background)
{
    setsid(); // until now, Ctrl+C has reached us too
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    close(nothing);
    dup2(background->log_fd, STDOUT_FILENO);
    dup2(background->log_fd, STDERR_FILENO);
    close(g_steal_fd(&background->log_fd));
    send(background->ready_fd, "", 1, MSG_NOSIGNAL);
    close(g_steal_fd(&background->ready_fd));
}

void background_end(struct background *background, bool has_failed)
{
    if (background->log_fd >= 0) {
        log_remove(background, SESSION_LOG);
    } else if (background->ready_fd < 0 && !has_failed) {
        const struct control_folder *folder = &background->folder;
        g_autofree char *from = control_folder_file(folder, background->session, SESSION_LOG);
        g_autofree char *to = control_folder_file(folder, background->session, SESSION_ENDED_LOG);
        rename(from, to);
    }
    control_folder_deinit(&background->folder);
}

bool background_has_log(const struct control_folder *folder, const char *session)
{
    g_autofree char *log = control_folder_file(folder, session, SESSION_LOG);
    g_autofree char *ended = control_folder_file(folder, session, SESSION_ENDED_LOG);
    return g_file_test(log, G_FILE_TEST_EXISTS) || g_file_test(ended, G_FILE_TEST_EXISTS);
}

bool background_log_take(const struct control_folder *folder, const char *session, const char *end)
{
    g_autofree char *path = control_folder_file(folder, session, end), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return false;
    unlink(path);
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
        g_autofree char *shown = printable_copy(line);
        fprintf(stderr, "%s\n", shown);
    }
    return true;
}
