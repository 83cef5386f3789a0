// A runtime maps a code heap for each collectible assembly, and nothing tells us when that goes.
#pragma once

#include "record/target/live_process.h"

// Zeroed, it is ready.
struct stale_mappings {
    size_t settled_count; // of the process's mappings, after the last removal
    struct id_map gone;   // the starts of those that the last sweep missed
};

// Once there are many, removes those that two sweeps in a row have missed: by then their samples
// have been written. Call every few seconds.
void stale_mappings_sweep(struct stale_mappings *stale, struct live_process *process);

void stale_mappings_deinit(struct stale_mappings *stale);
