// The process that stands for a recording where no other can be named.
#pragma once

#include "record/target/process_table.h"
#include "record/target/scope.h"

// The caller unrefs it.
struct live_process *scope_anchor(const struct scope *scope, const struct process_table *processes);
