// What a heap_walk has gathered: heap_walk.c fills it, and heap_walk_graph.c makes the graph of it.
#pragma once

#include "analysis/heap/heap_walk.h"
#include "analysis/heap/heap_walk_roots.h"
#include "analysis/heap/heap_walk_types.h"

// The events of one kind, which the runtime numbers from 0.
struct walk_series {
    uint64_t next_index;
    bool has_gap;
};

struct walk_dependent {
    uint64_t key, value;
};

struct walk_suspension {
    int64_t time_ns;
    bool is_over;
};

struct heap_walk {
    struct heap_walk_state state;
    bool is_closed; // it has ended, or the next has begun
    bool is_young;  // its collection left the old generations alone
    thread_id thread;
    int64_t end_ns; // of its last event

    // Objects and their references come in two series. An object says only how many of the
    // references are its own, so a gap in either leaves the rest of them without owners.
    struct heap_graph *graph; // the objects; `edge_ends` counts references that may never come
    uint64_t declared_edges, total_bytes;
    VECTOR(uint64_t) targets;
    VECTOR(struct walk_dependent) dependents;
    struct walk_series node_series, edge_series, root_series, dependent_series;
    bool is_damaged, is_too_large;

    struct walk_types types;
    struct walk_roots roots;
    VECTOR(struct walk_suspension) suspensions;

    bool awaits_full;
    VECTOR(int64_t) passed_starts_ns;
};
