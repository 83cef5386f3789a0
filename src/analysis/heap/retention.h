// What the objects of each name retain.
#pragma once

#include "analysis/heap/census.h"
#include "analysis/heap/dominator_tree.h"

struct retention {
    // The bytes that any one of the objects retains, each counted once. An object that lies below
    // another of the name adds nothing, and neither does what only several of them hold together.
    double retained;
    heap_place counted_end;
};

// Adds the places from `first` up to `end` to `by_name`, which starts zeroed. Each call takes later
// places than the one before.
void retention_add(struct retention *by_name, const struct type_names *names,
                   const struct heap_graph *graph, const struct dominator_tree *tree,
                   heap_place first, heap_place end);

// The bytes that freeing all the nodes of the chosen names at once would release, theirs included.
double retention_together(const bool *is_chosen, const struct type_names *names,
                          const struct heap_graph *graph, const struct heap_holds *holds,
                          const struct dominator_tree *tree);
