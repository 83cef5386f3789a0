// PerfView's spanning tree of a heap, which gives each object to just one of its referrers.
//
// Nodes are taken highest priority first, and equal ones in the order that they were found. A node
// that is taken becomes the parent of each target that has none yet. A node's priority is that of
// its type, and a tenth of its parent's. What the top does not reach is then spanned in the same
// way, from the nodes that no other such node leads to.
#pragma once

#include "analysis/heap/heap_tree.h"

// `priorities` is as in priorities.h. The tree does not point into the graph.
bool spanning_tree_new(const struct heap_graph *graph, const char *priorities, struct watch *watch,
                       struct heap_tree **tree, GError **error);
