// One recording in progress, whatever its scope: its sources, its triggers and its file. It runs in
// GLib's default main context.
#pragma once

#include "record/output/output_file.h"
#include "record/record_options.h"
#include "record/trigger/triggers.h"

typedef struct recorder recorder;

// Checks the options, and touches nothing. They must outlive the recorder.
bool recorder_new(const struct record_options *options, struct recorder **recorder, GError **error);
void recorder_free(struct recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recorder, recorder_free)

// Begins to record; a command is recorded from its exec. `port_fd` is where a command's runtimes
// connect, or -1. Without a file nothing is kept. The scope and the file must outlive the recorder.
bool recorder_start(struct recorder *recorder, const struct scope *scope, int port_fd,
                    struct output_file *file, GError **error);

// Fails where a start would, but records nothing. The recorder is then good only to be freed.
bool recorder_rehearse(struct recorder *recorder, const struct scope *scope, GError **error);

// Whether it has reached every runtime that was there at its start, or has given up on it. Its
// duration counts from then.
bool recorder_is_ready(const struct recorder *recorder);

// 0 if everything is kept.
uint64_t recorder_ring_bytes(const struct recorder *recorder);

// Sentences that the user should read before the recording goes on, or NULL.
const char *recorder_notice(const struct recorder *recorder);

// Waits for something to happen, for 100 ms at most, and handles it.
bool recorder_step(struct recorder *recorder, GError **error);

// Whether the last step was one of those that come every 100 ms.
bool recorder_has_ticked(const struct recorder *recorder);

// Why the recording should now end, if its duration, a trigger or its scope says so; or NULL.
const char *recorder_due(const struct recorder *recorder);

// The trigger that has fired, or NULL.
const struct firing *recorder_firing(const struct recorder *recorder);

// False if nothing is being kept.
bool recorder_mark(struct recorder *recorder, const char *text);

const struct warnings *recorder_warnings(const struct recorder *recorder);
void recorder_warn(struct recorder *recorder, const char *sentence);

// How far it is and what it waits for, in one line. The caller frees it.
char *recorder_describe(const struct recorder *recorder);

// Reads the last of every source, and completes the file. A trigger's reason goes before this one.
bool recorder_finish(struct recorder *recorder, const char *reason, GError **error);

// Removes the file, which has this path, and ends the runtimes' sessions.
void recorder_abandon(struct recorder *recorder, const char *path);
