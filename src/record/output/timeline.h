// Events from every source, held back until they can be written in time order. A zeroed timeline
// is empty.
#pragma once

#include "record/output/segment.h"

enum entry_kind {
    ENTRY_EVENT,
    ENTRY_NAMES, // no event, but the names of the addresses in its stack
    ENTRY_THREAD_END,
    // The scheduler's doings, which waits.h makes into events.
    ENTRY_SWITCH_STACK, // of a thread that is about to leave the CPU
    ENTRY_TIMEOUT,      // of the wait that it is about to begin
    ENTRY_BLOCK,
    ENTRY_PREEMPT, // also a new thread, which waits for its first turn
    ENTRY_RUN,
    ENTRY_WAKE, // by the place's thread
    ENTRY_WAKE_BY_INTERRUPT,
};

struct timeline_entry {
    struct place place;
    struct recorded_type *type; // of an event
    enum entry_kind kind;
    union {
        uint32_t woken_tid;
        int64_t deadline_ns;
    };
    struct nettrace_activity activity;
    struct bytes stack, payload;
};

// Sees each entry as it is added.
struct timeline_tap {
    void (*take)(void *state, const struct timeline_entry *entry); // or NULL
    void *state;
};

struct timeline {
    struct timeline_tap tap;
    VECTOR(struct held_entry) entries;
    byte_buffer data, spare_data;
};

// It must be empty.
void timeline_deinit(struct timeline *timeline);

// Copies the entry's bytes, and holds a reference to its process.
void timeline_add(struct timeline *timeline, const struct timeline_entry *entry);

size_t timeline_size_bytes(const struct timeline *timeline);

// Hands over, in time order, every entry up to `until_ns`, and more while the rest would take over
// `keep_bytes`. Entries of the same time stay in the order that they came in.
void timeline_release(struct timeline *timeline, int64_t until_ns, size_t keep_bytes,
                      void (*handler)(void *state, const struct timeline_entry *entry),
                      void *state);
