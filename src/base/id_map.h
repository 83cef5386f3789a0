// A hash table from 64-bit keys, often a pair of ids, to 32-bit ids. A zeroed map is empty.
#pragma once

#include <glib.h>
#include <stdint.h>

#define NO_ID UINT32_MAX

struct __attribute__((packed, aligned(4))) id_map_slot {
    uint64_t key;
    uint32_t id; // NO_ID in a free slot
};

struct id_map {
    struct id_map_slot *slots;
    size_t count;
    size_t capacity; // 0 or a power of two
};

void id_map_deinit(struct id_map *map);
void id_map_clear(struct id_map *map);

// The key need not be there.
void id_map_remove(struct id_map *map, uint64_t key);

// Makes room for `count` keys in all, which saves growing step by step.
void id_map_reserve(struct id_map *map, size_t count);

static inline uint64_t id_pair(uint32_t high, uint32_t low)
{
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it overlooks the cast
    return (uint64_t)high << 32 | low;
}

static inline size_t id_map_hash(uint64_t key)
{
    uint64_t hash = (key ^ key >> 32) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static inline struct id_map_slot *id_map_probe(const struct id_map *map, uint64_t key)
{
    for (size_t at = id_map_hash(key);; at++) {
        struct id_map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->id == NO_ID || slot->key == key)
            return slot;
    }
}

// The key's id, or NO_ID.
static inline uint32_t id_map_get(const struct id_map *map, uint64_t key)
{
    return map->count > 0 ? id_map_probe(map, key)->id : NO_ID;
}

// Where the key's id is kept, until the next call. For a new key it holds NO_ID, and the caller
// must store another value there.
static inline uint32_t *id_map_place(struct id_map *map, uint64_t key)
{
    if (G_UNLIKELY((map->count + 1) * 4 > map->capacity * 3))
        id_map_reserve(map, map->count + 1);
    struct id_map_slot *slot = id_map_probe(map, key);
    if (slot->id == NO_ID) {
        slot->key = key;
        map->count++;
    }
    return &slot->id;
}
