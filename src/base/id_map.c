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
