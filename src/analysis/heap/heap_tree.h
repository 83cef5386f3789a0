// A tree over all the nodes of a heap's graph, such as the spanning tree or the dominator tree.
#pragma once

#include "model/heap_graph.h"
#include "model/watch.h"

#define NOT_REACHABLE "[not reachable from roots]"

struct heap_tree {
    heap_node_id *parents; // by node: NO_ID for the top, and for those just below NOT_REACHABLE
    heap_node_id *order;   // every node, with a parent before its children
};

typedef struct heap_tree heap_tree;
void heap_tree_free(struct heap_tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heap_tree, heap_tree_free)

// Hands a number down a tree, such as a depth or the id of a path.
struct tree_descent {
    // A node's number, from its parent's.
    uint32_t (*step)(void *context, uint32_t above, heap_node_id node);
    void *context;
    uint32_t above_top, not_reachable; // the numbers above the nodes that have no parent
};

// Gives each node's number, for the caller to free; NULL if the watch, which may be NULL, stops it.
uint32_t *heap_tree_descend(const struct heap_graph *graph, const struct heap_tree *tree,
                            const struct tree_descent *descent, struct watch *watch,
                            GError **error);
