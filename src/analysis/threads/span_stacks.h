// Makes a stack source's samples of spans: the stack, who ended the wait, and how the time was
// spent.
#pragma once

#include "analysis/tasks/task_stacks.h"
#include "analysis/threads/time_study.h"

enum waker_detail {
    WAKER_THREAD,
    WAKER_STACK,
};

typedef struct span_stacks {
    struct time_study *study;
    struct stack_source *source;
    enum waker_detail detail;
    struct stack_namer *kernel_namer, *runtime_namer;
    struct task_stacks tasks; // unused unless the study follows tasks
    frame_id leaves[SPAN_KINDS];
    struct id_map waker_by_thread, woken, waker_frames, managed_parts;
    VECTOR(stack_id) path;
} span_stacks;

// The study has run with the source's table.
void span_stacks_init(struct span_stacks *stacks, struct time_study *study,
                      struct stack_source *source, enum waker_detail detail);
void span_stacks_deinit(struct span_stacks *stacks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(span_stacks, span_stacks_deinit)

// The span's own stack: named, labelled and stitched to its task's creator. NO_ID if it has none.
struct logical_stack span_stacks_own(struct span_stacks *stacks, const struct span *span);

// Adds the span to the source, under `stack`.
void span_stacks_add(struct span_stacks *stacks, const struct span *span,
                     struct logical_stack stack);
