// What each node of a heap retains: itself, and all that the roots hold only by way of it. That is
// what freeing it would release.
//
// Each node has a place, and is followed by the places of what it retains. The top has place 0.
// Nodes that it does not hold come last, and each retains only itself. A tree is immutable, and
// does not point into the graph.
#pragma once

#include "analysis/heap/heap_tree.h"
#include "analysis/heap/holds.h"

typedef uint32_t heap_place;

struct dominator_tree {
    uint32_t count;
    heap_place *places; // by node

    // By place.
    heap_node_id *nodes;
    heap_place *ends; // the first place that it does not retain
    double *retained; // bytes, with multipliers
};

bool dominator_tree_new(const struct heap_graph *graph, const struct heap_holds *holds,
                        struct watch *watch, struct dominator_tree **tree, GError **error);
void dominator_tree_free(struct dominator_tree *tree);
typedef struct dominator_tree dominator_tree;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dominator_tree, dominator_tree_free)

size_t dominator_tree_size(const struct dominator_tree *tree);

// The places whose immediate dominator is at `place`.
#define TREE_EACH_CHILD(child, tree, place)                                                        \
    for (heap_place child = (place) + 1; (child) < (tree)->ends[place];                            \
         (child) = (tree)->ends[child])

static inline bool dominator_tree_reaches(const struct dominator_tree *tree, heap_node_id node)
{
    return tree->places[node] < tree->ends[0];
}

static inline double dominator_tree_retained(const struct dominator_tree *tree, heap_node_id node)
{
    return tree->retained[tree->places[node]];
}

// The place of the immediate dominator, or NO_ID. It may read every place before this one.
heap_place dominator_tree_parent(const struct dominator_tree *tree, heap_place place);

// The same tree in the other form, for the caller to free.
struct heap_tree *dominator_tree_by_node(const struct dominator_tree *tree);

// Why the graph's retained sizes are not exact, as a sentence; or NULL.
const char *dominator_tree_caveat(const struct heap_graph *graph);
