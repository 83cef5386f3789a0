// The types of a walk's objects. A runtime describes a type only once to its sessions, perhaps long
// before the walk or just after it, and names the modules last.
#pragma once

#include "base/intern.h"
#include "model/code_map.h"
#include "model/event.h"
#include "model/heap_graph.h"

// Zeroed, it is ready.
struct walk_types {
    struct id_map by_runtime_id;
    VECTOR(uint64_t) runtime_ids; // by heap_type_id

    // The ids of unloaded types and modules are used again, so these go by time.
    struct code_map descriptions; // items are in `texts`: a module's id, then a name in UTF-16
    struct code_map modules;      // items are in `texts`: a path in UTF-16
    struct intern_table texts;
};

void walk_types_deinit(struct walk_types *types);

void walk_types_take_types(struct walk_types *types, const struct event *event);
void walk_types_take_module(struct walk_types *types, const struct event *event);

// The id that the type will have in the graph.
static inline heap_type_id walk_types_use(struct walk_types *types, uint64_t runtime_id)
{
    uint32_t *id = id_map_place(&types->by_runtime_id, runtime_id);
    if (G_UNLIKELY(*id == NO_ID)) {
        *id = (uint32_t)types->runtime_ids.count;
        vector_push(&types->runtime_ids, runtime_id);
    }
    return *id;
}

// Adds those used, as they were at a time, to a graph without types. Gives how many have no name.
size_t walk_types_name(struct walk_types *types, int64_t time_ns, struct heap_graph *graph);
