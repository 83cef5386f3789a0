// Writes a heap as a .gcdump, which PerfView and dotnet-gcdump open too.
#pragma once

#include "model/heap_graph.h"

#include <stdio.h>

// For the descriptions of objects. Other readers take their size as a signed 32-bit number. They
// follow no offset into the file itself in what we write, so its size has no limit.
#define HEAP_FILE_ROOM_BYTES INT32_MAX

// `graph` is sealed and has its edges. `out` is written from start to end and flushed, and stays
// open. A graph that needs more than `room_bytes` is refused before anything is written.
bool heap_file_write(const struct heap_graph *graph, size_t room_bytes, FILE *out, GError **error);
