// Each thread's life, cut into spans in which it ran, was blocked, or waited for a CPU.
#pragma once

#include "analysis/cpu/sample_log.h"
#include "analysis/threads/pause_log.h"

enum span_kind {
    SPAN_CPU,
    SPAN_BLOCKED,
    SPAN_READY,
    SPAN_GC_PAUSE,
    SPAN_LOST,    // between events, where others were lost
    SPAN_SAMPLED, // by the runtime, which cannot tell running from waiting
    SPAN_AWAIT,   // of a task or a request, not of a thread
    SPAN_KINDS
};

struct span {
    int64_t start_ns, end_ns;
    thread_id thread;
    uint32_t stack; // the scan's id. A CPU span has one only if it begins with a sample.
    uint32_t wake;  // that ended the wait, or NO_ID
    uint8_t kind;
};

// Whether its stack is of one moment, at its start.
static inline bool span_is_sampled(const struct span *span)
{
    return span->kind == SPAN_CPU || span->kind == SPAN_SAMPLED;
}

struct wake {
    int64_t time_ns;
    thread_id thread; // the waker
    uint32_t stack;
};

// Zeroed, it is ready.
struct span_log {
    struct scan *scan;
    VECTOR(struct span) spans; // a thread's are in time order, and do not overlap
    VECTOR(struct wake) wakes;
    bool has_switches;
    bool has_wait_stacks; // which the kernel gives only to root

    VECTOR(struct spanned_thread) threads;
    struct id_map wake_by_tid;
};

void span_log_add_to(struct span_log *log, struct scan *scan);
void span_log_deinit(struct span_log *log);

// Both logs are finished. Without context switches, the spans are the runtime sampler's.
void span_log_finish(struct span_log *log, const struct pause_log *pauses,
                     const struct sample_log *samples);
