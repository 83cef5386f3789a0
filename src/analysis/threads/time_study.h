// All that one scan learns about what threads did with their time.
#pragma once

#include "analysis/cpu/runtime_labels.h"
#include "analysis/tasks/task_log.h"

// Zeroed, it is ready.
typedef struct time_study {
    struct scan scan;
    struct sample_log samples;
    struct runtime_labels labels; // with the pauses, and the waits for locks
    struct span_log spans;
    struct activity_log activities;
    struct task_log tasks;
} time_study;

// More may then be added to its scan.
void time_study_begin(struct time_study *study, struct trace *trace, bool follows_tasks);

// Scans the trace, and finishes all but the spans. `table` gets the stacks that labels need.
bool time_study_run(struct time_study *study, struct stack_table *table, GError **error);

void time_study_finish_spans(struct time_study *study);

void time_study_deinit(struct time_study *study);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(time_study, time_study_deinit)
