// One piece of the kernel's work for a thread, whichever event told of it.
#pragma once

#include "model/event.h"

// Texts are UTF-16, point into the event, and are empty if they are unknown or do not apply.
struct kernel_work {
    struct bytes operation; // "Read", "Send", "Anonymous", "Major" ...
    struct bytes subject;   // the file, peer, device, call or counter
    struct bytes error;
    uint64_t amount;     // bytes, or a count of faults or of a counter's events
    uint64_t released;   // bytes that were unmapped
    int64_t duration_ns; // up to the event's time
    bool is_unfinished;
};

// False if the payload does not fit.
typedef bool kernel_work_reader(const struct event *event, struct kernel_work *work);

// NULL unless events of this type tell of the topic, which is one RECORDED_ flag.
kernel_work_reader *kernel_work_reader_of(const struct event_type *type, uint32_t topic);
