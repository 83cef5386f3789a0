// Says which rows of a list each sample counts in, in space that is linear in the profile.
//
// A ledger is a forest whose nodes name rows. A group of samples is entered at a node, and counts
// in the rows from there up to the top. The lists differ only in the ledger that they build: the
// inclusive columns and When are computed from any ledger alike.
#pragma once

#include "analysis/stacks/profile.h"

typedef uint32_t row_id;

enum {
    ENTRIES_PER_GROUP = 2
}; // at most: for its own stack, and for its thread's root

struct ledger_entry {
    uint32_t group;
    uint32_t divisor; // the entry is for this fraction of the group
    uint32_t node;
};

struct ledger_links {
    uint32_t first_child, next_sibling;
};

// A zeroed ledger is empty. Add nodes and entries, then seal it.
struct ledger {
    path_forest own_nodes; // the label of a node is its row, or NO_ID
    VECTOR(struct ledger_entry) entries;
    size_t row_count;
    bool counts_once; // a sample counts once in a row that recurs above it

    const struct path_node *nodes;
    size_t node_count;
    struct ledger_links *links;
    uint32_t first_top;
};

void ledger_deinit(struct ledger *ledger);

static inline uint32_t ledger_add_node(struct ledger *ledger, uint32_t parent, row_id row)
{
    vector_push(&ledger->own_nodes, (struct path_node){parent, row});
    return (uint32_t)ledger->own_nodes.count - 1;
}

static inline void ledger_enter(struct ledger *ledger, uint32_t node, size_t group,
                                uint32_t divisor)
{
    vector_push(&ledger->entries, (struct ledger_entry){(uint32_t)group, divisor, node});
}

// `nodes` are the ledger's own, or others that outlive it.
void ledger_seal(struct ledger *ledger, const path_forest *nodes, size_t row_count);

// Fills and seals an empty ledger so that the rows are the profile's labels.
void ledger_init_by_name(struct ledger *ledger, const struct stack_profile *profile);

// The inclusive totals of each row. The caller frees them.
struct totals *ledger_sum(const struct ledger *ledger, const struct stack_profile *profile);

// A depth-first walk, which meets each node on the way down and again on the way up.
struct ledger_walk {
    const struct ledger *ledger;
    uint32_t node; // NO_ID at the end
    bool is_leaving;
    row_id row;          // that the samples at and below the node count in, or NO_ID
    uint32_t *outermost; // by row, if they count once: its open node plus 1, or 0
};

// Walk to the end, which frees what this allocates.
struct ledger_walk ledger_walk_start(const struct ledger *ledger);

static inline void ledger_walk_visit(struct ledger_walk *walk, uint32_t node, bool is_leaving)
{
    walk->node = node;
    walk->is_leaving = is_leaving;
    if (node == NO_ID) {
        g_free(walk->outermost);
        return;
    }
    walk->row = walk->ledger->nodes[node].label;
    if (walk->row == NO_ID || !walk->outermost)
        return;
    uint32_t *outermost = &walk->outermost[walk->row];
    if (*outermost == (is_leaving ? node + 1 : 0))
        *outermost = is_leaving ? 0 : node + 1;
    else
        walk->row = NO_ID;
}

static inline void ledger_walk_next(struct ledger_walk *walk)
{
    const struct ledger_links *links = &walk->ledger->links[walk->node];
    uint32_t below_or_beside = walk->is_leaving ? links->next_sibling : links->first_child;
    if (below_or_beside != NO_ID)
        ledger_walk_visit(walk, below_or_beside, false);
    else
        ledger_walk_visit(
            walk, walk->is_leaving ? walk->ledger->nodes[walk->node].parent : walk->node, true);
}
