// Writes a heap as a .gcdump, which PerfView and dotnet-gcdump open too.
#pragma once

#include "model/heap_graph.h"

#include <stdio.h>

// `graph` is sealed and has its edges. `out` is written from start to end and flushed, and stays
// open. A graph that is too large for the format is refused before anything is written.
bool heap_file_write(const struct heap_graph *graph, FILE *out, GError **error);
