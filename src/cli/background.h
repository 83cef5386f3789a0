// Moves a recorder into the background, while the command that started it waits to hear how its
// start went. From then on, what it says goes to its session's log.
#pragma once

#include "record/control/control_folder.h"

struct background {
    int ready_fd, log_fd; // -1 once it has left the terminal
    struct control_folder folder;
    const char *session;
};

// Returns twice. In the background it gives -1, and in the command the status to exit with.
int background_fork(struct background *background);

// Call it once the session is ours. The name must outlive the background.
bool background_open_log(struct background *background, const char *session, GError **error);

// Lets the command end well, and lets go of its streams.
void background_leave(struct background *background);

// Keeps the log for `stop` to show. Call it before the session is given up.
void background_end(struct background *background, bool has_failed);

// How a session without a recorder has ended, by the log that it left.
struct background_fate {
    const char *log_end, *words;
    bool is_failure, is_kill;
};

// NULL if it left no log.
const struct background_fate *background_fate(const struct control_folder *folder,
                                              const char *session);

// The sessions that have a log, running or not.
GStrv background_sessions(const struct control_folder *folder);

// Prints what a session's recorder has said, and removes it.
void background_log_take(const struct control_folder *folder, const char *session,
                         const struct background_fate *fate);
