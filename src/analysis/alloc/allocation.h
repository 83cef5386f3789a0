// What one of the runtime's two kinds of allocation event stands for.
//
// A tick charges all bytes since the previous one, about 100 KB, to the object that crossed the
// line. A sample (.NET 10) picks bytes at random, so no pattern in the program can bias it.
#pragma once

#include "model/event.h"

enum heap_kind {
    HEAP_SMALL,
    HEAP_LARGE,
    HEAP_PINNED,
    HEAP_KINDS
};

struct allocation {
    double bytes;           // that it stands for: a whole number, and negative in a faulty tick
    uint64_t object_bytes;  // 0 if the event does not say
    uint64_t address;       // likewise
    struct bytes type_name; // UTF-16, within the payload; may be empty
    enum heap_kind heap;
    bool is_tick;
};

bool event_type_is_allocation(const struct event_type *type);

// False if the payload is damaged.
bool allocation_read(const struct event *event, struct allocation *allocation);

// The same at less cost, since it may leave out all but the bytes and the heap.
bool allocation_read_amount(const struct event *event, struct allocation *allocation);

// What a tick counts for once its process has written a negative amount, and none can be trusted.
double tick_bytes_clamp(double bytes, enum heap_kind heap);
