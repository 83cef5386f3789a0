// Takes the heap of a running process: the runtime collects, then walks it into an event session.
#pragma once

#include "model/heap_graph.h"
#include "record/attach/runtime_client.h"

struct snapshot_options {
    uint32_t buffer_mb;                 // 0 to size it from the heap, and to retry after losses
    int64_t patience_ms;                // with a background collection that is under way
    void (*progress)(uint64_t objects); // may be NULL
};

struct snapshot_outcome {
    uint32_t buffer_mb;
    unsigned attempts;
    size_t young_walks;   // made by other collections, as ours waited for a background one
    uint64_t lost_events; // in the last attempt
    bool lacks_type_names;
    int64_t pause_ns; // of all attempts; 0 if the events that tell were lost
};

// The graph may be partial, and then says so.
bool heap_snapshot_take(struct runtime_client *client, const struct snapshot_options *options,
                        struct snapshot_outcome *outcome, struct heap_graph **graph,
                        GError **error);
