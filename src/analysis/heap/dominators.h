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

// The two methods that it chooses from. One that gives up succeeds, and leaves `found` as it was.

// Depth first, which suits any shape but waits for memory at each jump to a far node. It gives up
// after `most_jumps` of those.
bool dominators_find_deep(const struct heap_graph *graph, const struct heap_holds *holds,
                          uint32_t most_jumps, struct watch *watch, struct dominators *found,
                          GError **error);

// Breadth first, which can wait for many nodes at once but climbs from both ends of each reference.
// It gives up after `most_steps` of climbing.
bool dominators_find_wide(const struct heap_graph *graph, const struct heap_holds *holds,
                          int64_t most_steps, struct watch *watch, struct dominators *found,
                          GError **error);

// A reference that is not part of a search's tree, between the numbers of two nodes.
struct cross_link {
    uint32_t source, target;
};
