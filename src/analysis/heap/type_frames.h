// What paths call a heap's types, as PerfView does: "System.Private.CoreLib!List<String>".
#pragma once

#include "model/heap_graph.h"
#include "model/stack_table.h"

// Adds the name to the table.
name_id heap_type_frame_name(const struct heap_type *type, struct stack_table *table);

// The same for a name as type_names.h has it, with or without its module. The caller frees it.
char *heap_frame_of_type_name(const char *name);
