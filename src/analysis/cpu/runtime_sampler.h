// How long each sample of the .NET runtime's sampler lasts.
//
// The sampler works in rounds: it stops the process, and takes the stack of every thread that has
// a managed frame, running or not. Rounds aim at 1 ms apart but are often several times that, so a
// sample is worth the time to its thread's next one. A thread that a round misses has left managed
// code, and its sample ends with the round.
#pragma once

#include "model/stack_source.h"
#include "model/trace.h"

struct sample_context {
    uint32_t round : 31;
    bool is_external : 1; // the thread was outside managed code
};

struct sampler_process {
    VECTOR(thread_id) threads; // those whose last sample has no end yet
    uint32_t round;
    int64_t round_start_ns;
};

struct sampler_thread {
    bool is_open;
    uint32_t round;
    size_t sample;
};

// Zeroed, it is ready.
struct runtime_sampler {
    VECTOR(struct sampler_process) processes;
    VECTOR(struct sampler_thread) threads;
    VECTOR(struct sample_context) contexts; // by sample
    uint32_t round_count;                   // over all processes
};

static inline bool runtime_sample_is_external(const struct event *event)
{
    struct cursor payload = cursor_over(event->payload);
    return cursor_u32(&payload) == 1; // 2 is managed code
}

void runtime_sampler_deinit(struct runtime_sampler *sampler);

// Appends the event's sample. Its metric is set by a later call.
void runtime_sampler_add(struct runtime_sampler *sampler, struct stack_source *source,
                         const struct trace *trace, const struct event *event, uint32_t stack);
void runtime_sampler_finish(struct runtime_sampler *sampler, struct stack_source *source);
