// A heap as a stack source: an object's stack is the types on its way down a tree over the graph.
// There is a sample for each distinct path, shortened as path_maker.h and pruning.h say, and no
// time.
#pragma once

#include "analysis/heap/heap_tree.h"
#include "analysis/sources.h"

// Of the graph and the tree in the options: the spanning tree for the one, and the dominator tree
// for the other, where what is below a frame is what the frame retains.
source_builder heap_source_build, retained_source_build;
