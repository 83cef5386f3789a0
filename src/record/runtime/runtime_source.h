// Everything that a recording gets from the .NET runtimes in its scope.
#pragma once

#include "record/kernel/kernel_source.h"
#include "record/runtime/session_plan.h"

struct runtime_source_settings {
    int port_fd;               // where a command's runtimes connect, or -1
    const struct scope *scope; // other runtimes that find the port are resumed, but not recorded
    const struct session_plan *plan;
    bool has_thread_time;
    struct kernel_source *kernel; // NULL if processes and mappings must be read from /proc
    struct process_table *processes;
    struct recording *recording;
};

// What the settings point to must outlive the source.
struct runtime_source *runtime_source_new(struct runtime_source_settings settings);
void runtime_source_free(struct runtime_source *source);

// Reaches the runtimes that are already running, and later those that start. Fails only where the
// recording would be useless.
bool runtime_source_attach(struct runtime_source *source, GError **error);

// Whether each runtime that was there at the start is recorded and named, or has been given up on.
bool runtime_source_is_ready(const struct runtime_source *source);

// Of the runtimes that are being recorded now.
unsigned runtime_source_count(const struct runtime_source *source);

// The time before which no more events or names are expected from streams that are catching up.
int64_t runtime_source_horizon_ns(const struct runtime_source *source);

// Asks the runtimes that are still alive to end their sessions.
void runtime_source_stop(struct runtime_source *source);

// After stopping: whether every stream has ended, or has been silent for too long.
bool runtime_source_is_done(struct runtime_source *source);
