// The distinct stacks of addresses that a scan meets, kept until the trace can name them.
//
// A stack is cut into pieces from its outermost frame, and each piece is interned with the one
// above it. Stacks that start alike so share their memory and the work of naming them, at one
// look-up for a piece instead of one for a frame.
#pragma once

#include "model/stack_source.h"
#include "model/trace.h"

// Zeroed, it is empty.
struct address_stacks {
    struct intern_table pieces;
    VECTOR(process_id) piece_processes;
};

void address_stacks_deinit(struct address_stacks *stacks);

uint32_t address_stacks_intern(struct address_stacks *stacks, process_id process,
                               const struct event *event);

// The id of the event's stack, or NO_ID if it has none. Uses the event's memo.
static inline uint32_t address_stacks_add(struct address_stacks *stacks, const struct trace *trace,
                                          const struct event *event)
{
    process_id process = trace->threads.items[event->thread].process;
    uint32_t *memo = event->stack.memo;
    if (*memo == NO_ID || stacks->piece_processes.items[*memo] != process)
        *memo = address_stacks_intern(stacks, process, event);
    return *memo;
}

// Whether a stack that does not start where a thread starts gets a BROKEN frame. A sample with no
// stack always does.
enum root_check {
    ROOTS_TRUSTED,
    ROOTS_CHECKED
};

// Makes stacks of a table from the ids of `stacks`. All three must outlive the namer.
typedef struct stack_namer stack_namer;
struct stack_namer *stack_namer_new(const struct address_stacks *stacks, const struct trace *trace,
                                    enum root_check check, struct stack_table *table);
void stack_namer_free(struct stack_namer *namer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stack_namer, stack_namer_free)

stack_id stack_namer_name(struct stack_namer *namer, uint32_t addresses, int64_t time_ns);

// For stacks that the kernel took. Those that a runtime walked are always trusted.
static inline enum root_check kernel_root_check(const struct trace *trace)
{
    return trace->sampling.marks_broken_stacks ? ROOTS_TRUSTED : ROOTS_CHECKED;
}

// Replaces the ids from `stacks` in the source's samples by named stacks of its own table.
void address_stacks_resolve(const struct address_stacks *stacks, const struct trace *trace,
                            enum root_check check, struct stack_source *source);
