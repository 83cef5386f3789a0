#include "base/intern.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

void intern_table_deinit(struct intern_table *table)
{
    arena_deinit(&table->arena);
    id_map_deinit(&table->by_hash);
    vector_deinit(&table->values);
}

uint32_t intern_bytes(struct intern_table *table, struct bytes value)
{
    // Values whose hashes collide take the next free key.
    for (uint64_t key = XXH3_64bits(value.data, value.size);; key++) {
        uint32_t *id = id_map_place(&table->by_hash, key);
        if (*id == NO_ID) {
            uint8_t *copy = arena_alloc(&table->arena, value.size + 1, 1);
            if (value.size > 0)
                memcpy(copy, value.data, value.size);
            *id = (uint32_t)table->values.count;
            vector_push(&table->values, (struct bytes){copy, value.size});
            return *id;
        }
        if (bytes_equal(table->values.items[*id], value))
            return *id;
    }
}

uint32_t intern_find(const struct intern_table *table, struct bytes value)
{
    for (uint64_t key = XXH3_64bits(value.data, value.size);; key++) {
        uint32_t id = id_map_get(&table->by_hash, key);
        if (id == NO_ID || bytes_equal(table->values.items[id], value))
            return id;
    }
}
