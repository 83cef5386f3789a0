// A node's immediate dominator is the nearest node that lies on every path to it from the top.
// Finding them all takes O(m log n) time at worst, for n nodes and m references.
#pragma once

#include "analysis/heap/holds.h"
#include "model/watch.h"

// Of the nodes that the top holds, numbered so that the top is 0 and a dominator comes before what
// it dominates. The caller frees both arrays.
struct dominators {
    uint32_t count;
    heap_node_id *nodes; // by number
    uint32_t *parents;   // by number: that of the immediate dominator, and 0 for the top
};

bool dominators_find(const struct heap_graph *graph, const struct heap_holds *holds,
                     struct watch *watch, struct dominators *found, GError **error);
