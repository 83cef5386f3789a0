// The name that each object of a heap is charged to, under the patterns of a stack view.
//
// Patterns see the frames of the object's path down a tree, and act as in the stack engine, so the
// census of the charges has the exclusive figures of that tree's stack source. A name is a group's,
// or else as type_names.h has it. Charges are immutable, and point into nothing else.
#pragma once

#include "analysis/heap/census.h"
#include "analysis/heap/heap_tree.h"
#include "analysis/stacks/name_rules.h"

struct heap_charge {
    type_name_id name;
    uint32_t identity; // a frame of the same identity merges into it
    include_set includes;
    bool is_excluded;
    bool is_kept; // it is not excluded, and has all the includes
};

struct heap_charges {
    // Of the objects that are kept. Its names begin with those of the graph's own census.
    struct heap_census *census;
    VECTOR(struct heap_charge) distinct;
    uint32_t *by_node;      // indexes of those
    uint32_t not_reachable; // likewise
};

typedef struct heap_charges heap_charges;

// `watch` may be NULL.
bool heap_charges_new(const struct heap_graph *graph, const struct heap_tree *tree,
                      const struct stack_filter *filter, struct watch *watch,
                      struct heap_charges **charges, GError **error);
void heap_charges_free(struct heap_charges *charges);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heap_charges, heap_charges_free)

size_t heap_charges_size(const struct heap_charges *charges, const struct heap_graph *graph);

static inline const struct heap_charge *heap_charge_of(const struct heap_charges *charges,
                                                       heap_node_id node)
{
    return &charges->distinct.items[charges->by_node[node]];
}
