// The stack sources made from periodic samples, the kernel's or the .NET runtime's.
#pragma once

#include "model/stack_source.h"
#include "model/trace.h"

bool cpu_source_build(struct trace *trace, struct stack_source **source, GError **error);
bool samples_source_build(struct trace *trace, struct stack_source **source, GError **error);
bool thread_time_source_build(struct trace *trace, struct stack_source **source, GError **error);
