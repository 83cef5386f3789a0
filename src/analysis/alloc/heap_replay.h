// Follows sampled objects through the collections of one process, to find when each dies. It takes
// events in time order, and needs those of the keyword GCHeapSurvivalAndMovement.
#pragma once

#include "analysis/alloc/allocation.h"

enum {
    REPLAY_GENERATIONS = 3
};

struct followed_object {
    uint64_t address, new_address; // the second is 0 until it is seen to survive
    size_t birth;
    uint32_t size_bytes; // at least
    uint8_t generation;
    bool is_overwritten;
};

struct death {
    size_t birth; // the caller's id for the object
    int64_t time_ns;
    uint8_t generation, collected_generation;
};

struct young_range {
    uint64_t start, end;
    uint32_t generation;
};

// Zeroed, it is ready.
struct heap_replay {
    VECTOR(struct death) deaths;
    bool has_survival;
    bool has_walks; // of background collections, which report some time after they free

    VECTOR(struct followed_object) generations[REPLAY_GENERATIONS];
    VECTOR(struct followed_object) condemned; // by address
    VECTOR(struct young_range) young_ranges;  // as the collection under way leaves them
    uint32_t number, generation;              // of that collection
    bool is_collecting, is_reported, is_walk_of_background;
    bool has_background, has_final_pause;
    uint32_t background_number;
};

void heap_replay_deinit(struct heap_replay *replay);

// Each `birth` is greater than the last.
void heap_replay_allocate(struct heap_replay *replay, const struct allocation *allocation,
                          size_t birth);

typedef void replay_step(struct heap_replay *replay, const struct event *event);

// NULL if such events do not matter.
replay_step *heap_replay_step(const struct event_type *type);
