// Events from every source, held back until they can be written in time order. A zeroed timeline
// is empty.
#pragma once

#include "record/output/segment.h"

struct timeline_entry {
    struct place place;
    struct recorded_type *type; // NULL marks the end of the place's thread
    struct nettrace_activity activity;
    struct bytes stack, payload;
};

struct timeline {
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
