// Counts finalized objects by process and type. The public event has only a type's id, which
// another event names; the private one has the name too.
#pragma once

#include "analysis/gc/dated_sum.h"
#include "model/scan.h"

struct finalized_type {
    process_id process;
    uint64_t type_id;
    const char *name; // NULL if the trace does not say
    struct dated_sum public_count, private_count;
};

// Zeroed but for the first two, it is ready.
struct finalized_types {
    const struct trace *trace;
    const struct time_range *only_range; // of its dated sums, or NULL; it lasts for the scan
    VECTOR(struct finalized_type) types; // also those that are named and never finalized

    struct intern_table keys;
};

void finalized_types_add_to(struct finalized_types *finalized, struct scan *scan);
void finalized_types_deinit(struct finalized_types *finalized);

// Both events tell of the same object, where both are on.
static inline uint64_t finalized_count(const struct finalized_type *type, struct time_range range)
{
    return (uint64_t)fmax(dated_sum_within(&type->public_count, range),
                          dated_sum_within(&type->private_count, range));
}
