// A heap as a stack source: an object's stack is the types on its way down a tree over the graph.
// There is a sample for each distinct path, shortened as path_maker.h and pruning.h say, and no
// time.
#pragma once

#include "analysis/heap/heap_tree.h"
#include "analysis/sources.h"

// Of the graph in `options`. The caller sets the source's `clock`.
bool heap_tree_source(const struct source_options *options, const struct heap_tree *tree,
                      struct watch *watch, struct stack_source **source, GError **error);
