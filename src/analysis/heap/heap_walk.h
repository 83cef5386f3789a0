// A heap's graph, from the events in which a .NET runtime walks it (keywords 0x1980001, level 5).
// Generations need keyword 0x400000 as well, which also logs each range that survives.
//
// It takes the first walk that it meets, in the events of one process, in time order within each
// thread. It needs no catalogue: of an event it reads only the time, the payload, the thread (any
// number that tells threads apart), and the type's identity, layout, version and pointer size.
// Modules are named by the loader's events or by a rundown, which may come after the walk.
#pragma once

#include "model/event.h"
#include "model/heap_graph.h"
#include "model/watch.h"

typedef struct heap_walk heap_walk;

struct heap_walk *heap_walk_new(void);
void heap_walk_free(struct heap_walk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heap_walk, heap_walk_free)

struct event_subscriber heap_walk_subscriber(struct heap_walk *walk);

struct heap_walk_state {
    bool has_begun;
    bool has_ended;   // its collection has; this never comes if the runtime dropped that event
    uint64_t objects; // so far
    int64_t start_ns; // of its first event
    int64_t pause_ns; // for which the program stood still; 0 until, or unless, the events tell
};

struct heap_walk_state heap_walk_state(const struct heap_walk *walk);

// Gives the sealed graph, once. The caller fills in what it knows of the process, the time and the
// tool. Whatever is missing is in `partial_cause`, and `has_lost_events` says that the stream
// itself had gaps. It fails if no walk has begun, or the heap is beyond the limits.
bool heap_walk_finish(struct heap_walk *walk, bool has_lost_events, struct watch *watch,
                      struct heap_graph **graph, GError **error);
