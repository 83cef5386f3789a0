// The `events` view: a trace's events with their fields, or counts of them.
#include "query/events_answers.h"

bool events_threads(const struct query *query, struct trace *trace, struct result *result,
                    const bool **selected, GError **error)
{
    bool names_any = query_text(query, "process") || query_text(query, "thread");
    return (!names_any || trace_catalogue(trace, error)) &&
           query_threads(query, trace, result, selected, error);
}

static bool check(const struct query *query, GError **error)
{
    static const char *const rivals[] = {"stats", "count-by", "columns"};
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++) {
        for (size_t k = 0; k < i; k++) {
            if (query_text(query, rivals[i]) && query_text(query, rivals[k]))
                return fail_usage(error, "--%s and --%s are different answers; give one", rivals[k],
                                  rivals[i]);
        }
        g_auto(GStrv) items = query_items(query, rivals[i]);
        if (i > 0 && query_text(query, rivals[i]) &&
            (!*items || g_strv_contains((const char *const *)items, "")))
            return fail_usage(error, "--%s takes names of fields, with commas between them",
                              rivals[i]);
    }
    g_auto(GStrv) keys = query_items(query, "count-by");
    double bucket_ms = query_number(query, "bucket", 1);
    if (query_text(query, "sum") && !*keys)
        return fail_usage(error, "--sum goes with --count-by, as in --count-by name");
    if (query_text(query, "bucket") && !g_strv_contains((const char *const *)keys, "time_ms"))
        return fail_usage(error, "--bucket goes with --count-by time_ms");
    if (bucket_ms < 0.001 || bucket_ms > 1e9)
        return fail_usage(error, "--bucket takes from 0.001 to 1000000000 ms");
    return query_check_events(query, error);
}

static bool run(const struct query *query, struct trace *trace, struct result *result,
                GError **error)
{
    return (query_text(query, "stats")      ? events_stats
            : query_text(query, "count-by") ? events_count
                                            : events_list)(query, trace, result, error);
}

const struct view events_view = {
    .name = "events",
    .summary = "List events with their fields, or count them",
    .details = "A name matches whole parts of Provider/Task/Opcode, in any case; * is anything,\n"
               "and a leading ! leaves those events out. A test has = != < <= > >=, or ~ and !~\n"
               "for a pattern. Besides its fields, every event has time_ms, second, pid, tid,\n"
               "process, thread, provider, name, event_id, event_version, activity_id and\n"
               "related_activity_id. --event, --where and --text may be repeated.\n",
    .parameters =
        (const struct parameter[]){
            EVENT_PARAMETERS,
            {"columns", PARAMETER_TEXT, "FIELDS", "Give these fields a column each; * is all", NULL,
             true},
            {"count-by", PARAMETER_TEXT, "FIELDS", "Count the events that share these values", NULL,
             true},
            {"bucket", PARAMETER_NUMBER, "MS", "Count by time_ms in steps of this length"},
            {"sum", PARAMETER_TEXT, "FIELD", "Add up this field beside each count"},
            {"stats", PARAMETER_FLAG, NULL, "Count the events of each kind"},
            SORT_PARAMETERS,
            {NULL},
        },
    .check = check,
    .run = run,
};
