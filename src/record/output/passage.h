// The passage of a recording's events from its timeline into segments, and of those into its file.
// Private to the recording.
#pragma once

#include "record/output/recording.h"

enum {
    HELD_LIMIT_BYTES = 12 << 20
};

static inline bool recording_has_ring(const struct recording *recording)
{
    return recording->ring.file != NULL;
}

// Writes the entries up to this time, and the waits that are then open. It ends segments as needed.
void passage_release(struct recording *recording, int64_t until_ns);

// Has the segment describe the place's process.
void passage_enter(struct recording *recording, struct place place);

// `state` is the recording.
void passage_write_event(void *state, const struct timeline_entry *entry);

// Those that the segment lacks.
void passage_write_warnings(struct recording *recording);

// Moves what has been written to the file. An error goes to the recording's `failure`.
void passage_store(struct recording *recording);
