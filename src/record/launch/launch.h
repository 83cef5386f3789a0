// Runs a command as if we were not there: it has our standard streams, process group and signal
// dispositions, and signals sent to us are passed on to it. It runs under a keeper (keeper.h), and
// is watched from GLib's default main context.
#pragma once

#include "record/launch/witness.h"
#include "record/runtime/diagnostic_port.h"

#include <signal.h>

struct launch {
    pid_t keeper_pid, command_pid;
    bool has_ended, leaves_descendants;
    bool was_interrupted; // from the terminal
    int wait_status;      // once it has ended; -1 if the keeper was killed and could not tell us

    int control_fd, start_fd, signal_fd;
    struct witness witness;
    unsigned signal_watch;
    sigset_t signal_mask;
};

// Creates the command's process, which waits to be started. Call it before creating any thread.
bool launch_prepare(struct launch *launch, const char *const *command,
                    const struct diagnostic_port *port, GError **error);

// Lets it exec. Gives 0, or the errno of a failed exec.
int launch_start(struct launch *launch);

// From now on the keeper answers at the port.
void launch_leave_port(struct launch *launch);

// Waits for the command's end. One that was never started ends without running.
void launch_finish(struct launch *launch);
