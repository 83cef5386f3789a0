// How many objects and bytes a heap has, in all and under each name. A census is immutable, and
// does not point into the graph.
#pragma once

#include "analysis/heap/type_names.h"
#include "analysis/stacks/sample_index.h"

// What a node adds to every figure: its bytes as the metric, and the objects that it stands for as
// the count. A root adds nothing, nor does something that the snapshot does not describe.
static inline struct amount heap_node_amount(const struct heap_graph *graph, heap_node_id node)
{
    const struct heap_type *type = heap_node_type(graph, node);
    uint64_t size = heap_node_size(graph, node);
    return (struct amount){(double)size * type->multiplier,
                           size > 0 || type->role == HEAP_OBJECT ? type->multiplier : 0};
}

// Nodes of one type. Over millions of them, whole numbers add up much faster than amounts.
struct type_tally {
    uint64_t bytes;
    uint32_t nodes, empty_nodes;
};

static inline void type_tally_add(struct type_tally *tally, uint64_t size)
{
    tally->bytes += size;
    tally->nodes++;
    if (G_UNLIKELY(size == 0))
        tally->empty_nodes++;
}

// The sum of their heap_node_amount.
static inline struct amount type_tally_amount(struct type_tally tally, const struct heap_type *type)
{
    uint32_t objects = tally.nodes - (type->role == HEAP_OBJECT ? 0 : tally.empty_nodes);
    return (struct amount){(double)tally.bytes * type->multiplier, objects * type->multiplier};
}

struct heap_census {
    struct type_names names;
    struct amount *by_name;
    struct amount whole;

    struct stack_table frames; // only its names
    name_id *frame_by_type;
    VECTOR(name_id) frame_by_name;
};

struct heap_census *heap_census_new(const struct heap_graph *graph, bool has_buckets);
void heap_census_free(struct heap_census *census);
size_t heap_census_size(const struct heap_census *census);

// For a census that is counted in another way: one without `by_name`; a name that no type need
// have, which is its own frame; and the sum of `by_name` as `whole`.
struct heap_census *heap_census_of_names(const struct heap_graph *graph, bool has_buckets);
type_name_id heap_census_add_name(struct heap_census *census, const char *text);
void heap_census_total(struct heap_census *census);

// What paths call the types of this name.
static inline const char *heap_census_frame(const struct heap_census *census, type_name_id name)
{
    return census->frames.names.items[census->frame_by_name.items[name]].short_name;
}
