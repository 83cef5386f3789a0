#include "record/control/control_client.h"

#include "record/target/proc_files.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 15000
};

static bool is_readable_within(int fd, int timeout_ms)
{
    return TEMP_FAILURE_RETRY(poll(&(struct pollfd){fd, POLLIN}, 1, timeout_ms)) > 0;
}

static bool exchange(int fd, const char *name, enum control_word word, const char *text,
                     struct control_answer *answer, GError **error)
{
    int64_t pid = control_peer(fd);
    if (pid < 0)
        return fail_with(error, "another user listens in place of the session %s", name);
    answer->pid = (uint32_t)pid;
    if (proc_stat_glance(answer->pid).state == 'T')
        return fail_with(error,
                         "the recorder of the session %s is suspended; 'kill -CONT %u' lets it run",
                         name, answer->pid);
    if (!control_send(fd, word, text, NULL))
        return true; // it has just ended
    if (!is_readable_within(fd, PATIENCE_MS))
        return fail_with(error, "the recorder of the session %s (pid %u) does not answer", name,
                         answer->pid);
    if (!control_receive(fd, &answer->message) || (word != CONTROL_STOP && word != CONTROL_ABORT))
        return true;
    // A stop command leads a group of its own.
    answer->awaits_us = proc_stat_glance((uint32_t)getpgrp()).parent == answer->pid && pid != 0;
    return answer->awaits_us ||
           (is_readable_within(fd, -1) && control_receive(fd, &answer->message)) ||
           fail_with(error, "the recorder of the session %s was killed as it finished", name);
}

bool control_ask(const struct control_folder *folder, const char *name, enum control_word word,
                 const char *text, struct control_answer *answer, GError **error)
{
    *answer = (struct control_answer){0};
    int fd = control_folder_connect(folder, name);
    if (fd < 0)
        return errno == ENOENT || fail_errno(error, "cannot reach the session %s", name);
    bool is_answered = exchange(fd, name, word, text, answer, error);
    close(fd);
    return is_answered;
}

GStrv control_running_sessions(const struct control_folder *folder)
{
    g_auto(GStrv) names = control_folder_list(folder, SESSION_SOCKET);
    g_autoptr(GStrvBuilder) running = g_strv_builder_new();
    for (char **name = names; *name; name++) {
        int fd = control_folder_connect(folder, *name);
        if (fd >= 0) {
            g_strv_builder_add(running, *name);
            close(fd);
        }
    }
    return g_strv_builder_end(running);
}
