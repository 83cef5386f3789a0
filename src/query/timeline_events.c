// The tracks of single events: the marks, and a histogram of any.
#include "query/timeline.h"

#include "analysis/events/mark_log.h"
#include "query/events_times.h"

enum {
    BRIEF_MARKS = 20
};

static void marks_free(void *value)
{
    mark_log_deinit(value);
    g_free(value);
}

static bool marks_build(const void *input G_GNUC_UNUSED, struct trace *trace, void **value,
                        size_t *size_bytes, GError **error)
{
    struct mark_log *log = *value = g_new0(struct mark_log, 1);
    g_auto(scan) pass = {trace};
    mark_log_add_to(log, &pass);
    bool is_read = (trace->is_catalogued && !trace_has_marks(trace)) || scan_run(&pass, error);
    *size_bytes = log->marks.count * sizeof *log->marks.items;
    return is_read;
}

bool marks_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    static const struct memo_kind logs = {"marks", marks_build, marks_free};
    const struct mark_log *log =
        query_recall(timeline->query, &logs, "", NULL, timeline->trace, notes, error);
    if (!log || !timeline_select(timeline, error))
        return false;
    if (log->marks.count == 0)
        notes->quality.not_recorded = "This trace has no events named Mark. `perfglass mark` adds "
                                      "one to a recording, and `perfglass run "
                                      "--providers NAME` records those of an EventSource.";
    const struct labelled_moment **chosen =
        arena_new(&notes->arena, const struct labelled_moment *, log->marks.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < log->marks.count; i++) {
        const struct labelled_moment *mark = &log->marks.items[i];
        // The recorder's own marks are about the whole recording.
        struct selection selection = timeline->selection;
        if (strcmp(mark->provider, schema_provider_name(PROVIDER_PERFGLASS)) == 0)
            selection.threads = NULL;
        if (selection_touches(&selection, mark->thread, mark->time_ns, mark->time_ns))
            chosen[count++] = mark;
    }
    count = timeline_limit(timeline, count, BRIEF_MARKS);
    for (size_t i = 0; i < count; i++) {
        const struct labelled_moment *mark = chosen[i];
        timeline_add_series(timeline,
                            (struct series){mark->text, mark->provider,
                                            trace_process_of(timeline->trace, mark->thread),
                                            &timeline->trace->threads.items[mark->thread],
                                            .time_ns = &mark->time_ns});
    }
    return true;
}

// Takes a bucket's events at a time, so the work follows the buckets where they are fewer.
static size_t times_count(const struct timeline *timeline, const struct event_times *list,
                          double *counts)
{
    const struct buckets *buckets = &timeline->buckets;
    size_t first = 0, count = time_list_within(&list->times_ns, timeline->selection.range, &first);
    for (size_t at = first, next = 0; at < first + count; at = next) {
        size_t index = buckets_index(buckets, (double)list->times_ns.items[at]);
        next = index + 1 < buckets->count
                   ? time_list_seek(&list->times_ns, at + 1, buckets_start_ns(buckets, index + 1))
                   : SIZE_MAX;
        next = MIN(next, first + count);
        counts[index] += (double)(next - at);
    }
    return count;
}

bool events_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    struct trace *trace = timeline->trace;
    g_auto(event_filter) filter = {0};
    const struct event_census *census = query_recall_census(timeline->query, trace, notes, error);
    if (!census || !timeline_select(timeline, error) ||
        !query_event_filter(timeline->query, trace, &filter, error))
        return false;
    g_autofree bool *is_named = event_filter_bind_all(&filter);
    double *counts = timeline_sums(timeline, 1, notes);
    const bool *selected = timeline->selection.threads;
    uint64_t total = 0;
    for (size_t i = 0; i < census->lists.count; i++) {
        const struct event_times *list = &census->lists.items[i];
        if (is_named[list->type] && (!selected || selected[list->thread]))
            total += times_count(timeline, list, counts);
    }
    if (!result_finish_events(notes, timeline->query, &filter, total, error))
        return false;
    result_add_event_selection(timeline->result, timeline->query);
    timeline_scale(timeline, counts, 1, NULL);
    if (!notes->quality.not_recorded)
        timeline_add_series(timeline, (struct series){"Events", .unit = "count", "count",
                                                      integer_value(total), counts});
    return true;
}
