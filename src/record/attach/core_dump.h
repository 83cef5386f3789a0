// A core file of a running process, which its runtime writes with its own program `createdump`.
#pragma once

#include "record/attach/runtime_client.h"

// The values are the runtime's.
enum dump_type {
    DUMP_MINI = 1,
    DUMP_HEAP,
    DUMP_TRIAGE,
    DUMP_FULL
};

// `fd` is an empty file of ours. A process that cannot reach it, being another user's or in a
// container, writes into its own temporary folder, and that is copied and removed.
bool core_dump_write(struct runtime_client *client, enum dump_type type, int fd, GError **error);
