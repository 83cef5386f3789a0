// The runtime ships without symbols, so this says what its code was doing, from the events of the
// sampled thread: GC, JIT or LOCK_SPIN. The label takes the place of its unnamed frames.
#pragma once

#include "analysis/jit/jit_log.h"
#include "analysis/locks/wait_log.h"
#include "analysis/threads/pause_log.h"
#include "analysis/threads/thread_marks.h"

enum runtime_work {
    WORK_OTHER,
    WORK_GC,
    WORK_JIT,
    WORK_LOCK,
    WORK_KINDS
};

// Zeroed, it is ready.
typedef struct runtime_labels {
    struct scan *scan;
    struct pause_log pauses;
    struct jit_log compilations;
    struct wait_log waits;

    struct stack_table *table;
    bool is_recorded[WORK_KINDS];
    struct thread_marks compiling, contending;
    struct id_map lock_sites;          // return addresses of calls that have waited for a lock
    struct id_map lock_methods;        // the names of the methods that make those calls
    VECTOR(uint8_t) traits;            // by name
    VECTOR(struct stack_shape) shapes; // by stack
    struct id_map labelled;            // keys pair a stack with its work
    VECTOR(stack_id) path;
} runtime_labels;

void runtime_labels_add_to(struct runtime_labels *labels, struct scan *scan);
void runtime_labels_deinit(struct runtime_labels *labels);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(runtime_labels, runtime_labels_deinit)

// After the scan: either this, and then any number of the next...
void runtime_labels_finish(struct runtime_labels *labels, struct stack_table *table);

// Labels the stack of one of the kernel's samples.
enum runtime_work runtime_labels_apply(struct runtime_labels *labels, thread_id thread,
                                       int64_t time_ns, stack_id *stack);

// ...or this, which labels a whole source and gives its samples their classes.
void runtime_labels_classify(struct runtime_labels *labels, struct stack_source *source);
