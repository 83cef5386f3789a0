// Places the CPU time that a thread's samples missed.
//
// The recorder learns of that time only when the thread exits, and writes it there. On a busy
// machine a thread misses ticks all through its life, so left at the exit, the time would look like
// more cores than there are.
#pragma once

#include "model/stack_source.h"

// Moves each thread's LABEL_EXITED samples to be evenly among its others. The stacks are named.
void missed_time_spread(struct stack_source *source, size_t thread_count);
