#include "model/code_map.h"

void code_map_deinit(struct code_map *map)
{
    vector_deinit(&map->sightings);
}

static int compare_sightings(const void *left, const void *right)
{
    const struct code_sighting *a = left, *b = right;
    if (a->start != b->start)
        return compare_values(a->start, b->start);
    if (a->time_ns != b->time_ns)
        return compare_values(a->time_ns, b->time_ns);
    return compare_values(a->item, b->item);
}

// Every rundown and segment sees the same code again. Gives how many sightings from `first` on say
// just what it does, if no other code ever shared its addresses; else 1.
static size_t count_repeats(const struct code_map *map, size_t first, uint64_t reach_before)
{
    const struct code_sighting *all = map->sightings.items;
    if (reach_before > all[first].start)
        return 1;
    size_t next = first;
    for (; next < map->sightings.count && all[next].start < all[first].end; next++) {
        if (all[next].start != all[first].start || all[next].end != all[first].end ||
            all[next].item != all[first].item || all[next].is_leaving)
            return 1;
    }
    return MAX(next - first, 1);
}

void code_map_seal(struct code_map *map)
{
    vector_sort(&map->sightings, compare_sightings);
    size_t kept = 0;
    uint64_t reach = 0;
    for (size_t i = 0; i < map->sightings.count;) {
        struct code_sighting sighting = map->sightings.items[i];
        i += count_repeats(map, i, reach);
        sighting.reach = reach = MAX(reach, sighting.end);
        map->sightings.items[kept++] = sighting;
    }
    map->sightings.count = kept;
}

// Within one tick of the clock, the old code leaves before the new arrives.
static bool supersedes(const struct code_sighting *a, const struct code_sighting *b)
{
    return a->time_ns != b->time_ns ? a->time_ns > b->time_ns : b->is_leaving && !a->is_leaving;
}

uint32_t code_map_find(const struct code_map *map, uint64_t address, int64_t time_ns,
                       struct time_span *valid)
{
    const struct code_sighting *all = map->sightings.items;
    size_t low = 0;
    for (size_t high = map->sightings.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (all[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }

    const struct code_sighting *last = NULL, *next = NULL;
    for (size_t i = low; i > 0 && all[i - 1].reach > address; i--) {
        const struct code_sighting *seen = &all[i - 1];
        if (seen->end <= address)
            continue;
        if (seen->time_ns <= time_ns && (!last || supersedes(seen, last)))
            last = seen;
        if (seen->time_ns > time_ns && (!next || supersedes(next, seen)))
            next = seen;
    }

    if (last)
        valid->from_ns = MAX(valid->from_ns, last->time_ns);
    if (next)
        valid->to_ns = MIN(valid->to_ns, next->time_ns - 1);
    if (last && !last->is_leaving)
        return last->item;
    return next ? next->item : NO_ID;
}
