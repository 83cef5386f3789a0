// Reads a .gcdump in two steps, so that the caller can decode and free the nodes' descriptions
// before the addresses take their room.
#pragma once

#include "formats/gcdump/stream.h"

// The version of a file that starts so; 0 if it is no .gcdump. Give it 64 bytes if there are as
// many.
uint32_t gcdump_version(struct bytes start);

// Fills `dump` as far as `nodes_offset`. It has at least one node, and `top` is one of them. The
// offsets and the descriptions are not checked.
bool gcdump_read_graph(struct gcdump_stream *in, struct gcdump *dump, GError **error);

// Fills the rest, as far as the stream gets without a problem. `addresses` may be NULL, and gets
// one for each node or none.
void gcdump_read_facts(struct gcdump_stream *in, struct gcdump *dump, uint32_t node_count,
                       gcdump_addresses *addresses);
