// The tracks of requests: their rate and their latency. A request counts where it ends.
#include "query/timeline.h"

#include "base/percentile.h"
#include "query/requests_log.h"

// Sets `log` to NULL if requests were not recorded.
static bool log_recall(struct timeline *timeline, const struct requests_log **log,
                       struct result *notes, GError **error)
{
    *log = query_recall_requests(timeline->query, REQUESTS_PAIRED, timeline->trace, notes, error);
    if (!*log || !timeline_select(timeline, error))
        return false;
    const char *reason = requests_absence_reason(*log, &timeline->selection, &notes->arena);
    if (reason && ((*log)->requests.all.count == 0 || !timeline->selection.has_runtime)) {
        notes->quality.not_recorded = reason;
        *log = NULL;
    } else {
        result_add_note(notes, reason);
    }
    return true;
}

// Gives the next request from `index` on that ends in the selection, and its bucket; or NULL.
static inline const struct request *ending_next(const struct timeline *timeline,
                                                const struct requests_log *log, size_t *index,
                                                size_t *bucket)
{
    const struct selection *selection = &timeline->selection;
    while ((*index = requests_skip_to(log, *index, selection->range)) < log->requests.all.count) {
        const struct request *request = &log->requests.all.items[(*index)++];
        if (request_ends_in(request, selection->range) &&
            (!selection->threads ||
             selection
                 ->processes[timeline->trace->threads.items[request->activity->thread].process])) {
            *bucket = buckets_index(&timeline->buckets, (double)request->activity->stop_ns);
            return request;
        }
    }
    return NULL;
}

bool requests_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    const struct requests_log *log = NULL;
    if (!log_recall(timeline, &log, notes, error))
        return false;
    if (!log)
        return true;
    double *counts = timeline_sums(timeline, 1, notes);
    uint64_t total = 0;
    for (size_t index = 0, bucket = 0; ending_next(timeline, log, &index, &bucket); total++)
        counts[bucket]++;
    timeline_scale(timeline, counts, 1e9 / timeline->buckets.width_ns, NULL);
    timeline_add_series(
        timeline, (struct series){"Requests", .unit = "/s", "count", integer_value(total), counts});
    return true;
}

bool latency_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    static const char *const names[] = {"p50", "max"};
    static const unsigned percents[] = {50, 100};
    const struct requests_log *log = NULL;
    if (!log_recall(timeline, &log, notes, error))
        return false;
    if (!log)
        return true;
    size_t count = timeline->buckets.count;
    latency_list *lists = arena_new(&notes->arena, latency_list, count);
    const struct request *request = NULL;
    for (size_t index = 0, bucket = 0; (request = ending_next(timeline, log, &index, &bucket));) {
        if (request->activity->has_start)
            vector_push(&lists[bucket], request_duration_ns(request));
    }
    double *values = timeline_sums(timeline, G_N_ELEMENTS(names), notes);
    for (size_t i = 0; i < count; i++) {
        int64_t found_ns[G_N_ELEMENTS(names)] = {0};
        if (lists[i].count > 0)
            percentiles_select(lists[i].items, lists[i].count, percents, G_N_ELEMENTS(names),
                               found_ns);
        for (size_t row = 0; row < G_N_ELEMENTS(names); row++)
            values[row * count + i] = lists[i].count > 0 ? (double)found_ns[row] / NS_PER_MS : NAN;
        vector_deinit(&lists[i]);
    }
    for (size_t row = 0; row < G_N_ELEMENTS(names); row++)
        timeline_add_series(
            timeline, (struct series){names[row], .unit = "ms", .values = values + row * count});
    return true;
}
