// The tracks of requests: their rate and their latency. A request counts where it ends.
#include "query/timeline.h"

#include "base/percentile.h"
#include "query/requests_log.h"

// A request that ends in the selection.
struct ending {
    int64_t latency_ns; // negative if its start was not recorded
    size_t bucket;
};

typedef VECTOR(struct ending) ending_list;

// Leaves `endings` empty if it fails, or if requests were not recorded.
static bool endings_find(struct timeline *timeline, ending_list *endings, struct result *notes,
                         GError **error)
{
    const struct requests_log *log =
        query_recall_requests(timeline->query, REQUESTS_PAIRED, timeline->trace, notes, error);
    if (!log || !timeline_select(timeline, error))
        return false;
    const struct selection *selection = &timeline->selection;
    const char *reason = requests_absence_reason(log, selection, &notes->arena);
    if (reason && (log->requests.all.count == 0 || !selection->has_runtime)) {
        notes->quality.not_recorded = reason;
        return true;
    }
    result_add_note(notes, reason);
    vector_reserve(endings, log->requests.all.count);
    for (size_t i = 0; i < log->requests.all.count; i++) {
        const struct request *request = &log->requests.all.items[i];
        const struct activity *activity = request->activity;
        double stop_ns = (double)activity->stop_ns;
        if (activity->has_stop && time_range_touches(selection->range, stop_ns, stop_ns) &&
            selection->processes[timeline->trace->threads.items[activity->thread].process])
            vector_push(endings,
                        (struct ending){activity->has_start ? request_duration_ns(request) : -1,
                                        buckets_index(&timeline->buckets, stop_ns)});
    }
    return true;
}

static void rate_add(struct timeline *timeline, const ending_list *endings, struct result *notes)
{
    double *counts = timeline_sums(timeline, 1, notes);
    for (size_t i = 0; i < endings->count; i++)
        counts[endings->items[i].bucket]++;
    timeline_scale(timeline, counts, 1e9 / timeline->buckets.width_ns, NULL);
    timeline_add_series(timeline, (struct series){"Requests", .unit = "/s", "count",
                                                  integer_value(endings->count), counts});
}

static void latencies_add(struct timeline *timeline, const ending_list *endings,
                          struct result *notes)
{
    static const struct {
        const char *name;
        unsigned percent;
    } rows[] = {{"p50", 50}, {"max", 100}};
    // The latencies of a bucket are a run of one array. These are first the runs' starts.
    size_t count = timeline->buckets.count;
    g_autofree size_t *ends = g_new0(size_t, count + 1);
    for (size_t i = 0; i < endings->count; i++)
        ends[endings->items[i].bucket + 1] += endings->items[i].latency_ns >= 0;
    for (size_t i = 0; i < count; i++)
        ends[i + 1] += ends[i];
    g_autofree int64_t *latencies_ns = g_new(int64_t, ends[count] + 1);
    for (size_t i = 0; i < endings->count; i++) {
        if (endings->items[i].latency_ns >= 0)
            latencies_ns[ends[endings->items[i].bucket]++] = endings->items[i].latency_ns;
    }
    double *values = timeline_sums(timeline, 1, notes);
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
        for (size_t i = 0, start = 0; i < count; start = ends[i++])
            values[i] = ends[i] > start
                            ? (double)percentile_select(latencies_ns + start, ends[i] - start,
                                                        rows[row].percent) /
                                  NS_PER_MS
                            : NAN;
        timeline_add_series(timeline,
                            (struct series){rows[row].name, .unit = "ms", .values = values});
    }
}

static bool track_fill(struct timeline *timeline, bool is_of_latency, struct result *notes,
                       GError **error)
{
    ending_list endings = {0};
    if (!endings_find(timeline, &endings, notes, error))
        return false;
    if (!notes->quality.not_recorded)
        (is_of_latency ? latencies_add : rate_add)(timeline, &endings, notes);
    vector_deinit(&endings);
    return true;
}

bool requests_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    return track_fill(timeline, false, notes, error);
}

bool latency_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    return track_fill(timeline, true, notes, error);
}
