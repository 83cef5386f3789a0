// The roots that a walk reports, and the nodes that stand for them, with PerfView's names.
#pragma once

#include "analysis/heap/address_index.h"
#include "base/intern.h"
#include "model/event.h"

// Zeroed, it is ready.
struct walk_roots {
    VECTOR(struct walk_root) roots;
    VECTOR(struct walk_static) statics;
    struct intern_table field_names; // in UTF-16
};

void walk_roots_deinit(struct walk_roots *roots);

// Each takes an event of its kind. False if that is damaged.
bool walk_roots_take_edges(struct walk_roots *roots, const struct event *event);
bool walk_roots_take_statics(struct walk_roots *roots, const struct event *event);

// Adds the nodes to a sealed graph of objects, and sets its top. If `has_all_regions`, an object
// in none of them is on a frozen heap, and so a root itself.
void walk_roots_add_nodes(const struct walk_roots *roots, struct address_index *index,
                          bool has_all_regions, struct heap_graph *graph);
