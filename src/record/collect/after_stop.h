// What may follow a recording: a heap snapshot, and a command of the user's. Each is a child
// process, which a further stop signal ends. GLib's default main context runs meanwhile.
#pragma once

#include "record/collect/stop_signals.h"
#include "record/target/scope.h"

struct finished_recording {
    const char *path; // from the root
    const char *reason;
    uint32_t firing_pid; // or 0
};

// Refuses a scope that can never have a heap.
bool after_stop_check_snapshot(const struct scope *scope, GError **error);

// Of the process that fired the trigger if that has a heap, or else of the largest that has one.
bool after_stop_snapshot(const struct finished_recording *recording, const struct scope *scope,
                         const struct stop_signals *signals, GError **error);

bool after_stop_command(const struct finished_recording *recording, const char *command,
                        const struct stop_signals *signals, GError **error);
