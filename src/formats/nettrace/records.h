// The records of a NetTrace stream, as the reader gives them and the writer takes them.
// The specifications are NetPerfFormat.md, NetTraceFormat_v5.md and NetTraceFormat.md in PerfView.
#pragma once

#include "base/bytes.h"

enum {
    NETTRACE_GUID_BYTES = 16,
    NETTRACE_BLOCK_LIMIT =
        1 << 24, // version 6 has 24 bits for a size; older blocks are far smaller
};

struct nettrace_key {
    const char *key, *value;
};

#define NETTRACE_KEY_CPU_COUNT "HardwareThreadCount"
#define NETTRACE_KEY_PID "ProcessId"

struct nettrace_header {
    uint32_t version;
    struct {
        uint16_t year, month, day_of_week, day, hour, minute, second, millisecond;
    } start_utc;
    int64_t start_ticks;
    int64_t ticks_per_second;
    uint32_t pointer_size;
    uint32_t cpu_count; // 0 if not given
    uint64_t pid;       // of threads that do not give their own
    const struct nettrace_key *keys;
    size_t key_count;
};

enum nettrace_type_code {
    NETTRACE_OBJECT = 1,
    NETTRACE_BOOLEAN32 = 3,
    NETTRACE_INT64 = 11,
    NETTRACE_UINT64 = 12,
    NETTRACE_DOUBLE = 14,
    NETTRACE_DECIMAL = 15,
    NETTRACE_DATE_TIME = 16,
    NETTRACE_UTF16_STRING = 18,
    NETTRACE_ARRAY = 19,
    NETTRACE_VARUINT = 21,
};

struct nettrace_metadata {
    const char *provider;
    const char *name; // empty for the runtime's own events
    uint32_t event_id;
    uint64_t keywords;
    uint8_t version, level;
    uint8_t opcode;      // 0 if not given
    struct bytes fields; // a version 6 FieldDescriptions, whatever the stream's version; or none

    // For the reader's sink.
    bool is_wanted;  // whether the events are delivered, or only counted
    uint64_t count;  // of events so far
    void *sink_data; // NULL at first
};

struct nettrace_thread {
    uint64_t pid, tid;
    const char *name;  // or NULL
    uint32_t sequence; // of the last event that this thread captured
    bool has_events;
    bool is_listed;             // by the sequence point that is being read
    uint32_t sequence_at_point; // of the one before

    uint32_t sink_id, sink_stamp; // for the reader's sink; 0 at first
};

struct nettrace_activity {
    uint8_t id[NETTRACE_GUID_BYTES];
    uint8_t related_id[NETTRACE_GUID_BYTES];
};

struct nettrace_event {
    int64_t ticks;
    uint32_t cpu;
    struct nettrace_activity activity; // zeros for none
    struct bytes stack;                // pointer-sized addresses, innermost first
    struct bytes payload;
};

// Version 6 block kinds. The objects of older versions are mapped to the same.
enum nettrace_block_kind {
    NETTRACE_END = 0,
    NETTRACE_TRACE = 1,
    NETTRACE_EVENTS = 2,
    NETTRACE_METADATA = 3,
    NETTRACE_SEQUENCE_POINT = 4,
    NETTRACE_STACKS = 5,
    NETTRACE_THREADS = 6,
    NETTRACE_REMOVED_THREADS = 7,
    NETTRACE_LABELS = 8,
    NETTRACE_UNKNOWN_BLOCK,
};

// The first byte of a compressed event header says which fields follow.
enum {
    NETTRACE_HAS_METADATA = 1,
    NETTRACE_HAS_CAPTURE = 2,
    NETTRACE_HAS_THREAD = 4,
    NETTRACE_HAS_STACK = 8,
    NETTRACE_HAS_ACTIVITY = 16, // a label list from version 6
    NETTRACE_HAS_RELATED_ACTIVITY = 32,
    NETTRACE_IS_SORTED = 64,
    NETTRACE_HAS_SIZE = 128,
};

enum {
    NETTRACE_EVENTS_HEADER_BYTES = 20,
    NETTRACE_EVENTS_COMPRESSED = 1
};
enum {
    NETTRACE_FORGET_THREADS = 1,
    NETTRACE_FORGET_METADATA = 2
};
enum {
    NETTRACE_THREAD_NAME = 1,
    NETTRACE_THREAD_PID,
    NETTRACE_THREAD_TID,
    NETTRACE_THREAD_KEY
};
enum {
    NETTRACE_LABEL_ACTIVITY = 1,
    NETTRACE_LABEL_RELATED_ACTIVITY,
    NETTRACE_LABEL_IS_LAST = 0x80
};
