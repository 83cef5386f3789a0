// One recording in progress, whatever its scope: its sources, its triggers and its file. It runs in
// GLib's default main context.
#pragma once

#include "record/output/output_file.h"
#include "record/record_options.h"
#include "record/target/scope.h"

typedef struct recorder recorder;

// Checks the options, and touches nothing. They must outlive the recorder.
bool recorder_new(const struct record_options *options, enum scope_kind scope,
                  struct recorder **recorder, GError **error);
void recorder_free(struct recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recorder, recorder_free)

// Begins to record; a command is recorded from its exec. `port_fd` is where a command's runtimes
// connect, or -1. Without a file nothing is kept. The scope and the file must outlive the recorder.
bool recorder_start(struct recorder *recorder, const struct scope *scope, int port_fd,
                    struct output_file *file, GError **error);

// Sentences on what the user loses without the kernel's sampler, or NULL.
const char *recorder_fallback(const struct recorder *recorder);

// Waits for something to happen, for 100 ms at most, and handles it.
bool recorder_step(struct recorder *recorder, GError **error);

// Why the recording should now end, if its duration, a trigger or its scope says so; or NULL.
const char *recorder_due(const struct recorder *recorder);

void recorder_mark(struct recorder *recorder, const char *text);
void recorder_warn(struct recorder *recorder, const char *sentence);

struct recorder_status {
    int64_t elapsed_ns;
    uint64_t kept_bytes;
    unsigned processes;
    const char *firing;  // the reason of the trigger that has fired, or NULL
    uint32_t firing_pid; // 0 if it is about no one process
};

struct recorder_status recorder_status(const struct recorder *recorder);

// What the triggers wait for; empty without any. The caller frees it.
char *recorder_awaited(const struct recorder *recorder);

// Reads the last of every source, and completes the file.
bool recorder_finish(struct recorder *recorder, const char *reason, GError **error);
