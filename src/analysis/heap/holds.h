// Which of a heap's references hold their targets, that is, keep them alive. All do, except:
//
// - A static field's slot in the runtime's array of statics. It is the field itself, seen again.
// - A weak handle.
// - A dependent handle whose target something else holds, and a reference to such an object from
//   one that only dependent handles hold. Other tools do not record the key that the handle depends
//   on, so it stands in as the holder only where there is no other.
//
// It is immutable, and does not point into the graph.
#pragma once

#include "base/bit_set.h"
#include "model/heap_graph.h"

typedef VECTOR(heap_node_id) node_list;

struct heap_holds {
    node_list roots;          // the top, and the roots and groups of them below it
    uint64_t *root_set;       // the same, as a bit set
    uint64_t *idle_edges;     // a bit set of indexes of the graph's `edges`
    uint64_t *statics_arrays; // a bit set of nodes
};

struct heap_holds *heap_holds_new(const struct heap_graph *graph);
void heap_holds_free(struct heap_holds *holds);
typedef struct heap_holds heap_holds;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heap_holds, heap_holds_free)

size_t heap_holds_size(const struct heap_graph *graph);

static inline bool heap_edge_holds(const struct heap_holds *holds, uint32_t edge)
{
    return !bit_set_has(holds->idle_edges, edge);
}

#define HEAP_EACH_EDGE(edge, graph, node)                                                          \
    for (uint32_t edge = heap_edges_start(graph, node), edge##_end = heap_edges_end(graph, node);  \
         (edge) < edge##_end; (edge)++)

// Adds to the bit set `reached` the node `start` and what it holds, however far away. It does not
// pass through nodes that are in the set already.
void heap_holds_spread(const struct heap_holds *holds, const struct heap_graph *graph,
                       heap_node_id start, uint64_t *reached);
