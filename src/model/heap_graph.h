// A heap at one moment: its objects, the references between them, and the roots that hold them.
//
// Roots are nodes too. They have no size, their type names are in brackets as PerfView has them,
// and they hang below one top node. A graph is immutable once sealed, and does not point into the
// file that it came from. Every id in it is valid, whatever that file held.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "model/ids.h"

typedef uint32_t heap_node_id;
typedef uint32_t heap_type_id;

#define HEAP_NODE_LIMIT 2000000000U
#define HEAP_EDGE_LIMIT 4000000000U

#define HEAP_STATIC_LEAD "[static var "

enum heap_role {
    HEAP_OBJECT,
    HEAP_ROOTS,        // a group of them: "[static vars]"
    HEAP_STATIC_FIELD, // "[static var Cache]"
    HEAP_UNDESCRIBED,  // something is referred to, and the snapshot does not say what it is
};

// Several may have one name.
struct heap_type {
    const char *name;   // "System.Int32[]"
    const char *bucket; // what followed the name in the file: " (Bytes > 1K)", or ""
    const char *module; // a path, or NULL
    enum heap_role role;
    double multiplier; // how many each of its nodes stands for: 1 unless the heap was sampled
};

enum heap_generation {
    HEAP_GEN0,
    HEAP_GEN1,
    HEAP_GEN2,
    HEAP_LARGE,
    HEAP_PINNED,
    HEAP_GENERATION_UNKNOWN,
};

struct heap_region {
    uint64_t start, end;
    enum heap_generation generation;
};

// What a question needs beyond each node's type and size. A reader may leave out the rest.
enum heap_parts {
    HEAP_EDGES = 1,
    HEAP_ADDRESSES = 2,
    HEAP_ALL_PARTS = HEAP_EDGES | HEAP_ADDRESSES,
};

typedef struct heap_graph {
    VECTOR(struct heap_type) types;
    heap_node_id top;

    // By node. Read sizes with heap_node_size.
    VECTOR(heap_type_id) node_types;
    VECTOR(uint32_t) sizes;
    VECTOR(uint32_t) edge_ends; // where in `edges` its references end
    VECTOR(uint64_t) addresses; // 0 for a root; may be empty

    VECTOR(heap_node_id) edges;
    VECTOR(uint64_t) huge_sizes;        // those of HEAP_HUGE bytes or more
    VECTOR(struct heap_region) regions; // by address once sealed; empty if generations are unknown

    // These and the names live in `arena`. Each is NULL or 0 if the snapshot does not say.
    const char *process_name, *machine_name;
    const char *taken_at; // ISO 8601 in UTC, or with no zone if the tool gave its local time
    const char *tool;
    const char *log; // the tool's own
    uint64_t pid;

    bool is_sampled;
    const char *partial_cause; // why it is not just the live heap, whole; NULL if it is
    struct arena arena;
} heap_graph;

// A `sizes` entry from this on is this plus an index of `huge_sizes`.
#define HEAP_HUGE 0x80000000U

struct heap_graph *heap_graph_new(void);
void heap_graph_free(struct heap_graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heap_graph, heap_graph_free)

// Other tools split a type by the size of its objects: "System.Int32[] (Bytes > 1K)".
struct bytes heap_name_without_bucket(const char *name);

// Copies the names, and tells the role and the bucket from them.
heap_type_id heap_graph_add_type(struct heap_graph *graph, const char *name, const char *module);

// Its references are the `edges` pushed since the node before it. The caller keeps to the limits.
static inline heap_node_id heap_graph_add_node(struct heap_graph *graph, heap_type_id type,
                                               uint64_t size)
{
    if (G_UNLIKELY(size >= HEAP_HUGE)) {
        vector_push(&graph->huge_sizes, size);
        size = HEAP_HUGE + graph->huge_sizes.count - 1;
    }
    vector_push(&graph->node_types, type);
    vector_push(&graph->sizes, (uint32_t)size);
    vector_push(&graph->edge_ends, (uint32_t)graph->edges.count);
    return (heap_node_id)graph->node_types.count - 1;
}

void heap_graph_seal(struct heap_graph *graph);

size_t heap_graph_size(const struct heap_graph *graph);

static inline uint32_t heap_node_count(const struct heap_graph *graph)
{
    return (uint32_t)graph->node_types.count;
}

static inline const struct heap_type *heap_node_type(const struct heap_graph *graph,
                                                     heap_node_id node)
{
    return &graph->types.items[graph->node_types.items[node]];
}

// Its own size in bytes, with no multiplier.
static inline uint64_t heap_node_size(const struct heap_graph *graph, heap_node_id node)
{
    uint32_t size = graph->sizes.items[node];
    return G_LIKELY(size < HEAP_HUGE) ? size : graph->huge_sizes.items[size - HEAP_HUGE];
}

// A node's references are `edges` from the first of these up to the second.
static inline uint32_t heap_edges_start(const struct heap_graph *graph, heap_node_id node)
{
    return node > 0 ? graph->edge_ends.items[node - 1] : 0;
}

static inline uint32_t heap_edges_end(const struct heap_graph *graph, heap_node_id node)
{
    return graph->edge_ends.items[node];
}

// The index of the region that has the address, or SIZE_MAX.
size_t heap_region_find(const struct heap_graph *graph, uint64_t address) G_GNUC_PURE;

// `hint` starts at 0, and makes a run of near addresses quick.
static inline enum heap_generation heap_generation_at(const struct heap_graph *graph,
                                                      uint64_t address, size_t *hint)
{
    const struct heap_region *regions = graph->regions.items;
    if (G_UNLIKELY(graph->regions.count == 0 || address < regions[*hint].start ||
                   address >= regions[*hint].end)) {
        size_t found = heap_region_find(graph, address);
        if (found == SIZE_MAX)
            return HEAP_GENERATION_UNKNOWN;
        *hint = found;
    }
    return regions[*hint].generation;
}
