#include "analysis/threads/time_study.h"

void time_study_begin(struct time_study *study, struct trace *trace, bool follows_tasks)
{
    struct scan *scan = &study->scan;
    scan->trace = trace;
    sample_log_add_to(&study->samples, scan);
    runtime_labels_add_to(&study->labels, scan);
    span_log_add_to(&study->spans, scan);
    if (follows_tasks) {
        activity_log_add_to(&study->activities, scan);
        task_log_add_to(&study->tasks, scan, &study->activities);
    }
}

bool time_study_run(struct time_study *study, struct stack_table *table, GError **error)
{
    if (!scan_run(&study->scan, error))
        return false;
    sample_log_finish(&study->samples);
    runtime_labels_finish(&study->labels, table);
    activity_log_finish(&study->activities);
    return true;
}

void time_study_finish_spans(struct time_study *study)
{
    span_log_finish(&study->spans, &study->labels.pauses, &study->samples);
}

void time_study_deinit(struct time_study *study)
{
    task_log_deinit(&study->tasks);
    activity_log_deinit(&study->activities);
    span_log_deinit(&study->spans);
    runtime_labels_deinit(&study->labels);
    sample_log_deinit(&study->samples);
    scan_deinit(&study->scan);
}
