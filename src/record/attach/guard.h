// A process that tidies up after this one however this one ends, even by SIGKILL. It is a copy made
// at the start, so it sees later changes only in shared memory. Start it before any thread.
#pragma once

#include "base/error.h"

// Zeroed, it is not running.
typedef struct guard {
    int pid, fd;
} guard;

// `tidy` runs in that process, in which of our open files only `kept_fd` is left, and the
// one last handed to it, or else -1.
typedef void guard_tidier(void *state, int handed_fd);
bool guard_start(struct guard *guard, guard_tidier *tidy, void *state, int kept_fd, GError **error);

// Gives it a copy of a file that was opened after its start.
bool guard_hand(const struct guard *guard, int fd, GError **error);

// Has it tidy up now, and waits for that.
void guard_finish(struct guard *guard);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(guard, guard_finish)
