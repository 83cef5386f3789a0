// Turns the addresses of a catalogued trace into the named frames of a stack table.
#pragma once

#include "model/stack_table.h"
#include "model/trace.h"

// Both must outlive the resolver.
struct frame_resolver *frame_resolver_new(const struct trace *trace, struct stack_table *table);
void frame_resolver_free(struct frame_resolver *resolver);

// An address gives the same frame for as long as it holds the same code. Narrows `valid` to times
// at which it surely does.
frame_id frame_resolve(struct frame_resolver *resolver, process_id process, uint64_t address,
                       int64_t time_ns, struct time_span *valid);
