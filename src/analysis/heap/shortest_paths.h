// Shortest paths along the references that hold: from the roots to every object, or from each root
// to some objects. A path starts at a root that refers to an object, not at the groups above it.
#pragma once

#include "analysis/heap/holds.h"

// It does not point into the graph.
struct shortest_paths {
    heap_node_id *steps; // by node: its neighbour towards the start; itself there; or NO_ID
    heap_node_id *order; // of the nodes that were reached, each after its step
    uint32_t count;
};

void shortest_paths_deinit(struct shortest_paths *paths);

// Of two paths of one length, that from a static field is taken. With `prefers_fields` it is taken
// whatever its length. The finalizer queue soon lets go, so it counts only where no other root
// does.
struct shortest_paths shortest_paths_from_roots(const struct heap_graph *graph,
                                                const struct heap_holds *holds,
                                                bool prefers_fields);

// For each node, the nodes that hold it directly. It is immutable.
struct holder_index {
    uint32_t *starts; // by node, and one more: where in `holders` its own begin
    heap_node_id *holders;
};

struct holder_index *holder_index_new(const struct heap_graph *graph,
                                      const struct heap_holds *holds);
void holder_index_free(struct holder_index *index);
size_t holder_index_size(const struct heap_graph *graph);

// Searches backwards from the targets, and adds the roots that hold any of them to `roots`: the
// static fields first, the finalizer queue last, and otherwise the nearest first.
struct shortest_paths shortest_paths_to(const node_list *targets, const struct heap_graph *graph,
                                        const struct heap_holds *holds,
                                        const struct holder_index *index, node_list *roots);

// From a node that was reached to the start. The caller deinits the list.
node_list shortest_path_back(const struct shortest_paths *paths, heap_node_id node);

// The same, from the start to the node.
node_list shortest_path_out(const struct shortest_paths *paths, heap_node_id node);
