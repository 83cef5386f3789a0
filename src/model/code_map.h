// What lay at an address of a process, and when. Runtimes unload methods and reuse their
// addresses, so the map keeps sightings, and a look-up takes a time.
#pragma once

#include "base/vector.h"
#include "model/ids.h"

#include <stdbool.h>

struct time_span {
    int64_t from_ns, to_ns; // both inclusive
};

#define ALL_TIME ((struct time_span){INT64_MIN, INT64_MAX})

static inline bool time_span_holds(struct time_span span, int64_t time_ns)
{
    return span.from_ns <= time_ns && time_ns <= span.to_ns;
}

static inline void time_span_narrow(struct time_span *span, struct time_span other)
{
    span->from_ns = MAX(span->from_ns, other.from_ns);
    span->to_ns = MIN(span->to_ns, other.to_ns);
}

struct code_sighting {
    uint64_t start, end; // the end is exclusive
    int64_t time_ns;
    uint32_t item;   // an index into the table that the map is about
    bool is_leaving; // it was there until now, not from now on
    uint64_t reach;  // set by sealing: the highest end up to this sighting
};

// A zeroed map is empty. Push sightings in any order, seal the map, then look up.
struct code_map {
    VECTOR(struct code_sighting) sightings;
};

void code_map_deinit(struct code_map *map);
void code_map_seal(struct code_map *map);

// The item last seen at the address unless it has left; else the one next seen there, as in a
// rundown; else NO_ID. Narrows `valid` to times around `time_ns` that give the same answer.
uint32_t code_map_find(const struct code_map *map, uint64_t address, int64_t time_ns,
                       struct time_span *valid);
