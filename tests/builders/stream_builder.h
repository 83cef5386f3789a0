// Builds NetPerf 3 and NetTrace 4 to 6 streams from their specifications. It shares no code and no
// constant with the product's reader or writer, so that it can check them.
#pragma once

#include "base/buffer.h"

enum {
    STREAM_START_TICKS = 5000000,
    STREAM_TICKS_PER_MS = 10000,
    STREAM_PID = 4242,
    STREAM_CPUS = 2,
};

enum stream_block_kind {
    BLOCK_TRACE = 1,
    BLOCK_EVENTS,
    BLOCK_METADATA,
    BLOCK_SEQUENCE_POINT,
    BLOCK_STACKS,
    BLOCK_THREADS,
    BLOCK_REMOVED_THREADS,
    BLOCK_LABELS,
    BLOCK_FUTURE = 77,
};

struct stream_format {
    uint32_t version, pointer_size;
    bool is_compressed;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): tests give the fields in this order
struct stream_event {
    uint32_t type, sequence, cpu;
    uint64_t thread, capture_thread; // an index in version 6, before that the tid
    int64_t ticks;
    uint8_t activity, related_activity; // every byte of the GUID; but see put_activity
    const uint64_t *frames;             // innermost first
    size_t depth;
    struct bytes payload;
};

struct stream_type {
    uint32_t id, event_id;
    const char *provider, *name;
    uint8_t version, opcode;
    struct bytes fields;        // a list in the stream's own encoding, or none
    struct bytes tagged_fields; // version 5's V2 list, or none
};

struct stream_block {
    enum stream_block_kind kind;
    size_t start, body, end;
    size_t events_before, events_after;
};

typedef struct stream {
    struct stream_format format;
    byte_buffer out;
    VECTOR(struct stream_block) blocks;
    size_t event_count;
    VECTOR(const uint64_t *) stacks; // since the last sequence point, like the labels
    uint32_t label_count;
} stream;

// `key` is an extra header key and its value, for version 6; or NULL.
struct stream stream_begin(struct stream_format format, const char *const key[2]);
void stream_deinit(struct stream *stream);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stream, stream_deinit)

void stream_add_block(struct stream *stream, enum stream_block_kind kind, struct bytes body);
void stream_add_type(struct stream *stream, struct stream_type type);

// Does nothing before version 6.
void stream_add_thread(struct stream *stream, uint64_t index, uint64_t pid, uint64_t tid,
                       const char *name);

// One block of events, after blocks with the stacks and labels that they are the first to use.
// Stacks are the same if their `frames` pointers are.
void stream_add_events(struct stream *stream, const struct stream_event *events, size_t count);

// These tell the last sequence number of one thread, unless `thread` is 0.
void stream_add_sequence_point(struct stream *stream, uint32_t flags, uint64_t thread,
                               uint32_t sequence);
void stream_remove_thread(struct stream *stream, uint64_t thread, uint32_t sequence);

void stream_end(struct stream *stream);

void put_ascii_as_utf16z(byte_buffer *out, const char *text);
void put_counted_text(byte_buffer *out, const char *text);

// From FIRST_PATH on, the id is an EventSource's path "//1/N/" in place of 16 equal bytes.
enum {
    FIRST_PATH = 128
};
void put_activity(byte_buffer *out, uint8_t activity);

void put_repeated(byte_buffer *out, uint8_t byte, size_t count);
