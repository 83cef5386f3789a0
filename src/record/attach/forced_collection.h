// Has a running process collect all generations, with its threads stopped, and without a heap walk.
#pragma once

#include "record/attach/runtime_client.h"

// As `perfglass gc` gives them, so the first two include the free space between objects.
struct forced_collection {
    double before_bytes; // NAN if the runtime does not tell
    uint64_t after_bytes;
    uint64_t live_bytes; // of the objects that survived
    int64_t pause_ns;
};

bool forced_collection_run(struct runtime_client *client, struct forced_collection *figures,
                           GError **error);
