// The ids of a tree's nodes, and which of the nodes a user has opened: see docs/stacks.md.
#pragma once

#include "analysis/stacks/profile.h"

// A hash of the labels on the path from the top, so it outlasts a change of range or order.
typedef uint64_t node_id;

enum {
    ABOVE_TOP = 0,
    NODE_ID_BITS = 51,
    NODE_ID_DIGITS = 10, // in base 36
};

static inline node_id node_id_below(node_id parent, const struct label *label)
{
    uint64_t hash = (parent ^ label->hash) * 0x9e3779b97f4a7c15;
    return (hash ^ hash >> 32) * 0xd6e8feb86659fd93 >> (64 - NODE_ID_BITS);
}

typedef char node_text[NODE_ID_DIGITS + 1];

void node_id_spell(node_id node, node_text text);

// Text that is no id gives one that no node has.
node_id node_id_parse(const char *text);

// Entries are numbered from 1, and 0 is none. Of those that bear on a node, the latest wins.
struct outline {
    uint32_t hot, all;
    struct id_map opened, opened_below, closed; // the latest entry, by node
};

void outline_init(struct outline *outline, const char *list);
void outline_deinit(struct outline *outline);

// What a node's ancestors say of it.
struct outline_state {
    uint32_t subtree; // the latest entry that opens one of them and all below
    uint32_t chain;   // 1 + the entry that opened its parent, if it is an only child; or 0
};

// Whether the node is open. Leaves in `state` what to pass to its children, of which only an only
// child may get `chain`. Short of any entry, it is open if `is_open_by_default`.
bool outline_opens(const struct outline *outline, node_id node, bool is_hot,
                   bool is_open_by_default, struct outline_state *state);
