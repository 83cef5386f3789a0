// The stack of a thread that is blocked, read without stopping it. That takes the right to trace
// it. Of its registers, /proc gives only rsp and rip.
#pragma once

#include "base/buffer.h"
#include "formats/perfdata/record.h"

// Zeroed, it is empty.
struct blocked_stack {
    uint64_t sp, ip;
    byte_buffer memory;
};

// Leaves it empty if the thread is running, or is not ours to read.
void blocked_stack_read(struct blocked_stack *stack, uint32_t pid, uint32_t tid);
void blocked_stack_deinit(struct blocked_stack *stack);

// The sample points into the stack. False if that is empty.
bool blocked_stack_as_sample(const struct blocked_stack *stack, struct perf_record *sample);
