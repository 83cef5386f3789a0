// The "Process" and "Thread" frames above every sample's own stack.
#pragma once

#include "model/stack_source.h"
#include "model/trace.h"

// Gives a root to each thread that has samples. `cpu_ms`, by thread, may be NULL where the trace
// does not measure CPU time.
void thread_roots_add(struct stack_source *source, const struct trace *trace, const double *cpu_ms);

// The same, without the thread's frame.
void process_roots_add(struct stack_source *source, const struct trace *trace);
