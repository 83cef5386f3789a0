// Puts a task's frames under those of the code that started it, in place of the thread pool's.
//
// An async method that resumes goes back to its own frame in the stack on which it awaited, so a
// loop of awaits stays one path. Any other task comes after a frame "STARTING TASK".
#pragma once

#include "analysis/tasks/task_log.h"

struct logical_stack {
    stack_id stack;
    thread_id thread; // on which it all began
};

struct task_stacks {
    const struct task_log *log;
    struct stack_table *table;
    struct logical_stack *creators; // by task
    struct id_map stitched[2];      // keys pair a creator's stack with a task's own
    VECTOR(uint8_t) roles;          // by name
};

// Every task passes through it.
static inline bool frame_is_core_library(const struct frame_name *name)
{
    return g_str_has_prefix(name->short_name, "System.Private.CoreLib!");
}

void task_stacks_init(struct task_stacks *stacks, const struct task_log *log,
                      struct stack_namer *namer, struct stack_table *table);
void task_stacks_deinit(struct task_stacks *stacks);

// `own` is a stack of the table that was seen at this time.
struct logical_stack task_stacks_stitch(struct task_stacks *stacks, struct logical_stack own,
                                        int64_t time_ns);
