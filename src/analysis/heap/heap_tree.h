// A tree over a heap's graph is a parent for each node: NO_ID for the top, and for each node that
// hangs directly below NOT_REACHABLE. The spanning tree and the dominator tree are such.
#pragma once

#include "model/heap_graph.h"
#include "model/watch.h"

#define NOT_REACHABLE "[not reachable from roots]"

// Hands a number down a tree, such as a depth or the id of a path.
struct tree_descent {
    // A node's number, from its parent's. NO_ID ends the descent.
    uint32_t (*step)(void *context, uint32_t above, heap_node_id node);
    void *context;
    uint32_t above_top, not_reachable; // the numbers above the nodes that have no parent
};

// Gives each node's number, for the caller to free; or NULL if a step ended the descent. Parents
// come before their children, and otherwise nodes come in order. `watch` may be NULL.
bool heap_tree_descend(const struct heap_graph *graph, const heap_node_id *parents,
                       const struct tree_descent *descent, struct watch *watch, uint32_t **numbers,
                       GError **error);
