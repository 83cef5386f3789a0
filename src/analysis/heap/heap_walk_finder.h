// The heap walks among a trace's events.
#pragma once

#include "model/heap_graph.h"
#include "model/trace.h"

struct walk_place {
    thread_id thread;
    int64_t start_ns;
    bool is_young; // and so it may have dead objects
};

typedef VECTOR(struct walk_place) walk_places;

// Whether a catalogued trace has any.
bool trace_has_heap_walks(const struct trace *trace);

// Gives them in order of time, and catalogues the trace. The caller deinits `places`.
bool heap_walks_find(struct trace *trace, walk_places *places, GError **error);

bool heap_walk_read(struct trace *trace, struct walk_place place, struct heap_graph **graph,
                    GError **error);
