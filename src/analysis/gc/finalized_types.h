// Counts finalized objects by process and type. The public event has only a type's id, which
// another event names; the private one has the name too.
#pragma once

#include "analysis/stacks/time_range.h"
#include "model/scan.h"

struct finalized_type {
    process_id process;
    uint64_t type_id;
    const char *name; // NULL if the trace does not say
    uint64_t public_count, private_count;
};

// Zeroed but for the first two, it is ready.
struct finalized_types {
    const struct trace *trace;
    struct time_range range;
    VECTOR(struct finalized_type) types; // also those that are named and never finalized

    struct intern_table keys;
};

void finalized_types_add_to(struct finalized_types *finalized, struct scan *scan);
void finalized_types_deinit(struct finalized_types *finalized);

// Both events tell of the same object, where both are on.
static inline uint64_t finalized_count(const struct finalized_type *type)
{
    return MAX(type->public_count, type->private_count);
}
