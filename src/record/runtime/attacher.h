// Reaches the runtimes in a scope that we did not start, at their own sockets, as soon as each can
// answer. For one that it cannot reach, the recording gets a warning with the cause.
#pragma once

#include "record/runtime/recorded_runtime.h"

struct attacher;

// It adds to `runtimes`, which owns them, and removes those whose process has gone. Both arguments
// outlive it.
bool attacher_new(const struct runtime_source_settings *settings, GPtrArray *runtimes,
                  struct attacher **attacher, GError **error);

// Ends the sessions that are left. `runtimes` must be empty.
void attacher_free(struct attacher *attacher);

// Call some ten times a second.
void attacher_tick(struct attacher *attacher);

// Whether those that were there at the start are being recorded, or have been given up on.
bool attacher_is_ready(const struct attacher *attacher);

// The time from which samples should wait for a rundown, or INT64_MAX.
int64_t attacher_horizon_ns(const struct attacher *attacher);

// Reaches no more, and asks for the end of all sessions.
void attacher_stop(struct attacher *attacher);

// Call when every stream has ended, for the last warnings.
void attacher_finish(struct attacher *attacher);
