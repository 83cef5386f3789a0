// A heap as a stack source: an object's stack is the types on its way down a tree over the graph.
// There is a sample for each distinct path, shortened as path_maker.h says, and no time.
#pragma once

#include "analysis/heap/heap_tree.h"
#include "analysis/sources.h"

// Of the graph in `options`; `parents` is as in heap_tree.h. The caller sets the source's `clock`.
bool heap_tree_source(const struct source_options *options, const heap_node_id *parents,
                      struct watch *watch, struct stack_source **source, GError **error);
