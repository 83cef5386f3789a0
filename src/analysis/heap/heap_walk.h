// A heap's graph, from the events in which a .NET runtime walks it (keywords 0x1980001, level 5).
// Generations need keyword 0x400000 as well, which also logs each range that survives.
//
// It takes the first walk that it meets, in the events of one process, in time order within each
// thread. It needs no catalogue: of an event it reads only the time, the payload, the thread (any
// number that tells threads apart), and the type's identity, layout, version and pointer size.
// Modules are named by the loader's events or by a rundown, which may come after the walk.
//
// What the runtime gives, on .NET 8 and 10 alike unless noted:
// - One thread writes the whole walk and the end of its collection, even with server GC.
// - A size is not rounded up to the heap's alignment: an empty string has 22 bytes.
// - A nested type is named without the type around it, except as a generic argument.
// - A static field has only its own name, so "[static var History]". Its reference is stored in one
//   of the runtime's Object[] arrays, on the pinned heap and under a "[StrongHandle]", so its
//   object is reached both ways. A static struct is a box in that array.
// - Statics of generic types have no name, and are reached only through those arrays.
// - Nor has a [ThreadStatic] field. It is in an Object[] that a "[StrongHandle]" holds on .NET 8,
//   and that is among the "[local vars]" on .NET 10.
// - Frozen objects, such as string literals, are walked but are in no generation. If generations
//   are known, they hang under "[frozen objects]", since nothing ever frees them.
#pragma once

#include "model/event.h"
#include "model/heap_graph.h"
#include "model/watch.h"

typedef struct heap_walk heap_walk;

struct heap_walk *heap_walk_new(void);
void heap_walk_free(struct heap_walk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heap_walk, heap_walk_free)

// While the collection that was asked for waits for a background one, each young collection walks
// the heap too, with its dead old objects. After this, such walks are passed over.
void heap_walk_await_full(struct heap_walk *walk);

struct event_subscriber heap_walk_subscriber(struct heap_walk *walk);

enum heap_walk_role {
    WALK_ASIDE,
    WALK_PART,     // the first of these on a thread begins a walk
    WALK_BOUNDARY, // the next of these on that thread closes it
};

enum heap_walk_role heap_walk_role_of(const struct event_type *type);

// Whether a walk that this event closes may have dead objects, in generations left uncollected.
bool heap_walk_ends_young(const struct event *boundary);

struct heap_walk_state {
    bool has_begun;
    bool has_ended;       // its collection has; this never comes if the runtime dropped that event
    uint64_t objects;     // so far
    int64_t start_ns;     // of its first event
    int64_t pause_ns;     // for which the program stood still; 0 until, or unless, the events tell
    size_t passed_walks;  // whose pauses are in `pause_ns` too
    size_t unnamed_types; // once finished
};

struct heap_walk_state heap_walk_state(const struct heap_walk *walk);

// Gives the sealed graph, once. The caller fills in what it knows of the process, the time and the
// tool. Whatever is missing or dead is in `partial_cause`, and `has_lost_events` says that the
// stream itself had gaps. It fails if no walk has begun, or the heap is beyond the limits.
bool heap_walk_finish(struct heap_walk *walk, bool has_lost_events, struct watch *watch,
                      struct heap_graph **graph, GError **error);
