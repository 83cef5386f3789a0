// A process that tidies up after this one however this one ends, even by SIGKILL. It is a copy made
// at the start, so it sees no later change. If other threads are running by then, their locks stay
// taken in the copy, which may then call nothing that allocates.
#pragma once

#include "base/error.h"

// Zeroed, it is not running.
typedef struct guard {
    int pid;
    int fd; // a socket for messages to it
} guard;

// `tidy` runs in that process, in which of our open files only `kept_fd` is left.
bool guard_start(struct guard *guard, void (*tidy)(void *state), void *state, int kept_fd,
                 GError **error);

// `serve` runs there at once, and reads our messages. Their end is the time to tidy up.
bool guard_start_serving(struct guard *guard, void (*serve)(void *state, int messages_fd),
                         void *state, int kept_fd, GError **error);

// Has it tidy up now, and waits for that.
void guard_finish(struct guard *guard);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(guard, guard_finish)
