// What the tables of the `locks` view are made from.
#pragma once

#include "analysis/locks/stuck_threads.h"
#include "analysis/locks/wait_log.h"
#include "query/common.h"

// What the memo keeps.
struct locks_log {
    struct scan scan; // only for its trace
    struct wait_log waits;
    struct stuck_threads stuck;
    struct stack_table table;
};

struct locks_report {
    const struct trace *trace;
    const struct locks_log *log;
    struct selection selection;
    bool is_recorded; // for the selection
};

// Adds `deadlocks`, `waiting` and `stuck` to the summary, and their stacks for a person.
void locks_add_standstill(const struct query *query, const struct locks_report *report,
                          bool is_shown, struct result *result);
