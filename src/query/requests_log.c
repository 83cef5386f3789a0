#include "query/requests_log.h"

#include "analysis/tasks/request_spans.h"
#include "analysis/tasks/task_events.h"

#include <inttypes.h>

struct log_order {
    enum requests_depth depth;
    const char *activity;
};

static void log_deinit(struct requests_log *log)
{
    time_study_deinit(&log->study);
    stack_table_deinit(&log->table);
    gc_tracker_deinit(&log->collections);
    pool_log_deinit(&log->pool);
    requests_deinit(&log->requests);
    stack_source_free(log->cpu);
    g_free(log->times);
    g_free(log->paused_ns);
    g_free(log->latest_stops_ns);
    g_free(log->has_requests);
    *log = (struct requests_log){0};
}

static void log_free(void *value)
{
    log_deinit(value);
    g_free(value);
}

static void on_piece(void *state, const struct request_span *piece)
{
    struct request_times *times = state;
    enum span_kind kind = piece->span.kind == SPAN_GC_PAUSE ? SPAN_BLOCKED : piece->span.kind;
    times[piece->request].ns[kind] += piece->span.end_ns - piece->span.start_ns;
}

static void times_sum(struct requests_log *log)
{
    struct time_study *study = &log->study;
    if (!study->spans.has_switches || study->activities.evidence == EVIDENCE_TASKS)
        return;
    time_study_finish_spans(study);
    log->times = g_new0(struct request_times, log->requests.all.count + 1);
    request_spans_each(&log->requests, &study->tasks, &study->spans, on_piece, log->times);
}

static bool log_scan(struct requests_log *log, enum requests_depth depth, const bool *wants_threads,
                     struct trace *trace, GError **error)
{
    static const struct time_range unused_range; // no sum over a range is read
    struct time_study *study = &log->study;
    study->activities.wants_threads = wants_threads;
    if (depth == REQUESTS_EXPLAINED) {
        log->collections = (struct gc_tracker){trace, &unused_range};
        time_study_begin(study, trace, true);
        gc_tracker_add_to(&log->collections, &study->scan);
        pool_log_add_to(&log->pool, &study->scan);
        return time_study_run(study, &log->table, error);
    }
    study->scan.trace = trace;
    activity_log_add_to(&study->activities, &study->scan);
    task_log_add_to(&study->tasks, &study->scan, &study->activities);
    if (!scan_run(&study->scan, error))
        return false;
    activity_log_finish(&study->activities);
    return true;
}

// What threads worked for tells a request's times only together with context switches, and those
// come from the start of a recording. A second scan is for the rare trace that needs it after all.
static bool log_read(struct requests_log *log, enum requests_depth depth, struct trace *trace,
                     GError **error)
{
    static const bool always = true;
    const struct time_study *study = &log->study;
    if (!log_scan(log, depth, &study->spans.has_switches, trace, error))
        return false;
    if (!study->activities.has_skipped_threads ||
        !(study->spans.has_switches || study->activities.lacks_ids))
        return true;
    log_deinit(log);
    return log_scan(log, depth, &always, trace, error);
}

static void log_index(struct requests_log *log, const struct trace *trace)
{
    size_t count = log->requests.all.count;
    log->has_requests = g_new0(bool, trace->processes.count + 1);
    log->latest_stops_ns = g_new0(int64_t, count / REQUEST_BLOCK + 1);
    for (size_t i = 0; i < count; i++) {
        const struct activity *activity = log->requests.all.items[i].activity;
        int64_t *latest_ns = &log->latest_stops_ns[i / REQUEST_BLOCK];
        *latest_ns = MAX(*latest_ns, activity->stop_ns);
        log->has_requests[trace->threads.items[activity->thread].process] = true;
    }
}

static void log_explain(struct requests_log *log, const struct trace *trace)
{
    struct time_study *study = &log->study;
    gc_tracker_finish(&log->collections);
    times_sum(log);
    task_log_deinit(&study->tasks);
    span_log_deinit(&study->spans);
    thread_marks_deinit(&study->activities.current);
    log->cpu = sample_log_take_cpu(&study->samples);
    log->paused_ns = g_new(int64_t, log->requests.all.count + 1);
    for (size_t i = 0; i < log->requests.all.count; i++) {
        const struct activity *activity = log->requests.all.items[i].activity;
        log->paused_ns[i] = pause_log_overlap_ns(&study->labels.pauses,
                                                 trace->threads.items[activity->thread].process,
                                                 activity->start_ns, activity->stop_ns);
    }
}

static bool log_build(const void *input, struct trace *trace, void **value, size_t *size_bytes,
                      GError **error)
{
    const struct log_order *order = input;
    struct requests_log *log = *value = g_new0(struct requests_log, 1);
    if (!log_read(log, order->depth, trace, error) ||
        !requests_init(&log->requests, &log->study.activities, order->activity, error))
        return false;
    log_index(log, trace);
    if (order->depth == REQUESTS_EXPLAINED)
        log_explain(log, trace);
    *size_bytes =
        log->study.activities.activities.count * sizeof(struct activity) +
        log->requests.all.count * (sizeof(struct request) + (log->times ? sizeof *log->times : 0)) +
        (log->cpu ? log->cpu->samples.count * sizeof(struct sample) : 0) +
        gc_tracker_size_bytes(&log->collections);
    return true;
}

const struct requests_log *query_recall_requests(const struct query *query,
                                                 enum requests_depth depth, struct trace *trace,
                                                 struct result *result, GError **error)
{
    static const struct memo_kind logs[] = {
        [REQUESTS_PAIRED] = {"paired requests", log_build, log_free},
        [REQUESTS_EXPLAINED] = {"explained requests", log_build, log_free},
    };
    g_autofree char *key = query_key(query, (const char *const[]){"activity", NULL});
    return query_recall(query, &logs[depth], key,
                        &(struct log_order){depth, query_text(query, "activity")}, trace, result,
                        error);
}

const char *requests_absence_reason(const struct requests_log *log,
                                    const struct selection *selection, struct arena *arena)
{
    const struct activity_log *activities = &log->study.activities;
    if (!selection->has_runtime)
        return NO_RUNTIME;
    uint64_t unpaired = 0;
    for (size_t i = 0; i < activities->kinds.count; i++)
        unpaired += log->requests.is_chosen[i] ? activities->kinds.items[i].unpaired_count : 0;
    if (unpaired > 0)
        return arena_printf(
            arena,
            "%" PRIu64 " requests overlap and have no activity ids, so their starts and stops "
            "cannot be paired and they are left out. `perfglass run` records the ids, as does "
            "dotnet-trace with `--providers " TASKS_PROVIDER ":0x80`.",
            unpaired);
    return log->requests.all.count == 0 && !(log->study.scan.trace->recorded & RECORDED_REQUESTS)
               ? NO_REQUEST_EVENTS
               : NULL;
}
