// Builds the events in which a runtime walks its heap, from ClrEtwAll.man, and reads them back.
#pragma once

#include "builders/gc_builder.h"
#include "query/heap_supply.h"

enum walk_event {
    WALK_ROOTS = 200,
    WALK_DEPENDENTS,
    WALK_NODES,
    WALK_EDGES,
    WALK_STATICS,
};

// These have the runtime's values.
enum built_root_kind {
    ON_STACK,
    IN_FINALIZER,
    IN_HANDLE,
    OF_OTHER_KIND,
};
enum built_root_flags {
    PINNING = 1,
    WEAK = 2,
    INTERIOR = 4,
    COUNTED = 8,
};

// The numbers of each value, in the order of its event's fields.
typedef VECTOR(uint64_t) built_values;

typedef struct built_heap_walk {
    built_values nodes, edges, roots, dependents;
    const char *field; // a static one, or NULL
    uint64_t field_object;
    size_t per_event; // 0 stands for all
} built_heap_walk;

void built_heap_walk_deinit(struct built_heap_walk *walk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(built_heap_walk, built_heap_walk_deinit)

void walk_add_object(struct built_heap_walk *walk, uint64_t address, uint64_t size, uint64_t type);
void walk_add_reference(struct built_heap_walk *walk, uint64_t target); // from the last object
void walk_add_root(struct built_heap_walk *walk, uint64_t address, enum built_root_kind kind,
                   unsigned flags);
void walk_add_dependent(struct built_heap_walk *walk, uint64_t key, uint64_t value);

struct gc_builder walk_builder_begin(uint32_t pointer_size);

// In the module "/app/App.dll", which a rundown then names.
void build_type(struct gc_builder *builder, uint64_t id, const char *name);

// Just the walk, which takes 1 ms; or the whole collection around it.
void build_walk(struct gc_builder *builder, const struct built_heap_walk *walk);
void build_walking_gc(struct gc_builder *builder, const struct built_heap_walk *walk);

// The nth event of a type.
struct held_gc_event *built_event(struct gc_builder *builder, uint32_t type, size_t n);

// The result holds the graph. Either argument may be NULL.
const struct heap_graph *built_graph(struct gc_builder *builder, const char *process,
                                     const char *snapshot, struct result *result, GError **error);
