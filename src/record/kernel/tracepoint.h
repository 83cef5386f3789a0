// The kernel's tracepoints, as tracefs describes them.
#pragma once

#include "base/cursor.h"

struct tracepoint {
    uint32_t id; // 0 if it is not available
    uint32_t field_offset;
};

// A file such as "available_events", or NULL. Where tracefs is not mounted, this reads a mount of
// its own that no one else sees.
char *tracefs_read(const char *name);

// `name` is such as "sched/sched_waking".
struct tracepoint tracepoint_find(const char *name, const char *field);

// What a sample's raw data says. Thread ids are those of the first PID namespace.
struct tracepoint_hit {
    bool is_in_interrupt; // so the thread only happened to be running
    uint32_t running_tid;
    struct cursor field; // and those after it
};

struct tracepoint_hit tracepoint_read(struct tracepoint tracepoint, struct bytes raw);
