// The part of a recording that is being written. A segment can be read without those before it:
// each event type, process and thread is described again when the segment first needs it.
#pragma once

#include "base/intern.h"
#include "formats/nettrace/writer.h"
#include "record/target/live_process.h"

struct recorded_type {
    struct nettrace_metadata metadata;
    struct event_identity identity;
    uint32_t written_segment, written_id;
};

static inline struct payload recorded_payload(const struct recorded_type *type, struct bytes bytes)
{
    return (struct payload){bytes, type->metadata.version, sizeof(uint64_t)};
}

// Where and when something is written.
struct place {
    struct live_process *process;
    uint32_t tid;
    uint32_t cpu;
    int64_t time_ns;
};

struct segment {
    uint32_t number; // counts from 1, so that 0 means "never written"
    struct nettrace_writer *writer;
    uint64_t flushed_bytes;
    uint32_t thread_count;

    struct intern_table type_keys;
    VECTOR(struct recorded_type *) types;
    byte_buffer payload;
    struct arena arena;
};

void segment_init(struct segment *segment, const struct nettrace_header *header);
void segment_deinit(struct segment *segment);

// Flush first.
void segment_begin_next(struct segment *segment);

// Whole blocks with all that was written since the last call. Valid until the next write.
struct bytes segment_flush(struct segment *segment);
uint64_t segment_size_bytes(const struct segment *segment);

// Types last as long as the recording, and equal ones are shared.
struct recorded_type *segment_type(struct segment *segment, const struct nettrace_metadata *like);
struct recorded_type *segment_known_type(struct segment *segment, enum provider provider,
                                         uint32_t id, uint8_t version);

// Describes the place's process unless this segment has. True if it had not.
bool segment_enter(struct segment *segment, struct place place);

// The event's time and CPU are taken from the place.
void segment_write(struct segment *segment, struct place place, struct recorded_type *type,
                   struct nettrace_event event);

// One of our own events, from the struct of its layout; NULL if it has none.
void segment_write_fields(struct segment *segment, struct place place, enum provider provider,
                          uint32_t id, const void *fields);

// One of the Perfglass provider's events.
void segment_write_text(struct segment *segment, struct place place, uint32_t id, const char *text);

// Appends the payload of such an event.
void segment_text_encode(const char *text, byte_buffer *payload);

// As much of the text as a payload can hold, cut between characters.
struct bytes segment_fit_text(const char *text);
