// The types and nodes of a .gcdump, checked and put into a graph.
#pragma once

#include "formats/gcdump/records.h"
#include "model/heap_graph.h"
#include "model/watch.h"

// `parts` are heap_parts. Takes the dump's offsets, and frees its descriptions. Adds the sizes
// to `total_bytes`.
bool gcdump_nodes_decode(struct gcdump *dump, unsigned parts, struct watch *watch,
                         struct heap_graph *graph, uint64_t *total_bytes, GError **error);
