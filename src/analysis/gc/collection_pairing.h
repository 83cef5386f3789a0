// The state machine that makes collections of one process's events, which it takes in time order.
//
//   blocking:    SuspendEEStart SuspendEEStop Start history Stop HeapStats RestartEEStop
//   background:  SuspendEEStart SuspendEEStop Start [a whole blocking one] RestartEEStop
//                ... a suspension of its own, for the final marking ... history Stop HeapStats
//
// Any event may be missing. A collection that lacks one stays incomplete, and never takes
// another's.
#pragma once

#include "analysis/gc/collection.h"

struct suspension {
    bool is_open;
    thread_id thread;     // which will also restart the runtime
    uint32_t last_number; // of the collections before it, as the runtime says
    uint32_t owner;       // the collection whose pause is running, or NO_ID
    int64_t start_ns, suspended_ns;
};

struct collection_pairing {
    process_id process;
    struct gc_process *found;
    struct gc_meter meter;

    struct suspension for_collection, for_preparation;
    uint32_t blocking, background; // under way, or NO_ID like those below
    uint32_t last_background;      // in a server, its history comes after its end
    uint32_t stopped;              // awaits its HeapStats
    uint32_t reporting;            // awaits the histories of its heaps
    thread_id reporter;
    uint32_t last_ended;
    bool has_gap;         // since `last_ended`
    int64_t restarted_ns; // of the latest restart, whoever had suspended the runtime
};

struct collection_pairing collection_pairing_begin(process_id process, struct gc_process *found);

// After the last event, once the end of the process is set: notes a pause that never ended.
void collection_pairing_finish(struct collection_pairing *pairing);

// For events that never end: drops every pause and gap, the collections that no later event can
// concern, and the links between the few that stay.
void collection_pairing_forget(struct collection_pairing *pairing);

// Takes an event, and gives the time for which it shows that the runtime was suspended outside
// every collection's pause.
typedef int64_t pairing_step(struct collection_pairing *pairing, const struct event *event);

// NULL if such events do not matter.
pairing_step *collection_pairing_step(const struct event_type *type);

// NULL for NO_ID.
static inline struct collection *paired_collection(const struct collection_pairing *pairing,
                                                   uint32_t index)
{
    return index == NO_ID ? NULL : &pairing->found->collections.items[index];
}
