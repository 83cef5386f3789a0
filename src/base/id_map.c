#include "base/id_map.h"

#include <string.h>

void id_map_deinit(struct id_map *map)
{
    g_free(map->slots);
    *map = (struct id_map){0};
}

void id_map_clear(struct id_map *map)
{
    if (map->count > 0)
        memset(map->slots, 0xff, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void id_map_reserve(struct id_map *map, size_t count)
{
    size_t capacity = MAX(map->capacity, 16);
    while (count * 4 > capacity * 3)
        capacity *= 2;
    if (capacity == map->capacity)
        return;

    struct id_map grown = {g_new(struct id_map_slot, capacity), map->count, capacity};
    memset(grown.slots, 0xff, capacity * sizeof *grown.slots);
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].id != NO_ID)
            *id_map_probe(&grown, map->slots[i].key) = map->slots[i];
    }
    g_free(map->slots);
    *map = grown;
}

void id_map_remove(struct id_map *map, uint64_t key)
{
    if (id_map_get(map, key) == NO_ID)
        return;
    // Later keys of the run move up, unless that would put them before where their search starts.
    size_t mask = map->capacity - 1, hole = id_map_probe(map, key) - map->slots;
    for (size_t at = (hole + 1) & mask; map->slots[at].id != NO_ID; at = (at + 1) & mask) {
        if (((at - id_map_hash(map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].id = NO_ID;
    map->count--;
}
