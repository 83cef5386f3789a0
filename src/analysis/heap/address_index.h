// Finds a graph's objects by address, at about a byte for each. It relies on the order in which a
// collector walks: upwards through each region, and the regions in any order.
#pragma once

#include "model/heap_graph.h"

enum {
    ADDRESS_BATCH = 128
};

// Nodes in a row whose addresses rise without a wide gap.
struct address_run {
    uint64_t start, last; // the addresses of its first and last nodes
    size_t first_bucket;
    unsigned shift; // a bucket spans 2 to this power of bytes
};

typedef struct address_index {
    const struct heap_graph *graph;
    VECTOR(struct address_run) runs; // by address
    VECTOR(heap_node_id) buckets;    // the first node that starts in or after each
    size_t recent_run;
} address_index;

// Of the nodes that the graph has now, which all have addresses.
void address_index_init(struct address_index *index, const struct heap_graph *graph);
void address_index_deinit(struct address_index *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(address_index, address_index_deinit)

// The object that starts at the address, or NO_ID.
heap_node_id address_index_find(struct address_index *index, uint64_t address);

// The same for up to ADDRESS_BATCH of them, several times as fast.
void address_index_find_each(struct address_index *index, const uint64_t *addresses, size_t count,
                             heap_node_id *nodes);

// The object that holds the address anywhere within it, or NO_ID.
heap_node_id address_index_find_around(struct address_index *index, uint64_t address);
