// The stack of a thread that is blocked, read without stopping it. That takes the right to trace
// it. Its frames in the kernel take root.
#pragma once

#include "base/buffer.h"
#include "formats/perfdata/record.h"
#include "record/output/segment.h"
#include "symbols/kernel_symbols.h"

// Zeroed, it is empty.
struct blocked_stack {
    uint64_t sp, ip;
    byte_buffer memory;
    char *kernel_frames; // as /proc lists them, or NULL
    address_list chain;
};

// /proc names the kernel's frames, and a sample needs their addresses. Zeroed, it is ready.
struct kernel_frames {
    GHashTable *address_by_line;
    struct kernel_symbols *symbols;
    bool is_unavailable;
};

void kernel_frames_deinit(struct kernel_frames *frames);

// Frees the table of symbols until a new frame is met.
void kernel_frames_rest(struct kernel_frames *frames);

// Leaves it empty if the thread is running, or is not ours to read.
void blocked_stack_read(struct blocked_stack *stack, uint32_t pid, uint32_t tid);
void blocked_stack_deinit(struct blocked_stack *stack);

// The sample points into the stack. False if that is empty.
bool blocked_stack_as_sample(struct blocked_stack *stack, struct place place,
                             struct kernel_frames *kernel, struct perf_record *sample);
