// One level of PerfView's Referred-From and Refs-To: the other names that refer to the objects
// charged to a name, or that they refer to. Only references to objects that are kept count.
#pragma once

#include "analysis/heap/charges.h"

enum neighbour_side {
    REFERRED_FROM,
    REFS_TO,
};

struct heap_neighbour {
    // As in the Callers or the Callees tree: an object at or below the focus goes to the name just
    // above, or just below, the focus's last appearance on its path.
    struct amount amount;
    uint32_t references;
    uint32_t primary_references; // those by which the tree holds its target
    uint32_t least_depth;        // in the tree, of the neighbour's nodes; NO_ID if there is none
    bool is_primary;             // a parent or a child of the focus in the tree
};

// Fills one for each name of the charges' census. That of the focus has only an amount: in REFS_TO
// its own, and in REFERRED_FROM what it has with nothing above it.
bool heap_neighbours_find(const struct heap_graph *graph, const struct heap_tree *tree,
                          const struct heap_charges *charges, type_name_id focus,
                          enum neighbour_side side, struct watch *watch,
                          struct heap_neighbour *by_name, GError **error);
