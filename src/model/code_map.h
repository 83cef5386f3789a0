// Which code lay at an address of a process, and when. Runtimes unload methods and reuse their
// addresses, so a look-up takes a time.
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "model/ids.h"

#define TIME_MIN INT64_MIN
#define TIME_MAX INT64_MAX

struct time_span {
    int64_t from_ns, to_ns; // both inclusive
};

struct code_range {
    uint64_t start, end; // the end is exclusive
    struct time_span life;
    uint32_t item;  // an index into the table that the map is about
    uint64_t reach; // set by sealing: the highest end up to this range
};

// A zeroed map is empty. Add ranges, seal it, then look up.
struct code_map {
    VECTOR(struct code_range) ranges;
};

void code_map_deinit(struct code_map *map);
void code_map_seal(struct code_map *map);

// The item at the address, or NO_ID. Where several ranges hold it, the one that came last wins,
// and of those that were always there, the first to go. Narrows `valid` to the times around
// `time_ns` that give the same answer.
uint32_t code_map_find(const struct code_map *map, uint64_t address, int64_t time_ns,
                       struct time_span *valid);

struct managed_method {
    // UTF-16, as the runtime gives them. Few methods are ever shown, so they are decoded late.
    struct bytes type, name, signature;
    uint32_t module; // in code_catalog.module_paths
};

enum mapping_kind {
    MAPPING_NATIVE,
    MAPPING_MANAGED, // an assembly with precompiled code
    MAPPING_JIT,     // the runtime's code heap
    MAPPING_KERNEL,
    MAPPING_LABELS, // its symbols are not code: they say something about the sample
};

struct mapping {
    const char *path;
    enum mapping_kind kind;
    struct code_map symbols; // items are in code_catalog.symbol_names
};

// What the items of a trace's code maps refer to.
struct code_catalog {
    VECTOR(struct managed_method) methods;
    VECTOR(const char *) module_paths; // NULL for a module that the trace never describes
    VECTOR(struct mapping) mappings;
    VECTOR(const char *) symbol_names;
};

void code_catalog_deinit(struct code_catalog *catalog);

// "Namespace.Type.Method(arguments)".
char *managed_method_name(const struct managed_method *method, struct arena *arena);
