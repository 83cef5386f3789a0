#include "cli/background.h"

#include "base/printable.h"
#include "cli/commands.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct background_fate fates[] = {
    {SESSION_ENDED_LOG, "ended"},
    {SESSION_FAILED_LOG, "failed", true},
    {SESSION_LOG, "was killed", true, true},
};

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

bool background_open_log(struct background *background, const char *session, GError **error)
{
    background->session = session;
    if (!control_folder_open(&background->folder, error))
        return false;
    const struct background_fate *earlier = background_fate(&background->folder, session);
    if (earlier) {
        report_message("the earlier session %s %s; its recorder said:", session, earlier->words);
        background_log_take(&background->folder, session, earlier);
    }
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
    const struct control_folder *folder = &background->folder;
    if (!folder->path)
        return;
    g_autofree char *log = control_folder_file(folder, background->session, SESSION_LOG);
    g_autofree char *kept = control_folder_file(
        folder, background->session, has_failed ? SESSION_FAILED_LOG : SESSION_ENDED_LOG);
    if (background->ready_fd < 0)
        rename(log, kept);
    else
        unlink(log);
    control_folder_deinit(&background->folder);
}

const struct background_fate *background_fate(const struct control_folder *folder,
                                              const char *session)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fates); i++) {
        g_autofree char *log = control_folder_file(folder, session, fates[i].log_end);
        if (g_file_test(log, G_FILE_TEST_EXISTS))
            return &fates[i];
    }
    return NULL;
}

GStrv background_sessions(const struct control_folder *folder)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(fates); i++) {
        g_auto(GStrv) names = control_folder_list(folder, fates[i].log_end);
        g_strv_builder_addv(all, (const char **)names);
    }
    return g_strv_builder_end(all);
}

void background_log_take(const struct control_folder *folder, const char *session,
                         const struct background_fate *fate)
{
    g_autofree char *path = control_folder_file(folder, session, fate->log_end), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    unlink(path);
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
        g_autofree char *shown = printable_copy(line);
        fprintf(stderr, "%s\n", shown);
    }
}
