// Builds heap graphs from a short notation or from a seed, and traces that give them.
#pragma once

#include "model/heap_graph.h"
#include "model/trace.h"

// "[.NET Roots] -> [static vars] + [local vars]; [static vars] -> App.dll!Node#1:24 -> Node#2".
//
// Each node before a " -> " refers to each after it. A node is "MODULE!TYPE#TAG:SIZE", of which
// only TYPE is needed; all before the size tells it from others, and it has the size of its first
// mention: by default 0 for a root and 10 for an object. Nodes are numbered as they are mentioned,
// and the first is the top. Object N is at BUILT_OBJECT_SPACING * N.
struct heap_graph *heap_of_text(const char *text);

enum {
    BUILT_OBJECT_SPACING = 0x1000
};

// The top is node 0, and holds "[static vars]", with static fields below it, "[local vars]" and
// "[other roots]". The `object_count` objects after those have up to `type_count` types, named
// "T0", "T1" and so on, some in "/app/App.dll". Seeds differ in how deep and how dense the graph
// is. It may have cycles, repeated references and objects that no root reaches.
struct heap_graph *heap_of_seed(uint32_t seed, uint32_t object_count, uint32_t type_count);

// A heap snapshot, which owns the graph. Each read gives a copy, with only the parts asked for.
struct trace *trace_of_heap(struct heap_graph *graph);
