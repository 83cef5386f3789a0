// The places where much of a heap gathers, found by going down its dominator tree for as long as
// one object retains most of what is left. No byte belongs to two of them.
#pragma once

#include "analysis/heap/retention.h"

enum {
    SUSPECT_LEAST_PERCENT = 5 // of what the roots hold
};

struct suspect_part {
    type_name_id name; // NO_ID if there is none
    struct amount own;
};

// How much of a suspect its chief type is.
enum suspect_share {
    SHARE_MOST,
    SHARE_MOST_RETAINED, // with what its objects retain
    SHARE_LARGEST,       // only more than any other
};

struct suspect {
    double retained;
    struct suspect_part chief; // the type that it is made of
    enum suspect_share share;
    struct suspect_part owner; // with SHARE_MOST, a program's own type that retains most of those

    // Either it gathers below one node,
    heap_node_id node;      // or NO_ID
    heap_node_id holder;    // the static field or the object that retains that, right below a root
    double holder_retained; // which is more than `retained` if the holder has other things too
    bool is_chain;          // the node is the first of many that are linked to one another

    // or it is many objects of one type that only the roots together retain.
    node_list members;

    // With neither, it is all that no root holds.
};

static inline bool suspect_is_held(const struct suspect *suspect)
{
    return suspect->node != NO_ID || suspect->members.count > 0;
}

typedef VECTOR(struct suspect) suspect_list;

// The largest first.
suspect_list suspects_find(const struct heap_graph *graph, const struct heap_holds *holds,
                           const struct dominator_tree *tree, const struct type_names *names,
                           double heap_bytes);
void suspects_deinit(suspect_list *suspects);

static inline bool heap_node_is_array(const struct heap_graph *graph,
                                      const struct type_names *names, heap_node_id node)
{
    return heap_node_type(graph, node)->role == HEAP_OBJECT &&
           g_str_has_suffix(type_names_node_text(names, graph, node), "]");
}
