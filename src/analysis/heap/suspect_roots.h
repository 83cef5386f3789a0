// What holds a suspect: its roots, and a path from the chief of them to where it gathers.
#pragma once

#include "analysis/heap/shortest_paths.h"
#include "analysis/heap/suspects.h"

// Keeps the searches that its suspects share. It starts with the members before `from_roots` set.
struct suspect_tracer {
    const struct heap_graph *graph;
    const struct heap_holds *holds;
    const struct dominator_tree *tree;
    const struct type_names *names;
    struct shortest_paths from_roots;
    struct holder_index *index;
};

void suspect_tracer_deinit(struct suspect_tracer *tracer);

struct suspect_roots {
    node_list path; // from a static field, if any holds it; empty if no root does
    uint32_t count; // of different roots
    // The next object after a root on its way there: for the path's root, and for one other.
    struct root_hold {
        heap_node_id root, object;
    } chief, other;
    // The collection that the path's last node is, or is an inner part of; or NO_ID.
    heap_node_id container;
    heap_node_id keeper; // the nearest object of the program's own that retains that; or NO_ID
    // The roots share the suspect's holder and are far from it, so none of them is the cause.
    bool is_remote;
};

// The caller deinits the path.
struct suspect_roots suspect_trace(struct suspect_tracer *tracer, const struct suspect *suspect);
