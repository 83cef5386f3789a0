// The process between the recorder and the command.
//
// The command's descendants inherit the setting that makes a starting .NET runtime wait at our
// port, so someone must answer there for as long as any of them lives, even if the recorder has
// finished or was killed. The keeper adopts them all, resumes their runtimes once the recorder has
// gone, and exits after the last of them.
#pragma once

#include "record/runtime/diagnostic_port.h"

#include <signal.h>

// What the keeper sends on the control socket: first the command's pid, then its end. The recorder
// sends ints: the number of a signal for the command, or KEEPER_TAKE_PORT.
enum {
    KEEPER_TAKE_PORT = -1
};

struct keeper_report {
    int32_t pid; // or minus errno
    int32_t wait_status;
    bool is_last; // nothing else lives, so the keeper exits at once
};

struct keeper_settings {
    const char *const *command;
    const struct diagnostic_port *port;
    int control_fd;
    // The command waits for a byte here before its exec, and sends back errno if that fails.
    int start_fd;
    sigset_t signal_mask; // for the command
};

// Call in a new child of the recorder, with every signal blocked.
_Noreturn void keeper_run(const struct keeper_settings *settings);

// Renames a forked helper, so that a pkill aimed at the recorder spares it.
void helper_name_set(const char *name);
