// A read or a write in which a thread is blocked when we come, and so whose entry we have missed.
#pragma once

#include "record/kernel/blocked_stack.h"
#include "record/probes/call.h"
#include "record/probes/descriptor_table.h"

// NULL unless /proc shows the thread in such a call.
struct standing_call *standing_call_read(struct descriptor_table *table, uint32_t tid);
void standing_call_free(struct standing_call *standing);

// Begins `call` as that one, from when we saw it, if an exit with this number at this place is its.
void standing_call_resume(struct standing_call *standing, uint64_t number, struct place place,
                          struct call *call);
