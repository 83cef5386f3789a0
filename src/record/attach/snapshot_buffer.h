// How large a buffer a runtime gets for the events of a heap snapshot.
//
// The runtime takes that memory a megabyte at a time as events need it, drops the events that would
// pass the size, and frees it all again. So a size is only a cap, and a generous one costs nothing.
#pragma once

#include "base/error.h"
#include "record/attach/memory_room.h"

#define SNAPSHOT_BUFFER_LIMIT_MB 4095 // the runtime's own

// In the runtime's megabytes, of 2^20 bytes.
struct snapshot_buffer {
    uint32_t size_mb;
    bool may_overflow; // the worst heap of this size would not fit
};

// `private_bytes` is the memory that the process has written to, and so more than its heap.
// `asked_mb`, unless 0, is taken as it is. Otherwise this fails if the room is too small to try.
bool snapshot_buffer_choose(uint64_t private_bytes, struct memory_room room, uint32_t asked_mb,
                            struct snapshot_buffer *buffer, GError **error);

// After lost events. False if no safe size is enough larger to be worth another pause.
bool snapshot_buffer_grow(uint64_t private_bytes, struct memory_room room,
                          struct snapshot_buffer *buffer);
