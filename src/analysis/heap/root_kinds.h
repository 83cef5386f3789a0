// What a root stands for, told from the names that PerfView, dotnet-gcdump and we give to roots.
#pragma once

#include "model/heap_graph.h"

enum root_kind {
    ROOT_STATIC_FIELD,
    ROOT_LOCAL,
    ROOT_HANDLE, // strong or pinned
    ROOT_FINALIZER,
    ROOT_DEPENDENT,
    ROOT_WEAK,
    ROOT_OTHER,
};

enum root_kind heap_root_kind(const struct heap_graph *graph, heap_node_id root);
