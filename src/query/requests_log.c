#include "query/requests_log.h"

#include "analysis/tasks/request_spans.h"
#include "analysis/tasks/task_events.h"

#include <inttypes.h>

struct log_order {
    enum requests_depth depth;
    const char *activity;
};

static void log_free(void *value)
{
    struct requests_log *log = value;
    time_study_deinit(&log->study);
    stack_table_deinit(&log->table);
    gc_tracker_deinit(&log->collections);
    pool_log_deinit(&log->pool);
    requests_deinit(&log->requests);
    stack_source_free(log->cpu);
    g_free(log->times);
    g_free(log);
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

static bool log_pair(struct requests_log *log, const char *activity, struct trace *trace,
                     GError **error)
{
    struct activity_log *activities = &log->study.activities;
    log->study.scan.trace = trace;
    activities->wants_only_pairs = true;
    activity_log_add_to(activities, &log->study.scan);
    if (!scan_run(&log->study.scan, error))
        return false;
    log->needs_threads = activities->activities.count == 0 && activities->loose.count > 0;
    activity_log_finish(activities);
    return requests_init(&log->requests, activities, activity, error);
}

static bool log_explain(struct requests_log *log, const char *activity, struct trace *trace,
                        GError **error)
{
    static const struct time_range unused_range; // no sum over a range is read
    struct time_study *study = &log->study;
    log->collections = (struct gc_tracker){trace, &unused_range};
    time_study_begin(study, trace, true);
    gc_tracker_add_to(&log->collections, &study->scan);
    pool_log_add_to(&log->pool, &study->scan);
    if (!time_study_run(study, &log->table, error) ||
        !requests_init(&log->requests, &study->activities, activity, error))
        return false;
    gc_tracker_finish(&log->collections);
    times_sum(log);
    task_log_deinit(&study->tasks);
    span_log_deinit(&study->spans);
    thread_marks_deinit(&study->activities.current);
    log->cpu = sample_log_take_cpu(&study->samples);
    return true;
}

static bool log_build(const void *input, struct trace *trace, void **value, size_t *size_bytes,
                      GError **error)
{
    const struct log_order *order = input;
    struct requests_log *log = *value = g_new0(struct requests_log, 1);
    if (!(order->depth == REQUESTS_PAIRED ? log_pair : log_explain)(log, order->activity, trace,
                                                                    error))
        return false;
    *size_bytes =
        log->study.activities.activities.count * sizeof(struct activity) +
        log->requests.all.count * (sizeof(struct request) + (log->times ? sizeof *log->times : 0)) +
        (log->cpu ? log->cpu->samples.count * sizeof(struct sample) : 0) +
        gc_tracker_size_bytes(&log->collections);
    return true;
}

static const struct requests_log *log_recall(const struct query *query, enum requests_depth depth,
                                             struct trace *trace, struct result *result,
                                             GError **error)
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

const struct requests_log *query_recall_requests(const struct query *query,
                                                 enum requests_depth depth, struct trace *trace,
                                                 struct result *result, GError **error)
{
    const struct requests_log *log = log_recall(query, depth, trace, result, error);
    return log && log->needs_threads ? log_recall(query, REQUESTS_EXPLAINED, trace, result, error)
                                     : log;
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
