// What the framework's frames in a stack say about a lock or a wait.
#pragma once

#include "model/stack_table.h"

// A method that runs only when a lock is contended: it spins, waits or wakes a waiter.
bool frame_is_lock_slow_path(const struct frame_name *name);

// The innermost part of the stack that is not the framework's machinery for locks and waits: the
// place that takes the lock. The stack itself if there is none.
stack_id stack_wait_site(const struct stack_table *table, stack_id stack);

// Whether the wait began in Monitor.TryEnter; or in Lock.TryEnter, which writes no stop if it gives
// up.
bool stack_has_timeout(const struct stack_table *table, stack_id stack);
bool stack_may_time_out_silently(const struct stack_table *table, stack_id stack);

// Whether it has managed code from outside the framework, which idle system threads lack.
bool stack_has_own_code(const struct stack_table *table, stack_id stack);
