// Gives each distinct byte string an id, counting from 0, and keeps one copy of it. A copy is
// aligned to 8 bytes, ends in an uncounted NUL and never moves. A zeroed table is empty.
#pragma once

#include "base/arena.h"
#include "base/id_map.h"
#include "base/vector.h"

struct intern_table {
    struct arena arena;
    struct id_map by_hash;
    VECTOR(struct bytes) values; // by id
};

void intern_table_deinit(struct intern_table *table);

// The value is new if its id equals the count of values before the call.
uint32_t intern_bytes(struct intern_table *table, struct bytes value);

// The value's id, or NO_ID. It changes nothing.
uint32_t intern_find(const struct intern_table *table, struct bytes value);

static inline uint32_t intern_text(struct intern_table *table, const char *text)
{
    return intern_bytes(table, bytes_of_text(text));
}

static inline const char *interned_text(const struct intern_table *table, uint32_t id)
{
    return (const char *)table->values.items[id].data;
}
